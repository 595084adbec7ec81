#include "sim/core/rules.h"
#include "sim/core/simulator.h"
#include <stddef.h>

enum { UNLIMITED = 8192 };

typedef enum { INEXPRESSIBLE, SCALES, REMOVES, REMOVES_EVERYWHERE } expression;

static const struct {
    expression how;
    size_t limit; /* The machine's field that a removal lifts; 0 for none. */
} edges[LP_EDGE_KIND_COUNT] = {
    [LP_EDGE_FETCH_WIDTH] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_fetch_width)},
    [LP_EDGE_TAKEN_BRANCH] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_taken_branches)},
    [LP_EDGE_FETCH_QUEUE] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_fetch_queue)},
    [LP_EDGE_DISPATCH_WIDTH] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_dispatch_width)},
    [LP_EDGE_ROB] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_rob)},
    [LP_EDGE_IQ] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_iq)},
    [LP_EDGE_LQ] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_lq)},
    [LP_EDGE_SQ] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_sq)},
    [LP_EDGE_REGISTERS] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_int_regs)},
    [LP_EDGE_PORT] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_issue_width)},
    [LP_EDGE_COMMIT_WIDTH] = {REMOVES_EVERYWHERE, offsetof(lp_machine, core_commit_width)},
    [LP_EDGE_IN_ORDER] = {REMOVES_EVERYWHERE, 0},
    [LP_EDGE_SERIALIZE] = {REMOVES, 0},
    [LP_EDGE_THROTTLE] = {REMOVES, 0},
    [LP_EDGE_MEMORY_ORDER] = {REMOVES, 0},
    [LP_EDGE_DATA] = {REMOVES, 0},
    [LP_EDGE_STORE_FORWARD] = {REMOVES, 0},
    [LP_EDGE_DIVIDER] = {REMOVES, 0},
    [LP_EDGE_DRAM_QUEUE] = {REMOVES, 0},
    [LP_EDGE_MSHR] = {REMOVES, 0},
    [LP_EDGE_STORE_DRAIN] = {REMOVES, 0},
    [LP_EDGE_ICACHE] = {SCALES, 0},
    [LP_EDGE_BTB] = {SCALES, 0},
    [LP_EDGE_MISPREDICT] = {SCALES, 0},
    [LP_EDGE_RECOVERY] = {SCALES, 0},
    [LP_EDGE_VALUE_SQUASH] = {SCALES, 0},
    [LP_EDGE_DECODE] = {SCALES, 0},
    [LP_EDGE_INT_ALU] = {SCALES, 0},
    [LP_EDGE_INT_MUL] = {SCALES, 0},
    [LP_EDGE_INT_DIV] = {SCALES, 0},
    [LP_EDGE_FP] = {SCALES, 0},
    [LP_EDGE_FP_DIV] = {SCALES, 0},
    [LP_EDGE_L1D] = {SCALES, 0},
    [LP_EDGE_L2] = {SCALES, 0},
    [LP_EDGE_LLC] = {SCALES, 0},
    [LP_EDGE_DRAM] = {SCALES, 0},
    [LP_EDGE_TLB] = {SCALES, 0},
};

/* Why the simulator cannot do this to an edge kind, or NULL. */
static const char *obstacle(const lp_scenario *scenario, lp_edge_kind kind)
{
    double scale = lp_scenario_scale(scenario, kind);
    if (scale == 1 || edges[kind].how == SCALES) return NULL;
    if (edges[kind].how == INEXPRESSIBLE) return "no part of a core corresponds to them";
    if (scale != 0) return "they are waits for a resource, which can be removed but not scaled";
    if (edges[kind].how == REMOVES_EVERYWHERE && scenario->where)
        return "all instructions share that limit, so it cannot be lifted only at `where`";
    return NULL;
}

lp_status lp_sim_supports(const lp_scenario *scenario, lp_error *err)
{
    if (scenario->machine.core_kind == LP_CORE_EDGE)
        return lp_fail(err, LP_UNSUPPORTED,
                       "the simulator has no EDGE core; use core.kind = ooo or inorder");
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        const char *reason = obstacle(scenario, kind);
        if (reason)
            return lp_fail(err, LP_UNSUPPORTED, "the simulator cannot change %s edges: %s",
                           lp_edge_kind_name(kind), reason);
    }
    return LP_OK;
}

lp_rules lp_rules_of(const lp_scenario *scenario, bool selected)
{
    lp_rules rules = {.edits = selected ? scenario->edits : 0, .faster = LP_KEEP_ALL};
    if (lp_rules_have(&rules, LP_EDIT_FASTER)) rules.faster = lp_faster_keep(&scenario->machine);
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        rules.scale[kind] = selected ? lp_scenario_scale(scenario, kind) : 1;
        rules.keep[kind] = (uint32_t)(rules.faster * rules.scale[kind] + 0.5);
        if (rules.scale[kind] == 0) rules.removed |= UINT64_C(1) << kind;
    }
    return rules;
}

lp_machine lp_rules_machine(const lp_scenario *scenario)
{
    lp_machine machine = scenario->machine;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (edges[kind].limit && lp_scenario_scale(scenario, kind) == 0)
            *(uint32_t *)((char *)&machine + edges[kind].limit) = UNLIMITED;
    if (lp_scenario_scale(scenario, LP_EDGE_REGISTERS) == 0) machine.core_fp_regs = UNLIMITED;
    if (lp_scenario_scale(scenario, LP_EDGE_IN_ORDER) == 0) machine.core_kind = LP_CORE_OOO;
    return machine;
}
