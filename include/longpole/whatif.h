/* longpole/whatif.h: the main job as a library, with its answers in structs. call.h has every
 * command, with JSON. Link with -llongpole.
 *
 *     lp_whatif *job;
 *     lp_error err;
 *     if (lp_whatif_new("golden-cove", "core.rob = 256", &job, &err) != LP_OK) ...
 *     lp_whatif_add_scenario(job, "no misses", "edit = ideal_memory", &err);
 *     lp_whatif_run_program(job, (char *[]){"gzip", "-k", "data.tar", NULL}, NULL, &err);
 *     printf("%.2f\n", lp_whatif_answer_at(job, 1)->speedup);
 *     lp_whatif_free(job);
 *
 * One thread uses a job at a time. The library never prints; it aborts if memory runs out. A later
 * version may add fields at the end of a struct, so only the library makes answers, and the options
 * carry their size. */
#ifndef LONGPOLE_WHATIF_H
#define LONGPOLE_WHATIF_H
#include <longpole/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lp_whatif lp_whatif;

/* Set `size` to sizeof(lp_whatif_options). Zero is the default of every other field. */
typedef struct {
    size_t size;
    uint64_t skip; /* The region, as --skip, --start-at, --warmup and --count give it. */
    const char *start_at;
    uint64_t warmup, count;
    unsigned threads;
    const char *verify; /* "all" or "top:N" */
    /* Not 0: the program gets fixed random bytes, date and PID, as with --repeatable, and so the
     * same cycles on every run. LONGPOLE_REPEATABLE=1 does that too. Programs that run side by side
     * then need a `variant` each, or they draw the same bytes and have the same PID. */
    int repeatable;
    uint32_t variant;
    /* Not 0: end the program at `count` in every case, as with --stop. Otherwise one that has
     * changed a file, or whose output goes to a file or a pipe, runs on to its end, unmeasured. */
    int stop;
    int exact; /* Not 0: model every instruction of a long run, and not a sample. */
    int cold;  /* Not 0: caches and predictors start the region empty, as with --warmup 0. */
} lp_whatif_options;

typedef struct {
    const char *name;
    const char *unanswerable; /* NULL, or what the input lacks; the figures are then zero. */
    uint64_t instructions, cycles;
    double ipc, seconds, speedup;
    uint64_t simulated_cycles; /* 0 unless it was verified. */
    /* Of a sample: half the width of each 95% interval, as a share of its figure. Otherwise 0. */
    double cycles_margin, speedup_margin;
} lp_whatif_answer;

typedef enum {
    LP_WHATIF_BY_KIND,
    LP_WHATIF_BY_FUNCTION,
    LP_WHATIF_BY_PC,
    LP_WHATIF_BY_LINE,
    LP_WHATIF_BY_LOOP
} lp_whatif_grouping;

/* `machine` is what -c takes. With NULL, a recording is timed on its own machine, and anything else
 * on the default. `settings` changes it, with one `section.key = value` on each line, and may be
 * NULL. On success the caller frees *out. */
LP_API lp_status lp_whatif_new(const char *machine, const char *settings, lp_whatif **out,
                               lp_error *err);
/* The same, and the job's files and recordings may name plug-ins, as with --allow-plugins. One that
 * the caller's own settings name needs no leave. */
LP_API lp_status lp_whatif_new_with_plugins(const char *machine, const char *settings,
                                            lp_whatif **out, lp_error *err);
LP_API void lp_whatif_free(lp_whatif *job); /* Accepts NULL. */

/* Scenario 0 is the baseline, and the rest keep the order in which they were added. Adding any
 * drops the answers of an earlier run. */
LP_API lp_status lp_whatif_add_scenario(lp_whatif *job, const char *name, const char *settings,
                                        lp_error *err);
/* A shipped set, such as "default", or a scenario file. */
LP_API lp_status lp_whatif_load_scenarios(lp_whatif *job, const char *name_or_path, lp_error *err);
LP_API size_t lp_whatif_scenario_count(const lp_whatif *job);

/* Each replaces the answers of an earlier run. `options` may be NULL. The program runs in a child
 * process, with the caller's streams and environment; `argv` ends with NULL. */
LP_API lp_status lp_whatif_run_program(lp_whatif *job, char *const *argv,
                                       const lp_whatif_options *options, lp_error *err);
/* A recording, or any trace that `longpole whatif` reads. */
LP_API lp_status lp_whatif_run_input(lp_whatif *job, const char *path,
                                     const lp_whatif_options *options, lp_error *err);

/* What these return lasts until the job is changed, run again or freed. It is NULL past the last
 * index, and before a run has succeeded. */
LP_API const lp_whatif_answer *lp_whatif_answer_at(const lp_whatif *job, size_t scenario);
LP_API const char *lp_whatif_warning_at(const lp_whatif *job, size_t index);
/* -1 when the program did not run to its end, or the input does not say. */
LP_API int lp_whatif_exit_status(const lp_whatif *job);
/* "finished", "failed" or "stopped"; NULL when the input does not say. */
LP_API const char *lp_whatif_ending(const lp_whatif *job);

/* Visits the parts of a scenario's critical path, the largest first. They sum to its cycles. The
 * name lasts only for the call. */
LP_API void lp_whatif_visit_path(const lp_whatif *job, size_t scenario, lp_whatif_grouping by,
                                 void (*visit)(void *context, const char *name, uint64_t cycles),
                                 void *context);

#ifdef __cplusplus
}
#endif
#endif
