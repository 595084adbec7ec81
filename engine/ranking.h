/* engine/ranking.h: what fixing one place, and only that, would gain. A place's share of the
 * critical path does not say: another path may lie just behind it. So a first pass picks the
 * places, and a second gives each a lane of its own. */
#ifndef LP_ENGINE_RANKING_H
#define LP_ENGINE_RANKING_H
#include "engine/breakdown.h"

typedef enum {
    LP_FIX_BRANCH,
    LP_FIX_LOAD,
    LP_FIX_DIVIDE,
    LP_FIX_CHAIN,
    LP_FIX_FUNCTION,
    LP_FIX_KIND_COUNT
} lp_fix_kind;

typedef struct {
    lp_fix_kind kind;
    lp_hot_place place; /* In the first pass, whose answers hold its strings. */
    size_t scenario;    /* In the ranking's set and answers. */
} lp_fix;

typedef struct {
    LP_ARRAY(lp_fix) fixes; /* The largest gain first; only those that the input can inform. */
    lp_scenario_set *set;
    lp_answers *answers;
} lp_ranking;

/* Tries the top `count` places of each kind on the baseline of `first`. Release *ranking even
 * after a failure, and before `first`. */
lp_status lp_rank_places(lp_workload *workload, const lp_answers *first, size_t count,
                         const lp_graph_options *options, lp_ranking *ranking, lp_error *err);
void lp_ranking_release(lp_ranking *ranking);

const char *lp_fix_kind_name(lp_fix_kind kind);
#endif
