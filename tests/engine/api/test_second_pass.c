/* What depends on a lane's second pass, and what becomes of a run when that pass cannot be made. */
#include "longpole/call.h"
#include "tests/support/process.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0).out
/* On the default machine this loop's stores lose their lines, which program order cannot see. */
#define COLUMNS(count) "--repeatable --start-at=kernel --count=" count " -- ./finds columns"

static int prepare(LP_UNUSED_STATE)
{
    if (chdir(lp_test_path(".")) != 0) return -1;
    lp_test_compile("finds",
                    lp_test_read(LP_SOURCE_DIR "/tests/engine/verify/programs/finds.c", NULL),
                    "-static");
    lp_test_write("roomy.ini", "[scenario usual]\nbase = golden-cove\n"
                               "[scenario ideal]\nedit = ideal_memory\n");
    return lp_test_shell("$LONGPOLE record --functional -o flows.mfir " COLUMNS("150k")).status;
}

static json_t *printed(const char *command, const char *rest)
{
    return lp_test_json(SHELL("$LONGPOLE %s --format json %s", command, rest));
}

static double doubtful_cycles(json_t *answers)
{
    assert_true(json_is_true(lp_test_at(answers, "scenarios.0.in_order_of_time")));
    return lp_test_number(answers, "scenarios.0.cycles");
}

static void characterize_and_the_exported_graph_have_the_cycles_of_run(LP_UNUSED_STATE)
{
    const char *const subjects[][2] = {{"run -s none", COLUMNS("5k")},
                                       {"whatif -s none", "--count 5k flows.mfir"}};
    double cycles = 0;
    for (size_t i = 0; i < 2; i++) {
        cycles = doubtful_cycles(printed(subjects[i][0], subjects[i][1]));
        assert_int_equal(lp_test_number(printed("characterize", subjects[i][1]), "cycles"), cycles);
    }
    const char *last = SHELL("$LONGPOLE export --to graphml --count 5k -o - flows.mfir | "
                             "sed -n 's/.*\"cycle\">\\([0-9]*\\)<.*/\\1/p' | sort -n | tail -1");
    assert_int_equal(strtol(last, NULL, 10), cycles);
}

typedef struct {
    lp_call *call;
    unsigned pass; /* The one to cancel, or 0. */
    double second_share;
    bool has_blocked_signals;
} onlooker;

static void look(void *context, const lp_progress *progress)
{
    onlooker *self = context;
    if (!progress->phase || strcmp(progress->phase, "modelling") != 0 || !progress->done) return;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    self->has_blocked_signals |= sigismember(&blocked, SIGINT) || sigismember(&blocked, SIGTERM);
    if (progress->pass == 2) self->second_share = progress->share;
    if (progress->pass != self->pass) return;
    self->pass = 0;
    lp_call_cancel(self->call);
}

/* An option is one word. Gives NULL if the call fails as interrupted. */
static json_t *watched(const char *line, onlooker *self)
{
    char **word = lp_test_keep(calloc(16, sizeof *word)), *rest = lp_test_keep(strdup(line));
    for (size_t i = 0; (word[i] = strsep(&rest, " ")); i++) continue;
    const lp_result *result;
    lp_error err;
    assert_ok(lp_call_new(*word, &self->call, &err), &err);
    while (*++word && strcmp(*word, "--") != 0) {
        char *value = *word + 2;
        const char *option = **word == '-' ? strsep(&value, "=") : NULL;
        if (option)
            assert_ok(lp_call_set(self->call, option, value, &err), &err);
        else
            lp_call_add_operand(self->call, *word);
    }
    if (*word) lp_call_set_program(self->call, word + 1);
    lp_call_observe(self->call, look, NULL, self);
    const lp_status status = lp_call_run(self->call, &result, &err);
    if (status != LP_INTERRUPTED) assert_ok(status, &err);
    json_t *answer = status == LP_OK ? lp_test_json(result->text) : NULL;
    lp_call_free(self->call);
    return answer;
}

static void a_cancelled_first_pass_is_timed_again_as_far_as_it_got(LP_UNUSED_STATE)
{
    json_t *cut = watched("whatif --scenarios=none flows.mfir", &(onlooker){.pass = 1});
    const double instructions = lp_test_number(cut, "instructions");
    assert_true(instructions < 150000 && json_is_true(lp_test_at(cut, "interrupted")));
    json_t *counted =
        printed("whatif -s none", lp_test_format("--count %.0f flows.mfir", instructions));
    assert_int_equal(doubtful_cycles(cut), doubtful_cycles(counted));
}

static void a_cancelled_second_pass_leaves_no_figures_of_the_first(LP_UNUSED_STATE)
{
    assert_null(watched("run --scenarios=none " COLUMNS("150k"), &(onlooker){.pass = 2}));
    onlooker self = {.pass = 2};
    json_t *answers = watched("whatif --core=generic --set=l1d.ways=64 --set=l1d.size=256KiB "
                              "--scenarios=roomy.ini --count=150k flows.mfir",
                              &self);
    assert_true(json_is_true(lp_test_at(answers, "interrupted")));
    assert_true(json_is_null(lp_test_at(answers, "scenarios.1.cycles")));
    assert_contains(lp_test_string(answers, "scenarios.1.unanswerable"), "interrupted");
    assert_true(lp_test_number(answers, "scenarios.2.speedup") > 1);
}

static void a_lane_that_fails_in_its_second_pass_spares_the_others(LP_UNUSED_STATE)
{
    lp_test_compile(
        "fragile.so",
        "#define _GNU_SOURCE\n#include <errno.h>\n#include <longpole/plugin.h>\n"
        "#include <string.h>\n"
        "static void *create(const lp_plugin_setup *setup, lp_error *err)\n"
        "{ return strstr(program_invocation_short_name, \"guest\") ? NULL : malloc(1); }\n"
        "static size_t observe(void *self, const lp_plugin_access *a, uint64_t *to) { return 0; }\n"
        "static const lp_plugin_prefetcher prefetcher = {.observe = observe};\n"
        "const lp_plugin longpole_plugin = {.version = LP_PLUGIN_VERSION, .create = create,\n"
        "                                   .destroy = free, .prefetcher = &prefetcher};\n",
        "-shared -fPIC -I" LP_SOURCE_DIR "/include");
    lp_test_write("three.ini", "[scenario fragile]\nl2.prefetcher = plugin:fragile.so\n"
                               "[scenario small]\ncore.rob = 256\n");
    lp_test_result run = assert_exits(
        lp_test_shell(
            "$LONGPOLE run -j 1 --allow-plugins -s three.ini --format json " COLUMNS("5k")),
        1);
    assert_contains(run.err, "in the second pass that 'fragile' needs");
    json_t *answers = lp_test_json(run.out);
    assert_true(json_is_null(lp_test_at(answers, "scenarios.1.cycles")));
    assert_true(json_is_true(lp_test_at(answers, "scenarios.2.in_order_of_time")));
}

static void temporary_files_matter_only_to_a_second_pass(LP_UNUSED_STATE)
{
    doubtful_cycles(
        lp_test_json(SHELL("TMPDIR=absent $LONGPOLE run -s none --format json " COLUMNS("5k"))));
    /* No file may grow, and the reports go through a pipe. */
#define WITHOUT_ROOM "(ulimit -f 0; %s %s %s; echo status $?) 2>&1 | cat"
    const char *const lines[][2] = {{"$LONGPOLE run -s none", COLUMNS("5k")},
                                    {"cat flows.mfir | $LONGPOLE whatif -s none", "--count 5k -"}};
    for (size_t i = 0; i < 2; i++) {
        assert_contains(
            SHELL(WITHOUT_ROOM, lines[i][0], "--set edit=ideal_memory,ideal_fetch", lines[i][1]),
            "status 0");
        const char *refused = SHELL(WITHOUT_ROOM, lines[i][0], "", lines[i][1]);
        assert_contains(refused, "TMPDIR");
        assert_contains(refused, "status 1");
    }
}

static lp_call *waiting_call;

static void cancel_waiting_call(int number)
{
    (void)number;
    lp_call_cancel(waiting_call);
}

/* The program waits in a system call, so only the cancel itself can reach it. */
static void a_cancel_reaches_the_program_and_the_callers_signals_stay_its_own(LP_UNUSED_STATE)
{
    const char *waiter = lp_test_compile(
        "waiter",
        "#include <fcntl.h>\n#include <signal.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        "static void tidy(int number) { creat(\"tidied\", 0600); _exit(0); }\n"
        "int main(int argc, char **argv)\n"
        "{ signal(SIGINT, tidy); kill(atoi(argv[1]), SIGUSR1); for (;;) pause(); }",
        "-static");
    const lp_result *result;
    lp_error err;
    assert_ok(lp_call_new("run", &waiting_call, &err), &err);
    assert_ok(lp_call_set(waiting_call, "scenarios", "none", &err), &err);
    lp_call_set_program(waiting_call,
                        (char *const *)LP_WORDS(waiter, lp_test_format("%d", getpid())));
    signal(SIGUSR1, cancel_waiting_call);
    assert_ok(lp_call_run(waiting_call, &result, &err), &err);
    assert_true(json_is_true(lp_test_at(lp_test_json(result->text), "interrupted")));
    assert_true(lp_test_exists("tidied"));
    lp_call_free(waiting_call);

    onlooker self = {0};
    watched("run --scenarios=none " COLUMNS("50k"), &self);
    assert_true(self.second_share > 0);
    assert_false(self.has_blocked_signals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characterize_and_the_exported_graph_have_the_cycles_of_run),
        cmocka_unit_test(a_cancelled_first_pass_is_timed_again_as_far_as_it_got),
        cmocka_unit_test(a_cancelled_second_pass_leaves_no_figures_of_the_first),
        cmocka_unit_test(a_lane_that_fails_in_its_second_pass_spares_the_others),
        cmocka_unit_test(temporary_files_matter_only_to_a_second_pass),
        cmocka_unit_test(a_cancel_reaches_the_program_and_the_callers_signals_stay_its_own)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
