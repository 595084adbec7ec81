/* graph/kernel/traceback.h: follows every lane's winning edges back through a tile in one sweep.
 *
 * The newest commit need not lie on the final critical path, so, as in a Viterbi decoder, the
 * sweep first walks the tile's last LP_OVERLAP nodes without charging. It then charges down to
 * where the previous tile began to. Each lane has a budget of exactly the cycles between those two
 * points, so the charges sum to its cycles even when the two paths do not join.
 *
 * A lane seeks the youngest older vertex of one stage that has a certain time. For example, a lane
 * whose dispatch in cycle 90 was won by the ROB's edge goes on to seek a commit in cycle 90. */
#ifndef LP_GRAPH_KERNEL_TRACEBACK_H
#define LP_GRAPH_KERNEL_TRACEBACK_H
#include "graph/kernel/walk.h"

typedef struct {
    vec seek;   /* A time, with the stage in place of a rank. */
    vec latest; /* A completion is sought at this node or before. */
    vec budget;
    vec spent, spent_on_older; /* To be charged to this node, and to the one before it. */
} trace;

typedef struct {
    vec cycles[LP_EDGE_KIND_COUNT], crossings[LP_EDGE_KIND_COUNT];
} ledger;

/* The lanes in which an edge's cycles are the fault of the instruction before: a redirect's are,
 * and so are those of the refill after it. */
INLINE mask blames_older(const pipeline *self, uint32_t position, unsigned row)
{
    if (row != LP_ROW_DECODE)
        return mask_of(lp_edge_rows[row].link == LP_FROM_REDIRECT ? UINT32_MAX : 0);
    vec rank = *vertex_at(self, position, LP_STAGE_FETCH) & LP_RANK;
    return ~greater(splat(lp_row_rank(LP_ROW_REPLAY)), rank) &
           ~greater(rank, splat(lp_row_rank(LP_ROW_MISPREDICT)));
}

INLINE void spend(trace *path, ledger *book, lp_edge_kind kind, vec weight, mask on_older)
{
    vec cycles = smaller(as_cycles(weight), path->budget);
    path->seek -= weight;
    path->budget -= cycles;
    book->cycles[kind] += cycles;
    path->spent_on_older += only(on_older, cycles);
    path->spent += only(~on_older, cycles);
}

INLINE void step_back(const pipeline *self, trace *path, ledger *book, const lp_node *node,
                      uint32_t position, unsigned row, mask lanes)
{
    arrow taken = arrow_of(self, node, position, row, time_of(path->seek));
    mask blamed = lanes;
    if (row == LP_ROW_EXECUTE && RARELY(node->op->false_source)) {
        mask falsely = lanes & won(*vertex_at(self, position, LP_STAGE_READY),
                                   LP_ROW_SOURCE_0 + node->op->false_source - 1U);
        spend(path, book, node->op->false_kind, only(falsely, taken.weight), mask_of(0));
        blamed &= ~falsely;
    }
    if (lp_edge_rows[row].weight != LP_WEIGHS_NOTHING)
        spend(path, book, taken.kind, only(blamed, taken.weight),
              blames_older(self, position, row));
    else if (taken.sought && row < LP_ROWS_TO_READY)
        book->crossings[taken.kind] += only(lanes, splat(1));
    if (taken.back) path->latest = pick(lanes, splat(position - taken.back), path->latest);
    path->seek = pick(lanes, time_of(path->seek) + lp_edge_rows[row].source, path->seek);
}

INLINE void spend_delays(const pipeline *self, trace *path, ledger *book, uint32_t position,
                         lp_stage stage, mask lanes)
{
    FOR_WAITS (wait, self, position) {
        if (!is_delay_of(wait, stage)) continue;
        vec weight = only(lanes, load(wait->times));
        if (wait->row >= LP_ROW_STORE_TLB) {
            /* A younger load may since have cut the store's wait short. */
            vec waited = time_of(path->seek) -
                         time_of(*vertex_at(self, position, LP_STAGE_COMMIT)) - LP_CYCLE;
            weight =
                only(won(*vertex_at(self, position, stage), LP_ROW_DRAIN), smaller(weight, waited));
        }
        spend(path, book, lp_edge_rows[wait->row].kind, weight,
              blames_older(self, position, wait->row));
    }
}

/* The rows that win so often that it is faster to follow them than to ask whether any lane does. */
INLINE bool often_wins(unsigned row)
{
    const lp_edge_row *edge = &lp_edge_rows[row];
    if (edge->link == LP_FROM_PRODUCER) return edge->argument < 2;
    return edge->link == LP_FROM_PREVIOUS || edge->link == LP_FROM_WIDTH ||
           edge->link == LP_FROM_SLOT_MATE ||
           (edge->link == LP_FROM_SELF && edge->weight != LP_WEIGHS_DELAY &&
            (edge->weight != LP_WEIGHS_ANSWER || row == LP_ROW_PORT));
}

#define STEP_IF_OFTEN(row, ...) \
    if (LP_ROW_##row >= lp_first_rows[stage] && LP_ROW_##row < lp_first_rows[stage + 1] && \
        often_wins(LP_ROW_##row)) { \
        mask winners = lanes & won(vertex, LP_ROW_##row); \
        step_back(self, path, book, node, position, LP_ROW_##row, winners); \
        lanes &= ~winners; \
    }

/* Moves the lanes that seek this vertex, as one of the stage `sought`, back along its winner. */
#define LEAVE(target) \
    INLINE void leave_##target(const pipeline *self, trace *path, ledger *book, \
                               const lp_node *node, uint32_t position, lp_stage sought) \
    { \
        const lp_stage stage = LP_STAGE_##target; \
        vec vertex = *vertex_at(self, position, stage); \
        mask lanes = equal(path->seek, time_of(vertex) + (uint32_t)sought); \
        if (sought == LP_STAGE_COMPLETE) lanes &= ~greater(splat(position), path->latest); \
        if (!any(lanes)) return; \
        if (RARELY(first_wait(self, position))) \
            spend_delays(self, path, book, position, stage, lanes); \
        LP_EDGES_TO_##target(STEP_IF_OFTEN) while (any(lanes)) \
        { \
            uint32_t rank = lanes_of(&vertex)[__builtin_ctz(bits_of(lanes))] & LP_RANK; \
            mask winners = lanes & equal(vertex & LP_RANK, splat(rank)); \
            step_back(self, path, book, node, position, lp_first_rows[stage] + rank, winners); \
            lanes &= ~winners; \
        } \
    }
LP_TARGETS(LEAVE)

INLINE void add_to_place(lp_group *group, const lp_node *node, vec cycles)
{
    uint32_t *row = lp_place_table_row(&group->places, node->op->instruction);
    store(row, load(row) + cycles);
    if (RARELY(group->with_stacks)) {
        vec copy = cycles; /* So that the other may stay in a register. */
        lp_group_charge_stack(group, node, lanes_of(&copy));
    }
}

/* Sweeps from just below `end` down to `begin`. Places are charged if `charges`. */
OUT_OF_LINE void sweep(const pipeline *self, trace *state, ledger *book, uint32_t begin,
                       uint32_t end, bool charges)
{
    trace path = *state;
    for (uint32_t position = end; position-- > begin;) {
        const lp_node *node = &self->group->wired->nodes.items[position];
        uintptr_t ahead =
            (uintptr_t)vertex_at(self, position, LP_STAGE_FETCH) - 12 * sizeof(record);
        for (size_t offset = 0; offset < sizeof(record); offset += 64)
            __builtin_prefetch((const void *)(ahead + offset));
        path.spent = path.spent_on_older;
        path.spent_on_older = splat(0);
        if (has_vertex(node, position && !(node->flags & LP_OPENS_SLOT), LP_STAGE_DRAIN))
            leave_DRAIN(self, &path, book, node, position, LP_STAGE_DRAIN);
        if (node->flags & LP_CLOSES_SLOT)
            leave_COMMIT(self, &path, book, node, position, LP_STAGE_COMMIT);
        if (node->flags & LP_ISSUES) {
            leave_COMPLETE(self, &path, book, node, position, LP_STAGE_COMPLETE);
            leave_ISSUE(self, &path, book, node, position, LP_STAGE_ISSUE);
        }
        /* A node that does not issue is complete once it is ready. */
        leave_READY(self, &path, book, node, position,
                    node->flags & LP_ISSUES ? LP_STAGE_READY : LP_STAGE_COMPLETE);
        if (node->flags & LP_OPENS_SLOT) {
            leave_DISPATCH(self, &path, book, node, position, LP_STAGE_DISPATCH);
            leave_FETCH(self, &path, book, node, position, LP_STAGE_FETCH);
        }
        if (charges && any(greater(path.spent, splat(0))))
            add_to_place(self->group, node, path.spent);
    }
    *state = path;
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
    ledger book = {0};
    vec start = path->seek, charged = path->budget;
    uint32_t most = 0;
    for (unsigned lane = 0; lane < LP_WIDTH; lane++) most = LP_MAX(most, lanes_of(&charged)[lane]);
    lp_place_table_prepare(&group->places, group->code->count, most);

    path->spent_on_older = splat(0);
    sweep(self, path, &book, 0, end, true);
    book.cycles[LP_EDGE_SEAM] = path->budget;
    add_to_place(group, group->wired->nodes.items, path->budget + path->spent_on_older);
    add_to_results(group, &book, charged,
                   self->has_cut ? bits_of(~equal(path->seek, self->cut)) : 0);
    self->cut = start;
    self->has_cut = true;
}

static void trace_back(pipeline *self)
{
    lp_group *group = self->group;
    uint32_t count = (uint32_t)group->wired->nodes.count;
    uint32_t kept = group->tile->last ? 0 : (uint32_t)lp_wired_overlap(group->wired);
    uint32_t cut = count - kept;
    if (cut) {
        /* No vertex is of the stage LP_RANK, so idle lanes find none. */
        trace path = {.seek =
                          now(self, LP_STAGE_COMMIT) + pick(mask_of(lp_group_all(group)),
                                                            splat(LP_STAGE_COMMIT), splat(LP_RANK)),
                      .latest = splat(count)};
        for (unsigned column = 0; column < group->lane_count; column++) {
            const lp_lane *lane = &group->lanes[column];
            lanes_of(&path.budget)[column] = (uint32_t)(lane->result->cycles - lane->traced);
        }
        ledger uncharged = {0};
        sweep(self, &path, &uncharged, cut, count, false);
        charge_segment(self, &path, cut);
    }
    for (uint32_t i = 0; i < kept; i++)
        self->history[i] = *(record *)vertex_at(self, cut + i, LP_STAGE_FETCH);
}
#endif
