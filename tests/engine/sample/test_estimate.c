#include "base/text.h"
#include "engine/sample/spans.h"
#include "graph/graph.h"
#include "tests/support/kernels.h"
#include "tests/support/process.h"
#include <string.h>

enum { STRETCH = 50000, MULTIPLY_CYCLES = 3 };

/* Weighted CPI, as in "Performance Modeling and Correlation", 6.4. */
static void regions_combine_by_weighted_cpi(LP_UNUSED_STATE)
{
    lp_test_flows flows = lp_test_flows_new();
    uint32_t add = lp_test_declare(&flows, 0x100, LP_OP_INT_ALU, 1, 1, LP_NO_REG);
    uint32_t multiply = lp_test_declare(&flows, 0x104, LP_OP_INT_MUL, 1, 1, LP_NO_REG);
    for (int i = 0; i < 4 * STRETCH; i++)
        lp_test_execute(&flows, i < 2 * STRETCH ? add : multiply, 0, 0);
    lp_scenario lanes[2] = {{.name = "plain", .machine = lp_test_ideal_machine(LP_CORE_OOO)}};
    lanes[0].machine.latency[LP_OP_INT_MUL] = MULTIPLY_CYCLES;
    lanes[1] = lanes[0];
    lanes[1].machine.latency[LP_OP_INT_MUL] = 2 * MULTIPLY_CYCLES;
    const lp_graph_part parts[] = {{STRETCH, 7.5, false}, {STRETCH, 2.5, false}};

    /* The second region follows the first at once, or after a gap and a warm-up. */
    for (uint64_t gap = 0; gap <= STRETCH; gap += STRETCH) {
        const lp_span spans[] = {{STRETCH, 100, STRETCH}, {2 * STRETCH + gap, gap / 2, STRETCH}};
        lp_source *source = lp_spans_source(lp_test_source(&flows, 777), spans, 2);
        lp_graph_options options = {.threads = 2, .parts = parts, .part_count = 2};
        lp_graph_result *result;
        lp_error err;
        assert_ok(lp_graph_run(source, lanes, 2, &options, &result, &err), &err);
        assert_int_equal(result->instructions, 10 * STRETCH);
        assert_int_equal(result->modelled_instructions, 2 * STRETCH);
        assert_int_equal(result->warmup_instructions, 100 + gap / 2);
        assert_int_equal(result->executions[multiply], 2.5 * STRETCH);
        for (size_t lane = 0; lane < 2; lane++) {
            double multiplying = 2.5 * STRETCH * MULTIPLY_CYCLES * (double)(lane + 1);
            assert_near(result->lanes[lane].cycles, 7.5 * STRETCH + multiplying, 0.001);
            assert_near(lp_graph_cycles_at(result, lane, multiply), multiplying, 0.001);
            uint64_t path = 0;
            for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
                path += result->lanes[lane].by_kind[kind];
            assert_int_equal(path, result->lanes[lane].cycles);
        }
        lp_graph_result_free(result);
        lp_source_close(source);
    }
    lp_test_flows_free(&flows);
}

/* It turns from multiplying to dividing and back, and appends a line to a file. That last part is
 * cold and shorter than an interval, so no sample sees it, and the rest has to outweigh it. */
static const char two_phases[] =
    "#include <fcntl.h>\n"
    "#include <unistd.h>\n"
    "int main(int argc, char **argv) {\n"
    "    unsigned long x = 1, d = argc + 5;\n"
    "    for (int lap = 0; lap < 4; lap++) {\n"
    "        for (int i = 0; i < 60000; i++) x = x * x + i;\n"
    "        for (int i = 0; i < 20000; i++) x = ~(~x / d) / d;\n"
    "    }\n"
    "    int file = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0600);\n"
    "    _exit(write(file, x ? \"0\\n\" : \"1\\n\", 2) == 2 ? STATUS : 1);\n"
    "}\n";

#define QUESTIONS "[scenario faster multiply]\nlatency.int_mul = 1\n"

static void a_programs_sample_answers_for_the_whole_run_without_running_it_again(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile("phases", two_phases, "-DSTATUS=3");
    const char *folder = lp_test_path("my sample"), *marks = lp_test_path("marks");
    const char *questions = lp_test_write("questions.ini", QUESTIONS);
    json_t *made = LP_LONGPOLE_JSON("sample", "--format", "json", "--start-at", "main",
                                    "--interval", "10k", "--share", "20%", "--warmup", "10k",
                                    "--checkpoint-gap", "300k", "-o", folder, "--", program, marks);
    assert_true(lp_test_number(made, "checkpoints") >= 2);
    json_t *sampled = LP_LONGPOLE_JSON("run", "--format", "json", "-s", questions, "--sample",
                                       folder, "--verify", "--", program, marks);
    assert_string_equal(lp_test_read(marks, NULL), "0\n");
    json_t *whole = LP_LONGPOLE_JSON("run", "--format", "json", "-s", questions, "--start-at",
                                     "main", "--", program, marks);
    assert_int_equal(lp_test_number(sampled, "instructions"),
                     lp_test_number(whole, "instructions"));
    assert_near(lp_test_number(sampled, "sampled_instructions"),
                lp_test_number(whole, "instructions") / 5, 0.05);
    assert_int_equal(lp_test_number(sampled, "exit_status"), 3);
    assert_near(lp_test_number(sampled, "scenarios.0.cycles"),
                lp_test_number(whole, "scenarios.0.cycles"), 0.03);
    assert_near(lp_test_number(sampled, "scenarios.1.speedup"),
                lp_test_number(whole, "scenarios.1.speedup"), 0.015);
    assert_near(lp_test_number(sampled, "scenarios.1.verified.cycles"),
                lp_test_number(whole, "scenarios.1.cycles"), 0.03);

    lp_test_compile("phases", two_phases, "-DSTATUS=4");
    assert_contains(
        assert_exits(LP_LONGPOLE("run", "--sample", folder, "--", program, marks), 1).err,
        "another");
}

static void a_periodic_sample_of_a_trace_brackets_the_whole(LP_UNUSED_STATE)
{
    const char *trace = lp_test_shared("traces/pin.champsim.xz"),
               *folder = lp_test_path("periodic");
    assert_exits(LP_LONGPOLE("sample", "--periodic", "--interval", "5k", "--share", "25%", "-o",
                             folder, trace),
                 0);
    json_t *sampled =
        LP_LONGPOLE_JSON("whatif", "--format", "json", "-s", "none", "--sample", folder, trace);
    json_t *whole = LP_LONGPOLE_JSON("whatif", "--format", "json", "-s", "none", trace);
    assert_int_equal(lp_test_number(sampled, "instructions"), 1000000);
    assert_in_range(lp_test_number(whole, "scenarios.0.cycles"),
                    lp_test_number(sampled, "scenarios.0.confidence_95.cycles.0"),
                    lp_test_number(sampled, "scenarios.0.confidence_95.cycles.1"));
}

static void a_run_shorter_than_one_interval_is_named(LP_UNUSED_STATE)
{
    const char *folder = lp_test_path("short"), *empty = lp_test_write("empty.bb", "");
    lp_test_result result = LP_LONGPOLE("sample", "--interval", "50M", "-o", folder, "--", "true");
    assert_contains(assert_exits(result, 1).err, "one interval of 50,000,000");
    result = LP_LONGPOLE("sample", "--vectors", empty, "-o", folder);
    assert_contains(assert_exits(result, 1).err, "shorter than one interval");
}

static void the_first_two_intervals_are_measured_with_their_warmup_cut(LP_UNUSED_STATE)
{
    const char *folder = lp_test_path("early");
    const char *points = lp_test_write("early.simpoints", "0 0\n1 1\n");
    lp_test_write("early.weights", "0.5 0\n0.5 1\n");
    json_t *made =
        LP_LONGPOLE_JSON("sample", "--format", "json", "--simpoints", points, "--interval", "5k",
                         "--warmup", "15k", "-o", folder, "--", "true");
    assert_int_equal(lp_test_number(made, "cut_warmups"), 2);
    json_t *sampled =
        LP_LONGPOLE_JSON("run", "--format", "json", "-s", "none", "--sample", folder, "--", "true");
    assert_int_equal(lp_test_number(sampled, "sampled_instructions"), 10000);
}

static void a_failure_leaves_the_earlier_sample_and_other_files_as_they_were(LP_UNUSED_STATE)
{
    const char *folder = lp_test_folder("kept"), *notes = lp_test_write("kept/notes", "mine");
    const char *vectors = lp_test_write("two.bb", "T:1:1000\nT:2:1000\n");
    lp_test_write("far.weights", "1 0\n");
    const char *far = lp_test_write("far.simpoints", "2 0\n");
    for (int again = 0; again < 2; again++)
        assert_exits(LP_LONGPOLE("sample", "--vectors", vectors, "-o", folder), 0);
    size_t entries = lp_test_count_entries(folder);
    lp_test_result failed =
        LP_LONGPOLE("sample", "--vectors", vectors, "--simpoints", far, "-o", folder);
    assert_contains(assert_exits(failed, 1).err, "interval 2 is past the end");
    assert_int_equal(lp_test_count_entries(folder), entries);
    assert_string_equal(lp_test_read(notes, NULL), "mine");

    lp_test_write("kept/sample.weights", "0.5 0\n");
    assert_contains(assert_exits(LP_LONGPOLE("run", "--sample", folder, "--", "true"), 1).err,
                    "sum to 0.5");
    const char *other = lp_test_folder("other");
    lp_test_folder("other/checkpoints");
    assert_contains(assert_exits(LP_LONGPOLE("sample", "--vectors", vectors, "-o", other), 1).err,
                    "would be lost");
}

/* 60 intervals in three phases, of which the default share allows two. */
static void a_default_limit_gives_way_to_one_that_is_written(LP_UNUSED_STATE)
{
    lp_text text = {0};
    for (int i = 0; i < 60; i++) lp_text_printf(&text, "T:%d:1000\n", 1 + i / 20);
    const char *few = lp_test_write("few.bb", text.bytes);
    for (int i = 60; i < 1000; i++) lp_text_add(&text, "T:1:1000\n");
    const char *many = lp_test_write("many.bb", lp_test_keep(lp_text_take(&text)));
    const struct {
        const char *vectors, *options;
        size_t regions;
    } cases[] = {{few, "", 2},
                 {few, "--regions 10 --phases 10", 10},
                 {few, "--regions 10 --share 10%", 6},
                 {few, "--phases 5", 5},
                 {many, "--periodic --share 50%", 500}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_test_result result =
            lp_test_shell("\"$LONGPOLE\" sample --format json --vectors '%s' %s -o '%s'",
                          cases[i].vectors, cases[i].options, lp_test_path("limits"));
        json_t *sample = lp_test_json(assert_exits(result, 0).out);
        assert_int_equal(json_array_size(lp_test_at(sample, "regions")), cases[i].regions);
        if (strstr(cases[i].options, "--phases"))
            assert_int_equal(lp_test_number(sample, "phases"), 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_combine_by_weighted_cpi),
        cmocka_unit_test(a_programs_sample_answers_for_the_whole_run_without_running_it_again),
        cmocka_unit_test(a_periodic_sample_of_a_trace_brackets_the_whole),
        cmocka_unit_test(a_run_shorter_than_one_interval_is_named),
        cmocka_unit_test(the_first_two_intervals_are_measured_with_their_warmup_cut),
        cmocka_unit_test(a_default_limit_gives_way_to_one_that_is_written),
        cmocka_unit_test(a_failure_leaves_the_earlier_sample_and_other_files_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
