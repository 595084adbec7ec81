/* graph/kernel/forward.h: the forward pass: each slot of a tile, from fetch to commit. */
#ifndef LP_GRAPH_KERNEL_FORWARD_H
#define LP_GRAPH_KERNEL_FORWARD_H
#include "graph/kernel/blocks.h"
#include "graph/kernel/branch.h"
#include "graph/kernel/rebase.h"

/* Returns when its last node completes. */
INLINE vec run_slot(pipeline *self, visit at)
{
    const lp_node *slot = at.node, *last = lp_last_node(slot);
    select_weights(self, last);
    if (RARELY(self->redirected)) restart_predictor(self, slot);
    fetch_slot(self, at, predict_slot(self, slot, NULL));
    dispatch_slot(self, at);
    enter_issue_queue(self, entries_of_slot(self, slot));

    own_times completed = {splat(0), splat(0)};
    for (;; at.node++, at.position++) {
        completed =
            (own_times){execute_node(self, at, now(self, LP_STAGE_DISPATCH)), completed.own};
        if (at.node == last) break;
    }
    vec commit = join_COMMIT(self, (visit){.node = slot}, splat(0), completed);
    record_vertex(self, at, LP_STAGE_COMMIT, commit);
    pass_stage(self, slot, LP_STAGE_COMMIT, time_of(commit), NULL);
    if (RARELY(self->group->with_throttle))
        free_entry(self, LP_RESOURCE_GATES, self->path.gate_opens, NULL);
    if ((slot->flags | last->flags) & LP_CLOSES_STORE)
        drain_store(self, (visit){.node = last->flags & LP_CLOSES_STORE ? last : slot,
                                  .position = at.position});
    return completed.own;
}

/* A look at the calendar often overlaps the last booking, and then waits for every older store to
 * reach the cache. So no store may miss. */
INLINE void prefetch_records(const pipeline *self, uint32_t position)
{
    enum { NODES = 12, LINE = 64 };
    if (!self->records) return;
    uintptr_t ahead = (uintptr_t)&self->records[position] + NODES * sizeof(record);
#pragma GCC unroll 14
    for (size_t offset = 0; offset < 2 * sizeof(record); offset += LINE)
        __builtin_prefetch((const void *)(ahead + offset), 1);
}

static void report_cycles(pipeline *self)
{
    lp_group *group = self->group;
    for (unsigned column = 0; column < group->lane_count; column++) {
        lp_lane *lane = &group->lanes[column];
        uint64_t cycles =
            lp_lane_cycle(lane, lanes_of(clock_of(&self->path, LP_STAGE_COMMIT))[column]);
        assert(cycles >= lane->result->cycles);
        /* Only order of time has the gate at fetch. */
        if (lane->model->gates_fetch)
            lane->result->doubtful_cycles[LP_DOUBT_ORDER] += cycles - lane->result->cycles;
        lane->result->cycles = cycles;
        lane->result->wrong_path_slots += lanes_of(&self->wrong_slots)[column];
        lane->result->doubtful_cycles[LP_DOUBT_ORDER] += lanes_of(&self->crowded_writes)[column];
        group->too_slow |= group->traces && cycles - lane->traced > INT32_MAX;
    }
    self->wrong_slots = self->crowded_writes = splat(0);
}

static void forward(pipeline *self)
{
    lp_group *group = self->group;
    const lp_wired_tile *tile = group->wired;
    const lp_fork *fork = tile->forks.items;
    for (uint32_t position = (uint32_t)tile->history; position < tile->nodes.count;) {
        visit at = {.node = &tile->nodes.items[position], .position = position};
        const lp_node *last = lp_last_node(at.node);
        prefetch_records(self, position);
        vec completed = RARELY(group->blocks) ? run_block_slot(self, at) : run_slot(self, at);
        position += (uint32_t)(last - at.node) + 1;
        if (last->flags & LP_RESOLVES) {
            leave_bubbles(self, lp_node_last_flow(last));
            if (branch_matters(group, last)) resolve_branch(self, last, fork, completed);
            fork++;
        }
        if (RARELY(any(greater(now(self, LP_STAGE_COMMIT), splat(LP_REBASE_CYCLES * LP_CYCLE)))))
            rebase(self, position);
        if (RARELY(group->too_slow)) return;
    }
    report_cycles(self);
}
#endif
