/* model/plan.h: instructions as one machine runs them: micro-ops in slots, with their timing.
 * The graph, the simulator and the scout all read these plans, so fusion is worked out only here.
 * One thread uses a planner. What it hands out never changes, and lasts as long as it does. */
#ifndef LP_MODEL_PLAN_H
#define LP_MODEL_PLAN_H
#include "mfir/schema/source.h"
#include "model/resources.h"
#include "scenarios/machine.h"

/* A macro-fused micro-op has the registers of two. */
enum { LP_SLOT_OPS = 2, LP_MAX_OP_SOURCES = 6, LP_MAX_OP_DESTS = 4 };
/* Of one instruction or fused pair, and of a basic block. Longer blocks are cut. */
enum { LP_MAX_PLAN_OPS = 96, LP_MAX_BLOCK_OPS = 2 * LP_MAX_PLAN_OPS };
/* Pads the destinations, as LP_NO_REG does the sources, so that a reader need not count them. */
enum { LP_UNREAD_REG = LP_REG_COUNT, LP_PC_REG /* For core.branch_chain. */, LP_PLAN_REGS };

/* Latencies and ports are rows of lp_weights, so lanes that differ in them share their plans. There
 * is a row for each class, for each key of a form, and for each figure of a table of forms that no
 * class's row can give. */
enum {
    LP_MAX_TABLE_ROWS = 44,
    LP_FIRST_KEY_ROW = LP_OP_CLASS_COUNT,
    LP_FIRST_TABLE_ROW = LP_FIRST_KEY_ROW + LP_MAX_FORM_KEYS,
    LP_DENORMAL_ROW = LP_FIRST_TABLE_ROW + LP_MAX_TABLE_ROWS,
    LP_TRANSITION_ROW,
    LP_REPLACE_ROW,
    LP_TIMING_ROWS
};

enum lp_op_flags {
    LP_OPENS_SLOT = 1 << 0,
    LP_CLOSES_SLOT = 1 << 1,
    LP_OPENS_FLOW = 1 << 2, /* Its instruction's first; of the first instruction, when fused. */
    LP_FUSED = 1 << 3, /* It also does the work of the next instruction, and belongs to that. */
    LP_ISSUES = 1 << 4,
    LP_COPIES = 1 << 5,   /* A move that rename does. */
    LP_RESOLVES = 1 << 6, /* A branch's last. */
    LP_LOADS = 1 << 7,
    LP_PREFETCHES = 1 << 8, /* A load that asks for its line, and does not wait for it. */
    LP_OPENS_STORE = 1 << 9,
    LP_CLOSES_STORE = 1 << 10,
    LP_DIVIDES = 1 << 11,
    /* These describe a whole slot, and are on the micro-op that opens it. */
    LP_SERIALIZES = 1 << 12,
    LP_OPENS_LINE = 1 << 13,       /* Its instruction starts a fetch block, */
    LP_FUSED_OPENS_LINE = 1 << 14, /* or the one that is fused into it does. */
    LP_RENAMED =
        1 << 15, /* A load takes no time from a queued store at its address, if both have this. */
    LP_FIRST_NODE_FLAG = 1 << 16
};

typedef struct {
    uint32_t instruction;
    uint32_t flags; /* lp_op_flags */
    uint32_t takes; /* On the one that opens a slot. Bit n: the slot takes lp_resource_id n. */
    lp_reg sources[LP_MAX_OP_SOURCES], dests[LP_MAX_OP_DESTS];
    uint8_t source_count, dest_count;
    uint8_t slot_issues;    /* On the one that opens a slot: its scheduler entries. */
    uint8_t more_registers; /* Likewise: the integer ones that it takes beyond the first. */
    uint8_t flow,
        access; /* Its instruction's place in the plan, and its own or its store's access. */
    uint8_t access_bytes;
    uint8_t latency_row, port_row;
    uint8_t extra_latency; /* Beyond its row's. */
    int8_t extra_interval; /* For which it holds its divider, beyond its class's interval. */
    uint8_t divider;       /* The lp_divider that it holds, if it divides. */
    uint8_t kind;          /* The lp_edge_kind that its latency is blamed on. */
    /* 1 + the place of a source that it waits for without using it, or 0. Where that source comes
     * last, the latency is blamed on `false_kind`. */
    uint8_t false_source, false_kind;
    /* For recordings. Timing depends on neither. */
    uint8_t op_class, fused_class;
} lp_op;

/* Consecutive instructions, of which only the last can be a branch. */
typedef struct {
    const lp_op *ops;
    uint16_t op_count;
    uint8_t flow_count, access_count;
} lp_plan;

/* All that plans depend on. It holds no pointer, and can be compared with memcmp(). */
typedef struct {
    bool cracking, macro_fusion, micro_fusion, move_elimination, zeroing_idioms, stack_engine;
    uint8_t grain; /* lp_op_grain */
    bool branch_chain;
    bool edge_blocks; /* Alone: a slot is then one micro-op. */
    /* The keys of [x86], which are all 0 for other code. */
    uint8_t forms, memory_renaming, upper_halves;
    bool keeps_int_moves, move_fusion, unlamination, transitions, denormals, denormal_assist;
    lp_form_key form_keys[LP_MAX_FORM_KEYS]; /* Without the values that rows of weights hold. */
} lp_decoding;

/* What goes through the ports of a store's data has no result. */
static inline bool lp_op_writes_back(const lp_op *op)
{
    return op->port_row != LP_OP_STORE_DATA;
}

/* The entries of a resource that a slot takes beyond the first. */
static inline uint32_t lp_more_entries(const lp_op *slot, lp_resource_id id)
{
    return id == LP_RESOURCE_INT_REGS ? slot->more_registers : 0;
}

lp_decoding lp_decoding_of(const lp_machine *machine, const lp_source_facts *facts);

typedef struct lp_planner lp_planner;
lp_planner *lp_planner_new(const lp_decoding *decoding, const lp_code *code);
void lp_planner_free(lp_planner *planner); /* Accepts NULL. */

lp_plan lp_plan_instruction(lp_planner *planner, uint32_t id);
bool lp_may_fuse(const lp_planner *planner, uint32_t id); /* With some instruction after it. */
/* The two fused, or else the first alone. */
lp_plan lp_plan_pair(lp_planner *planner, uint32_t first, uint32_t second);
/* As many of these instructions as make one basic block, which is planned only once. */
lp_plan lp_plan_block(lp_planner *planner, const uint32_t *ids, size_t count);

static inline bool lp_op_is(const lp_op *op, uint32_t flags)
{
    return op->flags & flags;
}
#endif
