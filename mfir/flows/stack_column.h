/* mfir/flows/stack_column.h: the call stacks of one chunk of flows. Both ends expect a stack to
 * stay, but for a return to go back to that of its call, and for a call or a jump to lead where it
 * last did from the same stack. Only the flows that belie this are stored. Any change here is a new
 * version of the format (docs/formats.md). */
#ifndef LP_MFIR_FLOWS_STACK_COLUMN_H
#define LP_MFIR_FLOWS_STACK_COLUMN_H
#include "base/map.h"
#include "mfir/container/bytes.h"
#include "mfir/schema/batch.h"

/* At the start of a chunk when zeroed. */
typedef struct {
    lp_bytes stored;
    lp_byte_reader rest;
    uint64_t gap; /* Flows since the last surprise, or for a reader until the next. */
    uint32_t stack, last_surprise;
    uint64_t way; /* The stack and the branch that the last flow left by; or 0. */
    lp_map ways;
    LP_ARRAY(uint32_t) returns;
} lp_stack_column;

void lp_stack_column_free(lp_stack_column *column); /* Leaves it zeroed. */

/* Adds the flows from `begin` up to `end` to `stored`. */
void lp_stack_column_put(lp_stack_column *column, const lp_code *code, const lp_batch *batch,
                         size_t begin, size_t end);

/* For a reader, once it has filled `stored`. */
void lp_stack_column_begin(lp_stack_column *column);
/* Gives the batch its stacks. False when the column is invalid. */
bool lp_stack_column_take(lp_stack_column *column, const lp_code *code, lp_batch *batch);
#endif
