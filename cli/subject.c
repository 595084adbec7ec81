#include "cli/subject.h"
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
                           .origin = "--set"};
    free(key);
    return LP_OK;
}

static lp_status derive_baseline(const lp_call *call, const lp_machine *machine, lp_scenario *out,
                                 lp_error *err)
{
    size_t count = call->settings.count;
    lp_assignment *assignments = LP_NEW_ARRAY(lp_assignment, count);
    lp_names keys = {0};
    lp_scenario plain = {.name = LP_BASELINE, .machine = *machine};
    lp_status status = LP_OK;
    for (size_t i = 0; i < count && status == LP_OK; i++)
        status = split_setting(call->settings.items[i], &keys, &assignments[i], err);
    if (status == LP_OK)
        status = lp_scenario_derive(&plain, LP_BASELINE, assignments, count, out, err);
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
    lp_machine machine;
    lp_status status = lp_machine_convert(call->machine, unmapped, &machine, err);
    return status == LP_OK ? derive_baseline(call, &machine, out, err) : status;
}

static bool names_plugin(const lp_machine *machine)
{
    char *text = lp_machine_text(machine, false);
    bool found = strcasestr(text, "plugin:") != NULL;
    free(text);
    return found;
}

lp_status lp_call_recorded_baseline(const lp_call *call, const lp_mfir_file *file, lp_scenario *out,
                                    lp_error *err)
{
    const char *text = lp_mfir_property(file, LP_PROPERTY_MACHINE);
    const char *name = lp_mfir_property(file, LP_PROPERTY_MACHINE_NAME);
    if (lp_call_has(call, "core") || !text) return lp_call_baseline(call, out, err);
    lp_machine machine;
    lp_status status = lp_machine_parse(name ? name : "recorded", text, &machine, err);
    if (status != LP_OK) return lp_fail_at(err, status, "the machine in %s", lp_mfir_name(file));
    if (names_plugin(&machine))
        return lp_fail(err, LP_UNSUPPORTED,
                       "the machine in %s has a plug-in, and a recording is not trusted to name "
                       "code to run; give that machine with -c",
                       lp_mfir_name(file));
    return derive_baseline(call, &machine, out, err);
}

lp_input lp_call_input(const lp_call *call)
{
    return (lp_input){.path = call->input, .format = call->from};
}

lp_program lp_call_program(const lp_call *call)
{
    const char *output = call->output;
    bool to_standard = !output || strcmp(output, "-") == 0 || strcmp(output, "/dev/stdout") == 0;
    bool for_programs = call->format != LP_FORMAT_TABLE;
    /* Where -o names the command's product, its report still goes to standard output. */
    bool taken = call->command->takes & LP_NEEDS_OUTPUT ? to_standard || for_programs
                                                        : to_standard && for_programs;
    return (lp_program){.argv = call->program, .output_to_stderr = taken};
}
