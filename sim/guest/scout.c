#include "sim/guest/scout.h"
#include "base/alloc.h"
#include "mfir/schema/batch.h"
#include <string.h>

enum { STORED_WORDS = 1024, WORD_BYTES = 8, MAX_LINES = 1 << 20 };
/* A path is recorded for one part in this many longer than it lasts, for scenarios that are wider
 * or slower than the recording machine. */
enum { MARGIN = 4 };

/* A tick is the time to dispatch one instruction. */
typedef uint64_t ticks;

typedef struct {
    uint32_t *tags;
    uint64_t last_index;
} tag_table;

enum { UNREAD_REG = LP_REG_COUNT, NO_LATENCY = LP_OP_CLASS_COUNT };
typedef enum { COMPUTES, LOADS, STORES, GIVES_STORE_DATA } step_kind;

/* A micro-op, in a form that needs no test of its flags or registers. */
typedef struct {
    lp_reg sources[LP_MAX_SOURCES], dests[LP_MAX_DESTS];
    uint8_t latency; /* Its class, or NO_LATENCY. */
    uint8_t kind : 2, is_last : 1, is_branch : 1;
} step;
_Static_assert(LP_MAX_SOURCES == 4 && LP_MAX_DESTS == 3, "the loops over them are written out");

typedef struct {
    ticks clock;
    ticks ready[UNREAD_REG + 1];
} path_times;

struct lp_scout {
    lp_scout_config config; /* With its cycles turned into ticks. */
    ticks latencies[NO_LATENCY + 1];
    LP_ARRAY(step) steps;
    LP_ARRAY(uint32_t) first_steps; /* By instruction. */
    path_times path, at_branch;
    ticks last_done; /* Of the latest micro-op. */
    ticks resolved;  /* Of the mispredicted branch; UINT64_MAX on the correct path. */
    uint32_t depth;
    bool moves_return_stack;
    uint32_t lead; /* Taken branches past the point that dispatch reaches. */

    tag_table caches[LP_LEVEL_DRAM];
    ticks *arrivals; /* Of the lines of the first cache. */
    ticks stored[STORED_WORDS];
    ticks *commits; /* A ring, as long as the window. */
    ticks last_commit;
    uint32_t oldest;
};

lp_scout_config lp_scout_config_of(const lp_machine *machine)
{
    lp_scout_config config = {
        .least_depth = machine->wrong_path_depth,
        .most_depth = LP_MAX(machine->wrong_path_depth, machine->wrong_path_max_depth),
        .width = machine->core_dispatch_width,
        .window = machine->core_rob,
        .lead = machine->branch_ras_repair == LP_REPAIR_FULL ? 0 : machine->core_ftq,
        .refill_cycles = machine->branch_penalty + machine->core_decode_depth,
        .cache_bytes = {machine->l1d_size, machine->l2_size, machine->llc_size}};
    memcpy(config.latency, machine->latency, sizeof config.latency);
    for (lp_level level = 0; level < LP_LEVEL_COUNT; level++)
        config.load_cycles[level] = machine->l1d_latency + lp_level_latency(machine, level);
    return config;
}

lp_scout *lp_scout_new(const lp_scout_config *config)
{
    lp_scout *scout = LP_NEW(lp_scout);
    scout->config = *config;
    scout->config.refill_cycles *= config->width;
    for (unsigned op = 0; op < LP_OP_CLASS_COUNT; op++)
        scout->latencies[op] = (ticks)config->latency[op] * config->width;
    for (lp_level level = 0; level < LP_LEVEL_COUNT; level++)
        scout->config.load_cycles[level] *= config->width;
    for (lp_level level = 0; level < LP_LEVEL_DRAM; level++) {
        uint64_t lines = 1;
        while (lines < MAX_LINES && 2 * lines * LP_LINE_BYTES <= config->cache_bytes[level])
            lines *= 2;
        scout->caches[level] = (tag_table){LP_NEW_ARRAY(uint32_t, lines), lines - 1};
    }
    scout->arrivals = LP_NEW_ARRAY(ticks, scout->caches[LP_LEVEL_L1].last_index + 1);
    scout->commits = LP_NEW_ARRAY(ticks, config->window);
    scout->resolved = UINT64_MAX;
    return scout;
}

void lp_scout_free(lp_scout *scout)
{
    if (!scout) return;
    for (lp_level level = 0; level < LP_LEVEL_DRAM; level++) free(scout->caches[level].tags);
    free(scout->steps.items);
    free(scout->first_steps.items);
    free(scout->arrivals);
    free(scout->commits);
    free(scout);
}

/* Returns when the line is there. */
static inline ticks touch_line(lp_scout *scout, uint64_t address, ticks start)
{
    uint64_t line = address / LP_LINE_BYTES;
    ticks *arrival = &scout->arrivals[line & scout->caches[LP_LEVEL_L1].last_index];
    bool fills = scout->resolved == UINT64_MAX;
    lp_level level = LP_LEVEL_L1;
    for (; level < LP_LEVEL_DRAM; level++) {
        uint32_t *tag = &scout->caches[level].tags[line & scout->caches[level].last_index];
        if (*tag == (uint32_t)line) break;
        if (fills) *tag = (uint32_t)line;
    }
    ticks done = start + scout->config.load_cycles[level];
    if (level == LP_LEVEL_L1) return LP_MAX(done, *arrival);
    if (fills) *arrival = done;
    return done;
}

static inline ticks *stored_at(lp_scout *scout, uint64_t address)
{
    return &scout->stored[address / WORD_BYTES % STORED_WORDS];
}

static step step_of(const lp_instruction *instruction, unsigned index)
{
    const lp_uop *uop = &instruction->uops[index];
    bool is_free = uop->flags & (LP_UOP_ELIMINABLE | LP_UOP_STACK);
    step made = {.latency = is_free ? NO_LATENCY : uop->op_class,
                 .is_last = index + 1 == instruction->uop_count,
                 .is_branch = instruction->branch != LP_NOT_A_BRANCH};
    if (!(uop->flags & LP_UOP_ZEROING)) memcpy(made.sources, uop->sources, sizeof made.sources);
    for (unsigned i = 0; i < LP_MAX_DESTS; i++)
        made.dests[i] = uop->dests[i] == LP_NO_REG ? UNREAD_REG : uop->dests[i];
    if (uop->op_class == LP_OP_LOAD) made.kind = LOADS;
    if (uop->op_class == LP_OP_STORE) made.kind = STORES;
    if (uop->op_class == LP_OP_STORE_DATA && index && uop[-1].op_class == LP_OP_STORE)
        made.kind = GIVES_STORE_DATA;
    return made;
}

static void learn_code(lp_scout *scout, const lp_code *code)
{
    while (scout->first_steps.count < code->count) {
        const lp_instruction *instruction = lp_code_at(code, (uint32_t)scout->first_steps.count);
        LP_PUSH(scout->first_steps, (uint32_t)scout->steps.count);
        for (unsigned i = 0; i < instruction->uop_count; i++)
            LP_PUSH(scout->steps, step_of(instruction, i));
    }
}

static inline ticks start_of(const ticks *ready, const step *uop, ticks dispatch)
{
    ticks start = LP_MAX(dispatch, LP_MAX(ready[uop->sources[0]], ready[uop->sources[1]]));
    if (!(uop->sources[2] | uop->sources[3])) return start;
    return LP_MAX(start, LP_MAX(ready[uop->sources[2]], ready[uop->sources[3]]));
}

/* Returns when its last micro-op completes, and moves past its addresses. */
static inline __attribute__((always_inline)) ticks time_instruction(lp_scout *scout, uint32_t id,
                                                                    ticks dispatch,
                                                                    const uint64_t **addresses,
                                                                    uint8_t *wrong_path_flags)
{
    ticks *ready = scout->path.ready;
    bool issued = false;
    for (const step *uop = &scout->steps.items[scout->first_steps.items[id]];; uop++) {
        ticks start = start_of(ready, uop, dispatch), done = start + scout->latencies[uop->latency];
        if (uop->kind == LOADS) {
            uint64_t address = *(*addresses)++;
            start = LP_MAX(start, *stored_at(scout, address));
            done = touch_line(scout, address, start);
            issued = start < scout->resolved && !uop->is_branch;
        } else if (uop->kind != COMPUTES) {
            *addresses += uop->kind == STORES;
            uint64_t address = (*addresses)[-1];
            if (uop->kind == STORES && !wrong_path_flags) touch_line(scout, address, start);
            *stored_at(scout, address) = LP_MIN(done, scout->resolved);
        }
        ready[uop->dests[0]] = ready[uop->dests[1]] = ready[uop->dests[2]] = done;
        if (!uop->is_last) continue;
        if (wrong_path_flags && issued) *wrong_path_flags |= LP_FLOW_ISSUED;
        return done;
    }
}

static void follow_correct_path(lp_scout *scout, const lp_run *run)
{
    const uint64_t *addresses = run->addresses;
    ticks clock = scout->path.clock, done = 0, commit = scout->last_commit;
    uint32_t oldest = scout->oldest;
    for (uint32_t i = 0; i < run->count; i++) {
        clock = LP_MAX(clock + 1, scout->commits[oldest]);
        done = time_instruction(scout, run->instructions[i], clock, &addresses, NULL);
        scout->commits[oldest] = commit = LP_MAX(commit, done);
        if (++oldest == scout->config.window) oldest = 0;
    }
    scout->path.clock = clock;
    scout->last_done = done;
    scout->last_commit = commit;
    scout->oldest = oldest;
}

/* What dispatches after the branch has resolved can change nothing, and is only counted. */
static void follow_wrong_path(lp_scout *scout, const lp_run *run, uint8_t *flags)
{
    const uint64_t *addresses = run->addresses;
    ticks clock = scout->path.clock, done = clock + run->count;
    if (clock < scout->resolved)
        for (uint32_t i = 0; i < run->count; i++)
            done =
                time_instruction(scout, run->instructions[i], clock + i + 1, &addresses, &flags[i]);
    scout->path.clock = clock + run->count;
    scout->last_done = done;
    scout->depth += run->count;
}

void lp_scout_follow(lp_scout *scout, const lp_code *code, const lp_run *run, uint8_t *flags)
{
    if (scout->first_steps.count < code->count) learn_code(scout, code);
    if (scout->resolved == UINT64_MAX)
        follow_correct_path(scout, run);
    else
        follow_wrong_path(scout, run, flags);
}

void lp_scout_fork(lp_scout *scout)
{
    scout->at_branch = scout->path;
    scout->resolved = scout->last_done;
    scout->depth = scout->lead = 0;
    scout->moves_return_stack = false;
}

void lp_scout_squash(lp_scout *scout)
{
    scout->path = scout->at_branch;
    scout->path.clock = scout->resolved + scout->config.refill_cycles;
    scout->resolved = UINT64_MAX;
}

uint32_t lp_scout_room(const lp_scout *scout)
{
    const lp_scout_config *config = &scout->config;
    ticks until = scout->resolved + (scout->resolved - scout->at_branch.clock) / MARGIN;
    ticks depth = scout->depth + (until > scout->path.clock ? until - scout->path.clock : 0);
    /* The predictor runs an FTQ ahead of the rest, which matters to the return stack. */
    if (scout->moves_return_stack && scout->lead < config->lead) depth = config->most_depth;
    depth = LP_MIN(LP_MAX(depth, (ticks)config->least_depth), (ticks)config->most_depth);
    return depth > scout->depth ? (uint32_t)depth - scout->depth : 0;
}

lp_prediction lp_scout_steer(lp_scout *scout, lp_branch_unit *predictor,
                             const lp_instruction *branch, const lp_run *run)
{
    lp_branch_site site = lp_branch_site_of(branch);
    lp_prediction prediction = lp_branch_unit_speculate(predictor, &site);
    scout->moves_return_stack |= site.kind == LP_BRANCH_RETURN || lp_branch_is_call(site.kind);
    scout->lead += prediction.taken && scout->path.clock > scout->resolved;
    ticks refilled = scout->last_done + scout->config.refill_cycles;
    if (prediction.next_pc == run->next_pc || refilled >= scout->resolved) return prediction;
    scout->path.clock = refilled;
    lp_branch_unit_correct(predictor, lp_branch_unit_speculated(predictor), run->taken,
                           run->next_pc, LP_REPAIR_NONE);
    return (lp_prediction){.next_pc = run->next_pc, .taken = run->taken, .mispredicted = true};
}
