/* graph/kernel/blocks.h: the EDGE core, after Calipers' Figure 8. The slots of a block share one
 * fetch time, and the last one's commit is the block's. Widths and queues are out of the way. */
#ifndef LP_GRAPH_KERNEL_BLOCKS_H
#define LP_GRAPH_KERNEL_BLOCKS_H
#include "graph/kernel/wrong_path.h"

INLINE vec cycles_for(uint32_t amount, vec per_cycle)
{
    return (amount + per_cycle - 1) / per_cycle;
}

/*   fetch(previous block) -- its bytes / fetch bytes ---> fetch
 *   commit(older block)   -- 0, when the window is full -> fetch
 * Returns the edge from the previous block's commit, which weighs its writes / commit width. */
static vec open_block(pipeline *self, const lp_block_place *place, uint32_t position)
{
    const lane_weights *weights = &self->weights;
    mask all = mask_of(UINT32_MAX);
    if (self->block.bytes) {
        free_entry(self, LP_WINDOW_BLOCKS, self->commit.time, NULL);
        redirect(self, all, self->path.fetch.time,
                 as_time(cycles_for(self->block.bytes, weights->block_fetch_bytes)),
                 LP_FETCH_WIDTH);
        redirect(self, all, window_edge(self, LP_WINDOW_BLOCKS, splat(0), 0, NULL, splat(0)),
                 splat(0), LP_FETCH_QUEUE);
    }
    vec writing = as_time(cycles_for(self->block.writes, weights->block_writes));
    log_wait(self, position, LP_WAIT_BLOCK_WRITES, writing);
    self->block = (block_state){.bytes = place->block_bytes};
    return self->commit.time + writing + LP_COMMIT_WIDTH;
}

/* The cycles after the block's first that bring the instruction's last byte. */
static vec wait_for_bytes(const pipeline *self, const lp_block_place *place)
{
    vec cycles = splat(0);
    for (uint32_t format = 0; format < LP_BLOCK_FORMAT_COUNT; format++)
        cycles = pick(equal(self->weights.block_format, splat(format)),
                      cycles_for(place->ends[format], self->weights.block_fetch_bytes), cycles);
    return as_time(excess(cycles, splat(1)) * self->weights.block_keep >> LP_KEEP_BITS);
}

/*   dispatch(block)  -- 1, and the wait for its bytes --> ready
 *   complete(output) -- 1 ------------------------------> commit(block)
 * A slot here is one node. Returns when it completes. */
OUT_OF_LINE vec run_block_slot(pipeline *self, const lp_node *node, uint32_t position)
{
    lp_block_place place = lp_block_place_of(lp_code_at(self->group->code, node->instruction));
    record *out = &self->records[position];
    select_weights(self, node);
    if (self->redirected) restart_predictor(self, node);
    vec commit = self->commit.time + LP_COMMIT_ORDER;
    if (place.opens) commit = larger(commit, open_block(self, &place, position));
    out->at[LP_AT_FETCH] = fetch_slot(self, node, predict_slot(self, node, NULL), position, NULL);
    out->at[LP_AT_DISPATCH] = dispatch_slot(self, node, position, NULL);
    enter_issue_queue(self, splat(node->slot_issues));

    vec wait = wait_for_bytes(self, &place);
    log_wait(self, position, LP_WAIT_BYTES, wait);
    vec completed = execute_node(self, node, self->path.dispatch.time + wait, position, NULL);
    if (place.output) commit = edge(commit, completed + LP_CYCLE, LP_COMMIT_LAST_NODE);
    self->block.writes += place.writes;
    self->commit.time = time_of(commit);
    if (node->flags & LP_NODE_ENDS_STORE) commit += drain_store(self, node, position);
    out->at[LP_AT_COMMIT] = commit;
    return completed;
}
#endif
