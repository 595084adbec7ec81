/* engine/workload.h: what is analysed, a program or an input, as a source that can be opened again
 * for a further pass. Every pass sees the same execution: a program is replayed from a log of its
 * system calls, so that its side effects happen once, and a pipe is first copied to a file. */
#ifndef LP_ENGINE_WORKLOAD_H
#define LP_ENGINE_WORKLOAD_H
#include "engine/ending.h"
#include "mfir/input.h"
#include "sim/guest/program.h"

/* Fill the first group and zero the rest. What they point to must outlive the workload. */
typedef struct {
    lp_program program; /* Its argv is NULL for an input. */
    lp_guest_options guest;
    lp_input input;
    lp_mfir_file *recording; /* In place of `input`: one that is open already. */
    lp_region region;
    bool recorded_costs; /* Prefer the costs that the input recorded to those of the models. */
    /* If not NULL, it is told of the lanes that an interrupted pass goes on to time again. */
    void (*on_finishing)(void *context, size_t lanes);
    void *context;

    char *folder;
    char *kept;    /* The log, or the copy of the pipe. */
    int log_error; /* As in lp_source_facts. */
    unsigned passes;
    /* That of the first pass. A replay stops with its region, and so may not get that far. */
    lp_run_ending ending;
    bool has_ending;
    bool has_failed_lanes; /* An error left some scenario of some pass without figures. */
} lp_workload;

/* Whether LONGPOLE_REPEATABLE asks for repeatable runs. */
bool lp_repeatable_by_default(void);

/* Call it before the first pass, if there may be a second. */
lp_status lp_workload_keep(lp_workload *workload, lp_error *err);
/* The same, if it only might turn out that a program needs a replay. No failure shows until then.
 */
void lp_workload_try_to_keep(lp_workload *workload);
/* Fails if the log that a replay needs has been lost. */
lp_status lp_workload_check_log(const lp_workload *workload, lp_error *err);
/* In place of those, a program's log may be a file of the caller's, which stays. If the execution
 * has been recorded there, even the first pass is a replay. */
lp_status lp_workload_use_log(lp_workload *workload, const char *path, bool is_recorded,
                              lp_error *err);
/* Whether the sources that are opened from now on have call stacks. */
void lp_workload_give_stacks(lp_workload *workload, bool gives);
bool lp_workload_can_reopen(const lp_workload *workload);
void lp_workload_release(lp_workload *workload); /* Removes what was kept. */

/* A program's wrong paths are those of `machine`. Read one source to its end before opening the
 * next. On success the caller closes *out. */
lp_status lp_workload_open(lp_workload *workload, const lp_machine *machine, bool values,
                           lp_source **out, lp_error *err);

/* The same for a workload that is an input, from any thread. The spans of `guest` apply to it too.
 */
lp_status lp_workload_open_input(const lp_workload *workload, lp_source **out, lp_error *err);

/* The input, or its copy. */
lp_input lp_workload_input(const lp_workload *workload);
/* The command line or the path, for headings. The caller frees it. */
char *lp_workload_name(const lp_workload *workload);
#endif
