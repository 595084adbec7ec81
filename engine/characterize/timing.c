#include "engine/characterize/timing.h"
#include "base/alloc.h"
#include "model/model.h"

typedef struct {
    uint64_t begin, end;
} span;
typedef LP_ARRAY(span) spans; /* Disjoint, and in no order. */

struct lp_timing {
    uint32_t latencies[LP_LEVEL_COUNT];
    uint64_t last_commit;
    spans l1d_busy, llc_busy;
    lp_timing_totals totals;
};

lp_timing *lp_timing_new(const lp_machine *machine)
{
    lp_timing *timing = LP_NEW(lp_timing);
    for (lp_level level = 0; level < LP_LEVEL_COUNT; level++)
        timing->latencies[level] = lp_load_to_use(machine, level);
    return timing;
}

void lp_timing_free(lp_timing *timing)
{
    if (!timing) return;
    free(timing->l1d_busy.items);
    free(timing->llc_busy.items);
    free(timing);
}

/* No later miss can begin before `horizon`, so spans that end by then are forgotten. */
static void add_miss(lp_overlap *overlap, spans *busy, span miss, uint64_t horizon)
{
    overlap->miss_cycles += miss.end - miss.begin;
    size_t kept = 0;
    for (size_t i = 0; i < busy->count; i++) {
        span other = busy->items[i];
        if (other.begin <= miss.end && miss.begin <= other.end) {
            overlap->busy_cycles -= other.end - other.begin;
            miss = (span){LP_MIN(miss.begin, other.begin), LP_MAX(miss.end, other.end)};
        } else if (other.end > horizon) {
            busy->items[kept++] = other;
        }
    }
    busy->count = kept;
    overlap->busy_cycles += miss.end - miss.begin;
    LP_PUSH(*busy, miss);
}

static void receive(void *context, const lp_sink_uop *uop)
{
    lp_timing *timing = context;
    lp_timing_totals *totals = &timing->totals;
    uint64_t commit = LP_MAX(uop->times[LP_STAGE_COMMIT], timing->last_commit);
    lp_interval_totals *interval = &lp_timeline_at(&totals->timeline, uop->flow)->totals;
    interval->cycles += commit - timing->last_commit;
    /* Only a timed lane knows of the returns that wrong paths have spoilt. */
    interval->mispredictions += uop->mispredicted;
    timing->last_commit = commit;
    if (uop->op_class != LP_OP_LOAD) return;

    uint64_t complete = uop->times[LP_STAGE_COMPLETE];
    uint64_t cycles = complete - uop->times[LP_STAGE_ISSUE];
    totals->loads++;
    totals->load_cycles += cycles;
    lp_level level = uop->level;
    if (level == LP_LEVEL_L1) return;
    totals->missed_load_cycles += cycles;
    span served = {complete - LP_MIN(cycles, timing->latencies[level]), complete};
    uint64_t horizon = uop->times[LP_STAGE_DISPATCH];
    add_miss(&totals->l1d_misses, &timing->l1d_busy, served, horizon);
    if (level == LP_LEVEL_DRAM) add_miss(&totals->llc_misses, &timing->llc_busy, served, horizon);
}

static void restart(void *context)
{
    lp_timing *timing = context;
    timing->last_commit = timing->l1d_busy.count = timing->llc_busy.count = 0;
    timing->totals = (lp_timing_totals){0};
}

lp_graph_sink lp_timing_sink(lp_timing *timing)
{
    return (lp_graph_sink){receive, timing, restart, .ignores_edges = true};
}

lp_timing_totals *lp_timing_totals_of(lp_timing *timing)
{
    return &timing->totals;
}
