/* longpole diff, on answers that are written out here and on recordings of two versions. */
#include "tests/support/process.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

#define FINISHED "'ending': 'finished', 'exit_status': 0, 'repeatable': true"
#define DIFF(status, ...) \
    lp_test_json(assert_exits(LP_LONGPOLE("diff", "--format", "json", __VA_ARGS__), status).out)

/* Single quotes stand for double ones. `more` goes in the root, and `baseline` in its scenario. */
static const char *answer(const char *name, int cycles, const char *baseline, const char *more)
{
    char *text =
        (char *)lp_test_format("{'instructions': 5000, %s, 'scenarios': [{'name': 'baseline', "
                               "'cycles': %d, 'critical_path': {'l1d': 400, 'dram': %d}%s}]}",
                               more, cycles, cycles - 400, baseline);
    for (char *at = text; (at = strchr(at, '\''));) *at = '"';
    return lp_test_write(name, text);
}

static int prepare(LP_UNUSED_STATE)
{
    answer("1000.json", 1000, "", FINISHED);
    answer("1100.json", 1100, "", FINISHED);
    answer("5000.json", 5000, "", FINISHED);
    return chdir(lp_test_path("."));
}

static void the_gate_fails_only_above_its_limit(LP_UNUSED_STATE)
{
    json_t *slower = DIFF(3, "--fail-above", "10%", "1000.json", "5000.json");
    assert_near(lp_test_number(slower, "change"), 4, 1e-12);
    assert_string_equal(lp_test_string(slower, "gate"), "failed");
    assert_string_equal(lp_test_string(slower, "causes.0.name"), "dram");
    assert_int_equal(lp_test_number(slower, "causes.0.change"), 4000);
    assert_int_equal(json_array_size(lp_test_at(slower, "warnings")), 0);
    assert_string_equal(
        lp_test_string(DIFF(0, "--fail-above", "10%", "1000.json", "1100.json"), "gate"), "passed");
    DIFF(3, "--fail-above", "9.9%", "1000.json", "1100.json");
    DIFF(0, "--fail-above", "0%", "1000.json", "1000.json");
    assert_true(json_is_null(lp_test_at(DIFF(0, "1000.json", "5000.json"), "gate")));

    const char *faster =
        assert_exits(LP_LONGPOLE("diff", "--fail-above", "0%", "5000.json", "1000.json"), 0).out;
    assert_contains(faster, "Faster: 1000.json takes 1/5.00 of the time of 5000.json");
    assert_contains(LP_LONGPOLE("diff", "--format", "csv", "1000.json", "1100.json").out,
                    "\ntotal,cycles,,,1000,1100,100,0.1,,\ncause,dram,,,600,700,100,0.1,,\n");
}

static void time_counts_where_the_clocks_differ(LP_UNUSED_STATE)
{
    json_t *diff =
        DIFF(3, "--fail-above", "50%",
             answer("fast.json", 1000, ", 'seconds': 1e-6", FINISHED ", 'machine': 'a'"),
             answer("slow.json", 1000, ", 'seconds': 2e-6", FINISHED ", 'machine': 'b'"));
    assert_near(lp_test_number(diff, "speedup"), 0.5, 1e-12);
    assert_contains(lp_test_string(diff, "warnings.0"), "machines differ");
}

static void the_margins_of_two_samples_add_as_squares(LP_UNUSED_STATE)
{
    answer("3%.json", 1000, ", 'confidence_95': {'cycles': [970, 1030]}",
           FINISHED ", 'sampled_instructions': 50");
    answer("4%.json", 2000, ", 'confidence_95': {'cycles': [1920, 2080]}",
           FINISHED ", 'sampled_instructions': 50");
    json_t *diff = DIFF(3, "--fail-above", "95%", "3%.json", "4%.json");
    assert_near(lp_test_number(diff, "confidence_95.0"), 2 * 0.95 - 1, 1e-9);
    assert_near(lp_test_number(diff, "confidence_95.1"), 2 * 1.05 - 1, 1e-9);
    assert_contains(lp_test_string(diff, "warnings.0"), "lies within the 95% interval");
    assert_contains(LP_LONGPOLE("diff", "3%.json", answer("near.json", 1020, "", FINISHED)).out,
                    "No clear change");
    diff = DIFF(0, "1000.json",
                answer("bare.json", 1000, "", FINISHED ", 'sampled_instructions': 50"));
    assert_contains(lp_test_string(diff, "warnings.0"), "has no interval");
}

static void a_row_has_an_interval_where_a_side_gives_one(LP_UNUSED_STATE)
{
    answer("30.json", 1000, ", 'confidence_95': {'critical_path': {'dram': [570, 630]}}",
           FINISHED ", 'functions': [{'name': 'f', 'cycles': 1000}]");
    answer("40.json", 1100, ", 'confidence_95': {'critical_path': {'dram': [660, 740]}}",
           FINISHED ", 'functions': [{'name': 'f', 'cycles': 1100, 'cycles_low': 1090, "
                    "'cycles_high': 1110}]");
    json_t *diff = DIFF(0, "30.json", "40.json");
    assert_int_equal(lp_test_number(diff, "causes.0.change_low"), 100 - 50);
    assert_int_equal(lp_test_number(diff, "functions.0.change_high"), 100 + 10);
    assert_true(json_is_null(lp_test_at(diff, "causes.1.change_low")));
}

static void a_side_that_failed_passes_no_gate(LP_UNUSED_STATE)
{
    static const char *const endings[][2] = {
        {"'ending': 'failed', 'exit_status': 139.0", "failed, with status 139"},
        {"'ending': 'stopped', 'interrupted': true", "was interrupted"}};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        answer("short.json", 500, "", endings[i][0]);
        json_t *diff = DIFF(1, "--fail-above", "5%", "1000.json", "short.json");
        assert_string_equal(lp_test_string(diff, "gate"), "undecided");
        assert_contains(lp_test_string(diff, "incomparable"), endings[i][1]);
        assert_contains(assert_exits(LP_LONGPOLE("diff", "short.json", "1000.json"), 0).err,
                        endings[i][1]);
    }
    const char *none_found =
        answer("grep.json", 1000, "", "'ending': 'failed', 'exit_status': 1, 'repeatable': false");
    const char *warnings =
        assert_exits(LP_LONGPOLE("diff", "--fail-above", "5%", none_found, none_found), 0).err;
    assert_contains(warnings, "failed, with status 1");
    assert_contains(warnings, "not made with --repeatable");
}

static void a_place_that_one_side_does_not_list_gets_a_range(LP_UNUSED_STATE)
{
    answer("top.json", 1000, "",
           FINISHED ", 'functions': [{'name': 'f', 'cycles': 700}, {'name': 'g', 'cycles': 100}]");
    answer("all.json", 1100, "",
           FINISHED ", 'functions': [{'name': 'f', 'cycles': 650}, {'name': 'h', 'cycles': 450}]");
    json_t *rows = lp_test_at(DIFF(0, "top.json", "all.json"), "functions");
    assert_string_equal(lp_test_string(rows, "0.name"), "h");
    assert_true(json_is_null(lp_test_at(rows, "0.before")));
    assert_int_equal(lp_test_number(rows, "0.change_low"), 450 - 100);
    assert_int_equal(lp_test_number(rows, "0.change_high"), 450);
    assert_near(lp_test_number(rows, "1.change"), -100, 0);
    assert_near(lp_test_number(rows, "2.change"), -50, 0);
}

/* Each function is a chain of multiplies. `gap` moves them down the file. */
static const char *record_version(const char *name, int second_rounds, const char *gap)
{
    lp_test_folder(name);
    const char *program = lp_test_compile_with(
        "cc", lp_test_format("%s/work.c", name),
        lp_test_format("#include <unistd.h>\nvolatile unsigned long sink = 3;\n%s"
                       "__attribute__((noipa)) void first(int n) { unsigned long v = sink; while "
                       "(n--) v *= v; sink = v; }\n"
                       "__attribute__((noipa)) void second(int n) { unsigned long v = sink; while "
                       "(n--) v *= v; sink = v; }\n"
                       "int main(void) { first(20000); second(%d); _exit(0); }\n",
                       gap, second_rounds),
        "-static");
    const char *recording = lp_test_format("%s.mfir", name);
    assert_exits(LP_LONGPOLE("record", "--functional", "--repeatable", "--start-at", "main",
                             "--set", "latency.int_mul=4", "-o", recording, "--", program),
                 0);
    return recording;
}

static void two_versions_differ_at_the_function_and_line_that_changed(LP_UNUSED_STATE)
{
    const char *before = record_version("before", 10000, ""),
               *after = record_version("after", 40000, "\n\n\n");
    json_t *diff = DIFF(3, "--fail-above", "50%", before, after);
    assert_near(lp_test_number(diff, "change"), (20000 + 40000) / (20000.0 + 10000) - 1, 0.05);
    assert_string_equal(lp_test_string(diff, "causes.0.name"), "int_mul");
    assert_string_equal(lp_test_string(diff, "functions.0.name"), "second");
    assert_string_equal(lp_test_string(diff, "lines.0.name"), "work.c:7");
    assert_string_equal(lp_test_string(diff, "lines.0.earlier_name"), "work.c:4");
    assert_near(lp_test_number(diff, "lines.0.after"), 4 * lp_test_number(diff, "lines.0.before"),
                0.03);
    assert_true(fabs(lp_test_number(diff, "lines.1.share")) < 0.01);
    assert_true(json_is_true(lp_test_at(diff, "after.repeatable")));

    /* Any answer of the same recording, from anywhere, gives the same. */
    static const char *const ways[] = {
        "$LONGPOLE whatif -s none --format json before.mfir | $LONGPOLE diff --format json - "
        "after.mfir",
        "$LONGPOLE path --by function --format json before.mfir | gzip > a.gz; cat after.mfir | "
        "$LONGPOLE diff --format json a.gz -",
        "(printf '\\357\\273\\277'; $LONGPOLE whatif -s none --format json before.mfir | sed "
        "'s/$/\\r/') > b.json; $LONGPOLE diff --format json b.json after.mfir"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        json_t *again = lp_test_json(assert_exits(lp_test_shell("%s", ways[i]), 0).out);
        assert_near(lp_test_number(again, "change"), lp_test_number(diff, "change"), 1e-9);
        assert_true(json_equal(lp_test_at(again, "functions.0"), lp_test_at(diff, "functions.0")));
    }
}

static void what_is_no_answer_is_refused(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"{\"instructions\": 5,\n\"cycles\": }", "bad:2:"},
        {"{\"findings\": []}", "no instructions and cycles"},
        {"{\"instructions\": 5, \"cycles\": 9, \"lines\": [{}]}", "its lines"},
        {"name,cycles\nbaseline,1000\n", "--format json"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(
            assert_exits(LP_LONGPOLE("diff", "1000.json", lp_test_write("bad", cases[i][0])), 1)
                .err,
            cases[i][1]);
    assert_exits(LP_LONGPOLE("diff", "-", "-"), 2);
    assert_exits(LP_LONGPOLE("diff", "-o", "1000.json", "1000.json", "1100.json"), 2);
}

static void correlate_calls_no_speedup_an_error_and_can_be_a_gate(LP_UNUSED_STATE)
{
    const char *table = assert_exits(LP_LONGPOLE("correlate", "1000.json", "5000.json"), 0).out;
    assert_null(strstr(table, "error"));
    assert_contains(table, "longpole diff");
    assert_contains(
        assert_exits(LP_LONGPOLE("correlate", "--fail-above", "20%", "5000.json", "1000.json"), 3)
            .err,
        "1 of 1");
    assert_exits(LP_LONGPOLE("correlate", "--fail-above", "20%", "1100.json", "1000.json"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gate_fails_only_above_its_limit),
        cmocka_unit_test(time_counts_where_the_clocks_differ),
        cmocka_unit_test(the_margins_of_two_samples_add_as_squares),
        cmocka_unit_test(a_row_has_an_interval_where_a_side_gives_one),
        cmocka_unit_test(a_side_that_failed_passes_no_gate),
        cmocka_unit_test(a_place_that_one_side_does_not_list_gets_a_range),
        cmocka_unit_test(two_versions_differ_at_the_function_and_line_that_changed),
        cmocka_unit_test(what_is_no_answer_is_refused),
        cmocka_unit_test(correlate_calls_no_speedup_an_error_and_can_be_a_gate)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
