/* engine/calibrate/calibrator.h: one calibration in progress. */
#ifndef LP_ENGINE_CALIBRATE_CALIBRATOR_H
#define LP_ENGINE_CALIBRATE_CALIBRATOR_H
#include "engine/calibrate/calibrate.h"
#include "engine/calibrate/stopwatch.h"

typedef struct {
    const lp_calibrate_options *options;
    const lp_probes *probes;
    lp_calibration *result;
    double gigahertz;
    uint64_t timings;
    lp_status status; /* After a failure, every timing gives one cycle. */
    lp_error *err;
} lp_calibrator;

lp_probe_time lp_calibrator_time(lp_calibrator *calibrator, lp_probe_trial trial);
void lp_calibrator_note(lp_calibrator *calibrator, const char *section, const char *key,
                        lp_number_text value, double measured, const char *unit);
/* Notes the nearest whole number that is at least 1. */
void lp_calibrator_note_whole(lp_calibrator *calibrator, const char *section, const char *key,
                              double measured, const char *unit);

void lp_survey_caches(lp_calibrator *calibrator); /* caches.c */
void lp_survey_kernel(lp_calibrator *calibrator); /* kernel.c: of the host. */
#endif
