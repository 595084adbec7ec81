/* costs/supply.h: flows in the order in which one core fetches them. The supply steers a feed by
 * that core's predictor, down wrong paths, and trains the core's tables on any warm-up. It knows
 * nothing of time: its reader says when a misprediction is found out. */
#ifndef LP_COSTS_SUPPLY_H
#define LP_COSTS_SUPPLY_H
#include "costs/access_marks.h"
#include "costs/branch_unit.h"
#include "costs/feed.h"
#include "costs/hierarchy.h"
#include "costs/return_stack.h"
#include "costs/site.h"
#include "costs/uop_cache.h"
#include "costs/value_predictor.h"
#include "model/binding.h"

typedef struct {
    lp_site *site;
    uint64_t number;  /* Correct-path flows before it, warm-up included. */
    uint64_t end;     /* For the reader: where it ends in the reader's own queues. */
    uint64_t next_pc; /* Where a branch really goes. */
    uint32_t execution, stack;
    uint32_t instructions; /* That it counts as. */
    uint32_t depth;        /* Unresolved mispredictions before it; 0 on the correct path. */
    uint16_t fetch_cycles;
    bool fused;     /* With the next flow. */
    bool is_source; /* As its site is, or that of a flow that is fused into it. */
    bool really_taken;
    bool taken; /* By fetch. */
    bool mispredicted, btb_miss, low_confidence;
    uint8_t bubble;      /* As lp_bubble_of() gives it. */
    bool decoded;        /* The micro-op cache lacks its block. */
    uint32_t speculated; /* For a wrong-path branch: lp_branch_unit_speculated() after it. */
    bool by_damage;      /* A return that is mispredicted only because of what a wrong path left. */
    bool forked;         /* The feed is on the path that its misprediction opened. */
    bool resolved;       /* Its wrong path is gone, so a replay has nothing to fetch after it. */
} lp_flow;

typedef struct {
    uint64_t address;
    uint16_t recorded_cycles;
    uint8_t value; /* lp_value_outcome */
} lp_operand;

/* For a recording. `context` is the supply's. */
typedef struct {
    void (*stretch)(void *context); /* The supply has a new one. */
    void (*measure)(void *context); /* A warm-up is over, or there was none. */
    void (*prediction)(void *context, const lp_flow *branch, const lp_prediction *prediction);
} lp_supply_observer;

typedef struct {
    const lp_machine *machine;
    lp_feed *feed;
    lp_status status; /* After a failure the supply has ended. */
    lp_error *err;
    const lp_supply_observer *observer; /* May be NULL. */
    void *context;

    lp_stretch stretch;
    uint32_t flow, access; /* How much of the stretch is used. */
    uint32_t depth;
    uint64_t correct_flows;
    struct {
        uint64_t line; /* Plus one; 0 after a taken branch. */
        bool decoded;
    } blocks[2]; /* The open fetch block of the correct path, and of a wrong one. */
    bool measuring;
    bool dead_end; /* Nothing more on this path until a branch resolves. */
    bool ended;
    lp_operand operands[LP_MAX_UOPS + 1]; /* Of the latest plan, by access. */

    lp_sites sites;
    lp_hierarchy *tags;
    lp_uop_cache *uop_cache; /* May be NULL. */
    lp_store_history stores;
    lp_port_loads ports;
    lp_branch_unit *branches;
    lp_return_stack clean_returns; /* The return stack as it would be without wrong paths. */
    lp_value_predictor *values;    /* NULL without the edit. */

    uint64_t accesses;     /* Of the correct path. */
    lp_cost_counts counts; /* Those of the caches only up to the latest warm-up. */
    uint64_t warmup_instructions, nested_mispredictions, mispredictions_without_path;
    uint64_t return_stack_mispredictions; /* A fully repaired stack would have been right. */
} lp_supply;

/* Its arguments must outlive it, and *err receives its failures. Free it even if this fails. */
lp_status lp_supply_init(lp_supply *supply, lp_feed *feed, const lp_model *model, lp_error *err);
void lp_supply_free(lp_supply *supply);

/* Fills `first`, and `second` too if the two fuse. The plan is empty if the path has no more. */
lp_plan lp_supply_next(lp_supply *supply, lp_flow *first, lp_flow *second);
/* Call these two on each micro-op of the plan, in order. The first gives the ports that it may use.
 */
static inline uint32_t lp_supply_ports(lp_supply *supply, const lp_flow *flow, const lp_op *op)
{
    const lp_weights *weights = flow->site->weights;
    uint32_t ports = weights->ports[op->port_row];
    if (!supply->sites.model->binds_ports || flow->depth || !lp_is_bound(op)) return ports;
    unsigned port = lp_bind_port(&supply->ports, ports);
    return weights->has[LP_EDGE_PORT] ? 1U << port : ports;
}

static inline lp_access_marks lp_supply_marks(lp_supply *supply, const lp_flow *flow,
                                              const lp_op *op)
{
    if (!lp_op_is(op, LP_LOADS | LP_CLOSES_STORE) || lp_op_is(op, LP_PREFETCHES))
        return (lp_access_marks){0};
    supply->accesses += !flow->depth;
    return lp_mark_access(flow->depth ? NULL : &supply->stores, lp_op_is(op, LP_CLOSES_STORE),
                          supply->operands[op->access].address, op->access_bytes);
}

/* Puts the feed back on the path that a mispredicted branch really takes. */
void lp_supply_resolve(lp_supply *supply, lp_flow *branch);
/* Over all that has been measured, without the count of loads. */
lp_cost_counts lp_supply_counts(const lp_supply *supply);
#endif
