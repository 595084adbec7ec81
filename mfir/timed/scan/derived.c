/* Events, edges and tenancies: a window of flows at a time, then the rows that have no flow. */
#include "mfir/timed/scan/state.h"

enum { WINDOW_FLOWS = 1024, DETAIL_BYTES = 256, ROW_IN_FLOW_BITS = 24 };

typedef struct {
    lp_scan scan;
    lp_range ids; /* The flows still to be loaded. */
    lp_timed_window window;
    size_t at, count;
    lp_columns *flowless; /* NULL when no such row is wanted. */
    uint64_t flowless_row;
    char detail[DETAIL_BYTES];
} derived_scan;

/* The stored columns, `first` to `last`, from which a column's values come. */
typedef struct {
    lp_table_id table;
    int column;
    lp_stored_id stored;
    size_t first, last;
} column_origin;

#define FLOWS(first, last) LP_STORED_FLOWS, LP_FLOW_FIELD(first), LP_FLOW_FIELD(last)
#define STORED(table, type, first, last) \
    LP_STORED_##table, LP_FIELD(lp_timed_##type, first), LP_FIELD(lp_timed_##type, last)

static const column_origin origins[] = {
    {LP_TABLE_events, LP_events_cycle, FLOWS(at[0], at[LP_AT_COUNT - 1])},
    {LP_TABLE_events, LP_events_cycle, STORED(EVENTS, event, cycle, cycle)},
    {LP_TABLE_tenancies, LP_tenancies_acquired, FLOWS(at[LP_AT_DISPATCH], at[LP_AT_DISPATCH])},
    {LP_TABLE_tenancies, LP_tenancies_acquired, STORED(TENANCIES, tenancy, acquired, acquired)},
    {LP_TABLE_tenancies, LP_tenancies_released, FLOWS(at[LP_AT_ISSUE], end)},
    {LP_TABLE_tenancies, LP_tenancies_released, STORED(TENANCIES, tenancy, released, released)},
    {LP_TABLE_edges, LP_edges_target_cycle, FLOWS(start, end)},
    {LP_TABLE_edges, LP_edges_target_cycle, STORED(EVENTS, event, cycle, cycle)},
    {LP_TABLE_edges, LP_edges_target_cycle, STORED(TENANCIES, tenancy, acquired, released)},
    {LP_TABLE_edges, LP_edges_target_cycle, STORED(EDGES, edge, target_cycle, target_cycle)},
    {LP_TABLE_edges, LP_edges_source, FLOWS(id, id)},
    {LP_TABLE_edges, LP_edges_source, FLOWS(parent, parent)},
    {LP_TABLE_edges, LP_edges_source, FLOWS(producers[0], producers[LP_ROW_PRODUCERS - 1])},
    {LP_TABLE_edges, LP_edges_source, FLOWS(cause, head)},
    {LP_TABLE_edges, LP_edges_source, STORED(EDGES, edge, source, source)}};

/* The flows that may have a row whose column is within its bounds. */
static lp_range flows_within_bounds(const lp_scan *scan, int column)
{
    lp_range ids = {INT64_MAX, INT64_MIN};
    bool known = false;
    for (const column_origin *from = origins; from < origins + LP_COUNT_OF(origins); from++) {
        if (from->table != scan->table || from->column != column) continue;
        known = true;
        for (size_t stored = from->first; stored <= from->last; stored++)
            lp_columns_widen(lp_timed_columns(scan->tables->timed, from->stored), stored,
                             scan->plan.bounds[column], &ids);
    }
    return known ? ids : (lp_range){INT64_MIN, INT64_MAX};
}

static lp_cell resource_cell(const lp_scan *scan, int64_t resource)
{
    const lp_timed_facts *facts = lp_timed_facts_of(scan->tables->timed);
    return lp_text_cell(lp_present(resource) ? facts->resources[resource].name : NULL);
}

static void give_event(derived_scan *self, const lp_timed_event *event)
{
    const lp_timed *timed = self->scan.tables->timed;
    lp_cell *row = self->scan.row;
    row[LP_events_flow].number = event->flow;
    row[LP_events_cycle].number = event->cycle;
    row[LP_events_name].text = lp_timed_event_name(timed, event->name);
    for (size_t i = 0; i < LP_EVENT_VALUES; i++)
        row[LP_events_value1 + i].number = event->values[i];
    if (!lp_scan_wants(&self->scan, LP_events_detail)) return;
    lp_timed_event_detail(timed, event, self->detail, sizeof self->detail);
    row[LP_events_detail].text = self->detail[0] ? self->detail : NULL;
}

static void give_edge(derived_scan *self, const lp_timed_edge *edge)
{
    lp_cell *row = self->scan.row;
    const lp_timed_flow *flows = self->window.flows.items;
    row[LP_edges_source].number = edge->source;
    row[LP_edges_target].number = edge->target;
    row[LP_edges_kind].text = lp_link_words[edge->kind];
    row[LP_edges_source_cycle].number = edge->source_cycle;
    row[LP_edges_target_cycle].number = edge->target_cycle;
    row[LP_edges_resource] = resource_cell(&self->scan, edge->resource);
    row[LP_edges_pc] =
        lp_pc_cell(self->scan.tables->code, edge->kind == LP_LINK_ATTRIBUTION
                                                ? flows[edge->target - flows[0].id].instruction
                                                : LP_ABSENT);
}

static void give_tenancy(derived_scan *self, const lp_timed_tenancy *tenancy)
{
    lp_cell *row = self->scan.row;
    row[LP_tenancies_resource] = resource_cell(&self->scan, tenancy->resource);
    row[LP_tenancies_entry].number = tenancy->entry;
    row[LP_tenancies_flow].number = tenancy->flow;
    row[LP_tenancies_acquired].number = tenancy->acquired;
    row[LP_tenancies_released].number = tenancy->released;
    row[LP_tenancies_resource_id].number = tenancy->resource_id;
    row[LP_tenancies_joined].number = tenancy->joined;
    bool waited = lp_present(tenancy->since) && lp_present(tenancy->acquired);
    row[LP_tenancies_waited].number = waited ? tenancy->acquired - tenancy->since : 0;
}

static lp_status load_window(derived_scan *self, lp_error *err)
{
    lp_table_id table = self->scan.table;
    const lp_timed_window *window = &self->window;
    size_t count = (size_t)LP_MIN(self->ids.max - self->ids.min + 1, WINDOW_FLOWS);
    lp_status status = lp_timed_load(self->scan.tables->timed, self->ids.min, count,
                                     table == LP_TABLE_events  ? LP_WINDOW_EVENTS
                                     : table == LP_TABLE_edges ? LP_WINDOW_INNER_EDGES
                                                               : LP_WINDOW_TENANCIES,
                                     &self->window, err);
    self->ids.min += (int64_t)count;
    self->at = 0;
    self->count = table == LP_TABLE_events  ? window->events.count
                  : table == LP_TABLE_edges ? window->edges.count
                                            : window->tenancies.count;
    return status;
}

static bool give_flowless(derived_scan *self)
{
    lp_columns *stored = self->flowless;
    bool events = self->scan.table == LP_TABLE_events;
    int bound = events ? LP_events_cycle : LP_tenancies_acquired;
    size_t column = events ? LP_FIELD(lp_timed_event, cycle) : LP_FIELD(lp_timed_tenancy, acquired);
    for (uint64_t row; stored && (row = self->flowless_row) < stored->row_count;) {
        if (lp_scan_bounds(&self->scan, bound))
            row = lp_columns_find(stored, row, column, self->scan.plan.bounds[bound]);
        self->flowless_row = row + 1;
        if (row == stored->row_count || lp_present(lp_cell_at(stored, row, 0))) continue;
        self->scan.row_id = -1 - (int64_t)row;
        if (events) {
            lp_timed_event event;
            lp_columns_row(stored, row, &event, sizeof event);
            give_event(self, &event);
        } else {
            lp_timed_tenancy tenancy;
            lp_columns_row(stored, row, &tenancy, sizeof tenancy);
            give_tenancy(self, &tenancy);
        }
        return true;
    }
    return false;
}

static lp_status next_row(lp_scan *scan, lp_error *err)
{
    derived_scan *self = (derived_scan *)scan;
    while (self->at == self->count) {
        if (self->ids.min > self->ids.max) {
            scan->ended = !give_flowless(self);
            return lp_timed_status(scan->tables->timed, err);
        }
        lp_status status = load_window(self, err);
        if (status != LP_OK) return status;
    }
    size_t at = self->at++;
    if (scan->table == LP_TABLE_events) give_event(self, &self->window.events.items[at]);
    if (scan->table == LP_TABLE_edges) give_edge(self, &self->window.edges.items[at]);
    if (scan->table == LP_TABLE_tenancies) give_tenancy(self, &self->window.tenancies.items[at]);
    /* A flow's rows come together, and always all of them. */
    int64_t flow = scan->row[lp_scan_key(scan->tables, scan->table)].number;
    bool same_flow = scan->row_id >> ROW_IN_FLOW_BITS == flow;
    scan->row_id = same_flow ? scan->row_id + 1 : (int64_t)((uint64_t)flow << ROW_IN_FLOW_BITS);
    return LP_OK;
}

static void release(lp_scan *scan)
{
    lp_timed_window_free(&((derived_scan *)scan)->window);
}

static void narrow(lp_range *ids, lp_range to)
{
    *ids = (lp_range){LP_MAX(ids->min, to.min), LP_MIN(ids->max, to.max)};
}

lp_scan *lp_scan_derived(const lp_scan *common)
{
    lp_timed *timed = common->tables->timed;
    derived_scan *self = LP_NEW(derived_scan);
    self->scan = *common;
    self->scan.next = next_row;
    self->scan.release = release;
    self->ids = (lp_range){1, lp_timed_facts_of(timed)->flow_count};
    int key = lp_scan_key(common->tables, common->table);
    if (lp_scan_bounds(common, key))
        narrow(&self->ids, common->plan.bounds[key]);
    else if (common->table != LP_TABLE_edges)
        self->flowless = lp_timed_columns(
            timed, common->table == LP_TABLE_events ? LP_STORED_EVENTS : LP_STORED_TENANCIES);
    for (int column = 0; column < LP_MAX_VIEW_COLUMNS && self->ids.min < self->ids.max; column++)
        if (lp_scan_bounds(common, column)) narrow(&self->ids, flows_within_bounds(common, column));
    return &self->scan;
}
