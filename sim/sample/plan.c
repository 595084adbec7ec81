#include "sim/sample/plan.h"
#include "base/alloc.h"
#include "base/hash.h"

lp_sampling_plan lp_plan_for(uint64_t sampled_flows)
{
    enum { WHOLE_PER_SAMPLED = 5, TOUCHES_PER_SAMPLED = 8, WINDOWS = 512 };
    enum { SHORTEST_SLOT = 256, LONGEST_SLOT = 4096 };
    const uint64_t flows = sampled_flows ? sampled_flows : LP_USUAL_SAMPLE;
    return (lp_sampling_plan){WHOLE_PER_SAMPLED * flows, flows, TOUCHES_PER_SAMPLED * flows,
                              LP_MIN(LP_MAX(flows / WINDOWS, SHORTEST_SLOT), LONGEST_SLOT)};
}

/* A longer run has time for more: one more flow, or one more touch, for each so many of its own. */
enum { FLOWS_PER_SAMPLED_FLOW = 10000, FLOWS_PER_TOUCH = 200 };

uint64_t lp_touch_budget(const lp_sampling_plan *plan, uint64_t flows)
{
    return plan->touches + flows / FLOWS_PER_TOUCH;
}

uint64_t lp_threshold_for(const lp_sampling_plan *plan, uint64_t flows, uint64_t window_touches)
{
    if (flows <= plan->whole_flows) return LP_EVERY_SLOT;
    uint64_t affordable = lp_touch_budget(plan, flows) / LP_MAX(window_touches, 1);
    uint64_t kept = LP_MIN(plan->sampled_flows + flows / FLOWS_PER_SAMPLED_FLOW,
                           LP_MAX(affordable, LP_LEAST_WINDOWS) * plan->slot_flows);
    return LP_MIN((uint64_t)((double)kept / (double)flows * LP_EVERY_SLOT), LP_EVERY_SLOT);
}

uint64_t lp_ledger_add(lp_ledger *ledger, uint64_t flows, uint64_t instructions)
{
    ledger->instructions += instructions;
    uint64_t total = atomic_fetch_add(&ledger->flows, flows) + flows, threshold = ledger->threshold;
    uint64_t lower = ledger->is_exact
                         ? LP_EVERY_SLOT
                         : lp_threshold_for(&ledger->plan, total, ledger->window_touches);
    while (lower < threshold &&
           !atomic_compare_exchange_weak(&ledger->threshold, &threshold, lower))
        continue;
    return LP_MIN(lower, threshold);
}

uint64_t lp_thread_seed(uint32_t process, uint32_t thread)
{
    return lp_mix(((uint64_t)process << 32 | thread) + 1);
}

/* Multiples of the golden ratio: those below any threshold are spread evenly. */
static uint64_t draw_of(uint64_t seed, uint64_t tract)
{
    return (lp_spread(tract) + seed) >> 32;
}

/* The first groups of a tract, however many, are evenly spaced. Each tract shifts them at random,
 * so that they keep step with no loop of the program. */
static uint64_t group_of(uint64_t seed, uint64_t slot)
{
    uint64_t place = slot + lp_mix(seed + slot / LP_TRACT_SLOTS), reversed = 0;
    for (uint64_t bit = 1; bit < LP_TRACT_GROUPS; bit *= 2)
        reversed = 2 * reversed + !!(place & bit);
    return reversed;
}

bool lp_is_window(uint64_t seed, uint64_t slot, uint64_t threshold)
{
    uint64_t priority = group_of(seed, slot) << 32 | draw_of(seed, slot / LP_TRACT_SLOTS);
    return priority / LP_TRACT_GROUPS < threshold;
}

uint64_t lp_next_window(uint64_t seed, uint64_t slot, uint64_t end, uint64_t threshold)
{
    while (slot < end && !lp_is_window(seed, slot, threshold)) {
        bool tract_has_any = draw_of(seed, slot / LP_TRACT_SLOTS) / LP_TRACT_GROUPS < threshold;
        slot += tract_has_any ? 1 : LP_TRACT_SLOTS - slot % LP_TRACT_SLOTS;
    }
    return LP_MIN(slot, end);
}

uint64_t lp_training_flows(const lp_ledger *ledger, uint64_t code_lines)
{
    /* A predictor needs to meet each branch some hundreds of times. It is several times as slow as
     * the rest of a pass, so it trains on only a share of a very long run. */
    enum { FLOWS_PER_LINE = 400, LEAST_FLOWS = 100000, MOST_FLOWS = 8000000 };
    const double usual_flows = 200e6, least_share = 0.1;
    double tract_flows = (double)(LP_TRACT_SLOTS * ledger->plan.slot_flows);
    double tracts_apart = (double)LP_EVERY_SLOT / LP_TRACT_GROUPS / (double)(ledger->threshold + 1);
    double share = usual_flows / (double)ledger->flows + least_share;
    uint64_t affordable = (uint64_t)(share * LP_MAX(tracts_apart, 1) * tract_flows);
    return LP_MAX(LP_MIN(LP_MIN(FLOWS_PER_LINE * code_lines, MOST_FLOWS), affordable), LEAST_FLOWS);
}
