/* run, whatif, path, rank, interact, values and explore, as a user calls them. */
#include "tests/cli/answers/guest.h"
#include "tests/support/browser.h"
#include <string.h>

#define AS_JSON "--format", "json"
/* Of the default machine. */
enum { MULTIPLY_CYCLES = 3, L1_CYCLES = 5 };
static const double multiplies = (double)RECORDED_INSTRUCTIONS / MULTIPLY_LENGTH;

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

static void run_and_whatif_keep_the_contract_and_agree(LP_UNUSED_STATE)
{
    const char *ideas = lp_test_write("ideas.ini", "[scenario slow]\nlatency.int_mul = 6\n"
                                                   "[sweep rob]\ncore.rob = 64, 128\n");
    json_t *live = LP_LONGPOLE_JSON("run", AS_JSON, "-s", ideas, "--verify", "--start-at",
                                    "multiply", "--warmup", "2k", "--count", "20k", "--stop", "--",
                                    guest_program(), "multiply");
    assert_int_equal(lp_test_number(live, "instructions"), RECORDED_INSTRUCTIONS);
    assert_true(json_is_null(json_object_get(live, "exit_status")));
    assert_string_equal(lp_test_string(live, "scenarios.0.name"), "baseline");
    assert_string_equal(lp_test_string(live, "scenarios.3.name"), "rob: core.rob=128");
    assert_near(lp_test_number(live, "scenarios.0.cycles"), MULTIPLY_CYCLES * multiplies, 0.01);
    assert_near(lp_test_number(live, "scenarios.1.speedup"), 0.5, 0.01);
    assert_near(lp_test_number(live, "scenarios.1.verified.cycles"), 6 * multiplies, 0.01);
    assert_string_equal(lp_test_string(live, "scenarios.1.verified.mode"), "execution");
    assert_string_equal(json_string_value(json_object_get(lp_test_at(live, "scenarios.1.settings"),
                                                          "latency.int_mul")),
                        "6");
    assert_string_equal(lp_test_string(live, "functions.0.name"), "multiply");

    json_t *stored = LP_LONGPOLE_JSON("whatif", AS_JSON, "-s", ideas, guest_recording("multiply"));
    for (size_t i = 0; i < 4; i++) {
        json_t *row = json_array_get(lp_test_at(live, "scenarios"), i);
        assert_int_equal(sum_of(lp_test_at(row, "critical_path"), NULL),
                         lp_test_number(row, "cycles"));
        assert_int_equal(lp_test_number(stored, lp_test_format("scenarios.%zu.cycles", i)),
                         lp_test_number(row, "cycles"));
    }
}

static void the_default_report_fits_a_screen_and_names_the_culprit(LP_UNUSED_STATE)
{
    const char *screen = assert_exits(LP_LONGPOLE("whatif", guest_recording("branch")), 0).out;
    assert_true(count_of(screen, "\n") <= 24);
    assert_contains(screen, "branch mispredictions");
    assert_contains(screen, lp_test_format("guest.c:%d", BRANCH_LINE));
    assert_contains(screen, "then limited by\nperfect branch prediction");
}

/* Only the multiply's latency counts, so every large window ties. The axes run from strong to weak.
 */
static void a_large_sweep_gets_one_row_for_the_cheapest_of_its_best(LP_UNUSED_STATE)
{
    const char *ideas = lp_test_write("many.ini", "[scenario last of all]\nlatency.int_mul = 9\n"
                                                  "[sweep s]\nlatency.int_mul = 2, 4\n"
                                                  "core.rob = 500, 450, 400, 350, 300\n"
                                                  "latency.fp_div = 10, 20\n");
#define WHATIF "whatif", "-s", ideas, "--count", "2k", guest_recording("multiply")
    const char *screen = assert_exits(LP_LONGPOLE(WHATIF), 0).out;
    assert_contains(screen, "\ns: latency.int_mul=2 core.rob=300 latency.fp_div=20 ");
    assert_int_equal(count_of(screen, "\ns: "), 1);
    assert_contains(screen, "\nlast of all");
    assert_contains(screen, "19 more");
    assert_int_equal(count_of(LP_LONGPOLE(WHATIF, "--all").out, "\ns: "), 20);
    assert_int_equal(count_of(LP_LONGPOLE(WHATIF, "--verify=top:2").out, "\ns: "), 2);
    assert_int_equal(lp_test_number(LP_LONGPOLE_JSON(WHATIF, AS_JSON), "sweeps.0.best"), 2 + 9);
#undef WHATIF
}

static void a_trace_without_addresses_has_no_figure_for_cache_misses(LP_UNUSED_STATE)
{
    const char *log =
        lp_test_write("one.kanata", "Kanata\t0004\nC=\t0\nI\t0\t0\t0\n"
                                    "L\t0\t0\t1000: lw a0, 0(a1)\nS\t0\t0\tF\nC\t5\nR\t0\t0\t0\n");
    assert_null(strstr(assert_exits(LP_LONGPOLE("whatif", "-s", "none", log), 0).out, "LLC 0.0"));
    assert_contains(LP_LONGPOLE("whatif", "-s", "none", guest_recording("multiply")).out,
                    ", L1D 0.0, LLC 0.0\n");
}

static void the_programs_status_is_reported_and_not_passed_on(LP_UNUSED_STATE)
{
    json_t *root = LP_LONGPOLE_JSON("run", AS_JSON, "-s", "none", "--", guest_program(), "x");
    assert_int_equal(lp_test_number(root, "exit_status"), 3);
}

static void every_breakdown_sums_to_the_cycles(LP_UNUSED_STATE)
{
    const char *const groupings[] = {"kind", "function", "pc", "line", "loop"};
    for (size_t i = 0; i < sizeof groupings / sizeof *groupings; i++) {
        json_t *root =
            LP_LONGPOLE_JSON("path", AS_JSON, "--by", groupings[i], guest_recording("branch"));
        assert_int_equal(sum_of(lp_test_at(root, "breakdown"), "cycles"),
                         lp_test_number(root, "cycles"));
    }
}

static void behind_the_multiplies_lie_the_adds_which_have_slack(LP_UNUSED_STATE)
{
    json_t *root = lp_test_json(
        assert_exits(lp_test_shell("cat '%s' | $LONGPOLE path --format json --paths 2 -",
                                   guest_recording("multiply")),
                     0)
            .out);
    assert_string_equal(lp_test_string(root, "paths.1.removed"), "int_mul");
    assert_string_equal(lp_test_string(root, "paths.1.top_kind"), "int_alu");
    assert_near(lp_test_number(root, "paths.1.speedup"), MULTIPLY_CYCLES / 2.0, 0.02);
    size_t index, seen = 0;
    json_t *row;
    json_array_foreach(lp_test_at(root, "slack"), index, row)
    {
        const char *text = lp_test_string(row, "text");
        if (strncmp(text, "imul", 4) == 0) assert_int_equal(lp_test_number(row, "median_slack"), 0);
        if (strncmp(text, "add", 3) == 0) assert_true(lp_test_number(row, "median_slack") > 0);
        seen += *text == 'i' || *text == 'a';
    }
    assert_int_equal(seen, 3);
}

static void the_top_place_is_the_random_branch_and_its_where_gives_its_gain(LP_UNUSED_STATE)
{
    const char *recording = guest_recording("branch");
    json_t *ranked = LP_LONGPOLE_JSON("rank", AS_JSON, "--top", "2", recording),
           *top = lp_test_at(ranked, "places.0");
    if (strcmp(lp_test_string(top, "kind"), "function") == 0) top = lp_test_at(ranked, "places.1");
    assert_int_equal(lp_test_number(top, "line"), BRANCH_LINE);
    const char *fix = lp_test_write(
        "fix.ini", lp_test_format("[scenario fix]\nedit = %s\nwhere = %s\n",
                                  lp_test_string(top, "edit"), lp_test_string(top, "where")));
    json_t *alone = LP_LONGPOLE_JSON("whatif", AS_JSON, "-s", fix, recording);
    assert_near(lp_test_number(top, "speedup"), lp_test_number(alone, "scenarios.1.speedup"),
                1e-12);
    assert_true(lp_test_number(top, "speedup") > 1.5);
}

static void shapley_shares_sum_to_the_total_gain(LP_UNUSED_STATE)
{
    json_t *root =
        LP_LONGPOLE_JSON("interact", AS_JSON, "--count", "4k", guest_recording("branch"));
    assert_near(sum_of(lp_test_at(root, "causes"), "shapley"), lp_test_number(root, "total"), 1e-9);
    assert_near(lp_test_number(root, "matrix.0.5"), lp_test_number(root, "matrix.5.0"), 0);
    assert_contains(
        assert_exits(LP_LONGPOLE("interact", "--count", "1k", guest_recording("branch")), 0).out,
        "Shapley");
}

/* Half of the loads are on the chain, and every load reads a constant. */
static void predicting_only_the_critical_loads_gives_the_whole_gain(LP_UNUSED_STATE)
{
    json_t *root = LP_LONGPOLE_JSON("values", AS_JSON, "--start-at", "load", "--warmup", "2k",
                                    "--count", "8k", "--stop", "--", guest_program(), "load");
    json_t *points = lp_test_at(root, "points"), *critical = json_array_get(points, 10);
    assert_string_equal(lp_test_string(critical, "choice"), "critical");
    assert_near(lp_test_number(critical, "share"), 0.5, 0.01);
    assert_near(lp_test_number(critical, "speedup"), L1_CYCLES,
                0.05); /* One taken branch a cycle is left. */
    json_t *stride = json_array_get(points, json_array_size(points) - 1);
    assert_string_equal(lp_test_string(stride, "choice"), "stride");
    assert_near(lp_test_number(stride, "share"), 1, 0.05);
    assert_near(lp_test_number(points, "4.share"), 0.5, 0.05);
    assert_near(lp_test_number(points, "9.speedup"), lp_test_number(critical, "speedup"), 0.01);
}

#define CHASE "--start-at", "chase", "--stop", "--", LP_BUILD_DIR "/examples/chase", "4096"

static const char *warnings_after(const char *warmup, const char *recording)
{
    return assert_exits(
               LP_LONGPOLE("whatif", "-s", "none", "--warmup", warmup, "--count", "2k", recording),
               0)
        .err;
}

/* A lap of the list's 4,096 nodes takes four or five instructions for each. A program starts warm
 * from all that it has touched, but this recording holds nothing of that. */
static void a_warm_up_that_misses_most_of_the_data_gets_a_warning(LP_UNUSED_STATE)
{
    const char *cold = lp_test_path("cold.mfir");
    assert_exits(
        LP_LONGPOLE("record", "--functional", "--warmup", "0", "--count", "32k", "-o", cold, CHASE),
        0);
    assert_contains(warnings_after("1k", cold), "use a longer --warmup");
    assert_null(strstr(warnings_after("30k", cold), "cold start"));
    json_t *live = LP_LONGPOLE_JSON("run", AS_JSON, "-s", "none", "--count", "2k", CHASE);
    assert_int_equal(json_array_size(lp_test_at(live, "warnings")), 0);
    assert_true(lp_test_number(live, "scenarios.0.mpki.llc") < 2);
}

static void recorded_latencies_outlast_a_change_of_machine(LP_UNUSED_STATE)
{
    const char *timed = lp_test_path("timed.mfir");
    assert_exits(LP_LONGPOLE("record", "--set", "l1d.latency=9", "--start-at", "load", "--warmup",
                             "1k", "--count", "8k", "--stop", "-o", timed, "--", guest_program(),
                             "load"),
                 0);
    json_t *recorded =
        LP_LONGPOLE_JSON("whatif", AS_JSON, "-s", "none", "-c", "golden-cove", "--recorded", timed);
    json_t *modelled =
        LP_LONGPOLE_JSON("whatif", AS_JSON, "-s", "none", "-c", "golden-cove", timed);
    assert_near(lp_test_number(recorded, "scenarios.0.cycles"), 9.0 * 8000 / LOAD_LENGTH, 0.01);
    assert_near(lp_test_number(modelled, "scenarios.0.cycles"), L1_CYCLES * 8000.0 / LOAD_LENGTH,
                0.01);
    assert_contains(LP_LONGPOLE("whatif", "-s", "none", "--recorded", guest_recording("load")).err,
                    "no recorded load latencies");
}

static void explore_buys_the_multiplier_that_the_budget_allows(LP_UNUSED_STATE)
{
    const char *study = lp_test_write(
        "study.ini", "[sweep s]\nlatency.int_mul = 1..4\ncore.rob = 256, 512\n"
                     "[area]\nbudget = 110%\nlatency.int_mul = -8\ncore.rob = 1 per 256\n");
    json_t *best =
        lp_test_at(LP_LONGPOLE_JSON("explore", AS_JSON, "-s", study, guest_recording("multiply")),
                   "studies.0.cheapest_tie");
    assert_string_equal(lp_test_string(best, "name"), "s: latency.int_mul=2 core.rob=256");
    assert_near(lp_test_number(best, "area"), 100 + 8 - 1, 1e-9);
    assert_contains(
        assert_exits(
            LP_LONGPOLE("explore", "-s", study, "--count", "2k", guest_recording("multiply")), 0)
            .out,
        "Pareto front");
    const char *csv =
        assert_exits(LP_LONGPOLE("explore", "-s", study, "--format", "csv", "--no-verify",
                                 "--count", "2k", guest_recording("multiply")),
                     0)
            .out;
    assert_int_equal(count_of(csv, "\n"), 1 + 4 * 2);
}

static void a_studys_page_draws_each_axis_and_keeps_names_as_text(LP_UNUSED_STATE)
{
    const char *study =
        lp_test_write("page.ini", "[sweep <b>s</b>]\nlatency.int_mul = 1..4\ncore.rob = 256, 512\n"
                                  "[area]\nbudget = 105\nlatency.int_mul = -8\n");
    const char *page = lp_test_path("study.html");
    assert_exits(LP_LONGPOLE("explore", "-s", study, "--count", "2k", "-o", page,
                             guest_recording("multiply")),
                 0);
    json_t *seen =
        lp_test_page(page, "return {title: document.querySelector('#studies h2').textContent,"
                           " front: document.querySelector('.chart').textContent,"
                           " keys: document.querySelector('table').textContent,"
                           " curves: document.querySelectorAll('.curves svg').length}");
    assert_string_equal(lp_test_string(seen, "title"), "Sweep <b>s</b>");
    assert_int_equal(lp_test_number(seen, "curves"), 2);
    assert_contains(lp_test_string(seen, "front"), "Pareto front, over budget");
    assert_contains(lp_test_string(seen, "keys"), "Best");
    assert_null(strstr(lp_test_string(seen, "keys"), "Cheapest")); /* It would be the same. */
    assert_true(lp_test_page_downloads(page) >= 4);
}

static void the_best_machine_at_the_shipped_prices_says_so(LP_UNUSED_STATE)
{
    const char *out = assert_exits(LP_LONGPOLE("explore", "--points", "8", "--no-verify", "--count",
                                               "500", guest_recording("multiply")),
                                   0)
                          .out;
    const char *line = strstr(out, "Best within the budget");
    assert_non_null(line);
    assert_contains(lp_test_format("%.*s", (int)strcspn(line, "\n"), line), "illustrative prices");
}

static void the_exported_graph_has_the_regions_vertices(LP_UNUSED_STATE)
{
    enum { STAGES = 7, FUSED_LENGTH = MULTIPLY_LENGTH - 1 };
    const char *path = lp_test_path("graph.graphml");
    assert_exits(LP_LONGPOLE("export", "--to", "graphml", "--count", "50", "-o", path,
                             guest_recording("multiply")),
                 0);
    /* The start, and a vertex for each stage; the region may cut one fused pair in two. */
    size_t vertices = count_of(lp_test_read(path, NULL), "<node ");
    assert_in_range(vertices, 1 + 10 * FUSED_LENGTH * STAGES, 1 + (10 * FUSED_LENGTH + 1) * STAGES);
}

static void assert_refused(const char *scenarios, const char *message)
{
    const char *kept = lp_test_write("kept.json", "earlier");
    lp_test_result result = LP_LONGPOLE("whatif", "-s", lp_test_write("bad.ini", scenarios), "-o",
                                        kept, guest_recording("multiply"));
    assert_contains(assert_exits(result, 1).err, message);
    assert_string_equal(lp_test_read(kept, NULL), "earlier");
}

static void mistakes_get_their_place_and_lose_nothing(LP_UNUSED_STATE)
{
    assert_refused("[scenario a]\ncore.rbo = 1\n",
                   "bad.ini:2: unknown key core.rbo; did you mean core.rob?");
    assert_refused("[scenario a]\n\ncore.rob = 0\n", "bad.ini:3: core.rob = 0 is out of range");
    assert_refused("[scenario a]\nedit = faster\nwhere = function:multipy\n", "bad.ini:3");
    assert_refused("[sweep a]\ncore.rob = 1..100\ncore.iq = 2..100\n", "the limit is 4096 lanes");
    assert_exits(LP_LONGPOLE("whatif", "--verify=some", guest_recording("multiply")), 2);
}

static void the_key_reference_is_that_of_the_tables(LP_UNUSED_STATE)
{
    lp_test_need("python3");
    const char *made =
        assert_exits(LP_RUN(LP_SOURCE_DIR "/scripts/key_reference.py", LP_BINARY), 0).out;
    if (strcmp(made, lp_test_read(LP_SOURCE_DIR "/docs/keys.md", NULL)) != 0)
        fail_msg("it is stale; run scripts/key_reference.py build/longpole > docs/keys.md");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_and_whatif_keep_the_contract_and_agree),
        cmocka_unit_test(the_default_report_fits_a_screen_and_names_the_culprit),
        cmocka_unit_test(a_large_sweep_gets_one_row_for_the_cheapest_of_its_best),
        cmocka_unit_test(a_trace_without_addresses_has_no_figure_for_cache_misses),
        cmocka_unit_test(the_programs_status_is_reported_and_not_passed_on),
        cmocka_unit_test(every_breakdown_sums_to_the_cycles),
        cmocka_unit_test(behind_the_multiplies_lie_the_adds_which_have_slack),
        cmocka_unit_test(the_top_place_is_the_random_branch_and_its_where_gives_its_gain),
        cmocka_unit_test(shapley_shares_sum_to_the_total_gain),
        cmocka_unit_test(predicting_only_the_critical_loads_gives_the_whole_gain),
        cmocka_unit_test(a_warm_up_that_misses_most_of_the_data_gets_a_warning),
        cmocka_unit_test(recorded_latencies_outlast_a_change_of_machine),
        cmocka_unit_test(explore_buys_the_multiplier_that_the_budget_allows),
        cmocka_unit_test(a_studys_page_draws_each_axis_and_keeps_names_as_text),
        cmocka_unit_test(the_best_machine_at_the_shipped_prices_says_so),
        cmocka_unit_test(the_exported_graph_has_the_regions_vertices),
        cmocka_unit_test(mistakes_get_their_place_and_lose_nothing),
        cmocka_unit_test(the_key_reference_is_that_of_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
