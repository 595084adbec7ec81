/* The JSON trace events that Perfetto and chrome://tracing open. A microsecond there is a cycle.
 * Slices of one track must nest, so each flow takes a track that is free for all its life. */
#include "base/text.h"
#include "mfir/export/export.h"
#include "mfir/export/walk.h"
#include <inttypes.h>

enum { IPC_CYCLES = 64 };
typedef enum { PROGRAM = 1, PIPELINE, MEMORY, FIRST_RESOURCE } process_number;

typedef struct {
    LP_ARRAY(int64_t) free_from;
    size_t next;
} tracks;

typedef struct {
    lp_walk walk;
    lp_text text;
    int64_t origin; /* Perfetto drops what comes before time 0. */
    tracks pipeline, memory;
    const char *function; /* The one that is committing, */
    int64_t function_start, last_commit;
    int64_t period; /* and the stretch of IPC_CYCLES that its commits count for. */
    unsigned commits;
} exporter;

/* Leaves the object open. */
static void begin(exporter *self, char phase, const char *name, int process, size_t track,
                  int64_t cycle)
{
    lp_text_printf(&self->text,
                   ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%zu,\"ts\":%" PRId64 ",\"name\":", phase,
                   process, track + 1, cycle - self->origin);
    lp_text_add_json(&self->text, name);
}

static void begin_slice(exporter *self, const char *name, int process, size_t track,
                        lp_range cycles)
{
    begin(self, 'X', name, process, track, cycles.min);
    lp_text_printf(&self->text, ",\"dur\":%" PRId64, LP_MAX(cycles.max - cycles.min, 0));
}

static void name_process(exporter *self, int process, const char *name)
{
    begin(self, 'M', "process_name", process, 0, self->origin);
    lp_text_add(&self->text, ",\"args\":{\"name\":");
    lp_text_add_json(&self->text, name);
    lp_text_add(&self->text, "}}");
}

/* Going round gives the staircase of a pipeline diagram. */
static size_t take_track(tracks *from, lp_range cycles)
{
    size_t track = from->free_from.count;
    for (size_t tried = 0; tried < from->free_from.count && track == from->free_from.count; tried++)
        if (from->free_from.items[(from->next + tried) % track] < cycles.min)
            track = (from->next + tried) % track;
    if (track == from->free_from.count) LP_PUSH(from->free_from, 0);
    from->free_from.items[track] = cycles.max;
    from->next = track + 1;
    return track;
}

static void add_arguments(exporter *self, const lp_timed_flow *flow)
{
    lp_text *text = &self->text;
    const lp_instruction *instruction = lp_walk_instruction(&self->walk, flow);
    const char *function = lp_walk_function(&self->walk, flow);
    lp_text_printf(text, ",\"cat\":\"%s\",\"args\":{\"flow\":%" PRId64,
                   flow->marks & LP_MARK_WRONG_PATH ? "wrong_path" : "correct_path", flow->id);
    if (instruction) lp_text_printf(text, ",\"pc\":\"0x%" PRIx64 "\"", instruction->pc);
    if (lp_present(flow->op_class))
        lp_text_printf(text, ",\"class\":\"%s\"", lp_op_class_name(flow->op_class));
    if (lp_present(flow->address))
        lp_text_printf(text, ",\"address\":\"0x%" PRIx64 "\"", (uint64_t)flow->address);
    if (lp_present(flow->served))
        lp_text_printf(text, ",\"level\":\"%s\"", lp_served_words[flow->served]);
    if (function) {
        lp_text_add(text, ",\"function\":");
        lp_text_add_json(text, function);
    }
    lp_text_add(text, "}}");
}

/* Each event is a slice that lasts until the next. */
static void add_flow(exporter *self, const lp_timed_flow *flow, lp_flow_events events)
{
    if (!lp_present(flow->start)) return;
    lp_range life = {flow->start, lp_present(flow->end) ? flow->end : self->walk.facts->end_cycle};
    if (events.count) {
        life.min = LP_MIN(life.min, events.items[0].cycle);
        life.max = LP_MAX(life.max, events.items[events.count - 1].cycle);
    }
    const bool in_pipeline = flow->kind <= LP_KIND_MICRO_OP;
    const int process = in_pipeline ? PIPELINE : MEMORY;
    const size_t track = take_track(in_pipeline ? &self->pipeline : &self->memory, life);
    const lp_instruction *instruction = lp_walk_instruction(&self->walk, flow);
    const char *name = in_pipeline && instruction && *instruction->text
                           ? instruction->text
                           : lp_word_at(lp_flow_kind_words, flow->kind);
    begin_slice(self, name ? name : "flow", process, track, life);
    add_arguments(self, flow);
    for (size_t i = 0; i < events.count; i++) {
        const lp_range stage = {events.items[i].cycle,
                                i + 1 < events.count ? events.items[i + 1].cycle : life.max};
        begin_slice(self, lp_timed_event_name(self->walk.timed, events.items[i].name), process,
                    track, stage);
        lp_text_add(&self->text, "}");
    }
}

static void end_function(exporter *self, int64_t cycle)
{
    if (!self->function) return;
    begin_slice(self, self->function, PROGRAM, 0, (lp_range){self->function_start, cycle});
    lp_text_add(&self->text, "}");
}

static void add_ipc(exporter *self, int64_t period, unsigned commits)
{
    begin(self, 'C', "IPC", PROGRAM, 0, self->origin + period * IPC_CYCLES);
    lp_text_printf(&self->text, ",\"args\":{\"value\":%u.%03u}}", commits / IPC_CYCLES,
                   commits % IPC_CYCLES * 1000 / IPC_CYCLES);
}

static void note_commit(exporter *self, const lp_timed_flow *flow)
{
    const int64_t cycle = self->last_commit = LP_MAX(self->last_commit, flow->at[LP_AT_COMMIT]);
    const int64_t period = (cycle - self->origin) / IPC_CYCLES;
    if (period != self->period && self->commits) {
        add_ipc(self, self->period, self->commits);
        if (period > self->period + 1) add_ipc(self, self->period + 1, 0);
        self->commits = 0;
    }
    self->period = period;
    self->commits++;
    const char *function = lp_walk_function(&self->walk, flow);
    if (function == self->function) return;
    end_function(self, cycle);
    self->function = function;
    self->function_start = cycle;
}

/* The queues are left out: the pipeline's slices show them. */
static void add_tenancy(exporter *self, const lp_timed_tenancy *held)
{
    if (self->walk.facts->resources[held->resource].until != LP_UNTIL_RELEASED ||
        held->joined == 1 || held->entry < 0)
        return;
    const lp_range cycles = {
        held->acquired, lp_present(held->released) ? held->released : self->walk.facts->end_cycle};
    begin_slice(self, "held", FIRST_RESOURCE + (int)held->resource, (size_t)held->entry, cycles);
    lp_text_printf(&self->text, ",\"args\":{\"flow\":%" PRId64 "}}", held->flow);
}

static void add_window(exporter *self)
{
    const lp_timed_window *window = &self->walk.window;
    size_t cursor = 0;
    for (size_t i = 0; i < window->flows.count; i++) {
        const lp_timed_flow *flow = &window->flows.items[i];
        add_flow(self, flow, lp_walk_events(&self->walk, flow->id, &cursor));
        if (flow->kind == LP_KIND_INSTRUCTION && lp_present(flow->at[LP_AT_COMMIT]))
            note_commit(self, flow);
    }
    for (size_t i = 0; i < window->tenancies.count; i++)
        add_tenancy(self, &window->tenancies.items[i]);
}

static void add_heading(exporter *self)
{
    const lp_timed_facts *facts = self->walk.facts;
    lp_text_printf(
        &self->text,
        "{\"otherData\":{\"unit\":\"one microsecond is one cycle\",\"cycle_at_zero\":%" PRId64
        "},\n"
        "\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"tid\":1,\"ts\":0,\"name\":\"thread_name\","
        "\"args\":{\"name\":\"function\"}}",
        self->origin, PROGRAM);
    name_process(self, PROGRAM, "program");
    name_process(self, PIPELINE, "pipeline");
    name_process(self, MEMORY, "memory requests");
    for (size_t i = 0; i < facts->resource_count; i++)
        if (facts->resources[i].until == LP_UNTIL_RELEASED)
            name_process(self, FIRST_RESOURCE + (int)i, facts->resources[i].name);
}

static lp_status write_all(exporter *self, lp_output *output, lp_error *err)
{
    self->origin = self->last_commit = LP_MIN(self->walk.facts->first_cycle, 0);
    add_heading(self);
    lp_status status;
    while ((status = lp_walk_next(&self->walk, LP_WINDOW_EVENTS | LP_WINDOW_TENANCIES, err)) ==
               LP_OK &&
           self->walk.window.flows.count) {
        add_window(self);
        if ((status = lp_output_write(output, self->text.bytes, self->text.length, err)) != LP_OK)
            break;
        lp_text_clear(&self->text);
    }
    if (status != LP_OK) return status;
    if (self->commits) add_ipc(self, self->period, self->commits);
    end_function(self, self->last_commit + 1);
    lp_text_add(&self->text, "\n]}\n");
    return lp_output_write(output, self->text.bytes, self->text.length, err);
}

lp_status lp_write_perfetto(lp_mfir_file *file, const lp_region *region, lp_output *output,
                            lp_error *err)
{
    exporter self = {0};
    lp_status status = lp_walk_open(file, region, &self.walk, err);
    if (status == LP_OK) status = write_all(&self, output, err);
    lp_walk_close(&self.walk);
    lp_text_free(&self.text);
    free(self.pipeline.free_from.items);
    free(self.memory.free_from.items);
    return status;
}
