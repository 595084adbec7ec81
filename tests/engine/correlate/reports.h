/* Reading one run from a report. Where no real file is at hand, a test's text follows the source of
 * the tool that writes it. */
#ifndef LP_TESTS_ENGINE_CORRELATE_REPORTS_H
#define LP_TESTS_ENGINE_CORRELATE_REPORTS_H
#include "engine/correlate/runs.h"
#include "tests/support/scratch.h"
#include <math.h>

#define EXACT 1e-9

typedef struct {
    double values[LP_METRIC_COUNT], seconds;
    const char *warnings;
} report;

report read_chosen(const char *path, const char *tool, lp_run_choice wanted);
report read_path(const char *path, const char *tool);
report read_text(const char *text, const char *tool);
void assert_refused(const char *text, const char *part);
#endif
