/* engine/rewrite/rewriter.h: the state that the files of this folder share. */
#ifndef LP_ENGINE_REWRITE_REWRITER_H
#define LP_ENGINE_REWRITE_REWRITER_H
#include "engine/rewrite/fates.h"
#include "model/plan.h"

/* A prefetch's address and an operation's results depend on what follows, so batches are held
 * back. They are numbered in order, and this is a flow or an access in one. */
typedef struct {
    uint32_t batch, index;
} lp_held_place;

/* One flow of the inner source. */
typedef struct {
    const lp_batch *batch;
    lp_cursor at;
    uint32_t id;
    const lp_instruction *instruction;
    uint8_t marks;
} lp_original_flow;

typedef struct lp_replacer lp_replacer;
typedef struct lp_prefetch_queues lp_prefetch_queues;

typedef struct {
    lp_source source;
    lp_source *inner;
    const lp_scenario *scenario;
    lp_fates *fates;
    lp_planner *planner; /* Each of these three is NULL without its edit. */
    lp_replacer *replacer;
    lp_prefetch_queues *prefetches;

    LP_ARRAY(lp_batch)
    held; /* The first has the number `released`, and the last is being filled. */
    uint32_t released;
    lp_held_place warmup; /* The latest such batch. */
    bool has_warmup;
    lp_batch given;
    bool has_ended;

    lp_map marks_by_fate, copies;
    LP_ARRAY(uint32_t) origins; /* By id: the inner instruction that it stands for. */
    lp_original_flow last;      /* The flow before on this path, if it can still be changed. */
    lp_cursor last_at;
    uint32_t stack;
    bool drops_wrong_path;

    uint64_t window_left; /* Instructions. */
    size_t next_window;
    LP_ARRAY(uint64_t) executions; /* By inner id; these counts are of measured flows. */
    uint64_t wheres, froms, fused_pairs, prefetched_loads;
} lp_rewriter;

static inline lp_batch *lp_open_batch(lp_rewriter *self)
{
    return &self->held.items[self->held.count - 1];
}

static inline lp_held_place lp_held_place_of(const lp_rewriter *self, size_t index)
{
    return (lp_held_place){self->released + (uint32_t)self->held.count - 1, (uint32_t)index};
}

/* NULL once it has been released. */
static inline lp_batch *lp_held_batch(lp_rewriter *self, lp_held_place place)
{
    return place.batch < self->released ? NULL : &self->held.items[place.batch - self->released];
}

/* rewrite.c */
uint32_t lp_rewriter_add_instruction(lp_rewriter *self, const lp_instruction *instruction,
                                     uint32_t origin);
/* Appends a flow that the program lacks. Any access has no address yet. */
void lp_rewriter_add_flow(lp_rewriter *self, lp_batch *batch, uint32_t id);

/* prefetch.c */
lp_prefetch_queues *lp_prefetch_queues_new(void);
void lp_prefetch_queues_free(lp_prefetch_queues *queues); /* Accepts NULL. */
void lp_prefetch_queues_clear(lp_prefetch_queues *queues);
void lp_prefetch_ahead(lp_rewriter *self, const lp_original_flow *flow);

/* replace.c. It sees every correct-path flow. */
lp_replacer *lp_replacer_new(const char *isa);
void lp_replacer_free(lp_replacer *replacer); /* Accepts NULL. */
bool lp_replace_takes(lp_rewriter *self, const lp_original_flow *flow);
bool lp_is_replacing(const lp_replacer *replacer); /* Accepts NULL. */
void lp_replace_cut(lp_rewriter *self);            /* At the edge of a warm-up or a window. */
void lp_replace_settle(lp_rewriter *self);         /* The operations of the first held batch. */
#endif
