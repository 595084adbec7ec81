/* graph/kernel/links.h: the forward meaning of each lp_edge_link. JOIN() expands the rows into a
 * vertex as one call of these for each, so a row needs no code of its own. */
#ifndef LP_GRAPH_KERNEL_LINKS_H
#define LP_GRAPH_KERNEL_LINKS_H
#include "graph/kernel/resources.h"
#include "graph/kernel/scheduler.h"

/* What the edges into a node's vertex start from, within its own slot. */
typedef struct {
    vec own, mate;
} own_times;

#define LINK(name) \
    INLINE vec from_##name(pipeline *self, visit at, vec vertex, unsigned row, own_times times)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
LINK(SELF)
{
    lp_edge_weight weight = lp_edge_rows[row].weight;
    if (weight == LP_WEIGHS_DELAY) return vertex;
    if (weight == LP_WEIGHS_RETIRE)
        return edge(vertex, times.own + as_time(self->weights.retire_cycles), row);
    return edge(vertex,
                times.own + (weight == LP_WEIGHS_DECODE ? as_time(self->weights.decode_depth)
                                                        : splat(LP_CYCLE)),
                row);
}

LINK(SLOT_MATE)
{
    return edge(vertex, times.mate + as_time(self->weights.retire_cycles), row);
}

LINK(PRODUCER)
{
    unsigned source = lp_edge_rows[row].argument;
    /* Two are always read, since a branch on their number would be mispredicted. */
    if (source >= 2 && !RARELY(source < at.node->op->source_count)) return vertex;
    return edge(vertex, self->ready[at.node->op->sources[source]] & self->weights.has[LP_EDGE_DATA],
                row);
}

/* NULL unless the load has a store that may not have committed. */
INLINE const store_operands *operands_of(const pipeline *self, const lp_node *load)
{
    if (load->stores_back - 1U >= self->operand_reach) return NULL;
    return &self->operands[(self->path.stores - load->stores_back) & self->last_operands];
}

LINK(STORE_DATA)
{
    const store_operands *stored = operands_of(self, at.node);
    return stored ? edge(vertex, stored->data_known & self->weights.has[LP_EDGE_STORE_FORWARD], row)
                  : vertex;
}

/* The row with a logged weight applies only after a squash, which execute.h finds. */
LINK(STORE_ADDRESS)
{
    const store_operands *stored = operands_of(self, at.node);
    if (!stored || lp_edge_rows[row].weight == LP_WEIGHS_LOGGED) return vertex;
    return edge(vertex, stored->address_known & self->weights.has[LP_EDGE_STORE_FORWARD], row);
}

LINK(PREVIOUS)
{
    return edge(vertex, self->path.paces[lp_edge_rows[row].argument].time, row);
}

LINK(WIDTH)
{
    lp_resource_id id = lp_edge_rows[row].argument;
    if (!takes(at.node, id)) return vertex;
    const pace *stage = &self->path.paces[id];
    return pick(is_full(stage, self->weights.size[id]), edge(vertex, stage->time + LP_CYCLE, row),
                vertex);
}

LINK(WINDOW)
{
    lp_resource_id id = lp_edge_rows[row].argument;
    if (!takes(at.node, id)) return vertex;
    uint32_t more = lp_more_entries(at.node->op, id);
    if (at.held) return edge(vertex, entry_freed(self, id, at.held[id] + more), row);
    bool is_freed_wrongly = lp_resources[id].freed_at < LP_STAGE_COMMIT;
    return await_entry(self, id, more, vertex, lp_row_rank(row), at.wrong,
                       at.wrong && !is_freed_wrongly ? at.wrong->resolved : splat(0));
}

LINK(LAST_ISSUER)
{
    return edge(vertex, self->path.last_issue & self->weights.has[LP_EDGE_IN_ORDER], row);
}

LINK(DECODERS)
{
    const pace *fetch = &self->path.paces[LP_RESOURCE_FETCH_WIDTH];
    return pick(is_full(fetch, self->weights.decode_width) & is_on(self->path.decoding),
                edge(vertex, fetch->time + LP_CYCLE, row), vertex);
}

/* A block that began in an earlier cycle counts in each that reads from it. */
INLINE vec blocks_read(pipeline *self)
{
    return pick(equal(self->path.blocks.time, now(self, LP_STAGE_FETCH)), self->path.blocks.count,
                splat(1));
}

/* The lanes in which the block that a slot opens counts towards fetch_blocks. */
INLINE mask counts_as_block(const pipeline *self, const lp_node *slot)
{
    return slot->flags & LP_AFTER_TAKEN ? mask_of(UINT32_MAX)
                                        : ~is_on(self->weights.fetch_across_lines);
}

LINK(BLOCKS)
{
    if (!(at.node->flags & (LP_OPENS_LINE | LP_FUSED_OPENS_LINE))) return vertex;
    return pick(greater(self->weights.fetch_blocks, blocks_read(self)) |
                    ~counts_as_block(self, at.node),
                vertex, edge(vertex, now(self, LP_STAGE_FETCH) + LP_CYCLE, row));
}

/* The lanes in which this slot is one too many for a read of the micro-op cache, where an
 * instruction's further slots take no room. */
INLINE mask meets_gap(const pipeline *self, visit at)
{
    if ((at.node->flags & (LP_OPENS_LINE | LP_FUSED_OPENS_LINE | LP_OPENS_FLOW)) != LP_OPENS_FLOW)
        return mask_of(0);
    return greater(self->weights.fetch_gap & ~self->path.decoding, splat(0)) &
           ~greater(self->weights.size[LP_RESOURCE_FETCH_WIDTH], self->path.block_slots);
}

LINK(LONG_BLOCK)
{
    if (!self->has_gaps) return vertex;
    return pick(meets_gap(self, at),
                edge(vertex, now(self, LP_STAGE_FETCH) + as_time(self->weights.fetch_gap + 1), row),
                vertex);
}

/* A wrong path's branch commits after it has resolved, so this edge ends the path. */
LINK(SERIALIZER)
{
    bool system = at.node->flags & LP_SERIALIZES;
    if (!RARELY(system | self->path.after_system)) return vertex;
    self->path.after_system = system;
    return edge(vertex, now(self, LP_STAGE_COMMIT) & self->weights.has[LP_EDGE_SERIALIZE], row);
}

LINK(SCHEDULER)
{
    return issue_queue_edge(self, at.node, vertex, at.wrong);
}

LINK(GATE)
{
    if (!RARELY(self->group->with_throttle)) return vertex;
    return await_entry(self, LP_RESOURCE_GATES, 0, vertex, lp_row_rank(row), NULL, splat(0));
}

/* These wait in `redirect` and `recovered`, which their stage takes in at once. */
LINK(REDIRECT)
{
    return vertex;
}

LINK(CODE)
{
    return vertex;
}
#pragma GCC diagnostic pop

/* Edges that cost the same whatever the vertex is are followed first. The others can then often
 * see that they are too early to win, and spare a gather or a count. */
INLINE unsigned turn_of(unsigned row)
{
    lp_edge_link link = lp_edge_rows[row].link;
    return link == LP_FROM_SCHEDULER ? 2 : link == LP_FROM_WINDOW || link == LP_FROM_GATE;
}

#define FOLLOW(row, source, link, ...) \
    if (turn_of(LP_ROW_##row) == turn) vertex = from_##link(self, at, vertex, LP_ROW_##row, times);
#define JOIN(target) \
    INLINE vec join_##target(pipeline *self, visit at, vec vertex, own_times times) \
    { \
        _Pragma("GCC unroll 3") for (unsigned turn = 0; turn < 3; turn++) \
        { \
            LP_EDGES_TO_##target(FOLLOW) \
        } \
        return vertex; \
    }
JOIN(FETCH)
JOIN(DISPATCH)
JOIN(READY)
JOIN(COMMIT)
#endif
