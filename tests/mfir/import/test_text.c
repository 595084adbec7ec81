/* What every text format must stand: noise between records, cuts and damage. */
#include "mfir/input.h"
#include "mfir/timed/proofs.h"
#include "tests/mfir/import/imported.h"
#include <string.h>

#define SAMPLES LP_SOURCE_DIR "/tests/mfir/import/samples/"

static const struct {
    const char *path, *format;
    unsigned instructions;
    const char *number; /* Its first occurrence is damaged, */
    int line;           /* and is on this line. */
} samples[] = {
    {LP_SOURCE_DIR "/tests/mfir/samples/flows-1.calipers", "calipers", 9, "0x1004", 5},
    {SAMPLES "store.o3pipeview", "o3pipeview", 4, "191500", 10},
    {SAMPLES "loop.gem5-exec", "gem5-exec", 10, "0x10434", 2},
    {SAMPLES "replay.kanata", "kanata", 3, "10\n", 2},
};

static const char *describe(const lp_imported *trace)
{
    lp_text text = {0};
    for (size_t i = 0; i < trace->flows.count; i++)
        lp_text_printf(&text, "%llx %s %d\n", (unsigned long long)lp_test_flow(trace, i)->pc,
                       lp_test_flow(trace, i)->text, trace->flows.flags[i]);
    for (size_t i = 0; i < trace->flows.access_count; i++)
        lp_text_printf(&text, "%llx\n", (unsigned long long)trace->flows.addresses[i]);
    return lp_test_keep(lp_text_take(&text));
}

static const char *rewrite(const char *start, const char *text, const char *line_end)
{
    lp_text out = {0};
    lp_text_add(&out, start);
    for (; *text; text++)
        lp_text_add_bytes(&out, *text == '\n' ? line_end : text,
                          *text == '\n' ? strlen(line_end) : 1);
    return lp_test_keep(lp_text_take(&out));
}

static void noise_changes_nothing(LP_UNUSED_STATE)
{
    const char *const noises[][2] = {
        {"", "\r\n"},
        {"\xef\xbb\xbf", "\n\n \n"},
        {"gem5 Simulator System.  https://www.gem5.org\nI\tam a banner\ninfo: Entering event queue "
         "@ 0.\n",
         "\n"},
        {"", "\n   1500: system.cpu.dcache: access for ReadReq [400:43f] hit\n"
             "   1500: system.cpu: T0 : syscall write called w/arguments 1,2,3\nHello world!\n"}};
    for (size_t i = 0; i < LP_COUNT_OF(samples); i++) {
        const char *text = lp_test_read(samples[i].path, NULL);
        const lp_imported *trace = lp_test_import(text);
        assert_string_equal(trace->source->facts.format, samples[i].format);
        assert_int_equal(trace->instructions, samples[i].instructions);
        const char *clean = describe(trace);
        for (size_t j = 0; j < LP_COUNT_OF(noises); j++) {
            trace = lp_test_import(rewrite(noises[j][0], text, noises[j][1]));
            assert_string_equal(describe(trace), clean);
            assert_string_equal(trace->warning, "");
        }
    }
}

static void odd_encodings_are_named(LP_UNUSED_STATE)
{
    const char *text = rewrite("", lp_test_read(samples[0].path, NULL), "\r");
    assert_contains(lp_test_try_import(text, strlen(text))->err.message, "carriage return");
    assert_contains(lp_test_try_import("\xff\xfe@\0I\0 \0", 8)->err.message, "UTF-16");
}

static void a_cut_anywhere_in_the_last_line_warns_and_keeps_the_rest(LP_UNUSED_STATE)
{
    for (size_t i = 0; i < LP_COUNT_OF(samples); i++) {
        size_t size;
        const char *text = lp_test_read(samples[i].path, &size);
        for (size--; text[size - 1] != '\n'; size--) {
            const lp_imported *trace = lp_test_try_import(text, size);
            assert_ok(trace->status, &trace->err);
            assert_in_range(trace->instructions, samples[i].instructions - 1,
                            samples[i].instructions);
            assert_contains(trace->warning, "cut short");
        }
    }
}

static void damage_gets_its_line(LP_UNUSED_STATE)
{
    const char damages[] = {'#', '\0'};
    for (size_t i = 0; i < LP_COUNT_OF(samples) * sizeof damages; i++) {
        size_t size;
        const size_t sample = i / sizeof damages;
        char *text = lp_test_keep(lp_strdup(lp_test_read(samples[sample].path, &size)));
        strstr(text, samples[sample].number)[strlen(samples[sample].number) - 2] =
            damages[i % sizeof damages];
        const lp_imported *trace = lp_test_try_import(text, size);
        assert_int_equal(trace->status, LP_BAD_INPUT);
        assert_contains(trace->err.message, lp_test_format("trace:%d:", samples[sample].line));
    }
}

/* Through the timed layer and its proofs too. The sanitizers see what the assertions cannot. */
static void a_garbled_trace_is_read_or_refused_by_name(LP_UNUSED_STATE)
{
    static const char alphabet[] = "0019\t\n :.-+@x=";
    uint64_t seed = 7;
    for (size_t round = 0; round < 240; round++) {
        size_t size;
        char *text = lp_test_keep(
            lp_strdup(lp_test_read(samples[round % LP_COUNT_OF(samples)].path, &size)));
        for (size_t i = 0; i <= round % 3; i++) {
            const uint64_t draw = lp_test_random(&seed);
            text[draw % size] = alphabet[(draw >> 32) % strlen(alphabet)];
        }
        lp_error err;
        lp_mfir_file *file = NULL;
        lp_timed_proofs proofs;
        if (lp_input_open_file(&(lp_input){.path = lp_test_write("garbled", text)}, &file, &err) !=
            LP_OK)
            assert_contains(err.message, "garbled");
        else if (lp_mfir_find_table(file, "events"))
            assert_ok(lp_timed_prove(file, &proofs, &err), &err);
        lp_mfir_close(file);
    }
}

static void calipers_keeps_its_costs_and_the_reads_of_compressed_instructions(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(lp_test_read(samples[0].path, NULL));
    assert_int_equal(trace->flows.fetch_cycles[0], 5000 / 500);
    assert_int_equal(trace->flows.access_cycles[0], 21000 / 500);
    assert_int_equal(trace->flows.addresses[2], 0x7fffffffffffe000);
    assert_int_equal(trace->flows.flags[3], LP_FLOW_TAKEN);
    assert_int_equal(trace->flows.flags[7], LP_FLOW_MISPREDICTED);
    assert_true(lp_test_feeds(trace, 1, 5));
    assert_false(lp_test_feeds(trace, 0, 2));
    assert_true(lp_test_feeds(lp_test_import("@I 0x10 c_mv a5, a0\n@I 0x12 c_jr a5\n"), 0, 1));
}

static void kanata_keeps_replays_stalls_and_wake_ups(LP_UNUSED_STATE)
{
    const char *path = SAMPLES "replay.kanata";
    assert_string_equal(
        lp_test_query(path, "select name, cycle from events where flow = 2 order by 2, 1"),
        "F,10\nstl,11\nX,13\nstl end,13\nX,14\nretire,15\n");
    assert_string_equal(
        lp_test_query(path, "select issued, mispredicted, (select source from edges where kind = "
                            "'dependence') from flows where id = 2"),
        "14,1,1\n");
    const lp_imported *trace = lp_test_import(lp_test_read(path, NULL));
    assert_string_equal(lp_test_flow(trace, 0)->text, "first");
    assert_true(lp_test_feeds(trace, 0, 1));
    assert_int_equal(trace->flows.flags[2], LP_FLOW_WRONG_PATH);
}

static void kanata_from_verilog_has_padded_numbers(LP_UNUSED_STATE)
{
    const char *path = lp_test_write("verilog.kanata", "Kanata\t0004\nC=\t1\n"
                                                       "I\t      0\t      0\t    0\n"
                                                       "S\t      0\t    0\tF\n"
                                                       "L\t      0\t    0\tPC 00000400\n"
                                                       "C\t    1\n"
                                                       "S\t      0\t    0\t  D\n"
                                                       "C\t    2\n"
                                                       "S\t      0\t    0\tE\n"
                                                       "C\t    1\n"
                                                       "R\t      0\t      0\t    0\n");
    assert_string_equal(
        lp_test_query(path, "select pc = 1024, fetched, decoded, issued, committed from flows"),
        "1,1,2,4,5\n");
}

static void kanata_may_step_back_to_date_a_stage_but_not_an_instruction(LP_UNUSED_STATE)
{
    const char *start = "Kanata\t0004\nC\t10\n"
                        "I\t0\t0\t0\nL\t0\t0\t[00020]80000000 (00000297): auipc t0, 0x0\n"
                        "C\t-3\nS\t0\t0\tIF\nC\t3\nS\t0\t0\tDEC\n"
                        "I\t1\t0\t0\nL\t1\t0\t[00020]80000004 (0002a503): lw a0, 0(t0)\n";
    const char *text = lp_test_format("%sC\t2\nR\t0\t0\t0\nR\t1\t1\t0\n", start);
    assert_string_equal(lp_test_query(lp_test_write("back.kanata", text),
                                      "select fetched, decoded, committed, class from flows"),
                        "7,10,12,int_alu\n,,12,load\n");
    const lp_imported *trace = lp_test_import(text);
    assert_int_equal(lp_test_flow(trace, 1)->pc, 0x80000004);
    assert_true(lp_test_feeds(trace, 0, 1));
    text = lp_test_format("%sC\t-2\nR\t0\t0\t0\n", start);
    assert_contains(lp_test_try_import(text, strlen(text))->err.message, "trace:12: time has gone");
}

static void a_misprediction_with_no_wrong_path_survives_kanata(LP_UNUSED_STATE)
{
    const char *timed = lp_test_path("timed.mfir"), *log = lp_test_path("timed.kanata");
    const char *query = "select pc from flows where mispredicted";
    assert_exits(
        LP_LONGPOLE("record", "--set", "branch.predictor=recorded", "-o", timed, samples[0].path),
        0);
    assert_exits(LP_LONGPOLE("export", "--to", "kanata", "-o", log, timed), 0);
    assert_string_not_equal(lp_test_query(timed, query), "");
    assert_string_equal(lp_test_query(log, query), lp_test_query(timed, query));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_changes_nothing),
        cmocka_unit_test(odd_encodings_are_named),
        cmocka_unit_test(a_cut_anywhere_in_the_last_line_warns_and_keeps_the_rest),
        cmocka_unit_test(damage_gets_its_line),
        cmocka_unit_test(a_garbled_trace_is_read_or_refused_by_name),
        cmocka_unit_test(calipers_keeps_its_costs_and_the_reads_of_compressed_instructions),
        cmocka_unit_test(kanata_keeps_replays_stalls_and_wake_ups),
        cmocka_unit_test(kanata_from_verilog_has_padded_numbers),
        cmocka_unit_test(kanata_may_step_back_to_date_a_stage_but_not_an_instruction),
        cmocka_unit_test(a_misprediction_with_no_wrong_path_survives_kanata),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
