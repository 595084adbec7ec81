#include "engine/correlate/readers.h"
#include "base/text.h"
#include <ctype.h>
#include <math.h>

lp_measurement lp_nothing_measured(void)
{
    lp_measurement measured = {.seconds = NAN};
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++) measured.values[metric] = NAN;
    return measured;
}

void lp_misses_to_mpki(lp_measurement *measured)
{
    for (lp_metric metric = LP_METRIC_BRANCH_MPKI; metric < LP_METRIC_COUNT; metric++)
        measured->values[metric] *= 1000 / measured->values[LP_METRIC_INSTRUCTIONS];
}

void lp_add_to_count(double *sum, double count)
{
    *sum = isnan(*sum) ? count : *sum + count;
}

void lp_reading_add(lp_reading *reading, const char *workload, const char *scenario,
                    lp_measurement measured)
{
    double *values = measured.values;
    if (isnan(values[LP_METRIC_IPC]))
        values[LP_METRIC_IPC] = values[LP_METRIC_INSTRUCTIONS] / values[LP_METRIC_CYCLES];
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
        if (isinf(values[metric])) values[metric] = NAN;
    lp_names *names = &reading->runs->names;
    lp_measured_run run = reading->label;
    run.workload = lp_names_intern(names, workload ? workload : run.workload);
    run.scenario = lp_names_intern(names, scenario ? scenario : run.scenario);
    run.path = lp_names_intern(names, run.path);
    run.measured = measured;
    reading->names_workloads |= workload != NULL;
    LP_PUSH(reading->runs->runs, run);
}

double lp_reading_other_instructions(const lp_reading *reading)
{
    const lp_runs *other = reading->runs->wanted.other_side;
    for (size_t i = 0; other && i < other->runs.count; i++)
        if (other->named_by_file ||
            strcmp(other->runs.items[i].workload, reading->label.workload) == 0)
            return other->runs.items[i].measured.values[LP_METRIC_INSTRUCTIONS];
    return NAN;
}

void lp_reading_warn(lp_reading *reading, const char *format, ...)
{
    lp_text warning = {0};
    lp_text_printf(&warning, "%s: ", reading->label.path);
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(&warning, format, arguments);
    va_end(arguments);
    lp_names_intern(&reading->runs->warnings, warning.bytes);
    lp_text_free(&warning);
}

char *lp_cut_line(char **text)
{
    char *line = *text;
    if (!line) return NULL;
    size_t length = strcspn(line, "\r\n");
    *text = line[length] ? line + length + 1 + lp_starts_with(line + length, "\r\n") : NULL;
    line[length] = 0;
    for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);)
        *--end = 0;
    return line + strspn(line, " ");
}
