/* graph/record.h: what the forward pass leaves for a walk.
 *
 * A vertex is one 32-bit word: its time, and below that the rank of the edge that won
 * (model/edges.h). So one maximum finds both, and the higher rank wins a tie. */
#ifndef LP_GRAPH_RECORD_H
#define LP_GRAPH_RECORD_H
#include "base/alloc.h"
#include "model/edges.h"

enum {
    LP_MAX_WIDTH = 16, /* Lanes in the widest vector. */
    LP_RANK_BITS = 4,
    LP_CYCLE = 1 << LP_RANK_BITS,
    LP_RANK = LP_CYCLE - 1,
    /* Times are rebased on passing the first, and may never reach the second. */
    LP_REBASE_CYCLES = 3 << 25,
    LP_MAX_CYCLES = (1 << 27) - (1 << 23)
};

#define LP_ASSERT_RANKS_FIT(target) \
    _Static_assert(0 LP_EDGES_TO_##target(LP_COUNT_ROW) <= LP_RANK + 1, \
                   "too many edges to " #target);
#define LP_COUNT_ROW(row, source, link, argument, weight, kind) \
    +(LP_WEIGHS_##weight != LP_WEIGHS_DELAY)
LP_TARGETS(LP_ASSERT_RANKS_FIT)

/* A node's record is a vector for each vertex but the first. Fetch and dispatch are kept on the
 * node that opens a slot, and commit and drain on the one that closes it. */
enum { LP_RECORD_VECTORS = LP_STAGE_DRAIN };

/* The weight of a row that few nodes have. It is a time, without a rank. */
typedef struct {
    uint32_t row;
    uint32_t next; /* Of the same node. */
    uint32_t times[LP_MAX_WIDTH];
} lp_wait;

/* Entries are numbered from 1, and 0 ends a list. Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_wait) entries, spare;
    LP_ARRAY(uint32_t) first; /* By node. */
} lp_wait_log;

/* Forgets the first `dropped` nodes, numbers the next `kept` from 0, and has room for `room`. */
void lp_wait_log_slide(lp_wait_log *log, uint32_t dropped, uint32_t kept, uint32_t room);
void lp_wait_log_free(lp_wait_log *log);

static inline lp_wait *lp_wait_at(const lp_wait_log *log, uint32_t number)
{
    return &log->entries.items[number - 1];
}

/* Returns the times for the caller to fill. */
static inline uint32_t *lp_wait_log_add(lp_wait_log *log, uint32_t node, unsigned row)
{
    LP_RESERVE(log->entries, log->entries.count + 1);
    lp_wait *entry = &log->entries.items[log->entries.count++];
    entry->row = row;
    entry->next = log->first.items[node];
    log->first.items[node] = (uint32_t)log->entries.count;
    return entry->times;
}
#endif
