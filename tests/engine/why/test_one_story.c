/* `run`, `why`, `tma`, `rank` and the page blame the same cause, and for what its fix would save.
 */
#include "base/alloc.h"
#include "tests/engine/why/planted.h"
#include <math.h>
#include <string.h>

#define IDEALS \
    "[scenario speculation]\nedit = ideal_branch\n[scenario memory]\nedit = ideal_memory\n" \
    "[scenario both]\nedit = ideal_branch, ideal_memory\n"

static void assert_between(double share, double one, double other)
{
    const double slack = 0.02;
    print_message("%.3f, between %.3f and %.3f\n", share, one, other);
    assert_true(share >= fmin(one, other) - slack && share <= fmax(one, other) + slack);
}

/* The simulator is the judge, and reattribution never asks it. */
static void speculation_and_memory_get_what_their_fixes_save(LP_UNUSED_STATE)
{
    static const char *const names[] = {"scan", "squander", "branch", "bubbles", "renamed"};
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        const char *recording = record(names[i], USUAL);
        json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", recording);
        json_t *fixed =
            LP_LONGPOLE_JSON("whatif", "--verify", "-s", lp_test_write("ideals.ini", IDEALS),
                             "--format", "json", recording);
        double time[4];
        for (size_t lane = 0; lane < LP_COUNT_OF(time); lane++)
            time[lane] =
                lp_test_number(fixed, lp_test_format("scenarios.%zu.verified.cycles", lane)) /
                lp_test_number(fixed, "scenarios.0.verified.cycles");
        const double slots = lp_test_number(tma, "slots");
        assert_between(lp_test_number(tma, "reattributed.bad_speculation") / slots, 1 - time[1],
                       time[2] - time[3]);
        assert_between(lp_test_number(tma, "reattributed_level2.memory_bound") / slots, 1 - time[2],
                       time[1] - time[3]);
    }
}

static void what_a_wrong_path_held_behind_a_miss_is_told_and_not_blamed(LP_UNUSED_STATE)
{
    const char *recording = record("scan", USUAL);
    json_t *const analyses[] = {
        LP_LONGPOLE_JSON("tma", "--format", "json", recording),
        LP_LONGPOLE_JSON("tma", "--no-projection", "--format", "json", recording)};
    for (size_t i = 0; i < LP_COUNT_OF(analyses); i++) {
        const double half = lp_test_number(analyses[i], "slots") / 2;
        assert_true(lp_test_number(analyses[i], "wrong_path_held") > half);
        assert_true(lp_test_number(analyses[i], "reattributed_level2.memory_bound") > half);
    }
    assert_contains(assert_exits(LP_LONGPOLE("tma", recording), 0).out, "Microflow's estimate");
}

static const char *largest_of(json_t *object, const char *but)
{
    const char *key, *largest = NULL;
    json_t *value;
    json_object_foreach(object, key, value) if (strcmp(key, but) != 0 &&
                                                (!largest || json_number_value(value) >
                                                                 lp_test_number(object, largest)))
        largest = key;
    return largest;
}

static const char *top_cause(json_t *analysis)
{
    const char *first = lp_test_string(analysis, "causes.0.name");
    return strcmp(first, "retiring") != 0 ? first : lp_test_string(analysis, "causes.1.name");
}

static void every_command_names_the_same_top_cause(LP_UNUSED_STATE)
{
    static const struct {
        const char *name, *kinds, *finding, *cause, *level2;
    } stories[] = {{"scan", "dram mshr", "mshr", "memory_bound", "memory_bound"},
                   {"branch", "mispredict", "branch", "branch_mispredicts", "branch_mispredicts"},
                   {"chain", "fp", "chain", "execution_latency", "core_bound"},
                   {"taken_branches", "taken_branch bubble", "taken_branches", "taken_branches",
                    "fetch_bandwidth"}};
    for (size_t i = 0; i < LP_COUNT_OF(stories); i++) {
        const char *recording = record(stories[i].name, USUAL), *path = lp_test_path("page.json");
        json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
        json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", recording);
        assert_exits(LP_LONGPOLE("report", "-s", "none", "--format", "json", "-o", path, recording),
                     0);
        json_t *page = lp_test_json(lp_test_read(path, NULL));
        assert_contains(stories[i].kinds,
                        largest_of(lp_test_at(page, "whatif.scenarios.0.critical_path"), ""));
        assert_string_equal(lp_test_string(why, "findings.0.kind"), stories[i].finding);
        assert_string_equal(top_cause(why), stories[i].cause);
        assert_string_equal(largest_of(lp_test_at(tma, "reattributed_level2"), "light_operations"),
                            stories[i].level2);
        assert_true(
            json_equal(lp_test_at(why, "causes.0.share"), lp_test_at(tma, "causes.0.share")));
        assert_true(json_equal(lp_test_at(page, "tma.causes"), lp_test_at(tma, "causes")));
        assert_true(json_equal(lp_test_at(page, "tma.reattributed_level3"),
                               lp_test_at(tma, "reattributed_level3")));
        assert_string_equal(lp_test_string(page, "why.findings.0.kind"), stories[i].finding);
    }
}

static void a_penalty_is_found_at_its_line_and_its_leaf_has_the_gain(LP_UNUSED_STATE)
{
    static const char *const stories[][2] = {{"denormal", "serializing"},
                                             {"serializing", "serializing"},
                                             {"alias", "l1_bound"},
                                             {"split", "l1_bound"},
                                             {"forwarding", "l1_bound"}};
#ifndef __x86_64__
    skip(); /* The penalties are those of an x86 core. */
#endif
    for (size_t i = 0; i < LP_COUNT_OF(stories); i++) {
        const char *name = stories[i][0], *leaf = stories[i][1];
        const char *recording = record(name, "core.conflict_penalty=16");
        json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
        json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", recording);
        assert_string_equal(lp_test_string(why, "findings.0.kind"), name);
        assert_int_equal(lp_test_number(why, "findings.0.line"), marked_line(name));
        assert_true(lp_test_number(why, "findings.0.speedup") > 2);
        assert_string_equal(largest_of(lp_test_at(tma, "reattributed_level3"), ""), leaf);
        assert_true(lp_test_number(tma, lp_test_format("speedups.%s", leaf)) > 2);
    }
}

static void rank_says_that_it_takes_no_edits(LP_UNUSED_STATE)
{
    assert_contains(
        assert_exits(LP_LONGPOLE("rank", "--set", "edit=ideal_branch", record("chain", USUAL)), 1)
            .err,
        "whatif -s");
}

static void run_gives_the_top_cause_the_same_gain(LP_UNUSED_STATE)
{
    json_t *run = LP_LONGPOLE_JSON("run", "-s", lp_test_write("ideals.ini", IDEALS), SMALL_CACHES,
                                   "--stop", "--start-at", "scan", "--warmup", "20k", "--count",
                                   "20k", "--format", "json", "--", planted_program(), "scan");
    assert_contains("dram mshr", largest_of(lp_test_at(run, "scenarios.0.critical_path"), ""));
    json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", record("scan", USUAL));
    assert_string_equal(top_cause(tma), "memory_bound");
    assert_near(lp_test_number(tma, "causes.0.speedup"), lp_test_number(run, "scenarios.2.speedup"),
                0.05);
}

static json_t *fix_with(json_t *why, const char *words)
{
    json_t *fixes = lp_test_at(why, "findings.0.fixes");
    for (size_t i = 0; i < json_array_size(fixes); i++)
        if (strstr(lp_test_string(json_array_get(fixes, i), "action"), words))
            return json_array_get(fixes, i);
    fail_msg("no fix says to %s", words);
    return NULL;
}

static void a_programmers_fix_is_a_scenario_whose_gain_the_simulator_bears_out(LP_UNUSED_STATE)
{
    static const struct {
        const char *name, *action, *keys;
    } fixes[] = {{"chase", "prefetch", "edit = prefetch"},
                 {"chain", "break this chain", "from = line:"},
                 {"branch", "make this branch predictable", "edit = ideal_branch"}};
    for (size_t i = 0; i < LP_COUNT_OF(fixes); i++) {
        const char *recording = record(fixes[i].name, USUAL);
        json_t *fix =
            fix_with(LP_LONGPOLE_JSON("why", "--format", "json", recording), fixes[i].action);
        assert_string_equal(lp_test_string(fix, "by"), "programmer");
        assert_contains(lp_test_string(fix, "scenario"), fixes[i].keys);
        json_t *tried =
            LP_LONGPOLE_JSON("whatif", "--verify", "--quick", "--format", "json", "-s",
                             lp_test_write("fix.ini", lp_test_string(fix, "scenario")), recording);
        const double simulated = lp_test_number(tried, "scenarios.0.verified.cycles") /
                                 lp_test_number(tried, "scenarios.1.verified.cycles");
        assert_true(simulated > 2);
        assert_near(lp_test_number(fix, "speedup"), simulated, 0.05);
    }
}

static void another_machine_does_not_speak_for_a_recording(LP_UNUSED_STATE)
{
    json_t *tma = LP_LONGPOLE_JSON("tma", "--set", "core.width=1", "--format", "json",
                                   record("width", USUAL));
    assert_true(json_is_null(lp_test_at(tma, "causes")));
    assert_contains(lp_test_string(tma, "causes_unknown"), "where the recording has");
}

static void rank_finds_a_divide_and_a_chain(LP_UNUSED_STATE)
{
    static const char *const names[] = {"divide", "chain"};
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        json_t *rank = LP_LONGPOLE_JSON("rank", "--format", "json", record(names[i], USUAL));
        assert_string_equal(lp_test_string(rank, "places.0.kind"), names[i]);
        assert_int_equal(lp_test_number(rank, "places.0.line"), marked_line(names[i]));
        assert_true(lp_test_number(rank, "places.0.speedup") > 2);
    }
}

static void the_first_finding_is_at_the_line_that_a_programmer_went_on_to_fix(LP_UNUSED_STATE)
{
    static const char *const names[] = {"branchless", "divide", "interchange", "reduce"};
#ifndef __x86_64__
    skip(); /* One of them includes immintrin.h. */
#endif
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        const char *source =
            lp_test_read(lp_test_shared(lp_test_format("cases/pairs/%s.c", names[i])), NULL);
        const char *recording = lp_test_path("pair.mfir");
        assert_exits(LP_LONGPOLE("record", "--start-at", "kernel", "--warmup", "20k", "--count",
                                 "20k", "--stop", "-o", recording, "--",
                                 lp_test_compile(names[i], source, "")),
                     0);
        json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
        assert_int_equal(lp_test_number(why, "findings.0.line"), line_with_mark(source, "HOT"));
        assert_true(lp_test_number(why, "findings.0.speedup") > 1.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speculation_and_memory_get_what_their_fixes_save),
        cmocka_unit_test(what_a_wrong_path_held_behind_a_miss_is_told_and_not_blamed),
        cmocka_unit_test(every_command_names_the_same_top_cause),
        cmocka_unit_test(a_penalty_is_found_at_its_line_and_its_leaf_has_the_gain),
        cmocka_unit_test(rank_says_that_it_takes_no_edits),
        cmocka_unit_test(run_gives_the_top_cause_the_same_gain),
        cmocka_unit_test(a_programmers_fix_is_a_scenario_whose_gain_the_simulator_bears_out),
        cmocka_unit_test(another_machine_does_not_speak_for_a_recording),
        cmocka_unit_test(rank_finds_a_divide_and_a_chain),
        cmocka_unit_test(the_first_finding_is_at_the_line_that_a_programmer_went_on_to_fix)};
    return cmocka_run_group_tests(tests, build_program, NULL);
}
