#include "scenarios/sweep.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/edits.h"
#include "scenarios/keys.h"
#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* How the numbers of one range are read and written. */
typedef struct {
    const lp_key *key; /* NULL for a plug-in's key or an edge's scale. */
    bool multiples;
    double gigahertz;
} number_form;

typedef struct {
    double first, last, step;
    bool geometric;
} range;

static bool read_number(const number_form *form, const char *text, double *out)
{
    if (form->multiples) return lp_parse_multiple(text, out) || lp_parse_real(text, out);
    if (form->key) return lp_key_parse_number(form->key, text, form->gigahertz, out);
    uint64_t whole;
    if (lp_parse_share(text, out)) return true;
    if (!lp_parse_count(text, &whole) && !lp_parse_size(text, &whole)) return false;
    *out = (double)whole;
    return true;
}

static char *write_number(const number_form *form, double value)
{
    if (form->multiples || !form->key)
        return lp_format("%s%s", lp_real_text(value).text, form->multiples ? "x" : "");
    if (lp_key_is_whole(form->key)) value = round(value);
    return lp_strdup(lp_key_number_text(form->key, value).text);
}

static bool read_range(char *text, number_form *form, range *out)
{
    char *step = lp_cut_at(text, "step"), *times = lp_cut_at(text, "times"),
         *last = lp_cut_at(text, "..");
    if (!last || (step && times)) return false;
    form->multiples = lp_parse_multiple(last, &out->last);
    out->geometric = times != NULL;
    out->step = 1;
    /* A step of one byte, or of a whole share, is never what was meant. */
    bool needs_step =
        form->key && (form->key->type == LP_KEY_SIZE || form->key->type == LP_KEY_SHARE);
    if (needs_step && !step && !times) return false;
    if (step && !read_number(form, step, &out->step)) return false;
    if (times && !lp_parse_real(times, &out->step)) return false;
    return read_number(form, text, &out->first) && read_number(form, last, &out->last);
}

static void add_value(lp_axis *axis, char *value)
{
    if (axis->values.count && strcmp(axis->values.items[axis->values.count - 1], value) == 0)
        free(value);
    else
        LP_PUSH(axis->values, value);
}

static lp_status fail_too_many(const lp_axis *axis, double count, lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT,
                   "%.200s has %.0f values, and the limit is %d lanes; use fewer, or a larger step",
                   axis->label, count, LP_MAX_LANES);
}

static lp_status add_range(lp_axis *axis, const char *text, number_form form, lp_error *err)
{
    char *pieces = lp_strdup(text);
    range span;
    bool valid = read_range(pieces, &form, &span);
    free(pieces);
    if (!valid)
        return lp_fail(
            err, LP_BAD_INPUT,
            "%.80s is not a range of %s; write FIRST..LAST step N, or FIRST..LAST times N", text,
            axis->label);
    if (span.first > span.last)
        return lp_fail(err, LP_BAD_INPUT, "%.80s is empty; put the smaller end first", text);
    if (span.geometric ? span.step <= 1 || span.first == 0 : span.step == 0)
        return lp_fail(err, LP_BAD_INPUT, "%.80s never reaches its end; use %s", text,
                       span.geometric ? "a start above 0 and a factor above 1" : "a step above 0");

    const double rounding_slack = 1e-9;
    double steps = span.geometric ? log(span.last / span.first) / log(span.step)
                                  : (span.last - span.first) / span.step;
    double count = floor(steps + rounding_slack) + 1;
    if (count + (double)axis->values.count > LP_MAX_LANES)
        return fail_too_many(axis, count + (double)axis->values.count, err);
    for (int i = 0; i < (int)count; i++)
        add_value(axis, write_number(&form, span.geometric ? span.first * pow(span.step, i)
                                                           : span.first + span.step * i));
    return LP_OK;
}

/* A value that is itself a list keeps its commas, so its alternatives are set apart by `|`.
 * But `none` combines with nothing, and so shows that the commas are meant as alternatives. */
static const char *separators_for(const char *name, const char *value)
{
    const lp_key *key = lp_key_find(name);
    if (lp_same_name(name, "where") || (key && key->type == LP_KEY_PORTS)) return "|";
    bool is_list = lp_same_name(name, "edit") || lp_same_name(name, "remove");
    return is_list && (strchr(value, '|') || !strcasestr(value, "none")) ? "|" : ",|";
}

static lp_status read_values(lp_axis *axis, const char *value, const lp_machine *machine,
                             lp_error *err)
{
    const char *name = axis->keys.items[0];
    const lp_key *key = lp_key_find(name);
    number_form form = {.key = key, .gigahertz = machine->core_frequency};
    bool is_numeric = key ? lp_key_is_numeric(key) : strchr(name, '.') != NULL;
    /* Among numbers, quotes protect nothing. */
    char *plain = key && is_numeric ? lp_ini_unquote(value) : lp_strdup(value);
    lp_ini_list items = lp_ini_split_quoted(plain, separators_for(name, value));
    free(plain);
    lp_status status = LP_OK;
    if (!items.count) status = lp_fail(err, LP_BAD_INPUT, "%s has no values", axis->label);
    if (key && is_numeric && fnmatch("*[0-9],0[0-9][0-9]*", value, 0) == 0)
        status = lp_fail(
            err, LP_BAD_INPUT,
            "%s = %.80s: a comma separates values, so write a number such as 1024 without one",
            axis->label, value);
    if (items.count > LP_MAX_LANES) status = fail_too_many(axis, (double)items.count, err);
    for (size_t i = 0; status == LP_OK && i < items.count; i++) {
        const char *item = items.items[i];
        double number;
        if (is_numeric && strstr(item, "..") && !strstr(item, "../"))
            status = add_range(axis, item, form, err);
        else if (key && read_number(&form, item, &number))
            add_value(axis, write_number(&form, number));
        else if (key && is_numeric && *item != '-' && !lp_parse_multiple(item, &number))
            status = lp_fail(err, LP_BAD_INPUT,
                             "%.80s is not a value of %s; use %s, in a list with commas or as "
                             "FIRST..LAST step N",
                             item, axis->label, lp_key_range_text(key).text);
        else
            add_value(axis, lp_strdup(item));
    }
    lp_ini_list_free(&items);
    return status;
}

static lp_status check_key(const lp_sweep *sweep, const char *key, lp_error *err)
{
    for (size_t a = 0; a + 1 < sweep->axes.count; a++) {
        const lp_axis *earlier = &sweep->axes.items[a];
        for (size_t k = 0; k < earlier->keys.count; k++)
            if (lp_same_name(earlier->keys.items[k], key))
                return lp_fail(err, LP_BAD_INPUT, "%s is already set on line %d; keep one of them",
                               key, earlier->line);
    }
    return lp_scenario_key_check(key, err);
}

static lp_status add_axis(lp_sweep *sweep, const lp_ini_entry *entry, const lp_machine *machine,
                          lp_error *err)
{
    if (sweep->axes.count == LP_MAX_AXES)
        return lp_fail(err, LP_BAD_INPUT, "a sweep may have at most %d lines", LP_MAX_AXES);
    LP_PUSH(sweep->axes, (lp_axis){.keys = lp_ini_split(entry->key, ",+"), .line = entry->line});
    lp_axis *axis = &sweep->axes.items[sweep->axes.count - 1];
    if (!axis->keys.count) return lp_fail(err, LP_BAD_INPUT, "this line names no key");
    lp_text label = {0};
    lp_status status = LP_OK;
    for (size_t k = 0; status == LP_OK && k < axis->keys.count; k++) {
        lp_text_printf(&label, "%s%s", k ? "+" : "", axis->keys.items[k]);
        status = check_key(sweep, axis->keys.items[k], err);
    }
    axis->label = lp_text_take(&label);
    axis->brief =
        axis->keys.count > 2 ? lp_format("%s+...", axis->keys.items[0]) : lp_strdup(axis->label);
    return status == LP_OK ? read_values(axis, entry->value, machine, err) : status;
}

/* Each value is tried with the other axes at their first, so that a search meets no surprise. */
static lp_status check_values(const lp_sweep *sweep, const lp_scenario *parent, lp_error *err)
{
    for (size_t a = 0; a < sweep->axes.count; a++) {
        for (lp_point point = {{0}}; point.at[a] < sweep->axes.items[a].values.count;
             point.at[a]++) {
            lp_scenario scenario;
            lp_status status = lp_sweep_scenario(sweep, parent, &point, &scenario, err);
            if (status != LP_OK) return status;
            lp_scenario_release(&scenario);
        }
    }
    return LP_OK;
}

lp_status lp_sweep_parse(const char *origin, const lp_ini_section *section,
                         const lp_scenario *parent, lp_sweep *out, lp_error *err)
{
    lp_sweep sweep = {.name = lp_ini_unquote(*section->name ? section->name : "sweep"),
                      .origin = lp_strdup(origin),
                      .line = section->line};
    lp_status status = LP_OK;
    if (!section->entries.count)
        status =
            lp_fail(err, LP_BAD_INPUT,
                    "%s:%d: this sweep has no axes; add one, such as core.rob = 64..512 times 2",
                    origin, section->line);
    for (size_t e = 0; status == LP_OK && e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        status = add_axis(&sweep, entry, &parent->machine, err);
        if (status != LP_OK) lp_fail_at(err, status, "%s:%d", origin, entry->line);
    }
    if (status == LP_OK) status = check_values(&sweep, parent, err);
    if (status == LP_OK)
        *out = sweep;
    else
        lp_sweep_release(&sweep);
    return status;
}

void lp_sweep_release(lp_sweep *sweep)
{
    for (size_t a = 0; a < sweep->axes.count; a++) {
        free(sweep->axes.items[a].label);
        free(sweep->axes.items[a].brief);
        lp_ini_list_free(&sweep->axes.items[a].keys);
        lp_ini_list_free(&sweep->axes.items[a].values);
    }
    free(sweep->axes.items);
    free(sweep->name);
    free(sweep->origin);
    *sweep = (lp_sweep){0};
}

double lp_sweep_size(const lp_sweep *sweep)
{
    double size = 1;
    for (size_t a = 0; a < sweep->axes.count; a++)
        size *= (double)sweep->axes.items[a].values.count;
    return size;
}

lp_point lp_sweep_point(const lp_sweep *sweep, uint64_t index)
{
    lp_point point = {{0}};
    for (size_t a = sweep->axes.count; a-- > 0;) {
        point.at[a] = (uint16_t)(index % sweep->axes.items[a].values.count);
        index /= sweep->axes.items[a].values.count;
    }
    return point;
}

uint64_t lp_sweep_index(const lp_sweep *sweep, const lp_point *point)
{
    uint64_t index = 0;
    for (size_t a = 0; a < sweep->axes.count; a++)
        index = index * sweep->axes.items[a].values.count + point->at[a];
    return index;
}

lp_status lp_sweep_scenario(const lp_sweep *sweep, const lp_scenario *parent, const lp_point *point,
                            lp_scenario *out, lp_error *err)
{
    lp_assignments assignments = {0};
    lp_text name = {0};
    lp_text_add(&name, sweep->name);
    const char *joint = ": ";
    for (size_t a = 0; a < sweep->axes.count; a++) {
        const lp_axis *axis = &sweep->axes.items[a];
        const char *value = axis->values.items[point->at[a]];
        for (size_t k = 0; k < axis->keys.count; k++)
            LP_PUSH(assignments,
                    (lp_assignment){axis->keys.items[k], value, sweep->origin, axis->line});
        if (axis->values.count == 1) continue;
        lp_text_printf(&name, "%s%s=%s", joint, axis->brief, value);
        joint = " ";
    }
    lp_status status = lp_scenario_derive(parent, lp_text_string(&name), assignments.items,
                                          assignments.count, out, err);
    free(assignments.items);
    lp_text_free(&name);
    return status;
}

bool lp_axis_number(const lp_axis *axis, size_t index, double *out)
{
    const char *value = axis->values.items[index];
    number_form form = {.key = lp_key_find(axis->keys.items[0]), .gigahertz = 1};
    return lp_parse_multiple(value, out) || read_number(&form, value, out);
}
