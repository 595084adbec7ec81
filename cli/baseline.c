#include "cli/baseline.h"
#include "mfir/writer.h"
#include "scenarios/machine_text.h"
#include "scenarios/set.h"
#include <string.h>

static lp_status split_setting(const char *setting, lp_names *keys, lp_assignment *out,
                               lp_error *err)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return lp_fail(err, LP_BAD_USAGE, "--set %s has no value; write it as in core.rob=768",
                       setting);
    const char *start = setting + strspn(setting, " "), *end = equals;
    while (end > start && end[-1] == ' ') end--;
    char *key = lp_format("%.*s", (int)(end - start), start);
    *out = (lp_assignment){.key = lp_names_intern(keys, key),
                           .value = equals + 1 + strspn(equals + 1, " "),
                           .origin = "--set",
                           .by_caller = true};
    free(key);
    return LP_OK;
}

static lp_status derive_baseline(const lp_words *settings, const lp_scenario *parent,
                                 lp_scenario *out, lp_error *err)
{
    lp_assignment *assignments = LP_NEW_ARRAY(lp_assignment, settings->count);
    lp_names keys = {0};
    lp_status status = LP_OK;
    for (size_t i = 0; i < settings->count && status == LP_OK; i++)
        status = split_setting(settings->items[i], &keys, &assignments[i], err);
    if (status == LP_OK)
        status = lp_scenario_derive(parent, LP_BASELINE, assignments, settings->count, out, err);
    lp_names_free(&keys);
    free(assignments);
    return status;
}

lp_status lp_call_baseline(const lp_call *call, lp_scenario *out, lp_error *err)
{
    return lp_call_converted(call, NULL, out, err);
}

lp_status lp_call_converted(const lp_call *call, lp_names *unmapped, lp_scenario *out,
                            lp_error *err)
{
    lp_scenario plain = {.name = LP_BASELINE};
    lp_status status =
        lp_machine_convert(call->machine, call->allow_plugins, unmapped, &plain.machine, err);
    return status == LP_OK ? derive_baseline(&call->settings, &plain, out, err) : status;
}

static bool names_plugin(const lp_machine *machine)
{
    char *text = lp_machine_text(machine, false);
    bool found = strcasestr(text, LP_PLUGIN_PREFIX) != NULL;
    free(text);
    return found;
}

static lp_status add_recorded_edits(const lp_call *call, const lp_mfir_file *file,
                                    const lp_machine *machine, lp_scenario *out, lp_error *err)
{
    char *edits = lp_strdup(lp_mfir_property(file, LP_PROPERTY_EDITS)), *rest = edits;
    lp_words lines = {0};
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line) LP_PUSH(lines, line);
    lp_scenario recorded = {0};
    lp_status status = derive_baseline(
        &lines, &(lp_scenario){.name = LP_BASELINE, .machine = *machine}, &recorded, err);
    if (status == LP_OK)
        status = derive_baseline(&call->settings, &recorded, out, err);
    else
        lp_fail_at(err, status, "the edits in %s", lp_mfir_name(file));
    lp_scenario_release(&recorded);
    free(lines.items);
    free(edits);
    return status;
}

lp_status lp_call_recorded_baseline(const lp_call *call, const lp_mfir_file *file, lp_scenario *out,
                                    lp_error *err)
{
    const char *text = lp_mfir_property(file, LP_PROPERTY_MACHINE);
    const char *name = lp_mfir_property(file, LP_PROPERTY_MACHINE_NAME);
    if (lp_call_has(call, "core") || !text) return lp_call_baseline(call, out, err);
    lp_machine machine;
    lp_status status =
        lp_machine_parse(name ? name : "recorded", text, call->allow_plugins, &machine, err);
    if (status != LP_OK) return lp_fail_at(err, status, "the machine in %s", lp_mfir_name(file));
    if (names_plugin(&machine))
        return lp_fail(err, LP_UNSUPPORTED,
                       "the machine in %s has a plug-in, and a recording is not trusted to name "
                       "code to run; give that machine with -c",
                       lp_mfir_name(file));
    return add_recorded_edits(call, file, &machine, out, err);
}
