/* Studies of machines whose speed is a formula, checked by brute force. */
#include "engine/study/designs.h"
#include "tests/engine/study/fixture.h"
#include <math.h>

static double power_law(const lp_machine *machine)
{
    return pow(machine->core_rob, 0.3) * pow(machine->core_iq, 0.1);
}

static double saturating(const lp_machine *machine)
{
    return fmin(machine->core_rob, 128) + machine->core_rob / 200.0;
}

/* Four queues of which the tightest binds, times two independent factors. */
static double bottleneck(const lp_machine *machine)
{
    double window = fmin(fmin(machine->core_rob, 3.0 * machine->core_iq),
                         fmin(2.5 * machine->core_lq, 5.0 * machine->core_sq));
    return 1 / (1.0 / machine->core_dispatch_width + 30 / window + 0.5 / machine->l1d_mshrs);
}

static void sensitivity_finds_each_exponent(LP_UNUSED_STATE)
{
    fixture self;
    fixture_run(&self, "[sweep]\ncore.iq = 64..512 times 2\ncore.rob = 64..512 times 2\n",
                by_formula(&(formula){power_law}),
                (lp_study_options){.method = LP_STUDY_SENSITIVITY});
    const lp_curve *curves = self.study.curves.items;
    assert_string_equal(curves[0].axis->label, "core.rob");
    assert_near(curves[0].elasticity, 0.3, 1e-9);
    assert_near(curves[1].elasticity, 0.1, 1e-9);
    assert_near(curves[0].swing, pow(8, 0.3) - 1, 1e-9);
    fixture_release(&self);
}

static void a_line_has_no_knee(LP_UNUSED_STATE)
{
    const double amounts[] = {1, 2, 4, 8}, line[] = {1.1, 1.2, 1.4, 1.8},
                 noise[] = {1, 1.004, 1.003, 1.004};
    assert_true(lp_knee(amounts, line, 4, 0.01) == LP_NO_KNEE);
    assert_true(lp_knee(amounts, noise, 4, 0.01) == LP_NO_KNEE);
}

static void a_knee_is_not_where_the_next_value_gains_much(LP_UNUSED_STATE)
{
    const double amounts[] = {1, 2, 4, 8, 16}, speedups[] = {0.5, 0.9, 1.28, 1.59, 1.62};
    assert_int_equal(lp_knee(amounts, speedups, 5, 0.01), 3);
    assert_true(lp_knee(amounts, speedups, 4, 0.01) == LP_NO_KNEE);
}

static void without_prices_the_cheapest_tie_is_the_smallest(LP_UNUSED_STATE)
{
    fixture self;
    fixture_run(&self, "[sweep]\ncore.rob = 64, 128, 256\n", by_formula(&(formula){saturating}),
                (lp_study_options){.tie = 0.01});
    assert_int_equal(self.study.best, 2);
    assert_int_equal(self.study.cheapest_tie, 1);
    fixture_release(&self);
}

/* A doubling saves 8, 4, 2 and then 1 cycles. */
static double by_size_and_latency(const lp_machine *machine)
{
    return 1 / (1024.0 / machine->core_rob + machine->l1d_latency);
}

static void a_structure_grows_until_its_latency_costs_more_than_it_saves(LP_UNUSED_STATE)
{
    fixture self;
    fixture_run(
        &self,
        "[sweep]\ncore.rob = 64..1024 times 2\nl1d.latency = 30\n"
        "[timing]\nl1d.latency = +2.5  per doubling of  core.rob , -1 per doubling of core.iq\n",
        by_formula(&(formula){by_size_and_latency}), (lp_study_options){0});
    assert_int_equal(self.study.best, 2);
    const lp_machine *baseline = &self.baseline.machine;
    const double latency = 30 + 2.5 * log2(256.0 / baseline->core_rob);
    assert_near(best_of(&self)->score.speedup,
                1 / (4 + round(latency)) / by_size_and_latency(baseline), 1e-9);
    fixture_release(&self);
}

/* Each 128 entries past the first add half a percent. */
static void ties_widen_to_the_error_that_the_simulator_finds(LP_UNUSED_STATE)
{
    fixture self;
    lp_error err;
    fixture_run(&self, "[sweep]\ncore.rob = 64, 128, 512, 768\n[area]\ncore.rob = 1 per 64\n",
                by_formula(&(formula){saturating}), (lp_study_options){.tie = 0.01});
    assert_int_equal(self.study.best, 3);
    assert_int_equal(self.study.cheapest_tie, 2);
    assert_string_equal(knee_of(&self, 0, LP_DRAM_AS_IS), "128");
    assert_true(self.study.curves.items->rechecked);
    assert_false(self.study.curves.items->knee_moves);

    assert_ok(lp_study_verify(&self.study, &err), &err);
    assert_near(self.study.tie, 0.03, 1e-9);
    assert_int_equal(self.study.cheapest_tie, 1);
    assert_false(isnan(self.study.trials.all.items[1].score.simulated));
    fixture_release(&self);
}

static bool dominates(const lp_trial *a, const lp_trial *b)
{
    const double gaps[] = {a->score.speedup - b->score.speedup,
                           b->costs[LP_AREA] - a->costs[LP_AREA],
                           b->costs[LP_POWER] - a->costs[LP_POWER]};
    return gaps[0] >= 0 && gaps[1] >= 0 && gaps[2] >= 0 && gaps[0] + gaps[1] + gaps[2] > 0;
}

static void the_front_holds_exactly_the_undominated(LP_UNUSED_STATE)
{
    fixture self;
    fixture_run(&self,
                "[sweep]\ncore.rob = 64..512 step 64\ncore.iq = 16..128 step 16\n"
                "[area]\ncore.rob = 0.9 per 16\ncore.iq = 1.37 per 16\n"
                "[power]\nbudget = 90%\ncore.rob = 0.11 per 16\ncore.iq = 0.07 per 16 power 2\n",
                by_formula(&(formula){bottleneck}), (lp_study_options){0});
    const lp_trials *trials = &self.study.trials;
    assert_int_equal(trials->all.count, 64);
    for (const lp_trial *trial = trials->all.items; trial < trials->all.items + 64; trial++) {
        bool dominated = false;
        for (size_t other = 0; other < 64; other++)
            dominated |= dominates(&trials->all.items[other], trial);
        assert_int_equal(trial->on_front, !dominated);
        if (trial->costs[LP_POWER] <= 90)
            assert_true(trial->score.speedup <= best_of(&self)->score.speedup);
    }
    assert_true(best_of(&self)->costs[LP_POWER] <= 90);
    fixture_release(&self);
}

static void designs_put_one_point_in_each_stratum(LP_UNUSED_STATE)
{
    enum { POINTS = 32, AXES = 3 };
    fixture self;
    lp_error err;
    assert_ok(
        fixture_read(&self, "[sweep]\ncore.rob = 1..32\ncore.lq = 1..32\ncore.sq = 1..32\n", &err),
        &err);
    lp_point *designs[] = {lp_latin_hypercube(self.plan.sweeps.items, POINTS, 7),
                           lp_sobol_design(self.plan.sweeps.items, POINTS)};
    for (size_t d = 0; d < LP_COUNT_OF(designs); d++) {
        size_t on_diagonal = 0;
        for (size_t axis = 0; axis < AXES; axis++) {
            uint64_t seen = 0;
            for (size_t i = 0; i < POINTS; i++) seen |= UINT64_C(1) << designs[d][i].at[axis];
            assert_int_equal(seen, UINT32_MAX);
        }
        for (size_t i = 0; i < POINTS; i++)
            on_diagonal += designs[d][i].at[0] == designs[d][i].at[1];
        assert_true(on_diagonal < POINTS / 2);
        free(designs[d]);
    }
    fixture_release(&self);
}

static double fastest_by_brute_force(lp_machine machine, double budget)
{
    double baseline = bottleneck(&machine), best = 0;
    for (uint32_t point = 0; point < 8 * 8 * 8 * 8 * 6 * 6; point++) {
        machine.core_rob = 64 * (1 + point % 8);
        machine.core_iq = 32 * (1 + point / 8 % 8);
        machine.core_lq = 32 * (1 + point / 64 % 8);
        machine.core_sq = 16 * (1 + point / 512 % 8);
        machine.core_dispatch_width = 2 * (1 + point / 4096 % 6);
        machine.l1d_mshrs = 4U << point / (4096 * 6);
        double area = 100 + 0.9 * (machine.core_rob - 256.0) / 16 + (machine.core_iq - 256.0) / 16 +
                      0.5 * (machine.core_lq + machine.core_sq - 512.0) / 16 +
                      0.3 * (pow(machine.core_dispatch_width, 2) - 64) +
                      0.1 * (machine.l1d_mshrs - 128.0);
        if (area <= budget) best = fmax(best, bottleneck(&machine) / baseline);
    }
    return best;
}

/* With no paths to steer it. bench/bench_search.py does the same on real programs. */
static void the_search_comes_within_a_percent_after_two_percent_of_the_space(LP_UNUSED_STATE)
{
    fixture self;
    fixture_run(
        &self,
        "[sweep]\ncore.rob = 64..512 step 64\ncore.iq = 32..256 step 32\ncore.lq = 32..256 step "
        "32\n"
        "core.sq = 16..128 step 16\ncore.dispatch_width = 2..12 step 2\nl1d.mshrs = 4..128 times "
        "2\n"
        "[area]\nbudget = 70\ncore.rob = 0.9 per 16\ncore.iq = 1 per 16\ncore.lq = 0.5 per 16\n"
        "core.sq = 0.5 per 16\ncore.dispatch_width = 0.3 per 1 power 2\nl1d.mshrs = 0.1\n",
        by_formula(&(formula){bottleneck}), (lp_study_options){0});
    assert_int_equal(self.study.method, LP_STUDY_SEARCH);
    assert_true((double)self.study.trials.evaluations <=
                0.02 * lp_sweep_size(self.study.trials.sweep));
    assert_near(best_of(&self)->score.speedup, fastest_by_brute_force(self.baseline.machine, 70),
                0.01);
    fixture_release(&self);
}

static void assert_refused(const char *text, const char *message)
{
    fixture self;
    lp_error err;
    lp_status status = fixture_read(&self, text, &err);
    if (status == LP_OK)
        status = lp_study_run(&self.plan, self.plan.sweeps.items, by_formula(&(formula){power_law}),
                              &(lp_study_options){0}, &self.study, &err);
    assert_int_equal(status, LP_BAD_INPUT);
    assert_contains(err.message, message);
    fixture_release(&self);
}

static void mistakes_in_a_cost_model_get_their_line(LP_UNUSED_STATE)
{
    assert_refused("[area]\nbudgte = 110%\n",
                   "study.ini:2: unknown key budgte; did you mean budget?");
    assert_refused("[area]\n\ncore.rob = cheap\n", "study.ini:3: core.rob = cheap is not a price");
    assert_refused("[timing]\nl2.latency = 2\n", "study.ini:2: write l2.latency = AMOUNT per");
    assert_refused("[timing]\nl2.latency = 2 per doubling of l2.sise\n", "l2.size");
    assert_refused("[timing]\nl2.prefetcher = 1 per doubling of l2.size\n", "not one number");
    assert_refused("[power]\nl2.prefetcher = 2\n", "PRICE with WORD");
    assert_refused("[sweep]\ncore.rob = 512, 1024\n[area]\nbudget = 100\ncore.rob = 1\n",
                   "fits the budget");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sensitivity_finds_each_exponent),
        cmocka_unit_test(a_line_has_no_knee),
        cmocka_unit_test(a_knee_is_not_where_the_next_value_gains_much),
        cmocka_unit_test(without_prices_the_cheapest_tie_is_the_smallest),
        cmocka_unit_test(a_structure_grows_until_its_latency_costs_more_than_it_saves),
        cmocka_unit_test(ties_widen_to_the_error_that_the_simulator_finds),
        cmocka_unit_test(the_front_holds_exactly_the_undominated),
        cmocka_unit_test(designs_put_one_point_in_each_stratum),
        cmocka_unit_test(the_search_comes_within_a_percent_after_two_percent_of_the_space),
        cmocka_unit_test(mistakes_in_a_cost_model_get_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
