/* engine/call/options.h: every option of a command, its own and the shared, for the parser and for
 * help. */
#ifndef LP_ENGINE_CALL_OPTIONS_H
#define LP_ENGINE_CALL_OPTIONS_H
#include "engine/call/call.h"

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

void *lp_option_field(const lp_call *call, const lp_listed_option *listed);
/* Parses `text`, which is NULL for a flag and must outlive the call, into that field. */
lp_status lp_option_store(lp_call *call, const lp_listed_option *listed, const char *text,
                          lp_error *err);
#endif
