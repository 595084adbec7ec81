/* graph/kernel/forward.h: the forward pass: each slot of a tile, from fetch to commit. */
#ifndef LP_GRAPH_KERNEL_FORWARD_H
#define LP_GRAPH_KERNEL_FORWARD_H
#include "graph/kernel/blocks.h"
#include "graph/kernel/branch.h"
#include "graph/kernel/rebase.h"

/*   commit(previous) -- 0, or 1 when the cycle is full --> commit
 *   complete         -- 1 -------------------------------> commit */
INLINE vec commit_slot(pipeline *self, const lp_node *slot, vec completed)
{
    vec vertex = larger(completed + LP_CYCLE, paced(&self->commit, self->weights.commit_width,
                                                    LP_COMMIT_ORDER, LP_COMMIT_WIDTH));
    vec time = time_of(vertex);
    pass(&self->commit, time);
    free_entry(self, LP_WINDOW_ROB, time, NULL);
    if (slot->flags & LP_SLOT_LOAD) free_entry(self, LP_WINDOW_LQ, time, NULL);
    if (slot->flags & LP_SLOT_INT) free_entry(self, LP_WINDOW_INT_REGS, time, NULL);
    if (slot->flags & LP_SLOT_FP) free_entry(self, LP_WINDOW_FP_REGS, time, NULL);
    if (RARELY(self->group->with_throttle))
        free_entry(self, LP_WINDOW_THROTTLE, self->path.gate_opens, NULL);
    return vertex;
}

/* Returns the position of its last node, and when that completes. */
INLINE uint32_t run_slot(pipeline *self, const lp_node *nodes, uint32_t position, vec *completed)
{
    const lp_node *slot = &nodes[position], *last = slot + !(slot->flags & LP_NODE_CLOSES_SLOT);
    select_weights(self, last);
    if (RARELY(self->redirected)) restart_predictor(self, slot);
    vec arrival = predict_slot(self, slot, NULL);
    self->records[position].at[LP_AT_FETCH] = fetch_slot(self, slot, arrival, position, NULL);
    self->records[position].at[LP_AT_DISPATCH] = dispatch_slot(self, slot, position, NULL);
    enter_issue_queue(self, splat(slot->slot_issues));

    vec slowest = splat(0);
    for (const lp_node *node = slot;; node++, position++) {
        *completed = execute_node(self, node, self->path.dispatch.time, position, NULL);
        slowest =
            edge(slowest, *completed, node == last ? LP_COMMIT_LAST_NODE : LP_COMMIT_FIRST_NODE);
        if (node == last) break;
    }
    vec commit = commit_slot(self, slot, slowest);
    if ((slot->flags | last->flags) & LP_NODE_ENDS_STORE)
        commit += drain_store(self, last->flags & LP_NODE_ENDS_STORE ? last : slot, position);
    self->records[position].at[LP_AT_COMMIT] = commit;
    return position;
}

/* A look at the calendar often overlaps the last booking, and then waits for every older store to
 * reach the cache. So no store may miss. */
INLINE void prefetch_ahead(const pipeline *self, uint32_t position)
{
    enum { NODES = 12, LINE = 64 };
    uintptr_t ahead = (uintptr_t)&self->records[position] + NODES * sizeof(record);
#pragma GCC unroll 12
    for (size_t offset = 0; offset < 2 * sizeof(record); offset += LINE)
        __builtin_prefetch((const void *)(ahead + offset), 1);
    __builtin_prefetch(&self->values[(self->path.nodes + NODES) & self->last_value], 1);
    __builtin_prefetch(&self->values[(self->path.nodes + NODES + 1) & self->last_value], 1);
}

static void forward(pipeline *self, uint32_t *records)
{
    lp_group *group = self->group;
    const lp_wired_tile *tile = group->wired;
    const lp_node *nodes = tile->nodes.items;
    const lp_fork *fork = tile->forks.items;
    self->records = (record *)records;
    for (uint32_t position = (uint32_t)tile->history; position < tile->nodes.count; position++) {
        vec completed;
        prefetch_ahead(self, position);
        if (RARELY(group->blocks))
            completed = run_block_slot(self, &nodes[position], position);
        else
            position = run_slot(self, nodes, position, &completed);
        if (nodes[position].flags & LP_NODE_BRANCH) {
            if (branch_matters(group, &nodes[position]))
                resolve_branch(self, &nodes[position], fork, completed);
            fork++;
        }
        if (RARELY(any(greater(self->commit.time, splat(LP_REBASE_CYCLES * LP_CYCLE)))))
            rebase(self, position + 1);
        if (RARELY(group->too_slow)) return;
    }
    for (unsigned column = 0; column < group->lane_count; column++) {
        lp_lane *lane = &group->lanes[column];
        lane->result->cycles = lp_lane_cycle(lane, lanes_of(&self->commit.time)[column]);
        lane->result->wrong_path_slots += lanes_of(&self->wrong_slots)[column];
        group->too_slow |= lane->result->cycles - lane->traced > INT32_MAX;
    }
    self->wrong_slots = splat(0);
}
#endif
