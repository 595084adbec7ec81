#include "cli/view/trace.h"
#include "base/suggest.h"
#include "cli/view/causes.h"
#include "cli/view/pairing.h"
#include <fnmatch.h>
#include <string.h>

#define EVENT_FIELD(field) LP_FIELD(lp_timed_event, field)

static bool has_values(const lp_columns *table, size_t column)
{
    for (size_t i = 0; table->row_count && i < table->table->chunk_count; i++)
        if (table->table->chunks[i].ranges[column].max != INT64_MIN) return true;
    return false;
}

static int add_row(lp_view_trace *trace, const char *name, lp_row_kind kind, int moment)
{
    LP_PUSH(trace->rows, (lp_view_row){name, kind, moment, .pinned = kind != LP_ROW_RECORDED});
    return (int)trace->rows.count - 1;
}

static int row_for(lp_view_trace *trace, int64_t name, int moment)
{
    if (trace->row_of_name[name] < 0)
        trace->row_of_name[name] =
            add_row(trace, lp_timed_event_name(trace->timed, name), LP_ROW_RECORDED, moment);
    return trace->row_of_name[name];
}

/* What the viewer derives, then the pipeline in its order, then the rest as they were declared. */
static void add_rows(lp_view_trace *trace, bool paired)
{
    const lp_timed_facts *facts = trace->facts;
    bool commits = has_values(trace->flows, LP_FLOW_FIELD(at[LP_AT_COMMIT]));
    trace->path_row = commits ? add_row(trace, "critical_path", LP_ROW_PATH, -1) : -1;
    if (paired) {
        trace->excess_row = add_row(trace, "pushout.excess", LP_ROW_EXCESS, -1);
        add_row(trace, "pushout.debounced", LP_ROW_DEBOUNCED, -1);
    }
    trace->row_of_name = LP_NEW_ARRAY(int, facts->event_name_count);
    for (size_t name = 0; name < facts->event_name_count; name++) trace->row_of_name[name] = -1;
    for (int moment = 0; moment < LP_AT_COUNT; moment++) {
        int64_t name = facts->moment_names[moment];
        bool occurs = has_values(trace->flows, LP_FLOW_FIELD(at[0]) + (size_t)moment);
        trace->moment_rows[moment] = lp_present(name) && occurs ? row_for(trace, name, moment) : -1;
    }
    size_t stages = trace->rows.count;
    for (size_t name = 0; name < facts->event_name_count; name++) row_for(trace, (int64_t)name, -1);
    /* A stage that this core does not have is only declared. */
    for (int moment = 0; moment < LP_AT_COUNT; moment++) {
        int64_t name = facts->moment_names[moment];
        if (lp_present(name) && (size_t)trace->row_of_name[name] >= stages)
            trace->rows.items[trace->row_of_name[name]].hidden = true;
    }
}

/* Events may lie outside the measured cycles. */
static void widen_by(lp_range *cycles, const lp_columns *table, size_t column)
{
    for (size_t i = 0; table->row_count && i < table->table->chunk_count; i++) {
        lp_range range = table->table->chunks[i].ranges[column];
        if (range.min <= range.max && range.min >= -LP_MAX_CYCLE && range.max <= LP_MAX_CYCLE)
            *cycles = (lp_range){LP_MIN(cycles->min, range.min), LP_MAX(cycles->max, range.max)};
    }
}

static void measure(lp_view_trace *trace)
{
    const lp_timed_facts *facts = trace->facts;
    lp_range *cycles = &trace->cycles;
    *cycles = (lp_range){facts->first_cycle, LP_MAX(facts->end_cycle - 1, facts->first_cycle)};
    widen_by(cycles, trace->events, EVENT_FIELD(cycle));
    for (size_t column = LP_FLOW_FIELD(start); column <= LP_FLOW_FIELD(end); column++)
        widen_by(cycles, trace->flows, column);
    uint64_t chunks =
        LP_MAX(trace->flows->row_count, trace->events->row_count) / LP_TABLE_CHUNK_ROWS + 1;
    trace->slice_cycles = (cycles->max - cycles->min) / (int64_t)chunks + 1;
}

lp_status lp_view_trace_open(lp_mfir_file *file, const char *name, double cycle_ps, bool paired,
                             lp_view_trace **out, lp_error *err)
{
    lp_view_trace *trace = LP_NEW(lp_view_trace);
    *trace = (lp_view_trace){.name = lp_strdup(name), .cycle_ps = cycle_ps, .file = file};
    lp_status status = lp_timed_open(file, &trace->timed, err);
    if (status != LP_OK) goto done;
    trace->facts = lp_timed_facts_of(trace->timed);
    trace->flows = lp_timed_columns(trace->timed, LP_STORED_FLOWS);
    trace->events = lp_timed_columns(trace->timed, LP_STORED_EVENTS);
    trace->walk = lp_walk_new(trace->timed);
    add_rows(trace, paired);
    measure(trace);
    status = trace->facts->event_name_count
                 ? lp_timed_status(trace->timed, err)
                 : lp_fail(err, LP_BAD_INPUT, "%s holds no events to show", name);
    if (status != LP_OK) goto done;
    *out = trace;
    trace = NULL;
done:
    lp_view_trace_close(trace);
    return status;
}

void lp_view_trace_close(lp_view_trace *trace)
{
    if (!trace) return;
    lp_timed_close(trace->timed);
    lp_mfir_close(trace->file);
    free(trace->rows.items);
    free(trace->row_of_name);
    free(trace->name);
    free(trace);
}

bool lp_globs_match(const char *globs, const char *prefix, const char *name)
{
    char *list = lp_strdup(globs), *dotted = lp_format("%s.%s", prefix, name), *rest = list;
    bool found = false;
    for (const char *glob; !found && (glob = strsep(&rest, ","));)
        found = !fnmatch(glob, name, 0) || !fnmatch(glob, dotted, 0);
    free(dotted);
    free(list);
    return found;
}

lp_status lp_rows_matching(const lp_view_trace *trace, const char *globs, bool **out, lp_error *err)
{
    bool *rows = LP_NEW_ARRAY(bool, trace->rows.count), any = false;
    lp_suggestion nearest = {.wanted = globs};
    for (size_t i = 0; i < trace->rows.count; i++) {
        any |= rows[i] = lp_globs_match(globs, trace->facts->domain, trace->rows.items[i].name);
        lp_suggest(&nearest, trace->rows.items[i].name);
    }
    if (any) {
        *out = rows;
        return LP_OK;
    }
    free(rows);
    return lp_fail(err, LP_BAD_USAGE, "no row matches %s; the nearest is %s", globs, nearest.name);
}

bool *lp_rows_only(const lp_view_trace *trace, int row)
{
    bool *rows = LP_NEW_ARRAY(bool, trace->rows.count);
    rows[row] = true;
    return rows;
}

static bool touches(lp_range stored, lp_range cycles)
{
    return stored.min <= stored.max && stored.min <= cycles.max && stored.max >= cycles.min;
}

static void visit_moment(lp_view_trace *trace, size_t moment, lp_range cycles, lp_event_visitor to)
{
    const size_t column = LP_FLOW_FIELD(at[0]) + moment;
    lp_view_event event = {.cycles = 1, .stored = LP_ABSENT, .row = trace->moment_rows[moment]};
    for (size_t i = 0; trace->flows->row_count && i < trace->flows->table->chunk_count; i++) {
        const lp_table_chunk *chunk = &trace->flows->table->chunks[i];
        if (!touches(chunk->ranges[column], cycles)) continue;
        const int64_t *at = lp_cells_from(trace->flows, chunk->first_row, column);
        for (uint32_t j = 0; j < chunk->row_count; j++) {
            if ((uint64_t)at[j] - (uint64_t)cycles.min > (uint64_t)(cycles.max - cycles.min))
                continue;
            event.cycle = at[j];
            event.flow = (int64_t)(chunk->first_row + j + 1);
            to.receive(to.context, &event);
        }
    }
}

static bool read_stored(lp_view_trace *trace, uint64_t row, lp_view_event *event)
{
    int64_t name = lp_cell_at(trace->events, row, EVENT_FIELD(name));
    *event = (lp_view_event){.cycle = lp_cell_at(trace->events, row, EVENT_FIELD(cycle)),
                             .cycles = 1,
                             .flow = lp_cell_at(trace->events, row, EVENT_FIELD(flow)),
                             .stored = (int64_t)row,
                             .row = lp_present(name) ? trace->row_of_name[name] : -1};
    return event->row >= 0 && lp_present(event->cycle);
}

static void visit_stored(lp_view_trace *trace, lp_range cycles, const bool *rows,
                         lp_event_visitor to)
{
    lp_view_event event;
    for (size_t i = 0; trace->events->row_count && i < trace->events->table->chunk_count; i++) {
        const lp_table_chunk *chunk = &trace->events->table->chunks[i];
        if (!touches(chunk->ranges[EVENT_FIELD(cycle)], cycles)) continue;
        const int64_t *at = lp_cells_from(trace->events, chunk->first_row, EVENT_FIELD(cycle));
        for (uint32_t j = 0; j < chunk->row_count; j++)
            if (at[j] >= cycles.min && at[j] <= cycles.max &&
                read_stored(trace, chunk->first_row + j, &event) && (!rows || rows[event.row]))
                to.receive(to.context, &event);
    }
}

void lp_trace_visit(lp_view_trace *trace, lp_range cycles, const bool *rows, lp_event_visitor to)
{
    if (cycles.min > cycles.max) return;
    for (size_t moment = 0; moment < LP_AT_COUNT; moment++) {
        int row = trace->moment_rows[moment];
        if (row >= 0 && (!rows || rows[row])) visit_moment(trace, moment, cycles, to);
    }
    visit_stored(trace, cycles, rows, to);
    if (trace->path_row >= 0 && (!rows || rows[trace->path_row])) lp_path_visit(trace, cycles, to);
    if (trace->pairing) lp_pushout_visit(trace, cycles, rows, to);
}

static void collect(void *context, const lp_view_event *event)
{
    lp_view_events *events = context;
    LP_PUSH(*events, *event);
}

lp_event_visitor lp_event_collector(lp_view_events *events)
{
    return (lp_event_visitor){collect, events};
}

int lp_event_order(const void *a, const void *b)
{
    const lp_view_event *first = a, *second = b;
    if (first->cycle != second->cycle) return first->cycle < second->cycle ? -1 : 1;
    if (first->row != second->row) return first->row < second->row ? -1 : 1;
    if (first->flow != second->flow) return first->flow < second->flow ? -1 : 1;
    return (first->stored > second->stored) - (first->stored < second->stored);
}

void lp_events_sort(lp_view_events *events)
{
    if (events->count) qsort(events->items, events->count, sizeof *events->items, lp_event_order);
}

void lp_flow_events(lp_view_trace *trace, int64_t flow, lp_view_events *events)
{
    size_t first = events->count;
    lp_view_event event = {.cycles = 1, .flow = flow, .stored = LP_ABSENT};
    for (size_t moment = 0; moment < LP_AT_COUNT; moment++) {
        if ((event.row = trace->moment_rows[moment]) < 0) continue;
        event.cycle = lp_cell_at(trace->flows, (uint64_t)flow - 1, LP_FLOW_FIELD(at[0]) + moment);
        if (lp_present(event.cycle)) LP_PUSH(*events, event);
    }
    const lp_range own = {flow, flow};
    for (uint64_t row = 0; (row = lp_columns_find(trace->events, row, EVENT_FIELD(flow), own)) <
                           trace->events->row_count;
         row++)
        if (read_stored(trace, row, &event)) LP_PUSH(*events, event);
    if (events->count > first)
        qsort(events->items + first, events->count - first, sizeof event, lp_event_order);
}
