#include "engine/stacks/callers.h"
#include "base/hash.h"
#include <string.h>

typedef struct {
    lp_caller_rows rows;
    lp_map row_numbers, part_numbers; /* Counted from 1. */
} tally;

static uint64_t function_key(const lp_frame_node *frame)
{
    return lp_mix((uintptr_t)frame->function);
}

static uint64_t line_key(const lp_frame_node *frame)
{
    return lp_mix(lp_mix(function_key(frame) + (uintptr_t)frame->file) + frame->line);
}

static lp_caller_row *row_of(tally *self, uint64_t key, const lp_frame_node *frame)
{
    uint64_t *number = lp_map_at(&self->row_numbers, key);
    if (!*number) {
        LP_PUSH(self->rows, (lp_caller_row){.total.frame = frame});
        *number = self->rows.count;
    }
    return &self->rows.items[*number - 1];
}

static lp_frame_total *part_of(tally *self, lp_caller_row *row, uint64_t key,
                               const lp_frame_node *frame)
{
    uint64_t *number = lp_map_at(&self->part_numbers, key + (uint64_t)(row - self->rows.items));
    if (!*number) {
        LP_PUSH(row->parts, (lp_frame_total){.frame = frame});
        *number = row->parts.count;
    }
    return &row->parts.items[*number - 1];
}

/* For rows too, which start with their total. Of two that tie, a caller comes first. */
static int by_cycles(const void *a, const void *b)
{
    const lp_frame_total *first = a, *second = b;
    if (first->cycles != second->cycles) return first->cycles > second->cycles ? -1 : 1;
    return (first->frame > second->frame) - (first->frame < second->frame);
}

static lp_caller_rows sorted_rows(tally *self)
{
    lp_caller_rows rows = self->rows;
    lp_map_free(&self->row_numbers);
    lp_map_free(&self->part_numbers);
    for (size_t i = 0; i < rows.count; i++) {
        lp_frame_totals *parts = &rows.items[i].parts;
        if (parts->count) qsort(parts->items, parts->count, sizeof *parts->items, by_cycles);
    }
    if (rows.count) qsort(rows.items, rows.count, sizeof *rows.items, by_cycles);
    return rows;
}

static void count_once(lp_frame_total *total, const lp_call_tree *tree, uint32_t node)
{
    if (node < total->counted_until) return;
    total->cycles += tree->nodes.items[node].inclusive_cycles;
    total->counted_until = tree->nodes.items[node].end;
}

lp_caller_rows lp_functions_with_callers(const lp_call_tree *tree)
{
    tally self = {0};
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const lp_frame_node *node = &tree->nodes.items[i],
                            *caller = &tree->nodes.items[node->parent];
        lp_caller_row *row = row_of(&self, function_key(node), node);
        row->own_cycles += node->cycles;
        count_once(&row->total, tree, i);
        if (node->parent) count_once(part_of(&self, row, line_key(caller), caller), tree, i);
    }
    return sorted_rows(&self);
}

lp_caller_rows lp_own_lines(const lp_call_tree *tree)
{
    tally self = {0};
    const lp_frame_node *nodes = tree->nodes.items;
    uint32_t *owners = LP_NEW_ARRAY(uint32_t, tree->nodes.count);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        owners[i] = nodes[i].file && !nodes[i].is_library ? i : owners[nodes[i].parent];
        if (!owners[i] || !nodes[i].cycles) continue;
        lp_caller_row *row = row_of(&self, line_key(&nodes[owners[i]]), &nodes[owners[i]]);
        row->total.cycles += nodes[i].cycles;
        if (owners[i] == i)
            row->own_cycles += nodes[i].cycles;
        else
            part_of(&self, row, function_key(&nodes[i]), &nodes[i])->cycles += nodes[i].cycles;
    }
    free(owners);
    return sorted_rows(&self);
}

void lp_caller_rows_free(lp_caller_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) free(rows->items[i].parts.items);
    free(rows->items);
    *rows = (lp_caller_rows){0};
}
