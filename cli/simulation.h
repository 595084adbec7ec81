/* cli/simulation.h: simulating a call's INPUT or PROGRAM, and reporting the counters. */
#ifndef LP_CLI_SIMULATION_H
#define LP_CLI_SIMULATION_H
#include "cli/report.h"
#include "sim/core/simulator.h"

#define LP_STUCK_OPTION(owner) \
    { \
        LP_OPTION("stuck-cycles", COUNT, owner, stuck_cycles, "N", \
                  "stop, and show the core's state, after N cycles without a commit"), \
            .fallback = "10M", .min = 1 \
    }

/* Fill the first group and zero the rest. */
typedef struct {
    const lp_scenario *scenario;
    uint64_t stuck_cycles;
    lp_mfir_writer *recording; /* NULL for none. */
    lp_output *recording_file;
    bool values; /* Record what loads read. */

    char *workload_name;
    const char *mode; /* "execution" or "trace" */
    lp_sim_counters counters;
    lp_source_facts facts;
} lp_simulation;

/* Shows progress and prints the warnings. Ctrl-C ends the region early. */
lp_status lp_call_simulate(const lp_call *call, lp_simulation *simulation, lp_error *err);
void lp_simulation_release(lp_simulation *simulation);

/* simulation_report.c */
void lp_report_simulation(lp_report *report, const lp_simulation *simulation);
#endif
