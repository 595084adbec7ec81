#include "scenarios/edits.h"
#include "base/ini.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/form_keys.h"
#include "scenarios/where.h"
#include <string.h>

enum { MAX_SCALE = 100, MAX_ADDED_CYCLES = 10000 };

#define AS_NAME(enumerator, name, ...) #name,
static const char *const edit_names[] = {LP_EDITS(AS_NAME)};
static const char *const edge_names[] = {LP_EDGE_KINDS(AS_NAME)};
static const char *const list_keys[] = {"edit", "where", "from", "remove"};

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

/* A wait in a queue has no length of its own to add to. */
bool lp_may_add_to(lp_edge_kind kind)
{
    return kind == LP_EDGE_DATA ||
           (lp_edge_kind_freedom(kind) == LP_EDGE_SCALABLE && kind != LP_EDGE_DRAM_QUEUE &&
            kind != LP_EDGE_BANDWIDTH && kind != LP_EDGE_BLOCK_FORMAT);
}

static lp_status set_added(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                           lp_error *err)
{
    size_t kind;
    const char *name = assignment->key + strlen(LP_ADD_PREFIX);
    lp_status status = find_name("edge kind", name, edge_names, LP_EDGE_KIND_COUNT, &kind, err);
    if (status != LP_OK) return status;
    if (!lp_may_add_to(kind))
        return lp_fail(err, LP_BAD_INPUT,
                       "%s edges have no latency to add to; resize the machine instead", name);
    char *value = lp_ini_unquote(assignment->value);
    double cycles = 0;
    /* It is written as any other latency is. */
    bool valid = lp_key_parse_number(lp_key_find("l1d.latency"), value + (*value == '+'),
                                     scenario->machine.core_frequency, &cycles);
    free(value);
    if (!valid || cycles < 0 || cycles > MAX_ADDED_CYCLES || cycles != (uint32_t)cycles)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s = %.80s is not a whole number of cycles from 0 to %d; to shorten a "
                       "latency, scale it",
                       assignment->key, assignment->value, MAX_ADDED_CYCLES);
    scenario->delayed_edges |= UINT64_C(1) << kind;
    scenario->added_cycles[kind] = (uint32_t)cycles;
    *canonical = lp_format("%u", scenario->added_cycles[kind]);
    return LP_OK;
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
    lp_where *where,
        **own = lp_same_name(assignment->key, "from") ? &scenario->from : &scenario->where;
    lp_status status = lp_where_parse(assignment, &where, err);
    if (status != LP_OK) return status;
    lp_where_free(*own);
    *own = where;
    *canonical = lp_strdup(lp_where_text(where));
    return LP_OK;
}

lp_status lp_check_selectors(const lp_scenario *scenario, lp_error *err)
{
    const uint64_t kinds = scenario->scaled_edges | scenario->delayed_edges,
                   sourceless = kinds & ~(UINT64_C(1) << LP_EDGE_DATA |
                                          UINT64_C(1) << LP_EDGE_STORE_FORWARD);
    bool fuses = lp_scenario_has(scenario, LP_EDIT_FUSE);
    if (fuses && !(scenario->from && scenario->where))
        return lp_fail(
            err, LP_BAD_INPUT,
            "fuse needs from for the first instruction of a pair, and where for the second");
    if (lp_scenario_has(scenario, LP_EDIT_REPLACE) && !scenario->where)
        return lp_fail(err, LP_BAD_INPUT,
                       "replace needs a where, such as calls:FUNCTION or loop:ID");
    if (scenario->from && sourceless)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s edges have no source for from to select; only data and store_forward "
                       "edges do, so select these with where",
                       edge_names[__builtin_ctzll(sourceless)]);
    if (scenario->from && !fuses && scenario->edits && !kinds)
        return lp_fail(err, LP_BAD_INPUT, "%s has no source for from to select; use where",
                       edit_names[__builtin_ctz(scenario->edits)]);
    return LP_OK;
}

static bool has_prefix(const char *key, const char *prefix)
{
    return strncasecmp(key, prefix, strlen(prefix)) == 0;
}

bool lp_is_selector_key(const char *key)
{
    return lp_same_name(key, "where") || lp_same_name(key, "from");
}

bool lp_is_edit_key(const char *key)
{
    for (size_t i = 0; i < LP_COUNT_OF(list_keys); i++)
        if (lp_same_name(key, list_keys[i])) return true;
    return has_prefix(key, LP_SCALE_PREFIX) || has_prefix(key, LP_ADD_PREFIX);
}

lp_status lp_edit_key_set(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                          lp_error *err)
{
    if (has_prefix(assignment->key, LP_SCALE_PREFIX))
        return set_scale(scenario, assignment, canonical, err);
    if (has_prefix(assignment->key, LP_ADD_PREFIX))
        return set_added(scenario, assignment, canonical, err);
    if (lp_is_selector_key(assignment->key)) return set_where(scenario, assignment, canonical, err);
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
    if (lp_same_name(key, "add"))
        return lp_fail(err, LP_BAD_INPUT, "add needs a kind of edge, as in add.data = 1");
    lp_suggestion nearest = {.wanted = key};
    for (size_t i = 0; i < LP_COUNT_OF(list_keys); i++) lp_suggest(&nearest, list_keys[i]);
    /* Any three letters are close to a short word: "rob" is no slip for "from". */
    if (!lp_suggestion_is_close(&nearest) || strlen(key) < strlen("from")) return LP_BAD_INPUT;
    return lp_fail(err, LP_BAD_INPUT, "unknown key %.80s; did you mean %s?", key, nearest.name);
}
