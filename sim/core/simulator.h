/* sim/core/simulator.h: the cycle-level core, out of order or in order. docs/model.md states its
 * rules, and docs/simulator.md what it adds to the graph's reading of them. Any number of
 * simulations may run at once, each on its own thread. */
#ifndef LP_SIM_CORE_SIMULATOR_H
#define LP_SIM_CORE_SIMULATOR_H
#include "costs/replay.h"
#include "mfir/schema/missing_path.h"
#include "mfir/schema/timed.h"
#include "mfir/writer.h"

/* Over the measured region. */
typedef struct {
    uint64_t cycles; /* That of the last commit; the first fetch is in cycle 0. */
    uint64_t instructions, warmup_instructions;
    uint64_t committed_slots, squashed_slots; /* Both were dispatched. */
    uint64_t empty_slots[LP_STALL_COUNT];     /* By why dispatch left them so. */
    uint64_t wrong_path_instructions;         /* Fetched, */
    uint64_t wrong_path_loads;                /* issued, */
    uint64_t wrong_path_misses;               /* and missed in L1D. */
    uint64_t nested_mispredictions;           /* Resolved on a wrong path. */
    uint64_t mispredictions_without_path;     /* Nothing was fetched until they resolved. */
    uint64_t return_stack_mispredictions;     /* A fully repaired stack would have been right. */
    uint64_t memory_order_squashes, value_squashes;
    uint64_t forwarded_loads, merged_misses;
    uint64_t dram_reads, dram_writes, dram_row_hits;
    lp_missing_path missing_paths; /* Of the slots that the front end left empty. */
    lp_cost_counts costs;
} lp_sim_counters;

/* The first level of top-down analysis. The four shares sum to `slots`. */
typedef struct {
    uint64_t slots, retiring, bad_speculation, frontend_bound, backend_bound;
} lp_sim_top_down;

lp_sim_top_down lp_sim_top_down_of(const lp_sim_counters *counters);

enum { LP_DEFAULT_STUCK_CYCLES = 10000000 };

/* Zero is the default of every field. */
typedef struct {
    /* Fail, with the state of the core, once nothing has committed for this long. */
    uint64_t stuck_cycles;
    /* Called now and then with the instructions committed. False fails with LP_INTERRUPTED. */
    bool (*progress)(void *context, uint64_t instructions);
    void *progress_context;
    /* Receives the flows and the timed layer, compiled as they are made. The caller finishes it. */
    lp_mfir_writer *recording;
} lp_sim_options;

/* Fails with LP_UNSUPPORTED, and the reason, if the simulator cannot express the scenario. */
lp_status lp_sim_supports(const lp_scenario *scenario, lp_error *err);

/* Trace mode: reads the source to its end. A recorded wrong path is fetched where it starts at the
 * predicted PC. After any other misprediction, fetch waits. */
lp_status lp_simulate_source(lp_source *source, const lp_scenario *scenario,
                             const lp_sim_options *options, lp_sim_counters *out, lp_error *err);
#endif
