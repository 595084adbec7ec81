#include "mfir/schema/batch.h"
#include "base/alloc.h"
#include <string.h>

#define RESIZE(column, count) ((column) = lp_resize((column), (count), sizeof *(column)))
#define COPY(column, at, from, begin, end) \
    ((end) > (begin) \
         ? memcpy((column) + (at), (from) + (begin), ((end) - (begin)) * sizeof *(from)) \
         : NULL)

void lp_batch_reserve(lp_batch *batch, size_t flows, size_t accesses, size_t branches)
{
    /* Optional columns are always sized, so a batch can be reused with others. Pages that are
     * never written cost nothing. */
    if (flows > batch->flow_capacity) {
        batch->flow_capacity = LP_MAX(flows, batch->flow_capacity * 2);
        RESIZE(batch->instructions, batch->flow_capacity);
        RESIZE(batch->flags, batch->flow_capacity);
        RESIZE(batch->fetch_cycles, batch->flow_capacity);
        RESIZE(batch->stacks, batch->flow_capacity);
    }
    if (accesses > batch->access_capacity) {
        batch->access_capacity = LP_MAX(accesses, batch->access_capacity * 2);
        RESIZE(batch->addresses, batch->access_capacity);
        RESIZE(batch->values, batch->access_capacity);
        RESIZE(batch->access_cycles, batch->access_capacity);
    }
    if (branches > batch->branch_capacity) {
        batch->branch_capacity = LP_MAX(branches, batch->branch_capacity * 2);
        RESIZE(batch->targets, batch->branch_capacity);
    }
}

void lp_batch_append(lp_batch *batch, const lp_batch *from, lp_cursor begin, lp_cursor end)
{
    lp_cursor at = lp_batch_end(batch);
    batch->columns = from->columns;
    batch->warmup = from->warmup;
    batch->count += end.flow - begin.flow;
    batch->access_count += end.access - begin.access;
    batch->branch_count += end.branch - begin.branch;
    lp_batch_reserve(batch, batch->count, batch->access_count, batch->branch_count);
    COPY(batch->instructions, at.flow, from->instructions, begin.flow, end.flow);
    COPY(batch->flags, at.flow, from->flags, begin.flow, end.flow);
    COPY(batch->addresses, at.access, from->addresses, begin.access, end.access);
    COPY(batch->targets, at.branch, from->targets, begin.branch, end.branch);
    if (from->columns & LP_COLUMN_FETCH_CYCLES)
        COPY(batch->fetch_cycles, at.flow, from->fetch_cycles, begin.flow, end.flow);
    if (from->columns & LP_COLUMN_STACKS)
        COPY(batch->stacks, at.flow, from->stacks, begin.flow, end.flow);
    if (from->columns & LP_COLUMN_VALUES)
        COPY(batch->values, at.access, from->values, begin.access, end.access);
    if (from->columns & LP_COLUMN_ACCESS_CYCLES)
        COPY(batch->access_cycles, at.access, from->access_cycles, begin.access, end.access);
}

void lp_batch_clear(lp_batch *batch)
{
    batch->count = batch->access_count = batch->branch_count = 0;
}

void lp_batch_free(lp_batch *batch)
{
    free(batch->instructions);
    free(batch->flags);
    free(batch->fetch_cycles);
    free(batch->stacks);
    free(batch->addresses);
    free(batch->values);
    free(batch->access_cycles);
    free(batch->targets);
    *batch = (lp_batch){0};
}

size_t lp_cursor_skip(lp_cursor *cursor, const lp_batch *batch, const lp_code *code, size_t count)
{
    lp_cursor at = *cursor;
    size_t skipped = 0;
    while (at.flow < batch->count) {
        bool correct = !(batch->flags[at.flow] & LP_FLOW_WRONG_PATH);
        if (correct && skipped == count) break;
        skipped += correct;
        lp_cursor_step(&at, lp_code_at(code, batch->instructions[at.flow]));
    }
    *cursor = at;
    return skipped;
}
