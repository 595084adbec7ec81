#include "mfir/flows/stack_column.h"

void lp_stack_column_free(lp_stack_column *column)
{
    free(column->stored.data);
    free(column->returns.items);
    lp_map_free(&column->ways);
    *column = (lp_stack_column){0};
}

static void learn(lp_stack_column *column, uint32_t stack)
{
    if (column->way) *lp_map_at(&column->ways, column->way) = stack;
    column->stack = column->last_surprise = stack;
}

static inline void pass(lp_stack_column *column, const lp_code *code, uint32_t id)
{
    const lp_branch_kind branch = lp_code_at(code, id)->branch;
    column->way = 0;
    if (branch == LP_NOT_A_BRANCH || branch == LP_BRANCH_CONDITIONAL) return;
    if (branch == LP_BRANCH_RETURN) {
        if (column->returns.count) column->stack = column->returns.items[--column->returns.count];
        return;
    }
    if (lp_branch_is_call(branch)) LP_PUSH(column->returns, column->stack);
    column->way = (uint64_t)column->stack << 32 | (id + 1);
    const uint64_t *known = lp_map_find(&column->ways, column->way);
    if (known) column->stack = (uint32_t)*known;
}

void lp_stack_column_put(lp_stack_column *column, const lp_code *code, const lp_batch *batch,
                         size_t begin, size_t end)
{
    for (size_t flow = begin; flow < end; flow++) {
        if (batch->flags[flow] & LP_FLOW_WRONG_PATH) continue;
        const uint32_t stack = batch->stacks[flow];
        if (stack == column->stack) {
            column->gap++;
        } else {
            lp_bytes_add_varint(&column->stored, column->gap);
            lp_bytes_add_varint(&column->stored,
                                lp_zigzag((uint64_t)stack - column->last_surprise));
            column->gap = 0;
            learn(column, stack);
        }
        pass(column, code, batch->instructions[flow]);
    }
}

static void await_surprise(lp_stack_column *column)
{
    column->gap = column->rest.at == column->rest.end ? UINT64_MAX : lp_take_varint(&column->rest);
}

void lp_stack_column_begin(lp_stack_column *column)
{
    column->rest = lp_read_bytes(&column->stored);
    await_surprise(column);
}

bool lp_stack_column_take(lp_stack_column *column, const lp_code *code, lp_batch *batch)
{
    for (size_t flow = 0; flow < batch->count; flow++) {
        const bool is_correct = !(batch->flags[flow] & LP_FLOW_WRONG_PATH);
        if (is_correct && !column->gap--) {
            const uint64_t stack =
                column->last_surprise + lp_unzigzag(lp_take_varint(&column->rest));
            if (stack >= lp_code_stack_count(code)) return false;
            learn(column, (uint32_t)stack);
            await_surprise(column);
        }
        batch->stacks[flow] = column->stack;
        if (is_correct) pass(column, code, batch->instructions[flow]);
    }
    return !column->rest.failed;
}
