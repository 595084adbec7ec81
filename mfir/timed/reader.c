#include "base/ini.h"
#include "base/text.h"
#include "mfir/timed/columns.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct lp_timed {
    lp_mfir_file *file;
    bool is_twin; /* It owns `file`, and borrows its facts. */
    lp_timed_facts facts;
    LP_ARRAY(lp_timed_resource) resources;
    const char **parameters; /* By event name. */
    lp_columns tables[LP_STORED_COUNT];
};

static const char *property(const lp_timed *timed, const char *prefix, const char *key)
{
    char *name = lp_format("timed.%s%s", prefix, key);
    const char *text = lp_mfir_property(timed->file, name);
    free(name);
    return text;
}

static int64_t number_property(const lp_timed *timed, const char *key, lp_range allowed,
                               int64_t otherwise)
{
    const char *text = property(timed, "", key);
    int64_t number = text ? strtoll(text, NULL, 10) : otherwise;
    return number >= allowed.min && number <= allowed.max ? number : otherwise;
}

static lp_status damaged(const lp_timed *timed, const char *what, lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT, "%s: the timed layer is damaged, at its %s",
                   lp_mfir_name(timed->file), what);
}

/* A line is "CAPACITY ROLE UNTIL NAME". */
static lp_status read_resources(lp_timed *timed, lp_error *err)
{
    const char *line = property(timed, "", "resources");
    for (size_t queues = 0; line && *line;) {
        char *rest;
        int64_t capacity = strtoll(line, &rest, 10);
        unsigned long role = strtoul(rest, &rest, 10), until = strtoul(rest, &rest, 10);
        const char *end = strchr(rest, '\n');
        queues += until != LP_UNTIL_RELEASED;
        if (!end || *rest != ' ' || role > LP_RESOURCE_DIVIDER || until > LP_UNTIL_END ||
            queues > LP_MAX_QUEUES || capacity > INT32_MAX)
            return damaged(timed, "resources", err);
        LP_PUSH(timed->resources,
                (lp_timed_resource){lp_format("%.*s", (int)(end - rest - 1), rest + 1),
                                    capacity > 0 ? capacity : LP_ABSENT, (lp_resource_role)role,
                                    (lp_held_until)until});
        line = end + 1;
    }
    timed->facts.resources = timed->resources.items;
    timed->facts.resource_count = timed->resources.count;
    return LP_OK;
}

static lp_range allowed_range(const lp_timed_facts *facts, int holds)
{
    switch (holds) {
    case LP_ANY: return (lp_range){INT64_MIN, INT64_MAX};
    case LP_A_FLOW: return (lp_range){1, facts->flow_count};
    case LP_A_CYCLE: return (lp_range){-LP_MAX_CYCLE, LP_MAX_CYCLE};
    case LP_AN_INSTRUCTION: return (lp_range){0, (int64_t)facts->code->count - 1};
    case LP_A_RESOURCE: return (lp_range){0, (int64_t)facts->resource_count - 1};
    default: return (lp_range){0, holds - 1};
    }
}

static lp_status open_table(lp_timed *timed, lp_stored_id id, lp_error *err)
{
    const lp_stored_table *expected = &lp_stored_tables[id];
    const lp_mfir_table *table = lp_mfir_find_table(timed->file, expected->name);
    lp_columns *columns = &timed->tables[id];
    if (!table) return LP_OK;
    if (table->column_count < expected->column_count) return damaged(timed, expected->name, err);
    for (size_t i = 0; i + 1 < table->chunk_count; i++)
        if (table->chunks[i].row_count != LP_TABLE_CHUNK_ROWS)
            return damaged(timed, expected->name, err);
    columns->file = timed->file;
    columns->table = table;
    columns->row_count = table->row_count;
    if (id == LP_STORED_FLOWS) timed->facts.flow_count = (int64_t)table->row_count;
    for (size_t i = 0; i < expected->column_count; i++)
        columns->allowed[i] = allowed_range(&timed->facts, expected->columns[i].holds);
    if (id == LP_STORED_EVENTS)
        columns->allowed[LP_FIELD(lp_timed_event, name)] =
            (lp_range){0, (int64_t)timed->facts.event_name_count - 1};
    return LP_OK;
}

/* From the first to the last of all the times in a chunk of flows. */
static lp_range chunk_span(const lp_table_chunk *chunk)
{
    lp_range span = {INT64_MAX, INT64_MIN};
    for (size_t column = LP_FLOW_FIELD(start); column <= LP_FLOW_FIELD(end); column++) {
        lp_range range = chunk->ranges[column];
        if (range.min <= range.max && range.min >= -LP_MAX_CYCLE && range.max <= LP_MAX_CYCLE)
            span = (lp_range){LP_MIN(span.min, range.min), LP_MAX(span.max, range.max)};
    }
    return span;
}

static void read_span(lp_timed *timed)
{
    lp_timed_facts *facts = &timed->facts;
    const lp_mfir_table *flows = timed->tables[LP_STORED_FLOWS].table;
    lp_range span = {INT64_MAX, INT64_MIN}, any = {-LP_MAX_CYCLE, LP_MAX_CYCLE};
    for (size_t i = 0; flows && i < flows->chunk_count; i++) {
        lp_range range = chunk_span(&flows->chunks[i]);
        span = (lp_range){LP_MIN(span.min, range.min), LP_MAX(span.max, range.max)};
    }
    if (span.min > span.max) span = (lp_range){0, -1};
    facts->first_cycle = number_property(timed, "first_cycle", any, span.min);
    facts->end_cycle = number_property(timed, "end_cycle", any, span.max + 1);
    facts->end_cycle = LP_MAX(facts->end_cycle, facts->first_cycle);
}

static void read_event_names(lp_timed *timed)
{
    lp_timed_facts *facts = &timed->facts;
    facts->event_name_count = lp_mfir_dictionary_size(timed->file, LP_EVENT_NAMES);
    timed->parameters = LP_NEW_ARRAY(const char *, facts->event_name_count);
    for (size_t i = 0; i < facts->event_name_count; i++)
        timed->parameters[i] =
            property(timed, "parameters.", lp_timed_event_name(timed, (int64_t)i));
    for (size_t i = 0; i < LP_AT_COUNT; i++) {
        const char *name = property(timed, "moment.", lp_moment_words[i]);
        int64_t number = name ? lp_mfir_number(timed->file, LP_EVENT_NAMES, name) : -1;
        facts->moment_names[i] = number < 0 ? LP_ABSENT : number;
    }
}

static lp_status read_layer(lp_timed *timed, lp_error *err)
{
    lp_timed_facts *facts = &timed->facts;
    const char *version = property(timed, "", "version"), *name = lp_mfir_name(timed->file);
    if (!version)
        return lp_fail(err, LP_UNSUPPORTED,
                       "%s has no timed events; make them with: longpole record -o OUT.mfir %s",
                       name, name);
    if (strcmp(version, LP_TIMED_VERSION) != 0)
        return lp_fail(err, LP_UNSUPPORTED,
                       "%s: its timed layer has version %s; this build reads %s", name, version,
                       LP_TIMED_VERSION);
    lp_status status = lp_mfir_code(timed->file, &facts->code, err);
    if (status == LP_OK) status = read_resources(timed, err);
    read_event_names(timed);
    for (int id = 0; id < LP_STORED_COUNT && status == LP_OK; id++)
        status = open_table(timed, (lp_stored_id)id, err);
    if (status != LP_OK) return status;
    read_span(timed);
    facts->domain = property(timed, "", "domain");
    if (!facts->domain) facts->domain = "unnamed";
    facts->width = number_property(timed, "width", (lp_range){1, LP_MAX_WIDTH}, 1);
    facts->dropped_events =
        (uint64_t)number_property(timed, "dropped_events", (lp_range){0, INT64_MAX}, 0);
    facts->has_stalls = timed->tables[LP_STORED_STALLS].row_count > 0;
    return LP_OK;
}

bool lp_mfir_is_timed(const lp_mfir_file *file)
{
    return lp_mfir_property(file, "timed.version") != NULL;
}

lp_status lp_timed_open(lp_mfir_file *file, lp_timed **out, lp_error *err)
{
    lp_timed *timed = LP_NEW(lp_timed);
    timed->file = file;
    lp_status status = read_layer(timed, err);
    if (status == LP_OK)
        *out = timed;
    else
        lp_timed_close(timed);
    return status;
}

lp_status lp_timed_open_twin(const lp_timed *timed, lp_timed **out, lp_error *err)
{
    lp_stream *stream = NULL;
    lp_timed *twin = LP_NEW(lp_timed);
    twin->is_twin = true;
    twin->facts = timed->facts;
    twin->parameters = timed->parameters;
    lp_status status = lp_mfir_reopen(timed->file, &stream, err);
    if (status == LP_OK) status = lp_mfir_open_stream(stream, &twin->file, err);
    for (int id = 0; id < LP_STORED_COUNT && status == LP_OK; id++)
        status = open_table(twin, (lp_stored_id)id, err);
    if (status == LP_OK)
        *out = twin;
    else
        lp_timed_close(twin);
    return status;
}

void lp_timed_close(lp_timed *timed)
{
    if (!timed) return;
    for (size_t i = 0; i < LP_STORED_COUNT; i++) lp_columns_free(&timed->tables[i]);
    for (size_t i = 0; i < timed->resources.count; i++)
        free((char *)timed->resources.items[i].name);
    free(timed->resources.items);
    if (timed->is_twin)
        lp_mfir_close(timed->file);
    else
        free(timed->parameters);
    free(timed);
}

const lp_timed_facts *lp_timed_facts_of(const lp_timed *timed)
{
    return &timed->facts;
}

lp_columns *lp_timed_columns(lp_timed *timed, lp_stored_id table)
{
    return &timed->tables[table];
}

lp_status lp_timed_status(const lp_timed *timed, lp_error *err)
{
    for (size_t i = 0; i < LP_STORED_COUNT; i++)
        if (timed->tables[i].status != LP_OK) {
            *err = timed->tables[i].error;
            return timed->tables[i].status;
        }
    return LP_OK;
}

bool lp_timed_report(lp_timed *timed, const char *phase, int64_t flows)
{
    const lp_work_done step = {phase, "flows", (uint64_t)flows, (uint64_t)timed->facts.flow_count};
    lp_error stop;
    if (lp_watch_report(lp_mfir_watch(timed->file), step, &stop) == LP_OK) return true;
    timed->tables->status = LP_INTERRUPTED;
    timed->tables->error = stop;
    return false;
}

const char *lp_timed_event_name(const lp_timed *timed, int64_t name)
{
    const char *text = lp_mfir_text(timed->file, LP_EVENT_NAMES, name);
    return text ? text : "?";
}

/* `declared` is "NAME" or "NAME=WORD|WORD", and ends at a comma. */
static void add_value(lp_text *text, const char *declared, int64_t value)
{
    int length = (int)strcspn(declared, "=,");
    lp_text_printf(text, "%s%.*s=", text->length ? " " : "", length, declared);
    const char *word = declared + length;
    for (int64_t i = 0; *word == '=' || *word == '|'; i++) {
        int size = (int)strcspn(++word, "|,");
        if (i == value) {
            lp_text_add_bytes(text, word, (size_t)size);
            return;
        }
        word += size;
    }
    bool is_address = value > UINT32_MAX || lp_starts_with(declared, "address") ||
                      (length == 2 && lp_starts_with(declared, "pc"));
    if (is_address)
        lp_text_printf(text, "0x%" PRIx64, (uint64_t)value);
    else
        lp_text_printf(text, "%" PRId64, value);
}

void lp_timed_event_detail(const lp_timed *timed, const lp_timed_event *event, char *text,
                           size_t size)
{
    lp_text detail = {0};
    const char *declared = lp_present(event->name) ? timed->parameters[event->name] : NULL;
    for (size_t i = 0; declared && i < LP_EVENT_VALUES; i++) {
        if (lp_present(event->values[i])) add_value(&detail, declared, event->values[i]);
        if ((declared = strchr(declared, ','))) declared++;
    }
    snprintf(text, size, "%s", lp_text_string(&detail));
    lp_text_free(&detail);
}

lp_status lp_timed_flow_at(lp_timed *timed, int64_t id, lp_timed_flow *out, lp_error *err)
{
    if (id < 1 || id > timed->facts.flow_count)
        return lp_fail(err, LP_BAD_INPUT, "%s has no flow %" PRId64 "; its flows are 1 to %" PRId64,
                       lp_mfir_name(timed->file), id, timed->facts.flow_count);
    lp_columns_row(&timed->tables[LP_STORED_FLOWS], (uint64_t)id - 1, out, sizeof *out);
    out->id = id;
    if (!lp_present(out->kind)) out->kind = LP_KIND_OTHER;
    if (!lp_present(out->start)) out->start = timed->facts.first_cycle;
    return lp_timed_status(timed, err);
}

bool lp_timed_request_of(lp_timed *timed, int64_t flow, lp_timed_request *out)
{
    lp_columns *requests = &timed->tables[LP_STORED_REQUESTS];
    if (!lp_present(flow)) return false;
    uint64_t row = lp_columns_search(requests, LP_FIELD(lp_timed_request, flow), flow);
    if (row == requests->row_count) return false;
    lp_columns_row(requests, row, out, sizeof *out);
    return out->flow == flow;
}

static bool is_under_way(lp_columns *flows, int64_t id, lp_range cycles)
{
    int64_t end = LP_FLOW(flows, id, end), predict = LP_FLOW_AT(flows, id, PREDICT);
    return (lp_present(predict) ? predict : LP_FLOW(flows, id, start)) <= cycles.max &&
           (!lp_present(end) || end >= cycles.min);
}

lp_range lp_timed_flows_during(lp_timed *timed, lp_range cycles)
{
    lp_columns *flows = &timed->tables[LP_STORED_FLOWS];
    lp_range ids = {timed->facts.flow_count + 1, 0};
    for (size_t i = 0; flows->row_count && i < flows->table->chunk_count; i++) {
        const lp_table_chunk *chunk = &flows->table->chunks[i];
        lp_range span = chunk_span(chunk);
        if (span.min > cycles.max || span.max < cycles.min) continue;
        ids.min = LP_MIN(ids.min, (int64_t)chunk->first_row + 1);
        ids.max = (int64_t)(chunk->first_row + chunk->row_count);
    }
    while (ids.min <= ids.max && !is_under_way(flows, ids.min, cycles)) ids.min++;
    while (ids.min <= ids.max && !is_under_way(flows, ids.max, cycles)) ids.max--;
    return ids;
}
