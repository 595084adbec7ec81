/* costs/replay.h: what every flow costs in every lane, found by running the tag and predictor
 * models over the flows in program order. It knows hit from miss and nothing of time.
 *
 * Each distinct model runs once: lanes share a predictor or a cache when its parameters and
 * everything upstream of it are equal. Lanes with equal answers get equal column pointers.
 *
 * A wrong-path access is only looked up, since whether it happens depends on the lane's timing,
 * and the graph keeps each lane's own record of what its wrong paths brought in. To stand for
 * pollution, on a wrong path that the lane enters, the fetches of the first wrong_path.fill_depth
 * flows and the loads with LP_FLOW_ISSUED also displace a line from each cache that they miss,
 * without ever giving a hit. */
#ifndef LP_COSTS_REPLAY_H
#define LP_COSTS_REPLAY_H
#include "model/model.h"

/* For a branch, after ideal_branch, and with a return stack that is fully repaired. One on a wrong
 * path can only miss the BTB, cost a bubble, and have low confidence if a lane gates by that. */
enum lp_branch_cost {
    LP_COST_MISPREDICTED = 1 << 0,
    LP_COST_BTB_MISS = 1 << 1, /* Predicted right, but only once decoded. */
    LP_COST_LOW_CONFIDENCE = 1 << 2,
    /* Mispredicted, and the wrong path that follows in the batch starts where this model went. */
    LP_COST_PATH_RECORDED = 1 << 3,
    LP_COST_TARGET_SHIFT = 4 /* The bits from here on are as lp_bubble_of() gives them. */
};

/* For a fetch or a data access, before ideal_fetch and ideal_memory. 0 is a plain hit. */
enum lp_access_cost {
    LP_COST_LEVEL = 3 << 0, /* The lp_level that holds the line. */
    LP_COST_TLB_MISS = 1 << 2,
    LP_COST_PAGE_WALK = 1 << 3, /* With LP_COST_TLB_MISS. */
    /* An L1 hit on a line that came in during the last LP_RECENT_FLOWS correct-path flows, so it
     * may still be on its way. */
    LP_COST_RECENT = 1 << 4,
    LP_COST_TRAFFIC = 1 << 5, /* It has entries in the traffic list. */
    /* If it or its prefetch evicted a very young line, or missed one that a wrong path had just
     * displaced: the lp_level below the cache where that happened. */
    LP_COST_THRASH_SHIFT = 6,
    LP_COST_VALUE_RIGHT = 1 << 6, /* Only in `values`, after the edit's share and `where`. */
    LP_COST_VALUE_WRONG = 1 << 7
};
enum { LP_RECENT_FLOWS = 4096 };

/* A further transfer that a fetch or a data access sets off. */
typedef struct {
    uint64_t line;      /* Address / LP_LINE_BYTES. */
    uint32_t cause;     /* Index of the flow (fetch list) or access (data list); ascending. */
    bool walks;         /* A read of its cause's page walk, from the level `from`. */
    bool is_first_walk; /* It ends the first for its page. Set only with tlb.first_walk. */
    bool write_back;    /* To DRAM. Otherwise a prefetch: */
    uint8_t into;       /* the lp_level that asked for the line */
    uint8_t from;       /* the lp_level that held it */
} lp_traffic;

typedef struct {
    const uint8_t *branches; /* By flow: lp_branch_cost. */
    /* By flow: lp_access_cost. Only a flow that starts a fetch block (lp_starts_block) has one. */
    const uint8_t *fetches;
    const uint8_t *decoded;  /* By flow, likewise: the micro-op cache lacks it. NULL without one. */
    const uint8_t *accesses; /* By access: lp_access_cost. */
    const uint8_t *values;   /* By access; NULL without the value_predict edit. */
    const lp_traffic *fetch_traffic, *data_traffic;
    size_t fetch_traffic_count, data_traffic_count;
} lp_lane_costs;

/* A fetch block ends with a taken branch or with its cache line. `previous_pc` and
 * `previous_taken` are those of the flow before it on its own path. The first flow of a wrong
 * path, and the first flow of all, also start one. */
static inline bool lp_starts_block(uint64_t pc, uint64_t previous_pc, bool previous_taken)
{
    return previous_taken || pc / LP_LINE_BYTES != previous_pc / LP_LINE_BYTES;
}

typedef LP_ARRAY(uint8_t) lp_cost_column;

/* Over the measured correct path. */
typedef struct {
    uint64_t branches, mispredictions, btb_misses;
    struct {
        uint64_t accesses, misses; /* Demand only. */
        uint64_t cold_misses;      /* Those that filled a way never used before. */
        uint64_t prefetches, useful_prefetches;
        uint64_t untimed_accesses; /* That a plug-in which reads the clock saw without one. */
    } caches[LP_CACHE_COUNT];
    uint64_t itlb_misses, dtlb_misses, page_walks;
    uint64_t useful_wrong_path_lines; /* In L1D. Only tags that wrong paths fill know them. */
    uint64_t loads, values_right, values_wrong;
} lp_cost_counts;

void lp_add_cost_counts(lp_cost_counts *sum, const lp_cost_counts *more);

typedef struct lp_replay lp_replay;
/* The costs of one batch for all lanes. Several can be alive, so that the next batch is replayed
 * while the graph reads this one. */
typedef struct lp_replay_result lp_replay_result;

/* The lanes' scenarios and `source` must outlive it. It reads only the source's code and facts. */
lp_status lp_replay_new(const lp_model *lanes, size_t lane_count, const lp_source *source,
                        lp_replay **out, lp_error *err);
void lp_replay_free(lp_replay *replay); /* Accepts NULL. */

/* Lets many distinct models run side by side. Without it they take turns on the caller's thread. */
void lp_replay_use_threads(lp_replay *replay, unsigned threads);

lp_replay_result *lp_replay_result_new(const lp_replay *replay);
void lp_replay_result_free(lp_replay_result *result); /* Accepts NULL. */

/* Runs every model over the batch. How flows are split into batches changes nothing. */
void lp_replay_run(lp_replay *replay, const lp_batch *batch, lp_replay_result *result);
/* Call it before that for a source that may have several threads, each with a core of its own. */
lp_status lp_replay_choose_core(lp_replay *replay, const lp_batch *batch, lp_error *err);
lp_lane_costs lp_replay_costs(const lp_replay_result *result, size_t lane);
lp_cost_counts lp_replay_counts(const lp_replay *replay, size_t lane);
void lp_replay_reset_counts(lp_replay *replay); /* A batch of warm-up adds nothing to them. */

/* Equal for lanes that share all their models; the graph keeps such lanes together. */
uint32_t lp_replay_model_set(const lp_replay *replay, size_t lane);
#endif
