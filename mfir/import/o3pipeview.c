/* gem5's O3PipeView debug output (its src/cpu/o3/dyn_inst.cc). A record is written when its
 * micro-op is freed, so records are put back in the order of their sequence numbers.
 * Other cores leave stages out or name them otherwise, and BOOM writes each line as it happens. */
#include "base/heap.h"
#include "mfir/import/formats.h"
#include "mfir/import/o3pipeview_line.h"
#include "mfir/import/text/fetch_delays.h"
#include "mfir/import/text/lines.h"
#include "mfir/import/text/load_times.h"
#include "mfir/import/text/pipeline.h"
#include "mfir/import/text/stage_names.h"
#include "mfir/timed/stored.h"
#include <inttypes.h>
#include <limits.h>

enum { WINDOW_RECORDS = 1 << 15, USUAL_TICKS_PER_CYCLE = 500, LONGEST_NAME = 32 };
enum { FETCH, DISPATCH = 3, ISSUE, COMPLETE, RETIRE, STAGE_COUNT };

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
    unsigned stages; /* A bit for each that it has had a line of. */
    lp_step_fate fate;
} record;

typedef struct {
    uint64_t sequence;
    record *record;
} heap_entry;

typedef struct {
    lp_importer importer;
    lp_lines lines;
    lp_pipeline pipeline;
    int64_t store_name, access_name;

    /* As the first lines show: */
    char names[STAGE_COUNT][LONGEST_NAME];
    unsigned written_stages;
    bool writes_zeros; /* For a stage that was not reached, so that no line may be missing. */

    heap_entry open; /* Its record is the next to be filled. */
    bool is_open, began, drained;
    lp_map keyed; /* Where lines carry a sequence number: the records that are held. */
    uint64_t last_retired;
    uint64_t first_tick, ticks_per_cycle, last_sequence;
    size_t held;
    heap_entry heap[WINDOW_RECORDS];
    record records[WINDOW_RECORDS];
    /* Records wait there in order, until the consumers of their loads have been seen. */
    lp_load_times loads;
    record sorted[LP_LOAD_LOOKAHEAD];
    lp_fetch_delays fetch_delays;
} o3_importer;

/* It is the only line with a PC, whatever its name. */
static bool is_fetch(void *context, char *text)
{
    (void)context;
    lp_o3_line line;
    lp_o3_fetch fetch;
    return lp_o3_line_read(text, &line) && lp_is_digit(*line.fields) &&
           (strcmp(line.stage, "fetch") == 0 || lp_o3_read_fetch(line.fields, &fetch));
}

static bool recognize(const uint8_t *prefix, size_t size)
{
    return memmem(prefix, size, LP_O3_MARK, strlen(LP_O3_MARK)) &&
           lp_find_line(prefix, size, is_fetch, NULL);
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

static int64_t cycle_of(const o3_importer *self, const record *in, size_t stage)
{
    return in->ticks[stage]
               ? (int64_t)LP_MIN(in->ticks[stage] / self->ticks_per_cycle, (uint64_t)LP_MAX_CYCLE)
               : LP_ABSENT;
}

static lp_status pass_on(o3_importer *self, lp_error *err)
{
    const record *in = &self->sorted[self->loads.taken % LP_LOAD_LOOKAHEAD];
    const lp_load_time load = lp_load_times_take(&self->loads);
    lp_timed_flow row = lp_pipeline_row(&self->pipeline);
    lp_status status = find_times(self, in, &row, err);
    if (status != LP_OK) return status;
    const lp_step step = {.pc = in->pc,
                          .operation = in->operation,
                          .micro_pc = in->micro_pc,
                          .access_cycles = load.cycles,
                          .fetch_cycles = lp_fetch_delay_of(&self->fetch_delays, &row),
                          .fate = in->fate};
    int64_t *complete = &row.at[LP_AT_COMPLETE];
    if (self->pipeline.timed && lp_present(*complete) && load.arrival > *complete) {
        lp_pipeline_add_event(&self->pipeline, row.id, self->access_name, *complete, LP_ABSENT);
        *complete = load.arrival;
    }
    return lp_pipeline_add(&self->pipeline, &step, &row, err);
}

/* Takes the oldest record out of the heap. Its memory is where the next is read. */
static lp_status release_oldest(o3_importer *self, lp_error *err)
{
    if (!self->ticks_per_cycle) find_period(self);
    heap_entry oldest;
    lp_heap_pop(self->heap, self->held--, &oldest, sizeof oldest);
    record *in = self->open.record = oldest.record;
    lp_load_times *loads = &self->loads;
    if (loads->added && oldest.sequence <= self->last_sequence)
        return fail_at_record(
            self, in,
            "this record's sequence number is repeated, or more than 32,768 records "
            "late; a file must hold one run of one core",
            err);
    self->last_sequence = oldest.sequence;
    const bool in_flight =
        lp_map_remove(&self->keyed, oldest.sequence) && oldest.sequence > self->last_retired;
    in->fate = in->ticks[RETIRE] ? LP_STEP_COMMITTED
               : in_flight       ? LP_STEP_UNFINISHED
                                 : LP_STEP_SQUASHED;
    self->sorted[loads->added % LP_LOAD_LOOKAHEAD] = *in;
    lp_load_times_add(loads, &self->pipeline.listing.operations.items[in->operation].operation,
                      (lp_stage_times){cycle_of(self, in, DISPATCH), cycle_of(self, in, ISSUE),
                                       cycle_of(self, in, COMPLETE), cycle_of(self, in, RETIRE)});
    return loads->added - loads->taken == LP_LOAD_LOOKAHEAD ? pass_on(self, err) : LP_OK;
}

static lp_status hold_open_record(o3_importer *self, lp_error *err)
{
    self->is_open = false;
    lp_heap_push(self->heap, self->held++, &self->open, sizeof self->open);
    if (self->held == WINDOW_RECORDS) return release_oldest(self, err);
    self->open.record = &self->records[self->held];
    return LP_OK;
}

static lp_status fail_field(o3_importer *self, lp_error *err)
{
    return lp_lines_damaged(&self->lines, "a field of this line is missing, or is no number", err);
}

static lp_status fail_order(o3_importer *self, size_t expected, size_t found, lp_error *err)
{
    char problem[3 * LONGEST_NAME + 1];
    snprintf(problem, sizeof problem, "a %s line should come here, not %s", self->names[expected],
             self->names[found]);
    return lp_lines_damaged(&self->lines, problem, err);
}

/* The open record ends at this line, of the stage `last`. */
static lp_status close_record(o3_importer *self, size_t last, lp_error *err)
{
    const unsigned missing =
        self->writes_zeros ? self->written_stages & ~self->open.record->stages : 0;
    return missing ? fail_order(self, (size_t)__builtin_ctz(missing), last, err)
                   : hold_open_record(self, err);
}

static lp_status read_fetch(o3_importer *self, const lp_o3_line *line, lp_error *err)
{
    lp_o3_fetch fetch;
    if (!lp_o3_read_fetch(line->fields, &fetch)) return fail_field(self, err);
    if (line->is_keyed && lp_map_find(&self->keyed, line->key)) return LP_OK;
    lp_status status = self->is_open ? close_record(self, FETCH, err) : LP_OK;
    if (status != LP_OK) return status;
    self->open.sequence = line->is_keyed ? line->key : fetch.sequence;
    *self->open.record = (record){.pc = fetch.pc,
                                  .line = self->lines.number,
                                  .ticks[FETCH] = fetch.tick,
                                  .operation = lp_listing_read(&self->pipeline.listing, fetch.text),
                                  .micro_pc = (uint32_t)fetch.micro_pc,
                                  .stages = 1U << FETCH};
    self->is_open = self->began = true;
    if (!line->is_keyed) return LP_OK;
    *lp_map_at(&self->keyed, line->key) = (uint64_t)(self->open.record - self->records);
    return hold_open_record(self, err);
}

static inline bool take_ticks(const o3_importer *self, const lp_o3_line *line, size_t stage,
                              record *out)
{
    uint64_t tick, store_tick;
    if (!lp_o3_read_ticks(line->fields, &tick, &store_tick)) return false;
    /* A number that is cut short comes out too small. */
    const uint64_t last = store_tick ? store_tick : tick;
    if (self->lines.unended && last && last < out->ticks[FETCH]) return false;
    /* A stalled instruction is in a stage again, and a replayed one issues again. */
    if (stage >= ISSUE || !out->ticks[stage]) out->ticks[stage] = tick;
    if (stage == RETIRE) out->store_tick = store_tick;
    out->stages |= 1U << stage;
    return true;
}

/* Forks of gem5 add lines of their own, and a file may start in the middle of a record. */
static lp_status read_line(o3_importer *self, char *text, lp_error *err)
{
    lp_o3_line line;
    size_t stage =
        self->is_open ? (size_t)__builtin_ctz(~self->open.record->stages) % STAGE_COUNT : FETCH;
    if (!lp_o3_line_is(text, self->names[stage], &line)) {
        if (!lp_o3_line_read(text, &line)) return LP_OK;
        for (stage = 0; stage < STAGE_COUNT && strcmp(line.stage, self->names[stage]) != 0;)
            stage++;
    }
    if (stage == FETCH) return read_fetch(self, &line, err);
    if (stage == STAGE_COUNT || !self->began) return LP_OK;
    if (line.is_keyed) {
        const uint64_t *index = lp_map_find(&self->keyed, line.key);
        if (index && stage == RETIRE) self->last_retired = LP_MAX(self->last_retired, line.key);
        return !index || take_ticks(self, &line, stage, &self->records[*index])
                   ? LP_OK
                   : fail_field(self, err);
    }
    if (!self->is_open) return fail_order(self, FETCH, stage, err);
    if (self->open.record->stages >> stage & 1) return fail_order(self, RETIRE, stage, err);
    if (!take_ticks(self, &line, stage, self->open.record)) return fail_field(self, err);
    return stage == RETIRE ? close_record(self, RETIRE, err) : LP_OK;
}

static lp_status advance(o3_importer *self, lp_error *err)
{
    if (self->drained && self->held) return release_oldest(self, err);
    if (self->drained)
        return self->loads.taken < self->loads.added ? pass_on(self, err)
                                                     : lp_pipeline_finish(&self->pipeline, err);
    char *line;
    lp_status status = lp_lines_next(&self->lines, &line, err);
    if (status != LP_OK) return status;
    if (line) return read_line(self, line, err);
    if (self->is_open) lp_lines_cut_short(&self->lines);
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

typedef struct {
    o3_importer *importer;
    lp_dialect_poll poll;
    int ranks[STAGE_COUNT]; /* Of the name that each stage has so far. */
    unsigned records;
    bool is_keyed;
} survey;

/* gem5's own name wins over any but one that the user states. */
static size_t claim_stage(survey *found, const char *name)
{
    o3_importer *self = found->importer;
    const lp_stage_meaning meaning =
        lp_meaning_of_stage(name, self->importer.stream->stated_stages);
    size_t stage = 0;
    while (stage < STAGE_COUNT && (int)stages[stage].moment != meaning.moment) stage++;
    if (stage == STAGE_COUNT || strlen(name) >= LONGEST_NAME) return STAGE_COUNT;
    const int rank = meaning.rank == LP_RANK_STATED          ? meaning.rank
                     : strcmp(name, stages[stage].name) == 0 ? 0
                                                             : meaning.rank + 1;
    if (rank < found->ranks[stage]) {
        found->ranks[stage] = rank;
        strcpy(self->names[stage], name);
    }
    self->written_stages |= 1U << stage;
    return stage;
}

static bool survey_line(void *context, char *text)
{
    survey *found = context;
    lp_o3_line line;
    lp_o3_fetch fetch;
    uint64_t tick, store_tick;
    if (!lp_o3_line_read(text, &line)) return false;
    const size_t stage = claim_stage(found, line.stage);
    if (stage == RETIRE && lp_o3_read_ticks(line.fields, &tick, &store_tick) && !tick)
        found->importer->writes_zeros = true;
    if (stage != FETCH || !lp_o3_read_fetch(line.fields, &fetch)) return false;
    lp_dialect_vote(&found->poll, fetch.text);
    found->records++;
    found->is_keyed = line.is_keyed;
    return true;
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    o3_importer *self = (o3_importer *)importer;
    lp_source_facts *facts = &importer->source.facts;
    survey found = {.importer = self};
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        strcpy(self->names[i], stages[i].name);
        found.ranks[i] = INT_MAX;
    }
    lp_status status = lp_survey_lines(importer, survey_line, &found, err);
    if (status != LP_OK) return status;
    self->lines.importer = importer;
    self->open.record = self->records;
    self->pipeline.listing.lengths_are_sure = true;
    facts->holds = LP_HOLDS_PCS | LP_HOLDS_BRANCHES | LP_HOLDS_WRONG_PATH | LP_HOLDS_PREDICTIONS |
                   LP_COLUMN_FETCH_CYCLES;
    importer->batch.columns = LP_COLUMN_FETCH_CYCLES;
    lp_pipeline_start(&self->pipeline, importer, lp_dialect_winner(&found.poll));
    if (!self->pipeline.listing.dialect) lp_facts_assume(facts, LP_UNKNOWN_DIALECT);
    lp_pipeline_offer_load_latencies(&self->pipeline);
    if (facts->holds & LP_COLUMN_ACCESS_CYCLES)
        lp_facts_assume(facts, "no times of loads' data: each is put at the first wait that it "
                               "ended, and a load that nothing waited for is a hit");
    lp_facts_assume(facts, "no times of squashes: each is put at its cause's completion, or at the "
                           "next fetch if that is sooner");
    if (!(self->written_stages >> RETIRE) && found.records > 1 && !found.is_keyed)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: no stage is known to be the retirement; name it, as in --from "
                       "o3pipeview:NAME=commit",
                       importer->stream->name);
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (strcmp(self->names[i], stages[i].name) != 0)
            lp_facts_assume(facts, "the stage %s is taken for %s", self->names[i], stages[i].name);
    if (!self->pipeline.timed) return LP_OK;
    for (size_t i = 0; i < STAGE_COUNT; i++)
        lp_pipeline_name_moment(&self->pipeline, stages[i].moment, self->names[i]);
    lp_pipeline_name_moment(&self->pipeline, LP_AT_SQUASH, "squash");
    self->store_name = lp_timed_declare_event(self->pipeline.timed, "store", NULL);
    self->access_name = lp_timed_declare_event(self->pipeline.timed, "access", NULL);
    return LP_OK;
}

static void release(lp_importer *importer)
{
    o3_importer *self = (o3_importer *)importer;
    lp_pipeline_free(&self->pipeline);
    lp_map_free(&self->keyed);
}

const lp_trace_format lp_o3pipeview_format = {.name = "o3pipeview",
                                              .title = "a gem5 O3PipeView trace",
                                              .timed = true,
                                              .state_bytes = sizeof(o3_importer),
                                              .recognize = recognize,
                                              .start = start,
                                              .read = read_lines,
                                              .release = release};
