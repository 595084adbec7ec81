/* Every output of a sample says that it is one, and gives its intervals. */
#include "tests/support/browser.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

#define SMALL "--sample-size", "80k"
#define JSON "--format", "json"
#define PROGRAM "--repeatable", "--", "./playouts", "1"

static int prepare(LP_UNUSED_STATE)
{
    lp_test_compile("playouts",
                    lp_test_read(LP_SOURCE_DIR "/tests/engine/sample/programs/playouts.c", NULL),
                    "-static");
    lp_test_write("ideas.ini", "[scenario multiply]\nlatency.int_mul = 1\n");
    lp_test_write("sweep.ini", "[sweep]\nlatency.int_mul = 1, 2, 3\n");
    lp_test_write("suite.ini", "[campaign]\nscenarios = ideas.ini\n"
                               "[workload playouts]\ntraces = sample.mfir\n");
    if (chdir(lp_test_path("."))) return -1;
    assert_exits(LP_LONGPOLE("record", "--functional", SMALL, "-o", "sample.mfir", PROGRAM), 0);
    return 0;
}

/* Of the last row. No cell may have a comma. */
static double csv_number(const char *csv, const char *column)
{
    const char *heading = strstr(csv, lp_test_format(",%s", column));
    const char *cell = (const char *)memrchr(csv, '\n', strlen(csv) - 1) + 1;
    assert_true(heading && heading < strchr(csv, '\n'));
    for (const char *at = csv; at <= heading; at++)
        if (*at == ',') cell = strchr(cell, ',') + 1;
    return strtod(cell, NULL);
}

#define CSV(command, ...) assert_exits(LP_LONGPOLE(command, "--format", "csv", __VA_ARGS__), 0).out

static void tables_campaigns_and_studies_carry_the_interval_of_the_answer(LP_UNUSED_STATE)
{
    json_t *answer = LP_LONGPOLE_JSON("whatif", JSON, "-s", "ideas.ini", "sample.mfir");
    const double sampled = lp_test_number(answer, "sampled_instructions");
    const double speedup = lp_test_number(answer, "scenarios.1.speedup");
    const double high = lp_test_number(answer, "scenarios.1.confidence_95.speedup.1");
    assert_true(high > 1.001 * speedup);
    for (const char *const *csv = LP_WORDS(CSV("whatif", "-s", "ideas.ini", "sample.mfir"),
                                           CSV("campaign", "suite.ini"));
         *csv; csv++) {
        assert_near(csv_number(*csv, "speedup_high"), high, 1e-6);
        assert_int_equal(csv_number(*csv, "sampled_instructions"), sampled);
    }
    const char *path = CSV("path", "sample.mfir");
    assert_true(csv_number(path, "cycles_high") >= csv_number(path, "cycles"));
    assert_int_equal(csv_number(path, "sampled_instructions"), sampled);

    json_t *suite = LP_LONGPOLE_JSON("campaign", JSON, "suite.ini");
    assert_near(lp_test_number(suite, "scenarios.1.confidence_95.speedup.1"), high, 1e-6);
    assert_int_equal(lp_test_number(suite, "workloads.0.sampled_instructions"), sampled);

    json_t *study = LP_LONGPOLE_JSON("explore", JSON, "--no-verify", "--tie", "0.01%", "-s",
                                     "sweep.ini", "sample.mfir");
    assert_near(lp_test_number(study, "studies.0.best.confidence_95.speedup.1"), high, 1e-6);
    assert_near(lp_test_number(study, "studies.0.tie"), high / speedup - 1, 1e-6);
    assert_int_equal(lp_test_number(study, "studies.0.sampled_instructions"), sampled);
}

static void a_campaign_cites_the_users_line_for_a_selector(LP_UNUSED_STATE)
{
    lp_test_write("wrong.ini", "[workload playouts]\ntraces = sample.mfir\n"
                               "[scenario first]\nlatency.int_mul = 1\n"
                               "[scenario second]\nadd.data = 1\nfrom = op:nosuch\n");
    const char *errors = LP_LONGPOLE("campaign", "wrong.ini").err;
    assert_contains(errors, "wrong.ini:7: from = op:nosuch");
    assert_null(strstr(errors, "scenarios.ini"));
}

/* Each load needs the one before, and is about a trip to DRAM after it. */
static void the_interval_of_a_near_prefetch_holds_the_exact_gain(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile(
        "near",
        "static long lines[1 << 23];\n"
        "__attribute__((noipa)) long walk(void) {\n"
        "  long x = 1;\n"
        "  for (long i = 0; i < 4000; i++) {\n"
        "    x += ((volatile long *)lines)[((i * 20077 + x - 1) & 131071) * 64];\n"
        "    __asm__ volatile(\".rept 240; nop; .endr\");\n"
        "  }\n"
        "  return x;\n"
        "}\n"
        "int main(void) {\n"
        "  for (int i = 0; i < 1 << 23; i += 512) ((volatile long *)lines)[i] = 0;\n"
        "  return walk() != 1;\n"
        "}\n",
        "-static");
    lp_test_write("near.ini", "[scenario near]\nedit = prefetch\nwhere = function:walk\n"
                              "prefetch.distance = 1\n");
#define NEAR JSON, "-s", "near.ini", "--only", "walk", "--repeatable", "--", program
    const double exact =
        lp_test_number(LP_LONGPOLE_JSON("run", "--exact", NEAR), "scenarios.1.speedup");
    json_t *sampled = LP_LONGPOLE_JSON("run", SMALL, NEAR);
    assert_true(exact > 1.2);
    assert_true(lp_test_number(sampled, "scenarios.1.confidence_95.speedup.0") < exact);
    assert_true(lp_test_number(sampled, "scenarios.1.confidence_95.speedup.1") > exact);
}

static void a_page_says_that_it_is_of_a_sample(LP_UNUSED_STATE)
{
    assert_exits(LP_LONGPOLE("report", "-s", "ideas.ini", "-o", "page.html", "sample.mfir"), 0);
    json_t *page = lp_test_page("page.html",
                                "const text = id => document.getElementById(id).textContent;"
                                "return {summary: text('summary'), scenarios: text('scenarios')}");
    assert_contains(lp_test_string(page, "summary"), "estimates from a sample");
    assert_contains(lp_test_string(page, "summary"), "cycles ±");
    assert_contains(lp_test_string(page, "scenarios"), "±");
}

/* The two differ only by the choice of windows, so an interval of a change should hold zero. */
static void assert_no_sure_change(const char *setting, bool in_order_of_time)
{
    assert_exits(LP_LONGPOLE("run", "-c", "generic", "--set", setting, "-s", "none", "--exact",
                             "-o", "a.json", PROGRAM),
                 0);
    assert_exits(LP_LONGPOLE("run", "-c", "generic", "--set", setting, "-s", "none", SMALL, "-o",
                             "b.json", PROGRAM),
                 0);
    json_t *sampled = lp_test_json(lp_test_read("b.json", NULL));
    assert_int_equal(json_is_true(lp_test_at(sampled, "scenarios.0.in_order_of_time")),
                     in_order_of_time);
    json_t *diff = LP_LONGPOLE_JSON("diff", JSON, "a.json", "b.json");
    const double cycles = lp_test_number(diff, "before.cycles");
    size_t rows = 0, held = 0;
    for (const char *const *by = LP_WORDS("causes", "functions", "lines"); *by; by++)
        for (size_t i = 0; i < json_array_size(lp_test_at(diff, *by)); i++) {
            json_t *row = json_array_get(lp_test_at(diff, *by), i);
            if (json_number_value(json_object_get(row, "before")) < 0.05 * cycles) continue;
            const double low = lp_test_number(row, "change_low"),
                         high = lp_test_number(row, "change_high");
            assert_true(high - low < 0.3 * cycles);
            held += low <= 0 && 0 <= high;
            rows++;
        }
    assert_true(rows >= 8);
    assert_true((double)held >= 0.8 * (double)rows);
}

static void causes_and_places_have_intervals_in_both_passes(LP_UNUSED_STATE)
{
    assert_no_sure_change("latency.int_div=10", false);
    assert_no_sure_change("latency.int_div=100", true);
}

static void the_phases_have_all_the_mispredictions(LP_UNUSED_STATE)
{
    for (const char *const *machine = LP_WORDS("generic", "microflow"); *machine; machine++) {
        json_t *found =
            LP_LONGPOLE_JSON("characterize", JSON, "-c", *machine, "--count", "60k", PROGRAM);
        json_t *phases = lp_test_at(found, "phases");
        double mpki = 0;
        for (size_t i = 0; i < json_array_size(phases); i++)
            mpki += lp_test_number(json_array_get(phases, i), "share") *
                    lp_test_number(json_array_get(phases, i), "branch_mpki");
        assert_true(mpki > 10);
        assert_near(mpki, lp_test_number(found, "branch_mpki"), 0.002);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_campaigns_and_studies_carry_the_interval_of_the_answer),
        cmocka_unit_test(a_campaign_cites_the_users_line_for_a_selector),
        cmocka_unit_test(the_interval_of_a_near_prefetch_holds_the_exact_gain),
        cmocka_unit_test(a_page_says_that_it_is_of_a_sample),
        cmocka_unit_test(causes_and_places_have_intervals_in_both_passes),
        cmocka_unit_test(the_phases_have_all_the_mispredictions)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
