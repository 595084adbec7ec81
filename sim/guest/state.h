/* sim/guest/state.h: the inside of a guest, for the files of this folder. */
#ifndef LP_SIM_GUEST_STATE_H
#define LP_SIM_GUEST_STATE_H
#include "sim/guest/callers.h"
#include "sim/guest/roi.h"
#include "sim/guest/warmth.h"
#include "sim/sample/pseudo.h"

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
    bool is_stuck;       /* At an instruction that cannot be run. */
    uint32_t depth;      /* Of forks. */
    size_t spans_sought; /* As to checkpoints. */

    lp_map jumps; /* From the id of a return to one more than that of its copy as a jump. */
    uint32_t edited_run[LP_RUN_MAX_FLOWS];

    lp_pseudo_code pseudo;
    uint64_t pseudo_exec_count; /* Its PCs are those of the program of this count. */
    lp_batch queue;             /* Flows that are still to be given, from `queued` on. */
    lp_cursor queued;
    uint64_t queue_next_pc;
    uint32_t stack;        /* Of the last run. */
    lp_kernel_work faults; /* Whose flows have yet to be given. */
    lp_warmth warmth;
    uint64_t warm_lines; /* That its touches keep. */
    bool is_passing;     /* No flows are wanted for now, and so no warm-up either. */
    bool ran_unwatched;  /* Nobody knows which pages that touched. */

    uint32_t mirrored_instructions, mirrored_stacks;
    bool mirrored_perf_map;
    size_t mirrored_modules, mirrored_huge_pages;
};

/* guest.c */
/* A step on the correct path is these two. The first runs on to where a flow is wanted, unless the
 * guest ends. The second may give an empty run, and never one of another thread. */
lp_status lp_guest_seek(lp_guest *guest, lp_error *err);
lp_status lp_guest_take(lp_guest *guest, lp_run *run, lp_error *err);
void lp_guest_interrupt(lp_guest *guest); /* Ends the region, as if the user had stopped it. */
/* Counts what the engine has executed, and has the kernel act on what stopped it. */
lp_status lp_guest_account(lp_guest *guest, lp_status status, const lp_stop *stop, lp_error *err);
/* Tells a gate that can close of the last run, which may be empty, and may be changed. */
void lp_guest_watch_gate(lp_guest *guest, lp_run *run);

/* queue.c */
void lp_queue_begin(lp_guest *guest, uint64_t next_pc, bool warmup);
void lp_queue_take(lp_guest *guest, lp_run *run); /* From one that is not empty. */
/* Empties *work, but for an odd rest of bytes. `handler` may be NULL. */
void lp_charge_work(lp_guest *guest, lp_kernel_work *work, lp_work_handler *handler, void *context);
void lp_queue_call(lp_guest *guest); /* The flows of the kernel's `work`. */
/* Queues a run with the flows of its page faults, and replaces it by the first part of that. */
void lp_queue_with_faults(lp_guest *guest, lp_run *run);

static inline bool lp_queue_is_empty(const lp_guest *guest)
{
    return guest->queued.flow == guest->queue.count;
}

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
lp_status lp_guest_end_replay(lp_guest *guest); /* One that the user has interrupted. */
/* Says where the guest was when it met an error, and returns the status. */
lp_status lp_guest_fail_here(lp_guest *guest, lp_status status, lp_error *err);
#endif
