#include "mfir/flows/decoder.h"
#include "mfir/flows/model.h"
#include "mfir/flows/stack_column.h"
#include "mfir/schema/source.h"

enum { BATCH_FLOWS = 1 << 14, MAX_CHUNK_FLOWS = 1 << 24 };

typedef struct {
    lp_bytes stored[LP_FLOWS_SECTION_COUNT];
    lp_byte_reader sections[LP_FLOWS_SECTION_COUNT];
    uint64_t until_surprise; /* Flows. */
    uint32_t last_surprise;  /* Its id. */
} side;

struct lp_flow_decoder {
    const lp_code *code;
    bool warmup, invalid, gives_stacks;
    unsigned columns;
    uint64_t flows_left, instructions_left;
    side correct, wrong;
    lp_flow_model model;
    lp_stack_column stacks;
    lp_bytes stored_times; /* Empty if the chunk has none. */
    lp_byte_reader times;
    uint64_t elapsed_cycles;
    LP_ARRAY(uint64_t) times_of_batch; /* Only the capacity is kept. */
};

lp_flow_decoder *lp_flow_decoder_new(void)
{
    return LP_NEW(lp_flow_decoder);
}

void lp_flow_decoder_free(lp_flow_decoder *decoder)
{
    for (size_t i = 0; i < LP_FLOWS_SECTION_COUNT; i++) {
        free(decoder->correct.stored[i].data);
        free(decoder->wrong.stored[i].data);
    }
    lp_flow_model_free(&decoder->model);
    lp_stack_column_free(&decoder->stacks);
    free(decoder->stored_times.data);
    free(decoder->times_of_batch.items);
    free(decoder);
}

static void await_surprise(side *in)
{
    lp_byte_reader *surprises = &in->sections[LP_FLOWS_SURPRISES];
    in->until_surprise = surprises->at == surprises->end ? UINT64_MAX : lp_take_varint(surprises);
}

static lp_status load_side(side *in, lp_chunk_reader *reader, size_t first, lp_error *err)
{
    for (size_t i = 0; i < LP_FLOWS_SECTION_COUNT; i++) {
        lp_status status = lp_chunk_read_section(reader, first + i, &in->stored[i], err);
        if (status != LP_OK) return status;
        in->sections[i] = lp_read_bytes(&in->stored[i]);
    }
    in->last_surprise = 0;
    await_surprise(in);
    return LP_OK;
}

lp_status lp_flow_decoder_load(lp_flow_decoder *decoder, lp_chunk_reader *reader,
                               const lp_code *code, unsigned columns, lp_error *err)
{
    const lp_chunk_head *head = &reader->chunk.head;
    if (head->count == 0 || head->count > MAX_CHUNK_FLOWS)
        return lp_chunk_damaged(reader, "a chunk has too few or too many flows", err);
    lp_status status = load_side(&decoder->correct, reader, 0, err);
    if (status == LP_OK) status = load_side(&decoder->wrong, reader, LP_FLOWS_SECTION_COUNT, err);
    lp_stack_column_free(&decoder->stacks);
    decoder->gives_stacks = columns & LP_COLUMN_STACKS;
    if (status == LP_OK && decoder->gives_stacks && head->section_count > LP_FLOWS_STACKS)
        status = lp_chunk_read_section(reader, LP_FLOWS_STACKS, &decoder->stacks.stored, err);
    decoder->stored_times.size = decoder->elapsed_cycles = 0;
    if (status == LP_OK && columns & LP_HOLDS_FOREIGN_TIMES && head->section_count > LP_FLOWS_TIMES)
        status = lp_chunk_read_section(reader, LP_FLOWS_TIMES, &decoder->stored_times, err);
    if (status != LP_OK) return status;
    if (decoder->stored_times.size) decoder->times = lp_read_bytes(&decoder->stored_times);
    lp_stack_column_begin(&decoder->stacks);
    decoder->code = code;
    decoder->warmup = head->subject;
    decoder->columns = columns & LP_ALL_COLUMNS;
    decoder->flows_left = head->count;
    decoder->instructions_left = head->instructions;
    lp_flow_model_reset(&decoder->model);
    lp_flow_model_extend(&decoder->model, code, code->count);
    return LP_OK;
}

bool lp_flow_decoder_has_more(const lp_flow_decoder *decoder)
{
    return decoder->flows_left > 0;
}

static uint8_t take_surprise(side *in, lp_model_path *path)
{
    uint64_t code = lp_take_varint(&in->sections[LP_FLOWS_SURPRISES]);
    in->last_surprise += (uint32_t)lp_unzigzag(code >> LP_OWN_FLAG_BITS);
    *path->link = path->expected_id = in->last_surprise;
    await_surprise(in);
    return code & LP_OWN_FLAGS;
}

static inline uint64_t take_address(lp_flow_decoder *self, side *in, const lp_model_path *path,
                                    lp_access_history *history)
{
    const uint8_t code = lp_take_byte(&in->sections[LP_FLOWS_ADDRESS_CODES]);
    if (code <= LP_RULE_COUNT) {
        history->rule = code ? code - 1U : history->rule;
        return lp_rule_address(path, history, history->rule);
    }
    self->invalid |= code < LP_CODE_FROM_LAST || code >= LP_ADDRESS_CODE_COUNT;
    uint64_t residual = lp_take_fixed(&in->sections[LP_FLOWS_RESIDUALS], code % 8 + 1U);
    return (code < LP_CODE_FROM_PREVIOUS ? history->last : path->previous) + lp_unzigzag(residual);
}

static uint64_t take_optional(side *in, lp_flows_section section, uint64_t most)
{
    return in->stored[section].size ? lp_take_at_most(&in->sections[section], most) : 0;
}

static inline void take_access(lp_flow_decoder *self, side *in, lp_model_path *path, uint32_t slot,
                               lp_batch *batch)
{
    lp_access_history *history = lp_history_of(&self->model, path, slot);
    const uint64_t address = take_address(self, in, path, history);
    lp_learn_address(path, history, address);
    lp_batch_add_access(batch, address);
    if (!self->columns) return;
    history->value += lp_unzigzag(take_optional(in, LP_FLOWS_VALUES, UINT64_MAX));
    batch->values[batch->access_count - 1] = history->value;
    batch->access_cycles[batch->access_count - 1] =
        (uint16_t)take_optional(in, LP_FLOWS_ACCESS_CYCLES, UINT16_MAX);
}

static inline uint8_t take_branch(lp_flow_decoder *self, side *in, lp_model_path *path,
                                  lp_site *site, lp_batch *batch)
{
    const uint8_t outcome = lp_take_byte(&in->sections[LP_FLOWS_OUTCOMES]);
    const bool taken = outcome & LP_FLOW_TAKEN;
    uint64_t target = lp_expected_target(&self->model, path, site, taken);
    if (outcome & LP_OUTCOME_NEW_TARGET)
        target += lp_unzigzag(lp_take_varint(&in->sections[LP_FLOWS_TARGETS]));
    lp_batch_add_target(batch, target);
    lp_learn_target(&self->model, path, site, taken, target);
    return outcome;
}

/* Decodes `count` flows, but stops after a branch that a wrong path follows, and returns it. */
static lp_site *take_run(lp_flow_decoder *self, side *in, lp_model_path *shared_path, size_t count,
                         lp_batch *batch)
{
    lp_model_path path = *shared_path;
    const uint8_t kind = path.episode ? LP_FLOW_WRONG_PATH : 0;
    const size_t first = batch->count, end = first + count;
    lp_site *cause = NULL;
    uint64_t instructions = 0;
    size_t flow = first;
    lp_batch_reserve(batch, end, 0, 0);
    for (; flow < end && !cause; flow++) {
        uint8_t flags = in->until_surprise-- ? 0 : take_surprise(in, &path);
        const uint32_t id = path.expected_id;
        if (id >= self->model.sites.count) {
            self->invalid = true;
            break;
        }
        lp_site *site = lp_model_site(&self->model, id);
        if (self->columns & LP_COLUMN_FETCH_CYCLES)
            batch->fetch_cycles[flow] =
                (uint16_t)take_optional(in, LP_FLOWS_FETCH_CYCLES, UINT16_MAX);
        for (uint32_t i = 0; i < site->access_count; i++)
            take_access(self, in, &path, site->first_access + i, batch);
        instructions += !site->continuation;
        if (site->branch) {
            flags = take_branch(self, in, &path, site, batch);
            if (flags & LP_OUTCOME_WRONG_PATH_FOLLOWS) cause = site;
        } else {
            lp_path_follow(&path, &site->successor);
        }
        batch->instructions[flow] = id;
        batch->flags[flow] =
            (flags & (kind ? LP_OWN_FLAGS : LP_OWN_FLAGS | LP_FLOW_DETAILS)) | kind;
    }
    batch->count = flow;
    self->flows_left -= flow - first;
    if (!kind) self->instructions_left -= instructions;
    *shared_path = path;
    return cause;
}

static void take_wrong_path(lp_flow_decoder *self, lp_site *cause, lp_batch *batch)
{
    size_t length = lp_take_at_most(&self->correct.sections[LP_FLOWS_TARGETS],
                                    LP_MIN(self->flows_left, LP_MAX_WRONG_PATH_FLOWS));
    lp_model_path path = lp_path_divert(&self->model, self->model.path, cause,
                                        batch->flags[batch->count - 1] & LP_FLOW_TAKEN);
    if (take_run(self, &self->wrong, &path, length, batch)) self->invalid = true;
}

static void take_times(lp_flow_decoder *self, lp_batch *batch)
{
    batch->elapsed_cycles = NULL;
    if (!self->stored_times.size) return;
    LP_RESERVE(self->times_of_batch, batch->count);
    for (size_t flow = 0; flow < batch->count; flow++) {
        self->elapsed_cycles += lp_take_at_most(&self->times, LP_MAX_TIME_STEP);
        self->times_of_batch.items[flow] = self->elapsed_cycles;
    }
    batch->elapsed_cycles = self->times_of_batch.items;
    self->invalid |= self->times.failed;
}

static bool is_consistent(const side *in, bool at_end)
{
    for (size_t i = 0; i < LP_FLOWS_SECTION_COUNT; i++) {
        if (in->sections[i].failed) return false;
        if (at_end && i < LP_FLOWS_VALUES && !lp_reader_finished(&in->sections[i])) return false;
    }
    return true;
}

bool lp_flow_decoder_next(lp_flow_decoder *decoder, lp_batch *batch)
{
    lp_batch_clear(batch);
    batch->warmup = decoder->warmup;
    batch->columns = decoder->columns;
    while (batch->count < BATCH_FLOWS && decoder->flows_left && !decoder->invalid) {
        lp_site *cause = take_run(decoder, &decoder->correct, &decoder->model.path,
                                  LP_MIN(BATCH_FLOWS - batch->count, decoder->flows_left), batch);
        if (cause) take_wrong_path(decoder, cause, batch);
    }
    if (decoder->gives_stacks) {
        batch->columns |= LP_COLUMN_STACKS;
        decoder->invalid |= !lp_stack_column_take(&decoder->stacks, decoder->code, batch);
    }
    take_times(decoder, batch);
    const bool at_end = decoder->flows_left == 0;
    return !decoder->invalid && is_consistent(&decoder->correct, at_end) &&
           is_consistent(&decoder->wrong, at_end) && !(at_end && decoder->instructions_left);
}
