/* Pipeline logs as cores other than gem5 and RSD write them, after those cores' sources. */
#include "tests/mfir/import/imported.h"
#include <string.h>

#define STAGES "select fetched, decoded, dispatched, issued, completed, committed from flows"

static const char *query(const char *text, const char *sql)
{
    return lp_test_query(lp_test_write("log", text), sql);
}

/* One instruction, with a stage in each cycle. */
static const char *kanata_with(const char *const *stages)
{
    const char *text = "Kanata\t0004\nC=\t0\nI\t0\t0\t0\nL\t0\t0\t1000: add a0, a0, a1\n";
    for (; *stages; stages++) text = lp_test_format("%sS\t0\t0\t%s\nC\t1\n", text, *stages);
    return lp_test_format("%sR\t0\t0\t0\n", text);
}

static void kanatas_stages_go_by_many_names(LP_UNUSED_STATE)
{
    const char *const *const cores[] = {
        LP_WORDS("F", "D", "Ds", "IX", "Cm"), LP_WORDS("IF1", "DEC0", "DSP", "EX1", "WRB"),
        LP_WORDS("Fetch_Stage", "Decode", "Dispatch", "Execute", "Write Back"),
        LP_WORDS("fe", "id", "rs", "Xm", "Commit")};
    for (size_t i = 0; i < LP_COUNT_OF(cores); i++)
        assert_string_equal(query(kanata_with(cores[i]), STAGES), "0,1,2,3,4,5\n");
    /* The first part of a stage starts it, and the likelier name wins. */
    assert_string_equal(
        query(kanata_with(LP_WORDS("F1", "F2", "Is", "X1", "X2", "Wb", "Commit")), STAGES),
        "0,,,3,5,7\n");
}

static void each_unit_may_have_its_own_stage(LP_UNUSED_STATE)
{
    assert_string_equal(query("Kanata\t0004\nI\t0\t0\t0\nI\t1\t1\t0\nC\t2\nS\t0\t0\tLSU\nC\t1\nS\t1"
                              "\t0\tALU\nC\t1\nR\t0\t0\t0\nR\t1\t1\t0\n",
                              "select issued from flows"),
                        "2\n3\n");
}

static void a_user_can_say_what_a_stage_is(LP_UNUSED_STATE)
{
    const char *path = lp_test_write("log", kanata_with(LP_WORDS("F", "E", "Go", "Fin")));
    const lp_test_result named = LP_LONGPOLE("sql", "--format", "csv", "--from",
                                             "kanata:E=decode,Go=issue,Fin=complete", path, STAGES);
    assert_contains(assert_exits(named, 0).out, "\n0,1,,2,3,4\n");
    assert_contains(assert_exits(LP_LONGPOLE("info", "--from", "kanata:Go=soon", path), 2).err,
                    "NAME=MOMENT");
    assert_contains(assert_exits(LP_LONGPOLE("info", "--from", "champsim:Go=issue", path), 2).err,
                    "no stages");
    assert_contains(lp_test_import(kanata_with(LP_WORDS("F", "Go", "Fin")))->warning,
                    "none of the stages Go, Fin");
}

static void kanata_may_have_blanks_for_tabs(LP_UNUSED_STATE)
{
    static const char *const logs[] = {
        "Kanata 0004\nC=   7\nI 0 0 0\nL 0 0 00001000:lw  a0, 0(a1)\nS 0 0 F\nC   2\nS 0 0 X\nI 1 "
        "1 0\nL 1 0 00001004:add a2, a0, a0\n"
        "Error 404 in the program's own output\nC   1\nR 0 0 0\nR 1 1 0\n",
        "Kanata 0004\nC=7\nI\t0\t0\t0\nL\t0\t0\t00001000: lw a0, 0(a1)\nS\t0\t0\tF\nC \t2\nS\t0 "
        "0\tX\nI\t1\t1\t0\nL\t1\t0\t00001004: add a2, a0, a0\n"
        "C\t1\nR\t0\t0\t0\nR\t1\t1\t0\n"};
    for (size_t i = 0; i < LP_COUNT_OF(logs); i++) {
        assert_string_equal(
            query(logs[i],
                  "select pc = 4096, fetched, issued, committed, class from flows limit 1"),
            "1,7,9,10,load\n");
        assert_true(lp_test_feeds(lp_test_import(logs[i]), 0, 1));
    }
}

static void every_wake_up_is_kept(LP_UNUSED_STATE)
{
    enum { PRODUCERS = 12 };
    lp_text log = {0};
    lp_text_add(&log, "Kanata\t0004\n");
    for (int i = 0; i <= PRODUCERS; i++)
        lp_text_printf(&log, "I\t%d\t0\t0\nL\t%d\t0\t%x: op\nS\t%d\t0\tX\n", i, i, 0x1000 + 4 * i,
                       i);
    for (int i = 0; i < PRODUCERS; i++) lp_text_printf(&log, "W\t%d\t%d\t0\n", PRODUCERS, i);
    for (int i = 0; i <= PRODUCERS; i++) lp_text_printf(&log, "C\t1\nR\t%d\t0\t0\n", i);
    const char *text = lp_test_keep(lp_text_take(&log));
    assert_string_equal(
        query(text, "select count(distinct source) from edges where kind = 'dependence'"), "12\n");
    const lp_imported *trace = lp_test_import(text);
    for (size_t i = 0; i < PRODUCERS; i++) assert_true(lp_test_feeds(trace, i, PRODUCERS));
}

static void o3pipeview_may_be_padded_and_lack_stages(LP_UNUSED_STATE)
{
    const char *log =
        "O3PipeView:fetch:      1000:0x0000000080000000:0:         0:lw a0, 0(a1)\n"
        "O3PipeView: decode :   2000\nO3PipeView:execute:    4000\nO3PipeView:writeback: "
        "5000:port0\n"
        "O3PipeView:commit:     6000:store: 0\n"
        "O3PipeView:fetch: 2000: 0x80000004: 0: 1: beq a0, a2, "
        "16\nO3PipeView:execute:5000\nO3PipeView:commit:7000:store:\n"
        "O3PipeView:fetch:3000:0x80000008:0:2:add a0, a0, a0\nO3PipeView:decode:4000\n"
        "O3PipeView:fetch:8000:0x80000014:0:3:add a0, a0, a0\nO3PipeView:commit:9000\n";
    assert_string_equal(query(log, STAGES), "1,2,,4,5,6\n2,,,5,,7\n3,4,,,,\n8,,,,,9\n");
    const lp_imported *trace = lp_test_import(log);
    assert_int_equal(trace->instructions, 3);
    assert_int_equal(trace->flows.flags[2], LP_FLOW_WRONG_PATH);
    assert_string_equal(trace->warning, "");
}

static void a_missing_line_is_damage_where_zeros_are_written(LP_UNUSED_STATE)
{
    const char *log =
        "O3PipeView:fetch:1000:0x10:0:1:nop\nO3PipeView:issue:0\nO3PipeView:retire:0\n"
        "O3PipeView:fetch:2000:0x10:0:2:nop\nO3PipeView:issue:3000\nO3PipeView:fetch:3000:0x14:0:3:"
        "nop\n";
    assert_contains(lp_test_try_import(log, strlen(log))->err.message,
                    "trace:6: a retire line should come here");
    log = "O3PipeView:fetch:1000:0x10:0:1:nop\nO3PipeView:bye:2000\nO3PipeView:fetch:2000:0x14:0:2:"
          "nop\nO3PipeView:bye:3000\n";
    assert_contains(lp_test_try_import(log, strlen(log))->err.message, "NAME=commit");
    assert_int_equal(
        lp_test_number(LP_LONGPOLE_JSON("info", "--format", "json", "--from",
                                        "o3pipeview:bye=commit", lp_test_write("log", log)),
                       "instructions"),
        2);
}

static void boom_writes_each_line_as_it_happens(LP_UNUSED_STATE)
{
    const char *log =
        "         6; O3PipeView:retire:   1000:store: 0\n"
        "         7; O3PipeView:fetch:   1000:0x0080000000:0:         7:lw a0, 0(a1)\n"
        "         8; O3PipeView:fetch:   1000:0x0080000004:0:         8:beq a0, a2, 16\n"
        "         7; O3PipeView:decode:   2000\n"
        "         9; O3PipeView:fetch:   2000:0x0080000008:0:         9:add a0, a0, a0\n"
        "         7; O3PipeView:decode:   3000\n         7; O3PipeView:issue:   4000\n"
        "         7; O3PipeView:complete:   5000\n         8; O3PipeView:issue:   5000\n"
        "        10; O3PipeView:fetch:   7000:0x0080000014:0:        10:add a1, a1, a1\n"
        "        11; O3PipeView:fetch:   7000:0x0080000018:0:        11:add a2, a2, a2\n"
        "         7; O3PipeView:retire:   7000:store: 0\n         8; O3PipeView:retire:   "
        "7000:store: 0\n"
        "        10; O3PipeView:retire:   9000:store: 0\n";
    assert_string_equal(query(log, STAGES), "1,2,,4,5,7\n1,,,5,,7\n2,,,,,\n7,,,,,9\n7,,,,,\n");
    assert_string_equal(query(log, "select id from flows where wrong_path"), "3\n");
}

static const char *o3_record(unsigned number, const char *text)
{
    return lp_test_format(
        "O3PipeView:fetch:%u:0x%x:0:%u:%s\nO3PipeView:complete:%u\nO3PipeView:retire:%u\n",
        1000 * number, 4096 + 4 * number, number, text, 1000 * number + 1000, 1000 * number + 2000);
}

static void no_register_of_a_long_list_is_lost(LP_UNUSED_STATE)
{
    const char *log = "";
    for (unsigned reg = 0; reg < 4; reg++)
        log = lp_test_format("%s%s", log,
                             o3_record(1 + reg, lp_test_format("ldr q%u, [x1, #16]", reg)));
    log = lp_test_format(
        "%s%s%s%s%s", log, o3_record(5, "add x2, x2, #1"), o3_record(6, "st4 {v0.4s-v3.4s}, [x2]"),
        o3_record(7, "udot v3.4s, v8.16b, v9.16b"), o3_record(8, "mov v2.s[1], w5"));
    const lp_imported *trace = lp_test_import(log);
    for (size_t producer = 0; producer < 5; producer++)
        assert_true(lp_test_feeds(trace, producer, 5));
    assert_true(lp_test_feeds(trace, 3, 6));
    assert_true(lp_test_feeds(trace, 2, 7));
    assert_string_equal(
        query(log, "select count(*) from edges where kind = 'dependence' and target = 6"), "5\n");
}

/* A converted machine's latency.int_div is that of the whole loop. */
static void the_steps_of_an_x86_divide_are_not_whole_divides(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        "500: system.cpu: T0 : 0x401000    : div rcx\n"
        "500: system.cpu: T0 : 0x401000. 0 :   DIV_R : div1   rdx, rcx : IntDiv :  D=0x0\n"
        "500: system.cpu: T0 : 0x401000. 1 :   DIV_R : div2i   t1, rax, 0x40 : IntDiv :  D=0x0\n");
    assert_int_equal(lp_test_flow(trace, 0)->uop_count, 2);
    for (int i = 0; i < 2; i++)
        assert_int_equal(lp_test_flow(trace, 0)->uops[i].op_class, LP_OP_INT_ALU);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kanatas_stages_go_by_many_names),
        cmocka_unit_test(each_unit_may_have_its_own_stage),
        cmocka_unit_test(a_user_can_say_what_a_stage_is),
        cmocka_unit_test(kanata_may_have_blanks_for_tabs),
        cmocka_unit_test(every_wake_up_is_kept),
        cmocka_unit_test(o3pipeview_may_be_padded_and_lack_stages),
        cmocka_unit_test(a_missing_line_is_damage_where_zeros_are_written),
        cmocka_unit_test(boom_writes_each_line_as_it_happens),
        cmocka_unit_test(no_register_of_a_long_list_is_lost),
        cmocka_unit_test(the_steps_of_an_x86_divide_are_not_whole_divides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
