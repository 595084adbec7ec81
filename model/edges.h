/* model/edges.h: every edge of the graph. The forward pass expands these rows at compile time, and
 * one walker reads them for the traceback and the explicit graph. The simulator never sees them.
 *
 * A vertex's time is the latest arrival over its edges, plus its delays. Of two edges that arrive
 * together, the later row wins. The edges from the previous slot come last, so every vertex of a
 * cycle leads back to the first of that cycle, and the far end of a window can be found by its time
 * alone. What a scenario may do to a row is what it may do to its kind (mfir/schema/edge_kind.h).
 *
 * For example, X(MISPREDICT, COMPLETE, REDIRECT, 0, LOGGED, MISPREDICT) under LP_EDGES_TO_FETCH
 * reads: a slot is fetched no sooner than a penalty after an older branch that redirects fetch has
 * completed, and those cycles are blamed on `mispredict`. */
#ifndef LP_MODEL_EDGES_H
#define LP_MODEL_EDGES_H
#include "model/plan.h"

/* Which micro-op an edge comes from. */
typedef enum {
    LP_FROM_SELF,
    LP_FROM_SLOT_MATE,     /* The first micro-op of its own slot. */
    LP_FROM_PRODUCER,      /* The last to write the source register that the argument numbers. */
    LP_FROM_STORE_DATA,    /* The youngest older store that overlaps this load, */
    LP_FROM_STORE_ADDRESS, /* and that store's address. */
    LP_FROM_PREVIOUS,      /* The slot before, through the width that the argument names. */
    LP_FROM_WIDTH,         /* The slot that many places back which took the same width, */
    LP_FROM_WINDOW,        /* or the same window. */
    /* Which micro-op the rest come from depends on the lane's timing. */
    LP_FROM_LAST_ISSUER,
    LP_FROM_DECODERS,   /* The slot as many places back as are decoded in a cycle. */
    LP_FROM_BLOCKS,     /* The last slot of the fetch block as many back as are read in a cycle. */
    LP_FROM_LONG_BLOCK, /* The slot before, where their fetch block goes on past the fetch width. */
    LP_FROM_SERIALIZER, /* The slot before, if it or this one drains the pipeline. */
    LP_FROM_SCHEDULER,  /* Whichever made room by issuing. */
    LP_FROM_GATE,       /* A branch at which wp_throttle stopped dispatch. */
    LP_FROM_REDIRECT,   /* Whichever sent fetch back, and so takes the blame. */
    LP_FROM_CODE        /* The stage's own code finds it, and says when it wins. */
} lp_edge_link;

typedef enum {
    LP_WEIGHS_NOTHING,
    LP_WEIGHS_CYCLE,
    LP_WEIGHS_RETIRE,  /* From completion to commit. */
    LP_WEIGHS_DECODE,  /* The depth of the front end. */
    LP_WEIGHS_LATENCY, /* Of the micro-op. */
    LP_WEIGHS_ANSWER,  /* Whatever the ports or the memory system answered. */
    LP_WEIGHS_LOGGED,  /* What the forward pass noted for it. */
    LP_WEIGHS_DELAY    /* The same, but it is added to the winner and does not compete. */
} lp_edge_weight;

#define LP_EDGE_BY_CLASS LP_EDGE_KIND_COUNT /* The kind of the micro-op's own latency. */
#define LP_AS_WINDOW_EDGE(X, name, key, takers, taken, freed, kind, stall) \
    X(name, freed, WINDOW, LP_RESOURCE_##name, NOTHING, kind)

/*    row, source vertex, link, argument, weight, kind */
/* clang-format off */
#define LP_EDGES_TO_FETCH(X) \
    X(REPLAY, COMPLETE, REDIRECT, 0, LOGGED, MEMORY_ORDER) \
    X(VALUE_SQUASH, COMPLETE, REDIRECT, 0, LOGGED, VALUE_SQUASH) \
    X(BTB_MISS, FETCH, REDIRECT, 0, LOGGED, BTB) \
    X(MISPREDICT, COMPLETE, REDIRECT, 0, LOGGED, MISPREDICT) \
    X(FETCH_GATE, COMPLETE, REDIRECT, 0, LOGGED, THROTTLE) \
    LP_FETCH_WINDOWS(LP_AS_WINDOW_EDGE, X) \
    X(BLOCK_WINDOW, COMMIT, CODE, 0, NOTHING, ROB) \
    X(FETCH_GAP, FETCH, LONG_BLOCK, 0, LOGGED, FETCH_BLOCK) \
    X(FETCH_BLOCK, FETCH, BLOCKS, 0, CYCLE, FETCH_BLOCK) \
    X(TAKEN_BRANCH, FETCH, WIDTH, LP_RESOURCE_TAKEN_BRANCHES, CYCLE, TAKEN_BRANCH) \
    X(BLOCK_FETCH, FETCH, CODE, 0, LOGGED, FETCH_WIDTH) \
    X(DECODERS, FETCH, DECODERS, 0, CYCLE, DECODERS) \
    X(FETCH_WIDTH, FETCH, WIDTH, LP_RESOURCE_FETCH_WIDTH, CYCLE, FETCH_WIDTH) \
    X(FETCH_ORDER, FETCH, PREVIOUS, LP_RESOURCE_FETCH_WIDTH, NOTHING, ORDER) \
    X(BUBBLE, PREDICT, SELF, 0, DELAY, BUBBLE) \
    X(LINE_WAIT, PREDICT, SELF, 0, DELAY, ICACHE) \
    X(DECODER_SWITCH, PREDICT, SELF, 0, DELAY, DECODERS)

/* The scheduler's row must lose every tie: its calendar gives a time whether it is full or not. */
#define LP_EDGES_TO_DISPATCH(X) \
    X(SCHEDULER, ISSUE, SCHEDULER, 0, NOTHING, IQ) \
    X(GATE, COMPLETE, GATE, 0, NOTHING, THROTTLE) \
    X(SERIALIZE, COMMIT, SERIALIZER, 0, NOTHING, SERIALIZE) \
    LP_DISPATCH_WINDOWS(LP_AS_WINDOW_EDGE, X) \
    X(DECODE, FETCH, SELF, 0, DECODE, DECODE) \
    X(DISPATCH_WIDTH, DISPATCH, WIDTH, LP_RESOURCE_DISPATCH_WIDTH, CYCLE, DISPATCH_WIDTH) \
    X(DISPATCH_ORDER, DISPATCH, PREVIOUS, LP_RESOURCE_DISPATCH_WIDTH, NOTHING, ORDER) \
    X(RECOVERY, FETCH, REDIRECT, 0, DELAY, RECOVERY)

#define LP_EDGES_TO_READY(X) \
    X(SCHEDULE, DISPATCH, SELF, 0, CYCLE, PIPELINE) \
    X(IN_ORDER, ISSUE, LAST_ISSUER, 0, NOTHING, IN_ORDER) \
    X(OLDER_STORES, COMPLETE, CODE, 0, NOTHING, STORE_WAIT) \
    X(OVERTAKEN_STORE, COMPLETE, STORE_ADDRESS, 0, LOGGED, MEMORY_ORDER) \
    X(STORE_ADDRESS, COMPLETE, STORE_ADDRESS, 0, NOTHING, STORE_FORWARD) \
    X(STORE_DATA, COMPLETE, STORE_DATA, 0, NOTHING, STORE_FORWARD) \
    X(SOURCE_0, COMPLETE, PRODUCER, 0, NOTHING, DATA) \
    X(SOURCE_1, COMPLETE, PRODUCER, 1, NOTHING, DATA) \
    X(SOURCE_2, COMPLETE, PRODUCER, 2, NOTHING, DATA) \
    X(SOURCE_3, COMPLETE, PRODUCER, 3, NOTHING, DATA) \
    X(SOURCE_4, COMPLETE, PRODUCER, 4, NOTHING, DATA) \
    X(SOURCE_5, COMPLETE, PRODUCER, 5, NOTHING, DATA) \
    X(BLOCK_BYTES, DISPATCH, SELF, 0, DELAY, BLOCK_FORMAT) \
    X(BYPASS, DISPATCH, SELF, 0, DELAY, DATA)

#define LP_EDGES_TO_ISSUE(X) \
    X(PORT, READY, SELF, 0, ANSWER, PORT) \
    X(DIVIDER, READY, SELF, 0, DELAY, DIVIDER) \
    X(ACCELERATOR, READY, SELF, 0, DELAY, REPLACED)

/* Exactly one of these applies. The first four are in the order of lp_level. */
#define LP_EDGES_TO_COMPLETE(X) \
    X(EXECUTE, ISSUE, SELF, 0, LATENCY, BY_CLASS) \
    X(FROM_L2, ISSUE, SELF, 0, ANSWER, L2) \
    X(FROM_LLC, ISSUE, SELF, 0, ANSWER, LLC) \
    X(FROM_DRAM, ISSUE, SELF, 0, ANSWER, DRAM) \
    X(FORWARD, ISSUE, SELF, 0, ANSWER, STORE_FORWARD) \
    X(LOAD_TLB, ISSUE, SELF, 0, DELAY, TLB) \
    X(LOAD_MSHR, ISSUE, SELF, 0, DELAY, MSHR) \
    X(LOAD_DRAM_QUEUE, ISSUE, SELF, 0, DELAY, DRAM_QUEUE) \
    X(LOAD_BANDWIDTH, ISSUE, SELF, 0, DELAY, BANDWIDTH) \
    X(LOAD_SPLIT, ISSUE, SELF, 0, DELAY, SPLIT) \
    X(LOAD_ALIAS, ISSUE, SELF, 0, DELAY, ALIAS) \
    X(FORWARD_BLOCKED, ISSUE, SELF, 0, DELAY, STORE_FORWARD) \
    X(WRITEBACK, ISSUE, SELF, 0, DELAY, WRITEBACK)

#define LP_EDGES_TO_COMMIT(X) \
    X(RETIRE_MATE, COMPLETE, SLOT_MATE, 0, RETIRE, PIPELINE) \
    X(RETIRE, COMPLETE, SELF, 0, RETIRE, PIPELINE) \
    X(BLOCK_WRITES, COMMIT, CODE, 0, LOGGED, COMMIT_WIDTH) \
    X(COMMIT_WIDTH, COMMIT, WIDTH, LP_RESOURCE_COMMIT_WIDTH, CYCLE, COMMIT_WIDTH) \
    X(COMMIT_ORDER, COMMIT, PREVIOUS, LP_RESOURCE_COMMIT_WIDTH, NOTHING, ORDER)

/* The delays from STORE_TLB on are parts of the first row, and count only where it wins. */
#define LP_EDGES_TO_DRAIN(X) \
    X(DRAIN, COMMIT, SELF, 0, ANSWER, STORE_DRAIN) \
    X(DRAIN_RATE, DRAIN, CODE, 0, CYCLE, STORE_RATE) \
    X(STORE_CONFLICT, COMMIT, SELF, 0, DELAY, ALIAS) \
    X(STORE_SPLIT, COMMIT, SELF, 0, DELAY, SPLIT) \
    X(STORE_TLB, COMMIT, SELF, 0, DELAY, TLB) \
    X(STORE_MSHR, COMMIT, SELF, 0, DELAY, STORE_DRAIN) \
    X(STORE_DRAM_QUEUE, COMMIT, SELF, 0, DELAY, DRAM_QUEUE) \
    X(STORE_BANDWIDTH, COMMIT, SELF, 0, DELAY, BANDWIDTH)

#define LP_TARGETS(Y) Y(FETCH) Y(DISPATCH) Y(READY) Y(ISSUE) Y(COMPLETE) Y(COMMIT) Y(DRAIN)
/* clang-format on */

/* LP_ROW_NAME numbers the rows. LP_ROWS_TO_TARGET is the first into that vertex. */
#define LP_AS_ROW_NUMBER(name, ...) LP_ROW_##name,
#define LP_AS_ROW_NUMBERS(target) \
    LP_ROWS_TO_##target, LP_ROWS_BEFORE_##target = LP_ROWS_TO_##target - 1, \
                         LP_EDGES_TO_##target(LP_AS_ROW_NUMBER)
enum { LP_TARGETS(LP_AS_ROW_NUMBERS) LP_ROW_COUNT };

typedef struct {
    uint8_t source;   /* lp_stage */
    uint8_t link;     /* lp_edge_link */
    uint8_t argument; /* A resource or a source register's place. */
    uint8_t weight;   /* lp_edge_weight */
    uint8_t kind;     /* lp_edge_kind, or LP_EDGE_BY_CLASS */
} lp_edge_row;

#define LP_AS_EDGE_ROW(name, source, link, argument, weight, kind) \
    {LP_STAGE_##source, LP_FROM_##link, argument, LP_WEIGHS_##weight, LP_EDGE_##kind},
#define LP_AS_EDGE_ROWS(target) LP_EDGES_TO_##target(LP_AS_EDGE_ROW)
static const lp_edge_row lp_edge_rows[] = {LP_TARGETS(LP_AS_EDGE_ROWS)};

/* By lp_stage: its first row. Its last is the one before the next stage's first. */
#define LP_AS_FIRST_ROW(target) LP_ROWS_TO_##target,
static const uint8_t lp_first_rows[] = {0, LP_TARGETS(LP_AS_FIRST_ROW) LP_ROW_COUNT};

/* A row's rank among those into its vertex. */
static inline unsigned lp_row_rank(unsigned row)
{
    int start = 0;
#define LP_FIND_START(target) start = (int)row < LP_ROWS_TO_##target ? start : LP_ROWS_TO_##target;
    LP_TARGETS(LP_FIND_START)
    return row - (unsigned)start;
}

_Static_assert(LP_ROW_BLOCK_BYTES - LP_ROW_SOURCE_0 == LP_MAX_OP_SOURCES, "a row for each source");
#endif
