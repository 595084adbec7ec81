/* scenarios/where.h: reading a `where` or a `from`, and telling the user when it selected nothing.
 * scenario.h declares the matcher that the graph and the simulator use. */
#ifndef LP_SCENARIOS_WHERE_H
#define LP_SCENARIOS_WHERE_H
#include "base/names.h"
#include "scenarios/scenario.h"

/* Its key is `where` or `from`. On success the caller owns *out. */
lp_status lp_where_parse(const lp_assignment *assignment, lp_where **out, lp_error *err);
bool lp_is_where_selector(const char *word); /* As "function" is. */
/* One comes back from its lp_where_text() and its place, which is "FILE:LINE: " or empty. */
const char *lp_where_place(const lp_where *where);
lp_where *lp_where_restore(const char *key, const char *text, const char *place);
lp_where *lp_where_copy(const lp_where *where); /* NULL stays NULL. */
void lp_where_free(lp_where *where);            /* Accepts NULL. */

/* What befell one execution of an instruction. */
typedef struct {
    uint32_t stack;
    uint8_t levels; /* Bit n: lp_level n served one of its accesses. */
    bool mispredicted;
    /* The share of executed instructions that are more critical; 1 if it is not critical at all. */
    double criticality;
} lp_fate;

enum lp_where_needs {
    LP_NEEDS_STACKS = 1 << 0,
    LP_NEEDS_LEVELS = 1 << 1,
    LP_NEEDS_PREDICTIONS = 1 << 2,
    LP_NEEDS_CRITICALITY = 1 << 3
};
unsigned lp_where_needs(const lp_where *where); /* The parts of a fate that it reads. */
bool lp_where_matches_fate(const lp_where *where, const lp_code *code, uint32_t id,
                           const lp_fate *fate);

/* Fails, with the nearest name, when none of the `count` static instructions has executions and
 * could match, or when one side of an `and` matches none. An item of a list that matches none adds
 * to `warnings`. */
lp_status lp_where_check(const lp_where *where, const lp_code *code, const uint64_t *executions,
                         size_t count, lp_names *warnings, lp_error *err);
lp_status lp_where_fail_unmatched(const lp_where *where, lp_error *err);
#endif
