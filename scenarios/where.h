/* scenarios/where.h: reading a `where`, and telling the user when it selected nothing.
 * scenario.h declares the matcher itself. */
#ifndef LP_SCENARIOS_WHERE_H
#define LP_SCENARIOS_WHERE_H
#include "base/names.h"
#include "scenarios/scenario.h"

/* `origin` and `line` say where it was written, for later messages; they may be NULL and 0.
 * On success the caller owns *out. */
lp_status lp_where_parse(const char *text, const char *origin, int line, lp_where **out,
                         lp_error *err);
bool lp_is_where_selector(const char *word); /* As "function" is. */
/* One comes back from its lp_where_text() and its place, which is "FILE:LINE: " or empty. */
const char *lp_where_place(const lp_where *where);
lp_where *lp_where_restore(const char *text, const char *place);
lp_where *lp_where_copy(const lp_where *where); /* NULL stays NULL. */
void lp_where_free(lp_where *where);            /* Accepts NULL. */

/* Fails, with the nearest name, when none of the `count` static instructions both matches and has
 * executions. An item of a list that matches none adds to `warnings`. */
lp_status lp_where_check(const lp_where *where, const lp_code *code, const uint64_t *executions,
                         size_t count, lp_names *warnings, lp_error *err);
#endif
