/* engine/correlate/perf_rows.h: one line of `perf stat`, as it prints it by default, with -x or
 * with -j (tools/perf/util/stat-display.c in Linux). */
#ifndef LP_ENGINE_CORRELATE_PERF_ROWS_H
#define LP_ENGINE_CORRELATE_PERF_ROWS_H
#include <stdbool.h>

typedef enum {
    LP_PERF_INSTRUCTIONS,
    LP_PERF_CYCLES,
    LP_PERF_BRANCH_MISSES,
    LP_PERF_L1I_MISSES,
    LP_PERF_L1D_MISSES,
    LP_PERF_L2_MISSES,
    LP_PERF_LLC_LOAD_MISSES,
    LP_PERF_LLC_STORE_MISSES,

    LP_PERF_EVENT_COUNT
} lp_perf_event;

/* The privilege levels that an event counts in. */
typedef enum { LP_PERF_USER, LP_PERF_ALL, LP_PERF_KERNEL, LP_PERF_SCOPE_COUNT } lp_perf_scope;

typedef struct {
    lp_perf_event event;
    lp_perf_scope scope;
    char pmu[40];   /* As "cpu_atom"; empty where there is one kind of core. */
    char place[64]; /* A CPU, core, socket or thread; empty for the sum of them. */
    double time;    /* The end of its interval; 0 for the whole run. */
    double count; /* Scaled up to the whole time. 0 if it was not counted, and NaN if unreadable. */
    double running; /* The share of the time in which it was counted. */
    bool is_plain;
} lp_perf_row;

/* False for a line that is not a row of one of those events. It may write into the line. */
bool lp_perf_row_parse(char *line, lp_perf_row *out);
#endif
