/* graph/record.h: what the forward pass leaves for the traceback.
 *
 * A vertex is one 32-bit word: its time, and below that a code for the edge that won. So one
 * maximum finds both, and the larger code wins a tie. The in-order edges have the largest codes:
 * every vertex of a cycle then leads back to the first of that cycle, and the traceback can find a
 * window's far end by its time alone. */
#ifndef LP_GRAPH_RECORD_H
#define LP_GRAPH_RECORD_H
#include "base/alloc.h"
#include <stdint.h>

enum {
    LP_MAX_WIDTH = 16, /* Lanes in the widest vector. */
    LP_CODE_BITS = 4,
    LP_CYCLE = 1 << LP_CODE_BITS,
    LP_CODE = LP_CYCLE - 1,
    /* Fetch, issue, complete and commit: the wait log has more on this vertex. */
    LP_WAITED = 8,
    LP_CAUSE = LP_WAITED - 1,
    /* Times are rebased on passing the first, and may never reach the second. */
    LP_REBASE_CYCLES = 3 << 25,
    LP_MAX_CYCLES = (1 << 27) - (1 << 23)
};

enum lp_fetch_code {
    LP_FETCH_MEMORY_ORDER,
    LP_FETCH_VALUE,
    LP_FETCH_BTB,
    LP_FETCH_MISPREDICT, /* These four are redirects, with their weight in the log. */
    LP_FETCH_QUEUE,
    LP_FETCH_TAKEN,
    LP_FETCH_WIDTH,
    LP_FETCH_ORDER
};

enum lp_dispatch_code {
    LP_DISPATCH_IQ, /* It must lose every tie: the calendar's count is its time, full or not. */
    LP_DISPATCH_RECOVERY,
    LP_DISPATCH_THROTTLE,
    LP_DISPATCH_SERIALIZE,
    LP_DISPATCH_REGISTERS,
    LP_DISPATCH_SQ,
    LP_DISPATCH_LQ,
    LP_DISPATCH_ROB,
    LP_DISPATCH_DECODE,
    LP_DISPATCH_WIDTH,
    LP_DISPATCH_ORDER
};

enum lp_ready_code {
    LP_READY_DISPATCH,
    LP_READY_IN_ORDER,
    LP_READY_MEMORY_ORDER,
    LP_READY_STORE_ADDRESS,
    LP_READY_STORE,
    LP_READY_PRODUCER /* Plus which. */
};

/* A load's code is otherwise the lp_level that served it. */
enum lp_complete_code { LP_COMPLETE_FORWARDED = 4 };

enum lp_commit_code { LP_COMMIT_FIRST_NODE, LP_COMMIT_LAST_NODE, LP_COMMIT_WIDTH, LP_COMMIT_ORDER };

/* A node's record is one vector for each of these. Fetch and dispatch are kept on the node that
 * opens a slot, and commit on the one that closes it. */
typedef enum {
    LP_AT_FETCH,
    LP_AT_DISPATCH,
    LP_AT_READY,
    LP_AT_ISSUE,
    LP_AT_COMPLETE,
    LP_AT_COMMIT,
    LP_RECORD_VECTORS
} lp_record_field;

/* Weights that few nodes have. They are times, without a code. */
typedef enum {
    LP_WAIT_REDIRECT,
    LP_WAIT_ICACHE,
    LP_WAIT_RECOVERY,
    LP_WAIT_MEMORY_ORDER,
    LP_WAIT_DIVIDER,
    LP_WAIT_TLB,
    LP_WAIT_MSHR,
    LP_WAIT_DRAM_QUEUE,
    LP_WAIT_STORE_TLB, /* The same three, as parts of a drain. */
    LP_WAIT_STORE_MSHR,
    LP_WAIT_STORE_DRAM_QUEUE,
    LP_WAIT_DRAIN, /* From a store's commit to its leaving the store queue. */
    LP_WAIT_BYTES, /* The last two are for EDGE blocks. */
    LP_WAIT_BLOCK_WRITES
} lp_wait;

typedef struct {
    uint32_t node;
    uint32_t wait; /* lp_wait */
    uint32_t times[LP_MAX_WIDTH];
} lp_wait_entry;

/* In node order. Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_wait_entry) entries;
    size_t cursor;
} lp_wait_log;

/* Returns the times for the caller to fill. */
static inline uint32_t *lp_wait_log_add(lp_wait_log *log, uint32_t node, lp_wait wait)
{
    LP_RESERVE(log->entries, log->entries.count + 1);
    lp_wait_entry *entry = &log->entries.items[log->entries.count++];
    entry->node = node;
    entry->wait = wait;
    return entry->times;
}

/* All zeros when nothing was logged. Fast when each node is near the last one asked for. */
const uint32_t *lp_wait_log_find(lp_wait_log *log, uint32_t node, lp_wait wait);
/* Forgets the first `nodes` nodes, and numbers the rest from 0. */
void lp_wait_log_drop(lp_wait_log *log, uint32_t nodes);
#endif
