/* Each export holds what its recording does. */
#include "base/alloc.h"
#include "tests/support/process.h"
#include <string.h>

static const char program_text[] =
    "#include <stdlib.h>\n"
    "static int table[1 << 18];\n"
    "__attribute__((noipa)) int step(unsigned x) { return x & 256 ? table[x >> 14]++ : (int)x / 3; "
    "}\n"
    "int main(void) { unsigned x = 1, sum = 0;\n"
    "  for (int i = 0; i < 100000; i++) sum += step(x = x * 1664525 + 1013904223);\n"
    "  return sum == 1; }\n";

static const char *recording(void)
{
    static const char *path;
    if (path) return path;
    path = lp_test_path("run.mfir");
    assert_exits(LP_LONGPOLE("record", "--start-at", "main", "--warmup", "0", "--count", "3000",
                             "--stop", "-o", path, "--",
                             lp_test_compile("steps", program_text, "")),
                 0);
    return path;
}

static const char *export(const char *format, const char *name, const char *input)
{
    assert_exits(LP_LONGPOLE("export", "--to", format, "-o", lp_test_path(name), input), 0);
    return lp_test_path(name);
}

static const char *query(const char *path, const char *text)
{
    return strchr(assert_exits(LP_LONGPOLE("sql", "--format", "csv", path, text), 0).out, '\n') + 1;
}

static void assert_kanata_keeps_times(const char *input)
{
    const char *const queries[] = {
        "select pc, wrong_path, kind, predicted, fetched, decoded, renamed, dispatched, issued, "
        "completed, committed, squashed from flows where kind != 'request'",
        "select pc, cycle, name from events join flows on id = flow where kind != 'request' order "
        "by id, 2, 3"};
    const char *log = export("kanata", "log.kanata", input);
    for (size_t i = 0; i < LP_COUNT_OF(queries); i++) {
        const char *before = query(input, queries[i]);
        assert_true(strlen(before) > 10000);
        assert_true(strcmp(before, query(log, queries[i])) == 0);
    }
}

static void kanata_keeps_every_stage_time_of_a_recording(LP_UNUSED_STATE)
{
    assert_kanata_keeps_times(recording());
}

static void kanata_keeps_every_stage_time_of_other_tools(LP_UNUSED_STATE)
{
    assert_kanata_keeps_times(lp_test_shared("traces/gem5.o3pipeview.xz"));
    assert_kanata_keeps_times(lp_test_shared("traces/rsd.kanata.gz"));
}

static void a_region_limits_the_pipeline_that_is_written(LP_UNUSED_STATE)
{
    const char *log = lp_test_path("part.kanata");
    assert_exits(LP_LONGPOLE("export", "--to", "kanata", "--skip", "1000", "--count", "50", "-o",
                             log, recording()),
                 0);
    assert_string_equal(
        query(log, "select committed from flows where kind = 'instruction' and not wrong_path"),
        query(recording(), "select committed from flows where kind = 'instruction' and not "
                           "wrong_path limit 50 offset 1000"));
    assert_contains(
        assert_exits(
            LP_LONGPOLE("export", "--to", "kanata", "--skip", "1M", "-o", log, recording()), 1)
            .err,
        "holds 3000");
}

/* The format has no wrong path, so neither side is given one. */
static void a_champsim_trace_has_the_branches_and_misses_of_its_recording(LP_UNUSED_STATE)
{
    const char *const inputs[] = {recording(), export("champsim", "run.champsim", recording())};
    const char *const figures[] = {"scenarios.0.mpki.btb", "scenarios.0.mpki.l1i",
                                   "scenarios.0.mpki.l1d", "scenarios.0.mpki.l2",
                                   "scenarios.0.mpki.llc"};
    json_t *infos[2], *answers[2];
    for (size_t i = 0; i < 2; i++) {
        infos[i] = LP_LONGPOLE_JSON("info", "--format", "json", inputs[i]);
        answers[i] = LP_LONGPOLE_JSON("whatif", "-s", "none", "--set", "edit=no_wrong_path",
                                      "--format", "json", inputs[i]);
    }
    assert_true(
        json_equal(lp_test_at(infos[0], "branch_kinds"), lp_test_at(infos[1], "branch_kinds")));
    assert_int_equal(lp_test_number(infos[0], "loads"), lp_test_number(infos[1], "loads"));
    assert_int_equal(lp_test_number(infos[0], "stores"), lp_test_number(infos[1], "stores"));
    /* Nor has it lengths, so the first return to the program's one call cannot be predicted. */
    const double first_return_mpki = 1000.0 / 3000;
    assert_near(lp_test_number(answers[1], "scenarios.0.mpki.branch"),
                lp_test_number(answers[0], "scenarios.0.mpki.branch") + first_return_mpki, 1e-9);
    for (size_t i = 0; i < LP_COUNT_OF(figures); i++) {
        assert_true(lp_test_number(answers[0], figures[i]) > 0);
        assert_near(lp_test_number(answers[1], figures[i]), lp_test_number(answers[0], figures[i]),
                    0);
    }
}

/* Slices come parent first, so one that starts within its track's flow must end within it. */
static void perfetto_slices_nest_and_there_is_one_for_each_flow(LP_UNUSED_STATE)
{
    enum { PIPELINE = 2, MOST_TRACKS = 4096 };
    static json_int_t flow_ends[MOST_TRACKS];
    json_t *trace = lp_test_json(lp_test_read(export("perfetto", "run.json", recording()), NULL)),
           *event;
    size_t index, flows = 0;
    json_array_foreach(lp_test_at(trace, "traceEvents"), index, event)
    {
        if (!json_object_get(event, "dur") ||
            json_integer_value(json_object_get(event, "pid")) != PIPELINE)
            continue;
        json_int_t *flow_end =
            &flow_ends[json_integer_value(json_object_get(event, "tid")) % MOST_TRACKS];
        const json_int_t start = json_integer_value(json_object_get(event, "ts"));
        const json_int_t end = start + json_integer_value(json_object_get(event, "dur"));
        const bool is_flow = json_object_get(event, "args");
        assert_true(is_flow ? start >= *flow_end : end <= *flow_end);
        if (is_flow) *flow_end = end;
        flows += is_flow;
    }
    assert_int_equal(
        flows, strtoul(query(recording(), "select count(*) from flows where kind != 'request'"),
                       NULL, 10));
}

static void sqlite_and_csv_give_other_readers_the_same_answers(LP_UNUSED_STATE)
{
    lp_test_need("sqlite3");
    const char *text = "select name, count(*), sum(cycle) from events group by 1",
               *expected = query(recording(), text);
    assert_string_equal(
        LP_RUN("sqlite3", "-csv", export("sqlite", "run.db", recording()), text).out, expected);
    const char *load =
        lp_test_format(".import %s/events.csv events", export("csv", "tables", recording()));
    assert_string_equal(LP_RUN("sqlite3", "-csv", ":memory:", load, text).out, expected);
}

static void a_name_that_a_spreadsheet_would_run_stays_text(LP_UNUSED_STATE)
{
    const char *trace =
        lp_test_write("odd.exec", "5: cpu: T0 : 0x10 @=cmd(\"a\",1)    : c_nop : IntAlu : \n");
    assert_contains(lp_test_read(export("csv", "flows.csv", trace), NULL),
                    "1,0x10,\"'=cmd(\"\"a\"\",1)\",");
}

static void a_failed_export_says_why_and_keeps_the_earlier_file(LP_UNUSED_STATE)
{
    const char *output = lp_test_write("kept", "earlier");
    assert_contains(assert_exits(LP_LONGPOLE("export", "--to", "kanata", "-o", output,
                                             LP_SOURCE_DIR "/tests/mfir/samples/flows-1.mfir"),
                                 1)
                        .err,
                    "no events layer");
    assert_contains(
        assert_exits(lp_test_shell("LONGPOLE_DUCKDB=/absent $LONGPOLE export --to parquet -o %s %s",
                                   output, recording()),
                     1)
            .err,
        "conda-forge");
    assert_contains(
        assert_exits(LP_LONGPOLE("export", "--to", "excel", "-o", output, recording()), 2).err,
        "parquet");
    assert_string_equal(lp_test_read(output, NULL), "earlier");
}

static void parquet_gives_duckdb_the_same_answers(LP_UNUSED_STATE)
{
    lp_test_need("duckdb");
    const char *path = lp_test_path("flows.parquet");
    const char *text =
        "select class, count(*), sum(issued) from flows where issued > 0 group by 1 order by 1";
    if (strstr(LP_LONGPOLE("export", "--to", "parquet", "-o", path, recording()).err,
               "cannot be loaded"))
        skip();
    const char *script = lp_test_format("create view flows as from '%s'; %s", path, text);
    assert_string_equal(LP_RUN("duckdb", "-csv", "-noheader", "-c", script).out,
                        query(recording(), text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kanata_keeps_every_stage_time_of_a_recording),
        cmocka_unit_test(kanata_keeps_every_stage_time_of_other_tools),
        cmocka_unit_test(a_region_limits_the_pipeline_that_is_written),
        cmocka_unit_test(a_champsim_trace_has_the_branches_and_misses_of_its_recording),
        cmocka_unit_test(perfetto_slices_nest_and_there_is_one_for_each_flow),
        cmocka_unit_test(sqlite_and_csv_give_other_readers_the_same_answers),
        cmocka_unit_test(a_name_that_a_spreadsheet_would_run_stays_text),
        cmocka_unit_test(a_failed_export_says_why_and_keeps_the_earlier_file),
        cmocka_unit_test(parquet_gives_duckdb_the_same_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
