#include "cli/command.h"
#include "base/suggest.h"
#include <string.h>

const lp_command *const lp_commands[] = {
#define COMMAND(name) &lp_##name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL};

lp_status lp_command_find(const char *name, const lp_command **out, lp_error *err)
{
    lp_suggestion suggestion = {.wanted = name};
    for (const lp_command *const *command = lp_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            *out = *command;
            return LP_OK;
        }
        lp_suggest(&suggestion, (*command)->name);
    }
    if (name[0] == '-' && strcmp(name, "--") != 0)
        return lp_fail(err, LP_BAD_USAGE, "name a command first, and put %s after it", name);
    if (!lp_suggestion_is_close(&suggestion))
        return lp_fail(
            err, LP_BAD_USAGE,
            "there is no command '%s'; to measure a program, use `longpole run -- PROGRAM`", name);
    return lp_fail(err, LP_BAD_USAGE, "there is no command '%s'; did you mean '%s'?", name,
                   suggestion.name);
}
