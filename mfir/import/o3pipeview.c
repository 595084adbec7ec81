/* gem5's O3PipeView debug output (its src/cpu/o3/dyn_inst.cc). A record is written when its
 * micro-op is freed, so records are put back in the order of their sequence numbers. */
#include "base/heap.h"
#include "mfir/import/formats.h"
#include "mfir/import/text/lines.h"
#include "mfir/import/text/pipeline.h"
#include "mfir/timed/stored.h"
#include <inttypes.h>

#define MARK "O3PipeView:"

enum { WINDOW_RECORDS = 1 << 15, USUAL_TICKS_PER_CYCLE = 500 };
enum { FETCH, RETIRE = 6, STAGE_COUNT };

static const struct {
    const char *name;
    lp_moment moment;
} stages[STAGE_COUNT] = {{"fetch", LP_AT_FETCH},   {"decode", LP_AT_DECODE},
                         {"rename", LP_AT_RENAME}, {"dispatch", LP_AT_DISPATCH},
                         {"issue", LP_AT_ISSUE},   {"complete", LP_AT_COMPLETE},
                         {"retire", LP_AT_COMMIT}};

typedef struct {
    uint64_t pc, line;
    uint64_t ticks[STAGE_COUNT], store_tick; /* 0 for what did not happen. */
    uint32_t operation, micro_pc;
} record;

typedef struct {
    uint64_t sequence;
    record *record;
} heap_entry;

typedef struct {
    lp_importer importer;
    lp_lines lines;
    lp_pipeline pipeline;
    int64_t store_name;

    heap_entry open; /* Its record is being read, */
    size_t stage;    /* and this line of it comes next. */
    bool began, drained;
    uint64_t first_tick, ticks_per_cycle, last_sequence;
    size_t held;
    heap_entry heap[WINDOW_RECORDS];
    record records[WINDOW_RECORDS];
} o3_importer;

/* gem5's FmtFlag puts "O3PipeView: " before it, and some of its other messages lack a line end. */
static inline bool take_mark(char **at)
{
    if (lp_take_text(at, MARK) && **at != ' ') return true;
    char *found = strstr(*at, MARK);
    if (found) *at = found + strlen(MARK);
    return found;
}

static bool is_fetch(void *context, char *line)
{
    (void)context;
    return take_mark(&line) && lp_take_text(&line, "fetch:") && lp_is_digit(*line);
}

static bool recognize(const uint8_t *prefix, size_t size)
{
    return memmem(prefix, size, MARK, strlen(MARK)) && lp_find_line(prefix, size, is_fetch, NULL);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The file does not state it. A store's tick can lie off the clock's grid, so it has no say. */
static void find_period(o3_importer *self)
{
    const uint64_t origin = self->first_tick = self->heap[0].record->ticks[FETCH];
    uint64_t period = 0;
    for (size_t i = 0; i < self->held; i++)
        for (const uint64_t *ticks = self->records[i].ticks, *tick = ticks; tick <= ticks + RETIRE;
             tick++)
            if (*tick)
                period = common_divisor(LP_MAX(*tick, origin) - LP_MIN(*tick, origin), period);
    self->ticks_per_cycle = period ? period : USUAL_TICKS_PER_CYCLE;
    lp_facts_assume(&self->importer.source.facts,
                    "no clock: %" PRIu64 " ticks make a cycle, as the steps between stages suggest",
                    self->ticks_per_cycle);
    if (!self->importer.timed_file) return;
    char *picoseconds = lp_format("%" PRIu64, self->ticks_per_cycle);
    lp_mfir_set_property(self->importer.timed_file, LP_PROPERTY_CYCLE_PS, picoseconds);
    free(picoseconds);
}

static lp_status fail_at_record(const o3_importer *self, const record *in, const char *problem,
                                lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT, "%s:%" PRIu64 ": %s", self->importer.stream->name, in->line,
                   problem);
}

static lp_status find_times(o3_importer *self, const record *in, lp_timed_flow *row, lp_error *err)
{
    const uint64_t period = self->ticks_per_cycle;
    uint64_t latest = in->store_tick / period;
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        if (i != FETCH && !in->ticks[i]) continue;
        if (in->ticks[i] < in->ticks[FETCH])
            return fail_at_record(
                self, in, "a stage of this record comes before its fetch; the file is damaged",
                err);
        row->at[stages[i].moment] = (int64_t)(in->ticks[i] / period);
        latest = LP_MAX(latest, in->ticks[i] / period);
    }
    if (latest >= LP_MAX_CYCLE)
        return fail_at_record(self, in, "a time of this record is past 2^48 cycles", err);
    if (in->ticks[FETCH] % period != self->first_tick % period)
        lp_facts_warn(
            &self->importer.source.facts,
            "%s: the clock changes along the trace; later times are rounded to its first period",
            self->importer.stream->name);
    row->start = row->at[LP_AT_FETCH];
    if (!in->store_tick || !self->pipeline.timed) return LP_OK;
    row->end = (int64_t)(in->store_tick / period);
    lp_pipeline_add_event(&self->pipeline, row->id, self->store_name, row->end, LP_ABSENT);
    return LP_OK;
}

/* Passes the oldest record on. Its memory is where the next is read. */
static lp_status release_oldest(o3_importer *self, lp_error *err)
{
    if (!self->ticks_per_cycle) find_period(self);
    heap_entry oldest;
    lp_heap_pop(self->heap, self->held--, &oldest, sizeof oldest);
    const record *in = self->open.record = oldest.record;
    if (self->pipeline.flow_count && oldest.sequence <= self->last_sequence)
        return fail_at_record(
            self, in,
            "this record's sequence number is repeated, or more than 32,768 records "
            "late; a file must hold one run of one core",
            err);
    self->last_sequence = oldest.sequence;
    lp_timed_flow row = lp_pipeline_row(&self->pipeline);
    const lp_step step = {.pc = in->pc,
                          .operation = in->operation,
                          .micro_pc = in->micro_pc,
                          .fate = in->ticks[RETIRE] ? LP_STEP_COMMITTED : LP_STEP_SQUASHED};
    lp_status status = find_times(self, in, &row, err);
    return status == LP_OK ? lp_pipeline_add(&self->pipeline, &step, &row, err) : status;
}

/* From after the fetch's tick up to the disassembly. */
static bool take_identity(char **at, record *out, uint64_t *sequence)
{
    uint64_t micro_pc = 0;
    const bool valid = lp_take_char(at, ':') && lp_take_hex(at, &out->pc) &&
                       lp_take_char(at, ':') && lp_take_decimal(at, &micro_pc) &&
                       lp_take_char(at, ':') && lp_take_decimal(at, sequence) &&
                       lp_take_char(at, ':');
    out->micro_pc = (uint32_t)micro_pc;
    return valid;
}

static bool take_stage(o3_importer *self, char *at)
{
    record *out = self->open.record;
    if (!lp_take_decimal(&at, &out->ticks[self->stage])) return false;
    if (self->stage == FETCH) {
        if (!take_identity(&at, out, &self->open.sequence)) return false;
        out->line = self->lines.number;
        out->operation = lp_listing_read(&self->pipeline.listing, at);
        return true;
    }
    out->store_tick = 0;
    if (self->stage == RETIRE && lp_take_text(&at, ":store:") &&
        !lp_take_decimal(&at, &out->store_tick))
        return false;
    /* A number that is cut short comes out too small. */
    const uint64_t last = out->store_tick ? out->store_tick : out->ticks[self->stage];
    return lp_take_end(&at) && !(self->lines.unended && last && last < out->ticks[FETCH]);
}

static bool take_stage_name(char **at, size_t stage)
{
    char *after = *at;
    if (!lp_take_text(&after, stages[stage].name) || !lp_take_char(&after, ':')) return false;
    *at = after;
    return true;
}

/* Forks of gem5 add lines of their own, and a file may start in the middle of a record. */
static lp_status pass_over(o3_importer *self, char *at, lp_error *err)
{
    for (size_t stage = 0; stage < STAGE_COUNT && self->began; stage++) {
        if (!take_stage_name(&at, stage)) continue;
        char problem[64];
        snprintf(problem, sizeof problem, "a %s line should come here, not %s",
                 stages[self->stage].name, stages[stage].name);
        return lp_lines_damaged(&self->lines, problem, err);
    }
    return LP_OK;
}

static lp_status read_line(o3_importer *self, char *at, lp_error *err)
{
    if (!take_mark(&at)) return LP_OK;
    if (!take_stage_name(&at, self->stage)) return pass_over(self, at, err);
    if (!take_stage(self, at))
        return lp_lines_damaged(&self->lines, "a field of this line is missing, or is no number",
                                err);
    self->began = true;
    if (++self->stage < STAGE_COUNT) return LP_OK;
    self->stage = FETCH;
    lp_heap_push(self->heap, self->held++, &self->open, sizeof self->open);
    if (self->held == WINDOW_RECORDS) return release_oldest(self, err);
    self->open.record = &self->records[self->held];
    return LP_OK;
}

static lp_status advance(o3_importer *self, lp_error *err)
{
    if (self->drained)
        return self->held ? release_oldest(self, err) : lp_pipeline_finish(&self->pipeline, err);
    char *line;
    lp_status status = lp_lines_next(&self->lines, &line, err);
    if (status != LP_OK) return status;
    if (line) return read_line(self, line, err);
    if (self->stage != FETCH) lp_lines_cut_short(&self->lines);
    lp_lines_finish(&self->lines);
    self->drained = true;
    return LP_OK;
}

static lp_status read_lines(lp_importer *importer, lp_error *err)
{
    lp_status status = LP_OK;
    while (status == LP_OK && lp_importer_wants_more(importer))
        status = advance((o3_importer *)importer, err);
    return status;
}

static bool vote(void *poll, char *line)
{
    record scratch;
    uint64_t number;
    if (!take_mark(&line) || !lp_take_text(&line, "fetch:") || !lp_take_decimal(&line, &number) ||
        !take_identity(&line, &scratch, &number))
        return false;
    lp_dialect_vote(poll, line);
    return true;
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    o3_importer *self = (o3_importer *)importer;
    lp_source_facts *facts = &importer->source.facts;
    lp_dialect_poll poll = {0};
    lp_status status = lp_survey_lines(importer, vote, &poll, err);
    if (status != LP_OK) return status;
    self->lines.importer = importer;
    self->open.record = self->records;
    self->pipeline.listing.lengths_are_sure = true;
    facts->holds = LP_HOLDS_PCS | LP_HOLDS_BRANCHES | LP_HOLDS_WRONG_PATH | LP_HOLDS_PREDICTIONS;
    lp_pipeline_start(&self->pipeline, importer, lp_dialect_winner(&poll));
    if (!self->pipeline.listing.dialect) lp_facts_assume(facts, LP_UNKNOWN_DIALECT);
    lp_facts_assume(facts, LP_NO_ADDRESSES);
    lp_facts_assume(
        facts,
        "no load latencies: a load's `complete` is when its access began, not when its data came");
    lp_facts_assume(facts, "no times of squashes: each is put at its cause's completion, or at the "
                           "next fetch if that is sooner");
    if (!self->pipeline.timed) return LP_OK;
    for (size_t i = 0; i < STAGE_COUNT; i++)
        lp_pipeline_name_moment(&self->pipeline, stages[i].moment, stages[i].name);
    lp_pipeline_name_moment(&self->pipeline, LP_AT_SQUASH, "squash");
    self->store_name = lp_timed_declare_event(self->pipeline.timed, "store", NULL);
    return LP_OK;
}

static void release(lp_importer *importer)
{
    lp_pipeline_free(&((o3_importer *)importer)->pipeline);
}

const lp_trace_format lp_o3pipeview_format = {.name = "o3pipeview",
                                              .title = "a gem5 O3PipeView trace",
                                              .timed = true,
                                              .state_bytes = sizeof(o3_importer),
                                              .recognize = recognize,
                                              .start = start,
                                              .read = read_lines,
                                              .release = release};
