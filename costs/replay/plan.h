/* costs/replay/plan.h: the distinct models that a set of lanes needs, as stages that feed each
 * other. Two lanes share a stage when its settings and its inputs are equal.
 *
 *     predictor -> branches -> paths -+-> L1I -+
 *                         prefetches -+-> L1D -+-> L2 -> LLC -> memory       values
 *                                        TLBs -+                             micro-op cache
 */
#ifndef LP_COSTS_REPLAY_PLAN_H
#define LP_COSTS_REPLAY_PLAN_H
#include "costs/branch_unit.h"
#include "costs/cache.h"
#include "costs/tlb.h"
#include "costs/uop_cache.h"
#include "costs/value_predictor.h"

typedef enum {
    LP_REPLAY_PREDICTOR,
    LP_REPLAY_BRANCHES,   /* The predictor's verdicts after ideal_branch. */
    LP_REPLAY_PATHS,      /* What each wrong-path access does to the caches. */
    LP_REPLAY_TLBS,       /* Ahead of the caches, where a page walk starts. */
    LP_REPLAY_PREFETCHES, /* What an L1D prefetcher asks for, if that is the same for any cache. */
    LP_REPLAY_L1I,        /* The four caches are in the order of lp_cache_id. */
    LP_REPLAY_L1D,
    LP_REPLAY_L2,
    LP_REPLAY_LLC,
    LP_REPLAY_MEMORY, /* Puts the answers of the caches and the TLBs together. */
    LP_REPLAY_VALUES,
    LP_REPLAY_UOP_CACHE,
    LP_REPLAY_KIND_COUNT
} lp_replay_kind;

/* The instructions that an edit applies to. Zeroed, it selects none. */
typedef struct {
    bool edited;
    const lp_where *where;
} lp_replay_edit;

typedef struct lp_replay_stage lp_replay_stage;

/* Its unused bytes are zero, so that it can be compared with memcmp(). */
typedef struct {
    lp_replay_kind kind;
    lp_replay_stage *inputs[3];
    union {
        lp_branch_config branch;
        lp_cache_config cache;
        lp_tlb_config tlb;
        uint32_t fill_depth, uop_cache_entries;
        struct {
            uint32_t predictor, entries, seed;
            double share;
        } values;
    };
} lp_replay_key;

struct lp_replay_stage {
    lp_replay_key key;
    lp_replay_edit edit;
    lp_cost_column selected; /* By static instruction: what `where` said, once asked. */
    bool speculates;         /* A lane needs this predictor's confidence on wrong paths. */
    size_t number;           /* Its place in the plan. */

    lp_branch_unit *branch_unit; /* It has at most one of these five. */
    lp_cache *cache;
    lp_tlb *tlb;
    lp_uop_cache *uop_cache;
    lp_value_predictor *value_predictor;

    /* What it leaves for later stages. */
    lp_cost_column by_flow, by_access;
    lp_proposals proposals;
    lp_requests misses, merged, below; /* The first two make the L2's input. */
    lp_cost_counts counts;             /* Of branches and values. */
};

typedef struct {
    /* Those for prefetches, values and the micro-op cache may be NULL. */
    lp_replay_stage *stages[LP_REPLAY_KIND_COUNT];
    uint32_t model_set;
} lp_replay_lane;

typedef struct {
    LP_ARRAY(lp_replay_stage *) stages; /* Each comes after its inputs. */
    lp_replay_lane *lanes;
} lp_replay_plan;

/* `plan` must be zeroed. Free it after a failure too. */
lp_status lp_replay_plan_build(lp_replay_plan *plan, const lp_model *lanes, size_t lane_count,
                               const lp_source_facts *facts, lp_error *err);
void lp_replay_plan_free(lp_replay_plan *plan);
#endif
