/* sim/guest/program.h: a live program as a source of flows. It runs in a process of its own. */
#ifndef LP_SIM_GUEST_PROGRAM_H
#define LP_SIM_GUEST_PROGRAM_H
#include "scenarios/machine.h"
#include "sim/guest/guest.h"

typedef struct {
    /* Run the machine's branch predictor, mark its mispredictions, and follow each in the measured
     * region for wrong_path.depth instructions. */
    bool wrong_paths;
    lp_guest_options guest;
} lp_program_options;

/* Starts the program. No argument need outlive the call. `machine` may be NULL without wrong
 * paths. Close the source before the calling thread ends. */
lp_status lp_program_open(const lp_program *program, const lp_machine *machine,
                          const lp_region *region, const lp_program_options *options,
                          lp_source **out, lp_error *err);
#endif
