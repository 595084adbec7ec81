/* engine/interactions.h: which fixes overlap, and which pay only together.
 *
 * The cost of a set of causes is the time saved by fixing them all. The interaction cost of two
 * (Fields, Bodík, Hill and Newburn, MICRO 2003) is the cost of both, less the cost of each.
 * Positive: they run in parallel, and each hides the other. Negative: they are in series on a path
 * that something else soon overtakes, so fixing one takes from the gain of the other.
 * One pass with a lane for each subset gives these, and exact Shapley shares. */
#ifndef LP_ENGINE_INTERACTIONS_H
#define LP_ENGINE_INTERACTIONS_H
#include "engine/answers.h"

#define LP_DEFAULT_CAUSES "causes"
enum { LP_MAX_CAUSES = 10 };

/* Costs are in cycles of the baseline's clock. */
typedef struct {
    size_t count;
    const char *names[LP_MAX_CAUSES];           /* Borrowed from the answers. */
    double total;                               /* The cost of all the causes together. */
    double pairs[LP_MAX_CAUSES][LP_MAX_CAUSES]; /* On the diagonal, the cost of one alone. */
    double shapley[LP_MAX_CAUSES];              /* They sum to `total`. */
} lp_interactions;

/* Each scenario of `causes` but the baseline fixes one cause. Scenario n of the new set fixes those
 * whose bits are in n. On success the caller owns *out. */
lp_status lp_combine_causes(const lp_scenario_set *causes, lp_scenario_set **out, lp_error *err);

/* `cycles` has an entry for each subset of `count` causes, in that same order. */
lp_interactions lp_interactions_from(const double *cycles, size_t count);
/* The same from a pass over the combined set. A cause that the input cannot inform is left out,
 * with a warning among the answers'. Fails unless two are left. */
lp_status lp_interactions_of(lp_answers *answers, lp_interactions *out, lp_error *err);
#endif
