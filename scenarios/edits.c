#include "scenarios/edits.h"
#include "base/ini.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/form_keys.h"
#include "scenarios/where.h"
#include <string.h>

enum { MAX_SCALE = 100 };

#define AS_NAME(enumerator, name, ...) #name,
static const char *const edit_names[] = {LP_EDITS(AS_NAME)};
static const char *const edge_names[] = {LP_EDGE_KINDS(AS_NAME)};
static const char *const list_keys[] = {"edit", "where", "remove"};

const char *lp_edit_name(lp_edit edit)
{
    return edit_names[edit];
}

static lp_status find_name(const char *noun, const char *name, const char *const *names,
                           size_t count, size_t *index, lp_error *err)
{
    for (*index = 0; *index < count; ++*index)
        if (lp_same_name(name, names[*index])) return LP_OK;
    return lp_fail_unknown(err, noun, name, names, count);
}

static lp_status scale_edge(lp_scenario *scenario, const char *name, double scale, lp_error *err)
{
    size_t kind;
    lp_status status = find_name("edge kind", name, edge_names, LP_EDGE_KIND_COUNT, &kind, err);
    if (status != LP_OK) return status;
    lp_edge_freedom freedom = lp_edge_kind_freedom(kind);
    if (freedom == LP_EDGE_FIXED)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s edges hold the graph together, and cannot be scaled or removed", name);
    if (freedom == LP_EDGE_REMOVABLE && scale != 0 && scale != 1)
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s edges have no latency to scale; write remove = %s, or resize the machine", name,
            name);
    uint64_t bit = UINT64_C(1) << kind;
    scenario->scaled_edges =
        scale == 1 ? scenario->scaled_edges & ~bit : scenario->scaled_edges | bit;
    scenario->edge_scale[kind] = scale;
    return LP_OK;
}

static lp_status set_scale(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                           lp_error *err)
{
    char *value = lp_ini_unquote(assignment->value);
    double scale = 0;
    bool valid = lp_parse_share(value, &scale) || lp_parse_multiple(value, &scale);
    free(value);
    if (!valid || scale > MAX_SCALE)
        return lp_fail(err, LP_BAD_INPUT, "%s = %.80s is not a factor from 0 to %d",
                       assignment->key, assignment->value, MAX_SCALE);
    *canonical = lp_strdup(lp_real_text(scale).text);
    return scale_edge(scenario, assignment->key + strlen(LP_SCALE_PREFIX), scale, err);
}

static lp_status add_edit(lp_scenario *scenario, const char *name, lp_error *err)
{
    size_t edit;
    lp_status status = find_name("edit", name, edit_names, LP_EDIT_COUNT, &edit, err);
    if (status == LP_OK) scenario->edits |= 1u << edit;
    return status;
}

static lp_status set_list(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                          lp_error *err)
{
    bool of_edits = lp_same_name(assignment->key, "edit");
    char *value = lp_ini_unquote(assignment->value);
    lp_ini_list names = lp_ini_split(value, ",+ \t");
    lp_text text = {0};
    lp_status status = LP_OK;
    if (!names.count)
        status = lp_fail(err, LP_BAD_INPUT, "%s has no value; name one or more, such as %s",
                         assignment->key, of_edits ? "ideal_branch" : "mshr");
    for (size_t i = 0; status == LP_OK && i < names.count; i++) {
        const char *name = lp_lower_case(names.items[i]);
        lp_text_printf(&text, "%s%s", i ? ", " : "", name);
        if (lp_same_name(name, "none")) continue;
        status = of_edits ? add_edit(scenario, name, err) : scale_edge(scenario, name, 0, err);
    }
    *canonical = lp_text_take(&text);
    lp_ini_list_free(&names);
    free(value);
    return status;
}

static lp_status set_where(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                           lp_error *err)
{
    lp_where *where;
    lp_status status =
        lp_where_parse(assignment->value, assignment->origin, assignment->line, &where, err);
    if (status != LP_OK) return status;
    lp_where_free(scenario->where);
    scenario->where = where;
    *canonical = lp_strdup(lp_where_text(where));
    return LP_OK;
}

static bool is_scale_key(const char *key)
{
    return strncasecmp(key, LP_SCALE_PREFIX, strlen(LP_SCALE_PREFIX)) == 0;
}

bool lp_is_edit_key(const char *key)
{
    for (size_t i = 0; i < LP_COUNT_OF(list_keys); i++)
        if (lp_same_name(key, list_keys[i])) return true;
    return is_scale_key(key);
}

lp_status lp_edit_key_set(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                          lp_error *err)
{
    if (is_scale_key(assignment->key)) return set_scale(scenario, assignment, canonical, err);
    if (lp_same_name(assignment->key, "where"))
        return set_where(scenario, assignment, canonical, err);
    return set_list(scenario, assignment, canonical, err);
}

lp_status lp_scenario_key_check(const char *key, lp_error *err)
{
    if (lp_is_edit_key(key) || lp_machine_is_plugin_key(key) || lp_is_form_key(key) ||
        lp_same_name(key, "base"))
        return LP_OK;
    const lp_key *found;
    if (lp_key_require(key, &found, err) == LP_OK) return LP_OK;
    for (size_t i = 0; i < LP_EDIT_COUNT; i++)
        if (lp_same_name(key, edit_names[i]))
            return lp_fail(err, LP_BAD_INPUT, "%s is an edit, not a key; write edit = %s", key,
                           edit_names[i]);
    if (lp_is_where_selector(key))
        return lp_fail(err, LP_BAD_INPUT, "unknown key %s; write where = %s:...", key, key);
    if (lp_same_name(key, "scale"))
        return lp_fail(err, LP_BAD_INPUT, "scale needs a kind of edge, as in scale.dram = 0.5");
    lp_suggestion nearest = {.wanted = key};
    for (size_t i = 0; i < LP_COUNT_OF(list_keys); i++) lp_suggest(&nearest, list_keys[i]);
    if (!lp_suggestion_is_close(&nearest)) return LP_BAD_INPUT;
    return lp_fail(err, LP_BAD_INPUT, "unknown key %.80s; did you mean %s?", key, nearest.name);
}
