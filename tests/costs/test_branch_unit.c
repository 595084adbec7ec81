#include "costs/branch_unit.h"
#include "costs/return_stack.h"
#include "tests/costs/helpers.h"

enum { PC = 0x1000, TARGET = 0x800, LENGTH = 5 };

static lp_branch_unit *unit_of(lp_machine machine)
{
    lp_branch_unit *unit;
    lp_error err;
    assert_ok(lp_branch_unit_new(&machine, &unit, &err), &err);
    return unit;
}

static lp_branch_unit *predictor(const char *name)
{
    return unit_of(MACHINE(lp_test_format("branch.predictor=%s", name), "branch.size=64KiB"));
}

static lp_prediction decide(lp_branch_unit *unit, uint64_t pc, bool taken)
{
    lp_branch_site site = {pc, TARGET, LP_BRANCH_CONDITIONAL, LENGTH};
    return lp_branch_unit_resolve(unit, &site, taken ? LP_FLOW_TAKEN : 0,
                                  taken ? TARGET : pc + LENGTH);
}

static lp_prediction go(lp_branch_unit *unit, lp_branch_kind kind, uint64_t pc, uint64_t target)
{
    return lp_branch_unit_resolve(unit, &(lp_branch_site){pc, 0, kind, LENGTH}, LP_FLOW_TAKEN,
                                  target);
}

/* Mispredictions in the last 100 of 200 runs of a loop. */
static unsigned loop_misses(const char *name, unsigned trips)
{
    lp_branch_unit *unit = predictor(name);
    unsigned misses = 0;
    for (unsigned run = 0; run < 200; run++)
        for (unsigned trip = 1; trip <= trips; trip++)
            misses += decide(unit, PC, trip < trips).mispredicted && run >= 100;
    lp_branch_unit_free(unit);
    return misses;
}

static void each_predictor_learns_the_loops_that_its_history_covers(LP_UNUSED_STATE)
{
    assert_int_equal(loop_misses("bimodal", 10), 100);
    assert_int_equal(loop_misses("gshare", 10), 0);
    assert_int_equal(loop_misses("gshare", 100), 100);
    assert_int_equal(loop_misses("tage_sc_l", 100), 0);
    /* Longer than any history: only the loop predictor can count this far. */
    assert_int_equal(loop_misses("tage_sc_l", 3000), 0);
}

static double miss_rate(lp_branch_unit *unit, unsigned taken_percent)
{
    enum { BRANCHES = 100000 };
    uint64_t seed = 1, misses = 0;
    for (int i = 0; i < BRANCHES; i++)
        misses += decide(unit, PC, lp_test_random(&seed) % 100 < taken_percent).mispredicted;
    lp_branch_unit_free(unit);
    return (double)misses / BRANCHES;
}

static void a_random_branch_is_missed_about_as_often_as_it_goes_its_rarer_way(LP_UNUSED_STATE)
{
    assert_near(miss_rate(predictor("tage_sc_l"), 50), 0.5, 0.02);
    assert_near(miss_rate(predictor("tage_sc_l"), 80), 0.2, 0.08);
}

static void tage_finds_a_correlation_that_bimodal_cannot(LP_UNUSED_STATE)
{
    const char *const names[] = {"bimodal", "tage_sc_l"};
    unsigned misses[2] = {0};
    for (int i = 0; i < 2; i++) {
        lp_branch_unit *unit = predictor(names[i]);
        uint64_t seed = 2;
        for (int round = 0; round < 4000; round++) {
            bool coin = lp_test_random(&seed) & 1;
            decide(unit, PC, coin);
            for (uint64_t filler = 1; filler <= 30; filler++) decide(unit, PC + 16 * filler, false);
            misses[i] += decide(unit, 2 * PC, coin).mispredicted && round >= 2000;
        }
        lp_branch_unit_free(unit);
    }
    assert_near(misses[0], 1000, 0.1);
    assert_in_range(misses[1], 0, 20);
}

static void every_size_of_every_predictor_learns_a_constant_branch(LP_UNUSED_STATE)
{
    for (const char *const *name = LP_WORDS("bimodal", "gshare", "tage_sc_l"); *name; name++)
        for (const char *const *size = LP_WORDS("64", "100", "3KiB", "16MiB"); *size; size++) {
            lp_machine machine = MACHINE(lp_test_format("branch.predictor=%s", *name),
                                         lp_test_format("branch.size=%s", *size), "branch.btb=1",
                                         "branch.indirect=0", "branch.ras=1");
            assert_true(miss_rate(unit_of(machine), 0) < 0.001);
        }
}

static void predictors_without_tables_give_the_verdicts_asked_for(LP_UNUSED_STATE)
{
    assert_true(miss_rate(predictor("perfect"), 50) == 0);
    assert_near(
        miss_rate(unit_of(MACHINE("branch.predictor=statistical", "branch.accuracy=90%")), 0), 0.1,
        0.03);
    lp_branch_unit *unit = predictor("recorded");
    lp_branch_site site = {PC, TARGET, LP_BRANCH_CONDITIONAL, LENGTH};
    assert_false(lp_branch_unit_resolve(unit, &site, LP_FLOW_TAKEN, TARGET).mispredicted);
    lp_prediction wrong =
        lp_branch_unit_resolve(unit, &site, LP_FLOW_TAKEN | LP_FLOW_MISPREDICTED, TARGET);
    assert_true(wrong.mispredicted);
    assert_int_equal(wrong.next_pc, PC + LENGTH);
    lp_branch_unit_free(unit);
}

static void jumps_miss_the_btb_once_unless_they_overflow_it(LP_UNUSED_STATE)
{
    enum { ENTRIES = 8, ROUNDS = 10 };
    for (uint64_t jumps = ENTRIES; jumps <= ENTRIES + 1; jumps++) {
        lp_branch_unit *unit = unit_of(MACHINE("branch.predictor=gshare", "branch.btb=8"));
        unsigned misses = 0;
        for (uint64_t i = 0; i < ROUNDS * jumps; i++) {
            lp_prediction prediction = go(unit, LP_BRANCH_JUMP, PC + i % jumps * 16, TARGET);
            assert_false(prediction.mispredicted);
            misses += prediction.btb_miss;
        }
        assert_int_equal(misses, jumps == ENTRIES ? jumps : ROUNDS * jumps);
        lp_branch_unit_free(unit);
    }
}

static void a_repeating_sequence_of_targets_needs_the_indirect_predictor(LP_UNUSED_STATE)
{
    static const uint64_t targets[] = {0x100, 0x200, 0x100, 0x300, 0x100, 0x200, 0x400};
    for (int entries = 0; entries <= 1024; entries += 1024) {
        lp_branch_unit *unit = unit_of(
            MACHINE("branch.predictor=gshare", lp_test_format("branch.indirect=%d", entries)));
        assert_int_equal(go(unit, LP_BRANCH_INDIRECT_JUMP, PC, TARGET).next_pc, 0);
        unsigned misses = 0;
        for (size_t i = 0; i < 2000; i++) {
            uint64_t target = targets[i % LP_COUNT_OF(targets)];
            misses += go(unit, LP_BRANCH_INDIRECT_JUMP, PC, target).mispredicted && i >= 1000;
        }
        assert_int_equal(misses, entries ? 0 : 1000);
        lp_branch_unit_free(unit);
    }
}

static void returns_beyond_the_stacks_depth_are_mispredicted(LP_UNUSED_STATE)
{
    enum { DEPTH = 50, STACK = 32 };
    lp_branch_unit *unit = predictor("gshare");
    unsigned misses = 0;
    for (uint64_t call = 0; call < DEPTH; call++) go(unit, LP_BRANCH_CALL, PC + 16 * call, TARGET);
    for (uint64_t call = DEPTH; call-- > 0;)
        misses += go(unit, LP_BRANCH_RETURN, TARGET, PC + 16 * call + LENGTH).mispredicted;
    assert_int_equal(misses, DEPTH - STACK);
    lp_branch_unit_free(unit);
}

static void a_calls_length_is_learned_from_its_first_return(LP_UNUSED_STATE)
{
    for (const uint64_t *pc = (uint64_t[]){PC, 0xffffffff81000000, 0}; *pc; pc++) {
        lp_branch_unit *unit = predictor("gshare");
        for (int round = 0; round < 3; round++) {
            lp_branch_unit_resolve(unit, &(lp_branch_site){.pc = *pc, .kind = LP_BRANCH_CALL},
                                   LP_FLOW_TAKEN, TARGET);
            assert_int_equal(go(unit, LP_BRANCH_RETURN, TARGET, *pc + 7).mispredicted, round == 0);
        }
        lp_branch_unit_free(unit);
    }
}

static void each_repair_restores_what_it_says(LP_UNUSED_STATE)
{
    static const uint64_t expected[][2] = {
        [LP_REPAIR_NONE] = {9, 8}, [LP_REPAIR_TOP] = {2, 7}, [LP_REPAIR_FULL] = {2, 1}};
    for (lp_ras_repair repair = LP_REPAIR_NONE; repair <= LP_REPAIR_FULL; repair++) {
        lp_return_stack stack = lp_return_stack_new(4);
        lp_return_stack_push(&stack, 1);
        lp_return_stack_push(&stack, 2);
        lp_return_stack_checkpoint(&stack);
        lp_return_stack_pop(&stack);
        lp_return_stack_pop(&stack);
        for (uint64_t pc = 7; pc <= 9; pc++) lp_return_stack_push(&stack, pc);
        lp_return_stack_repair(&stack, repair);
        assert_int_equal(lp_return_stack_pop(&stack), expected[repair][0]);
        assert_int_equal(lp_return_stack_pop(&stack), expected[repair][1]);
        lp_return_stack_free(&stack);
    }
}

static lp_branch_site random_site(uint64_t *seed)
{
    uint64_t number = lp_test_random(seed) % 24;
    lp_branch_kind kind = number % 2 ? LP_BRANCH_CONDITIONAL : 1 + number / 2 % LP_BRANCH_RETURN;
    return (lp_branch_site){PC + 16 * number, TARGET, kind, LENGTH};
}

static void wrong_paths_of_any_length_leave_no_trace(LP_UNUSED_STATE)
{
    static const char *const kinds[][2] = {{"gshare", "ittage"},
                                           {"tage_sc_l", "ittage"},
                                           {"statistical", "ittage"},
                                           {"ltage:delay=7", "gem5"},
                                           {"tournament", "gem5"},
                                           {"hashed_perceptron", "basic_btb"},
                                           {"champsim_gshare", "basic_btb"}};
    for (size_t kind = 0; kind < LP_COUNT_OF(kinds); kind++) {
        lp_machine machine =
            MACHINE(lp_test_format("branch.predictor=%s", kinds[kind][0]), "branch.size=64KiB",
                    lp_test_format("branch.targets=%s", kinds[kind][1]));
        lp_branch_unit *plain = unit_of(machine), *wandering = unit_of(machine);
        uint64_t seed = 3, wrong_seed = 4;
        for (unsigned i = 0; i < 20000; i++) {
            /* The program repeats itself, so that long histories matter. */
            if (i % 500 == 0) seed = 3;
            lp_branch_site site = random_site(&seed);
            unsigned flags = (lp_test_random(&seed) & 1) ^ (lp_test_random(&wrong_seed) % 50 == 0);
            uint64_t next_pc = TARGET + lp_test_random(&seed) % 3;
            lp_prediction a = lp_branch_unit_resolve(plain, &site, flags, next_pc);
            lp_prediction b = lp_branch_unit_resolve(wandering, &site, flags, next_pc);
            assert_true(a.next_pc == b.next_pc && a.mispredicted == b.mispredicted &&
                        a.btb_miss == b.btb_miss && a.low_confidence == b.low_confidence);
            if (!b.mispredicted) continue;
            lp_branch_unit_enter_wrong_path(wandering);
            for (unsigned left = i % 100 ? i % 7 : 5000; left > 0; left--) {
                site = random_site(&wrong_seed);
                lp_branch_unit_speculate(wandering, &site);
            }
            lp_branch_unit_leave_wrong_path(wandering, LP_REPAIR_FULL);
        }
        lp_branch_unit_free(plain);
        lp_branch_unit_free(wandering);
    }
}

static void a_wrong_path_goes_on_from_the_history_as_predicted(LP_UNUSED_STATE)
{
    lp_branch_unit *unit = predictor("gshare");
    for (int i = 0; i < 300; i++) decide(unit, PC, i % 3 == 0);
    assert_true(decide(unit, PC, false).mispredicted);
    lp_branch_unit_enter_wrong_path(unit);
    lp_branch_site site = {PC, TARGET, LP_BRANCH_CONDITIONAL, LENGTH};
    for (int i = 1; i < 30; i++)
        assert_int_equal(lp_branch_unit_speculate(unit, &site).taken, i % 3 == 0);
    lp_branch_unit_leave_wrong_path(unit, LP_REPAIR_FULL);
    lp_branch_unit_free(unit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_predictor_learns_the_loops_that_its_history_covers),
        cmocka_unit_test(a_random_branch_is_missed_about_as_often_as_it_goes_its_rarer_way),
        cmocka_unit_test(tage_finds_a_correlation_that_bimodal_cannot),
        cmocka_unit_test(every_size_of_every_predictor_learns_a_constant_branch),
        cmocka_unit_test(predictors_without_tables_give_the_verdicts_asked_for),
        cmocka_unit_test(jumps_miss_the_btb_once_unless_they_overflow_it),
        cmocka_unit_test(a_repeating_sequence_of_targets_needs_the_indirect_predictor),
        cmocka_unit_test(returns_beyond_the_stacks_depth_are_mispredicted),
        cmocka_unit_test(a_calls_length_is_learned_from_its_first_return),
        cmocka_unit_test(each_repair_restores_what_it_says),
        cmocka_unit_test(wrong_paths_of_any_length_leave_no_trace),
        cmocka_unit_test(a_wrong_path_goes_on_from_the_history_as_predicted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
