#include "costs/value_predictor.h"
#include "tests/costs/helpers.h"

static void each_level_that_is_there_adds_its_latency(LP_UNUSED_STATE)
{
    lp_machine machine = MACHINE("l1d.latency=4", "l2.latency=10", "llc.latency=30",
                                 "dram.latency=50ns", "core.frequency=4");
    assert_int_equal(lp_load_to_use(&machine, LP_LEVEL_L1), 4);
    assert_int_equal(lp_load_to_use(&machine, LP_LEVEL_LLC), 4 + 10 + 30);
    machine.l2_size = 0;
    assert_int_equal(lp_load_to_use(&machine, LP_LEVEL_DRAM), 4 + 30 + 50 * 4);
}

static void a_divider_is_never_held_past_its_latency(LP_UNUSED_STATE)
{
    static const uint32_t cases[][2] = {{0, 20}, {6, 6}, {25, 20}};
    lp_machine machine = MACHINE("latency.int_div=20");
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        machine.interval_int_div = cases[i][0];
        lp_model model;
        lp_model_compile(&(lp_scenario){.machine = machine}, &(lp_source_facts){0}, &model);
        const lp_op divide = {.latency_row = LP_OP_INT_DIV, .divider = LP_INT_DIVIDER};
        assert_int_equal(lp_divider_interval(model.weights, &divide, 0), cases[i][1]);
    }
}

static void shrunk_latencies_lose_nothing_to_rounding(LP_UNUSED_STATE)
{
    for (const uint32_t *cycles = (uint32_t[]){1, 3, 17, 5000000, 0}; *cycles; cycles++) {
        uint64_t total = 0, keep = 717;
        for (uint32_t earlier = 0; earlier < 3000; earlier++) {
            total += lp_shrink(*cycles, (uint32_t)keep, earlier);
            assert_int_equal(total, (earlier + 1) * keep * *cycles / LP_KEEP_ALL);
        }
    }
}

static void dram_times_follow_from_the_clock_and_the_bandwidth(LP_UNUSED_STATE)
{
    lp_machine machine = MACHINE("core.frequency=3", "dram.latency=40", "dram.row_hit_saving=30",
                                 "dram.channels=2", "dram.bandwidth=32");
    lp_dram dram = lp_dram_of(&machine);
    assert_int_equal(dram.latency, 120);
    assert_int_equal(dram.row_hit_saving, 60);
    assert_near(dram.line_cycles, 64.0 / 16 * 3, 1e-9);
}

static void power_of_two_strides_spread_over_all_banks(LP_UNUSED_STATE)
{
    enum { BANKS = 3 * 8, LINES = 1 << 20 };
    lp_machine machine = MACHINE("dram.channels=3", "dram.banks=8");
    lp_dram dram = lp_dram_of(&machine);
    for (unsigned shift = 0; shift <= 16; shift += 8) {
        unsigned uses[BANKS] = {0};
        for (uint64_t i = 0; i < LINES; i++) {
            lp_dram_place place = lp_dram_locate(&dram, i << shift);
            assert_int_equal(place.bank / dram.banks, place.channel);
            uses[place.bank]++;
        }
        for (int bank = 0; bank < BANKS; bank++)
            assert_near(uses[bank], (double)LINES / BANKS, 0.2);
    }
}

/* How many of 1000 loads, whose values grow by `step` and jump once half way, get `outcome`. */
static unsigned count_outcomes(lp_machine machine, uint64_t step, lp_value_outcome outcome)
{
    lp_value_predictor *predictor = lp_value_predictor_new(&machine);
    unsigned count = 0;
    for (uint64_t i = 0; i < 1000; i++)
        count +=
            lp_value_predictor_load(predictor, 0x1000, 0, i * step + (i >= 500), true) == outcome;
    lp_value_predictor_free(predictor);
    return count;
}

static void value_predictors_speak_once_they_are_confident(LP_UNUSED_STATE)
{
    enum { CONFIDENT = 15 };
    lp_machine last = MACHINE("value_predict.predictor=last_value");
    lp_machine stride = MACHINE("value_predict.predictor=stride");
    /* Each half opens with one unknown value, or two for a stride. */
    assert_int_equal(count_outcomes(last, 0, LP_VALUE_RIGHT), 1000 - 2 * (1 + CONFIDENT));
    assert_int_equal(count_outcomes(last, 0, LP_VALUE_WRONG), 1);
    assert_int_equal(count_outcomes(last, 8, LP_VALUE_NOT_PREDICTED), 1000);
    assert_int_equal(count_outcomes(stride, 8, LP_VALUE_RIGHT), 1000 - 2 * (2 + CONFIDENT));
    assert_int_equal(count_outcomes(MACHINE(NULL), 8, LP_VALUE_RIGHT), 1000);
    assert_near(count_outcomes(MACHINE("value_predict.share=30%"), 8, LP_VALUE_RIGHT), 300, 0.15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_level_that_is_there_adds_its_latency),
        cmocka_unit_test(a_divider_is_never_held_past_its_latency),
        cmocka_unit_test(shrunk_latencies_lose_nothing_to_rounding),
        cmocka_unit_test(dram_times_follow_from_the_clock_and_the_bandwidth),
        cmocka_unit_test(power_of_two_strides_spread_over_all_banks),
        cmocka_unit_test(value_predictors_speak_once_they_are_confident),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
