#include "mfir/region.h"
#include "mfir/flows/facts.h"
#include <inttypes.h>
#include <string.h>

typedef enum { SKIPPING, SKIPPING_WARM, SEEKING, WARMING, MEASURING, FINISHED } phase;

typedef struct {
    lp_source source;
    lp_source *whole;
    char *name;
    lp_region region;
    phase phase;
    uint64_t in_phase, in_all; /* Instructions passed. */
    const lp_batch *batch;     /* Being cut up; NULL between two. */
    lp_cursor at;
    lp_batch piece;
    uint64_t elapsed_cycles,
        measured_cycles; /* By the times of the input, if its batches have any. */
    LP_ARRAY(uint64_t) times_of_piece;
    LP_ARRAY(bool) is_start; /* By id: it belongs to the function to start at. */
} region_source;

bool lp_names_function(const char *function, const char *wanted)
{
    size_t length = strlen(wanted);
    return function && strncmp(function, wanted, length) == 0 &&
           (function[length] == '\0' || function[length] == '(');
}

uint64_t lp_unread_skip(const lp_region *region)
{
    enum { WARMING_INSTRUCTIONS = 10000000 };
    return region->skip - (region->warm_lines ? LP_MIN(region->skip, WARMING_INSTRUCTIONS) : 0);
}

static bool is_start(region_source *self, uint32_t id)
{
    while (self->is_start.count <= id) {
        const lp_place *place = lp_code_place(self->source.code, (uint32_t)self->is_start.count);
        LP_PUSH(self->is_start, lp_names_function(lp_place_function(place), self->region.start_at));
    }
    return self->is_start.items[id];
}

/* A part of a sample stands for nothing but itself. */
static void take_facts(region_source *self)
{
    lp_source_facts whole = self->whole->facts;
    whole.windows.count = 0;
    whole.recorded_cycles = self->measured_cycles;
    lp_facts_update(&self->source.facts, &whole);
    if (whole.whole_instructions)
        lp_facts_warn(&self->source.facts,
                      "%s is a sample, so the region counts only the instructions of its windows, "
                      "and the figures are for those alone",
                      self->name);
}

static uint64_t phase_length(const region_source *self)
{
    switch (self->phase) {
    case SKIPPING: return lp_unread_skip(&self->region);
    case SKIPPING_WARM: return self->region.skip - lp_unread_skip(&self->region);
    case SEEKING: return self->region.start_at ? UINT64_MAX : 0;
    case WARMING: return self->region.warmup;
    default: return self->region.count ? self->region.count : UINT64_MAX;
    }
}

/* Moves to the first instruction of the next phase, if this batch holds it. */
static void advance(region_source *self)
{
    const lp_batch *batch = self->batch;
    const uint64_t length = phase_length(self);
    while (self->at.flow < batch->count) {
        uint32_t id = batch->instructions[self->at.flow];
        const lp_instruction *instruction = lp_code_at(self->source.code, id);
        if (!(batch->flags[self->at.flow] & LP_FLOW_WRONG_PATH) &&
            !(instruction->flags & LP_INSTRUCTION_CONTINUATION)) {
            if (self->in_phase == length || (self->phase == SEEKING && is_start(self, id))) {
                self->phase++;
                self->in_phase = 0;
                return;
            }
            self->in_phase++;
            self->in_all++;
        }
        lp_cursor_step(&self->at, instruction);
    }
}

static lp_status explain_early_end(const region_source *self, lp_error *err)
{
    const lp_region *region = &self->region;
    if (self->phase < SEEKING && region->skip)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: --skip %" PRIu64 " leaves nothing to measure: the input holds %" PRIu64
                       " instructions",
                       self->name, region->skip, self->in_all);
    if (self->phase <= SEEKING && region->start_at)
        return lp_fail(err, LP_BAD_INPUT, "%s: --start-at %s: %s", self->name, region->start_at,
                       self->source.facts.holds & LP_HOLDS_SYMBOLS
                           ? "no function of that name runs in this input"
                           : "this input has no function names; use --skip");
    if (!region->warmup) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "%s: --warmup %" PRIu64 " leaves nothing to measure: the input holds %" PRIu64
                   " instructions from where the warm-up starts",
                   self->name, region->warmup, self->in_phase);
}

static lp_status reach_end(region_source *self, lp_error *err)
{
    if (self->phase < MEASURING) {
        lp_status status = explain_early_end(self, err);
        if (status != LP_OK) return status;
    } else if (self->in_phase < self->region.count) {
        lp_facts_warn(&self->source.facts,
                      "--count is %" PRIu64 ", but the input ended after %" PRIu64
                      " measured instructions",
                      self->region.count, self->in_phase);
    }
    self->phase = FINISHED;
    return LP_OK;
}

/* Passes the flows of the batch in hand from `first` to the cursor. The times of a region count
 * from its own start, so that one which is stored can be cut again. */
static void count_cycles(region_source *self, size_t first, bool are_measured)
{
    self->times_of_piece.count = 0;
    for (size_t flow = first; self->batch->elapsed_cycles && flow < self->at.flow; flow++) {
        const uint64_t elapsed = LP_MAX(self->batch->elapsed_cycles[flow], self->elapsed_cycles);
        if (are_measured) self->measured_cycles += elapsed - self->elapsed_cycles;
        if (are_measured) LP_PUSH(self->times_of_piece, self->measured_cycles);
        self->elapsed_cycles = elapsed;
    }
    self->source.facts.recorded_cycles = self->measured_cycles;
}

/* The next piece of the batch in hand, or NULL when that piece is not wanted. */
static const lp_batch *cut(region_source *self)
{
    const lp_batch *batch = self->batch;
    const bool warms = self->region.warm_lines, is_timed = batch->elapsed_cycles;
    if (batch->warmup) {
        self->batch = NULL;
        bool has_gap = lp_unread_skip(&self->region) || (self->region.start_at && !warms);
        return has_gap && self->phase < WARMING ? NULL : batch;
    }
    if (self->phase == MEASURING && !self->region.count && self->at.flow == 0 && !is_timed) {
        self->batch = NULL;
        return batch;
    }
    const lp_cursor begin = self->at;
    const phase current = self->phase;
    advance(self);
    count_cycles(self, begin.flow, current == MEASURING);
    if (self->at.flow == batch->count) self->batch = NULL;
    if (self->phase == FINISHED) self->source.facts.exited = self->source.facts.ran_on = false;
    if (current < (warms ? SKIPPING_WARM : WARMING) || self->at.flow == begin.flow) return NULL;
    if (current == MEASURING && self->at.flow - begin.flow == batch->count && !is_timed)
        return batch;
    lp_batch_clear(&self->piece);
    lp_batch_append(&self->piece, batch, begin, self->at);
    self->piece.warmup = current < MEASURING;
    self->piece.elapsed_cycles = self->times_of_piece.count ? self->times_of_piece.items : NULL;
    return &self->piece;
}

static lp_status next_in_region(lp_source *source, const lp_batch **batch, lp_error *err)
{
    region_source *self = (region_source *)source;
    *batch = NULL;
    while (!*batch && self->phase != FINISHED) {
        if (!self->batch) {
            lp_status status = lp_source_next(self->whole, &self->batch, err);
            if (status != LP_OK) return status;
            take_facts(self);
            if (!self->batch) return reach_end(self, err);
            self->at = (lp_cursor){0};
        }
        *batch = cut(self);
    }
    return LP_OK;
}

static void close_region(lp_source *source)
{
    region_source *self = (region_source *)source;
    lp_source_close(self->whole);
    lp_batch_free(&self->piece);
    free(self->times_of_piece.items);
    free(self->is_start.items);
    free((void *)self->region.start_at);
    free(self->name);
    free(self);
}

lp_source *lp_region_source(lp_source *whole, const char *name, const lp_region *region,
                            uint64_t skipped)
{
    if (!region->skip && !region->start_at && !region->warmup && !region->count) return whole;
    region_source *self = LP_NEW(region_source);
    self->source = (lp_source){.next = next_in_region, .close = close_region, .code = whole->code};
    self->whole = whole;
    self->name = lp_strdup(name);
    self->region = *region;
    self->region.start_at = lp_strdup(region->start_at);
    self->in_phase = self->in_all = skipped;
    take_facts(self);
    self->source.facts.starts_warm |=
        region->warm_lines && !lp_unread_skip(region) && (region->skip || region->start_at);
    return &self->source;
}
