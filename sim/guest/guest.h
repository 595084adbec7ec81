/* sim/guest/guest.h: the protocol that drives a program, for any instruction set.
 *
 * A guest takes over fixed addresses and the fault signals of the process that opens it, so open
 * one at a time, in a child made by process.h, and use it from that thread only. The guest applies
 * the region itself: it runs at full speed wherever nothing is measured, and its steps give the
 * flows of the measured thread, warm-up first, with those of the kernel's work for it. */
#ifndef LP_SIM_GUEST_GUEST_H
#define LP_SIM_GUEST_GUEST_H
#include "base/cancel.h"
#include "mfir/schema/run.h"
#include "mfir/schema/source.h"

typedef struct {
    char *const *argv;        /* Ends with NULL. argv[0] is looked for on PATH. */
    char *const *environment; /* Ends with NULL; NULL for ours. */
    bool output_to_stderr;    /* Its standard output goes to our standard error. */
    int report_fd;            /* A descriptor that carries an output of ours, or 0. */
    /* Fixed random bytes, date and PID, so that every run takes the same cycles. Programs that run
     * side by side get different bytes and PIDs from different values of `variant`. */
    bool repeatable;
    uint32_t variant;
    /* End it at the region's count even if it has changed a file, or its output goes to a file or
     * a pipe. Otherwise such a program runs on to its end, unmeasured. */
    bool stop;
    /* The machine has AVX-512, and CPUID says so if the host has it too; or it is to be refused.
     * With neither, it runs unannounced. A replay announces what its recording did. */
    bool announces_avx512, lacks_avx512;
    /* Note all that it reads (reads.h): in its log, or as paths in a file that is not NULL. */
    bool logs_reads;
    const char *read_list;
    /* If not NULL, process.h calls it as the program starts to run on, with a clause that says why,
     * and once more if that takes long. */
    void (*on_running_on)(const char *cause, bool is_long);
    /* If not NULL, process.h passes its requests on to the program. It must outlive the process. */
    lp_cancel *cancel;
    /* Only for a caller that owns its process, and has a `cancel`: see process.h. */
    bool takes_signals;
} lp_program;

/* One of several parts of a run, by the measured thread's instruction count. */
typedef struct {
    uint64_t start;         /* Instructions before the first measured one. */
    uint64_t warmup, count; /* The warm-up ends at `start`, and is cut to what lies free there. */
} lp_span;

typedef struct {
    bool values; /* Give the values that loads read. */
    bool stacks; /* Give the call stack of each run. */
    /* Unless markers choose one, the steps are those of whichever thread runs. Only for a region
     * that leaves nothing out. */
    bool every_thread;
    /* Paths of system-call logs, or NULL. A replay repeats the recorded run, with any region that
     * ends no later: it reads no input and has no side effect. Any number may run at once. It is
     * refused if the program's file or its arguments are not those recorded. */
    const char *record_log, *replay_log;
    bool has_perf_map; /* It is known to write one, whose names then hold from its start. */
    bool may_lose_log; /* One that cannot be written is left empty, and the program goes on. */
    /* In ascending order, counted from where the region's skip and start_at end. With any, the
     * region's warm-up and count are unused. */
    const lp_span *spans;
    size_t span_count;
    /* Folders of checkpoints, or NULL. A checkpoint is the guest's state where a span's warm-up
     * begins, and belongs to one log. Saving needs a log, being recorded or replayed. Loading needs
     * that log to be replayed: the guest then jumps to the last checkpoint at or before each span,
     * if it has one ahead, and does not run what lies between. */
    const char *save_checkpoints, *load_checkpoints;
    /* For channel.h to pass on to lp_program's. May be NULL. */
    void (*on_running_on)(void *context, const char *cause);
    void *context;
} lp_guest_options;

static inline unsigned lp_guest_columns(const lp_guest_options *options)
{
    return (options->values ? LP_COLUMN_VALUES : 0) | (options->stacks ? LP_COLUMN_STACKS : 0);
}

typedef struct lp_guest lp_guest;

/* Loads the program. The arguments must outlive the guest. */
lp_status lp_guest_open(const lp_program *program, const lp_region *region,
                        const lp_guest_options *options, lp_guest **out, lp_error *err);
/* First lets a program run on that must, if its region has not ended. Accepts NULL. */
void lp_guest_close(lp_guest *guest);

/* Grows with each step, and has a locator. */
lp_code *lp_guest_code(const lp_guest *guest);
/* Complete once the correct path has ended. */
const lp_source_facts *lp_guest_facts(const lp_guest *guest);

/* Executes the next run. An empty one means that the region or the program has ended; or, on a
 * wrong path, that it cannot go on (a fault, a system call, no code) until it is undone. */
lp_status lp_guest_step(lp_guest *guest, lp_run *run, lp_error *err);

/* Saves the state and goes on at `pc`, on a wrong path. Call it after a run that ends with a
 * branch. Forks nest. */
void lp_guest_fork(lp_guest *guest, uint64_t pc);
/* On a wrong path: goes on at `pc` and saves nothing, for a branch that will never resolve. */
void lp_guest_redirect(lp_guest *guest, uint64_t pc);
/* Undoes forks until `depth` are left: 0 returns to the correct path. The guest goes on at the
 * real next PC of the branch before the oldest fork undone. */
void lp_guest_undo(lp_guest *guest, uint32_t depth);
#endif
