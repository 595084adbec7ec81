#include "engine/study/steering.h"
#include <fnmatch.h>

#define KIND(name) (UINT64_C(1) << LP_EDGE_##name)
#define BEYOND_L2 (KIND(LLC) | KIND(DRAM) | KIND(DRAM_QUEUE))
#define BEYOND_L1 (KIND(L2) | BEYOND_L2 | KIND(MSHR) | KIND(STORE_DRAIN))

/* The first pattern that fits a key counts. */
static const struct {
    const char *pattern;
    uint64_t kinds;
} acts_on[] = {
    {"core.rob", KIND(ROB)},
    {"core.iq", KIND(IQ)},
    {"core.lq", KIND(LQ)},
    {"core.sq", KIND(SQ) | KIND(STORE_DRAIN)},
    {"core.*_regs", KIND(REGISTERS)},
    {"core.?(scaled_)width",
     KIND(FETCH_WIDTH) | KIND(DISPATCH_WIDTH) | KIND(PORT) | KIND(COMMIT_WIDTH)},
    {"core.fetch_width", KIND(FETCH_WIDTH)},
    {"core.dispatch_width", KIND(DISPATCH_WIDTH)},
    {"core.commit_width", KIND(COMMIT_WIDTH)},
    {"core.squash_width", KIND(RECOVERY)},
    {"core.taken_branches", KIND(TAKEN_BRANCH)},
    {"core.decode_depth", KIND(DECODE)},
    {"core.fetch_queue", KIND(FETCH_QUEUE)},
    {"core.forward_*", KIND(STORE_FORWARD)},
    {"@(units.*_div|interval.*)", KIND(DIVIDER)},
    {"@(core.issue_width|units.*|ports.*)", KIND(PORT)},
    {"latency.int_mul", KIND(INT_MUL)},
    {"latency.int_div", KIND(INT_DIV)},
    {"latency.fp_div", KIND(FP_DIV)},
    {"latency.int_*", KIND(INT_ALU)},
    {"latency.*", KIND(FP)},
    {"branch.btb*", KIND(BTB)},
    {"branch.*", KIND(MISPREDICT) | KIND(DECODE) | KIND(RECOVERY)},
    {"@(l1i.*|tlb.itlb|core.ftq)", KIND(ICACHE)},
    {"*.mshrs", KIND(MSHR)},
    {"l1d.latency", KIND(L1D)},
    {"l1d.*", BEYOND_L1},
    {"l2.latency", KIND(L2) | BEYOND_L2},
    {"l2.*", BEYOND_L2},
    {"llc.latency", BEYOND_L2},
    {"@(llc.*|dram.latency)", KIND(DRAM) | KIND(DRAM_QUEUE)},
    {"dram.*", KIND(DRAM_QUEUE)},
    {"tlb.*", KIND(TLB)},
};

static bool fits(const char *pattern, const char *key)
{
    return fnmatch(pattern, key, FNM_EXTMATCH) == 0;
}

lp_steering lp_steering_of(const lp_axis *axis)
{
    lp_steering steering = {.stronger = 1};
    for (size_t k = 0; k < axis->keys.count; k++) {
        size_t row = 0;
        while (row < LP_COUNT_OF(acts_on) && !fits(acts_on[row].pattern, axis->keys.items[k]))
            row++;
        if (row < LP_COUNT_OF(acts_on)) steering.kinds |= acts_on[row].kinds;
    }
    double first, last;
    if (!lp_axis_number(axis, 0, &first) || !lp_axis_number(axis, axis->values.count - 1, &last))
        return steering;
    bool less_is_faster =
        fits("@(*latency*|*penalty|*_depth|interval.*|scale.*)", axis->keys.items[0]);
    if ((first < last) == less_is_faster) steering.stronger = -1;
    return steering;
}

double lp_pressure_on(const lp_steering *steering, const lp_score *score)
{
    const double middling = 0.1;
    double pressure = steering->kinds ? 0 : middling;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (steering->kinds >> kind & 1) pressure += score->pressure[kind];
    return pressure;
}
