/* engine/value_curve.h: the gain of value prediction against the share of loads predicted, as in
 * Calipers, Figure 17. The blind curve picks loads at random. The critical curve picks static
 * loads from the critical path, those with the most cycles for each execution first; since other
 * loads then become critical, it goes round again with the new path. */
#ifndef LP_ENGINE_VALUE_CURVE_H
#define LP_ENGINE_VALUE_CURVE_H
#include "engine/answers.h"

typedef struct {
    char *name;
    double share; /* Of the loads executed, those predicted right. */
    double wrong; /* The same, for those predicted wrong. */
    double speedup;
    size_t static_loads; /* Critical points only, with the `where` that selects them. */
    char *where;
} lp_value_point;

typedef LP_ARRAY(lp_value_point) lp_value_points;

typedef struct {
    lp_value_points blind, critical;
    lp_value_points real; /* The real predictors; none when the input holds no values. */
    lp_scenario_set *set; /* Of the first pass, */
    lp_answers *answers;  /* and its answers. */
} lp_value_curve;

/* Release *curve even after a failure. */
lp_status lp_trace_value_curve(lp_workload *workload, const lp_scenario *baseline,
                               const lp_graph_options *options, lp_value_curve *curve,
                               lp_error *err);
void lp_value_curve_release(lp_value_curve *curve);
#endif
