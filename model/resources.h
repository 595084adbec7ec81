/* model/resources.h: what slots compete for in a core. The graph and the simulator both read these
 * rows. A slot is one micro-op, or two that are fused, from fetch to commit. */
#ifndef LP_MODEL_RESOURCES_H
#define LP_MODEL_RESOURCES_H
#include "mfir/schema/edge_kind.h"
#include "mfir/schema/instruction.h"
#include "mfir/schema/timed.h"

/* What a micro-op passes through. Each is a vertex of the graph. */
typedef enum {
    LP_STAGE_PREDICT, /* Could be fetched, if its line were there. */
    LP_STAGE_FETCH,
    LP_STAGE_DISPATCH,
    LP_STAGE_READY, /* Could issue, if a port were free. */
    LP_STAGE_ISSUE,
    LP_STAGE_COMPLETE,
    LP_STAGE_COMMIT,
    LP_STAGE_COUNT,
    LP_STAGE_DRAIN = LP_STAGE_COUNT /* Stores alone: it leaves the store queue. */
} lp_stage;

/* The largest window, which is what removing one gives; and the width that removing one gives. */
enum { LP_MAX_WINDOW = 8192, LP_UNLIMITED = 1 << 30 };

/* Which slots take an entry. The lower bits are classes of micro-ops that issue. */
#define LP_BY_CLASS(name) (UINT64_C(1) << LP_OP_##name)
#define LP_BY_INT_RESULT (UINT64_C(1) << 61)
#define LP_BY_FP_RESULT (UINT64_C(1) << 62)
#define LP_BY_EVERY_SLOT (UINT64_C(1) << 63)
#define LP_BY_OWN_RULE 0

/* A width passes so many slots a cycle. A window holds a slot back until an older one has freed an
 * entry, in order. Each row is passed to ROW with ARG before it:
 *      enumerator, key, taken by, taken at, freed at, lp_edge_kind, lp_stall */
/* clang-format off */
#define LP_WIDTHS(ROW, ARG) \
    ROW(ARG, FETCH_WIDTH, core_fetch_width, LP_BY_EVERY_SLOT, FETCH, FETCH, FETCH_WIDTH, FRONTEND) \
    ROW(ARG, TAKEN_BRANCHES, core_taken_branches, LP_BY_OWN_RULE, FETCH, FETCH, TAKEN_BRANCH, FRONTEND) \
    ROW(ARG, DISPATCH_WIDTH, core_dispatch_width, LP_BY_EVERY_SLOT, DISPATCH, DISPATCH, DISPATCH_WIDTH, BACKEND) \
    ROW(ARG, COMMIT_WIDTH, core_commit_width, LP_BY_EVERY_SLOT, COMMIT, COMMIT, COMMIT_WIDTH, BACKEND)

#define LP_FETCH_WINDOWS(ROW, ARG) \
    ROW(ARG, FETCH_QUEUE, core_fetch_queue, LP_BY_EVERY_SLOT, FETCH, DISPATCH, FETCH_QUEUE, FRONTEND)

/* When several are full at once, the last is blamed. */
#define LP_DISPATCH_WINDOWS(ROW, ARG) \
    ROW(ARG, FP_REGS, core_fp_regs, LP_BY_FP_RESULT, DISPATCH, COMMIT, REGISTERS, REGISTERS) \
    ROW(ARG, INT_REGS, core_int_regs, LP_BY_INT_RESULT, DISPATCH, COMMIT, REGISTERS, REGISTERS) \
    ROW(ARG, SQ, core_sq, LP_BY_CLASS(STORE), DISPATCH, DRAIN, SQ, SQ) \
    ROW(ARG, LQ, core_lq, LP_BY_CLASS(LOAD), DISPATCH, COMMIT, LQ, LQ) \
    ROW(ARG, ROB, core_rob, LP_BY_EVERY_SLOT, DISPATCH, COMMIT, ROB, ROB)

/* These count something else than slots, or are not freed in order, so each has code of its own. */
#define LP_OTHER_RESOURCES(ROW, ARG) \
    ROW(ARG, FTQ, core_ftq, LP_BY_OWN_RULE, PREDICT, FETCH, ORDER, FRONTEND) \
    ROW(ARG, GATES, wp_throttle_limit, LP_BY_OWN_RULE, DISPATCH, COMPLETE, ORDER, THROTTLE) \
    ROW(ARG, EDGE_BLOCKS, edge_blocks, LP_BY_OWN_RULE, FETCH, COMMIT, ROB, ROB) \
    ROW(ARG, SCHEDULER, core_iq, LP_BY_OWN_RULE, DISPATCH, ISSUE, IQ, IQ)
/* clang-format on */

#define LP_WINDOWS(ROW, ARG) LP_FETCH_WINDOWS(ROW, ARG) LP_DISPATCH_WINDOWS(ROW, ARG)
#define LP_RESOURCES(ROW, ARG) LP_WIDTHS(ROW, ARG) LP_WINDOWS(ROW, ARG) LP_OTHER_RESOURCES(ROW, ARG)

#define LP_AS_RESOURCE(unused, name, ...) LP_RESOURCE_##name,
#define LP_AS_RESOURCE_BIT(unused, name, ...) | 1 << LP_RESOURCE_##name
#define LP_AS_RESOURCE_ROW(unused, name, key, takers, taken, freed, kind, stall) \
    {takers, LP_STAGE_##taken, LP_STAGE_##freed, LP_EDGE_##kind, LP_STALL_##stall},

typedef enum { LP_RESOURCES(LP_AS_RESOURCE, ) LP_RESOURCE_COUNT } lp_resource_id;
enum { LP_WIDTH_BITS = 0 LP_WIDTHS(LP_AS_RESOURCE_BIT, ) };

static const struct {
    uint64_t takers;
    lp_stage taken_at, freed_at;
    lp_edge_kind kind;
    lp_stall stall;
} lp_resources[] = {LP_RESOURCES(LP_AS_RESOURCE_ROW, )};

#define LP_IF_TAKEN_AT(stage, name, key, takers, taken, ...) \
    | (LP_STAGE_##taken == (stage)) << LP_RESOURCE_##name
#define LP_IF_FREED_AT(stage, name, key, takers, taken, freed, ...) \
    | (LP_STAGE_##freed == (stage)) << LP_RESOURCE_##name

/* Sets of resources: the widths and windows that a stage takes, and the windows that it frees. */
static inline uint32_t lp_taken_at(lp_stage stage)
{
    return 0 LP_WIDTHS(LP_IF_TAKEN_AT, stage) LP_WINDOWS(LP_IF_TAKEN_AT, stage);
}

static inline uint32_t lp_freed_at(lp_stage stage)
{
    return 0 LP_WINDOWS(LP_IF_FREED_AT, stage);
}

/* The caches, nearest the core first. Those from LP_FIRST_SHARED_CACHE on, and DRAM, are the part
 * that several cores could share.
 *      enumerator, section of the machine, lp_level, lp_edge_kind */
#define LP_CACHES(X) \
    X(L1I, l1i, L1, ICACHE) X(L1D, l1d, L1, L1D) X(L2, l2, L2, L2) X(LLC, llc, LLC, LLC)
#define LP_AS_CACHE_ID(name, ...) LP_##name,
typedef enum {
    LP_CACHES(LP_AS_CACHE_ID) LP_CACHE_COUNT,
    LP_FIRST_SHARED_CACHE = LP_LLC
} lp_cache_id;

/* Units that are not pipelined, so that a micro-op holds one for an interval. The accelerator runs
 * the operations of the edit `replace`. */
typedef enum { LP_INT_DIVIDER, LP_FP_DIVIDER, LP_ACCELERATOR, LP_DIVIDER_COUNT } lp_divider;
/* The same for loads: one that crosses a line, and one that its store covers only in part. */
typedef enum { LP_SPLIT_UNIT, LP_FAILED_FORWARD_UNIT, LP_LOAD_UNIT_COUNT } lp_load_unit;

/* The issue queue as a whole, which every micro-op that issues takes, and its parts. */
typedef enum {
    LP_WHOLE_QUEUE,
    LP_INT_SCHEDULER,
    LP_FP_SCHEDULER,
    LP_MEMORY_SCHEDULER,
    LP_SCHEDULER_COUNT
} lp_scheduler_id;

/* Where the predictor found a taken branch's target. */
typedef enum {
    LP_FROM_BTB_L0,
    LP_FROM_BTB_L1,
    LP_FROM_LAST_BTB,
    LP_FROM_INDIRECT,
    LP_TARGET_SOURCE_COUNT
} lp_target_source;

/* A branch's bubble is numbered by the source of its target, and those of calls follow the others.
 */
enum { LP_BUBBLE_COUNT = 2 * LP_TARGET_SOURCE_COUNT };
#endif
