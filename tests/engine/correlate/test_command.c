#include "tests/support/browser.h"
#include <stdlib.h>

#define EXACT 1e-9
#define CORRELATE(...) LP_LONGPOLE_JSON("correlate", "--format", "json", __VA_ARGS__)

/* The gap of "Performance Modeling and Correlation", 7.1. */
static void a_model_at_2_19_is_8_percent_above_rtl_at_2_02(LP_UNUSED_STATE)
{
    json_t *report = CORRELATE("--tolerance", "5%", lp_test_write("model.csv", "ipc\n2.19\n"),
                               lp_test_write("rtl.csv", "ipc\n2.02\n"));
    assert_near(lp_test_number(report, "outliers.0.error"), 0.08, 0.06);
}

static void errors_are_summarized_by_metric_and_outliers_named(LP_UNUSED_STATE)
{
    const char *ours =
        lp_test_write("a.csv", "workload,ipc,llc_mpki\na,1.05,0.2\nb,1.9,1\nc,4.5,1\nd,1,1\n");
    const char *theirs = lp_test_write("b.csv", "workload,ipc,llc_mpki\nc,3,1\nb,2,1\na,1,0.1\n");
    json_t *report = CORRELATE(ours, theirs);
    assert_near(lp_test_number(report, "metrics.0.mean_error"), (0.05 + 0.05 + 0.5) / 3, EXACT);
    assert_near(lp_test_number(report, "metrics.0.bias"), 0.5 / 3, EXACT);
    assert_near(lp_test_number(report, "metrics.0.correlation"), 0.9597, 1e-4);
    assert_int_equal(json_array_size(lp_test_at(report, "outliers")), 1);
    assert_string_equal(lp_test_string(report, "outliers.0.workload"), "c");
    assert_contains(lp_test_string(report, "warnings.0"), "no run of d");
    assert_contains(assert_exits(LP_LONGPOLE("correlate", ours, theirs), 0).out,
                    "perfect agreement");
}

static void write_champsim(const char *name, int cycles)
{
    lp_test_write(
        name, lp_test_format("CPU 0 cumulative IPC: 1 instructions: 1200 cycles: %d\n", cycles));
}

static void a_folder_of_sweep_points_gives_speedup_error_and_rank_agreement(LP_UNUSED_STATE)
{
    const char *ours = lp_test_write("sweep.csv", "workload,scenario,ipc\nmcf,baseline,2\n"
                                                  "mcf,w: core.rob=64,1\nmcf,w: core.rob=768,2.6\n"
                                                  "mcf,w: core.rob=1024,2.8\n");
    const char *results = lp_test_folder("results");
    lp_test_folder("results/mcf");
    write_champsim("results/mcf/baseline.txt", 1200);
    write_champsim("results/mcf/core.rob=64.txt", 2400);
    write_champsim("results/mcf/core.rob=768.txt", 800);
    write_champsim("results/mcf/core.rob=1024.txt", 1000);
    lp_test_write("results/notes", "a stray file\n");
    json_t *report = CORRELATE(ours, results);
    /* Speedups of 0.5, 1.3 and 1.4 against 0.5, 1.5 and 1.2: the top two change places. */
    assert_near(lp_test_number(report, "sweeps.0.mean_speedup_error"), 0.4 / 3, EXACT);
    assert_near(lp_test_number(report, "sweeps.0.rank_correlation"), 1 - 6.0 * 2 / (4 * 15), EXACT);
    assert_near(lp_test_number(report, "sweeps.0.ordered_alike"), 5.0 / 6, EXACT);
    assert_string_equal(lp_test_string(report, "sweeps.0.reference_best"), "w: core.rob=768");
}

static void a_reference_with_no_workload_in_common_is_named_as_such(LP_UNUSED_STATE)
{
    lp_test_result result = LP_LONGPOLE("correlate", lp_test_write("x.csv", "workload,ipc\nxz,1\n"),
                                        lp_test_write("y.csv", "workload,ipc\nmcf,1\n"));
    assert_contains(assert_exits(result, 1).err,
                    "no workload in common with ours: it has mcf, and we have xz");
}

/* A chain of loads, with another address from `strays_at` on and other code from `leaves_at`. */
static const char *write_trace(const char *name, size_t count, size_t strays_at, size_t leaves_at)
{
    enum { RECORD_WORDS = 8, FIRST_LOAD_WORD = 4 };
    uint64_t(*records)[RECORD_WORDS] = lp_test_keep(calloc(count, sizeof *records));
    for (size_t i = 0; i < count; i++) {
        records[i][0] = 0x400000 + 4 * (i % 8) + (i >= leaves_at ? 0x100 : 0);
        records[i][1] = 1 << 16 | 1ULL << 32; /* Writes and reads register 1. */
        records[i][FIRST_LOAD_WORD] = i >= strays_at ? 0x7100 : 0x7000;
    }
    return lp_test_write_bytes(name, records, count * sizeof *records);
}

static void two_traces_are_followed_to_their_first_difference(LP_UNUSED_STATE)
{
    const char *ours = write_trace("ours.champsim", 500, 500, 500);
    json_t *report = CORRELATE(ours, write_trace("other.champsim", 500, 120, 304));
    assert_string_equal(lp_test_string(report, "divergences.0.kind"), "pc");
    assert_int_equal(lp_test_number(report, "divergences.0.instruction"), 304);
    assert_string_equal(lp_test_string(report, "divergences.0.reference"), "0x400100");
    assert_int_equal(lp_test_number(report, "divergences.1.instruction"), 120);

    report = CORRELATE(ours, write_trace("short.champsim", 450, 500, 500));
    assert_string_equal(lp_test_string(report, "divergences.0.kind"), "length");
    assert_int_equal(lp_test_number(report, "divergences.0.ours"), 500);
    assert_int_equal(lp_test_number(report, "divergences.0.reference"), 450);
}

static void the_page_plots_each_run_and_keeps_names_as_text(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("page.html");
    const char *ours =
        lp_test_write("p.csv", "workload,scenario,ipc\n<i>a,baseline,1\n<i>a,wide,3\n");
    const char *theirs =
        lp_test_write("q.csv", "workload,scenario,ipc\n<i>a,baseline,1\n<i>a,wide,2\n");
    assert_exits(LP_LONGPOLE("correlate", "-o", page, ours, theirs), 0);
    json_t *seen =
        lp_test_page(page, "return {points: document.querySelectorAll('#scatter circle').length,"
                           " worst: document.querySelector('#runs td').textContent}");
    assert_int_equal(lp_test_number(seen, "points"), 2);
    assert_string_equal(lp_test_string(seen, "worst"), "<i>a, wide");
}

/* One instruction to a cycle, but for a pause before the fourth. */
static const char *write_timed_trace(const char *name, int pause)
{
    const char *text = "Kanata\t0004\nC=\t100\n";
    for (int id = 0; id < 6; id++)
        text = lp_test_format(
            "%sI\t%d\t%d\t0\nL\t%d\t0\t0000100%x: nop\nS\t%d\t0\tF\nC\t%d\nR\t%d\t%d\t0\n", text,
            id, id, id, 2 * id, id, id == 3 ? 1 + pause : 1, id, id);
    return lp_test_write(name, text);
}

/* Retire times, as in the same note's 7.2. */
static void the_first_instruction_to_commit_in_another_cycle_is_found(LP_UNUSED_STATE)
{
    const char *ours = write_timed_trace("model.kanata", 0),
               *theirs = write_timed_trace("rtl.kanata", 4);
    json_t *report = CORRELATE(ours, theirs);
    assert_string_equal(lp_test_string(report, "divergences.0.kind"), "time");
    assert_int_equal(lp_test_number(report, "divergences.0.instruction"), 3);
    assert_int_equal(lp_test_number(report, "divergences.0.reference"), 3 + 4);
    assert_int_equal(
        json_array_size(lp_test_at(CORRELATE("--slack", "4", ours, theirs), "divergences")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_at_2_19_is_8_percent_above_rtl_at_2_02),
        cmocka_unit_test(errors_are_summarized_by_metric_and_outliers_named),
        cmocka_unit_test(a_folder_of_sweep_points_gives_speedup_error_and_rank_agreement),
        cmocka_unit_test(a_reference_with_no_workload_in_common_is_named_as_such),
        cmocka_unit_test(two_traces_are_followed_to_their_first_difference),
        cmocka_unit_test(the_first_instruction_to_commit_in_another_cycle_is_found),
        cmocka_unit_test(the_page_plots_each_run_and_keeps_names_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
