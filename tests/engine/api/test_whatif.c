/* The public interface, through the shared library alone. */
#include "longpole/whatif.h"
#include "tests/support/process.h"
#include <stdlib.h>
#include <string.h>

enum { MULTIPLIES = 30000 };

static const char source[] =
    "__attribute__((noinline)) void chain(long x) {\n"
    "    for (int i = 0; i < 30000; i++) __asm__ volatile(\"imul %0, %0\" : \"+r\"(x));\n"
    "}\n"
    "int main(int argc, char **argv) { chain(argc); return 3; }\n";

typedef struct {
    char first[64];
    uint64_t total;
} tally;

static void add_part(void *context, const char *name, uint64_t cycles)
{
    tally *sum = context;
    if (!sum->total) strncpy(sum->first, name, sizeof sum->first - 1);
    sum->total += cycles;
}

static void a_program_is_answered_verified_and_broken_down(LP_UNUSED_STATE)
{
    char *argv[] = {(char *)lp_test_compile("chain", source, "-static"), NULL};
    lp_whatif_options options = {.size = sizeof options, .start_at = "chain", .verify = "all"};
    lp_whatif *job;
    lp_error err;
    assert_ok(lp_whatif_new(NULL, "latency.int_mul = 10", &job, &err), &err);
    assert_ok(lp_whatif_add_scenario(job, "slower", "latency.int_mul = 2x\ncore.rob = 256", &err),
              &err);
    assert_null(lp_whatif_answer_at(job, 0));
    assert_ok(lp_whatif_run_program(job, argv, &options, &err), &err);

    const lp_whatif_answer *baseline = lp_whatif_answer_at(job, 0),
                           *slower = lp_whatif_answer_at(job, 1);
    assert_string_equal(slower->name, "slower");
    assert_near(slower->cycles - baseline->cycles, 10 * MULTIPLIES, 0.01);
    assert_near(slower->simulated_cycles - baseline->simulated_cycles, 10 * MULTIPLIES, 0.01);
    assert_null(lp_whatif_answer_at(job, 2));
    assert_int_equal(lp_whatif_exit_status(job), 3);
    assert_string_equal(lp_whatif_ending(job), "failed");

    tally kinds = {0}, functions = {0};
    lp_whatif_visit_path(job, 1, LP_WHATIF_BY_KIND, add_part, &kinds);
    lp_whatif_visit_path(job, 1, LP_WHATIF_BY_FUNCTION, add_part, &functions);
    assert_string_equal(kinds.first, "int_mul");
    assert_string_equal(functions.first, "chain");
    assert_int_equal(kinds.total, slower->cycles);
    assert_int_equal(functions.total, slower->cycles);
    lp_whatif_free(job);
}

static const char writer_source[] =
    "#include <stdio.h>\n#include <unistd.h>\n"
    "__attribute__((noinline)) void work(void) { for (volatile int i = 0; i < 9999; i++); }\n"
    "int main(int argc, char **argv) {\n"
    "    FILE *file = fopen(argv[1], \"w\");\n"
    "    unsigned long drawn;\n"
    "    work();\n"
    "    return getentropy(&drawn, sizeof drawn) || fprintf(file, \"%lx\", drawn) < 0;\n"
    "}\n";

/* What the program wrote, after a region that ends before it does so. */
static const char *written_with(lp_whatif_options options, const char *ending)
{
    static const char *program;
    if (!program) program = lp_test_compile("writer", writer_source, "-static");
    char *argv[] = {(char *)program, (char *)lp_test_path("written"), NULL};
    options.size = sizeof options;
    options.start_at = "work";
    options.count = 1000;
    lp_whatif *job;
    lp_error err;
    assert_ok(lp_whatif_new(NULL, NULL, &job, &err), &err);
    assert_ok(lp_whatif_run_program(job, argv, &options, &err), &err);
    assert_string_equal(lp_whatif_ending(job), ending);
    lp_whatif_free(job);
    return lp_test_read(argv[1], NULL);
}

static void a_program_has_the_defaults_and_choices_of_the_command_line(LP_UNUSED_STATE)
{
    const lp_whatif_options usual = {0}, fixed = {.repeatable = 1},
                            other = {.repeatable = 1, .variant = 1};
    unsetenv("LONGPOLE_REPEATABLE");
    assert_string_not_equal(written_with(usual, "finished"), written_with(usual, "finished"));
    assert_string_equal(written_with(fixed, "finished"), written_with(fixed, "finished"));
    assert_string_not_equal(written_with(fixed, "finished"), written_with(other, "finished"));
    assert_string_equal(written_with((lp_whatif_options){.stop = 1}, "stopped"), "");
}

static void a_failure_is_a_message_and_leaves_the_job_usable(LP_UNUSED_STATE)
{
    lp_whatif *job;
    lp_error err;
    assert_int_equal(lp_whatif_new("skylak", NULL, &job, &err), LP_BAD_INPUT);
    assert_contains(err.message, "did you mean skylake?");
    assert_ok(lp_whatif_new("skylake", NULL, &job, &err), &err);
    assert_int_equal(lp_whatif_add_scenario(job, "typo", "core.rbo = 1", &err), LP_BAD_INPUT);
    assert_contains(err.message, "core.rob");
    assert_int_not_equal(lp_whatif_run_input(job, lp_test_path("absent"), NULL, &err), LP_OK);
    assert_null(lp_whatif_warning_at(job, 0));
    assert_ok(lp_whatif_load_scenarios(
                  job, lp_test_write("s.ini", "[sweep s]\ncore.rob = 64..256 times 2\n"), &err),
              &err);
    assert_int_equal(lp_whatif_scenario_count(job), 1 + 3);
    lp_whatif_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_is_answered_verified_and_broken_down),
        cmocka_unit_test(a_program_has_the_defaults_and_choices_of_the_command_line),
        cmocka_unit_test(a_failure_is_a_message_and_leaves_the_job_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
