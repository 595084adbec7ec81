/* The flows layer of another simulator's trace, so that the graph can answer questions on it. */
#include "base/hash.h"
#include "mfir/compiler/state.h"
#include "mfir/flows/model.h"
#include "mfir/import/cracking.h"
#include <assert.h>
#include <string.h>
#include <xxhash.h>

enum { BATCH_FLOWS = 1 << 14, NAMED_REGISTERS = LP_FIRST_TEMPORARY - 1 };
enum { USUAL_ARCHITECTURAL_REGISTERS = 32 };

/* A branch in the batch whose next PC has yet to come. */
typedef struct {
    bool waiting;
    size_t flow, branch;
} open_branch;

struct lp_flows_builder {
    lp_flow_writer *writer; /* NULL when the domain has no instructions. */
    lp_code *code;
    lp_source_facts facts;
    lp_map ids, texts, registers;
    lp_names text_pool;
    bool has_registers, has_outcomes;

    lp_batch batch;
    open_branch correct, wrong;
    size_t wrong_path_length;
    int64_t writers[2][LP_REG_COUNT];     /* On the correct path, and on the wrong one. */
    uint8_t stand_ins[LP_RECALLED_FLOWS]; /* By flow: the register that stands for its result. */
};

static bool domain_says(const lp_domain *domain, lp_meaning meaning)
{
    for (size_t i = 0; i < domain->events.count; i++)
        for (size_t j = 0; j < domain->events.items[i].parameter_count; j++)
            if (domain->events.items[i].parameters[j].meaning == meaning) return true;
    return false;
}

static void hold_if(lp_source_facts *facts, bool held, unsigned holds, const char *otherwise)
{
    if (held)
        facts->holds |= holds;
    else
        lp_names_intern(&facts->assumptions, otherwise);
}

static void state_facts(lp_flows_builder *builder, const lp_domain *domain)
{
    lp_source_facts *facts = &builder->facts;
    strcpy(facts->format, "microtracer");
    facts->int_registers = facts->fp_registers = USUAL_ARCHITECTURAL_REGISTERS;
    facts->holds = LP_HOLDS_PREDICTIONS;
    bool has_pcs = domain_says(domain, LP_MEANS_pc),
         has_class = domain_says(domain, LP_MEANS_class);
    builder->has_registers = domain_says(domain, LP_MEANS_source);
    builder->has_outcomes =
        domain_says(domain, LP_MEANS_taken) || domain_says(domain, LP_MEANS_marks);
    hold_if(facts, has_pcs, LP_HOLDS_PCS, "no event has a pc: all instructions count as one");
    hold_if(facts, has_class, LP_HOLDS_CLASSES,
            "no event has a class: all but loads and branches take an integer add's time");
    hold_if(facts, domain_says(domain, LP_MEANS_address), LP_HOLDS_ADDRESSES,
            "no event has an address: every access hits");
    if (facts->holds & LP_HOLDS_ADDRESSES && !domain_says(domain, LP_MEANS_size))
        lp_names_intern(&facts->assumptions, LP_NO_ACCESS_SIZES);
    hold_if(facts, has_pcs && (has_class || domain_says(domain, LP_MEANS_branch)),
            LP_HOLDS_BRANCHES, "no event marks branches: nothing is predicted");
    hold_if(facts, builder->has_registers || domain_says(domain, LP_MEANS_producer),
            LP_HOLDS_REGISTERS, "no event has registers or producers: nothing waits for a result");
    if (facts->holds & LP_HOLDS_REGISTERS && !builder->has_registers)
        lp_names_intern(&facts->assumptions, "dependences are those on producers still in flight, "
                                             "with one made-up register for each PC");
    for (size_t i = 0; i < domain->events.count; i++)
        if ((int)domain->events.items[i].role == LP_AT_SQUASH) facts->holds |= LP_HOLDS_WRONG_PATH;
}

lp_flows_builder *lp_flows_builder_new(lp_compiler *compiler)
{
    lp_flows_builder *builder = LP_NEW(lp_flows_builder);
    compiler->code = builder->code = lp_code_new();
    state_facts(builder, compiler->domain);
    if (compiler->options.locator.locate) {
        lp_code_set_locator(builder->code, compiler->options.locator);
        builder->facts.holds |= LP_HOLDS_SYMBOLS;
    }
    for (size_t i = 0; i < compiler->domain->flows.count && !builder->writer; i++)
        if (compiler->domain->flows.items[i].kind == LP_KIND_INSTRUCTION)
            builder->writer = lp_flow_writer_new(compiler->file, builder->code, &builder->facts);
    compiler->flows = builder->writer;
    return builder;
}

void lp_flows_builder_free(lp_flows_builder *builder)
{
    if (!builder) return;
    lp_code_free(builder->code);
    lp_names_free(&builder->facts.assumptions);
    lp_names_free(&builder->text_pool);
    lp_map_free(&builder->ids);
    lp_map_free(&builder->texts);
    lp_map_free(&builder->registers);
    lp_batch_free(&builder->batch);
    free(builder);
}

void lp_flows_builder_describe(lp_flows_builder *builder, uint64_t pc, const char *text)
{
    *lp_map_at(&builder->texts, pc) = lp_names_number(&builder->text_pool, text);
}

lp_reg lp_flows_builder_register(lp_flows_builder *builder, uint64_t number)
{
    uint64_t *ours = lp_map_at(&builder->registers, number);
    if (!*ours) *ours = (builder->registers.count - 1) % NAMED_REGISTERS + 1;
    return (lp_reg)*ours;
}

static void find_producers(lp_open_flow *flow, int64_t *writers)
{
    const lp_described *described = &flow->described;
    for (size_t i = 0; i < described->source_count; i++)
        lp_add_producer(flow, writers[described->uop.sources[i]]);
    for (size_t i = 0; i < described->dest_count; i++)
        writers[described->uop.dests[i]] = flow->row.id;
}

static void make_up_registers(lp_flows_builder *builder, lp_open_flow *flow, uint64_t site)
{
    lp_uop *uop = &flow->described.uop;
    for (size_t i = 0; i < LP_ROW_PRODUCERS && lp_present(flow->row.producers[i]); i++)
        uop->sources[i] = builder->stand_ins[flow->row.producers[i] % LP_RECALLED_FLOWS];
    uop->dests[0] = lp_flows_builder_register(builder, site);
    builder->stand_ins[flow->row.id % LP_RECALLED_FLOWS] = (uint8_t)uop->dests[0];
}

static lp_uop micro_op_of(const lp_open_flow *flow)
{
    lp_uop uop = flow->described.uop;
    uop.op_class = lp_present(flow->row.op_class)  ? (uint8_t)flow->row.op_class
                   : lp_present(flow->row.address) ? LP_OP_LOAD
                   : flow->described.branch        ? LP_OP_BRANCH
                                                   : LP_OP_INT_ALU;
    if (uop.op_class == LP_OP_STORE_DATA) uop.op_class = LP_OP_INT_ALU;
    if (!lp_uop_accesses_memory(&uop))
        uop.access_bytes = 0;
    else if (!uop.access_bytes)
        uop.access_bytes = LP_UNSIZED_ACCESS_BYTES;
    bool is_vector = uop.op_class >= LP_OP_FP_ADD && uop.op_class <= LP_OP_VEC_MUL;
    if (uop.dests[0]) uop.flags = is_vector ? LP_UOP_WRITES_FP : LP_UOP_WRITES_INT;
    return uop;
}

/* `uops` has room for one more than `count`. */
static lp_instruction instruction_of(lp_open_flow *const *flows, size_t count, lp_uop *uops)
{
    lp_instruction instruction = {
        .pc = flows[0]->described.pc, .uops = uops, .length = flows[0]->described.length};
    for (size_t i = 0; i < count; i++) {
        uops[i] = micro_op_of(flows[i]);
        if (flows[i]->described.branch) instruction.branch = flows[i]->described.branch;
        if (uops[i].op_class == LP_OP_BRANCH && i + 1 < count) uops[i].op_class = LP_OP_INT_ALU;
    }
    lp_uop *last = &uops[count - 1];
    if (last->op_class == LP_OP_BRANCH && !instruction.branch)
        instruction.branch = LP_BRANCH_CONDITIONAL;
    if (instruction.branch && lp_uop_accesses_memory(last))
        uops[count++] = (lp_uop){.op_class = LP_OP_BRANCH};
    else if (instruction.branch)
        last->op_class = LP_OP_BRANCH;
    instruction.uop_count = (uint8_t)count;
    return instruction;
}

static lp_status intern(lp_flows_builder *builder, lp_instruction *instruction, uint32_t *id,
                        lp_error *err)
{
    uint64_t seed = lp_mix(instruction->pc) + (instruction->branch << 8 | instruction->length);
    uint64_t *known = lp_map_at(
        &builder->ids,
        XXH3_64bits_withSeed(instruction->uops, instruction->uop_count * sizeof(lp_uop), seed));
    if (!*known) {
        if (builder->code->count == LP_MAX_STATIC_INSTRUCTIONS)
            return lp_fail(err, LP_BAD_INPUT, "the trace has more than %d static instructions",
                           LP_MAX_STATIC_INSTRUCTIONS);
        const uint64_t *text = lp_map_find(&builder->texts, instruction->pc);
        instruction->text = text ? builder->text_pool.texts.items[*text]
                                 : lp_op_class_name(instruction->uops[0].op_class);
        *known = lp_code_add(builder->code, instruction) + 1;
    }
    *id = (uint32_t)(*known - 1);
    return LP_OK;
}

static void resolve(lp_flows_builder *builder, open_branch *branch, uint64_t next_pc)
{
    if (!branch->waiting) return;
    branch->waiting = false;
    lp_batch *batch = &builder->batch;
    const lp_instruction *instruction =
        lp_code_at(builder->code, batch->instructions[branch->flow]);
    uint64_t step = next_pc - instruction->pc;
    bool falls_through = instruction->length ? step == instruction->length
                                             : step > 0 && step <= LP_MAX_INSTRUCTION_BYTES;
    batch->targets[branch->branch] = next_pc;
    bool is_stated = builder->has_outcomes && branch == &builder->correct;
    if (instruction->branch != LP_BRANCH_CONDITIONAL || (!is_stated && !falls_through))
        batch->flags[branch->flow] |= LP_FLOW_TAKEN;
}

static void append(lp_flows_builder *builder, uint32_t id, lp_open_flow *const *flows, size_t count,
                   bool squashed)
{
    const lp_instruction *instruction = lp_code_at(builder->code, id);
    lp_batch *batch = &builder->batch;
    int64_t marks = 0;
    bool issued = false;
    for (size_t i = 0; i < count; i++) {
        int64_t address = flows[i]->row.address;
        marks |= instruction->branch ? flows[i]->row.marks : 0;
        issued |= squashed && instruction->uops[i].op_class == LP_OP_LOAD && lp_present(address);
        if (lp_uop_accesses_memory(&instruction->uops[i]))
            lp_batch_add_access(batch, lp_present(address) ? (uint64_t)address : 0);
    }
    if (instruction->branch) {
        *(squashed ? &builder->wrong : &builder->correct) =
            (open_branch){true, batch->count, batch->branch_count};
        lp_batch_add_target(batch, flows[count - 1]->described.target);
    }
    lp_batch_add_flow(
        batch, id,
        (uint8_t)((squashed ? LP_FLOW_WRONG_PATH : 0) |
                  (marks & LP_MARK_TAKEN ? LP_FLOW_TAKEN : 0) |
                  (issued && !instruction->branch ? LP_FLOW_ISSUED : 0) |
                  (marks & LP_MARK_MISPREDICTED && !squashed ? LP_FLOW_MISPREDICTED : 0)));
}

static lp_status flush(lp_flows_builder *builder, lp_error *err)
{
    lp_status status =
        builder->batch.count ? lp_flow_writer_add(builder->writer, &builder->batch, err) : LP_OK;
    lp_batch_clear(&builder->batch);
    return status;
}

static lp_status add_flow(lp_flows_builder *builder, uint32_t id, lp_open_flow *const *flows,
                          size_t count, bool squashed, lp_error *err)
{
    uint64_t pc = flows[0]->described.pc;
    lp_status status = LP_OK;
    if (squashed) {
        /* The flows layer holds only what was fetched after a branch that went wrong. */
        if (!builder->correct.waiting || flows[0]->row.marks & LP_MARK_CLEARED ||
            builder->wrong_path_length > LP_MAX_WRONG_PATH_FLOWS)
            return LP_OK;
        builder->batch.flags[builder->correct.flow] |= LP_FLOW_MISPREDICTED;
        resolve(builder, &builder->wrong, pc);
    } else {
        resolve(builder, &builder->correct, pc);
        builder->wrong.waiting = false;
        if (builder->batch.count >= BATCH_FLOWS) status = flush(builder, err);
    }
    append(builder, id, flows, count, squashed);
    return status;
}

lp_status lp_flows_builder_add(lp_flows_builder *builder, lp_open_flow *const *micro_ops,
                               size_t count, lp_error *err)
{
    bool squashed = lp_present(micro_ops[0]->row.at[LP_AT_SQUASH]);
    if (squashed && !builder->wrong_path_length)
        memcpy(builder->writers[1], builder->writers[0], sizeof builder->writers[0]);
    builder->wrong_path_length = squashed ? builder->wrong_path_length + 1 : 0;
    bool follows_no_branch = builder->facts.holds & LP_HOLDS_BRANCHES && !builder->correct.waiting;
    for (size_t i = 0; squashed && follows_no_branch && i < count; i++)
        micro_ops[i]->row.marks |= LP_MARK_CLEARED;
    for (size_t i = 0; i < count; i++)
        if (builder->has_registers)
            find_producers(micro_ops[i], builder->writers[squashed]);
        else if (builder->facts.holds & LP_HOLDS_REGISTERS)
            make_up_registers(builder, micro_ops[i], micro_ops[0]->described.pc * LP_MAX_UOPS + i);

    assert(count > 0);
    lp_uop uops[LP_MAX_UOPS];
    lp_instruction instruction = instruction_of(micro_ops, count, uops);
    uint32_t id = 0;
    lp_status status = intern(builder, &instruction, &id, err);
    if (status != LP_OK) return status;
    for (size_t i = 0; i < count; i++) {
        micro_ops[i]->row.instruction = id;
        if (!lp_present(micro_ops[i]->row.op_class)) micro_ops[i]->row.op_class = uops[i].op_class;
    }
    bool committed = lp_present(micro_ops[0]->row.at[LP_AT_COMMIT]);
    return squashed || committed ? add_flow(builder, id, micro_ops, count, squashed, err) : LP_OK;
}

lp_status lp_flows_builder_finish(lp_flows_builder *builder, lp_error *err)
{
    return flush(builder, err);
}
