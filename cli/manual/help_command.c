/* longpole help */
#include "cli/help.h"
#include "cli/manual/manual.h"

typedef struct {
    bool man, bash;
} help_options;

static const lp_option options[] = {
    {LP_OPTION("man", FLAG, help_options, man, NULL, "print the man page")},
    {LP_OPTION("bash", FLAG, help_options, bash, NULL, "print the completion script for bash")},
    {0}};

static lp_status run(lp_call *call, lp_error *err)
{
    const help_options *own = call->own;
    if (own->man + own->bash + call->operands.count > 1)
        return lp_fail(err, LP_BAD_USAGE, "give only one of --man, --bash and a command");
    if (own->man || own->bash) {
        (own->man ? lp_write_man_page : lp_write_bash_completion)(stdout);
        return LP_OK;
    }
    if (!call->operands.count) {
        lp_help_overview(stdout);
        return LP_OK;
    }
    const lp_command *command;
    lp_status status = lp_command_find(call->operands.items[0], &command, err);
    if (status == LP_OK) lp_help_explain(command, stdout);
    return status;
}

const lp_command lp_help_command = {
    .name = "help",
    .topic = LP_TOPIC_TOOLS,
    .summary = "list the commands, or explain one",
    .examples = "longpole help --man | man -l -\n"
                "source <(longpole help --bash)",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .options = options,
    .size = sizeof(help_options),
    .run = run,
};
