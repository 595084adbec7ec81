/* Compiled loops, through `longpole run`, take the cycles that arithmetic gives. */
#include "tests/sim/isa/targets.h"

/* The figures of programs/plain.ini. */
enum { MULTIPLY = 3, MULTIPLIERS = 2, L1D = 4, L2 = 10, LLC = 30, DRAM = 100 };
enum { PENALTY = 10, DECODE_DEPTH = 5 };
/* From dispatch to issue, and from completion to commit. */
enum { ISSUE_STAGE = 1, COMMIT_STAGE = 1 };
enum { MISS = L1D + L2 + LLC + DRAM, LOOP_INSTRUCTIONS = 2 };

typedef struct {
    const char *function;
    double body;         /* Instructions an iteration, apart from the loop's own. */
    const char *setting; /* NULL for none. */
    double iterations;   /* 0 for the usual number. */
} kernel;

static void assert_cycles(void **state, kernel loop, double expected)
{
    enum { WARMUP_ITERATIONS = 1000, USUAL_ITERATIONS = 5000 };
    double iterations = loop.iterations ? loop.iterations : USUAL_ITERATIONS;
    double instructions = loop.body + LOOP_INSTRUCTIONS;
    json_t *report = LP_LONGPOLE_JSON(
        "run", "--format", "json", "-c", LP_SOURCE_DIR "/" LP_PROGRAMS "plain.ini", "--set",
        loop.setting ? loop.setting : "core.kind=ooo", "-s",
        lp_test_write("kinds.ini", "[scenario in order]\ncore.kind = inorder\n"), "--start-at",
        loop.function, "--warmup", lp_test_format("%.0f", WARMUP_ITERATIONS * instructions),
        "--count", lp_test_format("%.0f", iterations * instructions), "--",
        lp_test_build(*state, LP_PROGRAMS "kernels.c", "-static"));
    assert_near(lp_test_number(report, "scenarios.0.cycles") / iterations, expected, 0.01);
    assert_near(lp_test_number(report, "scenarios.1.cycles") / iterations, expected, 0.01);
}

static void arithmetic_is_bound_by_latency_ports_or_width(void **state)
{
    assert_cycles(state, (kernel){"dependent_adds", .body = 8}, 8);
    assert_cycles(state, (kernel){"dependent_multiplies", .body = 4}, 4 * MULTIPLY);
    assert_cycles(state, (kernel){"independent_multiplies", .body = 6}, 6.0 / MULTIPLIERS);
    assert_cycles(state, (kernel){"width_bound", 12, .setting = "core.dispatch_width=3"},
                  (12 + LOOP_INSTRUCTIONS) / 3.0);
}

/* A circle of twice a cache's lines never hits in it, with LRU replacement. */
static void a_pointer_chase_pays_every_level_down_to_its_data(void **state)
{
    assert_cycles(state, (kernel){"chase_l1d", .body = 2}, 2 * L1D);
    assert_cycles(state, (kernel){"chase_l2", .body = 2}, 2 * (L1D + L2));
    assert_cycles(state, (kernel){"chase_llc", .body = 2}, 2 * (L1D + L2 + LLC));
    assert_cycles(state, (kernel){"chase_dram", .body = 2}, 2 * MISS);
}

static void parallel_misses_are_bound_by_mshrs_or_the_rob(void **state)
{
    assert_cycles(state, (kernel){"parallel_misses", 14, .setting = "l1d.mshrs=4"}, MISS / 4.0);
    assert_cycles(state, (kernel){"parallel_misses", 14, .setting = "core.rob=32"},
                  (ISSUE_STAGE + MISS + COMMIT_STAGE) / 2.0);
}

/* One instruction is fetched a cycle. Half the tosses skip one, and half are mispredicted. */
static void half_of_all_random_branches_refill_the_pipeline(void **state)
{
    kernel coin = {"random_branch", 3.5, "core.width=1", 40000};
    assert_cycles(state, coin,
                  coin.body + LOOP_INSTRUCTIONS + (DECODE_DEPTH + ISSUE_STAGE + PENALTY) / 2.0);
}

#define ON_ALL(test) LP_ON(x86, test), LP_ON(riscv, test), LP_ON(aarch64, test)

int main(void)
{
    const struct CMUnitTest tests[] = {ON_ALL(arithmetic_is_bound_by_latency_ports_or_width),
                                       ON_ALL(a_pointer_chase_pays_every_level_down_to_its_data),
                                       ON_ALL(parallel_misses_are_bound_by_mshrs_or_the_rob),
                                       ON_ALL(half_of_all_random_branches_refill_the_pipeline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
