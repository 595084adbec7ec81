/* engine/tma/tree.h: what top-down analysis adds to the tree of mfir/schema/blame.h. */
#ifndef LP_ENGINE_TMA_TREE_H
#define LP_ENGINE_TMA_TREE_H
#include "mfir/schema/blame.h"

/* Why a lost slot is bad speculation after all.
 *    enumerator, name, words */
#define LP_TMA_MOVES(X) \
    X(REFILL, refill, "refill after a misprediction") \
    X(FETCH, wrong_path_fetch, "fetch was on the wrong path") \
    X(IQ, wrong_path_iq, "the wrong path held the issue queue") \
    X(QUEUES, wrong_path_queues, "the wrong path held another queue") \
    X(PORT, wrong_path_port, "the wrong path held a port") \
    X(DIVIDER, wrong_path_divider, "the wrong path held a divider") \
    X(MSHR, wrong_path_mshr, "the wrong path held an MSHR")

/*    enumerator, name, words */
#define LP_TMA_SYMPTOMS(X) \
    X(IQ_FULL, iq_full, "issue queue full") \
    X(DATA_CACHE, data_cache_stall, "data-cache stall") \
    X(ROB_DRAIN, rob_drain, "ROB drain") \
    X(FETCH, fetch_starvation, "fetch starvation")

#define LP_AS_TMA_MOVE(enumerator, ...) LP_MOVE_##enumerator,
#define LP_AS_TMA_SYMPTOM(enumerator, ...) LP_TMA_SYMPTOM_##enumerator,
typedef enum { LP_TMA_MOVES(LP_AS_TMA_MOVE) LP_MOVE_COUNT, LP_STAYS = LP_MOVE_COUNT } lp_tma_move;
typedef enum { LP_TMA_SYMPTOMS(LP_AS_TMA_SYMPTOM) LP_TMA_SYMPTOM_COUNT } lp_tma_symptom;

/* What a cycle went to, seen from dispatch: an lp_stall, or one of these. */
enum { LP_PART_DISPATCHING = LP_STALL_COUNT, LP_PART_WRONG_PATH, LP_DISPATCH_PART_COUNT };

extern const lp_term lp_tma_move_terms[LP_MOVE_COUNT], lp_tma_symptom_terms[LP_TMA_SYMPTOM_COUNT],
    lp_dispatch_part_terms[LP_DISPATCH_PART_COUNT];
#endif
