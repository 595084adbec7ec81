/* The flows layer of another simulator's trace, so that the graph can answer questions on it. */
#include "base/hash.h"
#include "mfir/compiler/micro_ops.h"
#include "mfir/flows/facts.h"
#include "mfir/flows/model.h"

#include <string.h>
#include <xxhash.h>

enum { BATCH_FLOWS = 1 << 14 };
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
    const lp_compiler *compiler;
    lp_map ids, texts;
    lp_names text_pool;
    bool has_registers, has_outcomes;

    lp_batch batch;
    open_branch correct, wrong;
    size_t wrong_path_length;
    bool is_cleared; /* What has been squashed since the last commit is not only a wrong path. */
    lp_register_namer registers;
    uint64_t pc,
        micro_ops; /* Of the instruction being built, and how many of its flows have come. */
};

static const lp_domain_parameter *domain_says(const lp_domain *domain, lp_meaning meaning)
{
    for (size_t i = 0; i < domain->events.count; i++)
        for (size_t j = 0; j < domain->events.items[i].parameter_count; j++)
            if (domain->events.items[i].parameters[j].meaning == meaning)
                return &domain->events.items[i].parameters[j];
    return NULL;
}

/* Whether its classes say more than which instructions load, store and branch. */
static bool tells_operations_apart(const lp_domain *domain, const lp_domain_parameter *classes)
{
    if (classes->values < 0) return true;
    const lp_ini_list *words = &domain->values.items[classes->values].words;
    for (size_t i = 0; i < words->count; i++) {
        const int op_class = lp_meaning_number(LP_MEANS_class, words->items[i]);
        if (op_class != LP_OP_INT_ALU && op_class != LP_OP_LOAD && op_class != LP_OP_STORE &&
            op_class != LP_OP_BRANCH)
            return true;
    }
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
    const bool has_pcs = domain_says(domain, LP_MEANS_pc);
    const lp_domain_parameter *classes = domain_says(domain, LP_MEANS_class);
    builder->has_registers = domain_says(domain, LP_MEANS_source);
    builder->has_outcomes =
        domain_says(domain, LP_MEANS_taken) || domain_says(domain, LP_MEANS_marks);
    hold_if(facts, has_pcs, LP_HOLDS_PCS, "no event has a pc: all instructions count as one");
    hold_if(facts, classes && tells_operations_apart(domain, classes), LP_HOLDS_CLASSES,
            classes
                ? "no opcodes: all but loads, stores and branches take latency.int_alu"
                : "no event has a class: all but loads and branches take an integer add's time");
    hold_if(facts, domain_says(domain, LP_MEANS_address), LP_HOLDS_ADDRESSES,
            "no event has an address: every access hits");
    if (facts->holds & LP_HOLDS_ADDRESSES && !domain_says(domain, LP_MEANS_size))
        lp_names_intern(&facts->assumptions, LP_NO_ACCESS_SIZES);
    hold_if(facts, has_pcs && (classes || domain_says(domain, LP_MEANS_branch)), LP_HOLDS_BRANCHES,
            "no event marks branches: nothing is predicted");
    hold_if(facts, builder->has_registers || domain_says(domain, LP_MEANS_producer),
            LP_HOLDS_REGISTERS, "no event has registers or producers: nothing waits for a result");
    if (facts->holds & LP_HOLDS_REGISTERS && !builder->has_registers)
        lp_names_intern(&facts->assumptions, "dependences are those on producers still in flight, "
                                             "with one made-up register for each PC");
    for (size_t i = 0; i < domain->events.count; i++)
        if ((int)domain->events.items[i].role == LP_AT_SQUASH) facts->holds |= LP_HOLDS_WRONG_PATH;
    const unsigned to_walk = LP_HOLDS_WRONG_PATH | LP_HOLDS_BRANCHES | LP_HOLDS_ADDRESSES;
    if ((facts->holds & to_walk) == to_walk && builder->has_registers &&
        domain_says(domain, LP_MEANS_length))
        facts->holds |= LP_HOLDS_PARTIAL_PATHS;
}

lp_flows_builder *lp_flows_builder_new(lp_compiler *compiler)
{
    lp_flows_builder *builder = LP_NEW(lp_flows_builder);
    builder->compiler = compiler;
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
    lp_names_free(&builder->facts.warnings);
    lp_map_free(&builder->registers.names);
    lp_map_free(&builder->registers.sites);
    lp_batch_free(&builder->batch);
    free(builder);
}

void lp_flows_builder_describe(lp_flows_builder *builder, uint64_t pc, const char *text)
{
    *lp_map_at(&builder->texts, pc) = lp_names_number(&builder->text_pool, text);
}

lp_reg lp_flows_builder_register(lp_flows_builder *builder, uint64_t number)
{
    return lp_register_name(&builder->registers, number);
}

void lp_flows_builder_warn(lp_flows_builder *builder, const char *warning)
{
    lp_names_intern(&builder->facts.warnings, warning);
}

/* The flows that make one flow of the flows layer: an instruction, or as much of a long one as its
 * micro-ops have room for. */
typedef struct {
    lp_open_flow *const *flows;
    size_t count;
    bool continues, is_last;
    lp_cracked_flows cracked;
} piece;

/* A branch within microcode is not one that the predictor sees. */
static lp_op_class class_in(const lp_open_flow *flow, bool ends_instruction, lp_branch_kind branch)
{
    const lp_op_class op_class = lp_class_of_flow(flow);
    if (!ends_instruction) return op_class == LP_OP_BRANCH ? LP_OP_INT_ALU : op_class;
    return branch && op_class != LP_OP_LOAD && op_class != LP_OP_STORE ? LP_OP_BRANCH : op_class;
}

static lp_instruction instruction_of(const lp_flows_builder *builder, piece *built,
                                     lp_branch_kind branch)
{
    lp_cracking *cracking = &built->cracked.cracking;
    const bool ends_in_branch = cracking->uops[cracking->count - 1].op_class == LP_OP_BRANCH;
    if (!built->is_last) branch = LP_NOT_A_BRANCH;
    if (ends_in_branch && !branch) branch = LP_BRANCH_CONDITIONAL;
    if (branch && !ends_in_branch)
        cracking->uops[cracking->count++] = (lp_uop){.op_class = LP_OP_BRANCH};
    return (lp_instruction){.pc = builder->pc,
                            .uops = cracking->uops,
                            .uop_count = cracking->count,
                            .branch = branch,
                            .flags = built->continues ? LP_INSTRUCTION_CONTINUATION : 0,
                            .length = built->flows[0]->described.length};
}

static lp_status intern(lp_flows_builder *builder, lp_instruction *instruction, uint32_t *id,
                        lp_error *err)
{
    uint64_t seed = lp_mix(instruction->pc) +
                    (instruction->flags << 16 | instruction->branch << 8 | instruction->length);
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

static void append(lp_flows_builder *builder, uint32_t id, const piece *built, bool squashed)
{
    const lp_instruction *instruction = lp_code_at(builder->code, id);
    lp_batch *batch = &builder->batch;
    const bool issued = squashed && built->cracked.has_issued_load;
    int64_t marks = 0;
    for (size_t i = 0; instruction->branch && i < built->count; i++)
        marks |= built->flows[i]->row.marks;
    for (size_t i = 0; i < built->cracked.access_count; i++)
        lp_batch_add_access(batch, built->cracked.addresses[i]);
    if (instruction->branch) {
        *(squashed ? &builder->wrong : &builder->correct) =
            (open_branch){true, batch->count, batch->branch_count};
        lp_batch_add_target(batch, built->flows[built->count - 1]->described.target);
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

static lp_status add_flow(lp_flows_builder *builder, uint32_t id, const piece *built, bool squashed,
                          lp_error *err)
{
    const uint64_t pc = builder->pc;
    lp_status status = LP_OK;
    if (squashed) {
        /* The flows layer holds only what was fetched after a branch that went wrong. */
        builder->is_cleared |= (built->flows[0]->row.marks & LP_MARK_CLEARED) != 0;
        if (!builder->correct.waiting || builder->is_cleared ||
            builder->wrong_path_length > LP_MAX_WRONG_PATH_FLOWS)
            return LP_OK;
        builder->batch.flags[builder->correct.flow] |= LP_FLOW_MISPREDICTED;
        resolve(builder, &builder->wrong, pc);
    } else {
        resolve(builder, &builder->correct, pc);
        builder->wrong.waiting = builder->is_cleared = false;
        const bool warms = built->flows[0]->row.id == LP_WARMUP_FLOW;
        if (builder->batch.count >= BATCH_FLOWS || warms != builder->batch.warmup)
            status = flush(builder, err);
        builder->batch.warmup = warms;
    }
    append(builder, id, built, squashed);
    return status;
}

static lp_status add_piece(lp_flows_builder *builder, piece *built, lp_branch_kind branch,
                           bool squashed, lp_error *err)
{
    lp_instruction instruction = instruction_of(builder, built, branch);
    uint32_t id = 0;
    lp_status status = intern(builder, &instruction, &id, err);
    if (status != LP_OK) return status;
    for (size_t i = 0; i < built->count; i++) built->flows[i]->row.instruction = id;
    builder->wrong_path_length = squashed ? builder->wrong_path_length + 1 : 0;
    const bool committed = lp_present(built->flows[0]->row.at[LP_AT_COMMIT]);
    return squashed || committed ? add_flow(builder, id, built, squashed, err) : LP_OK;
}

static lp_operands operands_of(lp_flows_builder *builder, lp_open_flow *flow, bool squashed)
{
    const uint64_t site = builder->pc * LP_MAX_UOPS + builder->micro_ops++ % LP_MAX_UOPS;
    if (builder->has_registers)
        return lp_operands_by_registers(&builder->registers, builder->compiler, flow, squashed);
    if (builder->facts.holds & LP_HOLDS_REGISTERS)
        return lp_operands_by_producers(&builder->registers, builder->compiler, flow, site);
    return (lp_operands){{{0}, 0}, {{0}, 0}};
}

static void start_piece(piece *built, lp_open_flow *const *flows)
{
    built->flows = flows;
    built->count = built->cracked.cracking.count = built->cracked.access_count = 0;
    built->continues = flows[0]->row.kind != LP_KIND_INSTRUCTION;
    built->is_last = built->cracked.has_issued_load = false;
}

lp_status lp_flows_builder_add(lp_flows_builder *builder, lp_open_flow *const *micro_ops,
                               size_t count, bool more_follow, lp_error *err)
{
    const bool squashed = lp_present(micro_ops[0]->row.at[LP_AT_SQUASH]);
    const bool follows_no_branch =
        builder->facts.holds & LP_HOLDS_BRANCHES && !builder->correct.waiting;
    if (squashed && !builder->wrong_path_length)
        builder->registers.paths[1] = builder->registers.paths[0];
    piece built;
    start_piece(&built, micro_ops);
    if (!built.continues) {
        builder->pc = micro_ops[0]->described.pc;
        builder->micro_ops = 0;
    }
    lp_branch_kind branch = LP_NOT_A_BRANCH;
    for (size_t i = 0; i < count; i++) {
        lp_open_flow *flow = micro_ops[i];
        if (squashed && follows_no_branch) flow->row.marks |= LP_MARK_CLEARED;
        if (flow->described.branch) branch = flow->described.branch;
        const lp_op_class op_class = class_in(flow, i + 1 == count && !more_follow, branch);
        const lp_operands operands = operands_of(builder, flow, squashed);
        while (!lp_crack_flow(&built.cracked, flow, op_class, operands)) {
            lp_status status = add_piece(builder, &built, branch, squashed, err);
            if (status != LP_OK) return status;
            start_piece(&built, micro_ops + i);
        }
        built.count++;
        if (!lp_present(flow->row.op_class)) flow->row.op_class = op_class;
    }
    if (builder->registers.has_dropped)
        lp_flows_builder_warn(builder, "some micro-ops wait for more than 16 others, and the "
                                       "models follow the 16 that were ready last");
    built.is_last = !more_follow;
    return add_piece(builder, &built, branch, squashed, err);
}

lp_status lp_flows_builder_finish(lp_flows_builder *builder, lp_error *err)
{
    return flush(builder, err);
}
