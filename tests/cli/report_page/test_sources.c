/* A report quotes a file only if it is the recorded source, or lies where the user allows. */
#include "tests/support/process.h"
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)
#define THEIRS "int main(void) { return 0; } /* theirs */\n"
#define SECRET "#define KEY \"secret\"\n"

/* The header has their text while they record, and ours when we read their recordings. */
static int record(LP_UNUSED_STATE)
{
    if (chdir(lp_test_path(".")) != 0) return -1;
    lp_test_folder("keys");
    lp_test_folder("key");
    lp_test_write("keys/key.h", THEIRS);
    lp_test_compile("theirs", "#include \"keys/key.h\"\n", "");
    SHELL("\"$LONGPOLE\" record --only main -o timed.mfir -- ./theirs");
    SHELL("\"$LONGPOLE\" record --only main --functional -o - -- ./theirs | gzip >flows.mfir.gz");
    SHELL("\"$LONGPOLE\" record --only main -o - -- ./theirs | cat >piped.mfir");
    return 0;
}

static lp_test_result report(const char *words)
{
    return SHELL("\"$LONGPOLE\" report -s none --format json -o - %s", words);
}

static void the_recorded_source_is_quoted(LP_UNUSED_STATE)
{
    lp_test_write("keys/key.h", THEIRS);
    assert_contains(report("timed.mfir").out, "/* theirs */");
    assert_contains(report("piped.mfir").out, "/* theirs */");
    assert_contains(report("- <flows.mfir.gz").out, "/* theirs */");
    SHELL("\"$LONGPOLE\" record -c skylake -o again.mfir timed.mfir");
    assert_contains(report("again.mfir").out, "/* theirs */");
}

static void another_file_of_its_name_is_not(LP_UNUSED_STATE)
{
    lp_test_write("keys/key.h", SECRET);
    /* Recording it again here must not vouch for the file either. */
    SHELL("\"$LONGPOLE\" record -o again.mfir flows.mfir.gz");
    const char *const inputs[] = {"timed.mfir", "flows.mfir.gz", "again.mfir"};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        lp_test_result result = report(inputs[i]);
        assert_null(strstr(result.out, "secret"));
        assert_contains(result.err, "key.h is not quoted");
    }
}

static void a_folder_that_the_user_gives_allows_what_really_lies_under_it(LP_UNUSED_STATE)
{
    lp_test_write("keys/key.h", SECRET);
    assert_contains(report("--source key --source keys/ timed.mfir").out, "secret");
    assert_null(strstr(report("--source key timed.mfir").out, "secret"));
    SHELL("mv keys/key.h elsewhere.h; ln -s ../elsewhere.h keys/key.h");
    assert_null(strstr(report("--source keys timed.mfir").out, "secret"));
    assert_exits(LP_LONGPOLE("report", "--source", "absent", "-o", "-", "timed.mfir"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recorded_source_is_quoted),
        cmocka_unit_test(another_file_of_its_name_is_not),
        cmocka_unit_test(a_folder_that_the_user_gives_allows_what_really_lies_under_it)};
    return cmocka_run_group_tests(tests, record, NULL);
}
