/* engine/tma/tree.h: what top-down analysis adds to the tree of mfir/schema/blame.h. */
#ifndef LP_ENGINE_TMA_TREE_H
#define LP_ENGINE_TMA_TREE_H
#include "mfir/schema/blame.h"

/* What a misprediction had to do with a lost slot.
 *    enumerator, name, words */
#define LP_TMA_MOVES(X) \
    X(REFILL, refill, "the front end refilled") \
    X(FETCH, wrong_path_fetch, "fetch was on the wrong path") \
    X(IQ, wrong_path_iq, "the wrong path held the issue queue") \
    X(QUEUES, wrong_path_queues, "the wrong path held another queue") \
    X(PORT, wrong_path_port, "the wrong path held a port") \
    X(DIVIDER, wrong_path_divider, "the wrong path held a divider") \
    X(MSHR, wrong_path_mshr, "the wrong path held an MSHR") \
    X(AFTERMATH, aftermath, "no wrong path was in flight")

/*    enumerator, name, words */
#define LP_TMA_SYMPTOMS(X) \
    X(IQ_FULL, iq_full, "issue queue full") \
    X(DATA_CACHE, data_cache_stall, "data-cache stall") \
    X(ROB_DRAIN, rob_drain, "ROB drain") \
    X(FETCH, fetch_starvation, "fetch starvation")

#define LP_AS_TMA_MOVE(enumerator, ...) LP_MOVE_##enumerator,
#define LP_AS_TMA_SYMPTOM(enumerator, ...) LP_TMA_SYMPTOM_##enumerator,
typedef enum {
    LP_TMA_MOVES(LP_AS_TMA_MOVE) LP_MOVE_COUNT,
    LP_STAYS = LP_MOVE_AFTERMATH /* Nothing that the recording shows. */
} lp_tma_move;
typedef enum { LP_TMA_SYMPTOMS(LP_AS_TMA_SYMPTOM) LP_TMA_SYMPTOM_COUNT } lp_tma_symptom;

/* How likely it is that a slot was lost through a misprediction. A queue that a wrong path fills
 * behind a slow load, the right path would have filled as well. */
typedef enum { LP_SHADOW_NONE, LP_SHADOW_HELD, LP_SHADOW_CAUSED, LP_SHADOW_COUNT } lp_shadow;

static inline lp_shadow lp_shadow_of(lp_tma_move move)
{
    if (move == LP_STAYS) return LP_SHADOW_NONE;
    return move == LP_MOVE_IQ || move == LP_MOVE_QUEUES ? LP_SHADOW_HELD : LP_SHADOW_CAUSED;
}

/* What a cycle went to, seen from dispatch: an lp_stall, or one of these. */
enum { LP_PART_DISPATCHING = LP_STALL_COUNT, LP_PART_WRONG_PATH, LP_DISPATCH_PART_COUNT };

extern const lp_term lp_tma_move_terms[LP_MOVE_COUNT], lp_tma_symptom_terms[LP_TMA_SYMPTOM_COUNT],
    lp_dispatch_part_terms[LP_DISPATCH_PART_COUNT];
#endif
