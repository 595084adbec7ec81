/* longpole help */
#include "cli/help.h"

static lp_status run(lp_call *call, lp_error *err)
{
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
    .operands = "[COMMAND]",
    .max_operands = 1,
    .run = run,
};
