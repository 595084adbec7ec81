/* Call stacks of programs whose paths are known. */
#include "tests/support/browser.h"
#include "tests/support/process.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROGRAMS LP_SOURCE_DIR "/tests/engine/stacks/programs/"

static const char *build(const char *compiler, const char *source, const char *flags)
{
    lp_test_need(compiler);
    const char *path = lp_test_path(lp_test_format("%s-%s%s", source, compiler, flags));
    if (!lp_test_exists(path))
        assert_exits(
            lp_test_shell("%s -O2 -g %s -o '%s' '" PROGRAMS "%s'", compiler, flags, path, source),
            0);
    return path;
}

static const char *paths(void)
{
    return build("cc", "paths.c", "-Wl,-z,now");
}

static json_t *row_named(json_t *rows, const char *name)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (strcmp(lp_test_string(json_array_get(rows, i), "name"), name) == 0)
            return json_array_get(rows, i);
    fail_msg("no row is named %s", name);
    return NULL;
}

static double sum_of(json_t *rows, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += lp_test_number(json_array_get(rows, i), key);
    return sum;
}

/* Of the folded stacks that hold `part`. */
static double share_with(const char *folded, const char *part)
{
    double all = 0, matching = 0;
    for (const char *line = folded, *end; (end = strchr(line, '\n')); line = end + 1) {
        const double cycles = strtod(memrchr(line, ' ', (size_t)(end - line)), NULL);
        all += cycles;
        if (memmem(line, (size_t)(end - line), part, strlen(part))) matching += cycles;
    }
    return matching / all;
}

static void assert_points(const char *what, double share, double expected)
{
    if (!(fabs(share - expected) <= 0.02))
        fail_msg("%s has %.1f%% of the path, and not %.1f%%", what, 100 * share, 100 * expected);
}

static void assert_paths(const char *folded)
{
    static const struct {
        const char *stack;
        double units;
    } known[] = {{";main;first_hop;second_hop;spin ", 4},
                 {";main;outer;helper;spin ", 3},
                 {";main;outer;spin ", 1},
                 {";odd;even;spin ", 2},
                 {";main;catcher;spin ", 2},
                 {";handler;spin ", 1},
                 {";main;signalled;spin ", 1},
                 {";main;switcher;spin ", 1},
                 {"coroutine;spin ", 1}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        assert_points(known[i].stack, share_with(folded, known[i].stack), known[i].units / 16);
}

/* The arguments end with the input, or the program. */
#define FOLDED(...) assert_exits(LP_LONGPOLE("path", "--folded", "-", __VA_ARGS__), 0).out
#define OF_MAIN "--start-at", "main", "--"

/* A --skip that leads into `even`, whose units are the ninth and the tenth. */
static const char *into_even(const char *recording)
{
    const double all =
        lp_test_number(LP_LONGPOLE_JSON("info", "--format", "json", recording), "instructions");
    return lp_test_format("%.0f", all * 9 / 16);
}

static int line_marked(const char *source, const char *mark)
{
    const char *text = lp_test_read(lp_test_format(PROGRAMS "%s", source), NULL);
    int line = 1;
    for (const char *at = text; at < strstr(text, mark); at++) line += *at == '\n';
    return line;
}

static void inclusive_shares_are_right_within_two_points(LP_UNUSED_STATE)
{
    static const struct {
        const char *function;
        double units;
    } known[] = {{"main", 15},    {"spin", 16},    {"first_hop", 4}, {"second_hop", 4},
                 {"outer", 4},    {"helper", 3},   {"even", 2},      {"odd", 2},
                 {"catcher", 2},  {"thrower", 0},  {"signalled", 2}, {"handler", 1},
                 {"switcher", 1}, {"coroutine", 1}};
    const char *folded = lp_test_path("paths.folded");
    json_t *root = LP_LONGPOLE_JSON("path", "--by", "caller", "--format", "json", "--folded",
                                    folded, "--set", "remove=kernel", OF_MAIN, paths());
    json_t *rows = lp_test_at(root, "breakdown");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        assert_points(known[i].function,
                      lp_test_number(row_named(rows, known[i].function), "inclusive_share"),
                      known[i].units / 16);
    assert_int_equal(sum_of(rows, "cycles"), lp_test_number(root, "cycles"));
    json_t *second_caller = lp_test_at(row_named(rows, "spin"), "callers.1");
    assert_string_equal(lp_test_string(second_caller, "function"), "helper");
    assert_int_equal(lp_test_number(second_caller, "line"), line_marked("paths.c", "FROM HELPER"));
    assert_int_equal(json_array_size(lp_test_at(root, "warnings")), 0);
    assert_paths(lp_test_read(folded, NULL));
}

static void emulated_programs_have_the_same_paths(void **compiler)
{
    const char *program = build(*compiler, "paths.c", "-static");
    assert_paths(FOLDED(OF_MAIN, program));
    const char *inside = FOLDED("--start-at", "spin", "--count", "5k", "--", program);
    assert_near(share_with(inside, ";main;first_hop;second_hop;spin "), 1, 0);
}

static void stacks_sum_to_each_scenario_and_change_no_cycle(LP_UNUSED_STATE)
{
    const char *ideas = lp_test_write("ideas.ini", "[scenario slow]\nlatency.int_mul = 9\n");
    json_t *stacks = LP_LONGPOLE_JSON("path", "--by", "stack", "--top", "12", "-s", ideas,
                                      "--format", "json", OF_MAIN, paths());
    json_t *plain = LP_LONGPOLE_JSON("path", "-s", ideas, "--format", "json", OF_MAIN, paths());
    for (int i = 0; i < 2; i++) {
        json_t *rows = lp_test_at(stacks, lp_test_format("scenarios.%d.breakdown", i));
        assert_int_equal(json_array_size(rows), 12 + 1);
        assert_int_equal(sum_of(rows, "cycles"),
                         lp_test_number(plain, lp_test_format("scenarios.%d.cycles", i)));
    }
    assert_contains(assert_exits(LP_LONGPOLE("path", "--by", "stack", OF_MAIN, paths()), 0).err,
                    " helper (inlined)\n");
}

static void a_region_that_starts_within_a_stack_has_its_callers(LP_UNUSED_STATE)
{
    const char *inside =
        FOLDED("--start-at", "spin", "--warmup", "1k", "--count", "5k", "--", paths());
    assert_int_equal(strncmp(inside, "_start;", strlen("_start;")), 0);
    assert_near(share_with(inside, ";main;first_hop;second_hop;spin "), 1, 0);
    /* Each call is a window of its own. */
    const char *calls = FOLDED("--only", "spin", "--", paths());
    assert_paths(calls);
    assert_points("signalled", share_with(calls, ";signalled;"), 2.0 / 16);
}

static void a_recording_has_the_stacks_of_the_live_run(LP_UNUSED_STATE)
{
    const char *flows = lp_test_path("flows.mfir"), *timed = lp_test_path("timed.mfir");
    const char *live = FOLDED(OF_MAIN, paths());
    assert_exits(LP_LONGPOLE("record", "--functional", "-o", flows, OF_MAIN, paths()), 0);
    assert_string_equal(
        assert_exits(LP_LONGPOLE("export", "--to", "folded", "-o", "-", flows), 0).out, live);
    assert_string_equal(
        assert_exits(lp_test_shell("cat '%s' | $LONGPOLE path --folded - -", flows), 0).out, live);

    const char *skip = into_even(flows);
    const char *cut = FOLDED("--skip", skip, "--count", "20k", flows);
    assert_near(share_with(cut, ";main;even;odd;even"), 1, 0);
    assert_exits(LP_LONGPOLE("record", "--skip", skip, "--count", "20k", "-o", timed, flows), 0);
    assert_near(share_with(FOLDED(timed), ";main;even;odd;even"), 1, 0);

    assert_exits(LP_LONGPOLE("record", "--only", "catcher", "-o", timed, "--", paths()), 0);
    assert_points("catcher", share_with(FOLDED(timed), ";main;catcher;"), 1);
    json_t *twice =
        LP_LONGPOLE_JSON("sql", "--format", "json", timed,
                         "select count(*) as n from instructions where function = 'main'");
    assert_int_equal(lp_test_number(twice, "0.n"), 0);
}

static void a_lane_that_is_timed_again_keeps_its_stacks(LP_UNUSED_STATE)
{
#define COLUMNS \
    "--start-at", "kernel", "--warmup", "40k", "--count", "20k", "--", program, "columns"
    const char *program = lp_test_compile(
        "finds", lp_test_read(LP_SOURCE_DIR "/tests/engine/verify/programs/finds.c", NULL),
        "-static");
    const char *recording = lp_test_path("columns.mfir");
    json_t *run = LP_LONGPOLE_JSON(
        "run", "-s", lp_test_write("ideal.ini", "[scenario ideal]\nedit = ideal_memory\n"),
        "--format", "json", COLUMNS);
    assert_true(json_is_true(lp_test_at(run, "scenarios.0.in_order_of_time")));
    json_t *rows = lp_test_at(
        LP_LONGPOLE_JSON("path", "--by", "caller", "--format", "json", COLUMNS), "breakdown");
    assert_int_equal(lp_test_number(row_named(rows, "main"), "inclusive_cycles"),
                     lp_test_number(run, "scenarios.0.cycles"));
    assert_exits(LP_LONGPOLE("record", "--functional", "-o", recording, COLUMNS), 0);
    assert_near(share_with(FOLDED(recording), ";main;kernel"), 1, 0);
}

static void a_stored_recording_keeps_its_stacks(LP_UNUSED_STATE)
{
    /* It is of paths.c with UNIT = 3000, from `main` on. */
    const char *folded = FOLDED("--set", "edit=ideal_fetch,ideal_memory",
                                LP_SOURCE_DIR "/tests/mfir/samples/stacks-1.mfir");
    assert_paths(folded);
}

static void stacks_are_inferred_for_an_input_without_them(LP_UNUSED_STATE)
{
    const char *bare = lp_test_path("bare.mfir"), *trace = lp_test_path("bare.champsim");
    assert_exits(LP_LONGPOLE("record", "--functional", "--no-stacks", "-o", bare, OF_MAIN, paths()),
                 0);
    lp_test_result result = assert_exits(LP_LONGPOLE("path", "--folded", "-", bare), 0);
    assert_contains(result.err, "outermost callers of 100%");
    static const char *const found[] = {"[unknown callers];main;first_hop;second_hop;spin ",
                                        ";main;catcher;spin ", ";main;signalled;spin ",
                                        ";handler;spin "};
    static const double units[] = {4, 2, 1, 1};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        assert_points(found[i], share_with(result.out, found[i]), units[i] / 16);
    assert_near(share_with(FOLDED("--skip", into_even(bare), "--count", "20k", bare),
                           ";main;even;odd;even"),
                1, 0);

    assert_exits(LP_LONGPOLE("export", "--to", "champsim", "-o", trace, bare), 0);
    json_t *first_call =
        LP_LONGPOLE_JSON("sql", "--format", "json", bare,
                         "select printf(';[called at 0x%x]', min(pc)) as frame from instructions "
                         "where function = 'main' and branch = 'call'");
    assert_points("first_hop", share_with(FOLDED(trace), lp_test_string(first_call, "0.frame")),
                  4.0 / 16);
}

static void library_time_is_traced_to_the_line_that_asked_for_it(LP_UNUSED_STATE)
{
    const char *folded = lp_test_path("library.folded");
    json_t *root = LP_LONGPOLE_JSON("path", "--by", "caller", "--format", "json", "--folded",
                                    folded, OF_MAIN, build("c++", "library.cc", ""));
    json_t *functions = lp_test_at(root, "breakdown"), *lines = lp_test_at(root, "own_lines");
    static const char *const marks[] = {"LOOKS UP", "COPIES"}, *const callers[] = {
                                                                   "look_up()",
                                                                   "copy(unsigned long)"};
    for (int i = 0; i < 2; i++) {
        json_t *line =
            row_named(lines, lp_test_format("library.cc:%d", line_marked("library.cc", marks[i])));
        assert_near(lp_test_number(line, "cycles"),
                    lp_test_number(row_named(functions, callers[i]), "inclusive_cycles"), 0.02);
        assert_true(lp_test_number(line, "library_cycles") > 0.7 * lp_test_number(line, "cycles"));
    }
    const char *text = lp_test_read(folded, NULL);
    assert_near(share_with(text, ";main;catcher();spin(int) "), share_with(text, ";spin(int) "), 0);
    assert_near(share_with(text, "@plt;"), 0, 0);
}

static void addresses_are_given_as_objdump_gives_them(LP_UNUSED_STATE)
{
    lp_test_need("objdump");
    const char *recording = lp_test_path("addresses.mfir");
    assert_exits(
        LP_LONGPOLE("record", "--functional", "--count", "5k", "-o", recording, OF_MAIN, paths()),
        0);
    json_t *row = lp_test_at(LP_LONGPOLE_JSON("path", "--by", "pc", "--format", "json", recording),
                             "breakdown.0");
    const char *address = lp_test_string(row, "file_address");
    assert_string_not_equal(address, lp_test_string(row, "pc"));
    assert_string_equal(lp_test_string(row, "module"), paths());
    assert_contains(lp_test_string(row, "text"), "imul");
    assert_contains(
        lp_test_shell("objdump --disassemble=spin '%s' | grep ' %s:'", paths(), address + 2).out,
        "imul");
    assert_contains(LP_LONGPOLE("path", "--by", "pc", recording).out,
                    lp_test_format("+%s ", address));
}

static void generated_code_is_named_by_the_perf_map_that_the_program_wrote(LP_UNUSED_STATE)
{
#ifndef __x86_64__
    skip();
#endif
    const char *program = build("cc", "generator.c", "-static"),
               *recording = lp_test_path("generated.mfir");
    const char *folded = lp_test_path("generated.folded"), *named = ";main;JS:*hot: loop ";
    const char *map = assert_exits(LP_LONGPOLE("record", "--functional", "--repeatable", "--count",
                                               "1M", "-o", recording, "--", program, "late"),
                                   0)
                          .out;
    /* The map of that run is still there, under the same repeatable PID. */
    assert_exits(LP_LONGPOLE("path", "--repeatable", "--folded", folded, "--", program, "never"),
                 0);
    unlink(map);
    assert_true(share_with(lp_test_read(folded, NULL), ";main;[no symbol] ") > 0.6);
    assert_true(share_with(FOLDED(recording), named) > 0.6);
    assert_contains(LP_LONGPOLE("path", "--by", "function", recording).out, "\nJS:*hot; loop ");
    const char *ideas =
        lp_test_write("where.ini", "[scenario hot]\nedit = faster\nwhere = function:JS*\n");
    assert_contains(assert_exits(LP_LONGPOLE("whatif", "-s", ideas, recording), 0).err,
                    "only after that had run");

    /* Without a count, the program has ended before any of it is modelled. */
    json_t *whole = LP_LONGPOLE_JSON("run", "--repeatable", "--format", "json", "-s", ideas, "--",
                                     program, "late");
    assert_true(lp_test_number(whole, "scenarios.1.speedup") > 1.1);

    lp_test_result result =
        assert_exits(LP_LONGPOLE("path", "--folded", "-", "--repeatable", "--skip", "100k",
                                 "--count", "5k", "--", program, "early"),
                     0);
    unlink(map);
    assert_near(share_with(result.out, named), 1, 0);
}

static void the_page_has_a_flame_graph_whose_widths_are_the_shares(LP_UNUSED_STATE)
{
    const char *recording = lp_test_path("page.mfir"), *page = lp_test_path("page.html");
    const char *none = lp_test_write("one.ini", "[scenario slow]\nlatency.int_mul = 9\n");
    assert_exits(LP_LONGPOLE("record", "--functional", "-o", recording, OF_MAIN, paths()), 0);
    assert_exits(LP_LONGPOLE("report", "-s", none, "-o", page, recording), 0);
    json_t *seen = lp_test_page(
        page, "const settle = () => new Promise(done => setTimeout(done));"
              "const frame = name => [...document.querySelectorAll('.flame text')].find(one => "
              "one.textContent === name).previousSibling;"
              "const share = name => frame(name).getAttribute('width') / "
              "frame('all').getAttribute('width');"
              "const whole = share('helper');"
              "frame('outer').dispatchEvent(new Event('click')); await settle();"
              "const zoomed = share('helper'), search = document.querySelector('#stacks input');"
              "search.value = 'HOP'; search.dispatchEvent(new Event('input'));"
              "return {whole, zoomed, found: parseFloat(document.querySelector('#stacks .controls "
              "span').textContent)};");
    assert_points("helper", lp_test_number(seen, "whole"), 3.0 / 16);
    assert_points("helper, of outer,", lp_test_number(seen, "zoomed"), 3.0 / 4);
    assert_points("what was found", lp_test_number(seen, "found") / 100, 4.0 / 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inclusive_shares_are_right_within_two_points),
        cmocka_unit_test_prestate(emulated_programs_have_the_same_paths, "aarch64-linux-gnu-gcc"),
        cmocka_unit_test_prestate(emulated_programs_have_the_same_paths, "riscv64-linux-gnu-gcc"),
        cmocka_unit_test(stacks_sum_to_each_scenario_and_change_no_cycle),
        cmocka_unit_test(a_region_that_starts_within_a_stack_has_its_callers),
        cmocka_unit_test(a_recording_has_the_stacks_of_the_live_run),
        cmocka_unit_test(a_lane_that_is_timed_again_keeps_its_stacks),
        cmocka_unit_test(a_stored_recording_keeps_its_stacks),
        cmocka_unit_test(stacks_are_inferred_for_an_input_without_them),
        cmocka_unit_test(library_time_is_traced_to_the_line_that_asked_for_it),
        cmocka_unit_test(addresses_are_given_as_objdump_gives_them),
        cmocka_unit_test(generated_code_is_named_by_the_perf_map_that_the_program_wrote),
        cmocka_unit_test(the_page_has_a_flame_graph_whose_widths_are_the_shares)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
