/* engine/call/simulation.h: simulating a call's INPUT or PROGRAM. */
#ifndef LP_ENGINE_CALL_SIMULATION_H
#define LP_ENGINE_CALL_SIMULATION_H
#include "engine/call/call.h"
#include "sim/core/simulator.h"

#define LP_STUCK_OPTION(owner) \
    { \
        LP_OPTION("stuck-cycles", COUNT, owner, simulation.stuck_cycles, "N", \
                  "stop, and show the core's state, after N cycles without a commit"), \
            .fallback = "10M", .min = 1 \
    }

/* Fill the first group and zero the rest. The owner frees the facts. */
typedef struct {
    const lp_scenario *scenario;
    uint64_t stuck_cycles;
    lp_mfir_writer *recording; /* NULL for none. */
    lp_output *recording_file; /* NULL unless that is the call's product. */
    bool values;               /* Record what loads read. */

    bool executes; /* The program ran beside the core. */
    lp_sim_counters counters;
    lp_source_facts facts;
} lp_simulation;

/* A program is replayed if an earlier pass has kept its log. A cancel ends the region of an
 * input early, and fails a program with LP_INTERRUPTED. */
lp_status lp_call_simulate(lp_call *call, lp_simulation *simulation, lp_error *err);
/* The counters of a sample, whose windows are taken to weigh alike. */
void lp_scale_to_whole_run(lp_simulation *simulation);
#endif
