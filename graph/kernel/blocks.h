/* graph/kernel/blocks.h: the EDGE core, after Calipers' Figure 8. The slots of a block share one
 * fetch time, and the last one's commit is the block's. Widths and queues are out of the way. */
#ifndef LP_GRAPH_KERNEL_BLOCKS_H
#define LP_GRAPH_KERNEL_BLOCKS_H
#include "graph/kernel/wrong_path.h"
#include "mfir/schema/block.h"

INLINE vec cycles_for(uint32_t amount, vec per_cycle)
{
    return (amount + per_cycle - 1) / per_cycle;
}

/* A block is fetched once the bytes of the one before have been, and the window has room. Returns
 * the edge from the previous block's commit, which weighs its writes / commit width. */
static vec open_block(pipeline *self, visit at, const lp_block_place *place)
{
    const lane_weights *weights = &self->weights;
    mask all = mask_of(UINT32_MAX);
    if (self->block_bytes) {
        free_entry(self, LP_RESOURCE_EDGE_BLOCKS, now(self, LP_STAGE_COMMIT), NULL);
        redirect(self, all, now(self, LP_STAGE_FETCH),
                 as_time(cycles_for(self->block_bytes, weights->block_fetch_bytes)),
                 LP_ROW_BLOCK_FETCH);
        redirect(self, all,
                 await_entry(self, LP_RESOURCE_EDGE_BLOCKS, 0, splat(0), 0, NULL, splat(0)),
                 splat(0), LP_ROW_BLOCK_WINDOW);
    }
    vec writing = as_time(cycles_for(self->block_writes, weights->block_writes));
    log_wait(self, at, LP_ROW_BLOCK_WRITES, writing);
    self->block_bytes = place->block_bytes;
    self->block_writes = 0;
    return edge(splat(0), now(self, LP_STAGE_COMMIT) + writing, LP_ROW_BLOCK_WRITES);
}

/* The cycles after the block's first that bring the instruction's last byte. */
static vec wait_for_bytes(const pipeline *self, const lp_block_place *place)
{
    vec cycles = splat(0);
    for (uint32_t format = 0; format < LP_BLOCK_FORMAT_COUNT; format++)
        cycles = pick(equal(self->weights.block_format, splat(format)),
                      cycles_for(place->ends[format], self->weights.block_fetch_bytes), cycles);
    return as_time(excess(cycles, splat(1)) * self->weights.keep[LP_EDGE_BLOCK_FORMAT] >>
                   LP_KEEP_BITS);
}

/* A slot here is one node, and a block's commit waits only for its outputs. Returns when the node
 * completes. */
OUT_OF_LINE vec run_block_slot(pipeline *self, visit at)
{
    const lp_node *node = at.node;
    lp_block_place place = lp_block_place_of(lp_code_at(self->group->code, node->op->instruction));
    select_weights(self, node);
    if (self->redirected) restart_predictor(self, node);
    vec commit = from_PREVIOUS(self, at, splat(0), LP_ROW_COMMIT_ORDER, (own_times){0});
    if (place.opens) commit = larger(commit, open_block(self, at, &place));
    fetch_slot(self, at, predict_slot(self, node, NULL));
    dispatch_slot(self, at);
    enter_issue_queue(self, entries_of_slot(self, node));

    vec wait = wait_for_bytes(self, &place);
    vec completed = execute_node(self, at, now(self, LP_STAGE_DISPATCH) + wait);
    if (self->records)
        log_wait(self, at, LP_ROW_BLOCK_BYTES,
                 only(won(*vertex_at(self, at.position, LP_STAGE_READY), LP_ROW_SCHEDULE), wait));
    if (place.output)
        commit = from_SELF(self, at, commit, LP_ROW_RETIRE, (own_times){.own = completed});
    self->block_writes += place.writes;
    *clock_of(&self->path, LP_STAGE_COMMIT) = time_of(commit);
    record_vertex(self, at, LP_STAGE_COMMIT, commit);
    if (node->flags & LP_CLOSES_STORE) drain_store(self, at);
    return completed;
}
#endif
