/* engine/workload.h: what is analysed, a program or an input, as a source that can be opened again
 * for a further pass. Every pass sees the same execution: a program is replayed from a log of its
 * system calls, so that its side effects happen once, and a pipe is first copied to a file. Of a
 * long execution, or of one with several threads, every pass sees the same windows. */
#ifndef LP_ENGINE_WORKLOAD_H
#define LP_ENGINE_WORKLOAD_H
#include "engine/ending.h"
#include "mfir/input.h"
#include "sim/guest/program.h"
#include "sim/sample/plan.h"

/* The usual lp_region.warm_lines. They fill 96 MiB, so few lanes ask for more, and a lane's figures
 * seldom depend on which others there are. */
enum { LP_WARM_LINES = 3 << 19 };

typedef struct lp_captures lp_captures;

/* Fill the first group and zero the rest. What they point to must outlive the workload. */
typedef struct {
    lp_program program; /* Its argv is NULL for an input. */
    lp_guest_options guest;
    lp_input input;
    lp_mfir_file *recording; /* In place of `input`: one that is open already. */
    lp_region region;
    bool recorded_costs;  /* Prefer the costs that the input recorded to those of the models. */
    bool any_baseline;    /* Answer even from one that is far from the recorded cycles. */
    bool exact;           /* Take no sample, however long it is. */
    uint64_t sample_size; /* For lp_plan_for(). */
    /* Called now and then while windows are chosen. False ends the region there. May be NULL. */
    bool (*progress)(void *context, uint64_t instructions);
    /* What the spans of `guest` stand for, in its `windows` and `whole_instructions`; or NULL. */
    const lp_source_facts *sample;
    /* If not NULL, it is told of the lanes that an interrupted pass goes on to time again. */
    void (*on_finishing)(void *context, size_t lanes);
    void *context; /* Of both callbacks. */

    lp_captures *captures;
    uint64_t window_lines; /* That the largest caches so far need to start warm. */
    char *folder;
    char *kept;    /* The log, or the copy of the pipe. */
    int log_error; /* As in lp_source_facts. */
    unsigned passes;
    bool is_running; /* The source opened last is a program that runs as it is read. */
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

/* Gives a program the instructions that the baseline has. */
void lp_workload_set_baseline(lp_workload *workload, const lp_machine *baseline);
/* Lets a region that starts warm do so for this machine's caches too. */
void lp_workload_warm_for(lp_workload *workload, const lp_machine *machine);

/* Whether no option chooses a thread, so that every thread and process counts. */
bool lp_workload_takes_all(const lp_workload *workload);
/* Whether the first pass is to find out if it needs windows. */
bool lp_workload_may_have_windows(const lp_workload *workload);
/* After that pass. A program without windows is replayed for each further one. */
bool lp_workload_replays(const lp_workload *workload);
bool lp_workload_reads_input(const lp_workload *workload);       /* Itself, in each pass. */
bool lp_workload_can_capture_again(const lp_workload *workload); /* For another predictor. */

/* A program's wrong paths, and the predictions of windows, are those of `machine`, which is NULL
 * for none. Read one source to its end before opening the next. On success the caller closes *out.
 */
lp_status lp_workload_open(lp_workload *workload, const lp_machine *machine, bool values,
                           lp_source **out, lp_error *err);
/* What an earlier pass with this machine has read, or a replay. Any thread may call it. */
lp_status lp_workload_reopen(const lp_workload *workload, const lp_machine *machine,
                             lp_source **out, lp_error *err);
/* An input's region or spans, and never its windows. Any thread may call it. */
lp_status lp_workload_open_input(const lp_workload *workload, lp_source **out, lp_error *err);

/* The input, or its copy. */
lp_input lp_workload_input(const lp_workload *workload);
/* The command line or the path, for headings. The caller frees it. */
char *lp_workload_name(const lp_workload *workload);
#endif
