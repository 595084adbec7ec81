/* Longpole's own text trace of an EDGE program (docs/edge.md). */
#include "base/number.h"
#include "mfir/import/edge_instruction.h"
#include "mfir/import/formats.h"
#include "mfir/import/text/lines.h"
#include "mfir/schema/block.h"
#include <strings.h>
#include <xxhash.h>

static const char signature[] = "edge-trace";

typedef struct {
    lp_importer importer;
    lp_lines lines;
    bool began, in_block;
    uint64_t address;
    lp_edge_instruction block[LP_MAX_BLOCK_INSTRUCTIONS];
    size_t count;
    const lp_edge_instruction *exit;
    bool written[LP_EDGE_OPERANDS_END];
} edge_importer;

static bool recognize(const uint8_t *prefix, size_t size)
{
    return lp_some_line_starts(prefix, size, signature);
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    (void)err;
    ((edge_importer *)importer)->lines.importer = importer;
    lp_source_facts *facts = &importer->source.facts;
    snprintf(facts->isa, sizeof facts->isa, "edge");
    facts->holds = (LP_HOLDS_PROGRAM & ~LP_HOLDS_SYMBOLS) | LP_HOLDS_PREDICTIONS | LP_HOLDS_BLOCKS;
    lp_facts_assume(facts, "blocks count only on a machine such as `-c edge`");
    return LP_OK;
}

static unsigned bytes_from(const lp_edge_instruction *instruction, lp_encoding_field first)
{
    unsigned bytes = 0;
    for (unsigned field = first; field < LP_ENCODING_FIELDS; field++)
        bytes += instruction->field_bytes[field];
    return bytes;
}

/* Finds where each instruction ends in each format. */
static void lay_out(const edge_importer *self, lp_block_place *places)
{
    unsigned segmented = 0, bases = 0, whole = 0;
    for (unsigned field = 0; field < LP_ENCODING_FIELDS; field++) {
        for (size_t i = 0; i < self->count; i++) {
            segmented += self->block[i].field_bytes[field];
            if (self->block[i].field_bytes[field]) places[i].ends[LP_FOUR_SEGMENTS] = segmented;
        }
        if (field == LP_FIELD_BASE) bases = segmented;
    }
    for (size_t i = 0, base_end = 0, optional_end = bases; i < self->count; i++) {
        unsigned optional = bytes_from(&self->block[i], LP_FIELD_TARGETS);
        base_end += self->block[i].field_bytes[LP_FIELD_BASE];
        optional_end += optional;
        whole += bytes_from(&self->block[i], LP_FIELD_BASE);
        places[i].ends[LP_TWO_SEGMENTS] = (uint16_t)(optional ? optional_end : base_end);
        places[i].ends[LP_CONTIGUOUS] = (uint16_t)whole;
        places[i].block_bytes = (uint16_t)segmented;
    }
}

static lp_status add_flow(edge_importer *self, const lp_edge_instruction *line,
                          lp_block_place place, lp_error *err)
{
    const lp_uop *uop = &line->uop;
    bool exits = line == self->exit, writes = uop->op_class == LP_OP_STORE;
    for (unsigned i = 0; i < LP_MAX_DESTS; i++) writes |= lp_is_edge_register(uop->dests[i]);
    place.output = exits || writes || uop->op_class == LP_OP_BLOCK_NULL;
    place.writes = writes && uop->op_class != LP_OP_BLOCK_NULL;
    /* All exits of a block share its address, so that the predictor has to choose among them. */
    uint64_t offset = exits ? 0 : place.ends[LP_CONTIGUOUS] - bytes_from(line, LP_FIELD_BASE);
    lp_instruction instruction = {.pc = self->address + offset,
                                  .uops = uop,
                                  .uop_count = 1,
                                  .text = line->text,
                                  .branch = exits ? LP_BRANCH_INDIRECT_JUMP : LP_NOT_A_BRANCH};
    lp_set_block_place(&instruction, &place);

    uint64_t key = XXH3_64bits_withSeed(&place, sizeof place, instruction.pc);
    key = XXH3_64bits_withSeed(uop, sizeof *uop, key);
    uint32_t id;
    lp_status status = lp_importer_knows(&self->importer, key, &id)
                           ? LP_OK
                           : lp_importer_declare(&self->importer, key, &instruction, &id, err);
    if (status != LP_OK) return status;
    lp_batch *batch = &self->importer.batch;
    uint8_t outcome = LP_FLOW_TAKEN | (line->mispredicted ? LP_FLOW_MISPREDICTED : 0);
    lp_batch_add_flow(batch, id, exits ? outcome : 0);
    if (lp_uop_accesses_memory(uop)) lp_batch_add_access(batch, line->address);
    return LP_OK;
}

/* Adds the instructions that executed, with the exit last. */
static lp_status close_block(edge_importer *self, uint64_t next_address, lp_error *err)
{
    lp_block_place places[LP_MAX_BLOCK_INSTRUCTIONS] = {0};
    lay_out(self, places);
    size_t first_flow = self->importer.batch.count;
    lp_status status = LP_OK;
    for (size_t i = 0; i <= self->count && status == LP_OK; i++) {
        const lp_edge_instruction *line = i < self->count ? &self->block[i] : self->exit;
        if (line->skipped || (line == self->exit && i < self->count)) continue;
        lp_block_place *place = &places[line - self->block];
        place->opens = self->importer.batch.count == first_flow;
        status = add_flow(self, line, *place, err);
    }
    if (status == LP_OK) lp_batch_add_target(&self->importer.batch, next_address);
    return status;
}

static lp_status open_block(edge_importer *self, const char *address_text, lp_error *err)
{
    uint64_t address;
    if (!lp_parse_count(address_text, &address))
        return lp_lines_damaged(&self->lines, "`block` needs an address", err);
    if (self->in_block && !self->exit)
        return lp_lines_damaged(&self->lines, "no branch executed in the block before this", err);
    lp_status status = self->in_block ? close_block(self, address, err) : LP_OK;
    self->in_block = true;
    self->address = address;
    self->count = 0;
    self->exit = NULL;
    memset(self->written, 0, sizeof self->written);
    return status;
}

/* What is wrong with executing it here, or NULL. */
static const char *execute(edge_importer *self, const lp_edge_instruction *instruction)
{
    const lp_uop *uop = &instruction->uop;
    for (unsigned i = 0; i < LP_MAX_SOURCES && uop->sources[i] != LP_NO_REG; i++) {
        bool is_register = lp_is_edge_register(uop->sources[i]);
        if (is_register && self->written[uop->sources[i]])
            return "the block has already written this register";
        if (!is_register && !self->written[uop->sources[i]])
            return "no earlier instruction of the block gave one of its inputs";
    }
    for (unsigned i = 0; i < LP_MAX_DESTS; i++) self->written[uop->dests[i]] = true;
    if (uop->op_class != LP_OP_BRANCH) return NULL;
    if (self->exit) return "a second branch executes in this block; mark one as `skipped`";
    self->exit = instruction;
    return NULL;
}

static lp_status add_instruction(edge_importer *self, char *line, lp_error *err)
{
    if (!self->in_block || self->count == LP_MAX_BLOCK_INSTRUCTIONS)
        return lp_lines_damaged(&self->lines, "`block` must come first, and hold at most 128", err);
    lp_edge_instruction *instruction = &self->block[self->count];
    lp_error cause;
    if (lp_edge_instruction_parse(line, instruction, &cause) != LP_OK)
        return lp_lines_damaged(&self->lines, cause.message, err);
    const char *problem = instruction->skipped ? NULL : execute(self, instruction);
    self->count += !problem;
    return problem ? lp_lines_damaged(&self->lines, problem, err) : LP_OK;
}

static lp_status read_line(edge_importer *self, char *line, lp_error *err)
{
    line[strcspn(line, ";#")] = '\0';
    uint64_t version;
    if (!self->began) {
        self->began = lp_take_text(&line, signature);
        if (!self->began || (lp_parse_count(line, &version) && version == 1)) return LP_OK;
        return lp_lines_damaged(&self->lines, "this Longpole reads `edge-trace 1`", err);
    }
    if (lp_take_end(&line)) return LP_OK;
    if (strncasecmp(line, "block", 5) == 0 && (!line[5] || lp_is_blank(line[5])))
        return open_block(self, line + 5, err);
    return add_instruction(self, line, err);
}

static lp_status read_lines(lp_importer *importer, lp_error *err)
{
    edge_importer *self = (edge_importer *)importer;
    lp_status status = LP_OK;
    char *line;
    while (status == LP_OK && lp_importer_wants_more(importer) &&
           (status = lp_lines_next(&self->lines, &line, err)) == LP_OK) {
        if (line) {
            status = read_line(self, line, err);
            continue;
        }
        importer->finished = true;
        if (self->exit) return close_block(self, self->address, err);
        if (self->in_block) lp_lines_cut_short(&self->lines);
    }
    return status;
}

const lp_trace_format lp_edge_format = {.name = "edge",
                                        .title = "an EDGE trace",
                                        .state_bytes = sizeof(edge_importer),
                                        .recognize = recognize,
                                        .start = start,
                                        .read = read_lines};
