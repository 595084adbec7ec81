#include "sim/sample/packing.h"
#include <string.h>

/* The widest columns come first, so that each is aligned. */
void lp_pack_batch(const lp_batch *batch, lp_packed_batch *out)
{
    size_t access_bytes = batch->access_count * sizeof *batch->addresses;
    size_t timed_accesses = batch->columns & LP_COLUMN_ACCESS_CYCLES ? batch->access_count : 0;
    size_t timed_fetches = batch->columns & LP_COLUMN_FETCH_CYCLES ? batch->count : 0;
    size_t stacks = batch->columns & LP_COLUMN_STACKS ? batch->count : 0;
    *out = (lp_packed_batch){
        {batch->count, batch->access_count, batch->branch_count, batch->columns, batch->warmup},
        {{&out->header, sizeof out->header},
         {batch->addresses, access_bytes},
         {batch->values, batch->columns & LP_COLUMN_VALUES ? access_bytes : 0},
         {batch->targets, batch->branch_count * sizeof *batch->targets},
         {batch->stacks, stacks * sizeof *batch->stacks},
         {batch->instructions, batch->count * sizeof *batch->instructions},
         {batch->access_cycles, timed_accesses * sizeof *batch->access_cycles},
         {batch->fetch_cycles, timed_fetches * sizeof *batch->fetch_cycles},
         {batch->flags, batch->count}}};
}

lp_batch lp_unpack_batch(const void *bytes)
{
    const struct lp_batch_header *header = bytes;
    lp_batch batch = {.warmup = header->warmup,
                      .columns = header->columns,
                      .count = header->flows,
                      .access_count = header->accesses,
                      .branch_count = header->branches};
    batch.addresses = (uint64_t *)(header + 1);
    batch.targets = batch.addresses + batch.access_count;
    if (batch.columns & LP_COLUMN_VALUES) {
        batch.values = batch.targets;
        batch.targets += batch.access_count;
    }
    batch.instructions = (uint32_t *)(batch.targets + batch.branch_count);
    if (batch.columns & LP_COLUMN_STACKS) {
        batch.stacks = batch.instructions;
        batch.instructions += batch.count;
    }
    uint16_t *cycles = (uint16_t *)(batch.instructions + batch.count);
    if (batch.columns & LP_COLUMN_ACCESS_CYCLES) {
        batch.access_cycles = cycles;
        cycles += batch.access_count;
    }
    if (batch.columns & LP_COLUMN_FETCH_CYCLES) {
        batch.fetch_cycles = cycles;
        cycles += batch.count;
    }
    batch.flags = (uint8_t *)cycles;
    return batch;
}

static void put_string(lp_text *bytes, const char *string)
{
    lp_text_add_bytes(bytes, string, strlen(string) + 1);
}

static void take_bytes(const char **at, void *bytes, size_t size)
{
    memcpy(bytes, *at, size);
    *at += size;
}

static const char *take_string(const char **at)
{
    const char *string = *at;
    *at += strlen(string) + 1;
    return string;
}

void lp_pack_instruction(const lp_instruction *instruction, lp_text *bytes)
{
    lp_text_add_bytes(bytes, instruction, sizeof *instruction);
    lp_text_add_bytes(bytes, instruction->uops, instruction->uop_count * sizeof(lp_uop));
    put_string(bytes, instruction->text);
}

const char *lp_unpack_instruction(const char *bytes, lp_code *code)
{
    lp_instruction instruction;
    lp_uop uops[LP_MAX_UOPS];
    take_bytes(&bytes, &instruction, sizeof instruction);
    take_bytes(&bytes, uops, instruction.uop_count * sizeof *uops);
    instruction.uops = uops;
    instruction.text = take_string(&bytes);
    lp_code_add(code, &instruction);
    return bytes;
}

static void put_names(lp_text *bytes, const lp_names *names)
{
    for (size_t i = 0; i < names->texts.count; i++) put_string(bytes, names->texts.items[i]);
}

void lp_pack_facts(const lp_source_facts *facts, lp_text *bytes)
{
    lp_text_add_bytes(bytes, facts, sizeof *facts);
    for (size_t i = 0; i < facts->threads.count; i++)
        lp_text_add_bytes(bytes, &facts->threads.items[i], sizeof(lp_thread_facts));
    put_names(bytes, &facts->assumptions);
    put_names(bytes, &facts->warnings);
}

static void take_names(const char **at, size_t count, lp_names *names)
{
    while (count--) lp_names_number(names, take_string(at));
}

void lp_unpack_facts(const char *bytes, lp_source_facts *facts)
{
    lp_source_facts sent;
    take_bytes(&bytes, &sent, sizeof sent);
    memcpy(facts->format, sent.format, sizeof sent.format);
    memcpy(facts->isa, sent.isa, sizeof sent.isa);
    facts->holds |= sent.holds;
    facts->int_registers = sent.int_registers;
    facts->fp_registers = sent.fp_registers;
    facts->starts_warm = sent.starts_warm;
    facts->exited = sent.exited;
    facts->ran_on = sent.ran_on;
    facts->interrupted = sent.interrupted;
    facts->repeatable = sent.repeatable;
    facts->exit_status = sent.exit_status;
    facts->log_error = sent.log_error;
    LP_RESERVE(facts->threads, sent.threads.count);
    facts->threads.count = sent.threads.count;
    for (size_t i = 0; i < sent.threads.count; i++)
        take_bytes(&bytes, &facts->threads.items[i], sizeof(lp_thread_facts));
    take_names(&bytes, sent.assumptions.texts.count, &facts->assumptions);
    take_names(&bytes, sent.warnings.texts.count, &facts->warnings);
}
