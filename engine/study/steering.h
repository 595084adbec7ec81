/* engine/study/steering.h: what a critical path says about an axis of a search. */
#ifndef LP_ENGINE_STUDY_STEERING_H
#define LP_ENGINE_STUDY_STEERING_H
#include "engine/study/evaluator.h"

typedef struct {
    uint64_t kinds; /* Bit n: the axis acts on edge kind n. 0 when that is not known. */
    int stronger;   /* +1 or -1: the way along its values that should make the machine faster. */
} lp_steering;

lp_steering lp_steering_of(const lp_axis *axis);
/* How much of the path the axis acts on. */
double lp_pressure_on(const lp_steering *steering, const lp_score *score);
#endif
