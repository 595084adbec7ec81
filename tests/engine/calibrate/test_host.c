/* `-c host` and the timer, without a timing of this computer. */
#include "engine/calibrate/cpu.h"
#include "engine/calibrate/host_machine.h"
#include "engine/calibrate/probes.h"
#include "engine/calibrate/timer.h"
#include "tests/support/process.h"

static void a_cpu_gets_its_own_core_or_the_nearest(LP_UNUSED_STATE)
{
    static const struct {
        lp_cpu cpu;
        const char *machine;
        bool is_known;
    } cpus[] = {{{.vendor = "GenuineIntel", .family = 6, .model = 106}, "icelake", true},
                {{.vendor = "GenuineIntel", .family = 6, .model = 143}, "golden-cove", true},
                {{.vendor = "GenuineIntel", .family = 6, .model = 63}, "skylake", false},
                {{.vendor = "GenuineIntel", .family = 6, .model = 85}, "skylake", false},
                {{.vendor = "GenuineIntel", .family = 19, .model = 1}, "golden-cove", false},
                {{.vendor = "AuthenticAMD", .family = 23, .model = 49}, "zen3", false},
                {{.vendor = "AuthenticAMD", .family = 25, .model = 1}, "zen3", true},
                {{.vendor = "AuthenticAMD", .family = 25, .model = 17}, "zen4", true},
                {{.vendor = "AuthenticAMD", .family = 26, .model = 2}, "zen5", true},
                {{.vendor = "AuthenticAMD", .family = 27, .model = 0}, "zen5", false}};
    for (size_t i = 0; i < LP_COUNT_OF(cpus); i++) {
        bool is_known;
        assert_string_equal(lp_nearest_machine(&cpus[i].cpu, &is_known), cpus[i].machine);
        assert_int_equal(is_known, cpus[i].is_known);
    }
}

static void avx512_is_announced_only_with_timings_for_it(LP_UNUSED_STATE)
{
    static const char *const choices[][2] = {{"skylake", "hidden"},        {"zen3", "hidden"},
                                             {"generic", "hidden"},        {"icelake", "announced"},
                                             {"golden-cove", "announced"}, {"zen4", "announced"},
                                             {"zen5", "announced"}};
    for (size_t i = 0; i < LP_COUNT_OF(choices); i++) {
        lp_machine machine;
        lp_error error;
        assert_int_equal(lp_machine_load(choices[i][0], &machine, &error), LP_OK);
        assert_string_equal(lp_avx512_choice(&(lp_cpu){.has_avx512 = true}, &machine),
                            choices[i][1]);
        assert_string_equal(lp_avx512_choice(&(lp_cpu){0}, &machine), "absent");
    }
}

/* Returns how many warnings keeping it gives. */
static size_t keep(lp_measured_key key, const char *warning)
{
    lp_calibration found = {0};
    lp_names warnings = {0};
    lp_error error;
    LP_PUSH(found.keys, key);
    if (warning) lp_names_intern(&found.warnings, warning);
    assert_int_equal(lp_host_machine_keep(&found, &warnings, &error), LP_OK);
    const size_t count = warnings.texts.count;
    lp_names_free(&warnings);
    lp_calibration_free(&found);
    return count;
}

static void only_a_complete_calibration_is_kept_as_the_host(LP_UNUSED_STATE)
{
    lp_error error;
    if (lp_probes_check(&error) != LP_OK) skip();
    assert_int_equal(setenv("XDG_CACHE_HOME", lp_test_path("cache/of/mine"), true), 0);
    const lp_measured_key good = {"core.rob", {"123"}, 123.4, "entries"},
                          spoilt = {"core.rob", {"61"}, 61.2, "entries"};
    assert_int_equal(keep(spoilt, "it was busy"), 1);
    assert_exits(lp_test_shell("ls \"$XDG_CACHE_HOME\"/longpole/host-*.ini"), 2);
    assert_int_equal(keep(good, NULL), 0);
    assert_int_equal(keep(spoilt, "it was busy"), 1);

    json_t *host = LP_LONGPOLE_JSON("config", "-c", "host", "--format", "json");
    json_t *base = LP_LONGPOLE_JSON("config", "-c", lp_host_base(NULL), "--format", "json");
    assert_int_equal(lp_test_number(host, "core.rob"), 123);
    assert_true(json_equal(lp_test_at(host, "l1d"), lp_test_at(base, "l1d")));

    assert_exits(
        lp_test_shell("echo 'rob = many' >>\"$(ls \"$XDG_CACHE_HOME\"/longpole/host-*.ini)\""), 0);
    assert_contains(assert_exits(LP_LONGPOLE("config", "-c", "host"), 1).err, "calibrate -c host");
}

static void a_run_counts_only_between_two_fast_gauges_on_one_clock(LP_UNUSED_STATE)
{
    const lp_timer timer = {.full_speed = 6};
    const lp_gauge fast = {1e-9, 5.9}, shared = {1e-9, 3}, other_clock = {1.05e-9, 6};
    assert_true(lp_timer_is_quiet(&timer, lp_gauge_between(fast, fast).speed));
    assert_false(lp_timer_is_quiet(&timer, lp_gauge_between(fast, shared).speed));
    assert_false(lp_timer_is_quiet(&timer, lp_gauge_between(shared, fast).speed));
    assert_false(lp_timer_is_quiet(&timer, lp_gauge_between(fast, other_clock).speed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cpu_gets_its_own_core_or_the_nearest),
        cmocka_unit_test(avx512_is_announced_only_with_timings_for_it),
        cmocka_unit_test(only_a_complete_calibration_is_kept_as_the_host),
        cmocka_unit_test(a_run_counts_only_between_two_fast_gauges_on_one_clock)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
