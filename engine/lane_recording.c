#include "engine/lane_recording.h"
#include "engine/answers.h"
#include "engine/temporary_recording.h"
#include "mfir/flow_writer.h"
#include "mfir/source_files.h"
#include "mfir/timed/writer.h"
#include <string.h>

enum { REMEMBERED_UOPS = 1 << 16 }; /* More than any window. */

typedef struct {
    int64_t flow;
    uint64_t times[LP_STAGE_COUNT];
} past_uop;

typedef struct {
    lp_workload *workload;
    lp_temporary_recording recording;
    lp_flow_writer *code_writer;
    lp_timed_writer *timed;
    /* The sink gives times. A second reader, kept in step, says which instruction has them. */
    lp_source *source;
    const lp_batch *batch;
    lp_cursor next;
    uint64_t flows_read;
    uint32_t instruction;
    uint8_t flags;
    size_t access;
    lp_status status; /* After a failure nothing more is written. */
    lp_error err;

    lp_timed_flow held; /* The next micro-op tells whether this one was mispredicted. */
    int64_t stall;
    past_uop past[REMEMBERED_UOPS];
} recorder;

static bool read_flow(recorder *self)
{
    do {
        while (!self->batch || self->batch->warmup || self->next.flow == self->batch->count) {
            if (self->status == LP_OK)
                self->status = lp_source_next(self->source, &self->batch, &self->err);
            if (self->status != LP_OK || !self->batch) return false;
            self->next = (lp_cursor){0};
        }
        self->instruction = self->batch->instructions[self->next.flow];
        self->flags = self->batch->flags[self->next.flow];
        self->access = self->next.access;
        lp_cursor_step(&self->next, lp_code_at(self->source->code, self->instruction));
    } while (self->flags & LP_FLOW_WRONG_PATH);
    self->flows_read++;
    return true;
}

static int64_t stall_of(lp_edge_kind kind)
{
    return lp_stall_of_kind(kind) == LP_STALL_NONE ? LP_ABSENT : lp_stall_of_kind(kind);
}

static int64_t served_of(lp_edge_kind kind)
{
    switch (kind) {
    case LP_EDGE_L1D: return LP_SERVED_L1;
    case LP_EDGE_L2: return LP_SERVED_L2;
    case LP_EDGE_LLC: return LP_SERVED_LLC;
    case LP_EDGE_DRAM: return LP_SERVED_DRAM;
    case LP_EDGE_STORE_FORWARD: return LP_SERVED_STORE;
    default: return LP_ABSENT;
    }
}

/* The row has room for three, and must hold the last to complete. */
static void add_producer(lp_timed_flow *row, int64_t producer, bool is_last)
{
    size_t slot = 0;
    while (slot < LP_ROW_PRODUCERS && lp_present(row->producers[slot]) &&
           row->producers[slot] != producer)
        slot++;
    if (slot < LP_ROW_PRODUCERS || is_last) row->producers[slot % LP_ROW_PRODUCERS] = producer;
}

static void read_edges(recorder *self, const lp_sink_uop *uop, lp_timed_flow *row)
{
    bool takes_turn = false, opens_slot = false;
    for (const lp_sink_edge *edge = uop->edges; edge < uop->edges + uop->edge_count; edge++) {
        const past_uop *source = &self->past[edge->source_uop % REMEMBERED_UOPS];
        bool wins =
            source->times[edge->source_stage] + edge->weight >= uop->times[edge->target_stage];
        opens_slot |= edge->kind == LP_EDGE_DECODE;
        if (edge->kind == LP_EDGE_MISPREDICT) self->held.marks |= LP_MARK_MISPREDICTED;
        if (edge->kind == LP_EDGE_BTB && edge->weight) self->held.marks |= LP_MARK_BTB_MISS;
        if (edge->target_stage == LP_STAGE_COMPLETE) row->served = served_of(edge->kind);
        if (edge->target_stage == LP_STAGE_READY && edge->source_stage == LP_STAGE_COMPLETE)
            add_producer(row, source->flow, wins);
        if (edge->target_stage != LP_STAGE_DISPATCH || !wins) continue;
        takes_turn |= !lp_present(stall_of(edge->kind));
        row->stall = LP_MAX(row->stall, stall_of(edge->kind));
    }
    if (takes_turn) row->stall = LP_ABSENT;
    if (!opens_slot) row->marks |= LP_MARK_FUSED;
}

static lp_timed_flow row_of(const lp_sink_uop *uop)
{
    const int64_t *times = (const int64_t *)uop->times;
    lp_timed_flow row;
    lp_timed_flow_clear(&row);
    row.op_class = uop->op_class;
    row.at[LP_AT_PREDICT] = times[LP_STAGE_PREDICT];
    row.start = row.at[LP_AT_FETCH] = times[LP_STAGE_FETCH];
    if (row.start > row.at[LP_AT_PREDICT]) row.at[LP_AT_LINE] = row.start;
    row.at[LP_AT_DISPATCH] = times[LP_STAGE_DISPATCH];
    row.at[LP_AT_ISSUE] = times[LP_STAGE_ISSUE];
    row.at[LP_AT_COMPLETE] = times[LP_STAGE_COMPLETE];
    row.end = row.at[LP_AT_COMMIT] = times[LP_STAGE_COMMIT];
    return row;
}

static void flush(recorder *self)
{
    if (self->held.id) lp_timed_add_flow(self->timed, &self->held);
}

static void hold(recorder *self, lp_timed_flow row, lp_flow_kind kind)
{
    /* A micro-op that opens a slot learns of its commit from the one that closes it. */
    if (row.marks & LP_MARK_FUSED) self->held.end = self->held.at[LP_AT_COMMIT] = row.end;
    if (lp_present(row.stall) && row.stall != self->stall)
        lp_timed_add_stall(self->timed, &(lp_timed_stall){LP_MAX(self->held.at[LP_AT_DISPATCH], 0),
                                                          self->stall = row.stall});
    flush(self);
    row.id = self->held.id + 1;
    row.kind = kind;
    row.instruction = self->instruction;
    if (kind == LP_KIND_MICRO_OP) row.marks |= LP_MARK_MICRO_OP;
    if (row.op_class == LP_OP_BRANCH && self->flags & LP_FLOW_TAKEN) row.marks |= LP_MARK_TAKEN;
    if ((row.op_class == LP_OP_LOAD || row.op_class == LP_OP_STORE) &&
        self->access < self->next.access)
        row.address = (int64_t)self->batch->addresses[self->access++];
    self->held = row;
}

static void receive(void *context, const lp_sink_uop *uop)
{
    recorder *self = context;
    if (self->status != LP_OK) return;
    past_uop *past = &self->past[uop->number % REMEMBERED_UOPS];
    for (size_t stage = 0; stage < LP_STAGE_COUNT; stage++) past->times[stage] = uop->times[stage];
    lp_timed_flow row = row_of(uop);
    read_edges(self, uop, &row);
    if (self->flows_read > uop->flow) hold(self, row, LP_KIND_MICRO_OP);
    /* A compare that is fused with its branch has no micro-op of its own. */
    while (self->flows_read <= uop->flow && read_flow(self)) {
        lp_timed_flow part = row;
        if (self->flows_read <= uop->flow) {
            part.op_class = LP_OP_INT_ALU;
            part.at[LP_AT_ISSUE] = part.at[LP_AT_COMPLETE] = LP_ABSENT;
        }
        hold(self, part, LP_KIND_INSTRUCTION);
        row.marks |= LP_MARK_FUSED;
        row.stall = LP_ABSENT;
    }
    past->flow = self->held.id;
}

static lp_status begin(recorder *self, lp_workload *workload, lp_error *err)
{
    static const lp_moment shown[] = {LP_AT_PREDICT, LP_AT_FETCH,    LP_AT_DISPATCH,
                                      LP_AT_ISSUE,   LP_AT_COMPLETE, LP_AT_COMMIT};
    memset(self, 0, sizeof *self);
    self->workload = workload;
    self->stall = LP_ABSENT;
    const lp_code *code;
    lp_status status = lp_mfir_code(workload->recording, &code, err);
    if (status == LP_OK) status = lp_workload_open_input(workload, &self->source, err);
    if (status == LP_OK) status = lp_temporary_recording_begin(&self->recording, err);
    if (status != LP_OK) return status;
    lp_mfir_writer *file = self->recording.writer;
    lp_copy_source_notes(file, workload->recording);
    self->code_writer = lp_flow_writer_new(file, code, &self->source->facts);
    self->timed = lp_timed_writer_new(file, code, "graph");
    for (size_t i = 0; i < LP_COUNT_OF(shown); i++)
        lp_timed_name_moment(self->timed, shown[i], lp_moment_words[shown[i]]);
    return LP_OK;
}

/* As lp_temporary_recording_end(). */
static lp_status end(recorder *self, lp_status status, const char *name, lp_mfir_file **out,
                     lp_error *err)
{
    if (status == LP_OK) {
        flush(self);
        lp_timed_writer_finish(self->timed);
        lp_flow_writer_finish(self->code_writer);
    }
    lp_flow_writer_free(self->code_writer);
    lp_timed_writer_free(self->timed);
    lp_source_close(self->source);
    return lp_temporary_recording_end(&self->recording, status, name, out, err);
}

static void restart(void *context)
{
    recorder *self = context;
    end(self, LP_INTERRUPTED, NULL, NULL, NULL);
    self->status = begin(self, self->workload, &self->err);
}

lp_status lp_lane_record(lp_mfir_file *input, const lp_region *region, const lp_scenario *lane,
                         lp_graph_options options, lp_mfir_file **out, lp_error *err)
{
    lp_workload workload = {.recording = input, .region = *region};
    lp_scenario_set *set = lp_scenario_set_new(lane);
    recorder *self = LP_NEW(recorder);
    lp_answers *answers = NULL;
    options.sink = &(lp_graph_sink){.receive = receive, .context = self, .restart = restart};
    lp_status status = begin(self, &workload, err);
    if (status == LP_OK) status = lp_answer_whole(&workload, set, &options, &answers, err);
    if (status == LP_OK && (status = self->status) != LP_OK) *err = self->err;
    status = end(self, status, lane->name, out, err);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    free(self);
    return status;
}
