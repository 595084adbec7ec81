/* `longpole why` on recordings of programs/planted.c. */
#include "engine/why/why.h"
#include "mfir/input.h"
#include "tests/engine/why/planted.h"
#include <string.h>

static const char *keys_of(json_t *why, size_t finding)
{
    return strchr(lp_test_string(why, lp_test_format("findings.%zu.scenario", finding)), '\n');
}

static void assert_has_fixes_of_its_own_that_gain(json_t *why, size_t finding)
{
    json_t *fixes = lp_test_at(why, lp_test_format("findings.%zu.fixes", finding));
    assert_true(json_array_size(fixes) > 0);
    for (size_t i = 0; i < json_array_size(fixes); i++)
        assert_true(lp_test_number(json_array_get(fixes, i), "speedup") > 1);
    for (size_t i = 0; i < finding; i++)
        assert_string_not_equal(keys_of(why, i), keys_of(why, finding));
}

static json_t *assert_first_finding(const char *name, const char *setting, const char *kind)
{
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", record(name, setting));
    assert_string_equal(lp_test_string(why, "findings.0.kind"), kind);
    assert_contains(lp_test_string(why, "findings.0.file"), "planted");
    assert_int_equal(lp_test_number(why, "findings.0.line"), marked_line(name));
    assert_true(lp_test_number(why, "findings.0.speedup") > 1.2);
    double sum = 0, last = lp_test_number(why, "cycles");
    for (size_t i = 0; i < json_array_size(lp_test_at(why, "findings")); i++) {
        assert_has_fixes_of_its_own_that_gain(why, i);
        double cycles = lp_test_number(why, lp_test_format("findings.%zu.cycles", i));
        assert_true(cycles <= last);
        sum += last = cycles;
    }
    assert_true(sum <= lp_test_number(why, "cycles"));
    return why;
}

static bool has_finding(json_t *why, const char *kind)
{
    for (size_t i = 0; i < json_array_size(lp_test_at(why, "findings")); i++)
        if (strcmp(lp_test_string(why, lp_test_format("findings.%zu.kind", i)), kind) == 0)
            return true;
    return false;
}

static json_t *unprojected(const char *name, const char *setting)
{
    return LP_LONGPOLE_JSON("why", "--no-projection", "--format", "json", record(name, setting));
}

static void a_pointer_chase_is_found_on_either_kind_of_core(LP_UNUSED_STATE)
{
    json_t *why = assert_first_finding("chase", USUAL, "pointer_chase");
    assert_string_equal(lp_test_string(why, "findings.0.function"), "chase");
    assert_first_finding("chase", IN_ORDER, "pointer_chase");
}

static void an_unpredictable_branch_is_found_with_what_its_wrong_path_does(LP_UNUSED_STATE)
{
    json_t *why = assert_first_finding("branch", USUAL, "branch");
    assert_string_equal(lp_test_string(why, "findings.0.merged.0"), "bursts");
    assert_string_equal(lp_test_string(why, "findings.0.merged.1"), "wrong_path_work");
    assert_string_equal(lp_test_string(why, "findings.0.fixes.0.by"), "programmer");
    /* Throttling is worth a try here, and gains nothing. */
    assert_false(has_finding(why, "wrong_path_iq"));
    assert_true(has_finding(unprojected("branch", USUAL), "wrong_path_iq"));
    assert_int_equal(lp_test_number(why, "studies.squashes.branches.0.line"),
                     marked_line("branch"));
    json_t *counted = LP_LONGPOLE_JSON(
        "sql", "--format", "json", record("branch", USUAL),
        "SELECT (SELECT count(*) FROM flows WHERE squashed IS NOT NULL) AS squashed, "
        "(SELECT sum(mispredicted) FROM flows WHERE NOT wrong_path) AS mispredictions, "
        "(SELECT sum(released - acquired) FROM tenancies JOIN flows ON id = flow "
        " WHERE resource = 'iq' AND wrong_path) AS entry_cycles");
    assert_int_equal(lp_test_number(why, "studies.squashes.squashed"),
                     lp_test_number(counted, "0.squashed"));
    assert_int_equal(lp_test_number(why, "studies.squashes.mispredictions"),
                     lp_test_number(counted, "0.mispredictions"));
    assert_int_equal(lp_test_number(why, "studies.issue_queue.wrong_path_entry_cycles"),
                     lp_test_number(counted, "0.entry_cycles"));
}

static void a_divide_chain_is_found(LP_UNUSED_STATE)
{
    assert_first_finding("divide", USUAL, "divide");
}

/* Each iteration takes one entry, first come first served. */
static void
mshr_exhaustion_is_found_behind_iterations_as_far_away_as_there_are_entries(LP_UNUSED_STATE)
{
    json_t *why = assert_first_finding("mshr", "l1d.mshrs=8", "mshr");
    assert_string_equal(lp_test_string(why, "studies.mshrs.resource"), "l1d_mshr");
    assert_near(lp_test_number(why, "studies.mshrs.iterations_apart"), 8, 0.1);
    assert_near(lp_test_number(why, "studies.mshrs.entry_cycles"),
                8 * lp_test_number(why, "cycles"), 0.02);
}

static void the_worst_stall_of_a_missing_store_can_be_asked_for_by_its_flow(LP_UNUSED_STATE)
{
    json_t *why = assert_first_finding("scatter", "l1d.mshrs=4", "mshr");
    json_t *chain = LP_LONGPOLE_JSON(
        "why", "--flow", lp_test_format("%.0f", lp_test_number(why, "findings.0.chain.flow")),
        "--symptom", lp_test_string(why, "findings.0.chain.symptom"), "--format", "json",
        record("scatter", "l1d.mshrs=4"));
    assert_int_equal(lp_test_number(chain, "line"), marked_line("scatter"));
    assert_true(lp_test_number(chain, "cycles") >= lp_test_number(why, "findings.0.chain.cycles"));
}

static void no_more_mshrs_are_in_use_than_there_are(LP_UNUSED_STATE)
{
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", record("scatter", "l1d.mshrs=4"));
    assert_true(lp_test_number(why, "studies.mshrs.entry_cycles") <=
                4 * lp_test_number(why, "cycles"));
}

static void a_load_is_found_only_if_it_is_wider_than_the_store_before_it(LP_UNUSED_STATE)
{
    assert_first_finding("forwarding", USUAL, "forwarding");
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", record("forwarded", USUAL));
    assert_false(has_finding(why, "forwarding"));
}

static void wrong_path_loads_that_hold_mshrs_are_found(LP_UNUSED_STATE)
{
    assert_true(has_finding(unprojected("squander", "l1d.mshrs=2"), "wrong_path_mshr"));
}

static void return_stack_corruption_is_found_unless_the_stack_is_repaired(LP_UNUSED_STATE)
{
    json_t *why = assert_first_finding("return_stack", "branch.ras_repair=none", "return_stack");
    assert_true(lp_test_number(why, "studies.squashes.cascades") > 0);
    why = LP_LONGPOLE_JSON("why", "--format", "json",
                           record("return_stack", "branch.ras_repair=full"));
    assert_false(has_finding(why, "return_stack"));
}

static void an_instruction_cache_overflow_is_found(LP_UNUSED_STATE)
{
    assert_first_finding("icache", "l2.size=80KiB", "icache");
}

static void a_loop_that_never_stalls_has_its_limit_found(LP_UNUSED_STATE)
{
    static const char *const limits[] = {"chain", "port", "taken_branches", "width"};
    for (size_t i = 0; i < LP_COUNT_OF(limits); i++)
        assert_first_finding(limits[i], USUAL, limits[i]);
}

/* Six multiplies share one port, and each waits 3 cycles for itself: 6 cycles a round, and 3 with
 * two ports. */
static void a_fix_gains_what_arithmetic_says(LP_UNUSED_STATE)
{
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", record("port", USUAL));
    assert_contains(lp_test_string(why, "findings.0.fixes.1.scenario"), "units.int_mul = 2x");
    assert_near(lp_test_number(why, "findings.0.fixes.1.speedup"), 6.0 / 3, 0.02);
}

static void lines_that_one_fix_cures_make_one_finding(LP_UNUSED_STATE)
{
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", record("scan", "l1d.mshrs=4"));
    assert_string_equal(lp_test_string(why, "findings.0.kind"), "mshr");
    assert_int_equal(lp_test_number(why, "findings.0.place_count"), 2);
    assert_contains(lp_test_string(why, "findings.0.fixes.1.scenario"), ", line:planted.c:");
    for (size_t i = 0; i < json_array_size(lp_test_at(why, "findings")); i++)
        assert_has_fixes_of_its_own_that_gain(why, i);
}

static void starting_up_raises_no_finding(LP_UNUSED_STATE)
{
    const char *recording = lp_test_path("empty.mfir");
    const char *empty = lp_test_compile("empty", "int main(void) { return 0; }\n", "");
    assert_exits(LP_LONGPOLE("record", "-o", recording, "--", empty), 0);
    const char *report = assert_exits(LP_LONGPOLE("why", recording), 0).out;
    assert_contains(report, "are start-up");
    assert_contains(report, "No findings");
}

static void the_simulator_bears_out_the_scenario_of_a_finding(LP_UNUSED_STATE)
{
    const char *recording = record("divide", USUAL);
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
    const char *scenario = lp_test_write("fix.ini", lp_test_string(why, "findings.0.scenario"));
    json_t *tried =
        LP_LONGPOLE_JSON("whatif", "--verify", "-s", scenario, "--format", "json", recording);
    assert_near(lp_test_number(why, "findings.0.speedup"),
                lp_test_number(tried, "scenarios.0.verified.cycles") /
                    lp_test_number(tried, "scenarios.1.verified.cycles"),
                0.02);
}

static void assert_sums_to_its_stall(const lp_chain *chain)
{
    int64_t at = chain->end;
    for (size_t i = 0; i < chain->segments.count; i++) {
        const lp_segment *segment = &chain->segments.items[i];
        assert_int_equal(segment->end, at);
        assert_true(segment->begin < segment->end);
        /* The sum would be trivial if what is left over went to no cause. */
        assert_int_not_equal(segment->cause, LP_CAUSE_UNKNOWN);
        at = segment->begin;
    }
    assert_int_equal(at, chain->begin);
}

static void assert_chains_sum(lp_timed *timed, uint64_t *seed)
{
    lp_error err;
    lp_chain chain;
    const lp_timed_facts *facts = lp_timed_facts_of(timed);
    for (int i = 0; i < 12; i++) {
        lp_timed_flow flow;
        do {
            int64_t id = (int64_t)(lp_test_random(seed) % (uint64_t)facts->flow_count) + 1;
            assert_ok(lp_timed_flow_at(timed, id, &flow, &err), &err);
        } while (!lp_present(flow.at[LP_AT_COMMIT]) || !lp_present(flow.at[LP_AT_ISSUE]));
        const int symptoms[] = {LP_SEEN_ROB_DRAIN, LP_SEEN_OPERAND_WAIT, -1};
        const int64_t stalls[] = {flow.at[LP_AT_COMMIT] - flow.at[LP_AT_COMPLETE],
                                  flow.at[LP_AT_ISSUE] - flow.at[LP_AT_DISPATCH]};
        lp_chain_seed from = {flow.id, LP_ABSENT, LP_ABSENT, symptoms[i % 3]};
        assert_ok(lp_chain_trace(timed, from, &chain, &err), &err);
        if (i % 3 < 2) assert_int_equal(chain.end - chain.begin, stalls[i % 3]);
        assert_sums_to_its_stall(&chain);
        lp_chain_release(&chain);
    }
    for (int symptom = 0; symptom < LP_SEEN_COUNT; symptom++) {
        lp_chain_seed from = {LP_ABSENT, LP_ABSENT, LP_ABSENT, symptom};
        if (lp_chain_trace(timed, from, &chain, &err) != LP_OK) continue;
        assert_sums_to_its_stall(&chain);
        lp_chain_release(&chain);
    }
}

static void segments_sum_to_their_stall_and_patterns_to_the_whole_run(LP_UNUSED_STATE)
{
    const char *const recordings[] = {record("chase", IN_ORDER), record("mshr", "l1d.mshrs=8"),
                                      record("return_stack", "branch.ras_repair=none"),
                                      record("icache", "l2.size=80KiB")};
    uint64_t seed = 1;
    for (size_t i = 0; i < LP_COUNT_OF(recordings); i++) {
        lp_error err;
        lp_mfir_file *file;
        lp_timed *timed;
        lp_why *why;
        assert_ok(lp_mfir_open(recordings[i], &file, &err), &err);
        assert_ok(lp_timed_open(file, &timed, &err), &err);
        assert_chains_sum(timed, &seed);
        assert_ok(lp_why_find(timed, &why, &err), &err);
        int64_t sum = 0;
        for (size_t j = 0; j < why->patterns.count; j++) {
            sum += why->patterns.items[j].cycles;
            assert_int_equal(why->patterns.items[j].by_cause[LP_CAUSE_UNKNOWN], 0);
        }
        assert_int_equal(sum, why->cycles);
        lp_why_free(why);
        lp_timed_close(timed);
        lp_mfir_close(file);
    }
}

static void a_pc_and_a_cycle_lead_to_the_planted_load(LP_UNUSED_STATE)
{
    const char *recording = record("chase", USUAL);
    json_t *chain = LP_LONGPOLE_JSON("why", "--cycle", "100000", "--format", "json", recording);
    assert_true(lp_test_number(chain, "begin") < 100000 && lp_test_number(chain, "end") >= 100000);
    assert_int_equal(lp_test_number(chain, "line"), marked_line("chase"));
    chain = LP_LONGPOLE_JSON("why", "--pc", lp_test_string(chain, "pc"), "--symptom",
                             "data_cache_stall", "--format", "json", recording);
    json_t *longest = LP_LONGPOLE_JSON("sql", "--format", "json", recording,
                                       "SELECT max(completed - issued) AS cycles FROM flows");
    assert_int_equal(lp_test_number(chain, "cycles"), lp_test_number(longest, "0.cycles"));
}

static void a_place_is_told_without_template_arguments_or_parameters(LP_UNUSED_STATE)
{
    lp_spot spot = {0x1000, "nop", "void ns::sort<int>(int*, int*)", "/src/sort.h", 7};
    assert_string_equal(lp_test_keep(lp_spot_text(&spot)), "ns::sort (sort.h:7)");
}

static void a_string_instruction_counts_once(LP_UNUSED_STATE)
{
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", record("strings", USUAL));
    assert_int_equal(lp_test_number(why, "instructions"), 20000);
}

static void a_gap_in_fetch_is_no_wait_for_a_port_in_a_log_without_dispatch(LP_UNUSED_STATE)
{
    const char *log = "Kanata\t0004\nC=\t0\n";
    for (int id = 0; id < 100; id++)
        log = lp_test_format("%sI\t%d\t%d\t0\nL\t%d\t0\t00000400: nop\nS\t%d\t0\tF\nC\t1\n"
                             "S\t%d\t0\tE\nC\t1\nS\t%d\t0\tW\nC\t1\nR\t%d\t%d\t0\n",
                             log, id, id, id, id, id, id, id, id);
    const char *report = assert_exits(LP_LONGPOLE("why", lp_test_write("gaps.log", log)), 0).out;
    assert_contains(report, "100 instructions");
    assert_null(strstr(report, "port"));
}

static void a_seed_that_names_nothing_is_refused(LP_UNUSED_STATE)
{
    const char *recording = record("clean", USUAL);
    assert_contains(assert_exits(LP_LONGPOLE("why", "--flow", "9M", recording), 1).err,
                    "has no flow 9000000");
    assert_contains(assert_exits(LP_LONGPOLE("why", "--cycle", "1G", recording), 1).err,
                    "runs from cycle 0");
    assert_contains(assert_exits(LP_LONGPOLE("why", "--pc", "0x12", recording), 1).err, "0x12");
    assert_contains(assert_exits(LP_LONGPOLE("why", "--symptom", "slow", recording), 2).err,
                    "rob_drain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointer_chase_is_found_on_either_kind_of_core),
        cmocka_unit_test(an_unpredictable_branch_is_found_with_what_its_wrong_path_does),
        cmocka_unit_test(a_divide_chain_is_found),
        cmocka_unit_test(
            mshr_exhaustion_is_found_behind_iterations_as_far_away_as_there_are_entries),
        cmocka_unit_test(the_worst_stall_of_a_missing_store_can_be_asked_for_by_its_flow),
        cmocka_unit_test(no_more_mshrs_are_in_use_than_there_are),
        cmocka_unit_test(a_load_is_found_only_if_it_is_wider_than_the_store_before_it),
        cmocka_unit_test(wrong_path_loads_that_hold_mshrs_are_found),
        cmocka_unit_test(return_stack_corruption_is_found_unless_the_stack_is_repaired),
        cmocka_unit_test(an_instruction_cache_overflow_is_found),
        cmocka_unit_test(a_loop_that_never_stalls_has_its_limit_found),
        cmocka_unit_test(a_fix_gains_what_arithmetic_says),
        cmocka_unit_test(lines_that_one_fix_cures_make_one_finding),
        cmocka_unit_test(starting_up_raises_no_finding),
        cmocka_unit_test(the_simulator_bears_out_the_scenario_of_a_finding),
        cmocka_unit_test(segments_sum_to_their_stall_and_patterns_to_the_whole_run),
        cmocka_unit_test(a_pc_and_a_cycle_lead_to_the_planted_load),
        cmocka_unit_test(a_place_is_told_without_template_arguments_or_parameters),
        cmocka_unit_test(a_string_instruction_counts_once),
        cmocka_unit_test(a_gap_in_fetch_is_no_wait_for_a_port_in_a_log_without_dispatch),
        cmocka_unit_test(a_seed_that_names_nothing_is_refused)};
    return cmocka_run_group_tests(tests, build_program, NULL);
}
