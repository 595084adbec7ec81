/* A sample replays one execution, and says so when the program would now be given something else.
 */
#include "tests/cli/programs/commands.h"
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)

static int prepare(LP_UNUSED_STATE)
{
    lp_test_compile("reader",
                    "#include <dirent.h>\n#include <stdio.h>\n#include <sys/stat.h>\n"
                    "int main(int argc, char **argv) {\n"
                    "    struct stat status;\n"
                    "    stat(\"examined\", &status);\n"
                    "    if (!stat(\"made\", &status) || fopen(\"made\", \"w\"))\n"
                    "        readdir(opendir(\"listed\"));\n"
                    "    FILE *file = argc > 1 ? fopen(argv[1], \"r\") : stdin;\n"
                    "    for (int byte; (byte = getc(file)) != EOF && byte != '.';) continue;\n"
                    "    for (volatile int i = 0; i < 1000; i++) continue;\n"
                    "}\n",
                    "-static -w");
    return chdir(lp_test_path("."));
}

/* In each line of sh, `lp` is the command with its program. `warning` is NULL for none. */
static void assert_warns(const char *sampled, const char *asked, const char *warning)
{
    const char *folder = lp_test_path("work");
    SHELL(
        "rm -rf work; mkdir work; cd work; mkdir listed away away/listed; echo one >a; "
        "echo two >b; echo one >copy; echo >examined; cp examined away; ln -s a link; sleep 0.01; "
        "lp() { \"$LONGPOLE\" sample --interval 1000 --regions 1 -o s -- %s/../reader \"$@\"; }; "
        "%s",
        folder, sampled);
    const char *said = SHELL("cd work; lp() { \"$LONGPOLE\" run -s none --sample %s/s -- "
                             "%s/../reader \"$@\"; }; %s",
                             folder, folder, asked)
                           .err;
    if (warning ? !strstr(said, warning) : !!strstr(said, " changed"))
        fail_msg("after `%s`, `%s` said:\n%s", sampled, asked, said);
}

static void standard_input_is_compared_by_what_it_holds(LP_UNUSED_STATE)
{
    const char *const warning = "standard input has changed";
    assert_warns("lp <a", "lp <b", warning);
    assert_warns("lp <a", "cat copy | lp", NULL);
    assert_warns("cat a | lp", "lp <copy", NULL);
    assert_warns("cat a | lp", "cat b | lp", warning);
    assert_warns("cat a | lp", "cat a a | lp", warning);
    assert_warns("lp </dev/null", "lp <a", warning);
    assert_warns("cat a | lp a", "cat b | lp a", NULL);
    assert_warns("cat a | lp /dev/fd/3 3<&0", "lp /dev/fd/3 3<b", "descriptor 3 has changed");
}

static void a_name_is_followed_again(LP_UNUSED_STATE)
{
    assert_warns("lp a", "cp b away/a; cd away; lp a", "/away/a has changed");
    assert_warns("lp a", "cp a away/a; cd away; lp a", NULL);
    assert_warns("lp link", "ln -sf b link; lp link", "/link has changed");
    assert_warns("lp link", "ln -sf copy link; rm made; lp link", NULL);
}

static void what_it_only_listed_or_examined_counts(LP_UNUSED_STATE)
{
    assert_warns("lp a", "touch listed/new; lp a", "/listed/ has changed");
    assert_warns("lp a", "echo more >examined; lp a", "/examined has changed");
    assert_warns("rm examined; lp a", "echo >examined; lp a", "/examined has changed");
}

static void so_does_the_environment(LP_UNUSED_STATE)
{
    assert_warns("export MODE=fast; lp a", "export MODE=slow; lp a", "program ran (MODE)");
    assert_warns("export MODE=fast; lp a", "lp a", "program ran (MODE)");
    assert_warns("lp a", "export SSH_TTY=/dev/pts/7; lp a", NULL);
}

static void another_trace_of_the_same_size_is_noticed(LP_UNUSED_STATE)
{
    enum { RECORDS = 4000, WORDS = 8 }; /* ChampSim's, each of which starts with its PC. */
    static uint64_t trace[RECORDS][WORDS];
    for (int other = 0; other < 2; other++) {
        for (size_t i = 0; i < RECORDS; i++) trace[i][0] = 0x400000 + 4 * (i + (size_t)other);
        lp_test_write_bytes("trace", trace, sizeof trace);
        if (!other) SHELL("\"$LONGPOLE\" sample --from champsim --interval 1000 -o s trace");
        const char *said =
            SHELL("\"$LONGPOLE\" whatif --from champsim -s none --sample s trace").err;
        assert_int_equal(strstr(said, "made from something else") != NULL, other);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(standard_input_is_compared_by_what_it_holds),
        cmocka_unit_test(a_name_is_followed_again),
        cmocka_unit_test(what_it_only_listed_or_examined_counts),
        cmocka_unit_test(so_does_the_environment),
        cmocka_unit_test(another_trace_of_the_same_size_is_noticed)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
