/* cli/help.h: help text, made from the commands' own descriptions. */
#ifndef LP_CLI_HELP_H
#define LP_CLI_HELP_H
#include "base/text.h"
#include "cli/command_line.h"
#include <stdio.h>

void lp_help_overview(FILE *file);
void lp_help_explain(const lp_command *command, FILE *file);

/* "longpole export [OPTION...] -o FILE INPUT" */
void lp_help_add_usage(lp_text *text, const lp_command *command);
/* "-c, --core NAME" */
void lp_help_add_spelling(lp_text *text, const lp_option *option);
/* Its help, with its default. */
void lp_help_add_meaning(lp_text *text, const lp_option *option);
#endif
