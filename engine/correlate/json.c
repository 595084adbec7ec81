/* Longpole's own JSON: that of run and whatif, with a run for each scenario, or that of sim and
 * characterize. */
#include "engine/correlate/readers.h"
#include <jansson.h>
#include <math.h>

static bool recognize(const char *start)
{
    return start[strspn(start, " \t\r\n")] == '{';
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* An MPKI is at "l1d_mpki", or at "l1d" in the object "mpki". Other tools count the misses of tags,
 * which "tag_mpki" has without the late prefetches. */
static double metric_at(const json_t *object, lp_metric metric)
{
    const char *name = lp_metric_name(metric);
    char *structure = lp_format("%.*s", (int)strcspn(name, "_"), name);
    double value = number_at(json_object_get(object, "tag_mpki"), structure);
    if (isnan(value))
        value =
            fmax(number_at(object, name), number_at(json_object_get(object, "mpki"), structure));
    free(structure);
    return value;
}

static void add_run(const json_t *object, double instructions, lp_reading *reading)
{
    lp_measurement measured = {.seconds = number_at(object, "seconds")};
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
        measured.values[metric] = metric_at(object, metric);
    measured.values[LP_METRIC_INSTRUCTIONS] = instructions;
    if (isnan(measured.values[LP_METRIC_BRANCH_MPKI]))
        measured.values[LP_METRIC_BRANCH_MPKI] =
            1000 * number_at(object, "mispredictions") / instructions;
    const char *name = json_string_value(json_object_get(object, "name"));
    if (name && strcmp(name, LP_BASELINE) == 0) name = NULL;
    if (measured.values[LP_METRIC_CYCLES] > 0) lp_reading_add(reading, NULL, name, measured);
}

static lp_status read_report(char *text, lp_reading *reading, lp_error *err)
{
    const char *path = reading->label.path;
    json_error_t problem;
    json_t *root = json_loads(text, 0, &problem);
    if (!root) return lp_fail(err, LP_BAD_INPUT, "%s:%d: %s", path, problem.line, problem.text);
    size_t before = reading->runs->runs.count;
    double instructions = number_at(root, "instructions");
    const json_t *scenarios = json_object_get(root, "scenarios");
    if (!scenarios) add_run(root, instructions, reading);
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        add_run(json_array_get(scenarios, i), instructions, reading);
    json_decref(root);
    if (instructions > 0 && reading->runs->runs.count > before) return LP_OK;
    return lp_fail(
        err, LP_BAD_INPUT,
        "%s: this JSON has no instructions and cycles; it should be a report of longpole "
        "run, whatif, sim or characterize",
        path);
}

const lp_report_reader lp_json_reader = {"longpole", recognize, read_report};
