/* Flows with more registers, producers, accesses or micro-ops than one micro-op of ours has room
 * for. In each, a chain of multiplies runs through the one that is over, and bounds the cycles. */
#include "base/alloc.h"
#include "tests/tracer/traces.h"

enum { ROUNDS = 400, MULTIPLY_CYCLES = 3, CHAIN = 1 };
enum { ADD, MULTIPLY, LOAD, STORE };

#define DOMAIN(operand) \
    "[domain]\nname = wide\nwidth = 8\n[flow op]\nkind = instruction\n[values class]\nnames = " \
    "int_alu, int_mul, load, store\n" \
    "[event fetch]\nparameters = op, pc, class, micro_op\nrule = ALLOC op\nrole = fetch\n" \
    "[event accesses]\nparameters = op, class, address\nrule = LOOKUP op\nrole = detail\n" \
    "[event commit]\nparameters = op, complete\nrule = LOOKUP op\nrole = commit\n" \
    "[event free]\nparameters = op\nrule = FREE op\nrole = detail\n" \
    "[event reads]\nparameters = op, " operand "\nrule = LOOKUP op\nrole = detail\n"
#define WITH_REGISTERS \
    DOMAIN("source") "[event writes]\nparameters = op, dest\nrule = LOOKUP op\nrole = detail\n"

static uint64_t key, now;

static void start(const char *domain)
{
    key = now = 0;
    lp_test_trace(domain, (mtrace_options){0});
}

static void fetch(uint64_t pc, unsigned op_class, bool is_micro_op)
{
    MTRACE("fetch", now, ++key, 0x1000 + 4 * pc, op_class, is_micro_op);
}

static void commit(uint64_t cycles)
{
    now += cycles;
    MTRACE("commit", now, key, now);
}

static void finish(uint64_t cycles)
{
    commit(cycles);
    MTRACE("free", now, key);
}

/* What a round takes in the graph, on a machine that only latencies hold back. */
static double round_cycles(const char *recording)
{
    json_t *answer = LP_LONGPOLE_JSON("whatif", "-s", "none", "--format", "json", "--set",
                                      "edit=ideal_fetch,ideal_memory", "--set", "core.width=64",
                                      "--set", "units.int_alu=12", "--set", "units.int_mul=4",
                                      "--set", "latency.store_data=1", recording);
    return lp_test_number(answer, "scenarios.0.cycles") / ROUNDS;
}

static void a_chain_through_the_last_of_many_sources(LP_UNUSED_STATE)
{
    for (uint64_t idle = 4; idle <= 40; idle += 36) {
        start(WITH_REGISTERS);
        for (int round = 0; round < ROUNDS; round++) {
            fetch(0, MULTIPLY, false);
            for (uint64_t reg = 0; reg < idle; reg++) MTRACE("reads", now, key, 10 + reg);
            MTRACE("reads", now, key, CHAIN);
            MTRACE("writes", now, key, CHAIN);
            finish(MULTIPLY_CYCLES);
        }
        assert_near(round_cycles(lp_test_compile_trace()), MULTIPLY_CYCLES, 0.02);
    }
}

static void a_chain_through_the_last_of_many_results(LP_UNUSED_STATE)
{
    start(WITH_REGISTERS);
    for (int round = 0; round < ROUNDS; round++) {
        fetch(0, MULTIPLY, false);
        for (uint64_t reg = 10; reg < 16; reg++) MTRACE("writes", now, key, reg);
        MTRACE("reads", now, key, 15);
        finish(MULTIPLY_CYCLES);
        /* Writing its other results again leaves the chain as it is. */
        fetch(1, ADD, false);
        for (uint64_t reg = 10; reg < 15; reg++) MTRACE("writes", now, key, reg);
        finish(0);
    }
    const char *recording = lp_test_compile_trace();
    assert_near(round_cycles(recording), MULTIPLY_CYCLES, 0.02);
    assert_rows(recording,
                "SELECT count(*), min(target - source), max(target - source) FROM edges WHERE kind "
                "= 'dependence'",
                "399,2,2;");
}

/* Each round, adds make the multiply's other operands long before the chain's is ready. */
static void emit_busy_rounds(uint64_t adds, bool by_producer)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (uint64_t add = 0; add < adds; add++) {
            fetch(add, ADD, false);
            if (!by_producer) MTRACE("writes", now, key, 10 + add);
            MTRACE("commit", now, key, now > MULTIPLY_CYCLES ? now - 1 : now);
        }
        fetch(adds, MULTIPLY, false);
        for (uint64_t back = 1; back <= adds + (round > 0); back++)
            MTRACE("reads", now, key,
                   by_producer   ? key - back
                   : back > adds ? CHAIN
                                 : 10 + back - 1);
        if (!by_producer) MTRACE("writes", now, key, CHAIN);
        commit(MULTIPLY_CYCLES);
        for (uint64_t back = 1; back <= adds + (round > 0); back++) MTRACE("free", now, key - back);
    }
    MTRACE("free", now, key);
}

static void a_chain_through_the_oldest_of_many_producers(LP_UNUSED_STATE)
{
    for (int by_producer = 0; by_producer < 2; by_producer++) {
        for (uint64_t adds = 4; adds <= 14; adds += 10) {
            start(by_producer ? DOMAIN("producer:op") : WITH_REGISTERS);
            emit_busy_rounds(adds, by_producer);
            const char *recording = lp_test_compile_trace();
            assert_near(round_cycles(recording), MULTIPLY_CYCLES, 0.03);
            assert_rows(recording, "SELECT count(*) FROM edges WHERE kind = 'dependence'",
                        lp_test_format("%d;", (int)(ROUNDS * (adds + 1) - 1)));
        }
    }
}

static void more_producers_than_the_models_follow_get_a_warning(LP_UNUSED_STATE)
{
    start(WITH_REGISTERS);
    emit_busy_rounds(20, false);
    assert_contains(
        assert_exits(LP_LONGPOLE("whatif", "-s", "none", lp_test_compile_trace()), 0).err,
        "more than 16 others");
}

static void registers_past_the_last_name_make_no_chain(LP_UNUSED_STATE)
{
    start(WITH_REGISTERS);
    for (uint64_t reg = 0; reg < 255; reg++) {
        fetch(0, ADD, false);
        MTRACE("writes", now, key, 1000 + reg);
        finish(1);
    }
    /* The 256th number would have shared the name of the first. */
    for (int round = 0; round < ROUNDS; round++) {
        fetch(1, MULTIPLY, false);
        MTRACE("reads", now, key, 1000);
        MTRACE("writes", now, key, 2000);
        finish(1);
    }
    assert_rows(lp_test_compile_trace(),
                "SELECT DISTINCT source FROM edges WHERE kind = 'dependence'", "1;");
}

static void a_chain_through_an_instruction_of_many_micro_ops(LP_UNUSED_STATE)
{
    enum { MICRO_OPS = 150, INSTRUCTIONS = 8 };
    start(WITH_REGISTERS);
    for (int i = 0; i < INSTRUCTIONS * MICRO_OPS; i++) {
        fetch(0, MULTIPLY, i % MICRO_OPS != 0);
        MTRACE("reads", now, key, CHAIN);
        MTRACE("writes", now, key, CHAIN);
        finish(MULTIPLY_CYCLES);
    }
    const char *recording = lp_test_compile_trace();
    assert_near(round_cycles(recording) * ROUNDS, INSTRUCTIONS * MICRO_OPS * MULTIPLY_CYCLES, 0.02);
    assert_int_equal(
        lp_test_number(LP_LONGPOLE_JSON("info", "--format", "json", recording), "instructions"),
        INSTRUCTIONS);
}

/* As `add [counter], 1` is: its load waits for the store of the round before. */
static void a_chain_through_a_second_access(LP_UNUSED_STATE)
{
    enum { FORWARD_CYCLES = 5, STORE_CYCLES = 1 };
    start(WITH_REGISTERS);
    for (int round = 0; round < ROUNDS; round++) {
        fetch(0, LOAD, false);
        MTRACE("accesses", now, key, LOAD, 0x8000);
        MTRACE("accesses", now, key, STORE, 0x8000);
        finish(1);
    }
    assert_near(round_cycles(lp_test_compile_trace()), FORWARD_CYCLES + STORE_CYCLES, 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_through_the_last_of_many_sources),
        cmocka_unit_test(a_chain_through_the_last_of_many_results),
        cmocka_unit_test(a_chain_through_the_oldest_of_many_producers),
        cmocka_unit_test(more_producers_than_the_models_follow_get_a_warning),
        cmocka_unit_test(registers_past_the_last_name_make_no_chain),
        cmocka_unit_test(a_chain_through_an_instruction_of_many_micro_ops),
        cmocka_unit_test(a_chain_through_a_second_access),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
