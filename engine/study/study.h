/* engine/study/study.h: a sweep that ends in a decision: the best machine within the budgets, the
 * machines that tie with it, the Pareto front, and for each axis its curve and its knee. */
#ifndef LP_ENGINE_STUDY_STUDY_H
#define LP_ENGINE_STUDY_STUDY_H
#include "engine/study/knee.h"
#include "engine/study/trials.h"

#define LP_STUDY_METHODS "auto|grid|search|sobol|latin|sensitivity"
typedef enum {
    LP_STUDY_AUTO, /* The grid if `points` hold it, and otherwise the search. */
    LP_STUDY_GRID,
    LP_STUDY_SEARCH,
    LP_STUDY_SOBOL,
    LP_STUDY_LATIN,
    LP_STUDY_SENSITIVITY /* Only the curves, and through the baseline. */
} lp_study_method;

/* About the graph's mean error in a speedup. */
#define LP_USUAL_TIE 0.01

typedef struct {
    lp_study_method method;
    /* The most to evaluate before the curves; 0 for a number that suits the space. */
    size_t points;
    double tie; /* Speedups that differ by less than this share count as equal. */
} lp_study_options;

typedef enum { LP_DRAM_AS_IS, LP_DRAM_FASTER, LP_DRAM_SLOWER, LP_DRAM_CASES } lp_dram_case;

/* One axis, with the others held at the study's centre. Indexes are of the axis's values, and may
 * be LP_NO_KNEE. */
typedef struct {
    const lp_axis *axis;
    double *speedups[LP_DRAM_CASES]; /* By value; NaN where there is no machine, or no recheck. */
    double *costs;
    size_t knees[LP_DRAM_CASES];
    bool rechecked;    /* With DRAM latency 25% lower and higher, */
    bool knee_moves;   /* which gave another knee. */
    size_t enough;     /* The weakest value that ties with the best. */
    size_t worthwhile; /* See lp_last_worthwhile(). */
    double swing;      /* The best speedup over the worst, less 1. */
    double elasticity;
} lp_curve;

/* NULL for LP_NO_KNEE. */
static inline const char *lp_curve_value(const lp_curve *curve, size_t index)
{
    return index == LP_NO_KNEE ? NULL : curve->axis->values.items[index];
}

typedef struct {
    lp_study_method method; /* Never LP_STUDY_AUTO. */
    double tie;
    lp_trials trials;
    size_t best, cheapest_tie; /* Indexes of trials. */
    lp_point centre;           /* The best before the curves were drawn, or the baseline. */
    LP_ARRAY(lp_curve) curves; /* The largest swing first. */
    LP_ARRAY(size_t) front;    /* The trials on the Pareto front, fastest first. */
} lp_study;

/* `sweep` is one of the plan's, which must outlive the study. Release *study even after a
 * failure. */
lp_status lp_study_run(const lp_study_plan *plan, const lp_sweep *sweep, lp_evaluator evaluator,
                       const lp_study_options *options, lp_study *study, lp_error *err);
void lp_study_release(lp_study *study);

/* Simulates the best machine and the cheapest tie. Where the graph's error in their speedups is
 * larger than the tie, that error becomes the tie. */
lp_status lp_study_verify(lp_study *study, lp_error *err);
const char *lp_study_method_name(lp_study_method method);
#endif
