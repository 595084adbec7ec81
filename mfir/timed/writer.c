#include "mfir/timed/writer.h"
#include "base/alloc.h"
#include "base/text.h"
#include "mfir/table_writer.h"
#include "mfir/timed/iterations.h"
#include "mfir/timed/stored.h"
#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { REMEMBERED_FLOWS = 1 << 14 };

/* What a child takes from its parent. */
typedef struct {
    int64_t instruction, iteration, marks;
} heritage;

typedef struct {
    lp_held_until until;
    size_t capacity, next;
    int64_t *free_from; /* By entry. */
} queue;

struct lp_timed_writer {
    lp_mfir_writer *file;
    lp_table_writer *tables[LP_STORED_COUNT];
    lp_iterations *iterations;
    lp_text resources;
    int64_t resource_count;
    queue queues[LP_MAX_QUEUES];
    size_t queue_count;
    int64_t last_instruction, last_correct; /* Flows. */
    int64_t commit_before_slot, slot_done;
    int64_t last_commit, head, head_commit;
    int64_t dispatch_cycle, dispatched, widest;
    bool has_width;
    lp_timed_squash inferred; /* Its flow is absent while there is none. */
    heritage remembered[REMEMBERED_FLOWS];
};

static void set_property(lp_timed_writer *writer, const char *prefix, const char *key,
                         const char *text)
{
    char *name = lp_format("timed.%s%s", prefix, key);
    lp_mfir_set_property(writer->file, name, text);
    free(name);
}

static void set_number(lp_timed_writer *writer, const char *key, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    set_property(writer, "", key, text);
}

lp_timed_writer *lp_timed_writer_new(lp_mfir_writer *file, const lp_code *code, const char *domain)
{
    lp_timed_writer *writer = LP_NEW(lp_timed_writer);
    writer->file = file;
    writer->iterations = lp_iterations_new(code);
    writer->last_instruction = writer->last_correct = writer->inferred.flow = LP_ABSENT;
    writer->last_commit = writer->head = writer->head_commit = writer->dispatch_cycle = LP_ABSENT;
    for (size_t i = 0; i < LP_STORED_COUNT; i++) {
        const lp_stored_table *table = &lp_stored_tables[i];
        lp_column columns[LP_MAX_TABLE_COLUMNS];
        for (size_t j = 0; j < table->column_count; j++) columns[j] = table->columns[j].column;
        writer->tables[i] = lp_table_writer_new(file, table->name, columns, table->column_count);
    }
    set_property(writer, "", "version", LP_TIMED_VERSION);
    set_property(writer, "", "domain", domain);
    return writer;
}

int64_t lp_timed_declare_event(lp_timed_writer *writer, const char *name, const char *parameters)
{
    if (parameters && *parameters) set_property(writer, "parameters.", name, parameters);
    return lp_mfir_intern(writer->file, LP_EVENT_NAMES, name);
}

void lp_timed_name_moment(lp_timed_writer *writer, lp_moment moment, const char *name)
{
    lp_timed_declare_event(writer, name, NULL);
    set_property(writer, "moment.", lp_moment_words[moment], name);
}

int64_t lp_timed_declare_resource(lp_timed_writer *writer, const lp_timed_resource *resource)
{
    size_t capacity = resource->capacity > 0 ? (size_t)resource->capacity : 0;
    lp_text_printf(&writer->resources, "%zu %d %d %s\n", capacity, (int)resource->role,
                   (int)resource->until, resource->name);
    set_property(writer, "", "resources", writer->resources.bytes);
    if (resource->until != LP_UNTIL_RELEASED) {
        assert(writer->queue_count < LP_MAX_QUEUES);
        queue *added = &writer->queues[writer->queue_count++];
        *added = (queue){resource->until, capacity, 0, LP_NEW_ARRAY(int64_t, capacity)};
        for (size_t i = 0; i < capacity; i++) added->free_from[i] = LP_ABSENT;
    }
    return writer->resource_count++;
}

void lp_timed_set_width(lp_timed_writer *writer, int64_t width)
{
    writer->has_width = true;
    set_number(writer, "width", width);
}

void lp_timed_set_span(lp_timed_writer *writer, int64_t first_cycle, int64_t end_cycle)
{
    if (lp_present(first_cycle)) set_number(writer, "first_cycle", first_cycle);
    if (lp_present(end_cycle)) set_number(writer, "end_cycle", end_cycle);
}

void lp_timed_set_dropped(lp_timed_writer *writer, uint64_t events)
{
    set_number(writer, "dropped_events", (int64_t)events);
}

/* The next free entry, going round. There is none when the queue is over its capacity. */
static int64_t take_entry(queue *from, const lp_timed_flow *flow)
{
    for (size_t tried = 0; tried < from->capacity; tried++) {
        size_t entry = from->next;
        from->next = entry + 1 == from->capacity ? 0 : entry + 1;
        if (from->free_from[entry] > flow->at[LP_AT_DISPATCH]) continue;
        int64_t released = lp_queue_release(flow, from->until);
        from->free_from[entry] = lp_present(released) ? released : INT64_MAX;
        return (int64_t)entry;
    }
    return LP_ABSENT;
}

static void inherit(lp_timed_writer *writer, lp_timed_flow *flow)
{
    if (flow->kind == LP_KIND_MICRO_OP && !lp_present(flow->parent))
        flow->parent = writer->last_instruction;
    if (flow->parent < 1 || flow->parent >= flow->id || flow->id - flow->parent >= REMEMBERED_FLOWS)
        return;
    const heritage *parent = &writer->remembered[flow->parent % REMEMBERED_FLOWS];
    if (!lp_present(flow->instruction)) flow->instruction = parent->instruction;
    flow->iteration = parent->iteration;
    if (flow->kind != LP_KIND_MICRO_OP) flow->marks |= parent->marks & LP_MARK_WRONG_PATH;
}

static void end_inferred_squash(lp_timed_writer *writer)
{
    if (lp_present(writer->inferred.flow)) lp_timed_add_squash(writer, &writer->inferred);
    writer->inferred.flow = LP_ABSENT;
}

static void infer_cause(lp_timed_writer *writer, lp_timed_flow *victim)
{
    int64_t cause = victim->cause = writer->last_correct;
    if (!lp_present(cause)) return;
    if (!lp_present(writer->inferred.flow))
        writer->inferred = (lp_timed_squash){
            .flow = cause,
            .cycle = victim->at[LP_AT_SQUASH],
            .reason = victim->marks & LP_MARK_CLEARED ? LP_SQUASH_OTHER : LP_SQUASH_BRANCH,
            .instruction = writer->remembered[cause % REMEMBERED_FLOWS].instruction,
            .ras_pushes = LP_ABSENT,
            .ras_pops = LP_ABSENT};
    writer->inferred.cycle = LP_MAX(writer->inferred.cycle, victim->at[LP_AT_SQUASH]);
    writer->inferred.squashed++;
}

/* A flow holds up commit when it is still not done once everything older has committed. */
static void note_commit(lp_timed_writer *writer, lp_timed_flow *flow)
{
    int64_t commit = flow->at[LP_AT_COMMIT];
    int64_t done = LP_MAX(flow->at[LP_AT_COMPLETE], flow->at[LP_AT_DISPATCH]);
    if (!(flow->marks & LP_MARK_FUSED)) {
        writer->commit_before_slot = writer->last_commit;
        writer->slot_done = LP_ABSENT;
    }
    if (done >= writer->commit_before_slot && done >= writer->slot_done) {
        writer->head = flow->id;
        writer->head_commit = commit;
    } else if (done + 1 < writer->head_commit && writer->head_commit <= commit) {
        flow->head = writer->head;
    }
    writer->slot_done = LP_MAX(writer->slot_done, done);
    writer->last_commit = commit;
}

static void note_pipeline_flow(lp_timed_writer *writer, lp_timed_flow *flow)
{
    bool squashed = lp_present(flow->at[LP_AT_SQUASH]) || flow->marks & LP_MARK_WRONG_PATH;
    if (squashed) {
        flow->marks |= LP_MARK_WRONG_PATH;
        if (!lp_present(flow->cause)) infer_cause(writer, flow);
    } else {
        end_inferred_squash(writer);
        writer->last_correct = flow->id;
    }
    if (flow->kind == LP_KIND_INSTRUCTION) {
        writer->last_instruction = flow->id;
        if (lp_present(flow->instruction))
            flow->iteration =
                lp_iterations_step(writer->iterations, (uint32_t)flow->instruction, squashed);
    }
    if (lp_present(flow->at[LP_AT_COMMIT])) note_commit(writer, flow);
    if (lp_present(flow->at[LP_AT_DISPATCH]) && !(flow->marks & LP_MARK_FUSED)) {
        if (flow->at[LP_AT_DISPATCH] != writer->dispatch_cycle) writer->dispatched = 0;
        writer->dispatch_cycle = flow->at[LP_AT_DISPATCH];
        if (++writer->dispatched > writer->widest) writer->widest = writer->dispatched;
    }
}

void lp_timed_add_flow(lp_timed_writer *writer, const lp_timed_flow *flow)
{
    assert((uint64_t)flow->id == lp_table_rows_written(writer->tables[LP_STORED_FLOWS]) + 1);
    int64_t *cells = lp_table_add_row(writer->tables[LP_STORED_FLOWS]);
    lp_timed_flow *row = memcpy(cells, flow, sizeof *flow);
    if (row->kind != LP_KIND_INSTRUCTION) inherit(writer, row);
    if (row->kind <= LP_KIND_MICRO_OP) note_pipeline_flow(writer, row);
    writer->remembered[row->id % REMEMBERED_FLOWS] =
        (heritage){row->instruction, row->iteration, row->marks};
    for (size_t i = 0; i < LP_MAX_QUEUES; i++)
        cells[LP_FIELD_COUNT_OF(lp_timed_flow) + i] =
            row->holds >> i & 1 ? take_entry(&writer->queues[i], row) : LP_ABSENT;
}

static void add_row(lp_timed_writer *writer, lp_stored_id table, const void *row, size_t size)
{
    memcpy(lp_table_add_row(writer->tables[table]), row, size);
}

void lp_timed_add_event(lp_timed_writer *writer, const lp_timed_event *event)
{
    add_row(writer, LP_STORED_EVENTS, event, sizeof *event);
}

void lp_timed_add_edge(lp_timed_writer *writer, const lp_timed_edge *edge)
{
    add_row(writer, LP_STORED_EDGES, edge, sizeof *edge);
}

void lp_timed_add_tenancy(lp_timed_writer *writer, const lp_timed_tenancy *tenancy)
{
    add_row(writer, LP_STORED_TENANCIES, tenancy, sizeof *tenancy);
}

void lp_timed_add_squash(lp_timed_writer *writer, const lp_timed_squash *squash)
{
    add_row(writer, LP_STORED_SQUASHES, squash, sizeof *squash);
}

void lp_timed_add_request(lp_timed_writer *writer, const lp_timed_request *request)
{
    add_row(writer, LP_STORED_REQUESTS, request, sizeof *request);
}

void lp_timed_add_stall(lp_timed_writer *writer, const lp_timed_stall *stall)
{
    add_row(writer, LP_STORED_STALLS, stall, sizeof *stall);
}

void lp_timed_writer_finish(lp_timed_writer *writer)
{
    end_inferred_squash(writer);
    if (!writer->has_width) set_number(writer, "width", LP_MAX(writer->widest, 1));
}

void lp_timed_writer_free(lp_timed_writer *writer)
{
    if (!writer) return;
    for (size_t i = 0; i < writer->queue_count; i++) free(writer->queues[i].free_from);
    lp_iterations_free(writer->iterations);
    lp_text_free(&writer->resources);
    free(writer);
}
