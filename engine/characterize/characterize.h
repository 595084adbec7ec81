/* engine/characterize/characterize.h: what kind of workload this is. A figure that the
 * input cannot inform is NaN. */
#ifndef LP_ENGINE_CHARACTERIZE_H
#define LP_ENGINE_CHARACTERIZE_H
#include "engine/answers.h"
#include "engine/characterize/dataflow.h"
#include "engine/characterize/formulas.h"
#include "engine/characterize/mix.h"
#include "engine/characterize/reuse.h"
#include "engine/characterize/timeline.h"

/*    enumerator, name, what is estimated, by which formula */
#define LP_CROSS_CHECKS(X) \
    X(LOAD_LATENCY, load_latency, "cycles a load", "AMAT") \
    X(MEMORY_CPI, memory_cpi, "CPI from data misses", "AMAT, no overlap") \
    X(BRANCH_CPI, branch_cpi, "CPI from mispredictions", "rate x penalty") \
    X(MISSES_IN_FLIGHT, misses_in_flight, "load misses in flight", "Little's law")

#define LP_AS_CROSS_CHECK(enumerator, ...) LP_CHECK_##enumerator,
enum { LP_CROSS_CHECKS(LP_AS_CROSS_CHECK) LP_CROSS_CHECK_COUNT };

typedef struct {
    const char *name, *quantity, *method;
    double formula, graph;
} lp_cross_check;

typedef struct {
    unsigned holds; /* The source's lp_holds. */
    uint64_t instructions, cycles;
    bool interrupted;
    lp_instruction_mix mix;
    uint64_t taken_branches;
    lp_cost_counts counts;
    lp_reuse_histogram reuse; /* Of data lines. */

    double ilp[LP_DATAFLOW_WINDOWS];
    double l1d_mlp, llc_mlp;    /* Load misses being served at once, while any is. */
    double window_to_hide_dram; /* Slots, by Little's law at the IPC of ideal memory. */
    lp_cross_check checks[LP_CROSS_CHECK_COUNT];

    uint64_t dram_bytes;
    lp_roofline flop_roofline, instruction_roofline;

    lp_timeline timeline;
    size_t phase_count;
    lp_phase phases[LP_MAX_INTERVALS];
} lp_characterization;

/* Reads the source, which was opened from `workload`, to its end. `options` must name no sink. The
 * caller releases *out with free(). */
lp_status lp_characterize(lp_source *source, lp_workload *workload, lp_extent extent,
                          const lp_scenario *scenario, const lp_graph_options *options,
                          lp_characterization **out, lp_error *err);
#endif
