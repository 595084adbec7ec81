/* engine/characterize/timeline.h: a run cut into equal intervals, and those grouped into phases by
 * the code that they execute. The intervals double in length whenever there would be too many, so
 * the length of the run need not be known. Empty when zeroed. */
#ifndef LP_ENGINE_CHARACTERIZE_TIMELINE_H
#define LP_ENGINE_CHARACTERIZE_TIMELINE_H
#include <stddef.h>
#include <stdint.h>

enum { LP_MAX_INTERVALS = 64, LP_FIRST_INTERVAL_FLOWS = 10000, LP_SIGNATURE_SIZE = 64 };

typedef struct {
    uint64_t instructions, cycles, mispredictions, l1d_misses, llc_misses;
} lp_interval_totals;

typedef struct {
    lp_interval_totals totals;
    uint32_t phase;
    /* Flows by a hash of their code. `example` is an instruction that is likely to be among the
     * commonest of its bucket, by Boyer and Moore's majority vote. */
    struct {
        uint64_t flows, lead;
        uint32_t example;
    } signature[LP_SIGNATURE_SIZE];
} lp_interval;

typedef struct {
    unsigned doublings;
    size_t count;
    lp_interval intervals[LP_MAX_INTERVALS];
} lp_timeline;

typedef struct {
    lp_interval_totals totals;
    uint32_t typical_instruction; /* Its id in the code table. */
} lp_phase;

static inline uint64_t lp_timeline_interval_flows(const lp_timeline *timeline)
{
    return (uint64_t)LP_FIRST_INTERVAL_FLOWS << timeline->doublings;
}

/* The interval of a flow, which is no earlier than the last one asked for. */
lp_interval *lp_timeline_at(lp_timeline *timeline, uint64_t flow);
void lp_interval_add_code(lp_interval *interval, uint32_t id, uint64_t pc);
/* Adds in another timeline of the same run, which must not be the longer. */
void lp_timeline_absorb(lp_timeline *timeline, lp_timeline *other);

/* Numbers the phases in order of first appearance, and returns how many there are. */
size_t lp_timeline_find_phases(lp_timeline *timeline, lp_phase phases[LP_MAX_INTERVALS]);
#endif
