#include "engine/characterize/timeline.h"
#include "base/alloc.h"
#include "costs/bits.h"
#include "scenarios/machine.h"
#include <math.h>

/* An interval joins a phase when this much of its work is in the same code. */
#define PHASE_OVERLAP 0.7

static void add_stretch(lp_interval_totals *sum, const lp_interval_totals *part)
{
    sum->instructions += part->instructions;
    sum->cycles += part->cycles;
    sum->mispredictions += part->mispredictions;
    sum->l1d_misses += part->l1d_misses;
    sum->llc_misses += part->llc_misses;
}

static void add_interval(lp_interval *sum, const lp_interval *part)
{
    add_stretch(&sum->totals, &part->totals);
    for (size_t i = 0; i < LP_SIGNATURE_SIZE; i++) {
        uint64_t flows = sum->signature[i].flows + part->signature[i].flows;
        if (part->signature[i].flows > sum->signature[i].flows)
            sum->signature[i] = part->signature[i];
        sum->signature[i].flows = flows;
    }
}

static void double_intervals(lp_timeline *timeline)
{
    for (size_t i = 1; i < timeline->count; i++) {
        add_interval(&timeline->intervals[i / 2], &timeline->intervals[i]);
        timeline->intervals[i] = (lp_interval){0};
    }
    timeline->count = (timeline->count + 1) / 2;
    timeline->doublings++;
}

lp_interval *lp_timeline_at(lp_timeline *timeline, uint64_t flow)
{
    uint64_t shortest_intervals = flow / LP_FIRST_INTERVAL_FLOWS;
    while (shortest_intervals >> timeline->doublings >= LP_MAX_INTERVALS)
        double_intervals(timeline);
    size_t index = shortest_intervals >> timeline->doublings;
    timeline->count = index + 1;
    return &timeline->intervals[index];
}

void lp_interval_add_code(lp_interval *interval, uint32_t id, uint64_t pc)
{
    size_t bucket = lp_index_of(lp_spread(pc / LP_LINE_BYTES), LP_SIGNATURE_SIZE);
    interval->signature[bucket].flows++;
    uint32_t *example = &interval->signature[bucket].example;
    uint64_t *lead = &interval->signature[bucket].lead;
    if (*lead == 0) *example = id;
    /* Ids are given as code is first met, so close ones are of one piece of code. */
    bool agrees = id - *example + LP_LINE_BYTES < 2 * LP_LINE_BYTES;
    *lead = agrees ? *lead + 1 : *lead - 1;
}

void lp_timeline_absorb(lp_timeline *timeline, lp_timeline *other)
{
    while (other->doublings < timeline->doublings) double_intervals(other);
    for (size_t i = 0; i < other->count; i++)
        add_interval(&timeline->intervals[i], &other->intervals[i]);
}

static double flows_of(const lp_interval *interval)
{
    uint64_t flows = 0;
    for (size_t i = 0; i < LP_SIGNATURE_SIZE; i++) flows += interval->signature[i].flows;
    return (double)flows;
}

static double overlap(const lp_interval *a, const lp_interval *b)
{
    double a_flows = flows_of(a), b_flows = flows_of(b), shared = 0;
    for (size_t i = 0; i < LP_SIGNATURE_SIZE; i++)
        shared +=
            fmin((double)a->signature[i].flows / a_flows, (double)b->signature[i].flows / b_flows);
    return shared;
}

static uint32_t typical_instruction(const lp_interval *interval)
{
    size_t fullest = 0;
    for (size_t i = 1; i < LP_SIGNATURE_SIZE; i++)
        if (interval->signature[i].flows > interval->signature[fullest].flows) fullest = i;
    return interval->signature[fullest].example;
}

/* A few flows can commit in a single cycle, and say nothing of a phase or of its IPC. */
static void join_short_end(lp_timeline *timeline)
{
    if (timeline->count < 2) return;
    lp_interval *last = &timeline->intervals[timeline->count - 1];
    if (2 * flows_of(last) >= (double)lp_timeline_interval_flows(timeline)) return;
    add_interval(last - 1, last);
    *last = (lp_interval){0};
    timeline->count--;
}

size_t lp_timeline_find_phases(lp_timeline *timeline, lp_phase phases[LP_MAX_INTERVALS])
{
    join_short_end(timeline);
    lp_interval *sums = LP_NEW_ARRAY(lp_interval, LP_MAX_INTERVALS);
    uint32_t count = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        lp_interval *interval = &timeline->intervals[i];
        double best = PHASE_OVERLAP;
        interval->phase = count;
        for (uint32_t phase = 0; phase < count; phase++) {
            double shared = overlap(interval, &sums[phase]);
            if (shared < best) continue;
            best = shared;
            interval->phase = phase;
        }
        count += interval->phase == count;
        add_interval(&sums[interval->phase], interval);
    }
    for (size_t phase = 0; phase < count; phase++)
        phases[phase] = (lp_phase){sums[phase].totals, typical_instruction(&sums[phase])};
    free(sums);
    return count;
}
