/* Programs behave as they do natively, and the same way every time. */
#include "tests/sim/guest/guests.h"
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *text_file(void)
{
    const char *path = lp_test_path("text");
    if (!lp_test_exists(path)) lp_test_shell("seq 1 7 9000 | sed 's/$/ apples/' >'%s'", path);
    return path;
}

static void runs_natively(const char *file_name, const char *flags, const char *arguments)
{
    lp_assert_runs_natively(
        "--markers off",
        lp_test_format("$RUN '%s' %s", lp_test_guest(file_name, flags), arguments));
}

static void need_x86_64_v3(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) skip();
}

static void gzip_xz_and_grep_give_their_native_output(LP_UNUSED_STATE)
{
    lp_assert_runs_natively("", lp_test_format("$RUN gzip -c '%s'", text_file()));
    lp_assert_runs_natively("", lp_test_format("$RUN xz -0 <'%s'", text_file()));
    lp_assert_runs_natively("", lp_test_format("cat '%s' | $RUN grep -E '^(1|2)+ a'", text_file()));
}

static void sqlite_gives_its_native_output(LP_UNUSED_STATE)
{
    lp_test_need("sqlite3");
    lp_assert_runs_natively("", "$RUN sqlite3 :memory: 'create table t(x); insert into t values "
                                "(1), (2.5), (7); select avg(x), sum(x) / 3 from t'");
}

static void python_gives_its_native_output(LP_UNUSED_STATE)
{
    lp_test_need("/usr/bin/python3");
    lp_assert_runs_natively("--start-at PyRun_SimpleStringFlags",
                            "WHO=you $RUN /usr/bin/python3 -I -S -u -c 'import math, posix; "
                            "print(math.sin(1), posix.environ[b\"WHO\"]); posix._exit(5)'");
}

static void the_examples_give_their_native_output_with_avx2(LP_UNUSED_STATE)
{
    static const char *const examples[][2] = {{"chase", "64"},  {"hash", "500"},
                                              {"matmul", "24"}, {"search", "3"},
                                              {"sort", "500"},  {"interpreter", "50"}};
    need_x86_64_v3();
    for (size_t i = 0; i < LP_COUNT_OF(examples); i++) {
        const char *program = lp_test_path(examples[i][0]);
        assert_exits(lp_test_shell("cc -O3 -static -march=x86-64-v3 -o '%s' '%s/examples/%s.c'",
                                   program, LP_SOURCE_DIR, examples[i][0]),
                     0);
        lp_assert_runs_natively("", lp_test_format("$RUN '%s' %s", program, examples[i][1]));
    }
}

static void vector_x87_and_string_instructions_give_native_results(LP_UNUSED_STATE)
{
    need_x86_64_v3();
    runs_natively("vectors.c", "-march=x86-64-v3 -frounding-math -static -lm", "");
}

static void handlers_take_faults_timers_and_blocked_signals(LP_UNUSED_STATE)
{
    runs_natively("signals.c", "-static", "");
    const char *program = lp_test_guest("signals.c", "-static");
    lp_assert_runs_natively("--start-at exit", lp_test_format("$RUN '%s'", program));
}

static void generated_code_is_translated_again_when_it_changes(LP_UNUSED_STATE)
{
    runs_natively("generated.c", "-static", "");
    const char *program = lp_test_guest("generated.c", "-static");
    lp_assert_runs_natively("--start-at exit", lp_test_format("$RUN '%s'", program));
}

static void a_server_and_its_client_talk_on_loopback(LP_UNUSED_STATE)
{
    runs_natively("echo.c", "-static", "");
    runs_natively("echo.c", "-static", "as-a-process");
}

static void a_parent_and_its_children_signal_each_other(LP_UNUSED_STATE)
{
    runs_natively("family.c", "-static", "");
    const char *fifo = lp_test_path("never-read");
    mkfifo(fifo, 0600);
    lp_assert_runs_natively(
        "--skip 100k",
        lp_test_format("$RUN sh -c 'echo >\"$0\" & sleep 0.1; kill $!; wait $!; echo $?' '%s'",
                       fifo));
}

static void less_common_calls_give_their_native_results(LP_UNUSED_STATE)
{
    runs_natively("assorted.c", "-static", "");
}

static void a_program_gets_the_high_addresses_that_it_insists_on(LP_UNUSED_STATE)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* Its shadow memory lies there. */
#endif
    runs_natively("large.c", "-no-pie -mcmodel=medium", "");
}

static void descriptors_that_the_shell_opens_reach_the_program(LP_UNUSED_STATE)
{
    const char *script = "'read a <&3; read b </dev/fd/7; echo $a $b; head -1 <&3; echo out >&9; "
                         "for fd in 4 5 6 8; do test -e /dev/fd/$fd && echo $fd; done; true'";
    lp_assert_runs_natively(
        "--skip 100k",
        lp_test_format("echo piped | $RUN sh -c %s 3<'%s' 7<&0 9>&1", script, text_file()));
}

static void a_launcher_script_is_followed_through_exec(LP_UNUSED_STATE)
{
    const char *script = lp_test_write(
        "launch", lp_test_format("#!/bin/sh\necho $(echo child | tr a-z A-Z) \"$1\"\nexec '%s'\n",
                                 lp_test_guest("regions.c", "")));
    chmod(script, 0700);
    lp_test_tally tally = lp_test_count(
        (lp_test_job){.argv = LP_ARGV(script, "a word"), .region = {.only = "twice"}});
    assert_string_equal(tally.output, "CHILD a word\ndone\n");
    assert_int_equal(tally.instructions, 3 * (4 * 100 + 6));
}

static void nothing_differs_from_run_to_run(LP_UNUSED_STATE)
{
    lp_test_job job = {.argv = LP_ARGV(lp_test_guest("entropy.c", "")),
                       .options = {.guest = {.values = true}}};
    lp_test_tally first = lp_test_count(job), second = lp_test_count(job);
    assert_string_equal(first.output, second.output);
    assert_int_equal(first.digest, second.digest);
    assert_string_not_equal(LP_RUN(job.argv[0]).out, LP_RUN(job.argv[0]).out);
}

typedef struct {
    const char *line; /* Of valgrind's trace. */
    uint64_t compared;
} comparison;

static char take_event(comparison *self, uint64_t *address)
{
    char kind = self->line[self->line[0] == ' '];
    char *end;
    *address = strtoull(self->line + 3, &end, 16);
    self->line = strchr(end, '\n') + 1;
    return kind;
}

/* The two stacks lie at different addresses. M is a load and then a store. */
static void compare_flow(void *context, const lp_instruction *instruction, uint8_t flags,
                         const uint64_t *addresses, const uint64_t *values)
{
    (void)flags, (void)values;
    comparison *self = context;
    uint64_t address;
    assert_int_equal(take_event(self, &address), 'I');
    assert_int_equal(address, instruction->pc);
    char kind = 0;
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        if (kind == 'M')
            kind = 'S';
        else
            kind = take_event(self, &address);
        assert_int_equal(kind == 'S', uop->op_class == LP_OP_STORE);
        if (address <= UINT32_MAX) assert_int_equal(*addresses, address);
        addresses++;
        self->compared++;
    }
}

static void every_instruction_load_and_store_is_valgrinds(LP_UNUSED_STATE)
{
    lp_test_need("valgrind");
    const char *program = lp_test_guest("counted.c", "-static -nostdlib -fno-stack-protector");
    lp_test_result traced = LP_RUN("valgrind", "-q", "--tool=lackey", "--trace-mem=yes",
                                   "--basic-counts=no", "--vex-guest-chase=no", program);
    comparison self = {.line = traced.err};
    lp_test_tally tally = lp_test_count(
        (lp_test_job){.argv = LP_ARGV(program), .visit = compare_flow, .context = &self});
    assert_string_equal(self.line, "");
    assert_true(self.compared > 5000);
    assert_int_equal(tally.exit_status, traced.status);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_xz_and_grep_give_their_native_output),
        cmocka_unit_test(sqlite_gives_its_native_output),
        cmocka_unit_test(python_gives_its_native_output),
        cmocka_unit_test(the_examples_give_their_native_output_with_avx2),
        cmocka_unit_test(vector_x87_and_string_instructions_give_native_results),
        cmocka_unit_test(handlers_take_faults_timers_and_blocked_signals),
        cmocka_unit_test(generated_code_is_translated_again_when_it_changes),
        cmocka_unit_test(a_server_and_its_client_talk_on_loopback),
        cmocka_unit_test(a_parent_and_its_children_signal_each_other),
        cmocka_unit_test(less_common_calls_give_their_native_results),
        cmocka_unit_test(a_program_gets_the_high_addresses_that_it_insists_on),
        cmocka_unit_test(descriptors_that_the_shell_opens_reach_the_program),
        cmocka_unit_test(a_launcher_script_is_followed_through_exec),
        cmocka_unit_test(nothing_differs_from_run_to_run),
        cmocka_unit_test(every_instruction_load_and_store_is_valgrinds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
