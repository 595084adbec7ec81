/* graph/kernel/traceback.h: follows every lane's winning edges back through a tile in one sweep.
 *
 * The newest commit need not lie on the final critical path, so, as in a Viterbi decoder, the
 * sweep first walks the tile's last LP_OVERLAP nodes without charging. It then charges down to
 * where the previous tile began to. Each lane has a budget of exactly the cycles between those two
 * points, so the charges sum to its cycles even when the two paths do not join.
 *
 * A lane carries a time, and seeks the youngest older vertex of one stage that has that time. */
#ifndef LP_GRAPH_KERNEL_TRACEBACK_H
#define LP_GRAPH_KERNEL_TRACEBACK_H
#include "costs/latency.h"
#include "graph/kernel/pipeline.h"

typedef struct {
    vec time, budget;
    vec target;                /* A completion is sought at this node or before. */
    vec spent, spent_on_older; /* To be charged to this node, and to the one before it. */
    mask at_fetch, at_dispatch, at_issue, at_complete, at_commit, at_drain;
} trace;

typedef struct {
    vec cycles[LP_EDGE_KIND_COUNT], crossings[LP_EDGE_KIND_COUNT];
    lp_wait_log *waits;
    bool blocks;
} ledger;

INLINE mask has_code(mask lanes, vec code, uint32_t wanted)
{
    return lanes & equal(code, splat(wanted));
}

/* Steps back along an edge of this weight. */
INLINE vec spend(trace *path, ledger *book, lp_edge_kind kind, mask lanes, vec weight)
{
    weight = only(lanes, weight);
    vec cycles = smaller(as_cycles(weight), path->budget);
    path->time -= weight;
    path->budget -= cycles;
    book->cycles[kind] += cycles;
    return cycles;
}

INLINE void charge(trace *path, ledger *book, lp_edge_kind kind, mask lanes, vec weight)
{
    path->spent += spend(path, book, kind, lanes, weight);
}

INLINE vec logged(ledger *book, uint32_t position, lp_wait wait)
{
    return load(lp_wait_log_find(book->waits, position, wait));
}

/* A full cycle passes a slot on to the next. An EDGE block takes as many as its size needs. */
INLINE vec width_weight(ledger *book, uint32_t position, lp_wait of_block)
{
    return RARELY(book->blocks) ? logged(book, position, of_block) : splat(LP_CYCLE);
}

INLINE mask cross(ledger *book, lp_edge_kind kind, mask lanes)
{
    book->crossings[kind] += only(lanes, splat(1));
    return lanes;
}

INLINE void seek_completion(trace *path, mask lanes, uint32_t position)
{
    path->at_complete |= lanes;
    path->target = pick(lanes, splat(position), path->target);
}

static const lp_edge_kind miss_waits[] = {LP_EDGE_TLB, LP_EDGE_MSHR, LP_EDGE_DRAM_QUEUE};

INLINE void trace_drain(trace *path, ledger *book, vec commit, uint32_t position)
{
    vec wait = splat(LP_CYCLE);
    if (any(overlap(commit, splat(LP_WAITED)))) wait = logged(book, position, LP_WAIT_DRAIN);
    mask here = path->at_drain & equal(time_of(commit) + wait, path->time);
    if (any(here & overlap(commit, splat(LP_WAITED)))) {
        for (unsigned i = 0; i < LP_COUNT_OF(miss_waits); i++) {
            vec part = smaller(logged(book, position, LP_WAIT_STORE_TLB + i), wait - LP_CYCLE);
            charge(path, book, miss_waits[i], here, part);
            wait -= part;
        }
    }
    charge(path, book, LP_EDGE_STORE_DRAIN, here, wait);
    path->at_drain &= ~here;
    path->at_commit |= here;
}

INLINE void trace_commit(trace *path, ledger *book, vec vertex, uint32_t position)
{
    vec code = vertex & LP_CAUSE;
    mask here = path->at_commit & equal(time_of(vertex), path->time);
    mask completed = here & greater(splat(LP_COMMIT_WIDTH), code);
    charge(path, book, LP_EDGE_COMMIT_WIDTH, has_code(here, code, LP_COMMIT_WIDTH),
           width_weight(book, position, LP_WAIT_BLOCK_WRITES));
    charge(path, book, LP_EDGE_PIPELINE, completed, splat(LP_CYCLE));
    path->at_commit &= ~completed;
    path->at_complete |= completed;
    path->target = pick(completed, code + (position - LP_COMMIT_LAST_NODE), path->target);
}

INLINE void trace_load(trace *path, ledger *book, const record *times, uint32_t position, mask here)
{
    static const lp_edge_kind sources[] = {LP_EDGE_L1D, LP_EDGE_L2, LP_EDGE_LLC, LP_EDGE_DRAM,
                                           LP_EDGE_STORE_FORWARD};
    vec vertex = times->at[LP_AT_COMPLETE], issue = time_of(times->at[LP_AT_ISSUE]);
    if (!any(here & overlap(vertex, splat(LP_CODE)))) {
        charge(path, book, LP_EDGE_L1D, here, path->time - issue);
        return;
    }
    if (any(here & overlap(vertex, splat(LP_WAITED))))
        for (unsigned i = 0; i < LP_COUNT_OF(miss_waits); i++)
            charge(path, book, miss_waits[i], here, logged(book, position, LP_WAIT_TLB + i));
    for (unsigned i = 0; i < LP_COUNT_OF(sources); i++)
        charge(path, book, sources[i], has_code(here, vertex & LP_CAUSE, i), path->time - issue);
}

/* From the node's issue, through its wait for a port, to what it was ready after. */
INLINE void trace_issue(trace *path, ledger *book, const lp_node *node, const record *times,
                        uint32_t position, mask here)
{
    vec ready = times->at[LP_AT_READY], code = ready & LP_CODE;
    if (RARELY(node->op_class == LP_OP_INT_DIV || node->op_class == LP_OP_FP_DIV))
        charge(path, book, LP_EDGE_DIVIDER, here, logged(book, position, LP_WAIT_DIVIDER));
    charge(path, book, LP_EDGE_PORT, here, path->time - time_of(ready));
    mask dispatched = has_code(here, code, LP_READY_DISPATCH);
    charge(path, book, LP_EDGE_PIPELINE, dispatched, splat(LP_CYCLE));
    if (RARELY(book->blocks))
        charge(path, book, LP_EDGE_BLOCK_FORMAT, dispatched, logged(book, position, LP_WAIT_BYTES));
    path->at_dispatch |= dispatched;
    path->at_issue = (path->at_issue & ~here) | has_code(here, code, LP_READY_IN_ORDER);
    for (uint32_t i = 0; i < 2 || i < node->producer_count; i++)
        seek_completion(path, has_code(here, code, LP_READY_PRODUCER + i),
                        position - node->producers[i]);
    if (!node->stores_back) return;
    uint32_t stored = position - node->store_distance;
    mask squashed = has_code(here, code, LP_READY_MEMORY_ORDER);
    if (RARELY(any(squashed)))
        charge(path, book, LP_EDGE_MEMORY_ORDER, squashed,
               logged(book, position, LP_WAIT_MEMORY_ORDER));
    seek_completion(path, has_code(here, code, LP_READY_STORE), stored);
    seek_completion(path, squashed | has_code(here, code, LP_READY_STORE_ADDRESS),
                    stored - !!(node->flags & LP_NODE_AFTER_SPLIT));
}

INLINE void trace_execution(trace *path, ledger *book, const lp_node *node, const record *times,
                            uint32_t position)
{
    mask here = path->at_complete & ~greater(splat(position), path->target);
    if (!any(here | path->at_issue)) return;
    vec issue = time_of(times->at[LP_AT_ISSUE]);
    here &= equal(time_of(times->at[LP_AT_COMPLETE]), path->time);
    path->at_complete &= ~here;
    if (node->op_class == LP_OP_LOAD)
        trace_load(path, book, times, position, here);
    else
        charge(path, book, lp_execution_edge(node->op_class), here, path->time - issue);
    if (node->flags & LP_NODE_ISSUES) here |= path->at_issue & equal(issue, path->time);
    trace_issue(path, book, node, times, position, here);
}

/* The edges into dispatch that do not come from the slot before. */
INLINE void leave_dispatch(trace *path, ledger *book, const record *times, uint32_t position,
                           mask here)
{
    vec code = times->at[LP_AT_DISPATCH] & LP_CODE, fetch = times->at[LP_AT_FETCH];
    path->at_dispatch &= ~here;
    mask recovered = has_code(here, code, LP_DISPATCH_RECOVERY);
    if (RARELY(any(recovered)))
        path->spent_on_older += spend(path, book, LP_EDGE_RECOVERY, recovered,
                                      logged(book, position, LP_WAIT_RECOVERY));
    mask decoded = recovered | has_code(here, code, LP_DISPATCH_DECODE);
    vec refill = spend(path, book, LP_EDGE_DECODE, decoded, path->time - time_of(fetch));
    /* The refill after a redirect is the fault of the branch. */
    vec after_redirect = only(greater(splat(LP_FETCH_QUEUE), fetch & LP_CAUSE), refill);
    path->spent_on_older += after_redirect;
    path->spent += refill - after_redirect;
    path->at_fetch |= decoded;
    if (!any(here & ~decoded)) return;
    path->at_commit |= cross(book, LP_EDGE_ROB, has_code(here, code, LP_DISPATCH_ROB)) |
                       cross(book, LP_EDGE_LQ, has_code(here, code, LP_DISPATCH_LQ)) |
                       cross(book, LP_EDGE_REGISTERS, has_code(here, code, LP_DISPATCH_REGISTERS)) |
                       cross(book, LP_EDGE_SERIALIZE, has_code(here, code, LP_DISPATCH_SERIALIZE));
    path->at_drain |= cross(book, LP_EDGE_SQ, has_code(here, code, LP_DISPATCH_SQ));
    path->at_issue |= cross(book, LP_EDGE_IQ, has_code(here, code, LP_DISPATCH_IQ));
    seek_completion(path, cross(book, LP_EDGE_THROTTLE, has_code(here, code, LP_DISPATCH_THROTTLE)),
                    position - 1);
}

INLINE void trace_dispatch(trace *path, ledger *book, const record *times, uint32_t position)
{
    vec vertex = times->at[LP_AT_DISPATCH], code = vertex & LP_CODE;
    mask here = path->at_dispatch & equal(time_of(vertex), path->time);
    charge(path, book, LP_EDGE_DISPATCH_WIDTH, has_code(here, code, LP_DISPATCH_WIDTH),
           splat(LP_CYCLE));
    here &= greater(splat(LP_DISPATCH_WIDTH), code);
    if (any(here)) leave_dispatch(path, book, times, position, here);
}

INLINE void trace_fetch(trace *path, ledger *book, vec vertex, uint32_t position)
{
    static const lp_edge_kind redirects[] = {LP_EDGE_MEMORY_ORDER, LP_EDGE_VALUE_SQUASH,
                                             LP_EDGE_BTB, LP_EDGE_MISPREDICT};
    vec code = vertex & LP_CAUSE;
    mask here = path->at_fetch & equal(time_of(vertex), path->time);
    if (RARELY(any(here & overlap(vertex, splat(LP_WAITED)))))
        charge(path, book, LP_EDGE_ICACHE, here, logged(book, position, LP_WAIT_ICACHE));
    charge(path, book, LP_EDGE_FETCH_WIDTH, has_code(here, code, LP_FETCH_WIDTH),
           width_weight(book, position, LP_WAIT_REDIRECT));
    charge(path, book, LP_EDGE_TAKEN_BRANCH, has_code(here, code, LP_FETCH_TAKEN), splat(LP_CYCLE));
    here &= greater(splat(LP_FETCH_TAKEN), code);
    if (!any(here)) return;
    vec weight = logged(book, position, LP_WAIT_REDIRECT);
    for (unsigned i = 0; i < LP_COUNT_OF(redirects); i++)
        path->spent_on_older += spend(path, book, redirects[i], has_code(here, code, i), weight);
    mask queued = has_code(here, code, LP_FETCH_QUEUE);
    here &= ~has_code(here, code, LP_FETCH_BTB);
    path->at_fetch &= ~here;
    if (RARELY(book->blocks))
        path->at_commit |= cross(book, LP_EDGE_ROB, queued);
    else
        path->at_dispatch |= cross(book, LP_EDGE_FETCH_QUEUE, queued);
    seek_completion(path, here & ~queued, position - 1);
}

INLINE void add_to_place(lp_place_table *places, const lp_node *node, vec cycles)
{
    uint32_t *row = lp_place_table_row(places, node->instruction);
    store(row, load(row) + cycles);
}

/* Sweeps from just below `end` down to `begin`. Places are charged if a table is given. */
OUT_OF_LINE void sweep(const pipeline *self, trace *state, ledger *book, uint32_t begin,
                       uint32_t end, lp_place_table *places)
{
    const lp_node *nodes = self->group->wired->nodes.items;
    trace path = *state;
    for (uint32_t position = end; position-- > begin;) {
        const lp_node *node = &nodes[position];
        const record *times = record_at(self, position);
        for (size_t offset = 0; offset < sizeof(record); offset += 64)
            __builtin_prefetch((const void *)((uintptr_t)times - 12 * sizeof(record) + offset));
        path.spent = path.spent_on_older;
        path.spent_on_older = splat(0);
        if (node->flags & LP_NODE_CLOSES_SLOT && any(path.at_commit | path.at_drain)) {
            bool paired = position && !(node->flags & LP_NODE_OPENS_SLOT);
            if (RARELY(any(path.at_drain)) &&
                (node->flags | node[-paired].flags) & LP_NODE_ENDS_STORE)
                trace_drain(&path, book, times->at[LP_AT_COMMIT], position);
            trace_commit(&path, book, times->at[LP_AT_COMMIT], position);
        }
        trace_execution(&path, book, node, times, position);
        if (node->flags & LP_NODE_OPENS_SLOT) {
            if (any(path.at_dispatch)) trace_dispatch(&path, book, times, position);
            if (any(path.at_fetch)) trace_fetch(&path, book, times->at[LP_AT_FETCH], position);
        }
        if (places && any(greater(path.spent, splat(0)))) add_to_place(places, node, path.spent);
    }
    *state = path;
}

static trace_cut cut_of(const trace *path)
{
    const mask seeks[] = {path->at_fetch,    path->at_dispatch, path->at_issue,
                          path->at_complete, path->at_commit,   path->at_drain};
    trace_cut cut = {.time = path->time, .exists = true};
    for (unsigned i = 0; i < LP_COUNT_OF(seeks); i++) cut.seeks += only(seeks[i], splat(i));
    return cut;
}

static void add_to_results(lp_group *group, ledger *book, vec charged, uint32_t seams)
{
    for (unsigned column = 0; column < group->lane_count; column++) {
        lp_lane *lane = &group->lanes[column];
        for (unsigned kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
            lane->result->by_kind[kind] += lanes_of(&book->cycles[kind])[column];
            lane->result->crossings[kind] += lanes_of(&book->crossings[kind])[column];
        }
        lane->traced += lanes_of(&charged)[column];
        lane->result->seams += seams >> column & 1;
    }
}

/* Charges the nodes below `end`, along the path that has reached it. */
static void charge_segment(pipeline *self, trace *path, uint32_t end)
{
    lp_group *group = self->group;
    ledger book = {.waits = &group->waits, .blocks = group->blocks};
    trace_cut start = cut_of(path);
    vec charged = path->budget;
    uint32_t most = 0;
    for (unsigned lane = 0; lane < LP_WIDTH; lane++) most = LP_MAX(most, lanes_of(&charged)[lane]);
    lp_place_table_prepare(&group->places, group->code->count, most);

    path->spent_on_older = splat(0);
    sweep(self, path, &book, 0, end, &group->places);
    book.cycles[LP_EDGE_SEAM] = path->budget;
    add_to_place(&group->places, group->wired->nodes.items, path->budget + path->spent_on_older);
    trace_cut reached = cut_of(path);
    mask joined = equal(reached.time, self->cut.time) & equal(reached.seeks, self->cut.seeks);
    add_to_results(group, &book, charged, self->cut.exists ? bits_of(~joined) : 0);
    self->cut = start;
}

static void trace_back(pipeline *self)
{
    lp_group *group = self->group;
    uint32_t count = (uint32_t)group->wired->nodes.count;
    uint32_t kept = group->tile->last ? 0 : (uint32_t)lp_wired_overlap(group->wired);
    uint32_t cut = count - kept;
    if (cut) {
        trace path = {.time = self->commit.time, .at_commit = mask_of(lp_group_all(group))};
        for (unsigned column = 0; column < group->lane_count; column++) {
            const lp_lane *lane = &group->lanes[column];
            lanes_of(&path.budget)[column] = (uint32_t)(lane->result->cycles - lane->traced);
        }
        ledger uncharged = {.waits = &group->waits, .blocks = group->blocks};
        sweep(self, &path, &uncharged, cut, count, NULL);
        charge_segment(self, &path, cut);
    }
    for (uint32_t i = 0; i < kept; i++) self->history[i] = *record_at(self, cut + i);
    lp_wait_log_drop(&group->waits, cut);
}
#endif
