/* Threaded programs, through the command line. */
#include "tests/sim/guest/guests.h"
#include <string.h>

/* Gives the report, once two runs have agreed with each other and with the native one. */
static const char *report_of(const char *region, const char *command)
{
    lp_test_result native = assert_exits(lp_test_shell("%s", command), 0);
    const char *path = lp_test_path("report.json"), *reports[2];
    for (size_t i = 0; i < LP_COUNT_OF(reports); i++) {
        lp_test_result guest = lp_test_shell(
            "\"$LONGPOLE\" run -s none --format json -o '%s' %s -- %s", path, region, command);
        assert_exits(guest, 0);
        assert_int_equal(guest.out_size, native.out_size);
        assert_memory_equal(guest.out, native.out, native.out_size);
        reports[i] = lp_test_read(path, NULL);
    }
    assert_string_equal(reports[0], reports[1]);
    assert_contains(reports[0], "contention with the other threads is not modelled");
    return reports[0];
}

static void assert_a_worker_was_measured(json_t *report, size_t threads)
{
    assert_int_equal(json_array_size(lp_test_at(report, "threads")), threads);
    assert_true(json_is_false(lp_test_at(report, "threads.0.measured")));
    assert_true(lp_test_number(report, "threads.0.instructions") > 0);
}

static void cpp_threads_and_exceptions_run_and_are_named(LP_UNUSED_STATE)
{
    const char *program = lp_test_guest("workers.cc", "-pthread");
    const char *text = report_of("--only shop::Worker::grind", program);
    json_t *report = lp_test_json(text);
    assert_a_worker_was_measured(report, 4);
    assert_contains(text, "shop::Worker::grind(unsigned long)");
    assert_contains(lp_test_string(report, "lines.0.name"), "workers.cc:13");
}

static void a_rust_thread_pool_runs_and_is_named(LP_UNUSED_STATE)
{
    lp_test_need("rustc");
    const char *text = report_of("--only pool::grind", lp_test_guest("pool.rs", ""));
    assert_a_worker_was_measured(lp_test_json(text), 4);
    assert_contains(text, "\"pool::grind\"");
    assert_contains(text, "pool.rs:7");
}

static void xz_compresses_on_two_threads(LP_UNUSED_STATE)
{
    const char *text = lp_test_path("text");
    lp_test_shell("seq 1 3000 >'%s'", text);
    const char *command = lp_test_format("xz -0 -T2 --block-size=4096 -c '%s'", text);
    assert_a_worker_was_measured(lp_test_json(report_of("--thread 2", command)), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_threads_and_exceptions_run_and_are_named),
        cmocka_unit_test(a_rust_thread_pool_runs_and_is_named),
        cmocka_unit_test(xz_compresses_on_two_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
