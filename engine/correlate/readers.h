/* engine/correlate/readers.h: the reports that other tools write, one reader for each. */
#ifndef LP_ENGINE_CORRELATE_READERS_H
#define LP_ENGINE_CORRELATE_READERS_H
#include "engine/correlate/runs.h"
#include <string.h>

/* A file being read. `label` has its path, and the names that its place gives it. */
typedef struct {
    lp_runs *runs;
    lp_measured_run label;
    bool names_workloads; /* The reader found names in the file itself. */
} lp_reading;

typedef struct {
    const char *tool;
    bool (*recognize)(const char *start);
    /* Adds runs. It may write into `text`. */
    lp_status (*read)(char *text, lp_reading *reading, lp_error *err);
} lp_report_reader;

extern const lp_report_reader lp_gem5_reader, lp_champsim_reader, lp_champsim_json_reader,
    lp_perf_reader, lp_json_reader, lp_table_reader;
lp_status lp_read_trace(const lp_trace_model *model, lp_reading *reading, lp_error *err);

lp_measurement lp_nothing_measured(void);
/* For a reader that first puts counts of misses where their MPKI belongs. */
void lp_misses_to_mpki(lp_measurement *measured);
/* Treats an unknown sum as 0. */
void lp_add_to_count(double *sum, double count);

/* NULL names are the label's. Works out the IPC if it is missing. */
void lp_reading_add(lp_reading *reading, const char *workload, const char *scenario,
                    lp_measurement measured);
/* The length of the same workload on the other side; NaN if that is not known. */
double lp_reading_other_instructions(const lp_reading *reading);
void lp_reading_warn(lp_reading *reading, const char *format, ...) LP_PRINTF(2, 3);

/* Cuts the next line off *text, without the spaces before it or the blanks after. NULL after the
 * last. */
char *lp_cut_line(char **text);
#endif
