/* Answers on flows whose cycles follow from arithmetic. */
#include "engine/answerable.h"
#include "engine/interactions.h"
#include "engine/recorded_costs.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"
#include <string.h>

enum { ITERATIONS = 2000, MULTIPLY_CYCLES = 3, ADDS = 2 };

/* Each iteration adds a multiply to one chain, and two adds to another. */
static lp_test_flows two_chains(void)
{
    lp_test_flows flows = lp_test_flows_new();
    lp_test_declare(&flows, 0x1000, LP_OP_INT_MUL, 1, 1, LP_NO_REG);
    for (uint64_t i = 1; i <= ADDS; i++)
        lp_test_declare(&flows, 0x1000 + 4 * i, LP_OP_INT_ALU, 2, 2, LP_NO_REG);
    uint32_t branch =
        lp_test_declare(&flows, 0x100c, LP_OP_BRANCH, LP_NO_REG, LP_NO_REG, LP_NO_REG);
    for (int i = 0; i < ITERATIONS; i++) {
        for (uint32_t id = 0; id < branch; id++) lp_test_execute(&flows, id, 0, 0);
        lp_test_execute(&flows, branch, LP_FLOW_TAKEN, 0x1000);
    }
    return flows;
}

static lp_scenario_set *set_of(const char *text)
{
    lp_scenario baseline = {.machine = lp_test_ideal_machine(LP_CORE_OOO),
                            .edits = 1 << LP_EDIT_IDEAL_FETCH};
    lp_scenario_set *set = lp_scenario_set_new(&baseline);
    lp_ini *ini;
    lp_error err;
    assert_ok(lp_ini_parse("test.ini", text, strlen(text), &ini, &err), &err);
    assert_ok(lp_scenario_set_add_file(set, ini, &err), &err);
    lp_ini_free(ini);
    return set;
}

static lp_answers *answer(const lp_test_flows *flows, const lp_scenario_set *set, unsigned lacking)
{
    lp_source *source = lp_test_source(flows, 1000);
    source->facts.holds &= ~lacking;
    lp_answers *answers;
    lp_error err;
    assert_ok(lp_answer_source(source, set, &(lp_graph_options){.threads = 1}, &answers, &err),
              &err);
    return answers;
}

static void speedup_counts_time_and_not_cycles(LP_UNUSED_STATE)
{
    lp_test_flows flows = two_chains();
    lp_scenario_set *set = set_of("[scenario slower clock]\ncore.frequency = 0.97\n"
                                  "[scenario both]\ncore.frequency = 0.5\nlatency.int_mul = 2\n");
    lp_answers *answers = answer(&flows, set, 0);
    assert_near(answers->items[1].speedup, 0.97, 1e-9);
    assert_near(answers->items[2].ipc / answers->items[0].ipc, MULTIPLY_CYCLES / 2.0, 0.01);
    assert_near(answers->items[2].speedup, 0.5 * MULTIPLY_CYCLES / 2, 0.01);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    lp_test_flows_free(&flows);
}

/* An iteration takes 3 cycles, 2 without multiplies, still 3 without adds, and without both, 1: the
 * multiplier's port. */
static void parallel_chains_pay_only_together(LP_UNUSED_STATE)
{
    lp_test_flows flows = two_chains();
    lp_scenario_set *causes = set_of("[scenario multiplies]\nlatency.int_mul = 1\n"
                                     "[scenario cache]\nl2.size = 2x\n"
                                     "[scenario adds]\nlatency.int_alu = 0\n"),
                    *combined;
    lp_error err;
    assert_ok(lp_combine_causes(causes, &combined, &err), &err);
    lp_answers *answers = answer(&flows, combined, LP_HOLDS_ADDRESSES);
    lp_interactions found;
    assert_ok(lp_interactions_of(answers, &found, &err), &err);
    assert_int_equal(found.count, 2); /* The input cannot inform the cache. */
    assert_string_equal(found.names[1], "adds");
    assert_near(found.pairs[0][0], ITERATIONS, 0.01);
    assert_true(found.pairs[1][1] < 0.01 * ITERATIONS);
    assert_near(found.pairs[0][1], ITERATIONS, 0.01);
    assert_near(found.shapley[0], 1.5 * ITERATIONS, 0.01);
    assert_near(found.shapley[1], 0.5 * ITERATIONS, 0.01);
    lp_answers_free(answers);
    lp_scenario_set_free(combined);
    lp_scenario_set_free(causes);
    lp_test_flows_free(&flows);
}

/* Two left gloves and a right one: only a pair is worth anything. */
static void shapley_shares_are_those_of_the_glove_game(LP_UNUSED_STATE)
{
    const double cycles[] = {100, 100, 100, 100, 100, 40, 40, 40};
    lp_interactions found = lp_interactions_from(cycles, 3);
    assert_near(found.total, 60, 1e-12);
    assert_near(found.shapley[0], 60.0 / 6, 1e-12);
    assert_near(found.shapley[1], 60.0 / 6, 1e-12);
    assert_near(found.shapley[2], 60.0 * 4 / 6, 1e-12);
}

static void a_question_that_the_input_cannot_inform_has_no_figures(LP_UNUSED_STATE)
{
    lp_test_flows flows = two_chains();
    lp_scenario_set *set =
        set_of("[scenario cache]\nl2.size = 2x\n[scenario rob]\ncore.rob = 2x\n"
               "[scenario guessed]\nl1d.model = statistical\ndram.latency = 2x\n");
    lp_answers *answers = answer(&flows, set, LP_HOLDS_ADDRESSES);
    assert_contains(answers->items[1].unanswerable, "l2.size needs data addresses");
    assert_int_equal(answers->items[1].figures.cycles, 0);
    assert_null(answers->items[2].unanswerable);
    assert_null(answers->items[3].unanswerable);
    assert_near(answers->items[2].figures.cycles, MULTIPLY_CYCLES * ITERATIONS, 0.01);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    lp_test_flows_free(&flows);
}

static void recorded_costs_stand_in_where_a_model_has_nothing_to_go_on(LP_UNUSED_STATE)
{
    const unsigned timed = LP_HOLDS_PROGRAM | LP_COLUMN_ACCESS_CYCLES;
    lp_scenario_set *set =
        set_of("[scenario cache]\nl2.size = 2x\n[scenario own]\nl1d.model = tags\n");
    lp_scenario *scenarios = set->scenarios.items;
    assert_false(lp_take_recorded_costs(&scenarios[0], timed, 0));
    assert_true(lp_take_recorded_costs(&scenarios[0], timed & ~LP_HOLDS_ADDRESSES, 0));
    assert_int_equal(scenarios[0].machine.l1d_model, LP_MODEL_RECORDED);
    assert_false(lp_take_recorded_costs(&scenarios[2], timed, timed));

    assert_true(lp_take_recorded_costs(&scenarios[1], timed, timed));
    char *why = lp_why_unanswerable(&scenarios[1], timed);
    assert_contains(why, "l2.size cannot change load latencies");
    free(why);
    lp_scenario_set_free(set);
}

static void prefetch_quality_follows_its_definitions(LP_UNUSED_STATE)
{
    lp_lane_result figures = {.late_prefetches[LP_L2] = 15};
    figures.counts.caches[LP_L2].prefetches = 100;
    figures.counts.caches[LP_L2].useful_prefetches = 60;
    figures.counts.caches[LP_L2].misses = 20;
    lp_prefetch_quality quality = lp_prefetch_quality_of(&figures, LP_L2);
    assert_near(quality.accuracy, 0.6, 1e-12);
    assert_near(quality.coverage, 0.75, 1e-12);
    assert_near(quality.lateness, 0.25, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speedup_counts_time_and_not_cycles),
        cmocka_unit_test(parallel_chains_pay_only_together),
        cmocka_unit_test(shapley_shares_are_those_of_the_glove_game),
        cmocka_unit_test(a_question_that_the_input_cannot_inform_has_no_figures),
        cmocka_unit_test(recorded_costs_stand_in_where_a_model_has_nothing_to_go_on),
        cmocka_unit_test(prefetch_quality_follows_its_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
