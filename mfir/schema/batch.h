/* mfir/schema/batch.h: flows (dynamic instructions) in columns, in fetch order.
 * A wrong path comes directly after the branch that caused it, in the same batch.
 * A batch is empty when zeroed. */
#ifndef LP_MFIR_SCHEMA_BATCH_H
#define LP_MFIR_SCHEMA_BATCH_H
#include "mfir/schema/code.h"

enum lp_flow_flags {
    LP_FLOW_TAKEN = 1 << 0,      /* On a wrong path: fetch took it. */
    LP_FLOW_WRONG_PATH = 1 << 1, /* Fetched and never committed. */
    /* By the machine that made the recording. On a wrong path: the flows after it were fetched
     * only once it had resolved. */
    LP_FLOW_MISPREDICTED = 1 << 2,
    /* The same bit, on a wrong-path load that is no branch: that machine got as far as issuing it.
     */
    LP_FLOW_ISSUED = LP_FLOW_MISPREDICTED,
    /* The windows of a sample keep the rest of that machine's prediction of a correct-path branch.
     * Two bits say where its target came from, as an lp_target_source; the last value is a miss of
     * the BTB for a direct branch. */
    LP_FLOW_TARGET_SHIFT = 5,
    LP_FLOW_TARGET = 3 << LP_FLOW_TARGET_SHIFT,
    LP_FLOW_MISJUDGED = 1 << 7, /* It was sure and wrong, or unsure and right. */
    LP_FLOW_DETAILS = LP_FLOW_TARGET | LP_FLOW_MISJUDGED
};

/* The columns that only some inputs hold. */
enum lp_optional_columns {
    LP_COLUMN_VALUES = 1 << 0,
    LP_COLUMN_ACCESS_CYCLES = 1 << 1,
    LP_COLUMN_FETCH_CYCLES = 1 << 2,
    LP_COLUMN_STACKS = 1 << 3
};

typedef struct {
    bool warmup;      /* These flows train caches and predictors, and are not measured. */
    unsigned columns; /* lp_optional_columns; set it before adding any flow. */
    /* Instructions that an edit has taken out. They count with its first flow. */
    uint32_t replaced_instructions;

    size_t count;           /* One for each flow: */
    uint32_t *instructions; /* its id in the code table */
    uint8_t *flags;         /* lp_flow_flags */
    uint16_t *fetch_cycles; /* recorded delay of its fetch, beyond that of a hit */
    uint32_t *stacks;       /* its call stack in the code table; any, if it is not measured */

    size_t access_count;     /* One for each load or store micro-op: */
    uint64_t *addresses;     /* 0 when unknown or masked off, which costs a plain hit */
    uint64_t *values;        /* the first 8 bytes that a load read */
    uint16_t *access_cycles; /* recorded time from issue to data */

    size_t branch_count; /* One for each branch: */
    uint64_t *targets;   /* the PC fetched next on its own path, taken or not */

    /* For each flow, the cycles from the start of the trace to the last commit so far. Only the
     * batches of a foreign trace with times have it, stored or not, and they borrow it. */
    const uint64_t *elapsed_cycles;

    size_t flow_capacity, access_capacity, branch_capacity;
} lp_batch;

/* A position in each of the three kinds of column. */
typedef struct {
    size_t flow, access, branch;
} lp_cursor;

/* Makes room for these totals, after which a producer may fill the columns directly. */
void lp_batch_reserve(lp_batch *batch, size_t flows, size_t accesses, size_t branches);
/* Appends the flows of `from` between two cursors, with its optional columns. */
void lp_batch_append(lp_batch *batch, const lp_batch *from, lp_cursor begin, lp_cursor end);
void lp_batch_clear(lp_batch *batch); /* Keeps its memory. */
void lp_batch_free(lp_batch *batch);

/* Moves past up to `count` correct-path flows and their wrong paths. Returns how many. */
size_t lp_cursor_skip(lp_cursor *cursor, const lp_batch *batch, const lp_code *code, size_t count);

static inline lp_cursor lp_batch_end(const lp_batch *batch)
{
    return (lp_cursor){batch->count, batch->access_count, batch->branch_count};
}

static inline void lp_cursor_step(lp_cursor *cursor, const lp_instruction *instruction)
{
    cursor->flow++;
    cursor->access += instruction->access_count;
    cursor->branch += instruction->branch != LP_NOT_A_BRANCH;
}

/* After adding, the caller fills the optional columns that the batch has. */
static inline void lp_batch_add_flow(lp_batch *batch, uint32_t id, uint8_t flags)
{
    if (batch->count == batch->flow_capacity) lp_batch_reserve(batch, batch->count + 1, 0, 0);
    batch->instructions[batch->count] = id;
    batch->flags[batch->count++] = flags;
}

static inline void lp_batch_add_access(lp_batch *batch, uint64_t address)
{
    if (batch->access_count == batch->access_capacity)
        lp_batch_reserve(batch, 0, batch->access_count + 1, 0);
    batch->addresses[batch->access_count++] = address;
}

static inline void lp_batch_add_target(lp_batch *batch, uint64_t next_pc)
{
    if (batch->branch_count == batch->branch_capacity)
        lp_batch_reserve(batch, 0, 0, batch->branch_count + 1);
    batch->targets[batch->branch_count++] = next_pc;
}
#endif
