/* cli/export/targets.h: the formats that `longpole export` writes. To add one, give it a row here
 * and define its function in this folder. */
#ifndef LP_CLI_EXPORT_TARGETS_H
#define LP_CLI_EXPORT_TARGETS_H
#include "cli/command.h"

/* The options of every target; `call->options` points to them. */
typedef struct {
    const char *to;
    const char *table;
} lp_export_options;

/* Each writes call->output from call->input.
 *    name, what it is for */
#define LP_EXPORT_TARGETS(X) \
    X(graphml, "the dependence graph of the region, with times, slack and the critical path") \
    X(dot, "the same, for Graphviz") \
    X(mfir, "a foreign trace as a recording, with the times that it holds")

#define LP_AS_EXPORT_FUNCTION(name, ...) lp_status lp_export_##name(const lp_call *, lp_error *);
LP_EXPORT_TARGETS(LP_AS_EXPORT_FUNCTION)
#endif
