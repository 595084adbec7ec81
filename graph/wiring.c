#include "graph/wiring.h"
#include "costs/replay.h"
#include "graph/stores.h"
#include <assert.h>
#include <string.h>

/* Where one path has got to. */
typedef struct {
    lp_cursor at;
    uint64_t nodes; /* So far, counting from beyond the reach of any distance. */
    uint64_t previous_pc;
    bool previous_taken;
} path_cursor;

struct lp_wiring {
    lp_planner *planner;
    const lp_code *code;
    lp_store_index *stores;
    lp_store_history history;
    LP_ARRAY(bool) warmed; /* By static instruction. */
    path_cursor correct;
    bool renames;
    uint64_t writers[LP_PLAN_REGS]; /* The correct-path node that each register waits for. */
};

lp_wiring *lp_wiring_new(const lp_decoding *decoding, const lp_code *code, bool renames)
{
    lp_wiring *wiring = LP_NEW(lp_wiring);
    wiring->planner = lp_planner_new(decoding, code);
    wiring->code = code;
    wiring->stores = lp_store_index_new();
    wiring->correct = (path_cursor){.nodes = LP_MAX_DISTANCE + 1, .previous_pc = UINT64_MAX};
    wiring->renames = renames;
    return wiring;
}

void lp_wiring_free(lp_wiring *wiring)
{
    if (!wiring) return;
    lp_planner_free(wiring->planner);
    lp_store_index_free(wiring->stores);
    free(wiring->warmed.items);
    free(wiring);
}

void lp_wired_tile_free(lp_wired_tile *tile)
{
    free(tile->nodes.items);
    free(tile->stacks.items);
    free(tile->wrong_nodes.items);
    free(tile->forks.items);
}

/* Writes the nodes of the next block, which ends by the flow `end`. Returns how many. */
static size_t wire_block(lp_wiring *wiring, const lp_batch *flows, size_t end, path_cursor *path,
                         lp_node *nodes)
{
    const uint32_t *ids = flows->instructions + path->at.flow;
    lp_plan plan = lp_plan_block(wiring->planner, ids, end - path->at.flow);
    for (uint32_t i = 0; i < plan.op_count; i++) {
        const lp_op *op = &plan.ops[i];
        lp_node *node = &nodes[i];
        *node = (lp_node){.op = op,
                          op->flags,
                          op->takes,
                          .flow = (uint32_t)path->at.flow + op->flow,
                          .access = (uint32_t)path->at.access + op->access};
        if (!(op->flags & (LP_LOADS | LP_CLOSES_STORE))) continue;
        lp_store_index_link(wiring->stores, node, path->nodes + i, flows->addresses[node->access]);
        if (!(op->flags & LP_PREFETCHES))
            lp_node_mark(node, lp_mark_access(path == &wiring->correct ? &wiring->history : NULL,
                                              op->flags & LP_CLOSES_STORE,
                                              flows->addresses[node->access], op->access_bytes));
        if (node->stores_back && wiring->warmed.items[op->instruction]) node->flags |= LP_WARMED;
    }
    if (lp_starts_block(lp_code_at(wiring->code, *ids)->pc, path->previous_pc,
                        path->previous_taken))
        nodes->flags |= LP_OPENS_LINE | (path->previous_taken ? LP_AFTER_TAKEN : 0);
    lp_node *last = &nodes[plan.op_count - 1];
    bool branches = last->flags & LP_RESOLVES;
    path->previous_pc = lp_code_at(wiring->code, last->op->instruction)->pc;
    path->previous_taken = branches && flows->flags[lp_node_last_flow(last)] & LP_FLOW_TAKEN;
    last[-!(last->flags & LP_OPENS_SLOT)].takes |= (uint32_t)path->previous_taken
                                                   << LP_RESOURCE_TAKEN_BRANCHES;
    path->at.flow += plan.flow_count;
    path->at.access += plan.access_count;
    path->at.branch += branches;
    path->nodes += plan.op_count;
    return plan.op_count;
}

/* Where the flows from `flow` on leave their path. */
static size_t end_of_path(const lp_batch *flows, size_t flow)
{
    unsigned path = flows->flags[flow] & LP_FLOW_WRONG_PATH;
    while (flow < flows->count && (flows->flags[flow] & LP_FLOW_WRONG_PATH) == path) flow++;
    return flow;
}

static void wire_wrong_path(lp_wiring *wiring, const lp_batch *flows, lp_wired_tile *tile,
                            lp_fork *fork)
{
    const lp_cursor begin = wiring->correct.at;
    const lp_instruction *branch =
        lp_code_at(wiring->code, flows->instructions[begin.flow - !!begin.flow]);
    uint64_t first_pc = lp_code_at(wiring->code, flows->instructions[begin.flow])->pc;
    path_cursor wrong = {begin, wiring->correct.nodes, UINT64_MAX,
                         first_pc != branch->pc + branch->length};
    uint64_t mark = lp_store_index_mark(wiring->stores);
    size_t first = tile->wrong_nodes.count;
    for (size_t end = end_of_path(flows, begin.flow); wrong.at.flow < end;) {
        LP_RESERVE(tile->wrong_nodes, tile->wrong_nodes.count + LP_MAX_BLOCK_OPS);
        tile->wrong_nodes.count += wire_block(wiring, flows, end, &wrong,
                                              tile->wrong_nodes.items + tile->wrong_nodes.count);
    }
    lp_store_index_undo(wiring->stores, mark);
    wiring->correct.at = wrong.at;
    if (!fork) return;
    *fork = (lp_fork){fork->target,
                      (uint32_t)first,
                      (uint32_t)(tile->wrong_nodes.count - first),
                      0,
                      (uint32_t)begin.flow,
                      (uint32_t)wrong.at.flow,
                      (uint32_t)begin.access,
                      (uint32_t)wrong.at.access,
                      false};
    for (size_t i = first; i < tile->wrong_nodes.count; i++) {
        fork->slot_count += tile->wrong_nodes.items[i].flags & LP_OPENS_SLOT;
        fork->divides |= tile->wrong_nodes.items[i].flags & LP_DIVIDES;
    }
}

/* Returns the fork of its last node, if that is a branch. */
static lp_fork *wire_correct_path(lp_wiring *wiring, const lp_batch *flows, lp_wired_tile *tile)
{
    path_cursor *path = &wiring->correct;
    bool branches = false;
    for (size_t end = end_of_path(flows, path->at.flow); path->at.flow < end;) {
        LP_RESERVE(tile->nodes, tile->nodes.count + LP_MAX_BLOCK_OPS);
        tile->nodes.count +=
            wire_block(wiring, flows, end, path, tile->nodes.items + tile->nodes.count);
        branches = tile->nodes.items[tile->nodes.count - 1].flags & LP_RESOLVES;
        if (branches)
            LP_PUSH(tile->forks, (lp_fork){.target = flows->targets[path->at.branch - 1]});
    }
    return branches ? &tile->forks.items[tile->forks.count - 1] : NULL;
}

static void keep_history(const lp_wired_tile *previous, lp_wired_tile *tile)
{
    size_t kept = lp_wired_overlap(previous), dropped = previous->nodes.count - kept;
    LP_RESERVE(tile->nodes, kept + 1);
    if (kept) memcpy(tile->nodes.items, previous->nodes.items + dropped, kept * sizeof(lp_node));
    if (kept && previous->stacks.items) {
        LP_RESERVE(tile->stacks, kept);
        memcpy(tile->stacks.items, previous->stacks.items + dropped, kept * sizeof(uint32_t));
    }
    tile->nodes.count = tile->history = kept;
    tile->first_number = previous->first_number + dropped;
    tile->wrong_nodes.count = tile->forks.count = 0;
}

static void add_stacks(const lp_batch *flows, lp_wired_tile *tile)
{
    LP_RESERVE(tile->stacks, tile->nodes.count);
    for (size_t i = tile->history; i < tile->nodes.count; i++)
        tile->stacks.items[i] = flows->stacks[tile->nodes.items[i].flow];
}

static void warm_up(lp_wiring *wiring, const lp_batch *flows)
{
    for (size_t flow = 0; flow < flows->count; flow++)
        wiring->warmed.items[flows->instructions[flow]] |=
            !(flows->flags[flow] & LP_FLOW_WRONG_PATH);
    wiring->correct.previous_pc = UINT64_MAX;
}

void lp_wiring_run(lp_wiring *wiring, const lp_tile *tile, const lp_wired_tile *previous,
                   lp_wired_tile *out)
{
    const lp_batch *flows = &tile->flows;
    keep_history(previous, out);
    LP_RESERVE(wiring->warmed, (size_t)wiring->code->count);
    if (flows->warmup) {
        warm_up(wiring, flows);
        return;
    }
    uint64_t first_number = wiring->correct.nodes;
    wiring->correct.at = (lp_cursor){0};
    for (lp_fork *fork = NULL; wiring->correct.at.flow < flows->count;) {
        if (flows->flags[wiring->correct.at.flow] & LP_FLOW_WRONG_PATH)
            wire_wrong_path(wiring, flows, out, fork);
        else
            fork = wire_correct_path(wiring, flows, out);
    }
    if (flows->columns & LP_COLUMN_STACKS) add_stacks(flows, out);
    assert(wiring->correct.at.access == flows->access_count);
    for (size_t i = out->history; wiring->renames && i < out->nodes.count; i++)
        lp_node_rename(&out->nodes.items[i], first_number++, wiring->writers);
}
