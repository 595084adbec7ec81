/* sim/core/rules.h: a scenario's edits and scaled edges, as the simulator applies them. */
#ifndef LP_SIM_CORE_RULES_H
#define LP_SIM_CORE_RULES_H
#include "costs/latency.h"
#include "scenarios/scenario.h"

/* For the instructions that `where` selects, or for the others. */
typedef struct {
    uint32_t edits;   /* Bit n: lp_edit n. */
    uint64_t removed; /* Bit n: nothing waits on edge kind n. */
    uint32_t faster;  /* What the `faster` edit alone leaves of a latency, in 1024ths. */
    uint32_t keep[LP_EDGE_KIND_COUNT]; /* The same, times the kind's scale. */
    double scale[LP_EDGE_KIND_COUNT];
} lp_rules;

lp_rules lp_rules_of(const lp_scenario *scenario, bool selected);
/* The scenario's machine, with every window and width whose edges are removed at its largest. */
lp_machine lp_rules_machine(const lp_scenario *scenario);

static inline bool lp_rules_have(const lp_rules *rules, lp_edit edit)
{
    return rules->edits >> edit & 1;
}

static inline bool lp_rules_remove(const lp_rules *rules, lp_edge_kind kind)
{
    return rules->removed >> kind & 1;
}

/* For a delay that `faster` leaves alone. */
static inline uint64_t lp_rules_delay(const lp_rules *rules, lp_edge_kind kind, uint64_t cycles)
{
    if (rules->scale[kind] == 1) return cycles;
    return (uint64_t)((double)cycles * rules->scale[kind] + 0.5);
}
#endif
