/* The flow writer. decoder.c mirrors each step. */
#include "mfir/flow_writer.h"
#include "mfir/flows/code_chunk.h"
#include "mfir/flows/facts.h"
#include "mfir/flows/model.h"
#include "mfir/flows/stack_column.h"
#include "mfir/source_files.h"

/* Long chunks compress better, but a killed recording loses its open one. So they grow with the
 * recording, except beside a timed layer: flows take little of such a file, and after a kill both
 * layers should reach about as far. The sizes count flows and accesses. */
enum { FIRST_CHUNK_SIZE = 1 << 16, LARGEST_CHUNK_SIZE = 1 << 22 };

/* The sections of correct paths, or those of wrong paths. */
typedef struct {
    lp_bytes sections[LP_FLOWS_SECTION_COUNT];
    uint64_t since_surprise; /* Flows. */
    uint32_t last_surprise;  /* Its id. */
} side;

struct lp_flow_writer {
    lp_mfir_writer *writer;
    const lp_code *code;
    const lp_source_facts *facts;
    lp_written_code written_code;
    size_t written_ranges; /* Of huge pages. */
    bool has_written_facts;
    uint64_t chunk_size;
    uint64_t own_cycles; /* Of the timed layer, once that is known. */

    /* The open chunk. */
    bool warmup, has_stacks, has_times;
    unsigned columns;
    uint64_t flow_count, access_count, instruction_count;
    side correct, wrong;
    lp_flow_model model;
    lp_stack_column stacks;
    lp_bytes times;
    uint64_t elapsed_cycles;
};

lp_flow_writer *lp_flow_writer_new(lp_mfir_writer *writer, const lp_code *code,
                                   const lp_source_facts *facts)
{
    lp_flow_writer *self = LP_NEW(lp_flow_writer);
    self->writer = writer;
    self->code = code;
    self->facts = facts;
    self->chunk_size = FIRST_CHUNK_SIZE;
    lp_flow_model_reset(&self->model);
    return self;
}

static void put_surprise(side *out, uint32_t id, uint8_t flags)
{
    lp_bytes *surprises = &out->sections[LP_FLOWS_SURPRISES];
    lp_bytes_add_varint(surprises, out->since_surprise);
    lp_bytes_add_varint(surprises,
                        lp_zigzag((uint64_t)id - out->last_surprise) << LP_OWN_FLAG_BITS | flags);
    out->since_surprise = 0;
    out->last_surprise = id;
}

static unsigned significant_bytes(uint64_t value)
{
    return (unsigned)(71 - __builtin_clzll(value | 1)) / 8;
}

/* For an address that the rule which held last time does not give. */
static uint8_t code_unexpected(side *out, const lp_model_path *path, lp_access_history *history,
                               uint64_t address)
{
    for (uint32_t rule = 0; rule < LP_RULE_COUNT; rule++) {
        if (lp_rule_address(path, history, rule) != address) continue;
        history->rule = rule;
        return (uint8_t)(1 + rule);
    }
    uint64_t from_last = lp_zigzag(address - history->last);
    uint64_t from_previous = lp_zigzag(address - path->previous);
    bool use_last = significant_bytes(from_last) <= significant_bytes(from_previous);
    uint64_t residual = use_last ? from_last : from_previous;
    lp_bytes *residuals = &out->sections[LP_FLOWS_RESIDUALS];
    memcpy(lp_bytes_room(residuals, sizeof residual), &residual, sizeof residual);
    residuals->size += significant_bytes(residual);
    return (uint8_t)((use_last ? LP_CODE_FROM_LAST : LP_CODE_FROM_PREVIOUS) +
                     significant_bytes(residual) - 1);
}

static inline void put_access(lp_flow_writer *self, side *out, lp_model_path *path, uint32_t slot,
                              const lp_batch *batch, size_t access)
{
    lp_access_history *history = lp_history_of(&self->model, path, slot);
    const uint64_t address = batch->addresses[access];
    bool expected = lp_rule_address(path, history, history->rule) == address;
    lp_bytes_add_byte(&out->sections[LP_FLOWS_ADDRESS_CODES],
                      expected ? 0 : code_unexpected(out, path, history, address));
    lp_learn_address(path, history, address);
    if (!self->columns) return;
    if (self->columns & LP_COLUMN_VALUES) {
        lp_bytes_add_varint(&out->sections[LP_FLOWS_VALUES],
                            lp_zigzag(batch->values[access] - history->value));
        history->value = batch->values[access];
    }
    if (self->columns & LP_COLUMN_ACCESS_CYCLES)
        lp_bytes_add_varint(&out->sections[LP_FLOWS_ACCESS_CYCLES], batch->access_cycles[access]);
}

static inline void put_branch(lp_flow_writer *self, side *out, lp_model_path *path, lp_site *site,
                              uint8_t outcome, uint64_t target)
{
    const bool taken = outcome & LP_FLOW_TAKEN;
    const uint64_t expected = lp_expected_target(&self->model, path, site, taken);
    if (target != expected) {
        outcome |= LP_OUTCOME_NEW_TARGET;
        lp_bytes_add_varint(&out->sections[LP_FLOWS_TARGETS], lp_zigzag(target - expected));
    }
    lp_bytes_add_byte(&out->sections[LP_FLOWS_OUTCOMES], outcome);
    lp_learn_target(&self->model, path, site, taken, target);
}

/* Encodes flows up to `end`, or to where the batch goes from one kind of path to the other.
 * Returns the site of the last. */
static lp_site *put_run(lp_flow_writer *self, side *out, lp_model_path *shared_path,
                        const lp_batch *batch, lp_cursor *cursor, size_t end)
{
    lp_model_path path = *shared_path;
    lp_cursor at = *cursor;
    const uint8_t kind = batch->flags[at.flow] & LP_FLOW_WRONG_PATH;
    uint64_t instructions = 0;
    lp_site *site;
    bool switches;
    do {
        const uint32_t id = batch->instructions[at.flow];
        const uint8_t flags = batch->flags[at.flow] & LP_OWN_FLAGS;
        site = lp_model_site(&self->model, id);
        if (id != path.expected_id || (flags && !site->branch)) {
            put_surprise(out, id, site->branch ? 0 : flags);
            *path.link = id;
        } else {
            out->since_surprise++;
        }
        if (self->columns & LP_COLUMN_FETCH_CYCLES)
            lp_bytes_add_varint(&out->sections[LP_FLOWS_FETCH_CYCLES],
                                batch->fetch_cycles[at.flow]);
        for (uint32_t i = 0; i < site->access_count; i++)
            put_access(self, out, &path, site->first_access + i, batch, at.access++);
        instructions += !site->continuation;
        at.flow++;
        switches = at.flow < batch->count && (batch->flags[at.flow] & LP_FLOW_WRONG_PATH) != kind;
        if (site->branch)
            put_branch(self, out, &path, site,
                       flags | (batch->flags[at.flow - 1] & LP_FLOW_DETAILS) |
                           (switches && !kind ? LP_OUTCOME_WRONG_PATH_FOLLOWS : 0),
                       batch->targets[at.branch++]);
        else
            lp_path_follow(&path, &site->successor);
    } while (at.flow < end && !switches);

    self->flow_count += at.flow - cursor->flow;
    self->access_count += at.access - cursor->access;
    if (!kind) self->instruction_count += instructions;
    *shared_path = path;
    *cursor = at;
    return site;
}

static void move_sections(side *from, lp_bytes *to)
{
    for (size_t i = 0; i < LP_FLOWS_SECTION_COUNT; i++) {
        lp_bytes_add(&to[i], from->sections[i].data, from->sections[i].size);
        from->sections[i].size = 0;
    }
    from->since_surprise = from->last_surprise = 0;
}

/* Finding the places of the code shows what is wrong with its debug information. */
static void write_facts_and_code(lp_flow_writer *self, lp_chunk_writer *chunks)
{
    for (uint32_t id = self->written_code.instructions; id < self->code->count; id++)
        lp_code_place(self->code, id);
    lp_source_facts facts = *self->facts;
    facts.warnings = (lp_names){0};
    lp_names_add_all(&facts.warnings, &self->facts->warnings);
    lp_code_add_warnings(self->code, &facts.warnings);
    if (self->has_written_facts) facts.windows.count = 0; /* They never change. */
    self->has_written_facts = true;
    if (self->own_cycles) {
        facts.recorded_cycles = self->own_cycles;
        facts.holds &= ~(unsigned)LP_HOLDS_FOREIGN_TIMES;
    }
    lp_facts_write(chunks, &facts, self->written_ranges);
    lp_names_free(&facts.warnings);
    lp_code_write(chunks, self->code, &self->written_code);
    self->written_ranges = facts.huge_pages.count;
}

static void end_chunk(lp_flow_writer *self)
{
    if (!self->flow_count) return;
    lp_chunk_writer *chunks = lp_mfir_writer_chunks(self->writer);
    write_facts_and_code(self, chunks);
    lp_draft *draft =
        lp_chunk_begin(chunks, LP_CHUNK_FLOWS,
                       self->has_times ? LP_FLOWS_TIMES + 1 : LP_FLOWS_STACKS + self->has_stacks);
    draft->head.subject = self->warmup;
    draft->head.count = (uint32_t)self->flow_count;
    draft->head.instructions = self->instruction_count;
    move_sections(&self->correct, draft->sections);
    move_sections(&self->wrong, draft->sections + LP_FLOWS_SECTION_COUNT);
    if (self->has_stacks)
        lp_bytes_add(&draft->sections[LP_FLOWS_STACKS], self->stacks.stored.data,
                     self->stacks.stored.size);
    lp_stack_column_free(&self->stacks);
    if (self->has_times)
        lp_bytes_add(&draft->sections[LP_FLOWS_TIMES], self->times.data, self->times.size);
    self->times.size = self->elapsed_cycles = 0;
    lp_chunk_submit(chunks);
    if (!lp_mfir_writer_has_tables(self->writer))
        self->chunk_size = LP_MIN(2 * self->chunk_size, LARGEST_CHUNK_SIZE);
    self->flow_count = self->access_count = self->instruction_count = 0;
    lp_flow_model_reset(&self->model);
}

static bool at_wrong_path(const lp_batch *batch, const lp_cursor *at)
{
    return at->flow < batch->count && (batch->flags[at->flow] & LP_FLOW_WRONG_PATH);
}

static lp_status put_wrong_path(lp_flow_writer *self, lp_site *cause, const lp_batch *batch,
                                lp_cursor *at, lp_error *err)
{
    if (!cause || !cause->branch)
        return lp_fail(err, LP_BAD_INPUT, "a wrong path does not follow a branch of its batch");
    const size_t first = at->flow;
    lp_model_path path = lp_path_divert(&self->model, self->model.path, cause,
                                        batch->flags[first - 1] & LP_FLOW_TAKEN);
    put_run(self, &self->wrong, &path, batch, at, batch->count);
    if (at->flow - first > LP_MAX_WRONG_PATH_FLOWS)
        return lp_fail(err, LP_BAD_INPUT, "a wrong path has %zu flows, and at most %d are stored",
                       at->flow - first, LP_MAX_WRONG_PATH_FLOWS);
    lp_bytes_add_varint(&self->correct.sections[LP_FLOWS_TARGETS], at->flow - first);
    return LP_OK;
}

static void put_times(lp_flow_writer *self, const lp_batch *batch, size_t first, size_t end)
{
    for (size_t flow = first; self->has_times && flow < end; flow++) {
        const uint64_t now = LP_MAX(batch->elapsed_cycles[flow], self->elapsed_cycles);
        lp_bytes_add_varint(&self->times, LP_MIN(now - self->elapsed_cycles, LP_MAX_TIME_STEP));
        self->elapsed_cycles = now;
    }
}

static bool starts_instruction(const lp_flow_writer *self, const lp_batch *batch, size_t flow)
{
    return !(lp_code_at(self->code, batch->instructions[flow])->flags &
             LP_INSTRUCTION_CONTINUATION);
}

/* A chunk should start with an instruction, but a very long string operation cannot wait. */
static bool chunk_is_full(const lp_flow_writer *self, const lp_batch *batch, size_t next_flow)
{
    unsigned patience = starts_instruction(self, batch, next_flow) ? 1 : 2;
    return self->flow_count + self->access_count >= patience * self->chunk_size;
}

lp_status lp_flow_writer_add(lp_flow_writer *flows, const lp_batch *batch, lp_error *err)
{
    enum { STEP_FLOWS = 1 << 14 };
    const unsigned columns = flows->facts->holds & batch->columns & LP_ALL_COLUMNS;
    const bool has_stacks =
        flows->facts->holds & batch->columns & LP_COLUMN_STACKS && !batch->warmup;
    const bool has_times = flows->facts->holds & LP_HOLDS_FOREIGN_TIMES && batch->elapsed_cycles;
    if (batch->count && (batch->warmup != flows->warmup || columns != flows->columns ||
                         has_stacks != flows->has_stacks || has_times != flows->has_times)) {
        end_chunk(flows);
        flows->has_stacks = has_stacks;
        flows->has_times = has_times;
        flows->warmup = batch->warmup;
        flows->columns = columns;
    }
    for (lp_cursor at = {0}; at.flow < batch->count;) {
        if (chunk_is_full(flows, batch, at.flow)) end_chunk(flows);
        lp_flow_model_extend(&flows->model, flows->code, flows->code->count);
        lp_site *last = NULL;
        const size_t first = at.flow;
        if (!at_wrong_path(batch, &at))
            last = put_run(flows, &flows->correct, &flows->model.path, batch, &at,
                           LP_MIN(batch->count, at.flow + STEP_FLOWS));
        if (has_stacks) lp_stack_column_put(&flows->stacks, flows->code, batch, first, at.flow);
        lp_status status =
            at_wrong_path(batch, &at) ? put_wrong_path(flows, last, batch, &at, err) : LP_OK;
        if (status != LP_OK) return status;
        put_times(flows, batch, first, at.flow);
    }
    return lp_mfir_writer_status(flows->writer, err);
}

void lp_flow_writer_set_cycles(lp_flow_writer *flows, uint64_t cycles)
{
    flows->own_cycles = cycles;
}

void lp_flow_writer_finish(lp_flow_writer *flows)
{
    end_chunk(flows);
    lp_chunk_writer *chunks = lp_mfir_writer_chunks(flows->writer);
    write_facts_and_code(flows, chunks);
    lp_code_write_late_names(chunks, flows->code, &flows->written_code);
    if (strcmp(flows->facts->format, "program") == 0) lp_note_sources(flows->writer, flows->code);
}

void lp_flow_writer_free(lp_flow_writer *flows)
{
    if (!flows) return;
    for (size_t i = 0; i < LP_FLOWS_SECTION_COUNT; i++) {
        free(flows->correct.sections[i].data);
        free(flows->wrong.sections[i].data);
    }
    lp_flow_model_free(&flows->model);
    lp_stack_column_free(&flows->stacks);
    free(flows->times.data);
    free(flows->written_code.unnamed.items);
    free(flows);
}

lp_status lp_write_flows(lp_mfir_writer *writer, lp_source *source, lp_error *err)
{
    lp_flow_writer *flows = lp_flow_writer_new(writer, source->code, &source->facts);
    const lp_batch *batch = NULL;
    lp_status status;
    while ((status = lp_source_next(source, &batch, err)) == LP_OK && batch)
        if ((status = lp_flow_writer_add(flows, batch, err)) != LP_OK) break;
    if (status == LP_OK) lp_flow_writer_finish(flows);
    lp_flow_writer_free(flows);
    return status;
}
