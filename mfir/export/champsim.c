/* ChampSim's standard records. It tells the kinds of branch apart by three special registers
 * (its inc/instruction.h), so a branch is given those that its kind needs. */
#include "mfir/export/export.h"
#include "mfir/flows/facts.h"
#include "mfir/import/champsim_record.h"
#include "mfir/import/cracking.h"
#include <string.h>

enum { SP = LP_CHAMPSIM_SP, FLAGS = LP_CHAMPSIM_FLAGS, IP = LP_CHAMPSIM_IP };
/* Where our registers of those three numbers go, and what stands for a target's unknown source. */
enum { MOVED_SP = 255, MOVED_FLAGS = 254, MOVED_IP = 253, SOME_REGISTER = 252 };

typedef struct {
    lp_source *source;
    lp_output *output;
    bool keeps_numbers;                     /* The registers are ChampSim's already. */
    lp_reg stack_pointer;                   /* Ours, once an instruction has shown it. */
    LP_ARRAY(lp_champsim_record) templates; /* By id. */
    LP_ARRAY(lp_champsim_record) records;
} exporter;

static lp_reg translate(const exporter *self, lp_reg reg)
{
    if (reg >= LP_FIRST_TEMPORARY) return LP_NO_REG;
    if (self->keeps_numbers) return reg;
    if (reg && reg == self->stack_pointer) return SP;
    return reg == SP ? MOVED_SP : reg == FLAGS ? MOVED_FLAGS : reg == IP ? MOVED_IP : reg;
}

static void list_registers(const exporter *self, const lp_instruction *instruction,
                           lp_registers *sources, lp_registers *dests)
{
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        for (size_t i = 0; i < LP_MAX_SOURCES && !(uop->flags & LP_UOP_ZEROING); i++) {
            const lp_reg reg = translate(self, uop->sources[i]);
            if (!lp_registers_have(dests, reg)) lp_registers_add(sources, reg);
        }
        for (size_t i = 0; i < LP_MAX_DESTS; i++)
            lp_registers_add(dests, translate(self, uop->dests[i]));
    }
}

static void mark_branch(lp_branch_kind kind, lp_registers *sources, lp_registers *dests)
{
    const bool uses_stack = lp_branch_is_call(kind) || kind == LP_BRANCH_RETURN;
    const bool is_indirect = kind == LP_BRANCH_INDIRECT_JUMP || kind == LP_BRANCH_INDIRECT_CALL;
    lp_registers others = *sources, results = *dests;
    lp_registers_remove(&others, SP);
    lp_registers_remove(&results, SP);
    if (kind != LP_BRANCH_CONDITIONAL) lp_registers_remove(&others, FLAGS);
    if (kind == LP_BRANCH_JUMP || kind == LP_BRANCH_CALL) others.count = 0;
    if (!others.count && (is_indirect || kind == LP_BRANCH_CONDITIONAL))
        others = lp_one_register(is_indirect ? SOME_REGISTER : FLAGS);
    *sources =
        lp_one_register(kind == LP_BRANCH_CONDITIONAL || lp_branch_is_call(kind) ? IP : LP_NO_REG);
    *dests = lp_one_register(IP);
    if (uses_stack) {
        lp_registers_add(sources, SP);
        lp_registers_add(dests, SP);
    }
    for (unsigned i = 0; i < others.count; i++) lp_registers_add(sources, others.items[i]);
    for (unsigned i = 0; i < results.count; i++) lp_registers_add(dests, results.items[i]);
}

static lp_champsim_record make_template(const exporter *self, const lp_instruction *instruction)
{
    lp_champsim_record record = {.ip = instruction->pc,
                                 .is_branch = instruction->branch != LP_NOT_A_BRANCH};
    lp_registers sources = {0}, dests = {0};
    list_registers(self, instruction, &sources, &dests);
    if (instruction->branch) mark_branch(instruction->branch, &sources, &dests);
    for (size_t i = 0; i < LP_MIN(sources.count, sizeof record.sources); i++)
        record.sources[i] = (uint8_t)sources.items[i];
    for (size_t i = 0; i < LP_MIN(dests.count, sizeof record.dests); i++)
        record.dests[i] = (uint8_t)dests.items[i];
    return record;
}

static void learn_code(exporter *self)
{
    const lp_code *code = self->source->code;
    const uint32_t count = code->count;
    for (uint32_t id = (uint32_t)self->templates.count; id < count && !self->stack_pointer; id++) {
        const lp_instruction *instruction = lp_code_at(code, id);
        for (size_t i = 0; i < instruction->uop_count; i++)
            if (instruction->uops[i].flags & LP_UOP_STACK)
                self->stack_pointer = instruction->uops[i].dests[0];
    }
    for (uint32_t id = (uint32_t)self->templates.count; id < count; id++)
        LP_PUSH(self->templates, make_template(self, lp_code_at(code, id)));
}

/* Accesses that one record has no room for go in records before it, which are no branches. */
static void add_flow(exporter *self, const lp_batch *batch, lp_cursor at,
                     const lp_instruction *instruction)
{
    lp_champsim_record record = self->templates.items[batch->instructions[at.flow]];
    record.taken = (batch->flags[at.flow] & LP_FLOW_TAKEN) != 0;
    size_t loads = 0, stores = 0, parts = instruction->flags & LP_INSTRUCTION_CONTINUATION ? 2 : 1;
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        const bool is_load = uop->op_class == LP_OP_LOAD;
        if (is_load ? loads == LP_COUNT_OF(record.loads) : stores == LP_COUNT_OF(record.stores)) {
            lp_champsim_record part = {.ip = record.ip};
            memcpy(part.loads, record.loads, loads * sizeof *part.loads);
            memcpy(part.stores, record.stores, stores * sizeof *part.stores);
            LP_PUSH(self->records, part);
            memset(record.loads, 0, sizeof record.loads);
            memset(record.stores, 0, sizeof record.stores);
            loads = stores = 0;
            parts++;
        }
        *(is_load ? &record.loads[loads++] : &record.stores[stores++]) =
            batch->addresses[at.access++];
    }
    LP_PUSH(self->records, record);
    if (parts > 1)
        lp_facts_warn(&self->source->facts, "string operations, and instructions with more than "
                                            "four loads or two stores, take several records each");
}

static lp_status write_batch(exporter *self, const lp_batch *batch, lp_error *err)
{
    learn_code(self);
    self->records.count = 0;
    for (lp_cursor at = {0}; at.flow < batch->count;) {
        const lp_instruction *instruction =
            lp_code_at(self->source->code, batch->instructions[at.flow]);
        if (!(batch->flags[at.flow] & LP_FLOW_WRONG_PATH) && !lp_is_pseudo_instruction(instruction))
            add_flow(self, batch, at, instruction);
        lp_cursor_step(&at, instruction);
    }
    return lp_output_write(self->output, self->records.items,
                           self->records.count * sizeof *self->records.items, err);
}

lp_status lp_write_champsim(lp_source *source, lp_output *output, lp_error *err)
{
    const unsigned needed = LP_HOLDS_PCS | LP_HOLDS_ADDRESSES | LP_HOLDS_BRANCHES;
    if ((source->facts.holds & needed) != needed)
        return lp_fail(err, LP_UNSUPPORTED,
                       "a ChampSim trace needs PCs, data addresses and branch outcomes; `longpole "
                       "info` shows which this input lacks");
    const char *format = source->facts.format;
    exporter self = {source, output,
                     .keeps_numbers =
                         strcmp(format, "champsim") == 0 || strcmp(format, "cloudsuite") == 0};
    const lp_batch *batch = NULL;
    lp_status status;
    while ((status = lp_source_next(source, &batch, err)) == LP_OK && batch)
        if ((status = write_batch(&self, batch, err)) != LP_OK) break;
    free(self.templates.items);
    free(self.records.items);
    return status;
}
