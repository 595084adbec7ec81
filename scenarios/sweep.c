#include "scenarios/sweep.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/edits.h"
#include "scenarios/keys.h"
#include <string.h>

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
    return status == LP_OK
               ? lp_axis_read(axis, lp_entry_assignment(NULL, axis->keys.items[0], entry).value,
                              machine, err)
               : status;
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
                    (lp_assignment){axis->keys.items[k], value, sweep->origin, axis->line, false});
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
