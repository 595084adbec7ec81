/* engine/diff/diff.h: what has changed between two answers, and whether that can be trusted. */
#ifndef LP_ENGINE_DIFF_DIFF_H
#define LP_ENGINE_DIFF_DIFF_H
#include "engine/diff/side.h"

enum { LP_BEFORE, LP_AFTER };

/* One cause, function or line. */
typedef struct {
    const char *name, *function;
    const char *earlier_name; /* Of a line that has moved; or NULL. */
    /* NaN where a side lists only larger ones; it then has up to that side's `most_unlisted`. */
    lp_figure cycles[2];
    double change, low, high; /* In cycles. The ends are equal unless something is uncertain. */
} lp_diff_row;

typedef LP_ARRAY(lp_diff_row) lp_diff_rows;

/* Fill the sides and zero the rest. */
typedef struct {
    lp_diff_side sides[2];

    /* How much longer AFTER takes, as a share: in seconds where both sides have them, and else in
     * cycles. The ends are those of a 95% interval. */
    double change, low, high;
    lp_diff_rows rows[LP_DIFF_ASPECT_COUNT]; /* The surest large change first. */
    const char *incomparable;                /* Why the two did not do the same job; or NULL. */
    lp_names warnings, names;
} lp_diff;

void lp_diff_compare(lp_diff *diff);
void lp_diff_release(lp_diff *diff);

static inline bool lp_diff_has(const lp_diff *diff, lp_diff_aspect aspect)
{
    return diff->sides[LP_BEFORE].aspects[aspect].is_known &&
           diff->sides[LP_AFTER].aspects[aspect].is_known;
}
#endif
