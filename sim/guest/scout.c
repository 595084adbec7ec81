#include "sim/guest/scout.h"
#include "base/alloc.h"
#include "mfir/schema/batch.h"
#include <string.h>

enum { STORED_WORDS = 1024, WORD_BYTES = 8, MAX_LINES = 1 << 20 };
/* Other scenarios may be this much wider or slower than the recording machine. */
enum { MARGIN = 2 };

/* A tick is the time to dispatch one instruction. */
typedef uint64_t ticks;

typedef struct {
    uint32_t *tags;
    uint64_t last_index;
} tag_table;

typedef struct {
    ticks clock;
    ticks ready[LP_REG_COUNT];
} path_times;

struct lp_scout {
    lp_scout_config config; /* With its cycles turned into ticks. */
    path_times path, at_branch;
    ticks last_done; /* Of the latest micro-op. */
    ticks loaded_at; /* When the latest instruction's load issued, if it had one. */
    ticks resolved;  /* Of the mispredicted branch; UINT64_MAX on the correct path. */
    uint32_t depth;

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
    for (unsigned op = 0; op < LP_OP_CLASS_COUNT; op++) scout->config.latency[op] *= config->width;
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

/* Returns when its last micro-op completes. */
static inline ticks time_instruction(lp_scout *scout, const lp_instruction *instruction,
                                     ticks dispatch, const uint64_t *addresses)
{
    ticks *ready = scout->path.ready, done = dispatch;
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        ticks start = dispatch;
        for (unsigned i = 0; i < LP_MAX_SOURCES; i++) start = LP_MAX(start, ready[uop->sources[i]]);
        if (uop->flags & LP_UOP_ZEROING) start = dispatch;
        bool free = uop->flags & (LP_UOP_ELIMINABLE | LP_UOP_STACK);
        done = start + (free ? 0 : scout->config.latency[uop->op_class]);
        if (uop->op_class == LP_OP_LOAD) {
            scout->loaded_at = LP_MAX(start, *stored_at(scout, *addresses));
            done = touch_line(scout, *addresses++, scout->loaded_at);
        } else if (uop->op_class == LP_OP_STORE) {
            if (scout->resolved == UINT64_MAX) touch_line(scout, *addresses, start);
            *stored_at(scout, *addresses++) = LP_MIN(done, scout->resolved);
        } else if (uop->op_class == LP_OP_STORE_DATA && uop != instruction->uops &&
                   uop[-1].op_class == LP_OP_STORE) {
            *stored_at(scout, addresses[-1]) = LP_MIN(done, scout->resolved);
        }
        for (unsigned i = 0; i < LP_MAX_DESTS; i++) ready[uop->dests[i]] = done;
        ready[LP_NO_REG] = 0;
    }
    return done;
}

void lp_scout_follow(lp_scout *scout, const lp_code *code, const lp_run *run, uint8_t *flags)
{
    const uint64_t *addresses = run->addresses;
    bool correct = scout->resolved == UINT64_MAX;
    ticks clock = scout->path.clock, done = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        const lp_instruction *instruction = lp_code_at(code, run->instructions[i]);
        clock = LP_MAX(clock + 1, correct ? scout->commits[scout->oldest] : 0);
        scout->loaded_at = UINT64_MAX;
        done = time_instruction(scout, instruction, clock, addresses);
        if (instruction->access_count) addresses += instruction->access_count;
        if (!correct) {
            if (scout->loaded_at < scout->resolved && !instruction->branch)
                flags[i] |= LP_FLOW_ISSUED;
            continue;
        }
        scout->commits[scout->oldest] = scout->last_commit = LP_MAX(scout->last_commit, done);
        if (++scout->oldest == scout->config.window) scout->oldest = 0;
    }
    scout->path.clock = clock;
    scout->last_done = done;
    scout->depth += run->count;
}

void lp_scout_fork(lp_scout *scout)
{
    scout->at_branch = scout->path;
    scout->resolved = scout->last_done;
    scout->depth = 0;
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
    ticks until = scout->at_branch.clock + MARGIN * (scout->resolved - scout->at_branch.clock);
    ticks depth = scout->depth + (until > scout->path.clock ? until - scout->path.clock : 0);
    depth = LP_MIN(LP_MAX(depth, (ticks)config->least_depth), (ticks)config->most_depth);
    return depth > scout->depth ? (uint32_t)depth - scout->depth : 0;
}

lp_prediction lp_scout_steer(lp_scout *scout, lp_branch_unit *predictor,
                             const lp_instruction *branch, const lp_run *run)
{
    lp_branch_site site = lp_branch_site_of(branch);
    lp_prediction prediction = lp_branch_unit_speculate(predictor, &site);
    ticks refilled = scout->last_done + scout->config.refill_cycles;
    if (prediction.next_pc == run->next_pc || refilled >= scout->resolved) return prediction;
    scout->path.clock = refilled;
    lp_branch_unit_correct(predictor, lp_branch_unit_speculated(predictor), run->taken,
                           run->next_pc, LP_REPAIR_NONE);
    return (lp_prediction){.next_pc = run->next_pc, .taken = run->taken, .mispredicted = true};
}
