#include "tests/sim/core/simulate.h"

enum { BATCH_SIZE = 1000 };

lp_sim_counters lp_test_simulate(const lp_test_flows *flows, const lp_scenario *scenario)
{
    lp_source *source = lp_test_source(flows, BATCH_SIZE);
    lp_sim_counters counters;
    lp_error err;
    assert_ok(lp_simulate_source(source, scenario, &(lp_sim_options){0}, &counters, &err), &err);
    lp_source_close(source);
    return counters;
}

uint64_t lp_test_simulated_cycles(const lp_test_flows *flows, const lp_scenario *scenario)
{
    return lp_test_simulate(flows, scenario).cycles;
}
