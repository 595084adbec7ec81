/* What the user is told when a program cannot start, cannot go on, or is stopped. */
#include "tests/sim/guest/guests.h"
#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#define RUN LP_BINARY, "run", "-s", "none", "--format", "json", "--start-at", "main", "--"

static const char *misbehaving(void)
{
    return lp_test_guest("misbehaving.c", "");
}

static const char *error_of(const char *program, const char *argument)
{
    lp_test_tally tally = lp_test_tally_of((lp_test_job){
        .argv = LP_ARGV(program, argument), .lacks_avx512 = true, .region = {.start_at = "main"}});
    assert_int_not_equal(tally.status, LP_OK);
    return lp_test_format("%s", tally.error.message);
}

static const char *executable(const char *name, const void *bytes, size_t size)
{
    const char *path = lp_test_write_bytes(name, bytes, size);
    chmod(path, 0700);
    return path;
}

static void a_file_that_cannot_run_is_named_with_the_cause(LP_UNUSED_STATE)
{
    size_t size;
    char *elf = (char *)lp_test_read(misbehaving(), &size);
    assert_contains(error_of("no-such-program", NULL), "no-such-program: there is no such program");
    assert_contains(error_of(lp_test_folder("folder"), NULL), "Is a directory");
    assert_contains(error_of(lp_test_write("plain", "text"), NULL), "Permission denied");
    assert_contains(error_of(executable("words", "text", 4), NULL), "neither an ELF program");
    assert_contains(error_of(executable("script", "#!/no/shell\n", 12), NULL),
                    "its interpreter /no/shell: No such file");
    assert_contains(error_of(executable("short", elf, 5000), NULL), "cut short");
    ((Elf64_Ehdr *)elf)->e_machine = EM_PPC64;
    assert_contains(error_of(executable("foreign", elf, size), NULL), "instruction set");
    elf[EI_CLASS] = ELFCLASS32;
    assert_contains(error_of(executable("narrow", elf, size), NULL), "only 64-bit");
}

static void an_instruction_that_cannot_run_gets_its_name_place_and_remedy(LP_UNUSED_STATE)
{
    const char *message = error_of(misbehaving(), "avx512");
    assert_contains(message, "vpaddd zmm2");
    assert_contains(message, "use_avx512 (misbehaving.c:");
    assert_contains(message, "-march=x86-64-v3");
}

static void a_system_call_that_cannot_run_gets_its_name_and_caller(LP_UNUSED_STATE)
{
    const char *message = error_of(misbehaving(), "ptrace");
    assert_contains(message, "the system call ptrace is not supported");
    assert_contains(message, "main (misbehaving.c:");
    assert_contains(
        error_of(misbehaving(), "high"),
        "mapping memory at 0x600000000000, as a program built with a sanitizer does, is not");
}

static void a_deadlock_is_reported_with_each_stack(LP_UNUSED_STATE)
{
    const char *message = error_of(misbehaving(), "deadlock");
    assert_contains(message, "is deadlocked");
    const char *second = strstr(message, "\nthread 1 ");
    assert_non_null(second);
    const char *first = lp_test_format("%.*s", (int)(second - message), message);
    assert_contains(first, "take_both (misbehaving.c:17)");
    assert_contains(first, " (misbehaving.c:32)");
    assert_contains(second, "take_both (misbehaving.c:17)");
    assert_contains(second, "contrary (misbehaving.c:23)");
}

static void a_crash_is_reported_with_the_figures_so_far(LP_UNUSED_STATE)
{
    json_t *report = lp_test_json(assert_exits(LP_RUN(RUN, misbehaving(), "crash"), 0).out);
    assert_int_equal(lp_test_number(report, "exit_status"), 128 + SIGSEGV);
    const char *warning = lp_test_string(report, "warnings.0");
    assert_contains(warning, "(SIGSEGV) for address 0x1234");
    assert_contains(warning, "crash (misbehaving.c:");
}

static void a_run_that_cannot_be_replayed_is_not_taken_for_an_interrupted_one(LP_UNUSED_STATE)
{
    lp_test_result result = LP_LONGPOLE("run", "-s", "none", "--verify", "--start-at", "main", "--",
                                        misbehaving(), "share");
    assert_contains(assert_exits(result, 1).err,
                    "its shared memory was changed by another process");
}

static void assert_reports_when_stopped(const char *const *words, int signal_number, bool to_group)
{
    lp_test_process process = lp_test_start((lp_test_command){words, .timeout_seconds = 30});
    lp_test_await_output(process, "ready");
    kill(to_group ? -process.pid : process.pid, signal_number);
    json_t *report = lp_test_json(assert_exits(lp_test_wait(process), 0).out);
    assert_true(lp_test_number(report, "scenarios.0.cycles") > 0);
    assert_true(json_is_null(lp_test_at(report, "exit_status")));
    assert_true(json_is_true(lp_test_at(report, "interrupted")));
}

static void ctrl_c_reports_what_was_measured(LP_UNUSED_STATE)
{
    const char *fifo = lp_test_path("fifo");
    mkfifo(fifo, 0600);
    assert_reports_when_stopped(LP_WORDS(RUN, misbehaving(), "spin"), SIGINT, true);
    assert_reports_when_stopped(LP_WORDS(RUN, misbehaving(), fifo, "wait"), SIGINT, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_cannot_run_is_named_with_the_cause),
        cmocka_unit_test(an_instruction_that_cannot_run_gets_its_name_place_and_remedy),
        cmocka_unit_test(a_system_call_that_cannot_run_gets_its_name_and_caller),
        cmocka_unit_test(a_deadlock_is_reported_with_each_stack),
        cmocka_unit_test(a_crash_is_reported_with_the_figures_so_far),
        cmocka_unit_test(a_run_that_cannot_be_replayed_is_not_taken_for_an_interrupted_one),
        cmocka_unit_test(ctrl_c_reports_what_was_measured)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
