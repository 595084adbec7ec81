/* Input past each limit of docs/limits.md is refused by name, within caps on CPU time and memory.
 */
#include "base/alloc.h"
#include "base/text.h"
#include "tests/support/process.h"
#include <dlfcn.h>
#include <unistd.h>

#define FLOWS " " LP_SOURCE_DIR "/tests/mfir/samples/flows-1.mfir"

enum { MEMORY_CAP_KIB = 1000000, CPU_CAP_SECONDS = 10 };

/* The file `input` is `head`, and then `times` of `body`, in which a %d counts them. */
typedef struct {
    const char *command, *head, *body;
    int times;
    const char *refusal;
} excess;

static const excess excesses[] = {
    {"config -c /dev/zero", "", "", 0, "limit of 16777216 bytes"},
    {"config -c input", "", "", 0, "sets no key"},
    {"config -c input", "base = input\n", "", 0, "more than 16 files"},
    {"config -c input", "", "{\"a\":", 100000, "depth"},
    {"config --allow-plugins -c input", "[branch]\npredictor = plugin:x.so\n", "plugin.k%d = 1\n",
     9, "at most 8"},
    {"config --set core.rob=8193", "", "", 0, "use 1 to 8192"},
    {"config --set llc.size=8GiB", "", "", 0, "to 4GiB"},
    {"whatif -s input" FLOWS, "", "[scenario s%d]\ncore.rob = 64\n", 5000, "4096 lanes"},
    {"whatif -s input" FLOWS, "[sweep a]\nl2.size = 1MiB..4GiB step 1KiB\n", "", 0, "4096 lanes"},
    {"whatif -s input" FLOWS, "[sweep a]\n", "l2.plugin.k%d = 1, 2\n", 1000, "at most 64 lines"},
    {"whatif -s input" FLOWS, "[scenario a]\nedit = faster\nwhere = pc:0", ", %d", 20000, "64 KiB"},
    {"explore -s input" FLOWS, "", "[sweep s%d]\ncore.rob = 64, 96\n", 1000, "at most 256 sweeps"},
    {"export --to dot --count 1M -o /dev/null" FLOWS, "", "", 0, "at most 200,000 micro-ops"},
    {"whatif -j 1025" FLOWS, "", "", 0, "1024"},
    {"check input", "Kanata\t0004\nL\t0\t0\t", "0123456789", 200000, "longer than 1 MiB"},
    {"check /dev/zero", "", "", 0, "unknown format"},
    {"profile input", "", "{\"a\":", 100000, "depth"},
    {"correlate input input", "", "{\"a\":", 100000, "depth"},
    {"diff input input", "", "{\"a\":", 100000, "depth"},
};

static void write_input(const excess *row)
{
    lp_text text = {0};
    lp_text_add(&text, row->head);
    char *before = lp_strdup(row->body), *after = lp_cut_at(before, "%d");
    for (int i = 0; i < row->times; i++) {
        lp_text_add(&text, before);
        if (after) lp_text_printf(&text, "%d%s", i, after);
    }
    lp_test_write("input", lp_text_string(&text));
    lp_text_free(&text);
    free(before);
}

/* ASan reserves terabytes of addresses, so there the peak can only be checked afterwards. */
static lp_test_result run_capped(const char *command)
{
    const bool sanitized = dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
    const char *addresses = sanitized ? "unlimited" : lp_test_format("%d", MEMORY_CAP_KIB);
    lp_test_result result = lp_test_shell("ulimit -v %s; ulimit -t %d; exec \"$LONGPOLE\" %s",
                                          addresses, CPU_CAP_SECONDS, command);
    assert_in_range(result.peak_bytes >> 10, 1, MEMORY_CAP_KIB);
    return result;
}

static void input_past_a_limit_is_refused(LP_UNUSED_STATE)
{
    for (size_t i = 0; i < LP_COUNT_OF(excesses); i++) {
        write_input(&excesses[i]);
        lp_test_result result = run_capped(excesses[i].command);
        assert_contains(result.err, excesses[i].refusal);
        assert_in_range(result.status, 1, 2);
    }
}

static void bases_that_repeat_are_not_loaded_again_and_again(LP_UNUSED_STATE)
{
    enum { DEPTH = 15 };
    for (int i = 0; i < DEPTH; i++) {
        const char *line = lp_test_format("base = %d.ini\n", i + 1);
        lp_test_write(lp_test_format("%d.ini", i), lp_test_format("%s%s%s", line, line, line));
    }
    lp_test_write(lp_test_format("%d.ini", DEPTH), "[core]\nrob = 77\n");
    assert_contains(assert_exits(run_capped("config -c 0.ini"), 0).out, "rob = 77");
}

static void an_empty_scenario_file_gets_a_warning(LP_UNUSED_STATE)
{
    lp_test_write("input", "");
    assert_contains(assert_exits(run_capped("whatif -s input" FLOWS), 0).err, "holds no scenario");
}

static void a_querys_json_holds_the_extreme_integers(LP_UNUSED_STATE)
{
    const char *query = "SELECT 0 a, -1 b, 9223372036854775807 c, -9223372036854775807 - 1 d";
    assert_contains(
        lp_test_shell("$LONGPOLE sql --format json" FLOWS " '%s'", query).out,
        "{\"a\": 0, \"b\": -1, \"c\": 9223372036854775807, \"d\": -9223372036854775808}");
}

int main(void)
{
    if (chdir(lp_test_path(".")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_querys_json_holds_the_extreme_integers),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(bases_that_repeat_are_not_loaded_again_and_again),
        cmocka_unit_test(an_empty_scenario_file_gets_a_warning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
