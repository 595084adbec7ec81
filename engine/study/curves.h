/* engine/study/curves.h: the curve of each axis through a study's centre. */
#ifndef LP_ENGINE_STUDY_CURVES_H
#define LP_ENGINE_STUDY_CURVES_H
#include "engine/study/study.h"

lp_status lp_study_draw_curves(lp_study *study, lp_error *err);
/* Finds the knees and the other marks from the speedups. */
void lp_curve_read(lp_curve *curve, double tie);
/* An axis of a sweep that one pass answered whole: at each value, the best over the other axes. */
lp_curve lp_curve_of_answers(const lp_answers *answers, const lp_set_sweep *placed, size_t axis);
void lp_curve_release(lp_curve *curve);
#endif
