/* tests/engine/study/fixture.h: a study from the text of its file. */
#ifndef LP_TESTS_ENGINE_STUDY_FIXTURE_H
#define LP_TESTS_ENGINE_STUDY_FIXTURE_H
#include "engine/study/study.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"

/* It points into itself. */
typedef struct {
    lp_scenario baseline;
    lp_study_plan plan;
    lp_study study;
} fixture;

/* On the ideal machine, with perfect fetch. */
lp_status fixture_read(fixture *self, const char *text, lp_error *err);
void fixture_run(fixture *self, const char *text, lp_evaluator evaluator, lp_study_options options);
void fixture_release(fixture *self);

/* Scores each machine by a formula for its speed. Its
 * simulator finds 3% less gain in all but the baseline. */
typedef struct {
    double (*speed)(const lp_machine *machine);
} formula;
lp_evaluator by_formula(formula *rule);

const lp_trial *best_of(const fixture *self);
const char *knee_of(const fixture *self, size_t curve, lp_dram_case dram);
#endif
