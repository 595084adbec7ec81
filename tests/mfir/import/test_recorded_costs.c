/* Traces that hold times but no addresses: what their loads and fetches cost, and the baseline
 * beside their own cycles. The traces are written here, so their times are known. */
#include "base/text.h"
#include "tests/mfir/import/imported.h"
#include <string.h>

enum { TICKS = 500, START = 100, HOPS = 40, MISS = 200, COMMIT = 2 };

typedef struct {
    lp_text text;
    int count;
} o3_trace;

/* As gem5 does, it marks every operation complete a cycle after its issue. */
static void add(o3_trace *trace, const char *text, int fetch, int issue, int retire)
{
    const int cycles[] = {fetch + 1, fetch + 2, fetch + 3, issue, issue + 1};
    static const char *const stages[] = {"decode", "rename", "dispatch", "issue", "complete"};
    trace->count++;
    lp_text_printf(&trace->text, "O3PipeView:fetch:%d:0x%08x:0:%d:%s\n", (START + fetch) * TICKS,
                   0x1000 + 4 * trace->count, trace->count, text);
    for (size_t i = 0; i < LP_COUNT_OF(stages); i++)
        lp_text_printf(&trace->text, "O3PipeView:%s:%d\n", stages[i], (START + cycles[i]) * TICKS);
    lp_text_printf(&trace->text, "O3PipeView:retire:%d:store:0\n", (START + retire) * TICKS);
}

static const lp_batch *flows_of(o3_trace *trace)
{
    return &lp_test_import(lp_test_keep(trace->text.bytes))->flows;
}

static void a_load_takes_until_the_first_wait_that_it_ended(LP_UNUSED_STATE)
{
    o3_trace trace = {0};
    add(&trace, "addi a2, a2, 1", 0, 3, 4 + COMMIT);
    add(&trace, "ld a0, 0(a1)", 0, 4, 304 + COMMIT); /* Only commit waits for it. */
    add(&trace, "ld a3, 0(a1)", 0, 5, 307);          /* Behind that, a consumer does. */
    add(&trace, "addi a4, a3, 1", 0, 55, 307);
    add(&trace, "ld a5, 0(a1)", 1, 6, 307); /* Its consumer waits for the first load too, */
    add(&trace, "addi a6, a0, 1", 1, 304, 308);
    add(&trace, "add a7, a5, a6", 1, 305, 308); /* and so says nothing of it. */
    const lp_batch *flows = flows_of(&trace);
    assert_int_equal(flows->access_count, 3);
    assert_int_equal(flows->access_cycles[0], 304 - 4);
    assert_int_equal(flows->access_cycles[1], 55 - 5);
    assert_int_equal(flows->access_cycles[2], 0);
}

static void a_gap_in_fetch_is_a_miss_only_if_decode_ran_dry(LP_UNUSED_STATE)
{
    o3_trace trace = {0};
    add(&trace, "addi a0, a0, 1", 0, 3, 6);
    add(&trace, "addi a1, a1, 1", 3, 6, 9);
    add(&trace, "addi a2, a2, 1", 44, 47, 50);
    lp_text_printf(&trace.text,
                   "O3PipeView:fetch:%d:0x00001010:0:%d:addi a3, a3, 1\nO3PipeView:decode:%d\n"
                   "O3PipeView:retire:%d:store:0\n",
                   (START + 45) * TICKS, ++trace.count, (START + 95) * TICKS, (START + 99) * TICKS);
    add(&trace, "addi a4, a4, 1", 94, 97, 100);
    const lp_batch *flows = flows_of(&trace);
    const uint16_t expected[] = {0, 0, 44 - 3 - 1, 0, 0};
    assert_int_equal(flows->count, LP_COUNT_OF(expected));
    assert_memory_equal(flows->fetch_cycles, expected, sizeof expected);
}

/* Each load of the first gives the next its address. Those of the second are independent, and come
 * one at a time only because that core has room for no more. */
static const char *write_loads(const char *name, bool is_chase)
{
    o3_trace trace = {0};
    add(&trace, "addi a2, a2, 1", 0, 3, 4 + COMMIT);
    for (int hop = 0; hop < HOPS; hop++)
        add(&trace, is_chase ? "ld a0, 0(a0)" : "ld a0, 0(a1)", hop, 50 + hop * MISS,
            50 + (hop + 1) * MISS + COMMIT);
    return lp_test_write(name, lp_test_keep(trace.text.bytes));
}

static void a_chase_takes_its_recorded_cycles_and_a_region_its_part(LP_UNUSED_STATE)
{
    const char *chase = write_loads("chase.o3", true), *copy = lp_test_path("chase.mfir");
    const char *hits = lp_test_write("hits.ini", "[scenario hits]\nedit = ideal_memory\n");
    const int cycles = 50 + HOPS * MISS + COMMIT + 1;
    assert_exits(LP_LONGPOLE("export", "--to", "mfir", "-o", copy, chase), 0);
    for (const char *const *input = LP_WORDS(chase, copy); *input; input++) {
        json_t *answers = LP_LONGPOLE_JSON("whatif", "-s", hits, "--format", "json", *input);
        assert_int_equal(lp_test_number(answers, "recorded_cycles"), cycles);
        assert_near(lp_test_number(answers, "scenarios.0.cycles"), cycles, 0.01);
        assert_true(lp_test_number(answers, "scenarios.1.speedup") > 20);
    }
    assert_true(lp_test_number(LP_LONGPOLE_JSON("sim", "--format", "json", chase), "cycles") >
                HOPS * MISS);
    assert_contains(assert_exits(LP_LONGPOLE("whatif", chase), 0).out, "took 8,053 cycles");
    for (const char *const *input = LP_WORDS(chase, copy); *input; input++) {
        json_t *part =
            LP_LONGPOLE_JSON("whatif", "--skip", "11", "--count", "7", "--format", "json", *input);
        assert_int_equal(lp_test_number(part, "recorded_cycles"), 7 * MISS);
    }
    const char *rest = lp_test_path("rest.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "--skip", "11", "-o", rest, copy), 0);
    json_t *of_rest = LP_LONGPOLE_JSON("whatif", "--count", "7", "--format", "json", rest);
    assert_int_equal(lp_test_number(of_rest, "recorded_cycles"), 7 * MISS);
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", chase);
    assert_true(lp_test_number(why, "critical_path.memory") >= HOPS * MISS);
}

static void a_baseline_far_from_the_trace_answers_nothing_unless_told_to(LP_UNUSED_STATE)
{
    const char *loads = write_loads("loads.o3", false);
    json_t *answers = LP_LONGPOLE_JSON("whatif", "--format", "json", loads);
    assert_contains(lp_test_string(answers, "scenarios.1.unanswerable"), "far from the recorded");
    assert_contains(lp_test_string(answers, "warnings.0"), "--any-baseline");
    json_t *const answered[] = {
        LP_LONGPOLE_JSON("whatif", "--any-baseline", "--format", "json", loads),
        LP_LONGPOLE_JSON("whatif", "--set", "core.lq=1", "--format", "json", loads)};
    for (size_t i = 0; i < LP_COUNT_OF(answered); i++)
        assert_true(lp_test_number(answered[i], "scenarios.1.speedup") > 0);

    const char *stored = lp_test_path("stored.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "-o", stored, loads), 0);
    answers = LP_LONGPOLE_JSON("whatif", "--count", "30", "--format", "json", stored);
    assert_contains(lp_test_string(answers, "scenarios.1.unanswerable"), "far from the recorded");

    const char *suite = lp_test_write("suite.ini", "[workload loads]\ntraces = loads.o3\n");
    answers = LP_LONGPOLE_JSON("campaign", "--format", "json", suite);
    assert_int_equal(lp_test_number(answers, "scenarios.1.workloads"), 0);
    answers = LP_LONGPOLE_JSON("campaign", "--any-baseline", "--format", "json", suite);
    assert_int_equal(lp_test_number(answers, "scenarios.1.workloads"), 1);

    /* A recording names its machine, so whoever asks for another means it. */
    const char *timed = lp_test_path("timed.mfir");
    assert_exits(LP_LONGPOLE("record", "--set", "core.lq=1", "-o", timed, loads), 0);
    answers = LP_LONGPOLE_JSON("whatif", "-c", "golden-cove", "--format", "json", timed);
    assert_int_equal(lp_test_number(answers, "recorded_cycles"),
                     lp_test_number(LP_LONGPOLE_JSON("tma", "--format", "json", timed), "cycles"));
    assert_true(lp_test_number(answers, "scenarios.1.speedup") > 0);
    answers = LP_LONGPOLE_JSON("whatif", "--count", "30", "--format", "json", timed);
    assert_null(json_object_get(answers, "recorded_cycles"));
}

/* Its add is three cycles from issue to completion, of which two are stages of the pipeline. */
static void a_kanata_load_takes_what_it_took_beyond_an_add(LP_UNUSED_STATE)
{
    const lp_batch *flows =
        &lp_test_import(
             "Kanata\t0004\nC=\t0\n"
             "I\t0\t0\t0\nL\t0\t0\t00001000: addi a0, a0, 1\nS\t0\t0\tIs\n"
             "I\t1\t1\t0\nL\t1\t0\t00001004: ld a1, 0(a2)\nS\t1\t0\tIs\n"
             "C\t3\nS\t0\t0\tWb\nC\t1\nR\t0\t0\t0\nC\t28\nS\t1\t0\tWb\nC\t1\nR\t1\t1\t0\n")
             ->flows;
    assert_int_equal(flows->access_cycles[0], 32 - 2);
}

static void gem5s_own_traces_take_gem5s_cycles(LP_UNUSED_STATE)
{
    const char *machine = lp_test_shared("reference/gem5/configs/baseline.ini");
    const char *hash = lp_test_shared("reference/gem5/traces/hash.o3pipeview.xz");
    const char *row = strstr(lp_test_read(lp_test_shared("reference/gem5/traces/cycles.csv"), NULL),
                             "\nhash,baseline,");
    assert_non_null(row);
    const double cycles = strtod(strchr(row + strlen("\nhash,baseline,"), ',') + 1, NULL);
    json_t *answers =
        LP_LONGPOLE_JSON("whatif", "-c", machine, "-s", "none", "--format", "json", hash);
    assert_near(lp_test_number(answers, "scenarios.0.cycles"), cycles, 0.05);
    json_t *why = LP_LONGPOLE_JSON("why", "-c", machine, "--format", "json", hash);
    assert_string_equal(lp_test_string(why, "findings.0.kind"), "cache_miss");
    assert_contains(lp_test_string(why, "findings.0.instruction"), "c_ld");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_takes_until_the_first_wait_that_it_ended),
        cmocka_unit_test(a_gap_in_fetch_is_a_miss_only_if_decode_ran_dry),
        cmocka_unit_test(a_chase_takes_its_recorded_cycles_and_a_region_its_part),
        cmocka_unit_test(a_baseline_far_from_the_trace_answers_nothing_unless_told_to),
        cmocka_unit_test(a_kanata_load_takes_what_it_took_beyond_an_add),
        cmocka_unit_test(gem5s_own_traces_take_gem5s_cycles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
