/* engine/data/bottlenecks.h: a run's causes as JSON. */
#ifndef LP_ENGINE_DATA_BOTTLENECKS_H
#define LP_ENGINE_DATA_BOTTLENECKS_H
#include "engine/bottlenecks.h"
#include "engine/data/json.h"

/* Sets "causes", which is null when they are not known, and "causes_unknown", which says why. */
void lp_json_set_bottlenecks(json_t *object, const lp_bottlenecks *found);
#endif
