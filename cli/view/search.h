/* cli/view/search.h: which events a search finds.
 * A pattern that reads as a number finds the fields that equal it, under the mask. Any other is an
 * extended regular expression for the fields that are words, and ignores letter case unless it has
 * a capital. No pattern finds every event. */
#ifndef LP_CLI_VIEW_SEARCH_H
#define LP_CLI_VIEW_SEARCH_H
#include "cli/view/trace.h"

/* As the user wrote them. Each may be NULL. */
typedef struct {
    const char *pattern;
    const char *rows, *fields; /* Globs. A field is named FIELD or ROW.FIELD. */
    const char *mask;
    const char *min; /* The fewest matches in one row and cycle. */
} lp_search_terms;

typedef struct lp_search lp_search;

/* On success the caller owns *out, which `trace` must outlive. */
lp_status lp_search_new(lp_view_trace *trace, lp_search_terms terms, lp_search **out,
                        lp_error *err);
void lp_search_free(lp_search *search); /* Accepts NULL. */

void lp_search_visit(lp_search *search, lp_range cycles, lp_event_visitor to);
bool lp_search_finds(lp_search *search, const lp_view_event *event);
#endif
