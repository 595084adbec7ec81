/* costs/request.h: what passes from one cache level to the next. No level depends on those below
 * it, so a level can serve a whole list of requests before the next one starts. */
#ifndef LP_COSTS_REQUEST_H
#define LP_COSTS_REQUEST_H
#include "base/alloc.h"
#include "costs/replay.h"

typedef enum {
    LP_REQUEST_READ,
    LP_REQUEST_WRITE,
    LP_REQUEST_PREFETCH,
    LP_REQUEST_WRITE_BACK,
    /* The rest come from a wrong path. They train nothing and are not counted. */
    LP_REQUEST_FILL,     /* As a read. */
    LP_REQUEST_DISPLACE, /* On a miss its line takes a way, but never gives a hit. */
    LP_REQUEST_PROBE,    /* Changes nothing. */
    LP_REQUEST_NONE      /* Does not happen. */
} lp_request_kind;

typedef struct {
    uint64_t address, pc;
    uint32_t flow;       /* Correct-path flows before its own, warm-up included. It may wrap. */
    uint32_t batch_flow; /* Its flow's index in the batch. */
    uint32_t cause;      /* As in lp_traffic. */
    uint8_t kind;        /* lp_request_kind */
    uint8_t level;       /* The lp_level that holds the line, or the next one to ask. */
    uint8_t into;        /* Of a prefetch: the lp_level that asked for it. */
    bool is_fetch : 1;   /* A fetch set it off, and not a data access. */
    unsigned thrash_level : 2; /* As for LP_COST_THRASH_SHIFT. */
    bool walks : 1;            /* It reads a page-table entry, for the access that is its cause. */
    bool is_first_walk : 1;    /* Of such a read: it ends the first walk for its page. */
    bool used_prefetch : 1;    /* It was the first use of a line that `level` had prefetched. */
    bool for_store : 1;        /* Below the first level: a store set it off. */
    bool has_metadata : 1;     /* Of a plug-in's prefetch: `pc` holds that instead. */
} lp_request;

typedef LP_ARRAY(lp_request) lp_requests;

/* A line that lost its place to another. Both are addresses / LP_LINE_BYTES. */
typedef struct {
    uint64_t line, by_line;
    lp_level level;
} lp_eviction;

typedef LP_ARRAY(lp_eviction) lp_evictions;

static inline bool lp_request_is_traffic(const lp_request *request)
{
    return request->walks || request->kind == LP_REQUEST_PREFETCH ||
           request->kind == LP_REQUEST_WRITE_BACK;
}

/* For a prefetch, a write-back or a walk's read that has passed the last level. */
static inline lp_traffic lp_traffic_of(const lp_request *request)
{
    return (lp_traffic){.line = request->address / LP_LINE_BYTES,
                        .cause = request->cause,
                        .write_back = request->kind == LP_REQUEST_WRITE_BACK,
                        .walks = request->walks,
                        .is_first_walk = request->is_first_walk,
                        .into = request->into,
                        .from = request->level};
}

/* What the caches may ask of whoever times an access. */
typedef struct {
    bool (*admits)(void *context, lp_cache_id cache); /* One more prefetch. */
    /* When a line that the last access sent for reaches the cache. Anything past will do if it has.
     */
    uint64_t (*arrival)(void *context, lp_cache_id cache, uint64_t line);
    void *context;
    uint64_t now;
} lp_timing;

/* Goes through two lists in program order, in which a flow's fetch comes before its data accesses.
 * Of two requests with one cause, the first list's comes first. */
typedef struct {
    const lp_requests *first, *second;
    size_t from_first, from_second;
} lp_request_merge;

static inline uint64_t lp_request_place(const lp_request *request)
{
    return (uint64_t)request->batch_flow << 32 | (request->is_fetch ? 0 : request->cause + 1);
}

/* NULL at the end. */
static inline const lp_request *lp_request_merge_next(lp_request_merge *merge)
{
    bool has_first = merge->from_first < merge->first->count,
         has_second = merge->from_second < merge->second->count;
    if (has_first &&
        (!has_second || lp_request_place(&merge->first->items[merge->from_first]) <=
                            lp_request_place(&merge->second->items[merge->from_second])))
        return &merge->first->items[merge->from_first++];
    return has_second ? &merge->second->items[merge->from_second++] : NULL;
}
#endif
