#include "engine/diff/side.h"
#include "base/file.h"
#include <limits.h>
#include <math.h>
#include <string.h>

#define INTERVALS "confidence_95"

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *text_at(lp_diff_side *side, const json_t *object, const char *key)
{
    return lp_names_intern(&side->texts, json_string_value(json_object_get(object, key)));
}

/* The low end is never below 0, and so may be the nearer. */
static lp_figure figure_within(double value, double low, double high)
{
    return (lp_figure){value, fmax(0, fmax(value - low, high - value))};
}

/* `intervals` has the same key, if the figure has one. */
static lp_figure figure_at(const json_t *object, const json_t *intervals, const char *key)
{
    const json_t *ends = json_object_get(intervals, key);
    if (json_array_size(ends) != 2) return (lp_figure){number_at(object, key), 0};
    return figure_within(number_at(object, key), json_number_value(json_array_get(ends, 0)),
                         json_number_value(json_array_get(ends, 1)));
}

static lp_figure cycles_of(const json_t *row)
{
    return figure_within(number_at(row, "cycles"), number_at(row, "cycles_low"),
                         number_at(row, "cycles_high"));
}

static bool is_count(double value)
{
    return value >= 0 && value < (double)(INT64_MAX / 4);
}

static bool read_causes(lp_diff_side *side, json_t *answer)
{
    json_t *path = json_object_get(answer, "critical_path"), *cycles;
    const json_t *intervals = json_object_get(json_object_get(answer, INTERVALS), "critical_path");
    lp_path_parts *causes = &side->aspects[LP_DIFF_CAUSES];
    causes->is_known = json_is_object(path);
    const char *kind;
    json_object_foreach(path, kind, cycles)
    {
        const lp_path_part part = {.name = lp_names_intern(&side->texts, kind),
                                   .cycles = figure_at(path, intervals, kind)};
        if (!is_count(part.cycles.value)) return false;
        LP_PUSH(causes->parts, part);
    }
    return true;
}

/* An answer may list only its largest places. */
static bool read_places(lp_diff_side *side, const json_t *rows, lp_path_parts *places)
{
    double rest = side->cycles.value, least = rest;
    places->is_known = json_is_array(rows);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const double line = number_at(row, "line");
        const char *file = json_string_value(json_object_get(row, "file"));
        const lp_path_part part = {.name = text_at(side, row, "name"),
                                   .cycles = cycles_of(row),
                                   .file = file ? lp_names_intern(&side->texts, lp_path_name(file))
                                                : NULL,
                                   .function = text_at(side, row, "function"),
                                   .text = text_at(side, row, "text"),
                                   .line = is_count(line) ? (int64_t)line : 0};
        if (!part.name || !is_count(part.cycles.value)) return false;
        LP_PUSH(places->parts, part);
        rest -= part.cycles.value;
        least = fmin(least, part.cycles.value);
    }
    places->most_unlisted = fmax(0, fmin(rest, least));
    return true;
}

static const json_t *places_of(const json_t *root, const char *list, const char *grouping)
{
    const char *by = json_string_value(json_object_get(root, "by"));
    return json_object_get(root, by && strcmp(by, grouping) == 0 ? "breakdown" : list);
}

static void read_circumstances(lp_diff_side *side, const json_t *root, const json_t *answer)
{
    const double exit_status = number_at(root, "exit_status");
    const json_t *settings = json_object_get(answer, "settings");
    char *text = json_is_object(settings) ? json_dumps(settings, JSON_SORT_KEYS) : NULL;
    side->settings = lp_names_intern(&side->texts, text);
    free(text);
    side->machine = text_at(side, root, "machine");
    side->ending = text_at(side, root, "ending");
    side->exited = fabs(exit_status) <= INT_MAX;
    side->exit_status = side->exited ? (int)exit_status : 0;
    side->was_interrupted = json_is_true(json_object_get(root, "interrupted"));
    side->is_repeatable = json_is_true(json_object_get(root, "repeatable"));
    side->is_unrepeatable = json_is_false(json_object_get(root, "repeatable"));
    side->is_sampled = number_at(root, "sampled_instructions") < side->instructions;
}

lp_status lp_diff_side_read(const char *name, json_t *root, lp_diff_side *side, lp_error *err)
{
    if (json_is_object(json_object_get(root, "whatif"))) root = json_object_get(root, "whatif");
    json_t *scenarios = json_object_get(root, "scenarios");
    json_t *baseline = scenarios ? json_array_get(scenarios, 0) : root;
    side->name = lp_names_intern(&side->texts, name);
    side->instructions = number_at(root, "instructions");
    side->cycles = figure_at(baseline, json_object_get(baseline, INTERVALS), "cycles");
    side->seconds = number_at(baseline, "seconds");
    if (!is_count(side->instructions) || !is_count(side->cycles.value) || side->cycles.value < 1)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: this JSON has no instructions and cycles; it should be an answer of "
                       "longpole run, whatif, path, report or sim",
                       name);
    read_circumstances(side, root, baseline);
    const char *damaged =
        !read_causes(side, baseline) ? "critical_path"
        : !read_places(side, places_of(root, "functions", "function"),
                       &side->aspects[LP_DIFF_FUNCTIONS])
            ? "functions"
        : !read_places(side, places_of(root, "lines", "line"), &side->aspects[LP_DIFF_LINES])
            ? "lines"
            : NULL;
    return damaged ? lp_fail(err, LP_BAD_INPUT,
                             "%s: an entry of its %s has no name or no count of cycles; write the "
                             "answer again",
                             name, damaged)
                   : LP_OK;
}

void lp_diff_side_release(lp_diff_side *side)
{
    for (size_t i = 0; i < LP_DIFF_ASPECT_COUNT; i++) free(side->aspects[i].parts.items);
    lp_names_free(&side->texts);
    *side = (lp_diff_side){0};
}
