/* Top-down analysis of what other simulators wrote. */
#include "longpole/microtracer.h"
#include "tests/engine/tma/analysis.h"

/* It gives no reasons for its stalls. */
static const char domain[] =
    "[domain]\nname = tiny\nwidth = 1\n"
    "[flow op]\nkind = instruction\n"
    "[event in]\nparameters = op, pc, mispredicted\nrule = ALLOC op\nrole = fetch\n"
    "[event enter]\nparameters = op, producer:op\nrule = LOOKUP op\nrole = dispatch\n"
    "[event go]\nparameters = op, port, complete\nrule = LOOKUP op\nrole = issue\n"
    "[event out]\nparameters = op\nrule = FREE op\nrole = commit\n"
    "[event kill]\nparameters = op\nrule = FREE op\nrole = squash\n";

typedef struct {
    uint64_t fetch, dispatch, issue, complete, end, producer;
    bool mispredicted, squashed;
} operation;

static const char *compile(const operation *operations, size_t count)
{
    const char *trace = lp_test_path("tiny.mtrace"), *path = lp_test_path("tiny.mfir");
    lp_error err;
    assert_ok(mtrace_start(&(mtrace_options){.domain_text = domain, .path = trace}, &err), &err);
    for (size_t i = 0; i < count; i++) {
        const operation *op = &operations[i];
        MTRACE("in", op->fetch, i + 1, 0x1000 + 4 * i, op->mispredicted);
        MTRACE("enter", op->dispatch, i + 1, op->producer);
        MTRACE("go", op->issue, i + 1, 0, op->complete);
    }
    for (size_t i = 0; i < count; i++)
        if (operations[i].squashed)
            MTRACE("kill", operations[i].end, i + 1);
        else
            MTRACE("out", operations[i].end, i + 1);
    assert_ok(mtrace_stop(&err), &err);
    assert_exits(LP_LONGPOLE("compile", "-o", path, trace), 0);
    return path;
}

/* One port, which a wrong path takes in cycle 5, when the older flow 2 is ready for it. */
static void a_domain_without_stalls_is_counted_as_on_paper(LP_UNUSED_STATE)
{
    static const operation run[] = {{0, 2, 3, 5, 6, 0, false, false},
                                    {1, 3, 6, 20, 21, 1, false, false},
                                    {2, 4, 7, 8, 22, 0, true, false},
                                    {3, 5, 5, 6, 8, 0, false, true},
                                    {10, 21, 22, 23, 24, 0, false, false}};
    analysis result = analyse(compile(run, LP_COUNT_OF(run)));
    const lp_tma *tma = result.tma;
    const uint64_t *counted = tma->slots.counted;
    assert_int_equal(tma->slots.total, 25);
    assert_int_equal(counted[LP_TMA_RETIRING], 4);
    assert_int_equal(counted[LP_TMA_BAD_SPECULATION], 1);
    assert_int_equal(counted[LP_TMA_OTHER_LATENCY], 2);               /* Cycles 0 and 1. */
    assert_int_equal(tma->moves[LP_TMA_FRONTEND][LP_MOVE_FETCH], 2);  /* 6 and 7. */
    assert_int_equal(tma->moves[LP_TMA_FRONTEND][LP_MOVE_REFILL], 4); /* 8 to 11. */
    assert_int_equal(counted[LP_TMA_UNRESOLVED], 2);
    assert_int_equal(counted[LP_TMA_MISPREDICT_RESTEERS], 4);
    assert_int_equal(counted[LP_TMA_CORE], 9); /* 12 to 20. */
    assert_int_equal(tma->moves[LP_TMA_PORTS][LP_MOVE_PORT], 1);
    assert_int_equal(counted[LP_TMA_END_OF_RUN], 3);
    assert_int_equal(tma->proximity.slots, 9);
    assert_near(tma->proximity.chance, (25 - 8) / 25.0, 1e-9);
    analysis_free(&result);
}

static void a_cycle_that_dispatches_too_much_spills_into_the_next(LP_UNUSED_STATE)
{
    static const operation run[] = {{0, 2, 3, 4, 5, 0, false, false},
                                    {0, 2, 4, 5, 6, 0, false, false}};
    analysis result = analyse(compile(run, LP_COUNT_OF(run)));
    const lp_names *assumptions = &result.tma->assumptions;
    assert_int_equal(result.tma->slots.counted[LP_TMA_RETIRING], 2);
    assert_contains(assumptions->texts.items[assumptions->texts.count - 1], "the next free slot");
    analysis_free(&result);
}

static void assert_log_is_analysed(const char *name)
{
    const char *path = lp_test_shared(name);
    analysis result = analyse(path);
    const lp_tma_slots *slots = &result.tma->slots;
    assert_int_equal(
        slots->instructions,
        lp_test_number(LP_LONGPOLE_JSON("info", "--format", "json", path), "instructions"));
    assert_true(slots->counted[LP_TMA_BAD_SPECULATION] > 0);
    assert_true(slots->reattributed[LP_TMA_FRONTEND] < slots->counted[LP_TMA_FRONTEND]);
    assert_contains(result.tma->assumptions.texts.items[0], "no reasons for stalls");
    analysis_free(&result);
}

static void an_o3pipeview_log_is_analysed(LP_UNUSED_STATE)
{
    assert_log_is_analysed("traces/gem5.o3pipeview.xz");
}

static void a_kanata_log_is_analysed(LP_UNUSED_STATE)
{
    assert_log_is_analysed("traces/rsd.kanata.gz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_domain_without_stalls_is_counted_as_on_paper),
        cmocka_unit_test(a_cycle_that_dispatches_too_much_spills_into_the_next),
        cmocka_unit_test(an_o3pipeview_log_is_analysed),
        cmocka_unit_test(a_kanata_log_is_analysed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
