#include "scenarios/set.h"
#include "base/number.h"
#include "base/suggest.h"
#include "scenarios/advice.h"
#include "scenarios/keys.h"
#include "scenarios/shipped.h"
#include <string.h>

/* The last two are a study's cost model (engine/study/cost_model.h), and add no scenario. */
static const char *const section_kinds[] = {"scenario", "sweep", "area", "power", "timing"};

lp_scenario_set *lp_scenario_set_new(const lp_scenario *baseline)
{
    lp_scenario unnamed = *baseline;
    unnamed.name = LP_BASELINE;
    unnamed.setting_count = 0;
    lp_scenario_set *set = LP_NEW(lp_scenario_set);
    LP_PUSH(set->scenarios, lp_scenario_copy(&unnamed));
    return set;
}

void lp_scenario_set_free(lp_scenario_set *set)
{
    if (!set) return;
    for (size_t i = 0; i < set->scenarios.count; i++) lp_scenario_release(&set->scenarios.items[i]);
    for (size_t i = 0; i < set->sweeps.count; i++) lp_sweep_release(&set->sweeps.items[i].sweep);
    free(set->scenarios.items);
    free(set->sweeps.items);
    lp_names_free(&set->warnings);
    free(set);
}

static lp_status check_room(const lp_scenario_set *set, double more, lp_error *err)
{
    double total = (double)set->scenarios.count + more;
    if (total <= LP_MAX_LANES) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "this makes %s scenarios with the baseline, and the limit is %d lanes; use "
                   "fewer values, or search the space with `longpole explore`",
                   lp_real_text(total).text, LP_MAX_LANES);
}

lp_status lp_scenario_set_add(lp_scenario_set *set, const char *name,
                              const lp_assignment *assignments, size_t count, lp_error *err)
{
    lp_scenario scenario;
    lp_status status = check_room(set, 1, err);
    if (status == LP_OK)
        status = lp_scenario_derive(set->scenarios.items, name, assignments, count, &scenario, err);
    if (status == LP_OK) LP_PUSH(set->scenarios, scenario);
    return status;
}

static lp_status check_name(const lp_scenario_set *set, const char *name, lp_error *err)
{
    bool taken = false;
    for (size_t i = 0; i < set->scenarios.count; i++)
        taken |= strcasecmp(set->scenarios.items[i].name, name) == 0;
    for (size_t i = 0; i < set->sweeps.count; i++)
        taken |= strcasecmp(set->sweeps.items[i].sweep.name, name) == 0;
    if (!*name) return lp_fail(err, LP_BAD_INPUT, "a scenario needs a name: [scenario NAME]");
    if (lp_same_name(name, LP_BASELINE))
        return lp_fail(err, LP_BAD_INPUT,
                       "the name baseline is taken; change the baseline with -c or --set");
    if (taken) return lp_fail(err, LP_BAD_INPUT, "the name \"%.80s\" is used twice", name);
    return LP_OK;
}

static lp_status check_repeats(const char *origin, const lp_ini_section *section, lp_error *err)
{
    lp_names seen = {0};
    LP_ARRAY(int) lines = {0};
    lp_status status = LP_OK;
    for (size_t e = 0; status == LP_OK && e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        if (lp_same_name(entry->key, "edit") || lp_same_name(entry->key, "remove")) continue;
        uint32_t number = lp_names_number(&seen, entry->key);
        if (number == lines.count)
            LP_PUSH(lines, entry->line);
        else
            status = lp_fail(err, LP_BAD_INPUT,
                             "%s:%d: %.80s is already set on line %d; keep one of them", origin,
                             entry->line, entry->key, lines.items[number]);
    }
    lp_names_free(&seen);
    free(lines.items);
    return status;
}

static lp_status add_scenario(lp_scenario_set *set, const char *origin,
                              const lp_ini_section *section, lp_error *err)
{
    size_t count = section->entries.count;
    if (!count && lp_same_name(section->name, LP_BASELINE)) return LP_OK;
    char *name = lp_ini_unquote(section->name);
    lp_assignment *assignments = LP_NEW_ARRAY(lp_assignment, count);
    for (size_t e = 0; e < count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        assignments[e] = lp_entry_assignment(origin, entry->key, entry);
    }
    lp_status status = check_name(set, name, err);
    if (status == LP_OK) status = check_room(set, 1, err);
    if (status != LP_OK) lp_fail_at(err, status, "%s:%d", origin, section->line);
    if (status == LP_OK) status = check_repeats(origin, section, err);
    if (status == LP_OK) status = lp_scenario_set_add(set, name, assignments, count, err);
    free(assignments);
    free(name);
    return status;
}

static lp_status add_sweep(lp_scenario_set *set, const char *origin, const lp_ini_section *section,
                           lp_error *err)
{
    lp_set_sweep added = {.first = set->scenarios.count};
    lp_status status = lp_sweep_parse(origin, section, set->scenarios.items, &added.sweep, err);
    if (status != LP_OK) return status;
    status = check_name(set, added.sweep.name, err);
    if (status == LP_OK) status = check_room(set, lp_sweep_size(&added.sweep), err);
    if (status != LP_OK) lp_fail_at(err, status, "%s:%d", origin, section->line);
    for (; status == LP_OK && (double)added.count < lp_sweep_size(&added.sweep); added.count++) {
        lp_point point = lp_sweep_point(&added.sweep, added.count);
        lp_scenario scenario;
        status = lp_sweep_scenario(&added.sweep, set->scenarios.items, &point, &scenario, err);
        if (status == LP_OK) LP_PUSH(set->scenarios, scenario);
    }
    if (status == LP_OK)
        LP_PUSH(set->sweeps, added);
    else
        lp_sweep_release(&added.sweep);
    return status;
}

/* The section's scenarios are those from `first` on. */
static void advise_on_section(lp_scenario_set *set, const char *origin,
                              const lp_ini_section *section, size_t first)
{
    size_t count = set->scenarios.count - first;
    for (size_t e = 0; e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        lp_assignment assignment = lp_entry_assignment(origin, entry->key, entry);
        lp_advise(&assignment, set->scenarios.items, set->scenarios.items + first, count,
                  &set->warnings);
    }
    if (count == 1 && lp_same_name(section->kind, "sweep"))
        lp_names_printf(&set->warnings,
                        "%s:%d: this sweep has one point; separate values with commas, and "
                        "alternatives of edit, remove, where or ports with |",
                        origin, section->line);
}

static void advise_on_baseline(lp_scenario_set *set, const lp_scenario *baseline)
{
    for (size_t i = 0; i < baseline->setting_count; i++)
        lp_advise(&(lp_assignment){.key = baseline->settings[i].key,
                                   .value = baseline->settings[i].value},
                  NULL, set->scenarios.items, set->scenarios.count, &set->warnings);
}

lp_status lp_scenario_set_add_section(lp_scenario_set *set, const char *origin,
                                      const lp_ini_section *section, lp_error *err)
{
    size_t first = set->scenarios.count;
    lp_status status = lp_same_name(section->kind, "sweep")
                           ? add_sweep(set, origin, section, err)
                           : add_scenario(set, origin, section, err);
    if (status == LP_OK) advise_on_section(set, origin, section, first);
    return status;
}

lp_status lp_scenario_section_check(const char *origin, const lp_ini_section *section,
                                    lp_error *err)
{
    const char *kind = section->kind;
    for (size_t i = 0; i < LP_COUNT_OF(section_kinds); i++)
        if (strcmp(kind, section_kinds[i]) == 0) return LP_OK;
    if (!*kind)
        return lp_fail(err, LP_BAD_INPUT, "%s:%d: put this under [scenario NAME] or [sweep NAME]",
                       origin, section->line);
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        if (lp_is_in_section(key->name, kind))
            return lp_fail(err, LP_BAD_INPUT,
                           "%s:%d: [%s] belongs in a machine file, which is given with -c; here, "
                           "write %s.%.80s = VALUE under [scenario NAME]",
                           origin, section->line, kind, kind,
                           section->entries.count ? section->entries.items[0].key : "KEY");
    lp_suggestion nearest = {.wanted = kind};
    lp_suggest(&nearest, lp_nearest_name(kind, section_kinds, LP_COUNT_OF(section_kinds)));
    if (!lp_suggestion_is_close(&nearest))
        return lp_fail(err, LP_BAD_INPUT,
                       "%s:%d: unknown section [%.80s]; write [scenario NAME] or [sweep NAME]",
                       origin, section->line, kind);
    return lp_fail(err, LP_BAD_INPUT, "%s:%d: unknown section [%.80s]; did you mean [%s]?", origin,
                   section->line, kind, nearest.name);
}

lp_status lp_scenario_set_add_file(lp_scenario_set *set, const lp_ini *ini, lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        status = lp_scenario_section_check(ini->origin, section, err);
        bool adds = lp_same_name(section->kind, "scenario") || lp_same_name(section->kind, "sweep");
        if (status == LP_OK && adds)
            status = lp_scenario_set_add_section(set, ini->origin, section, err);
    }
    return status;
}

lp_status lp_scenario_set_load(const char *name_or_path, const lp_scenario *baseline,
                               lp_scenario_set **out, lp_error *err)
{
    const char *name = name_or_path ? name_or_path : LP_DEFAULT_SCENARIOS;
    lp_ini *ini = NULL;
    lp_scenario_set *set = lp_scenario_set_new(baseline);
    lp_status status = lp_shipped_open(LP_SHIPPED_SCENARIOS, name, NULL, &ini, err);
    if (status == LP_OK) status = lp_scenario_set_add_file(set, ini, err);
    if (status == LP_OK && !ini->sections.count && !lp_same_name(name, LP_NO_SCENARIOS))
        lp_names_printf(&set->warnings, "%s holds no scenario", ini->origin);
    /* After a set without scenarios, the caller may add some that use the baseline's keys. */
    if (status == LP_OK && ini->sections.count) advise_on_baseline(set, baseline);
    lp_ini_free(ini);
    if (status == LP_OK)
        *out = set;
    else
        lp_scenario_set_free(set);
    return status;
}
