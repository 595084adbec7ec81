#include "tests/fuzz/targets.h"
#include "base/ini.h"
#include "cli/command_line.h"
#include "tests/fuzz/readers.h"
#include <assert.h>

#define ON_INPUT " -o /dev/null " LP_FUZZ_INPUT
/* Small tables are quick to set up. The count bounds what a small input may expand to. */
#define SMALL " --set l2.size=64KiB --set llc.size=256KiB --count 5000"
#define MODEL "whatif -j 1 -s none" SMALL
#define TIMED "why -j 1 --no-projection"

#define TRACE(format, ...) \
    { \
        format, lp_lay_out_plain, .commands = { \
            "check --from " format ON_INPUT, \
            MODEL " --from " format ON_INPUT, \
            __VA_ARGS__ \
        } \
    }

const lp_fuzz_target lp_fuzz_targets[] = {
    {"numbers", lp_lay_out_plain, .read = lp_fuzz_numbers},
    {"where", lp_lay_out_plain, .read = lp_fuzz_where},
    {"machine", lp_lay_out_plain, .read = lp_fuzz_machine},
    {"foreign-machine", lp_lay_out_plain, .read = lp_fuzz_machine},
    {"scenarios", lp_lay_out_plain, .read = lp_fuzz_scenarios},
    {"study", lp_lay_out_plain, .read = lp_fuzz_study},
    {"campaign", lp_lay_out_plain, .read = lp_fuzz_campaign},
    {"domain", lp_lay_out_plain, .read = lp_fuzz_domain},
    {"components", lp_lay_out_plain, .read = lp_fuzz_components},
    {"sample", lp_lay_out_sample, .read = lp_fuzz_sample},
    {"vectors", lp_lay_out_plain, .read = lp_fuzz_vectors},
    {"checkpoint", lp_lay_out_checkpoint, .read = lp_fuzz_checkpoint},
    {"reports", lp_lay_out_plain, .commands = {"correlate -j 1" SMALL ON_INPUT " " LP_FUZZ_INPUT}},
    {"profile", lp_lay_out_plain,
     .commands = {"profile" ON_INPUT, "profile --diff " LP_FUZZ_INPUT ON_INPUT}},
    {"any-file", lp_lay_out_plain, .commands = {"info" ON_INPUT, "check" ON_INPUT}},
    {"recovery", lp_lay_out_plain, .commands = {"check --recover /dev/null " LP_FUZZ_INPUT}},
    {"mfir-graph", lp_lay_out_mfir,
     .commands = {MODEL ON_INPUT, "path -j 1 --by loop" SMALL ON_INPUT, "sim" SMALL ON_INPUT}},
    {"mfir-tables", lp_lay_out_mfir, lp_fuzz_tables,
     .commands = {"check" ON_INPUT, "tma" ON_INPUT, TIMED ON_INPUT}},
    {"cells-scan", lp_lay_out_cells, lp_fuzz_tables, .commands = {"check" ON_INPUT}},
    {"cells-export", lp_lay_out_cells,
     .commands = {"export --to kanata" ON_INPUT, "export --to perfetto" ON_INPUT}},
    {"cells-tma", lp_lay_out_cells,
     .commands = {"tma --format json --by loop" ON_INPUT, "tma" ON_INPUT}},
    {"cells-why", lp_lay_out_cells, .commands = {TIMED ON_INPUT, TIMED " --cycle 200" ON_INPUT}},
    {"mtrace", lp_lay_out_raw_trace,
     .commands = {"compile -o compiled " LP_FUZZ_INPUT, "tma -o /dev/null compiled",
                  TIMED " -o /dev/null compiled", MODEL " -o /dev/null compiled"}},
    {"edge", lp_lay_out_plain,
     .commands = {"check --from edge" ON_INPUT, MODEL " -c edge" ON_INPUT}},
    TRACE("kanata", "tma" ON_INPUT, TIMED ON_INPUT),
    TRACE("o3pipeview", "tma" ON_INPUT, TIMED ON_INPUT),
    TRACE("gem5-exec"),
    TRACE("calipers"),
    TRACE("cbp"),
    TRACE("cvp"),
    TRACE("champsim"),
    TRACE("cloudsuite"),
    {0}};

static lp_status run_command(const char *line, lp_error *err)
{
    lp_ini_list words = lp_ini_split(line, " ");
    LP_PUSH(words, NULL);
    const lp_command *command;
    lp_status status = lp_command_find(words.items[0], &command, err);
    assert(status == LP_OK); /* Or the target would try nothing. */
    lp_call *call = lp_call_of(command);
    lp_progress_line progress = {0};
    const lp_result *result;
    lp_attach_terminal(call, &progress);
    status = lp_parse_words(call, words.items + 1, &(bool){0}, err);
    assert(status == LP_OK);
    status = lp_call_run(call, &result, err);
    lp_call_free(call);
    lp_ini_list_free(&words);
    return status;
}

lp_status lp_fuzz_run(const lp_fuzz_target *target, lp_fuzz_bytes input, size_t command_limit,
                      lp_error *err)
{
    err->message[0] = '\0';
    target->lay_out(input);
    lp_status status = target->read ? target->read(err) : LP_OK;
    for (size_t i = 0; status == LP_OK && i < command_limit && target->commands[i]; i++)
        status = run_command(target->commands[i], err);
    assert(status == LP_OK || err->message[0]);
    return status;
}
