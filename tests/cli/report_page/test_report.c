/* `longpole report`, from its command line to the page in a browser. */
#include "tests/support/browser.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A warm start would find the nodes in the cache, where main() has just put them. */
#define REGION "--start-at", "work", "--warmup", "0", "--count", "16k", "--stop"
#define HOSTILE_LINE "</script><img src=x onerror=alert(1)>"
enum { CHASE_LINE = 7, BRANCH_LINE = 14 };

/* Two faults, in functions whose names a browser and a spreadsheet would like to run. The wrong
 * paths of guess() run into chase() and prefetch its first hop, so it needs more than two to be a
 * chain. */
static const char source[] =
    "#include <stdio.h>\n"
    "typedef struct node { struct node *next; long value, pad[6]; } node;\n"
    "static node nodes[1 << 16];\n"
    "long chase(node **at) __asm__(\"\\\"<script>\\\"\");\n"
    "__attribute__((noinline)) long chase(node **at)\n"
    "{   /* " HOSTILE_LINE " */\n"
    "    long sum = 1; for (int i = 0; i < 4; i++) sum = sum * 3 + (*at)->value, *at = "
    "(*at)->next;\n"
    "    return sum;\n"
    "}\n"
    "void guess(unsigned long *x) __asm__(\"\\\"=cmd()\\\"\");\n"
    "__attribute__((noinline)) void guess(unsigned long *x)\n"
    "{\n"
    "    for (int i = 0; i < 40; i++)\n"
    "        if ((*x = *x * 6364136223846793005 + 1) >> 63) __asm__ volatile(\"nop\");\n"
    "}\n"
    "__attribute__((noinline)) long work(node *at, long sum, unsigned long x)\n"
    "{\n"
    "    for (;;) { sum += chase(&at); x += sum & 1; guess(&x); if (!x) return sum; }\n"
    "}\n"
    "int main(int argc, char **argv)\n"
    "{\n"
    "    for (unsigned i = 0; i < 1 << 16; i++) nodes[i].next = &nodes[(i * 5 + 12345) & 65535];\n"
    "    fputs(\"begun\\n\", stderr);\n"
    "    return work(nodes, argc, 1);\n"
    "}\n";

static const char *program, *recording, *functional, *ideas;

static int prepare(LP_UNUSED_STATE)
{
    program = lp_test_compile("guest", source, "-fno-ipa-cp");
    recording = lp_test_path("timed.mfir");
    functional = lp_test_path("flows.mfir");
    ideas = lp_test_write("ideas.ini", "[scenario =1+1 <b>]\nedit = ideal_memory\n"
                                       "[sweep grid]\ndram.latency = 0.5x, 1x, 2x\n"
                                       "branch.penalty = 1x, 2x\n");
    assert_exits(LP_LONGPOLE("record", "-c", "skylake", REGION, "-o", recording, "--", program), 0);
    assert_exits(LP_LONGPOLE("record", "--functional", REGION, "-o", functional, "--", program), 0);
    return 0;
}

#define REPORT_JSON(...) LP_LONGPOLE_JSON("report", "--format", "json", "-o", "-", __VA_ARGS__)

static json_t *finding_of(json_t *report, const char *kind)
{
    json_t *findings = lp_test_at(report, "why.findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (strcmp(lp_test_string(json_array_get(findings, i), "kind"), kind) == 0)
            return json_array_get(findings, i);
    fail_msg("no finding is a %s", kind);
    return NULL;
}

static json_t *row_of_flow(json_t *chain, double flow)
{
    json_t *rows = lp_test_at(chain, "timeline");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (lp_test_number(json_array_get(rows, i), "flow") == flow) return json_array_get(rows, i);
    fail_msg("flow %.0f is not on the timeline", flow);
    return NULL;
}

static void a_program_runs_once_and_has_the_answers_of_run(LP_UNUSED_STATE)
{
    lp_test_result result =
        assert_exits(LP_LONGPOLE("report", "--format", "json", "-o", "-", "-s", ideas,
                                 "--verify=top:1", REGION, "--", program),
                     0);
    assert_contains(result.err, "begun");
    assert_null(strstr(strstr(result.err, "begun") + 1, "begun"));
    json_t *report = lp_test_json(result.out);
    json_t *run = LP_LONGPOLE_JSON("run", "--format", "json", "-s", ideas, "--verify=top:1", REGION,
                                   "--", program);
    assert_true(json_equal(lp_test_at(report, "whatif.scenarios"), lp_test_at(run, "scenarios")));
    assert_int_equal(lp_test_number(report, "tma.cycles"),
                     lp_test_number(run, "scenarios.0.verified.cycles"));
    json_t *chase = finding_of(report, "pointer_chase");
    assert_int_equal(lp_test_number(chase, "line"), CHASE_LINE);
    assert_near(lp_test_number(chase, "speedup"), lp_test_number(chase, "simulated_speedup"), 0.1);
}

static void a_recording_is_modelled_on_its_own_machine(LP_UNUSED_STATE)
{
    json_t *report = REPORT_JSON("-s", "none", recording);
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
    assert_string_equal(lp_test_string(report, "whatif.machine"), "skylake");
    assert_near(lp_test_number(report, "why.findings.0.speedup"),
                lp_test_number(why, "findings.0.speedup"), 1e-9);

    json_t *other = REPORT_JSON("-s", "none", "-c", "zen4", recording);
    assert_string_equal(lp_test_string(other, "whatif.machine"), "zen4");
    assert_contains(lp_test_string(other, "warnings.0"), "the machine that made the recording");
}

static void listings_and_timelines_agree_with_the_analyses(LP_UNUSED_STATE)
{
    json_t *report = REPORT_JSON("-s", "none", recording);
    double cycles = 0;
    for (size_t i = 0; i < json_array_size(lp_test_at(report, "listings")); i++) {
        json_t *rows = lp_test_at(report, lp_test_format("listings.%zu.instructions", i));
        for (size_t row = 0; row < json_array_size(rows); row++)
            cycles += lp_test_number(json_array_get(rows, row), "cycles");
    }
    assert_int_equal(cycles, lp_test_number(report, "whatif.scenarios.0.cycles"));

    json_t *chain = lp_test_at(finding_of(report, "pointer_chase"), "chain");
    json_t *load = row_of_flow(chain, lp_test_number(chain, "flow"));
    assert_int_equal(lp_test_number(load, "at.issue"), lp_test_number(chain, "begin"));
    assert_int_equal(lp_test_number(load, "at.complete"), lp_test_number(chain, "end"));
    assert_int_equal(lp_test_number(finding_of(report, "branch"), "line"), BRANCH_LINE);
}

static void the_page_draws_every_section_and_keeps_names_as_text(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("whole.html"), *stripped = lp_test_path("<b>names");
    /* Without debugging information, functions go by their symbols. */
    assert_exits(LP_RUN("strip", "--strip-debug", "-o", stripped, program), 0);
    assert_exits(
        LP_LONGPOLE("report", "-o", page, "-s", ideas, "--verify=top:1", REGION, "--", stripped),
        0);
    json_t *seen = lp_test_page(
        page, "const all = selector => [...document.querySelectorAll(selector)];"
              "const text = selector => all(selector).map(one => one.textContent).join('|');"
              "const csv = name => "
              "decodeURIComponent(document.querySelector(`[download='${name}.csv']`).href);"
              "for (const one of all('button, #findings a:not([download]), th')) { one.click(); "
              "await null; }"
              "return {sections: text('h2'), title: text('h1'), findings: text('.finding summary'),"
              "  functions: text('#code .choices'), scenarios: text('#scenarios tbody'), all: "
              "text('section:not(#set-up)'),"
              "  cells: text('#sweeps .chart text.value'), links: all('#timeline .link').length,"
              "  scripts: all('main script, main img, h1 b').length,"
              "  csv: ['findings', 'scenarios', 'functions'].map(csv)};");
    assert_string_equal(
        lp_test_string(seen, "sections"),
        "Findings|Scenarios|Critical path|Sweeps|Top-down|Over time|Call stacks|Code|Timeline|"
        "Workload|Set-up");
    assert_contains(lp_test_string(seen, "title"), "<b>names");
    assert_contains(lp_test_string(seen, "findings"), "<script>");
    assert_contains(lp_test_string(seen, "functions"), "<script>");
    assert_contains(lp_test_string(seen, "functions"), "=cmd "); /* Its brief name. */
    assert_contains(lp_test_string(seen, "scenarios"), "=1+1 <b>");
    assert_int_equal(lp_test_number(seen, "scripts"), 0);
    assert_true(lp_test_number(seen, "links") > 0);
    /* The first column of the second row is the baseline's machine; those around it are not. */
    char cells[4][16];
    assert_int_equal(sscanf(lp_test_string(seen, "cells"), "%15[^|]|%15[^|]|%15[^|]|%15[^|]",
                            cells[0], cells[1], cells[2], cells[3]),
                     4);
    assert_true(cells[0][0] == '+' && strcmp(cells[2], "0.0%") == 0 && cells[3][0] == '-');
    assert_contains(lp_test_string(seen, "csv.0"), ",'=cmd()");
    assert_contains(lp_test_string(seen, "csv.1"), "\n'=1+1 <b>");
    assert_contains(lp_test_string(seen, "csv.2"), "\n'=cmd()");
    for (const char *const *slip = LP_WORDS("undefined", "NaN", "null", "false", "[object"); *slip;
         slip++)
        assert_null(strstr(lp_test_string(seen, "all"), *slip));
}

static void each_figure_is_in_a_download_and_says_what_it_is_of(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("figures.html");
    assert_exits(LP_LONGPOLE("report", "-o", page, "--verify=top:1", recording), 0);
    assert_true(lp_test_page_downloads(page) > 100);
    json_t *seen = lp_test_page(
        page, "const all = selector => [...document.querySelectorAll(selector)];"
              "const text = selector => all(selector).map(one => one.textContent).join('|');"
              "const press = name => all('#timeline button').find(one => one.textContent === "
              "name).click();"
              "const picture = document.querySelector('#timeline svg');"
              "const stall = key => +picture.querySelector('.stall').getAttribute(key);"
              "const point = (type, clientX) => picture.dispatchEvent(new PointerEvent(type, "
              "{clientX, bubbles: true}));"
              "const whole = stall('width'); press('Zoom out');"
              "const zoomed = stall('width') / whole, before = stall('x');"
              "point('pointerdown', 600); point('pointermove', 620); point('pointermove', 650); "
              "point('pointerup', 650); point('pointermove', 700);"
              "const [first] = lp.data.why.findings, rows = first.chain.timeline;"
              "addEventListener('click', event => event.preventDefault());"
              "const link = document.querySelector('#timeline a.csv'); link.click();"
              "const stages = decodeURIComponent(link.href).split('\\n');"
              "const unissued = rows.filter(row => !('issue' in row.at)).flatMap(row => "
              "stages.filter(line => line.startsWith(`${row.flow},`)));"
              "return {zoomed, panned: stall('x') - before, unissued: unissued.join('|'), csv: "
              "lp.data.csv,"
              "  simulated: first.simulated_speedup, scope: text('.finding .costs'), gains: "
              "text('#scenarios td, #findings b, .tree td')};");
    assert_near(lp_test_number(seen, "zoomed"), 0.5, 1e-6);
    assert_near(lp_test_number(seen, "panned"), 50, 1e-6);
    assert_contains(lp_test_string(seen, "unissued"), "eliminated or fused");
    assert_null(strstr(lp_test_string(seen, "unissued"), "waiting to issue"));
    assert_contains(lp_test_string(seen, "scope"), "if fixed at this line");
    assert_null(strstr(lp_test_string(seen, "gains"), "×"));
    assert_contains(lp_test_string(seen, "csv.sweeps"), "core.rob");
    assert_true(lp_test_number(seen, "simulated") > 1);
}

/* The last few instructions of a region commit together, in no time at all. */
static void no_interval_commits_more_than_the_core_can(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("intervals.html");
    assert_exits(LP_LONGPOLE("report", "-o", page, "-s", "none", "--set", "core.commit_width=2",
                             "--start-at", "main", "--count", "20003", "--stop", "--", program),
                 0);
    json_t *seen = lp_test_page(
        page,
        "addEventListener('click', event => event.preventDefault());"
        "const link = [...document.querySelectorAll('#time .chart a.csv')].at(-1); link.click();"
        "return decodeURIComponent(link.href).trim().split('\\n').slice(1)"
        "  .map(row => lp.sum(row.split(',').slice(1).map(Number)));");
    assert_int_equal(json_array_size(seen), 2); /* Of 10,000 instructions each. */
    for (size_t i = 0; i < json_array_size(seen); i++) {
        const double ipc = json_number_value(json_array_get(seen, i));
        assert_true(ipc > 0 && ipc <= 2);
    }
}

static void a_large_sweep_takes_one_row_of_the_page_at_first(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("sweep.html");
    const char *many = lp_test_write(
        "many.ini", "[scenario slow]\ndram.latency = 4x\n[sweep s]\nlatency.fp_div = 11..30\n");
    assert_exits(LP_LONGPOLE("report", "-o", page, "-s", many, "--count", "2k", functional), 0);
    json_t *seen = lp_test_page(
        page, "const names = () => [...document.querySelectorAll('#scenarios td:first-child')]"
              ".map(cell => cell.textContent);"
              "const first = names().join('|');"
              "for (let more; more = document.querySelector('#scenarios button');) more.click();"
              "return {first, all: names().length};");
    assert_string_equal(lp_test_string(seen, "first"), "s: latency.fp_div=30|slow");
    assert_int_equal(lp_test_number(seen, "all"), 1 + 20);
}

static void flows_alone_give_a_page_that_says_how_to_get_the_rest(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("flows.html");
    lp_test_result result =
        assert_exits(lp_test_shell("cat %s | $LONGPOLE report -o %s -", functional, page), 0);
    assert_contains(result.err, "longpole record -o");
    json_t *seen = lp_test_page(
        page, "const text = selector => [...document.querySelectorAll(selector)].map(one => "
              "one.textContent).join('|');"
              "[...document.querySelectorAll('#code button')].find(one => "
              "/chase|script/.test(one.textContent)).click();"
              "await null;"
              "return {sections: text('h2'), gap: text('.gap'), code: text('#code'),"
              "  chosen: text('.listing .chosen .text'), images: document.images.length};");
    assert_string_equal(
        lp_test_string(seen, "sections"),
        "Findings|Scenarios|Critical path|Sweeps|Over time|Call stacks|Code|Workload|Set-up");
    assert_contains(lp_test_string(seen, "gap"), "longpole record -o");
    assert_contains(lp_test_string(seen, "chosen"), "(*at)->next");
    assert_contains(lp_test_string(seen, "code"), HOSTILE_LINE);
    assert_int_equal(lp_test_number(seen, "images"), 0);
}

static void another_simulators_log_gives_a_page(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("kanata.html");
    assert_exits(
        LP_LONGPOLE("report", "-s", "none", "-o", page, lp_test_shared("traces/rsd.kanata.gz")), 0);
    json_t *seen = lp_test_page(page, "return document.querySelector('nav').textContent");
    assert_contains(json_string_value(seen), "Top-down");
    assert_contains(json_string_value(seen), "Timeline");
}

static void only_source_files_are_quoted_and_none_with_no_source(LP_UNUSED_STATE)
{
    assert_int_equal(json_object_size(lp_test_at(REPORT_JSON("-s", "none", functional), "sources")),
                     1);
    json_t *report = REPORT_JSON("-s", "none", "--no-source", functional);
    assert_int_equal(json_object_size(lp_test_at(report, "sources")), 0);

    const char *diary = lp_test_write("diary.txt", "private\n"), *link = lp_test_path("link.c");
    assert_int_equal(symlink(diary, link), 0);
    const char *liar = lp_test_compile(
        "liar", lp_test_format("#line 1 \"%s\"\nint main(void) { return 0; }\n", link), "");
    report = REPORT_JSON("-s", "none", "--only", "main", "--", liar);
    assert_string_equal(lp_test_string(report, "listings.0.lines.0.file"), link);
    assert_int_equal(json_object_size(lp_test_at(report, "sources")), 0);
}

/* The program never ends. */
static void ctrl_c_gives_a_report_of_what_is_known(LP_UNUSED_STATE)
{
    const char *endless = lp_test_compile("endless",
                                          "#include <stdio.h>\n"
                                          "int main(void) { for (volatile long i = 0;; i++) if (i "
                                          "== 300000) fputs(\"busy\\n\", stderr); }\n",
                                          "");
    lp_test_process process = lp_test_start(
        (lp_test_command){.words = LP_WORDS(LP_BINARY, "report", "--verify", "--format", "json",
                                            "-o", "-", "--", endless)});
    lp_test_await_output(process, "busy");
    assert_int_equal(kill(-process.pid, SIGINT), 0);
    json_t *report = lp_test_json(lp_test_wait(process).out);
    assert_true(lp_test_number(report, "whatif.instructions") > 0);
    assert_true(json_is_true(lp_test_at(report, "whatif.interrupted")));
    assert_contains(lp_test_string(report, "gaps.timed"), "interrupted");
    assert_contains(lp_test_string(report, "gaps.verification"), "interrupted");
}

static void a_failure_leaves_every_file_as_it_was(LP_UNUSED_STATE)
{
    const char *page = lp_test_write("kept.html", "earlier");
    assert_exits(LP_LONGPOLE("report", "-o", page, lp_test_write("junk", "not a trace\n")), 1);
    assert_exits(LP_LONGPOLE("report", "-o", page, "-s", "no-such-set", recording), 1);
    assert_string_equal(lp_test_read(page, NULL), "earlier");
    assert_exits(LP_LONGPOLE("report", recording), 2);
    assert_exits(LP_LONGPOLE("report", "-o", recording, recording), 2);
    assert_exits(LP_LONGPOLE("report", "-o", program, "--", program), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_runs_once_and_has_the_answers_of_run),
        cmocka_unit_test(a_recording_is_modelled_on_its_own_machine),
        cmocka_unit_test(listings_and_timelines_agree_with_the_analyses),
        cmocka_unit_test(the_page_draws_every_section_and_keeps_names_as_text),
        cmocka_unit_test(each_figure_is_in_a_download_and_says_what_it_is_of),
        cmocka_unit_test(no_interval_commits_more_than_the_core_can),
        cmocka_unit_test(a_large_sweep_takes_one_row_of_the_page_at_first),
        cmocka_unit_test(flows_alone_give_a_page_that_says_how_to_get_the_rest),
        cmocka_unit_test(another_simulators_log_gives_a_page),
        cmocka_unit_test(only_source_files_are_quoted_and_none_with_no_source),
        cmocka_unit_test(ctrl_c_gives_a_report_of_what_is_known),
        cmocka_unit_test(a_failure_leaves_every_file_as_it_was)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
