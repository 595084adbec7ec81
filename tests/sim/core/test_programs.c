/* `longpole sim` and `longpole record` on real programs. */
#include "mfir/file.h"
#include "mfir/writer.h"
#include "tests/support/process.h"

#define SEARCH LP_BUILD_DIR "/examples/search"

/* Runs a line of sh natively, and with `$RUN` standing for the simulator. */
static json_t *assert_simulates_natively(const char *options, const char *line)
{
    const char *report = lp_test_path("sim.json");
    lp_test_result native = lp_test_shell("RUN=; %s", line);
    lp_test_result simulated =
        assert_exits(lp_test_shell("sim() { \"$LONGPOLE\" sim --set branch.predictor=bimodal "
                                   "--format json -o '%s' %s -- \"$@\"; }; RUN=sim; %s",
                                   report, options, line),
                     0);
    assert_true(native.out_size > 0);
    assert_int_equal(simulated.out_size, native.out_size);
    assert_memory_equal(simulated.out, native.out, native.out_size);
    json_t *counters = lp_test_json(lp_test_read(report, NULL));
    assert_int_equal(lp_test_number(counters, "exit_status"), native.status);
    assert_true(lp_test_number(counters, "wrong_path_loads") > 0);
    assert_true(lp_test_number(counters, "nested_mispredictions") > 0);
    return counters;
}

static void wrong_paths_leave_the_output_of_real_programs_unchanged(LP_UNUSED_STATE)
{
    lp_test_need("xz");
    lp_test_need("sqlite3");
    assert_simulates_natively("", "seq 300 | $RUN gzip -n");
    assert_simulates_natively("", "seq 300 | $RUN grep -E '^(1|7).*3$'");
    assert_simulates_natively("--skip 500k", "seq 300 | $RUN xz -0 -T1");
    assert_simulates_natively("--start-at sqlite3_prepare_v2",
                              "$RUN sqlite3 :memory: 'SELECT hex(6 * 7)'");
}

static void wrong_paths_that_store_through_wild_pointers_are_harmless(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile(
        "wild", lp_test_read(LP_SOURCE_DIR "/tests/sim/guest/programs/wild.c", NULL),
        "-D_GNU_SOURCE");
    json_t *counters = assert_simulates_natively(
        "--start-at store_if", lp_test_format("$RUN '%s' '%s'", program, lp_test_path("shared")));
    assert_true(lp_test_number(counters, "mispredictions") > 20000 / 4.0);
}

#define REGION "--skip", "1M", "--warmup", "20k", "--count", "30k", "--format", "json"

static void tracing_changes_no_cycle_count(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("search.mfir");
    const char *repairs[] = {"branch.ras_repair=none", "branch.ras_repair=full"};
    for (size_t i = 0; i < 2; i++) {
        json_t *plain = LP_LONGPOLE_JSON("sim", "--set", repairs[i], REGION, "--", SEARCH);
        json_t *traced =
            LP_LONGPOLE_JSON("record", "--set", repairs[i], REGION, "-o", path, "--", SEARCH);
        assert_int_equal(lp_test_number(traced, "cycles"), lp_test_number(plain, "cycles"));
        assert_int_equal(lp_test_number(traced, "instructions"), 30000);
        assert_int_equal(lp_test_number(plain, "return_stack_mispredictions") > 0, i == 0);
        assert_exits(LP_LONGPOLE("check", path), 0);
    }
}

static void a_cycle_level_recording_answers_as_the_program_does(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("answers.mfir");
    assert_exits(LP_LONGPOLE("record", REGION, "-o", path, "--", SEARCH), 0);
    json_t *live = LP_LONGPOLE_JSON("run", "-s", "none", REGION, "--", SEARCH);
    json_t *recorded = LP_LONGPOLE_JSON("whatif", "-s", "none", "--format", "json", path);
    assert_int_equal(lp_test_number(recorded, "scenarios.0.cycles"),
                     lp_test_number(live, "scenarios.0.cycles"));
}

static void a_recording_remembers_the_edits_it_was_made_with(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("edited.mfir");
    assert_exits(
        LP_LONGPOLE("record", "--set", "edit=ideal_branch", REGION, "-o", path, "--", SEARCH), 0);
    lp_mfir_file *file;
    lp_error err;
    assert_ok(lp_mfir_open(path, &file, &err), &err);
    assert_string_equal(lp_mfir_property(file, LP_PROPERTY_EDITS), "edit=ideal_branch\n");
    lp_mfir_close(file);
    assert_exits(LP_LONGPOLE("why", path), 0);
}

static void a_run_that_would_mislead_is_refused(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("nothing.mfir");
    lp_test_result late =
        assert_exits(LP_LONGPOLE("record", "--skip", "1G", "-o", path, "--", "true"), 1);
    assert_contains(late.err, "nothing to measure");
    assert_false(lp_test_exists(path));
    lp_test_result nowhere = LP_LONGPOLE("sim", "--set", "edit=ideal_branch", "--set",
                                         "where=function:serch", REGION, "--", SEARCH);
    assert_contains(assert_exits(nowhere, 1).err, "search");
    assert_contains(assert_exits(LP_LONGPOLE("sim", "-s", "window", "--", "true"), 2).err,
                    "--scenario");
    assert_contains(assert_exits(LP_LONGPOLE("sim", "--stuck-cycles", "50", "--", "true"), 1).err,
                    "oldest in the ROB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_paths_leave_the_output_of_real_programs_unchanged),
        cmocka_unit_test(wrong_paths_that_store_through_wild_pointers_are_harmless),
        cmocka_unit_test(tracing_changes_no_cycle_count),
        cmocka_unit_test(a_cycle_level_recording_answers_as_the_program_does),
        cmocka_unit_test(a_recording_remembers_the_edits_it_was_made_with),
        cmocka_unit_test(a_run_that_would_mislead_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
