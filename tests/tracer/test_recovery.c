/* A cycle-level recording that is cut off, by a kill or by a full disk. */
#include "tests/tracer/traces.h"
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ENOUGH_BYTES = 1 << 18, BLOCK_BYTES = 512 };

static const char *program;

static int build_program(LP_UNUSED_STATE)
{
    program = lp_test_compile("endless",
                              "int main(void) {\n"
                              "    for (volatile unsigned x = 1, sum = 0;;)\n"
                              "        if ((x = x * 1103515245 + 12345) >> 30 == 1) sum += x;\n"
                              "}\n",
                              "");
    return 0;
}

static void assert_earlier_is_whole_and_the_start_is_recovered(const char *recording,
                                                               const char *whole)
{
    const char *saved = lp_test_path("saved.mfir");
    assert_string_equal(lp_test_read(recording, NULL), "earlier");
    assert_exits(LP_LONGPOLE("check", "--recover", saved, lp_test_format("%s.partial", recording)),
                 0);
    assert_exits(LP_LONGPOLE("check", saved), 0);

    /* What was saved is what a recording that was left alone begins with. */
    const char *query = "SELECT count(*), sum(pc), sum(fetched), sum(committed), sum(squashed) "
                        "FROM flows WHERE id <= 20000";
    assert_rows(saved, query, lp_test_rows(whole, query));
    assert_exits(LP_LONGPOLE("why", saved), 0);
}

static void a_killed_recording_keeps_its_finished_chunks(LP_UNUSED_STATE)
{
    const char *recording = lp_test_write("killed.mfir", "earlier");
    const char *partial = lp_test_path("killed.mfir.partial");
    lp_test_process recorder = lp_test_start(
        (lp_test_command){.words = LP_WORDS(LP_BINARY, "record", "--start-at", "main", "--count",
                                            "1G", "-o", recording, "--", program)});
    struct stat file = {0};
    for (int waits = 0; waits < 10000 && (stat(partial, &file) || file.st_size < ENOUGH_BYTES);
         waits++)
        usleep(10000);
    kill(-recorder.pid, SIGKILL);
    assert_exits(lp_test_wait(recorder), 128 + SIGKILL);
    const char *whole = lp_test_path("whole.mfir");
    assert_exits(LP_LONGPOLE("record", "--start-at", "main", "--stop", "--count", "25k", "-o",
                             whole, "--", program),
                 0);
    assert_earlier_is_whole_and_the_start_is_recovered(recording, whole);
}

static void a_recording_that_fills_the_disk_keeps_its_finished_chunks(LP_UNUSED_STATE)
{
    const char *recording = lp_test_write("full.mfir", "earlier");
    const char *flows = lp_test_path("flows.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "--start-at", "main", "--stop", "--count",
                             "500k", "-o", flows, "--", program),
                 0);
    lp_test_result result =
        lp_test_shell("trap '' XFSZ; ulimit -f %d; $LONGPOLE record -o '%s' '%s'",
                      ENOUGH_BYTES / BLOCK_BYTES, recording, flows);
    assert_contains(assert_exits(result, 1).err, "full.mfir.partial");
    const char *whole = lp_test_path("whole.mfir");
    assert_exits(LP_LONGPOLE("record", "--count", "25k", "-o", whole, flows), 0);
    assert_earlier_is_whole_and_the_start_is_recovered(recording, whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_recording_keeps_its_finished_chunks),
        cmocka_unit_test(a_recording_that_fills_the_disk_keeps_its_finished_chunks)};
    return cmocka_run_group_tests(tests, build_program, NULL);
}
