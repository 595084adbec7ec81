/* engine/calibrate/survey.h: one calibration in progress. */
#ifndef LP_ENGINE_CALIBRATE_SURVEY_H
#define LP_ENGINE_CALIBRATE_SURVEY_H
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
} lp_survey;

lp_timing lp_survey_time(lp_survey *survey, lp_trial trial);
void lp_survey_note(lp_survey *survey, const char *section, const char *key, lp_number_text value,
                    double measured, const char *unit);
/* Notes the nearest whole number that is at least 1. */
void lp_survey_note_whole(lp_survey *survey, const char *section, const char *key, double measured,
                          const char *unit);

void lp_survey_caches(lp_survey *survey); /* caches.c */
#endif
