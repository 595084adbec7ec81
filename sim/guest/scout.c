#include "sim/guest/scout.h"
#include "base/alloc.h"
#include "mfir/schema/batch.h"
#include <string.h>

enum { STORED_WORDS = 1024, WORD_BYTES = 8, MAX_LINES = 1 << 20, MAX_WIDTH = 128 };
/* A path is recorded for one part in this many longer than it lasts, for scenarios that are wider
 * or slower than the recording machine. */
enum { MARGIN = 4 };

/* A tick is the time to dispatch one instruction. */
typedef uint64_t ticks;

typedef struct {
    uint32_t *tags;
    uint64_t last_index;
} tag_table;

typedef struct {
    ticks clock;
    ticks ready[LP_PLAN_REGS];
} path_times;

struct lp_scout {
    lp_scout_config config; /* With its cycles turned into ticks. */
    lp_planner *planner;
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
    lp_model model;
    lp_model_compile(&(lp_scenario){.machine = *machine}, &(lp_source_facts){0}, &model);
    const lp_weights *weights = model.weights;
    lp_scout_config config = {
        .least_depth = machine->wrong_path_depth,
        .most_depth = LP_MAX(machine->wrong_path_depth, machine->wrong_path_max_depth),
        .width = LP_MIN(weights->size[LP_RESOURCE_DISPATCH_WIDTH], (uint32_t)MAX_WIDTH),
        .window = weights->size[LP_RESOURCE_ROB],
        .lead = machine->branch_ras_repair == LP_REPAIR_FULL ? 0 : weights->size[LP_RESOURCE_FTQ],
        .refill_cycles = weights->branch_penalty + weights->decode_depth,
        .decoding = model.decoding};
    memcpy(config.latency, weights->latency, sizeof config.latency);
    for (lp_level level = 0; level < LP_LEVEL_COUNT; level++) {
        config.load_cycles[level] = lp_load_to_use(machine, level);
        if (level < LP_LEVEL_DRAM)
            config.cache_bytes[level] = model.caches[lp_cache_at(level, false)].size_bytes;
    }
    return config;
}

lp_scout *lp_scout_new(const lp_scout_config *config)
{
    lp_scout *scout = LP_NEW(lp_scout);
    scout->config = *config;
    scout->config.refill_cycles *= config->width;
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
    lp_planner_free(scout->planner);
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

void lp_scout_touch(lp_scout *scout, uint64_t address)
{
    touch_line(scout, address, 0);
}

static inline ticks *stored_at(lp_scout *scout, uint64_t address)
{
    return &scout->stored[address / WORD_BYTES % STORED_WORDS];
}

/* Returns when the micro-op completes. `flags` is NULL on the correct path. */
static inline __attribute__((always_inline)) ticks
time_op(lp_scout *scout, const lp_op *op, ticks dispatch, const uint64_t *addresses, uint8_t *flags)
{
    ticks *ready = scout->path.ready;
    ticks start = LP_MAX(dispatch, LP_MAX(ready[op->sources[0]], ready[op->sources[1]]));
    for (unsigned i = 2; i < op->source_count; i++) start = LP_MAX(start, ready[op->sources[i]]);
    ticks done = start + (ticks)(scout->config.latency[op->latency_row] + op->extra_latency) *
                             scout->config.width;
    if (lp_op_is(op, LP_LOADS)) {
        start = LP_MAX(start, *stored_at(scout, addresses[op->access]));
        done = touch_line(scout, addresses[op->access], start);
        if (flags && start < scout->resolved) flags[op->flow] |= LP_FLOW_ISSUED;
    } else if (lp_op_is(op, LP_OPENS_STORE | LP_CLOSES_STORE)) {
        if (lp_op_is(op, LP_OPENS_STORE) && !flags) touch_line(scout, addresses[op->access], start);
        *stored_at(scout, addresses[op->access]) = LP_MIN(done, scout->resolved);
    } else if (!lp_op_is(op, LP_ISSUES)) {
        done = lp_op_is(op, LP_COPIES) ? start : dispatch;
    }
    for (unsigned i = 0; i < LP_MAX_OP_DESTS; i++) ready[op->dests[i]] = done;
    return done;
}

static void follow_correct_path(lp_scout *scout, lp_plan plan, const uint64_t *addresses)
{
    ticks clock = scout->path.clock, done = 0, commit = scout->last_commit;
    uint32_t oldest = scout->oldest;
    for (const lp_op *op = plan.ops; op < plan.ops + plan.op_count; op++) {
        clock = LP_MAX(clock + lp_op_is(op, LP_OPENS_SLOT), scout->commits[oldest]);
        done = time_op(scout, op, clock, addresses, NULL);
        commit = LP_MAX(commit, done);
        if (!lp_op_is(op, LP_CLOSES_SLOT)) continue;
        scout->commits[oldest] = commit;
        if (++oldest == scout->config.window) oldest = 0;
    }
    scout->path.clock = clock;
    scout->last_done = done;
    scout->last_commit = commit;
    scout->oldest = oldest;
}

/* What dispatches after the branch has resolved can change nothing, and is only counted. */
static void follow_wrong_path(lp_scout *scout, lp_plan plan, const uint64_t *addresses,
                              uint8_t *flags)
{
    ticks clock = scout->path.clock;
    for (const lp_op *op = plan.ops; op < plan.ops + plan.op_count; op++) {
        clock += lp_op_is(op, LP_OPENS_SLOT);
        scout->last_done =
            clock <= scout->resolved ? time_op(scout, op, clock, addresses, flags) : clock;
    }
    /* On a branch, the same bit would mean that it was mispredicted. */
    if (lp_op_is(&plan.ops[plan.op_count - 1], LP_RESOLVES))
        flags[plan.flow_count - 1] &= (uint8_t)~LP_FLOW_ISSUED;
    scout->path.clock = clock;
    scout->depth += plan.flow_count;
}

void lp_scout_follow(lp_scout *scout, const lp_code *code, const lp_run *run, uint8_t *flags)
{
    if (!scout->planner) scout->planner = lp_planner_new(&scout->config.decoding, code);
    const uint64_t *addresses = run->addresses;
    for (uint32_t flow = 0; flow < run->count;) {
        lp_plan plan = lp_plan_block(scout->planner, run->instructions + flow, run->count - flow);
        if (scout->resolved == UINT64_MAX)
            follow_correct_path(scout, plan, addresses);
        else
            follow_wrong_path(scout, plan, addresses, flags + flow);
        flow += plan.flow_count;
        if (plan.access_count) addresses += plan.access_count;
    }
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
