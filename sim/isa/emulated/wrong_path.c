/* Wrong paths. The predictor turns one at nearly every branch, and each turn would cost two of the
 * runner's. So the commonest instructions are interpreted here, and the runner does the rest. */
#include "sim/isa/emulated/private.h"
#include "sim/isa/fields.h"
#include <sys/mman.h>

void lp_emulated_keep(lp_emulated_engine *engine, uint64_t address, const void *bytes, size_t size)
{
    LP_RESERVE(engine->overwritten, engine->overwritten.count + 1);
    lp_overwritten *old = &engine->overwritten.items[engine->overwritten.count++];
    old->address = address;
    old->size = size;
    memcpy(old->bytes, bytes, size);
}

/* `recent` is the area that last passed, which the next access is likely to share. */
static bool allows(const lp_memory *memory, lp_address_range *recent, uint64_t address,
                   uint64_t size, int protection)
{
    if (lp_range_holds(*recent, address, size)) return true;
    const lp_area *area = lp_memory_area(memory, address);
    if (!area || area->shared || !(area->protection & protection)) return false;
    *recent = (lp_address_range){area->start, area->end};
    return lp_range_holds(*recent, address, size);
}

/* NULL for one that the runner must judge. */
static const lp_known_instruction *fetch(lp_emulated_engine *engine)
{
    const lp_cpu *cpu = engine->abi->cpu;
    uint64_t pc = engine->state.pc;
    uint32_t word;
    if (pc & (cpu->code_alignment - 1U) ||
        !allows(engine->base.host.memory, &engine->executable, pc, sizeof word, PROT_EXEC))
        return NULL;
    memcpy(&word, lp_guest_pointer(pc), sizeof word);
    const lp_known_instruction *known = lp_emulated_recent(engine, pc);
    if (known->pc != pc ||
        known->word != lp_word_at((const uint8_t *)&word, known->outline.length)) {
        lp_outline outline = cpu->outline(pc, word);
        if (outline.treatment != LP_CPU_BY_EMULATOR) return NULL;
        known = lp_emulated_learn(engine, pc, lp_word_at((const uint8_t *)&word, outline.length));
    }
    return known->outline.treatment == LP_CPU_BY_EMULATOR ? known : NULL;
}

static bool interpret_one(lp_emulated_engine *engine, lp_run *run)
{
    const lp_known_instruction *known = fetch(engine);
    if (!known) return false;
    const lp_cpu_access *access = &known->outline.access;
    uint64_t address = access->bytes ? lp_cpu_address_in(access, &engine->state) : 0;
    uint8_t *memory = lp_guest_pointer(address);
    if (access->bytes && !access->hint &&
        !allows(engine->base.host.memory, &engine->accessible[access->writes], address,
                access->bytes, access->writes ? PROT_WRITE : PROT_READ))
        return false;
    if (access->writes) lp_emulated_keep(engine, address, memory, access->bytes);
    return engine->abi->cpu->interpret(&engine->state, &known->outline, memory) &&
           lp_emulated_give(engine, known, address, memory, run);
}

void lp_emulated_interpret(lp_emulated_engine *engine, lp_run *run)
{
    lp_emulated_settle(engine);
    while (interpret_one(engine, run)) continue;
}

void lp_emulated_fork_path(lp_engine *interface)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_emulated_settle(engine);
    engine->executable = engine->accessible[0] = engine->accessible[1] = (lp_address_range){0};
    LP_PUSH(engine->forks, (lp_emulated_fork){engine->state, engine->overwritten.count});
}

void lp_emulated_undo_paths(lp_engine *interface, uint32_t depth)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    if (depth >= engine->forks.count) return;
    const lp_emulated_fork *saved = &engine->forks.items[depth];
    lp_emulated_take_back(engine);
    while (engine->overwritten.count > saved->overwritten_count) {
        const lp_overwritten *old = &engine->overwritten.items[--engine->overwritten.count];
        memcpy(lp_guest_pointer(old->address), old->bytes, old->size);
    }
    engine->state = saved->state;
    engine->forks.count = depth;
}
