/* engine/correlate/runs.h: one side of a comparison: what some tool measured, for each workload and
 * scenario, in words that fit every tool. */
#ifndef LP_ENGINE_CORRELATE_RUNS_H
#define LP_ENGINE_CORRELATE_RUNS_H
#include "graph/graph.h"
#include "scenarios/set.h"

/*    enumerator, name, heading */
#define LP_METRICS(X) \
    X(INSTRUCTIONS, instructions, "instructions") \
    X(CYCLES, cycles, "cycles") \
    X(IPC, ipc, "IPC") \
    X(BRANCH_MPKI, branch_mpki, "branch MPKI") \
    X(L1I_MPKI, l1i_mpki, "L1I MPKI") /* The four caches are in the order of lp_cache_id. */ \
    X(L1D_MPKI, l1d_mpki, "L1D MPKI") \
    X(L2_MPKI, l2_mpki, "L2 MPKI") \
    X(LLC_MPKI, llc_mpki, "LLC MPKI")

#define LP_AS_METRIC(enumerator, ...) LP_METRIC_##enumerator,
typedef enum { LP_METRICS(LP_AS_METRIC) LP_METRIC_COUNT } lp_metric;

const char *lp_metric_name(lp_metric metric);
const char *lp_metric_heading(lp_metric metric);

/* NaN stands for what the tool did not measure. */
typedef struct {
    double values[LP_METRIC_COUNT];
    double seconds;
} lp_measurement;

typedef struct {
    const char *workload, *scenario;
    const char *path;
    const char *tool; /* "gem5", "champsim", "perf", "longpole", "table", "trace" or "graph" */
    bool is_trace;    /* The file holds the instructions themselves. */
    lp_measurement measured;
} lp_measured_run;

typedef struct lp_runs lp_runs;

/* Which part to take of a file that has several. When zeroed, each reader chooses. */
typedef struct {
    unsigned dump; /* Of gem5's, from 1. */
    bool has_cpu;
    unsigned cpu;
    const lp_runs *other_side; /* Its runs' lengths help to choose. May be NULL. */
} lp_run_choice;

/* Empty when zeroed. It owns the runs' strings. */
struct lp_runs {
    lp_run_choice wanted; /* Set before loading. */
    bool had_choices;     /* With the other side at hand, loading might choose differently. */
    LP_ARRAY(lp_measured_run) runs;
    bool named_by_file; /* It is one file, whose name alone says which workload it is. */
    lp_names names, warnings;
};

/* How a trace becomes figures. */
typedef struct {
    /* Gives the scenarios for the trace at this path. The caller frees *out, even after a failure.
     */
    lp_status (*set_for)(void *context, const char *trace, lp_scenario_set **out, lp_error *err);
    void *context;
    lp_region region;
    lp_graph_options graph;
    bool ignore_times; /* Model it even if it has times of its own. */
} lp_trace_model;

/* Reads a file, or a folder of WORKLOAD[.EXT] or WORKLOAD/SCENARIO[.EXT], in which a folder that
 * holds stats.txt stands for that file. Free the runs after a failure too. */
lp_status lp_runs_load(const char *path, const lp_trace_model *model, lp_runs *runs, lp_error *err);
void lp_runs_free(lp_runs *runs);
#endif
