/* Recordings that gem5 24.0.0.1 and ChampSim 2ff25011 wrote through integrations/, of
 * samples/probe.c after a warm-up of 800 instructions. The figures are from their statistics. */
#include "tests/tracer/traces.h"

typedef struct {
    const char *name;
    int warmup, instructions, cycles, mispredictions;
    const char *misses; /* That took an MSHR, by cache. */
    const char *window;
    const char *counted_at; /* The moment at which the simulator counts a misprediction. */
} simulated_run;

static void assert_agrees(const simulated_run *run)
{
    const char *recording = lp_test_path("run.mfir");
    assert_exits(
        LP_LONGPOLE("compile", "-o", recording,
                    lp_test_format(LP_SOURCE_DIR "/tests/tracer/samples/%s.mtrace", run->name)),
        0);
    assert_exits(LP_LONGPOLE("check", recording), 0);
    json_t *info = LP_LONGPOLE_JSON("info", "--format", "json", recording);
    assert_int_equal(lp_test_number(info, "warmup_instructions"), run->warmup);
    assert_int_equal(lp_test_number(info, "instructions"), run->instructions);
    assert_int_equal(
        lp_test_number(LP_LONGPOLE_JSON("tma", "--format", "json", recording), "cycles"),
        run->cycles);
    assert_rows(recording,
                lp_test_format("SELECT count(%s) FROM flows WHERE mispredicted", run->counted_at),
                lp_test_format("%d;", run->mispredictions));
    assert_rows(recording,
                "SELECT resource, count(*) FROM tenancies "
                "WHERE NOT joined AND resource LIKE '%mshr' GROUP BY 1",
                run->misses);

    assert_contains(assert_exits(LP_LONGPOLE("config", "-c", recording), 0).out, run->window);
    json_t *answers = LP_LONGPOLE_JSON("whatif", "-s", "none", "--format", "json", recording);
    assert_near(lp_test_number(answers, "scenarios.0.cycles"), run->cycles, 0.15);
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
    assert_true(lp_test_number(why, "findings.0.cycles") > 0);
    assert_exits(LP_LONGPOLE("report", "-o", lp_test_path("page.html"), recording), 0);
}

static void a_recording_from_gem5_has_its_figures_and_its_machine(LP_UNUSED_STATE)
{
    assert_agrees(&(simulated_run){"gem5", 800, 2313 - 800, 3893, 77, "l1d_mshr,107;l2_mshr,107;",
                                   "\nrob = 128 ", "committed"});
}

static void a_recording_from_champsim_has_its_figures_and_its_machine(LP_UNUSED_STATE)
{
    assert_agrees(&(simulated_run){"champsim", 801, 1202, 7105, 30,
                                   "l1d_mshr,73;l2_mshr,72;llc_mshr,72;", "\nrob = 352 ",
                                   "predicted"});
}

static const char domain[] = "[flow inst]\nkind = instruction\n[values class]\nnames = load\n"
                             "[event warmup]\nparameters = pc, class, address\nrole = warmup\n"
                             "[event run]\nparameters = inst, pc, class, address, commit\n"
                             "rule = ALLOC inst\nrule = FREE inst\nrole = fetch\n";

static void a_warm_up_fills_the_caches_of_the_recorded_machine(LP_UNUSED_STATE)
{
    enum { LINES = 100, WARMED = 60 };
    lp_test_trace(domain, (mtrace_options){0});
    mtrace_describe_machine(mtrace_default, "[core]\nbase = generic\n[l1d]\nprefetcher = none\n");
    for (uint64_t i = 1; i <= WARMED; i++) MTRACE("warmup", i, 0x1000, 0, 64 * i);
    for (uint64_t i = 1; i <= LINES; i++)
        MTRACE("run", WARMED + i, i, 0x1000, 0, 64 * i, LINES + i);
    json_t *answers =
        LP_LONGPOLE_JSON("whatif", "-s", "none", "--format", "json", lp_test_compile_trace());
    assert_int_equal(lp_test_number(answers, "instructions"), LINES);
    assert_near(lp_test_number(answers, "scenarios.0.tag_mpki.l1d"),
                1000.0 * (LINES - WARMED) / LINES, 1e-6);
}

static void a_warm_up_or_a_machine_that_comes_too_late_is_refused(LP_UNUSED_STATE)
{
    lp_error err;
    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("run", 1, 1, 0x1000, 0, 64, 2);
    MTRACE("warmup", 3, 0x1000, 0, 64);
    assert_ok(mtrace_stop(&err), &err);
    lp_test_result result =
        LP_LONGPOLE("compile", "-o", lp_test_path("late.mfir"), lp_test_path("run.mtrace"));
    assert_contains(assert_exits(result, 1).err, "cycle 3: a warm-up must come before");

    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("run", 1, 1, 0x1000, 0, 64, 2);
    mtrace_describe_machine(mtrace_default, "[core]\n");
    assert_int_equal(mtrace_stop(&err), LP_BAD_USAGE);
    assert_contains(err.message, "before any event");
}

static void a_traces_machine_may_not_load_a_plugin(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    mtrace_describe_machine(mtrace_default, "[l2]\nprefetcher = plugin:any.so\n");
    MTRACE("run", 1, 1, 0x1000, 0, 64, 2);
    assert_contains(assert_exits(LP_LONGPOLE("whatif", lp_test_compile_trace()), 1).err,
                    "--allow-plugins");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_from_gem5_has_its_figures_and_its_machine),
        cmocka_unit_test(a_recording_from_champsim_has_its_figures_and_its_machine),
        cmocka_unit_test(a_warm_up_fills_the_caches_of_the_recorded_machine),
        cmocka_unit_test(a_warm_up_or_a_machine_that_comes_too_late_is_refused),
        cmocka_unit_test(a_traces_machine_may_not_load_a_plugin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
