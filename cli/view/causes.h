/* cli/view/causes.h: the critical path through a range of cycles, and what one event waited for. */
#ifndef LP_CLI_VIEW_CAUSES_H
#define LP_CLI_VIEW_CAUSES_H
#include "cli/view/trace.h"

/* The segments that touch these cycles, the latest first. The walk back starts some windows past
 * them rather than at the end of the run: walks from different places soon merge. */
void lp_path_visit(lp_view_trace *trace, lp_range cycles, lp_event_visitor to);

/* The event that stands for a place of the walk. False for a flow without events. */
bool lp_event_at_position(lp_view_trace *trace, lp_position at, lp_view_event *out);

/* False when the recording shows nothing before it. *reason is in plain words, and constant. */
bool lp_event_awaited(lp_view_trace *trace, const lp_view_event *event, lp_view_event *out,
                      const char **reason);
#endif
