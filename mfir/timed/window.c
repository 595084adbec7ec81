/* The events, edges and tenancies of a run of flows: those that follow from each flow's row, merged
 * with those that are stored. */
#include "base/map.h"
#include "mfir/timed/columns.h"
#include <string.h>

typedef struct {
    lp_timed *timed;
    const lp_timed_facts *facts;
    lp_columns *flows;
    lp_timed_window *window;
    lp_range ids;
    lp_map *old_completions; /* By flow, of producers before `ids`. */
} loader;

/* A stored row's number, with the flow in its first column. */
typedef struct {
    int64_t flow;
    uint64_t row;
} located;
typedef LP_ARRAY(located) located_rows;

static int by_flow(const void *a, const void *b)
{
    const located *left = a, *right = b;
    if (left->flow != right->flow) return left->flow < right->flow ? -1 : 1;
    return left->row < right->row ? -1 : 1;
}

/* Hands out, flow by flow, the stored rows that belong to the window. */
typedef struct {
    lp_columns *table;
    located_rows rows;
    size_t next;
} stored_rows;

static stored_rows find_stored(const loader *from, lp_stored_id id)
{
    stored_rows found = {.table = lp_timed_columns(from->timed, id)};
    for (uint64_t row = 0;
         (row = lp_columns_find(found.table, row, 0, from->ids)) < found.table->row_count; row++)
        LP_PUSH(found.rows, (located){lp_cell_at(found.table, row, 0), row});
    if (found.rows.count) qsort(found.rows.items, found.rows.count, sizeof(located), by_flow);
    return found;
}

static bool next_stored(stored_rows *stored, int64_t flow, void *out, size_t size)
{
    if (stored->next == stored->rows.count || stored->rows.items[stored->next].flow != flow)
        return false;
    lp_columns_row(stored->table, stored->rows.items[stored->next++].row, out, size);
    return true;
}

static void insert_by_cycle(lp_timed_window *window, lp_timed_event event)
{
    LP_PUSH(window->events, event);
    lp_timed_event *at = &window->events.items[window->events.count - 1];
    for (; at > window->events.items && at[-1].flow == event.flow && at[-1].cycle > event.cycle;
         at--)
        at[0] = at[-1];
    *at = event;
}

static void load_events(const loader *from)
{
    stored_rows stored = find_stored(from, LP_STORED_EVENTS);
    for (size_t i = 0; i < from->window->flows.count; i++) {
        const lp_timed_flow *flow = &from->window->flows.items[i];
        lp_timed_event event = {.flow = flow->id,
                                .values = {LP_ABSENT, LP_ABSENT, LP_ABSENT, LP_ABSENT}};
        for (size_t moment = 0; moment < LP_AT_COUNT; moment++) {
            event.cycle = flow->at[moment];
            event.name = from->facts->moment_names[moment];
            if (lp_present(event.cycle) && lp_present(event.name))
                insert_by_cycle(from->window, event);
        }
        while (next_stored(&stored, flow->id, &event, sizeof event))
            if (lp_present(event.cycle) && lp_present(event.name))
                insert_by_cycle(from->window, event);
    }
    free(stored.rows.items);
}

static void derive_tenancies(const loader *from, const lp_timed_flow *flow)
{
    if (!flow->holds || !lp_present(flow->at[LP_AT_DISPATCH])) return;
    for (size_t i = 0, queue = 0; i < from->facts->resource_count; i++) {
        lp_held_until until = from->facts->resources[i].until;
        if (until == LP_UNTIL_RELEASED) continue;
        if (flow->holds >> queue & 1) {
            size_t column = LP_FIELD_COUNT_OF(lp_timed_flow) + queue;
            LP_PUSH(from->window->tenancies,
                    (lp_timed_tenancy){flow->id, (int64_t)i,
                                       lp_cell_at(from->flows, (uint64_t)flow->id - 1, column),
                                       LP_ABSENT, 0, flow->at[LP_AT_DISPATCH],
                                       lp_queue_release(flow, until), LP_ABSENT});
        }
        queue++;
    }
}

static void load_tenancies(const loader *from)
{
    stored_rows stored = find_stored(from, LP_STORED_TENANCIES);
    for (size_t i = 0; i < from->window->flows.count; i++) {
        const lp_timed_flow *flow = &from->window->flows.items[i];
        derive_tenancies(from, flow);
        lp_timed_tenancy tenancy;
        while (next_stored(&stored, flow->id, &tenancy, sizeof tenancy))
            if (lp_present(tenancy.resource) && lp_present(tenancy.acquired))
                LP_PUSH(from->window->tenancies, tenancy);
    }
    free(stored.rows.items);
}

static void add_edge(const loader *from, lp_link_kind kind, int64_t source, int64_t source_cycle,
                     int64_t target, int64_t target_cycle)
{
    LP_PUSH(from->window->edges,
            (lp_timed_edge){target, source, kind, target_cycle, source_cycle, LP_ABSENT});
}

/* A loop reads its constants again and again. Their chunk may share its place in the cache with the
 * loop's own, and each look would then decode both. */
static int64_t completion_of(const loader *from, int64_t producer)
{
    if (producer >= from->ids.min) return LP_FLOW_AT(from->flows, producer, COMPLETE);
    const uint64_t *known = lp_map_find(from->old_completions, (uint64_t)producer);
    if (known) return (int64_t)*known;
    const int64_t cycle = LP_FLOW_AT(from->flows, producer, COMPLETE);
    *lp_map_at(from->old_completions, (uint64_t)producer) = (uint64_t)cycle;
    return cycle;
}

static void derive_edges_between(const loader *from, const lp_timed_flow *flow)
{
    lp_columns *flows = from->flows;
    if (lp_present(flow->parent))
        add_edge(from, LP_LINK_SPAWN, flow->parent, LP_FLOW(flows, flow->parent, start), flow->id,
                 flow->start);
    for (size_t i = 0; i < LP_ROW_PRODUCERS; i++)
        if (lp_present(flow->producers[i]))
            add_edge(from, LP_LINK_DEPENDENCE, flow->producers[i],
                     completion_of(from, flow->producers[i]), flow->id, flow->at[LP_AT_ISSUE]);
    if (lp_present(flow->head))
        add_edge(from, LP_LINK_ROB_HEAD, flow->head, LP_FLOW_AT(flows, flow->head, COMMIT),
                 flow->id, flow->at[LP_AT_COMMIT]);
    if (!lp_present(flow->cause)) return;
    /* A load that is replayed squashes its followers before it completes again. */
    int64_t resolved = flow->marks & LP_MARK_CLEARED ? flow->at[LP_AT_SQUASH]
                                                     : LP_FLOW_AT(flows, flow->cause, COMPLETE);
    bool caused_by_completion = lp_present(resolved) && resolved <= flow->at[LP_AT_SQUASH];
    add_edge(from, LP_LINK_SQUASH, flow->cause,
             caused_by_completion ? resolved : LP_FLOW(flows, flow->cause, start), flow->id,
             flow->at[LP_AT_SQUASH]);
}

/* A pipeline's stages follow in their fixed order, and other flows' events in the order of time. */
static void derive_spine(const loader *from, const lp_timed_flow *flow, size_t *event)
{
    const lp_timed_window *window = from->window;
    int64_t last = LP_ABSENT;
    for (size_t moment = 0; moment < LP_AT_COUNT; moment++) {
        if (!lp_present(flow->at[moment])) continue;
        if (lp_present(last))
            add_edge(from, LP_LINK_FLOW, flow->id, last, flow->id, flow->at[moment]);
        last = flow->at[moment];
    }
    const int64_t last_moment = last;
    for (; *event < window->events.count && window->events.items[*event].flow == flow->id;
         ++*event) {
        int64_t cycle = window->events.items[*event].cycle;
        if (cycle <= last_moment) continue;
        if (lp_present(last)) add_edge(from, LP_LINK_FLOW, flow->id, last, flow->id, cycle);
        last = cycle;
    }
}

static void derive_tenancy_edges(const loader *from, const lp_timed_flow *flow, size_t *next)
{
    lp_timed_window *window = from->window;
    for (; *next < window->tenancies.count && window->tenancies.items[*next].flow == flow->id;
         ++*next) {
        const lp_timed_tenancy *held = &window->tenancies.items[*next];
        LP_PUSH(window->edges, (lp_timed_edge){flow->id, flow->id, LP_LINK_ACQUIRE, held->acquired,
                                               flow->start, held->resource});
        if (lp_present(held->released))
            LP_PUSH(window->edges, (lp_timed_edge){flow->id, flow->id, LP_LINK_RELEASE,
                                                   held->released, held->acquired, held->resource});
    }
}

static void load_edges(const loader *from, bool inner)
{
    stored_rows stored = find_stored(from, LP_STORED_EDGES);
    size_t event = 0, tenancy = 0;
    for (size_t i = 0; i < from->window->flows.count; i++) {
        const lp_timed_flow *flow = &from->window->flows.items[i];
        derive_edges_between(from, flow);
        lp_timed_edge edge;
        while (next_stored(&stored, flow->id, &edge, sizeof edge))
            if (lp_present(edge.source) && lp_present(edge.kind))
                LP_PUSH(from->window->edges, edge);
        if (!inner) continue;
        derive_spine(from, flow, &event);
        derive_tenancy_edges(from, flow, &tenancy);
        if (flow->kind == LP_KIND_INSTRUCTION && lp_present(flow->instruction))
            add_edge(from, LP_LINK_ATTRIBUTION, LP_ABSENT, LP_ABSENT, flow->id, flow->start);
    }
    free(stored.rows.items);
}

lp_status lp_timed_load(lp_timed *timed, int64_t first, size_t count, unsigned parts,
                        lp_timed_window *window, lp_error *err)
{
    loader from = {timed,  lp_timed_facts_of(timed), lp_timed_columns(timed, LP_STORED_FLOWS),
                   window, {LP_MAX(first, 1), 0},    &(lp_map){0}};
    window->flows.count = window->events.count = window->edges.count = window->tenancies.count = 0;
    if (from.ids.min > from.facts->flow_count) return LP_OK;
    count = LP_MIN(count, (size_t)(from.facts->flow_count - from.ids.min + 1));
    from.ids.max = from.ids.min + (int64_t)count - 1;
    LP_RESERVE(window->flows, count);
    for (int64_t id = from.ids.min; id <= from.ids.max; id++) {
        lp_status status =
            lp_timed_flow_at(timed, id, &window->flows.items[window->flows.count++], err);
        if (status != LP_OK) return status;
    }
    bool inner = parts & LP_WINDOW_INNER_EDGES;
    if (inner || parts & LP_WINDOW_EVENTS) load_events(&from);
    if (inner || parts & LP_WINDOW_TENANCIES) load_tenancies(&from);
    if (inner || parts & LP_WINDOW_EDGES) load_edges(&from, inner);
    lp_map_free(from.old_completions);
    return lp_timed_status(timed, err);
}

void lp_timed_window_free(lp_timed_window *window)
{
    free(window->flows.items);
    free(window->events.items);
    free(window->edges.items);
    free(window->tenancies.items);
    memset(window, 0, sizeof *window);
}
