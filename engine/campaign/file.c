#include "engine/campaign/file.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "engine/campaign/words.h"
#include "scenarios/shipped.h"
#include <ctype.h>
#include <string.h>
#include <xxhash.h>

static const char *const section_kinds[] = {"campaign", "workload", "scenario", "sweep",   "area",
                                            "power",    "timing",   "slurm",    "watchdog"};
static const char *const campaign_keys[] = {"machine", "scenarios", "results", NULL};

static bool is(const lp_ini_section *section, const char *kind)
{
    return strcmp(section->kind, kind) == 0;
}

static lp_status check_sections(const lp_ini *ini, const lp_ini_section **header, lp_error *err)
{
    for (size_t s = 0; s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        const char *nearest =
            lp_nearest_name(section->kind, section_kinds, LP_COUNT_OF(section_kinds));
        if (!*section->kind)
            return lp_fail(err, LP_BAD_INPUT, "%s:%d: put this under [campaign] or [workload NAME]",
                           ini->origin, section->line);
        if (!is(section, nearest))
            return lp_fail(err, LP_BAD_INPUT, "%s:%d: unknown section [%.80s]; did you mean [%s]?",
                           ini->origin, section->line, section->kind, nearest);
        if (!is(section, "campaign")) continue;
        if (*header)
            return lp_fail(err, LP_BAD_INPUT,
                           "%s:%d: there is a [campaign] on line %d; join the two", ini->origin,
                           section->line, (*header)->line);
        *header = section;
    }
    return *header ? lp_campaign_check_keys(ini->origin, *header, campaign_keys, err) : LP_OK;
}

static char *value_of(const lp_ini_section *header, const char *key)
{
    const lp_ini_entry *entry = header ? lp_ini_find(header, key) : NULL;
    return entry && *entry->value ? lp_ini_unquote(entry->value) : NULL;
}

static void read_header(lp_campaign_file *file, const lp_ini_section *header)
{
    const char *origin = file->ini->origin;
    char *machine = value_of(header, "machine"), *scenarios = value_of(header, "scenarios");
    char *results = value_of(header, "results");
    if (machine) file->machine = lp_shipped_locate(LP_SHIPPED_MACHINES, machine, origin);
    if (scenarios) file->scenarios = lp_shipped_locate(LP_SHIPPED_SCENARIOS, scenarios, origin);
    size_t stem = strlen(origin) - (lp_ends_with(origin, ".ini") ? strlen(".ini") : 0);
    file->results =
        results ? lp_path_beside(origin, results) : lp_format("%.*s.results", (int)stem, origin);
    free(machine);
    free(scenarios);
    free(results);
}

/* `key = value` becomes --key=value, and `key =` a flag. The other program checks them. */
static void add_options(const lp_ini_section *section, lp_ini_list *options)
{
    for (size_t e = 0; e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        char *value =
            lp_ini_unquote(isdigit((unsigned char)*entry->bare) ? entry->bare : entry->value);
        char *option = lp_format("--%s%s%s", entry->key, *value ? "=" : "", value);
        for (char *at = option; *at && *at != '='; at++)
            if (*at == '_') *at = '-';
        LP_PUSH(*options, option);
        free(value);
    }
}

/* It follows from the name, so that a job keeps its results when others come, go or move. */
static uint32_t variant_for(const lp_campaign_file *file, const char *name)
{
    uint32_t variant = XXH32(name, strlen(name), 0);
    for (size_t w = 0; w < file->workloads.count;)
        if (file->workloads.items[w++].variant == variant) variant++, w = 0;
    return variant;
}

static lp_status add_workload(lp_campaign_file *file, const lp_ini_section *section,
                              const lp_ini_section *header, lp_error *err)
{
    lp_campaign_workload workload;
    lp_status status =
        lp_campaign_workload_read(file->ini->origin, section, header, &workload, err);
    for (size_t w = 0; status == LP_OK && w < file->workloads.count; w++)
        if (strcmp(file->workloads.items[w].name, workload.name) == 0)
            status = lp_fail(err, LP_BAD_INPUT, "%s:%d: the name \"%.80s\" is used twice",
                             file->ini->origin, section->line, workload.name);
    workload.variant = variant_for(file, workload.name);
    LP_PUSH(file->workloads, workload);
    return status;
}

lp_status lp_campaign_file_load(const char *path, lp_campaign_file *file, lp_error *err)
{
    *file = (lp_campaign_file){0};
    const lp_ini_section *header = NULL;
    lp_status status = lp_ini_load(path, &file->ini, err);
    if (status == LP_OK) status = check_sections(file->ini, &header, err);
    if (status != LP_OK) return status;
    read_header(file, header);
    for (size_t s = 0; status == LP_OK && s < file->ini->sections.count; s++) {
        const lp_ini_section *section = &file->ini->sections.items[s];
        if (is(section, "workload")) status = add_workload(file, section, header, err);
        if (is(section, "slurm")) add_options(section, &file->slurm);
        if (is(section, "watchdog")) add_options(section, &file->watchdog);
        const lp_ini_entry *action =
            is(section, "watchdog") ? lp_ini_find(section, "action") : NULL;
        if (action && (status = lp_check_comment(section, action, ".", err)) != LP_OK)
            lp_fail_at(err, status, "%s:%d", path, action->line);
        file->has_watchdog |= is(section, "watchdog");
    }
    if (status == LP_OK && !file->workloads.count)
        status = lp_fail(err, LP_BAD_INPUT, "%s has no [workload NAME]", path);
    return status;
}

void lp_campaign_file_release(lp_campaign_file *file)
{
    for (size_t w = 0; w < file->workloads.count; w++)
        lp_campaign_workload_release(&file->workloads.items[w]);
    free(file->workloads.items);
    lp_ini_list_free(&file->slurm);
    lp_ini_list_free(&file->watchdog);
    free(file->machine);
    free(file->scenarios);
    free(file->results);
    lp_ini_free(file->ini);
    *file = (lp_campaign_file){0};
}

static bool has_section(const lp_ini *ini, const char *kind)
{
    for (size_t s = 0; s < ini->sections.count; s++)
        if (is(&ini->sections.items[s], kind)) return true;
    return false;
}

lp_status lp_campaign_scenarios(const lp_campaign_file *file, const lp_scenario *baseline,
                                lp_scenario_set **out, lp_error *err)
{
    const lp_ini *ini = file->ini;
    bool has_own = has_section(ini, "scenario") || has_section(ini, "sweep");
    const char *named = file->scenarios || !has_own ? file->scenarios : LP_NO_SCENARIOS;
    lp_scenario_set *set = NULL;
    lp_status status = lp_scenario_set_load(named, baseline, &set, err);
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        if (is(section, "scenario") || is(section, "sweep"))
            status = lp_scenario_set_add_section(set, ini->origin, section, err);
    }
    if (status == LP_OK)
        *out = set;
    else
        lp_scenario_set_free(set);
    return status;
}

lp_status lp_campaign_study_plan(const lp_campaign_file *file, lp_study_plan *plan, lp_error *err)
{
    const lp_ini *ini = file->ini;
    lp_status status =
        has_section(ini, "sweep") ? LP_OK : lp_study_plan_load(plan, file->scenarios, err);
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++)
        status = lp_study_plan_add(plan, ini->origin, &ini->sections.items[s], err);
    return status;
}
