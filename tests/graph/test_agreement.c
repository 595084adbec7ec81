/* The graph and the simulator implement docs/model.md apart. Where nothing depends on the order in
 * which things happen, they must agree to the cycle. */
#include "base/hash.h"
#include "scenarios/where.h"
#include "tests/graph/run.h"
#include <math.h>

enum { SEEDS = 24, FLOWS = 6000 };

static const uint32_t ideal =
    1 << LP_EDIT_IDEAL_BRANCH | 1 << LP_EDIT_IDEAL_FETCH | 1 << LP_EDIT_IDEAL_MEMORY;

/* Scales or removes a few of the kinds that allow it. */
static void edit_edges(lp_scenario *scenario, uint64_t seed)
{
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        lp_edge_freedom freedom = lp_edge_kind_freedom(kind);
        if (freedom == LP_EDGE_FIXED || lp_test_random(&seed) % 8) continue;
        scenario->scaled_edges |= UINT64_C(1) << kind;
        scenario->edge_scale[kind] =
            freedom == LP_EDGE_SCALABLE ? (double)(lp_test_random(&seed) % 9) / 4 : 0;
    }
}

/* The worst error over random machines and scenarios, on which `real` parts are as they are. */
static double worst_error(uint32_t real)
{
    double worst = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        lp_test_flows flows = random_flows(seed, FLOWS);
        lp_scenario scenario = random_scenario(seed);
        lp_where_free(scenario.where);
        scenario.where = NULL;
        scenario.edits = (scenario.edits | ideal) & ~real;
        edit_edges(&scenario, seed);
        randomize_mechanisms(&scenario.machine, seed, lp_mix(seed));
        /* A younger micro-op can take an older one's write-back or page walker, and teach a store
         * set. */
        scenario.machine.core_writeback_width = 128;
        scenario.machine.tlb_walkers = scenario.machine.core_store_sets = 0;
        /* In the simulator a younger divide or load can get ahead, and delay an older one. */
        scenario.scaled_edges |= 1ULL << LP_EDGE_DIVIDER | 1ULL << LP_EDGE_MEMORY_ORDER;
        scenario.edge_scale[LP_EDGE_DIVIDER] = scenario.edge_scale[LP_EDGE_MEMORY_ORDER] = 0;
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

static void real_caches_and_dram_agree_closely(LP_UNUSED_STATE)
{
    assert_in_range(1000 * worst_error(ideal), 0, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pipelines_agree_to_the_cycle),
        cmocka_unit_test(mispredictions_and_wrong_paths_agree_closely),
        cmocka_unit_test(real_caches_and_dram_agree_closely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
