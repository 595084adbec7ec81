/* AVX-512 guests, on a host that has it. */
#include "tests/sim/guest/guests.h"
#include <string.h>

static const char *guest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return lp_test_guest("avx512.c", "");
#endif
    print_message("this computer lacks AVX-512\n");
    skip();
    return NULL;
}

static void masks_scatters_and_signals_give_the_native_output(LP_UNUSED_STATE)
{
    const char *line = lp_test_format("$RUN '%s'", guest());
    lp_assert_runs_natively("--values", line);
    lp_assert_runs_natively("-c zen5 --sample-size 20k", line);
    lp_assert_runs_natively("-c icelake --start-at use_end_of_page", line);
}

static void a_library_that_is_told_of_it_gives_the_native_output(LP_UNUSED_STATE)
{
    guest();
    lp_assert_runs_natively("-c icelake", "$RUN sort /etc/passwd");
}

static void check_gather(void *seen, const lp_instruction *instruction, uint8_t flags,
                         const uint64_t *addresses, const uint64_t *values)
{
    (void)values;
    if (flags & LP_FLOW_WRONG_PATH || !strstr(instruction->text, "vpgatherdd")) return;
    assert_int_equal(instruction->access_count, 16);
    assert_int_not_equal(addresses[0], 0);
    for (uint64_t i = 0; i < 16; i++)
        assert_int_equal(addresses[i], i % 2 ? 0 : addresses[0] + 3 * i * sizeof(int32_t));
    ++*(int *)seen;
}

static void a_gather_has_the_addresses_that_its_mask_leaves(LP_UNUSED_STATE)
{
    int seen = 0;
    lp_test_count((lp_test_job){.argv = LP_ARGV(guest()),
                                .region = {.only = "gather_even"},
                                .visit = check_gather,
                                .context = &seen});
    assert_int_equal(seen, 1);
}

static const char *told(const char *machine)
{
    return assert_exits(LP_LONGPOLE("run", "-c", machine, "-s", "none", "--start-at", "main", "--",
                                    guest(), "cpuid"),
                        0)
        .out;
}

static void cpuid_follows_the_baseline(LP_UNUSED_STATE)
{
    assert_string_equal(told("icelake"), "1 e7 2688\n");
    assert_string_equal(told("golden-cove"), "0 7 832\n");
    assert_string_equal(told("skylake"), "0 7 832\n");
}

/* The replays are not asked to announce it. */
static void logs_and_checkpoints_keep_it(LP_UNUSED_STATE)
{
    static const lp_span spans[] = {{20000, 100, 2000}, {60000, 100, 90000}};
    const char *log = lp_test_path("log"), *folder = lp_test_path("");
    lp_test_job job = {.argv = LP_ARGV(guest()),
                       .announces_avx512 = true,
                       .region = {.start_at = "main"},
                       .options.guest = {.values = true,
                                         .spans = spans,
                                         .span_count = 2,
                                         .record_log = log,
                                         .save_checkpoints = folder}};
    const uint64_t digest = lp_test_count(job).digest;
    job.announces_avx512 = false;
    job.options.guest =
        (lp_guest_options){.values = true, .spans = spans, .span_count = 2, .replay_log = log};
    assert_int_equal(lp_test_count(job).digest, digest);
    job.options.guest.load_checkpoints = folder;
    assert_int_equal(lp_test_count(job).digest, digest);
}

static void a_machine_without_it_has_no_answer(LP_UNUSED_STATE)
{
    const char *scenarios = lp_test_write(
        "s.ini", "[scenario old]\ncore.base = skylake\n[scenario new]\ncore.base = zen5\n");
    json_t *report = LP_LONGPOLE_JSON("run", "-s", scenarios, "--format", "json", "--only",
                                      "gather_even", "--", guest());
    assert_contains(lp_test_string(report, "scenarios.1.unanswerable"), "lacks AVX-512");
    assert_true(json_is_null(lp_test_at(report, "scenarios.1.cycles")));
    assert_true(lp_test_number(report, "scenarios.2.cycles") > 0);

    assert_contains(assert_exits(LP_LONGPOLE("run", "-c", "zen3", "--", guest()), 1).err,
                    "modelled lacks AVX-512");
    const char *recording = lp_test_path("wide.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "--only", "gather_even", "-o", recording,
                             "--", guest()),
                 0);
    assert_contains(assert_exits(LP_LONGPOLE("whatif", "-c", "zen3", recording), 1).err,
                    "lacks AVX-512");
    assert_contains(assert_exits(LP_LONGPOLE("sim", "-c", "skylake", recording), 1).err,
                    "by CPUID");
    assert_exits(LP_LONGPOLE("sim", "-c", "icelake", recording), 0);
}

static double sampled_faults(const char *load, const char *store, const char *scatter)
{
    json_t *report =
        LP_LONGPOLE_JSON("run", "-s", "none", "--format", "json", "--sample-size", "40k", "--set",
                         "kernel.call=0", "--set", "kernel.copy=0", "--set",
                         "kernel.page_fault=10000", "--", guest(), "touch", load, store, scatter);
    assert_true(lp_test_number(report, "sampled_instructions") <
                lp_test_number(report, "instructions") / 4);
    return lp_test_number(report, "scenarios.0.critical_path.kernel") / 10000;
}

/* The guest has 100 rounds, and each access that a mask allows meets a fresh page. */
static void between_windows_only_what_a_mask_allows_faults(LP_UNUSED_STATE)
{
    const double none = sampled_faults("0", "0", "0");
    assert_near(sampled_faults("1", "0", "0") - none, 100, 0.1);
    assert_near(sampled_faults("0", "1", "0") - none, 100, 0.1);
    assert_near(sampled_faults("0", "0", "8101") - none, 300, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_scatters_and_signals_give_the_native_output),
        cmocka_unit_test(a_library_that_is_told_of_it_gives_the_native_output),
        cmocka_unit_test(a_gather_has_the_addresses_that_its_mask_leaves),
        cmocka_unit_test(between_windows_only_what_a_mask_allows_faults),
        cmocka_unit_test(cpuid_follows_the_baseline),
        cmocka_unit_test(logs_and_checkpoints_keep_it),
        cmocka_unit_test(a_machine_without_it_has_no_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
