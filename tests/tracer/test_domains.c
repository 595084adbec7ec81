/* whatif, tma and why on recordings in the domains for gem5 and ChampSim. The events come from a
 * core small enough to be worked out on paper, which runs: load p = *p; add; branch back. */
#include "base/alloc.h"
#include "mfir/compiler/compiler.h"
#include "tests/tracer/traces.h"
#include <inttypes.h>

#define NONE MTRACE_NONE
enum { ROUNDS = 300, MISS_CYCLES = 200, WIDTH = 4, DEPTH = 3, PENALTY = 5, WRONG_PATH = 2 };
enum { MISPREDICTS_EVERY = 10, POINTER = 7, SUM = 8, CONDITIONAL = 1 };
typedef enum { LOAD, ADD, BRANCH } operation;

typedef struct {
    uint64_t key, pc, address;
    operation operation;
    bool mispredicted, squashed;
    uint64_t fetch, dispatch, issue, complete, end;
} instruction;

static void emit_gem5(const instruction *i)
{
    static const uint64_t classes[] = {[LOAD] = 9, [ADD] = 1, [BRANCH] = 11};
    bool is_branch = i->operation == BRANCH;
    MTRACE("fetch", i->fetch, i->key, i->pc, 4, classes[i->operation], is_branch * CONDITIONAL, 0);
    MTRACE("reads", i->fetch, i->key, is_branch ? SUM : POINTER);
    if (!is_branch) MTRACE("writes", i->fetch, i->key, i->operation == LOAD ? POINTER : SUM);
    MTRACE("decode", i->fetch + 1, i->key);
    MTRACE("rename", i->fetch + 2, i->key);
    MTRACE("dispatch", i->dispatch, i->key);
    if (!i->squashed) {
        MTRACE("issue", i->issue, i->key);
        MTRACE("complete", i->complete, i->key, i->address, i->operation == LOAD ? 8 : NONE);
        MTRACE("commit", i->end, i->key, is_branch, i->mispredicted);
    }
    MTRACE("destroy", i->end, i->key);
}

static void emit_champsim(const instruction *i)
{
    static const uint64_t classes[] = {[LOAD] = 1, [ADD] = 0, [BRANCH] = 3};
    bool is_branch = i->operation == BRANCH;
    if (i->squashed) return;
    MTRACE("predict", i->fetch, i->key, i->pc, classes[i->operation], is_branch * CONDITIONAL,
           is_branch, i->mispredicted, i->address);
    MTRACE("reads", i->fetch, i->key, is_branch ? SUM : POINTER);
    if (!is_branch) MTRACE("writes", i->fetch, i->key, i->operation == LOAD ? POINTER : SUM);
    MTRACE("fetch", i->fetch, i->key);
    MTRACE("dispatch", i->dispatch, i->key);
    MTRACE("execute", i->issue, i->key);
    if (i->operation == LOAD) {
        MTRACE("l1d_miss", i->issue, i->address / 64, i->address / 64, i->key, 0);
        MTRACE("l1d_fill", i->complete, i->address / 64, i->address / 64);
    }
    MTRACE("complete", i->complete, i->key);
    MTRACE("retire", i->end, i->key);
}

/* A round is fetched in one cycle. Each load waits for the one before. */
static void simulate(void (*emit)(const instruction *), uint64_t pc)
{
    uint64_t key = 0, fetch = 0, pointer_ready = 0, seed = 1;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        bool mispredicted = round % MISPREDICTS_EVERY == 0 && round < ROUNDS;
        uint64_t dispatch = fetch + DEPTH, issue = LP_MAX(dispatch + 1, pointer_ready);
        uint64_t done = pointer_ready = issue + MISS_CYCLES;
        uint64_t address = lp_test_random(&seed) >> 24 << 6;
        emit(&(instruction){++key, pc, address, LOAD, false, false, fetch, dispatch, issue, done,
                            done + 1});
        emit(&(instruction){++key, pc + 4, NONE, ADD, false, false, fetch, dispatch, done, done + 1,
                            done + 2});
        emit(&(instruction){++key, pc + 8, NONE, BRANCH, mispredicted, false, fetch, dispatch,
                            done + 1, done + 2, done + 3});
        for (uint64_t i = 0; mispredicted && i < WRONG_PATH; i++)
            emit(&(instruction){++key, pc + 12 + 4 * i, NONE, ADD, .squashed = true, fetch + 1,
                                dispatch + 1, .end = done + 2});
        fetch = mispredicted ? done + 2 + PENALTY : fetch + 1;
    }
}

static const char *record(const char *domain, void (*emit)(const instruction *), uint64_t pc)
{
    const mtrace_setting settings[] = {{"width", WIDTH},
                                       {"rob", 3 * MISPREDICTS_EVERY + WRONG_PATH}};
    lp_test_trace(lp_shipped_domain(domain),
                  (mtrace_options){.settings = settings, .setting_count = LP_COUNT_OF(settings)});
    mtrace_describe(mtrace_default, pc, "ld a0, 0(a0)");
    simulate(emit, pc);
    return lp_test_compile_trace();
}

static void assert_whatif_works(const char *recording)
{
    const char *scenarios = lp_test_write("slow.ini", "[scenario slow]\ndram.latency = 200ns\n");
    json_t *answers =
        LP_LONGPOLE_JSON("whatif", "-c", "generic", "--set", "dram.latency=100ns", "--set",
                         "core.frequency=1", "-s", scenarios, "--format", "json", recording);
    assert_int_equal(lp_test_number(answers, "instructions"), 3 * ROUNDS);
    /* The loads are in a chain, so each adds all that DRAM slows by. */
    assert_near(lp_test_number(answers, "scenarios.1.cycles") -
                    lp_test_number(answers, "scenarios.0.cycles"),
                100 * ROUNDS, 0.02);
}

static void assert_tma_works(const char *recording)
{
    json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", recording);
    assert_int_equal(lp_test_number(tma, "level1.retiring"), 3 * ROUNDS);
    assert_int_equal(lp_test_number(tma, "level1.retiring") +
                         lp_test_number(tma, "level1.bad_speculation") +
                         lp_test_number(tma, "level1.frontend_bound") +
                         lp_test_number(tma, "level1.backend_bound"),
                     lp_test_number(tma, "slots"));
    assert_near(lp_test_number(tma, "slots"), WIDTH * MISS_CYCLES * ROUNDS, 0.01);
}

static void assert_why_works(const char *recording)
{
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
    assert_string_equal(lp_test_string(why, "findings.0.kind"), "pointer_chase");
    assert_string_equal(lp_test_string(why, "findings.0.instruction"), "ld a0, 0(a0)");
    assert_int_equal(lp_test_number(why, "findings.0.cycles"), (ROUNDS - 1) * MISS_CYCLES);
    assert_true(lp_test_number(why, "findings.0.speedup") > 10);
    assert_int_equal(lp_test_number(why, "critical_path.branch"),
                     (ROUNDS / MISPREDICTS_EVERY - 1) * (PENALTY + DEPTH));
}

static void assert_all_work(const char *recording, int wrong_path_instructions)
{
    assert_exits(LP_LONGPOLE("check", recording), 0);
    assert_int_equal(lp_test_number(LP_LONGPOLE_JSON("info", "--format", "json", recording),
                                    "wrong_path_instructions"),
                     wrong_path_instructions);
    assert_whatif_works(recording);
    assert_tma_works(recording);
    assert_why_works(recording);
}

static void whatif_tma_and_why_work_in_the_domain_for_gem5(LP_UNUSED_STATE)
{
    assert_all_work(record("gem5", emit_gem5, 0x1000),
                    (ROUNDS / MISPREDICTS_EVERY - 1) * WRONG_PATH);
}

static void whatif_tma_and_why_work_in_the_domain_for_champsim(LP_UNUSED_STATE)
{
    assert_all_work(record("champsim", emit_champsim, 0x1000), 0);
}

static void a_binary_gives_the_trace_its_functions_and_lines(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile("guest",
                                          "#include <stdio.h>\n"
                                          "void *follow(void **p) { return *p; }\n"
                                          "int main(void) { printf(\"%p\", (void *)follow); }\n",
                                          "-no-pie");
    record("gem5", emit_gem5, strtoull(LP_RUN(program).out, NULL, 16) + 0x10000000);
    const char *recording = lp_test_path("placed.mfir");
    assert_exits(LP_LONGPOLE("compile", "--binary", lp_test_format("%s@0x10000000", program), "-o",
                             recording, lp_test_path("run.mtrace")),
                 0);
    json_t *why = LP_LONGPOLE_JSON("why", "--format", "json", recording);
    assert_string_equal(lp_test_string(why, "findings.0.function"), "follow");
    assert_int_equal(lp_test_number(why, "findings.0.line"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatif_tma_and_why_work_in_the_domain_for_gem5),
        cmocka_unit_test(whatif_tma_and_why_work_in_the_domain_for_champsim),
        cmocka_unit_test(a_binary_gives_the_trace_its_functions_and_lines)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
