/* cli/options.h: every option of a command, its own and the shared, for the parser and for help. */
#ifndef LP_CLI_OPTIONS_H
#define LP_CLI_OPTIONS_H
#include "cli/command.h"

typedef struct {
    const lp_option *option;
    const char *heading; /* Equal pointers within a group. */
    bool shared;         /* Its field is in lp_call, and not in the command's own struct. */
} lp_listed_option;

typedef LP_ARRAY(lp_listed_option) lp_option_list;

/* In the order that help shows them. The caller frees the items. */
lp_option_list lp_command_options(const lp_command *command);
lp_option_list lp_all_command_options(const lp_command *command); /* The hidden ones too. */

/* Whether the word is among the choices of its `value`. "top:N" offers any that begins "top:". */
bool lp_option_offers(const lp_option *option, const char *word);

/* Parses `text`, which is NULL for a flag, into the option's field of `owner`. */
lp_status lp_option_store(const lp_option *option, const char *text, void *owner, lp_error *err);
#endif
