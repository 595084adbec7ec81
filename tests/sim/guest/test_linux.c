/* The guest's Linux against the host's, corner by corner. */
#include "tests/sim/guest/guests.h"
#include <string.h>
#include <unistd.h>

static const char *probes(void)
{
    return lp_test_guest("probes.c", "-w");
}

/* cmocka cuts a message at 1,024 bytes, which would hide most differences. */
static void assert_same_lines(const char *actual, const char *expected)
{
    size_t line = 0;
    for (size_t i = 0; actual[i] && actual[i] == expected[i]; i++)
        if (actual[i] == '\n') line = i + 1;
    assert_string_equal(lp_test_format("%.300s", actual + line),
                        lp_test_format("%.300s", expected + line));
}

static void assert_probes_agree(const char *program, bool varies)
{
    lp_test_result native = assert_exits(LP_RUN(probes()), 0);
    assert_contains(native.out, "gettid() == getpid(): 1");
    lp_test_job job = {.argv = LP_ARGV(program),
                       .varies = varies,
                       .region = {.start_at = "main"},
                       .options = {.guest = {.values = true, .record_log = lp_test_path("log")}}};
    lp_test_tally recorded = lp_test_count(job);
    assert_same_lines(recorded.output, native.out);
    job.options.guest = (lp_guest_options){.values = true, .replay_log = lp_test_path("log")};
    assert_int_equal(lp_test_count(job).digest, recorded.digest);
}

static void every_probe_prints_as_it_does_natively_and_replays(LP_UNUSED_STATE)
{
    assert_probes_agree(probes(), true);
    assert_probes_agree(probes(), false);
}

static void so_it_does_on_the_emulated_instruction_sets(LP_UNUSED_STATE)
{
    assert_probes_agree(lp_test_guest_for("aarch64", "probes.c"), true);
    assert_probes_agree(lp_test_guest_for("riscv64", "probes.c"), true);
}

static void openmp_sizes_its_pool_by_the_affinity(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile(
        "pool", "#include <omp.h>\nint main(void) { return omp_get_max_threads(); }", "-fopenmp");
    static const struct {
        const char *cpus;
        int threads;
    } cases[] = {{"0", 1}, {"1,3", 2}, {"8,12,40", 3}, {"0-63", 4}};
    unsetenv("OMP_NUM_THREADS");
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_test_job job = {.argv = LP_ARGV("taskset", "-c", cases[i].cpus, program),
                           .region = {.start_at = "omp_get_max_threads"}};
        assert_int_equal(lp_test_count(job).exit_status, cases[i].threads);
    }
}

static int status_of(const char *name, const char *body)
{
    const char *source = lp_test_format(
        "#include <cpuid.h>\n#include <errno.h>\n#include <sys/auxv.h>\n#include <sys/mman.h>\n"
        "#include <unistd.h>\nint main(void) { unsigned a, b, c, d; %s }",
        body);
    return lp_test_count((lp_test_job){.argv = LP_ARGV(lp_test_compile(name, source, "-w")),
                                       .region = {.start_at = "main"}})
        .exit_status;
}

static void cpuid_describes_the_caches_and_the_cores(LP_UNUSED_STATE)
{
    assert_int_equal(status_of("l2", "__cpuid(0x80000006, a, b, c, d);"
                                     "return (c >> 16) * 1024 == sysconf(_SC_LEVEL2_CACHE_SIZE);"),
                     1);
    assert_int_equal(status_of("cores", "__cpuid_count(11, 1, a, b, c, d);"
                                        "return b == sysconf(_SC_NPROCESSORS_ONLN);"),
                     1);
}

static void gs_and_vast_reservations_work(LP_UNUSED_STATE)
{
    assert_int_equal(status_of("gs",
                               "static int x = 9; void *base; syscall(158, 0x1001, &x);"
                               "asm volatile(\"rdgsbase %0; mov %%gs:0, %1\" : \"=r\"(base), "
                               "\"=r\"(a)); return base == &x && getauxval(AT_HWCAP2) ? a : 0;"),
                     9);
    assert_int_equal(status_of("vast", "char *p = mmap(0, 1L << 45, 0, MAP_PRIVATE | MAP_ANONYMOUS,"
                                       "-1, 0); mprotect(p += 1L << 44, 1, 3); return *p = 5;"),
                     5);
}

/* 448 is process_mrelease, which the headers name and no rule has; 452 is fchmodat2. */
static void a_call_without_a_rule_fails_and_an_old_one_is_told_of(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile(
        "lacking",
        "#include <errno.h>\n#include <unistd.h>\nint main(void) { int lacking = 0;"
        "for (long *n = (long[]){448, 452, 139, 0}; *n; n++)"
        "lacking += syscall(*n, -1, 0, 0, 0) < 0 && errno == ENOSYS; return lacking; }",
        "");
    lp_test_tally tally = lp_test_count((lp_test_job){.argv = LP_ARGV(program)});
    assert_int_equal(tally.exit_status, 3);
    assert_string_equal(tally.warnings,
                        "the system call sysfs is not supported, and failed with ENOSYS\n");
}

static void a_program_has_the_pid_that_other_processes_know_it_by(LP_UNUSED_STATE)
{
    const char *script = "trap 'echo caught' TERM ALRM; sh -c 'echo $$ >pid' & wait $!; "
                         "test $(cat pid) = $! && sh -c \"kill $$; kill -ALRM \\$PPID\"; "
                         "test -d /proc/$$/fd";
    lp_test_tally tally = lp_test_count(
        (lp_test_job){.argv = LP_ARGV("sh", "-c", script), .varies = true, .region = {.skip = 1}});
    assert_string_equal(tally.output, "caught\ncaught\n");
    assert_int_equal(tally.exit_status, 0);
    assert_false(tally.interrupted);
}

static void a_signal_to_its_own_group_spares_longpole(LP_UNUSED_STATE)
{
    lp_test_result result = lp_test_shell("\"$LONGPOLE\" run -s none --skip 150k -- sh -c 'sleep "
                                          "100 & sleep 0.1; trap : TERM; kill 0; "
                                          "wait $!; echo $?'");
    assert_string_equal(assert_exits(result, 0).out, "143\n");
}

int main(void)
{
    if (chdir(lp_test_folder("work")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_probe_prints_as_it_does_natively_and_replays),
        cmocka_unit_test(so_it_does_on_the_emulated_instruction_sets),
        cmocka_unit_test(openmp_sizes_its_pool_by_the_affinity),
        cmocka_unit_test(cpuid_describes_the_caches_and_the_cores),
        cmocka_unit_test(gs_and_vast_reservations_work),
        cmocka_unit_test(a_call_without_a_rule_fails_and_an_old_one_is_told_of),
        cmocka_unit_test(a_program_has_the_pid_that_other_processes_know_it_by),
        cmocka_unit_test(a_signal_to_its_own_group_spares_longpole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
