/* cli/command_line.h: from the words of a command line to a call of longpole/call.h. */
#ifndef LP_CLI_COMMAND_LINE_H
#define LP_CLI_COMMAND_LINE_H
#include "cli/progress_line.h"
#include "engine/call/call.h"

/* These two are the command line's own, since they do nothing but draw. */
extern const lp_command lp_help_command, lp_view_command;
extern const lp_command *const lp_commands[]; /* Ends with NULL. */

/* Fails with the nearest name when there is no such command. */
lp_status lp_command_find(const char *name, const lp_command **out, lp_error *err);

/* Gives the call the words after the command's name. *has_dashes says whether they had a --, though
 * the command takes no program. */
lp_status lp_parse_words(lp_call *call, char **words, bool *has_dashes, lp_error *err);

/* client.c. Has the call draw its answer, its progress and its messages, and heed Ctrl-C. */
void lp_attach_terminal(lp_call *call, lp_progress_line *line);
#endif
