#include "cli/subject.h"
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

lp_status lp_call_baseline(const lp_call *call, lp_scenario *out, lp_error *err)
{
    size_t count = call->settings.count;
    lp_assignment *assignments = LP_NEW_ARRAY(lp_assignment, count);
    lp_names keys = {0};
    lp_scenario plain = {.name = LP_BASELINE};
    lp_status status = lp_machine_load(call->machine, &plain.machine, err);
    for (size_t i = 0; i < count && status == LP_OK; i++)
        status = split_setting(call->settings.items[i], &keys, &assignments[i], err);
    if (status == LP_OK)
        status = lp_scenario_derive(&plain, LP_BASELINE, assignments, count, out, err);
    lp_names_free(&keys);
    free(assignments);
    return status;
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
