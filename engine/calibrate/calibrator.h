/* engine/calibrate/calibrator.h: one calibration in progress.
 *
 * A timing that never met a quiet core is NAN, unless it is a chain's. So is every timing after a
 * failure. What is worked out from it is then NAN too, and a key whose measurement is NAN keeps the
 * base's value. */
#ifndef LP_ENGINE_CALIBRATE_CALIBRATOR_H
#define LP_ENGINE_CALIBRATE_CALIBRATOR_H
#include "engine/calibrate/calibrate.h"
#include "engine/calibrate/cpu.h"
#include "engine/calibrate/stopwatch.h"
#include <math.h>

typedef struct {
    lp_probe_trial trial;
    lp_timing timing;
} lp_past_timing;

typedef struct {
    const lp_calibrate_options *options;
    lp_calibration *result;
    lp_scenario found; /* The base, with the keys so far. */
    lp_cpu cpu;        /* All 0 when the simulator is timed. */
    lp_timer timer;
    LP_ARRAY(lp_past_timing) past;
    bool rehearses;        /* This survey only adds to `past`, so nothing is simulated. */
    double seconds_left;   /* To wait for a quiet core. */
    double cycle_seconds;  /* In the latest timing. */
    bool lacks_huge_pages; /* Those that are asked for are not given, or are split by the host. */
    lp_names unmeasured;
    uint64_t timings;
    lp_status status;
    lp_error *err;
} lp_calibrator;

/* A loop of 96 operations. */
lp_probe_trial lp_trial_of(lp_probe probe, uint64_t iterations);
lp_probe_trial lp_chain_of(lp_probe probe, uint64_t iterations);

/* The cycles of an operation: as timed, and as the machine so far has them. `settings` may be NULL,
 * or hold keys and values in turn up to a NULL. */
double lp_calibrator_time(lp_calibrator *calibrator, lp_probe_trial trial);
double lp_calibrator_predict(lp_calibrator *calibrator, lp_probe_trial trial,
                             const char *const *settings);

void lp_calibrator_note(lp_calibrator *calibrator, const char *key, const char *value,
                        double measured, const char *unit);
/* For a value that is not timed. */
void lp_calibrator_state(lp_calibrator *calibrator, const char *key, const char *value,
                         const char *source);
/* The nearest whole number in the key's range. A measurement about halfway keeps the base's. */
void lp_calibrator_note_whole(lp_calibrator *calibrator, const char *key, double measured,
                              const char *unit);
/* The value with which the simulator takes those cycles for the trial. It is tried with two,
 * between and beyond which the cycles must follow a line. */
void lp_calibrator_solve(lp_calibrator *calibrator, const char *key, lp_probe_trial trial,
                         double cycles, unsigned low, unsigned high);
/* The choice with which the simulator comes nearest to the timings of the trials. */
void lp_calibrator_choose(lp_calibrator *calibrator, const char *key, const lp_probe_trial *trials,
                          size_t count);

/* The largest size at which `excess` is below 0, from `fits` on, to an eighth. NAN if a timing was.
 */
typedef double lp_size_test(lp_calibrator *calibrator, uint64_t size, void *context);
double lp_find_edge(lp_calibrator *calibrator, uint64_t fits, uint64_t most, lp_size_test *excess,
                    void *context);
/* A size that is found only roughly keeps the base's value, if that is within `share` of it. */
void lp_calibrator_note_size(lp_calibrator *calibrator, const char *key, double measured,
                             double share);

/* In this order, since each builds on the keys before it. */
void lp_survey_widths(lp_calibrator *calibrator);     /* widths.c */
void lp_survey_classes(lp_calibrator *calibrator);    /* classes.c */
void lp_survey_window(lp_calibrator *calibrator);     /* widths.c */
void lp_survey_host_pages(lp_calibrator *calibrator); /* pages.c */
void lp_survey_caches(lp_calibrator *calibrator);     /* caches.c */
void lp_survey_tlbs(lp_calibrator *calibrator);       /* pages.c */
void lp_survey_dram(lp_calibrator *calibrator);       /* caches.c */
void lp_survey_branches(lp_calibrator *calibrator);   /* branches.c */
void lp_survey_habits(lp_calibrator *calibrator);     /* habits.c */
void lp_survey_kernel(lp_calibrator *calibrator);     /* kernel.c: of the host. */
#endif
