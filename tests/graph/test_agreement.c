/* The graph and the simulator implement docs/model.md apart. Where nothing depends on the order in
 * which things happen, they must agree to the cycle. */
#include "scenarios/where.h"
#include "tests/graph/run.h"
#include <math.h>

enum { SEEDS = 24, FLOWS = 6000 };

static const uint32_t ideal =
    1 << LP_EDIT_IDEAL_BRANCH | 1 << LP_EDIT_IDEAL_FETCH | 1 << LP_EDIT_IDEAL_MEMORY;

/* The worst error over random machines, on which `real` parts are as they are. */
static double worst_error(uint32_t real)
{
    double worst = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        lp_test_flows flows = random_flows(seed, FLOWS);
        lp_scenario scenario = random_scenario(seed);
        lp_where_free(scenario.where);
        scenario.where = NULL;
        scenario.edits = (scenario.edits | ideal) & ~real;
        /* In the simulator a younger divide or load can get ahead, and delay an older one. */
        scenario.scaled_edges = 1ULL << LP_EDGE_DIVIDER | 1ULL << LP_EDGE_MEMORY_ORDER;
        scenario.machine.branch_ras_repair = LP_REPAIR_FULL;
        double simulated = (double)simulated_cycles(&flows, &scenario);
        worst = fmax(worst, fabs((double)graph_cycles(&flows, &scenario) / simulated - 1));
        lp_test_flows_free(&flows);
    }
    return worst;
}

static void the_pipelines_agree_to_the_cycle(LP_UNUSED_STATE)
{
    assert_true(worst_error(0) == 0);
}

static void mispredictions_and_wrong_paths_agree_closely(LP_UNUSED_STATE)
{
    assert_in_range(1000 * worst_error(1 << LP_EDIT_IDEAL_BRANCH), 0, 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pipelines_agree_to_the_cycle),
        cmocka_unit_test(mispredictions_and_wrong_paths_agree_closely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
