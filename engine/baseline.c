#include "engine/baseline.h"
#include "base/suggest.h"
#include "engine/calibrate/host_machine.h"
#include "scenarios/advice.h"
#include "scenarios/foreign/foreign.h"
#include "scenarios/keys.h"
#include "scenarios/shipped.h"
#include <string.h>
#include <sys/stat.h>

static void warn_of_major(const char *prefix, const lp_names *unmapped, lp_names *warnings)
{
    for (size_t i = 0; i < unmapped->texts.count; i++) {
        const char *major = lp_unmapped_warning(unmapped->texts.items[i]);
        if (major) lp_names_printf(warnings, "%s: %s", prefix, major);
    }
}

static bool is_file(const char *name)
{
    struct stat file;
    return !lp_shipped_text(LP_SHIPPED_MACHINES, name) && strcmp(name, "-") != 0 &&
           stat(name, &file) == 0 && S_ISREG(file.st_mode);
}

/* The base has been loaded once, so it has leave for its plug-ins; and none is run here. */
static void load_base_again(const char *name, lp_machine *machine, lp_names *warnings)
{
    lp_names unmapped = {0};
    lp_error unused;
    if ((is_file(name) || lp_shipped_text(LP_SHIPPED_MACHINES, name)) &&
        lp_machine_convert(name, true, &unmapped, machine, &unused) == LP_OK)
        warn_of_major(name, &unmapped, warnings);
    lp_names_free(&unmapped);
}

void lp_warn_of_bases(const lp_scenario_set *set, lp_names *seen, lp_names *warnings)
{
    for (size_t i = 0; i < set->scenarios.count; i++) {
        const char *base = lp_scenario_setting(&set->scenarios.items[i], "core.base");
        const size_t known = seen->texts.count;
        if (base && lp_names_number(seen, base) == known)
            load_base_again(base, &(lp_machine){0}, warnings);
    }
}

/* Warns of the settings that do less than they say. */
static void advise(const lp_assignments *settings, lp_machine before, lp_baseline *baseline)
{
    const lp_machine *after = &baseline->scenario.machine;
    const char *base = lp_scenario_setting(&baseline->scenario, "core.base");
    if (base) load_base_again(base, &before, &baseline->warnings);
    for (const lp_assignment *setting = settings->items;
         setting < settings->items + settings->count; setting++) {
        const lp_key *key = lp_key_find(setting->key);
        char *value = lp_ini_unquote(setting->value);
        double multiple;
        if (key && lp_key_is_numeric(key) && lp_parse_multiple(value, &multiple) &&
            lp_key_limits_multiple(key, &before, multiple))
            lp_names_printf(&baseline->warnings,
                            "%s: %s = %s is out of range, so it is held at the limit of %s",
                            setting->origin, key->name, value,
                            lp_key_number_text(key, lp_key_multiple(key, &before, multiple)).text);
        free(value);
        lp_names narrowed = {0};
        lp_advise_on_width(&(lp_assignment){.key = setting->key}, &before, after, &narrowed);
        warn_of_major(setting->origin, &narrowed, &baseline->warnings);
        lp_names_free(&narrowed);
    }
}

/* The edits are lines of KEY=VALUE. They come from a file, which is not the caller's word. */
static lp_status parse_recorded(const lp_recorded_machine *recorded, bool allow_plugins,
                                lp_names *unmapped, lp_scenario *out, lp_error *err)
{
    lp_scenario plain = {.name = LP_BASELINE};
    lp_status status =
        lp_machine_convert_text(recorded->name ? recorded->name : "recorded", recorded->text,
                                allow_plugins, unmapped, &plain.machine, err);
    if (status != LP_OK) return lp_fail_at(err, status, "the machine in %s", recorded->origin);
    char *lines = lp_strdup(recorded->edits),
         *origin = lp_format("the edits in %s", recorded->origin);
    lp_assignments edits = {0};
    for (char *rest = lines, *value; (value = strsep(&rest, "\n"));) {
        const char *key = strsep(&value, "=");
        if (*key)
            LP_PUSH(edits,
                    (lp_assignment){.key = key, .value = value ? value : "", .origin = origin});
    }
    status = lp_scenario_derive(&plain, LP_BASELINE, edits.items, edits.count, out, err);
    free(edits.items);
    free(origin);
    free(lines);
    return status;
}

static lp_status load_parent(const lp_machine_choice *choice, const lp_input *input,
                             lp_scenario *parent, lp_baseline *out, lp_error *err)
{
    const char *name = choice->machine;
    lp_recorded_machine recorded = {0};
    if (lp_names_host(name))
        return lp_host_machine_load(
            &(lp_calibrate_options){.progress = choice->progress,
                                    .progress_context = choice->progress_context},
            &parent->machine, &out->warnings, &out->notes, err);
    lp_status status = LP_OK;
    if (name && is_file(name))
        status = lp_input_peek(&(lp_input){.path = name}, &recorded, err);
    else if (!name && input && input->path)
        status = lp_input_peek(input, &recorded, err);
    if (status == LP_OK && recorded.text) {
        out->is_of_recording = true;
        out->is_of_input = !name;
        status = parse_recorded(&recorded, choice->allow_plugins, &out->unmapped, parent, err);
        warn_of_major(recorded.origin, &out->unmapped, &out->warnings);
        for (size_t i = 0; i < parent->setting_count; i++)
            lp_names_printf(&out->notes, "the baseline has %s = %s, as %s was recorded",
                            parent->settings[i].key, parent->settings[i].value, recorded.origin);
    } else if (status == LP_OK && name && recorded.origin) {
        status =
            lp_fail(err, LP_BAD_INPUT,
                    "the recording %s names no machine; give -c a machine's name or file", name);
    } else if (status == LP_OK) {
        status =
            lp_machine_convert(name, choice->allow_plugins, &out->unmapped, &parent->machine, err);
        if (name) warn_of_major(name, &out->unmapped, &out->warnings);
    }
    lp_recorded_machine_release(&recorded);
    return status;
}

/* A recording or a campaign's job that is made from the baseline learns of its edits from its
 * settings, so those of the parent join them. */
static lp_status inherit_settings(const lp_scenario *parent, const lp_assignments *settings,
                                  lp_scenario *scenario, lp_error *err)
{
    lp_assignments all = {0};
    lp_add_settings(&all, parent);
    for (size_t i = 0; i < settings->count; i++) LP_PUSH(all, settings->items[i]);
    lp_scenario_release(scenario);
    lp_status status = lp_scenario_derive(&(lp_scenario){.machine = parent->machine}, LP_BASELINE,
                                          all.items, all.count, scenario, err);
    free(all.items);
    return status;
}

lp_status lp_baseline_load(const lp_machine_choice *choice, const lp_input *input, lp_baseline *out,
                           lp_error *err)
{
    *out = (lp_baseline){0};
    const lp_assignments *settings = &choice->settings;
    lp_scenario parent = {0};
    lp_status status = load_parent(choice, input, &parent, out, err);
    if (status == LP_OK)
        status = lp_scenario_derive(&parent, LP_BASELINE, settings->items, settings->count,
                                    &out->scenario, err);
    if (status == LP_OK && parent.setting_count)
        status = inherit_settings(&parent, settings, &out->scenario, err);
    if (status == LP_OK) {
        /* A limit that would show in a scenario's name gets a warning here. */
        free(out->scenario.name);
        out->scenario.name = lp_strdup(LP_BASELINE);
        advise(settings, parent.machine, out);
    }
    lp_scenario_release(&parent);
    return status;
}

void lp_baseline_release(lp_baseline *baseline)
{
    lp_scenario_release(&baseline->scenario);
    lp_names_free(&baseline->warnings);
    lp_names_free(&baseline->notes);
    lp_names_free(&baseline->unmapped);
}
