/* Every instruction passes through admit() before it runs: from Unicorn's hook, or from the loop
 * outside for those that Unicorn must not run. So a fault is precise and needs no recovery. */
#include "sim/isa/emulated/runner/runner.h"
#include "base/map.h"
#include "sim/isa/emulated/runner/emulator.h"
#include "sim/isa/fields.h"
#include <signal.h>
#include <sys/mman.h>

/* A static instruction. */
typedef struct site site;
struct site {
    uint64_t pc;
    uint64_t map_version; /* The one that it was last checked against. */
    site *followers[2];   /* The last seen in sequence, and after a jump. */
    uint32_t word;
    bool is_stop, can_change;
    lp_outline outline;
};

struct lp_runner {
    const lp_unicorn_target *target;
    lp_exchange *exchange;
    lp_emulator emulator;
    uint64_t code_version, map_version;
    lp_memory memory;
    lp_map stops, sites;
    lp_address_range allowed[2][2]; /* The private areas last read, and last written. */

    /* Of the request in hand. */
    lp_runner_request request;
    lp_runner_reply reply;
    uint32_t contents_used;
    site *last;
    uint64_t hooked_pc;
};

lp_runner *lp_runner_new(const lp_unicorn_target *target, lp_exchange *exchange)
{
    lp_runner *runner = LP_NEW(lp_runner);
    runner->target = target;
    runner->exchange = exchange;
    return runner;
}

static void forget_code(lp_runner *runner)
{
    lp_emulator_close(&runner->emulator);
    for (size_t i = 0; i < runner->sites.capacity; i++)
        if (runner->sites.entries[i].used) free(lp_guest_pointer(runner->sites.entries[i].value));
    lp_map_free(&runner->sites);
    runner->last = NULL;
}

void lp_runner_free(lp_runner *runner)
{
    forget_code(runner);
    lp_map_free(&runner->stops);
    free(runner);
}

static bool halt(lp_runner *runner, lp_halt why)
{
    runner->reply.halt = why;
    return false;
}

static bool fault(lp_runner *runner, int signal_number, int code, uint64_t address)
{
    runner->reply.signal = signal_number;
    runner->reply.code = code;
    runner->reply.address = address;
    return halt(runner, LP_HALT_FAULT);
}

static bool permits(lp_runner *runner, uint64_t address, uint64_t size, int protection)
{
    uint64_t end = address + lp_memory_extent(&runner->memory, address, size, protection);
    if (end - address == size) return true;
    return fault(runner, SIGSEGV, lp_memory_area(&runner->memory, end) ? SEGV_ACCERR : SEGV_MAPERR,
                 end);
}

static bool holds_its_word(const site *at)
{
    return lp_word_at(lp_guest_pointer(at->pc), at->outline.length) == at->word;
}

/* Reads the instruction afresh. False after a fault. */
static bool inspect(lp_runner *runner, site *at)
{
    const lp_cpu *cpu = runner->target->cpu;
    if (at->pc % cpu->code_alignment) return fault(runner, SIGBUS, BUS_ADRALN, at->pc);
    if (!permits(runner, at->pc, cpu->code_alignment, PROT_EXEC)) return false;
    const lp_area *area = lp_memory_area(&runner->memory, at->pc);
    if (area->shared) return halt(runner, LP_HALT_REFUSED);
    const uint8_t *bytes = lp_guest_pointer(at->pc);
    bool known = at->outline.length && holds_its_word(at);
    lp_outline outline = at->outline;
    if (!known) outline = cpu->outline(at->pc, lp_word_at(bytes, LP_HIGH_END - at->pc));
    if (!permits(runner, at->pc, outline.length, PROT_EXEC)) return false;
    at->outline = outline;
    at->word = lp_word_at(bytes, outline.length);
    at->is_stop = lp_map_find(&runner->stops, at->pc);
    at->can_change = !lp_area_is_fixed_code(area);
    at->map_version = runner->map_version;
    return true;
}

static site *look_up(lp_runner *runner, uint64_t pc)
{
    uint64_t *known = lp_map_at(&runner->sites, pc);
    if (!*known) *known = (uintptr_t)lp_duplicate(&(site){.pc = pc}, sizeof(site));
    return lp_guest_pointer(*known);
}

static inline site *site_at(lp_runner *runner, uint64_t pc)
{
    site *last = runner->last;
    if (!last) return look_up(runner, pc);
    site **follower = &last->followers[pc != last->pc + last->outline.length];
    if (!*follower || (*follower)->pc != pc) *follower = look_up(runner, pc);
    return *follower;
}

static bool may_access(lp_runner *runner, const lp_cpu_access *access, uint64_t address)
{
    if (access->aligned && address % access->bytes)
        return fault(runner, SIGBUS, BUS_ADRALN, address);
    lp_address_range *recent = runner->allowed[access->writes];
    if (lp_range_holds(recent[0], address, access->bytes) ||
        lp_range_holds(recent[1], address, access->bytes))
        return true;
    if (!permits(runner, address, access->bytes, access->writes ? PROT_WRITE : PROT_READ))
        return false;
    const lp_area *area = lp_memory_area(&runner->memory, address);
    if (area->shared || lp_memory_area(&runner->memory, address + access->bytes - 1)->shared) {
        runner->reply.address = address;
        runner->reply.access = *access;
        return runner->request.shared_is_copied || halt(runner, LP_HALT_SHARED);
    }
    recent[1] = recent[0];
    recent[0] = (lp_address_range){area->start, area->end};
    return true;
}

/* `state` is NULL while Unicorn runs. */
static inline uint64_t value_of(const lp_runner *runner, const lp_cpu_state *state, unsigned number)
{
    if (number == LP_CPU_NO_REGISTER) return 0;
    return state ? state->general[number] : lp_emulator_register(&runner->emulator, number);
}

static inline uint64_t address_of(const lp_runner *runner, const lp_cpu_state *state,
                                  const lp_cpu_access *access)
{
    return lp_cpu_address(access, value_of(runner, state, access->base),
                          value_of(runner, state, access->index));
}

static void trace(lp_runner *runner, const site *at, uint64_t address)
{
    const lp_cpu_access *access = &at->outline.access;
    runner->exchange->trace[runner->reply.instructions] = (lp_traced){
        at->pc, address, at->word, runner->contents_used, access->writes ? access->bytes : 0};
    if (access->writes || (runner->request.values && access->bytes && !access->hint)) {
        memcpy(runner->exchange->contents + runner->contents_used, lp_guest_pointer(address),
               access->bytes);
        runner->contents_used += access->bytes;
    }
}

static inline bool has_ended(const lp_runner *runner)
{
    return runner->reply.instructions == runner->request.instructions || !runner->request.branches;
}

/* Counts and traces the instruction, unless the request ends before it. */
static inline bool admit(lp_runner *runner, site *at, const lp_cpu_state *state)
{
    const lp_outline *outline = &at->outline;
    uint64_t address = 0;
    if (outline->access.bytes) {
        address = address_of(runner, state, &outline->access);
        if (!outline->access.hint && !may_access(runner, &outline->access, address)) return false;
    }
    if (outline->branch) {
        /* Unicorn would translate the data that a wrong path jumps into. */
        if (runner->request.wrong_path && outline->target_register != LP_CPU_NO_REGISTER &&
            !permits(runner, value_of(runner, state, outline->target_register), 1, PROT_EXEC))
            return false;
        runner->request.branches--;
    }
    if (runner->request.traces) trace(runner, at, address);
    runner->reply.instructions++;
    runner->last = at;
    return true;
}

static inline bool is_current(const lp_runner *runner, const site *at)
{
    return at->map_version == runner->map_version && (!at->can_change || holds_its_word(at));
}

static inline bool is_boundary(const lp_runner *runner, const site *at)
{
    return at->is_stop && runner->reply.instructions;
}

static bool lets_unicorn_run(lp_runner *runner, uint64_t pc)
{
    if (has_ended(runner)) return false;
    site *at = site_at(runner, pc);
    if (!is_current(runner, at)) {
        const lp_area *area = lp_memory_area(&runner->memory, pc);
        /* Unicorn's translation of any other code may be stale. */
        if (!area || !lp_area_is_fixed_code(area) || !inspect(runner, at)) return false;
    }
    return at->outline.treatment == LP_CPU_BY_EMULATOR && !is_boundary(runner, at) &&
           admit(runner, at, NULL);
}

static void before_instruction(uc_engine *unicorn, uint64_t pc, uint32_t size, void *context)
{
    (void)size;
    lp_runner *runner = context;
    runner->hooked_pc = pc;
    if (!lets_unicorn_run(runner, pc)) uc_emu_stop(unicorn);
}

static bool emulate(lp_runner *runner, lp_cpu_state *state)
{
    lp_emulator_end end = lp_emulator_run(&runner->emulator, state);
    state->pc = end == LP_EMULATOR_LOST ? runner->emulator.lost_pc : runner->hooked_pc;
    if (end != LP_EMULATOR_FAILED) return runner->reply.halt == LP_HALT_PAUSE;
    runner->reply.instructions--;
    return halt(runner, LP_HALT_REFUSED);
}

static bool execute_by_hand(lp_runner *runner, site *at, lp_cpu_state *state)
{
    const lp_cpu_access *access = &at->outline.access;
    uint64_t clock = runner->request.clock + runner->reply.instructions;
    if (!admit(runner, at, state)) return false;
    void *memory = access->bytes ? lp_guest_pointer(address_of(runner, state, access)) : NULL;
    runner->target->cpu->execute(state, at->word, memory, clock);
    state->pc += at->outline.length;
    return true;
}

/* False when the request has ended. */
static bool advance(lp_runner *runner, lp_cpu_state *state)
{
    if (has_ended(runner)) return false;
    site *at = site_at(runner, state->pc);
    if (!is_current(runner, at)) {
        if (!inspect(runner, at)) return false;
        if (at->can_change) lp_emulator_forget(&runner->emulator, at->pc);
    }
    if (is_boundary(runner, at)) return false;
    switch (at->outline.treatment) {
    case LP_CPU_BY_EMULATOR: return emulate(runner, state);
    case LP_CPU_BY_HAND: return execute_by_hand(runner, at, state);
    case LP_CPU_BREAKPOINT: return fault(runner, SIGTRAP, TRAP_BRKPT, at->pc);
    case LP_CPU_TRAP: return fault(runner, SIGILL, ILL_ILLOPC, at->pc);
    case LP_CPU_SPIN:
    case LP_CPU_SYSTEM_CALL:
        if (runner->request.wrong_path) return false;
        admit(runner, at, state);
        state->pc += at->outline.length;
        return halt(runner,
                    at->outline.treatment == LP_CPU_SPIN ? LP_HALT_SPIN : LP_HALT_SYSTEM_CALL);
    default: return halt(runner, LP_HALT_REFUSED);
    }
}

static bool follow_map(lp_runner *runner)
{
    lp_exchange *exchange = runner->exchange;
    runner->map_version = exchange->map_version;
    runner->memory.areas.items = exchange->areas;
    runner->memory.areas.count = exchange->area_count;
    memset(runner->allowed, 0, sizeof runner->allowed);
    lp_map_free(&runner->stops);
    for (uint32_t i = 0; i < exchange->stop_count; i++)
        lp_map_at(&runner->stops, exchange->stops[i]);
    if (runner->emulator.unicorn && runner->code_version == exchange->code_version) return true;
    runner->code_version = exchange->code_version;
    forget_code(runner);
    return lp_emulator_open(&runner->emulator, runner->target, before_instruction, runner);
}

bool lp_runner_serve(lp_runner *runner)
{
    lp_exchange *exchange = runner->exchange;
    if (runner->map_version != exchange->map_version && !follow_map(runner)) return false;
    runner->request = exchange->request;
    runner->reply = (lp_runner_reply){0};
    runner->contents_used = 0;
    runner->last = NULL;
    while (advance(runner, &exchange->state)) continue;
    exchange->reply = runner->reply;
    return true;
}
