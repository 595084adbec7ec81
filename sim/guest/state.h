/* sim/guest/state.h: the inside of a guest, for the files of this folder. */
#ifndef LP_SIM_GUEST_STATE_H
#define LP_SIM_GUEST_STATE_H
#include "sim/guest/callers.h"
#include "sim/guest/roi.h"

struct lp_guest {
    const lp_program *program;
    const lp_guest_options *options;
    lp_linux kernel;
    lp_roi roi;
    lp_code *code;
    lp_modules *modules;
    size_t known_modules; /* Of the kernel's. */
    lp_source_facts facts;
    lp_guest_callers *callers; /* NULL unless stacks are wanted. */

    uint64_t slice;   /* Instructions until the kernel must schedule again. */
    lp_roi_mode mode; /* Its limit is what is left of it, within the slice. */
    bool unfinished, ended;
    bool is_stuck;                    /* At an instruction that cannot be run. */
    uint32_t depth;                   /* Of forks. */
    size_t spans_sought, spans_saved; /* As to checkpoints. */

    lp_map jumps; /* From the id of a return to one more than that of its copy as a jump. */
    uint32_t edited_run[LP_RUN_MAX_FLOWS];

    uint32_t mirrored_instructions, mirrored_stacks;
    bool mirrored_perf_map;
    size_t mirrored_modules;
};

/* aftermath.c: what follows the region. */
/* Runs a replay on to the next point at which it can be compared with its recording, so that none
 * of the flows that it has given goes unchecked. */
lp_status lp_guest_confirm(lp_guest *guest, lp_error *err);
/* Lets the program run to its end if it must, at full speed and outside the log. Only the first
 * call does anything. Fails, with no place, if the program cannot go on. */
lp_status lp_guest_run_on(lp_guest *guest, lp_error *err);

/* ending.c */
/* Lets the program run on, and completes the facts and the log. Fails if the guest is deadlocked,
 * or has ended with nothing measured. */
lp_status lp_guest_end(lp_guest *guest, lp_error *err);
/* Says where the guest was when it met an error, and returns the status. */
lp_status lp_guest_fail_here(lp_guest *guest, lp_status status, lp_error *err);
#endif
