#include "tests/engine/correlate/reports.h"
#include <string.h>

report read_chosen(const char *path, const char *tool, lp_run_choice wanted)
{
    lp_runs runs = {.wanted = wanted};
    lp_error err;
    assert_ok(lp_runs_load(path, NULL, &runs, &err), &err);
    assert_int_equal(runs.runs.count, 1);
    assert_string_equal(runs.runs.items->tool, tool);
    report it = {.seconds = runs.runs.items->measured.seconds, .warnings = ""};
    memcpy(it.values, runs.runs.items->measured.values, sizeof it.values);
    for (size_t i = 0; i < runs.warnings.texts.count; i++)
        it.warnings = lp_test_format("%s%s\n", it.warnings, runs.warnings.texts.items[i]);
    lp_runs_free(&runs);
    return it;
}

report read_path(const char *path, const char *tool)
{
    return read_chosen(path, tool, (lp_run_choice){0});
}

report read_text(const char *text, const char *tool)
{
    return read_path(lp_test_write("report.txt", text), tool);
}

void assert_refused(const char *text, const char *part)
{
    lp_runs runs = {0};
    lp_error err;
    assert_int_equal(lp_runs_load(lp_test_write("bad.txt", text), NULL, &runs, &err), LP_BAD_INPUT);
    assert_contains(err.message, "bad.txt");
    assert_contains(err.message, part);
    lp_runs_free(&runs);
}
