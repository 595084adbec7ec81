/* Figures that must not mislead: those that --quick lacks, and misses that a prefetch half hides.
 */
#include "tests/support/process.h"
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)
#define LP "\"$LONGPOLE\" "

/* A line for every three instructions or so: far faster than DRAM can be prefetched. */
static const char stream[] =
    "static volatile char data[8 << 20];\n"
    "__attribute__((noinline)) void walk(void) {\n"
    "    for (volatile char *at = data; at < data + sizeof data; at += 64) (void)*at;\n"
    "}\n"
    "int main(void) { walk(); return 0; }\n";

static int prepare(LP_UNUSED_STATE)
{
    if (chdir(lp_test_path(".")) != 0) return -1;
    lp_test_compile("stream", stream, "-static");
    lp_test_write(
        "space.ini",
        "[sweep s]\ncore.rob = 16..256 step 16\nl1d.mshrs = 2..16 step 2\ncore.iq = 16, 32, 64\n");
    lp_test_write("suite.ini", "[workload w]\ntraces = run.mfir\n");
    SHELL(LP "record --functional --start-at walk --count 4k --stop -o run.mfir -- ./stream");
    return 0;
}

static void a_late_prefetch_counts_as_a_miss_but_not_for_correlate(LP_UNUSED_STATE)
{
    const char *whatif = LP "whatif -s none -c generic --set l1d.prefetcher=next_line run.mfir";
    json_t *report = lp_test_json(SHELL("%s --format json | tee a.json", whatif).out);
    const double lines =
        lp_test_number(LP_LONGPOLE_JSON("info", "--format", "json", "run.mfir"), "loads");
    const double mpki = lp_test_number(report, "scenarios.0.mpki.l1d"),
                 of_tags = lp_test_number(report, "scenarios.0.tag_mpki.l1d");
    assert_near(mpki, 1000 * lines / 4000, 0.02);
    assert_true(of_tags < 0.6 * mpki);
    assert_true(lp_test_number(report, "scenarios.0.prefetchers.l1d.coverage") > 0.4);
    assert_contains(SHELL("%s", whatif).out, lp_test_format("L1D %.1f,", mpki));
    assert_contains(SHELL("%s --format csv | tee a.csv", whatif).out,
                    lp_test_format(",%.15g,", mpki));
    assert_contains(SHELL(LP "correlate --format csv a.json a.csv").out,
                    lp_test_format("l1d_mpki,%.15g,%.15g,", of_tags, of_tags));
}

static void quick_gives_the_same_cycles_and_nothing_of_a_path(LP_UNUSED_STATE)
{
    json_t *traced = LP_LONGPOLE_JSON("whatif", "--format", "json", "run.mfir");
    json_t *quick = LP_LONGPOLE_JSON("whatif", "--quick", "--format", "json", "run.mfir");
    for (size_t i = 0; i < json_array_size(lp_test_at(traced, "scenarios")); i++) {
        const char *cycles = lp_test_format("scenarios.%zu.cycles", i);
        assert_true(json_equal(lp_test_at(quick, cycles), lp_test_at(traced, cycles)));
    }
    static const char *const absent[] = {"scenarios.0.critical_path", "scenarios.1.critical_edges",
                                         "scenarios.0.seams", "functions", "lines"};
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++) {
        assert_true(json_is_null(lp_test_at(quick, absent[i])));
        assert_false(json_is_null(lp_test_at(traced, absent[i])));
    }
    assert_string_equal(SHELL(LP "whatif -s none --quick --format csv run.mfir | awk -F, 'NR == 1 "
                                 "{ while ($++i != \"path.dram\"); } { print $i }'")
                            .out,
                        "path.dram\n\n");
    const char *screen = SHELL(LP "whatif --quick run.mfir").out;
    assert_contains(screen, "What if");
    assert_true(!strstr(screen, "Critical path") && !strstr(screen, "limited by") &&
                !strstr(screen, "hottest"));
}

static void quick_changes_no_answer_that_is_found_by_paths(LP_UNUSED_STATE)
{
    static const char *const commands[] = {
        "path --by pc --paths 2 run.mfir", "rank run.mfir", "values run.mfir",
        "interact --count 1k run.mfir",
        "explore -s space.ini --method search --points 30 --no-verify run.mfir"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        assert_string_equal(SHELL(LP "%s --format csv --quick", commands[i]).out,
                            SHELL(LP "%s --format csv", commands[i]).out);
    /* Some of a campaign's columns hold the critical path itself. */
    const char *but_path =
        "awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) path[i] = $i ~ /^path[.]/ } "
        "{ for (i = 1; i <= NF; i++) if (path[i]) $i = \"\"; print }'";
    assert_string_equal(SHELL(LP "campaign suite.ini --format csv --quick | %s", but_path).out,
                        SHELL(LP "campaign suite.ini --format csv | %s", but_path).out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_prefetch_counts_as_a_miss_but_not_for_correlate),
        cmocka_unit_test(quick_gives_the_same_cycles_and_nothing_of_a_path),
        cmocka_unit_test(quick_changes_no_answer_that_is_found_by_paths)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
