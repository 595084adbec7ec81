#include "tests/engine/study/fixture.h"
#include <math.h>
#include <string.h>

lp_status fixture_read(fixture *self, const char *text, lp_error *err)
{
    *self = (fixture){.baseline = {.machine = lp_test_ideal_machine(LP_CORE_OOO),
                                   .edits = 1 << LP_EDIT_IDEAL_FETCH},
                      .plan.baseline = &self->baseline};
    lp_ini *ini;
    assert_ok(lp_ini_parse("study.ini", text, strlen(text), &ini, err), err);
    lp_status status = LP_OK;
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++)
        status = lp_study_plan_add(&self->plan, ini->origin, &ini->sections.items[s], err);
    lp_ini_free(ini);
    return status;
}

void fixture_run(fixture *self, const char *text, lp_evaluator evaluator, lp_study_options options)
{
    lp_error err;
    assert_ok(fixture_read(self, text, &err), &err);
    assert_ok(
        lp_study_run(&self->plan, self->plan.sweeps.items, evaluator, &options, &self->study, &err),
        &err);
}

void fixture_release(fixture *self)
{
    lp_study_release(&self->study);
    lp_study_plan_release(&self->plan);
}

static lp_status evaluate(void *context, const lp_scenario_set *set, bool verify, lp_score *scores,
                          lp_error *err)
{
    (void)err;
    const formula *rule = context;
    for (size_t i = 0; i < set->scenarios.count; i++) {
        double speedup = rule->speed(&set->scenarios.items[i].machine) /
                         rule->speed(&set->scenarios.items->machine);
        scores[i] = (lp_score){.speedup = speedup, .simulated = verify ? speedup / 1.03 : NAN};
    }
    return LP_OK;
}

lp_evaluator by_formula(formula *rule)
{
    return (lp_evaluator){evaluate, rule};
}

const lp_trial *best_of(const fixture *self)
{
    return &self->study.trials.all.items[self->study.best];
}

const char *knee_of(const fixture *self, size_t curve, lp_dram_case dram)
{
    const lp_curve *chosen = &self->study.curves.items[curve];
    const char *knee = lp_curve_value(chosen, chosen->knees[dram]);
    return knee ? knee : "none";
}
