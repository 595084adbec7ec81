#include "graph/tile.h"
#include <string.h>

/* Bounds a tile's memory when nearly all of it is wrong path. */
enum { MAX_TILE_FLOWS = 8 * LP_TILE_UOPS };

typedef struct {
    size_t uops;
    bool awaits_partner; /* The last flow may fuse with the next, so no cut may fall here. */
    bool full;
} filling;

static bool reaches_cut(const lp_tiler *tiler, const lp_tile *tile, const lp_instruction *next)
{
    return tiler->instructions == tiler->cut_at && tiler->cut_at && tile->ordinals.count &&
           !(next->flags & LP_INSTRUCTION_CONTINUATION);
}

static void follow_calls(lp_return_pcs *open, const lp_instruction *branch)
{
    /* More than any return stack holds. A program that never returns would grow it for ever. */
    enum { KEPT_CALLS = 4096 };
    if (branch->branch == LP_BRANCH_RETURN && open->count) open->count--;
    if (!lp_branch_is_call(branch->branch)) return;
    if (open->count == 2 * KEPT_CALLS) {
        memcpy(open->items, open->items + KEPT_CALLS, KEPT_CALLS * sizeof *open->items);
        open->count = KEPT_CALLS;
    }
    LP_PUSH(*open, branch->pc + branch->length);
}

static void count_flow(lp_tiler *tiler, uint32_t id, const lp_instruction *instruction,
                       bool correct)
{
    bool whole = !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
    if (tiler->batch->warmup) {
        tiler->warmup_instructions += correct && whole;
        if (correct && instruction->branch) follow_calls(&tiler->open_calls, instruction);
    } else if (!correct) {
        tiler->wrong_path_instructions += whole;
    } else {
        tiler->instructions += whole;
        tiler->micro_ops += instruction->uop_count;
        tiler->executions.items[id]++;
        tiler->flows++;
    }
}

/* Moves flows from the current batch into the tile, until either runs out. */
static void take_flows(lp_tiler *tiler, lp_tile *tile, filling *state)
{
    const lp_batch *batch = tiler->batch;
    const lp_code *code = tiler->source->code;
    LP_RESERVE(tiler->executions, (size_t)code->count);
    lp_cursor begin = tiler->cursor, at = begin;
    while (at.flow < batch->count) {
        uint32_t id = batch->instructions[at.flow];
        const lp_instruction *instruction = lp_code_at(code, id);
        bool correct = !(batch->flags[at.flow] & LP_FLOW_WRONG_PATH);
        if (correct) {
            size_t limit = LP_TILE_UOPS + (state->awaits_partner ? LP_MAX_UOPS : 0);
            state->full = state->uops >= limit || reaches_cut(tiler, tile, instruction) ||
                          (tile->ordinals.count >= MAX_TILE_FLOWS && !state->awaits_partner);
            if (state->full) break;
            state->uops += instruction->uop_count;
            state->awaits_partner = instruction->flags & LP_INSTRUCTION_FUSES_WITH_NEXT;
        }
        LP_PUSH(tile->ordinals, (uint32_t)tiler->executions.items[id]);
        count_flow(tiler, id, instruction, correct);
        if (!at.flow)
            *(batch->warmup ? &tiler->warmup_instructions : &tiler->instructions) +=
                batch->replaced_instructions;
        lp_cursor_step(&at, instruction);
    }
    lp_batch_append(&tile->flows, batch, begin, at);
    tiler->cursor = at;
}

lp_status lp_tiler_next(lp_tiler *tiler, bool stop, lp_tile *tile, lp_error *err)
{
    lp_batch_clear(&tile->flows);
    tile->flows.warmup = false;
    tile->ordinals.count = 0;
    tile->first_flow = tiler->flows;
    tile->last = stop;
    for (filling state = {.full = stop}; !state.full;) {
        if (!tiler->batch || tiler->cursor.flow == tiler->batch->count) {
            lp_status status = lp_source_next(tiler->source, &tiler->batch, err);
            if (status != LP_OK) return status;
            tiler->cursor = (lp_cursor){0};
            tile->last = !tiler->batch;
            if (tile->last) break;
        }
        if (tile->flows.count && tile->flows.warmup != tiler->batch->warmup) break;
        take_flows(tiler, tile, &state);
    }
    const lp_address_ranges *advised = &tiler->source->facts.huge_pages;
    for (tile->huge_pages.count = 0; tile->huge_pages.count < advised->count;) {
        lp_address_range range = advised->items[tile->huge_pages.count];
        LP_PUSH(tile->huge_pages, range);
    }
    tile->open_calls.count = 0;
    if (!tile->flows.warmup) {
        lp_return_pcs empty = tile->open_calls;
        tile->open_calls = tiler->open_calls;
        tiler->open_calls = empty;
    }
    return LP_OK;
}

void lp_tile_free(lp_tile *tile)
{
    lp_batch_free(&tile->flows);
    free(tile->ordinals.items);
    free(tile->open_calls.items);
    free(tile->huge_pages.items);
}
