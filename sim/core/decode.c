#include "sim/core/decode.h"

/* Micro-ops on their way into slots. */
typedef struct {
    lp_op ops[LP_MAX_UOPS];
    uint8_t flags[LP_MAX_UOPS]; /* lp_uop_flags */
    uint32_t count;
} op_list;

static bool holds(const lp_reg *registers, unsigned count, lp_reg wanted)
{
    for (unsigned i = 0; i < count; i++)
        if (registers[i] == wanted) return true;
    return false;
}

static void add_register(lp_reg *registers, uint8_t *count, lp_reg added)
{
    if (added != LP_NO_REG && !holds(registers, *count, added)) registers[(*count)++] = added;
}

/* Adds a micro-op's class and registers to an empty operation, or to the one it merges with. */
static void absorb(lp_op *op, const lp_uop *uop)
{
    op->op_class = uop->op_class;
    op->extra_latency = uop->extra_latency;
    op->access_bytes = uop->access_bytes;
    op->latency_kind = lp_execution_edge(uop->op_class);
    op->issues = uop->op_class != LP_OP_NOP;
    op->finishes_store = uop->op_class == LP_OP_STORE;
    op->prefetches = uop->flags & LP_UOP_PREFETCH;
    for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
        if (!holds(op->dests, op->dest_count, uop->sources[i]))
            add_register(op->sources, &op->source_count, uop->sources[i]);
    for (unsigned i = 0; i < LP_MAX_DESTS; i++)
        add_register(op->dests, &op->dest_count, uop->dests[i]);
}

/* A branch has to issue, whatever a trace says of its class. */
static void make_resolver(lp_op *op)
{
    if (op->op_class == LP_OP_NOP) op->op_class = LP_OP_BRANCH;
    op->resolves = op->issues = true;
    op->copies = false;
}

static void list_ops(const lp_machine *machine, const lp_instruction *instruction, op_list *list)
{
    uint8_t accesses = 0;
    list->count = 0;
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        lp_uop run =
            machine->core_cracking ? instruction->uops[i] : lp_uncracked_uop(instruction, i);
        const lp_uop *uop = &run;
        bool accesses_memory = lp_uop_accesses_memory(uop);
        bool is_only = list->count == 0 && i + 1 == instruction->uop_count;
        if (machine->core_stack_engine && uop->flags & LP_UOP_STACK && !is_only && !accesses_memory)
            continue;
        lp_op *op = &list->ops[list->count];
        *op = (lp_op){.access = accesses, .starts = list->count == 0};
        absorb(op, uop);
        accesses += accesses_memory;
        if (!accesses_memory) {
            op->copies = machine->core_move_elimination && uop->flags & LP_UOP_ELIMINABLE;
            bool zeroes = machine->core_zeroing_idioms && uop->flags & LP_UOP_ZEROING;
            if (op->copies || zeroes) op->issues = false;
        }
        if (uop->op_class == LP_OP_STORE_DATA && !op->starts && op[-1].op_class == LP_OP_STORE) {
            op[-1].finishes_store = false;
            op->finishes_store = true;
        }
        list->flags[list->count++] = uop->flags;
    }
    if (instruction->branch) make_resolver(&list->ops[list->count - 1]);
}

static bool can_share(const lp_slot_plan *slot, const lp_op *op)
{
    bool accesses_memory = op->op_class == LP_OP_LOAD || op->op_class == LP_OP_STORE;
    return slot->op_count == 1 && !(accesses_memory && slot->ops[0].op_class == op->op_class);
}

static void add_op(lp_slot_plan *slot, const lp_op *op, uint8_t flags)
{
    slot->ops[slot->op_count++] = *op;
    if (!op->issues) return;
    slot->needs.iq++;
    slot->needs.lq += op->op_class == LP_OP_LOAD;
    slot->needs.sq += op->op_class == LP_OP_STORE;
    if (flags & LP_UOP_WRITES_INT) slot->needs.int_regs = 1;
    if (flags & LP_UOP_WRITES_FP) slot->needs.fp_regs = 1;
    if (op->op_class == LP_OP_SYSTEM) slot->serializes = true;
}

static lp_plan *plan_slots(const lp_machine *machine, const op_list *list)
{
    lp_plan *plan = lp_alloc(1, sizeof(lp_plan) + list->count * sizeof(lp_slot_plan));
    for (uint32_t i = 0; i < list->count; i++) {
        bool shares = i > 0 && machine->core_micro_fusion && list->flags[i] & LP_UOP_FUSIBLE &&
                      can_share(&plan->slots[plan->slot_count - 1], &list->ops[i]);
        plan->slot_count += !shares;
        add_op(&plan->slots[plan->slot_count - 1], &list->ops[i], list->flags[i]);
    }
    return plan;
}

lp_site *lp_decode_new_site(lp_decoder *decoder, uint32_t id)
{
    const lp_machine *machine = &decoder->scenario->machine;
    lp_site *site = LP_NEW(lp_site);
    site->id = id;
    site->instruction = lp_code_at(decoder->code, id);
    site->rules = lp_where_matches(decoder->scenario->where, decoder->code, id)
                      ? &decoder->selected
                      : &decoder->elsewhere;
    op_list list;
    list_ops(machine, site->instruction, &list);
    site->alone = plan_slots(machine, &list);
    uint8_t last_class = list.ops[list.count - 1].op_class;
    site->may_fuse = machine->core_macro_fusion && !site->instruction->branch &&
                     site->instruction->flags & LP_INSTRUCTION_FUSES_WITH_NEXT &&
                     last_class != LP_OP_LOAD && last_class != LP_OP_STORE &&
                     last_class != LP_OP_STORE_DATA;
    LP_RESERVE(decoder->sites, (size_t)id + 1);
    decoder->sites.items[id] = site;
    return site;
}

static lp_plan *plan_pair(const lp_machine *machine, const lp_instruction *first,
                          const lp_instruction *second)
{
    op_list list;
    list_ops(machine, first, &list);
    lp_op *op = &list.ops[list.count - 1];
    op->merged = true;
    op->merged_class = op->op_class;
    op->copies = false;
    op->access = 0;
    absorb(op, &second->uops[0]);
    if (second->branch) make_resolver(op);
    list.flags[list.count - 1] |= second->uops[0].flags & (LP_UOP_WRITES_INT | LP_UOP_WRITES_FP);
    return plan_slots(machine, &list);
}

const lp_plan *lp_decode_pair(lp_decoder *decoder, lp_site *first, const lp_site *second)
{
    if (first->pair && first->pair_id == second->id) return first->pair;
    const lp_instruction *head = first->instruction, *tail = second->instruction;
    if (tail->pc != head->pc + head->length || tail->uop_count != 1) return NULL;
    uint64_t *number = lp_map_at(&decoder->pair_numbers, (uint64_t)first->id << 32 | second->id);
    if (!*number) {
        LP_PUSH(decoder->pairs, plan_pair(&decoder->scenario->machine, head, tail));
        *number = decoder->pairs.count;
    }
    first->pair_id = second->id;
    first->pair = decoder->pairs.items[*number - 1];
    return first->pair;
}

void lp_decoder_init(lp_decoder *decoder, const lp_scenario *scenario, const lp_code *code)
{
    *decoder = (lp_decoder){.scenario = scenario,
                            .code = code,
                            .elsewhere = lp_rules_of(scenario, false),
                            .selected = lp_rules_of(scenario, true)};
}

void lp_decoder_free(lp_decoder *decoder)
{
    for (size_t id = 0; id < decoder->sites.capacity; id++) {
        if (decoder->sites.items[id]) free(decoder->sites.items[id]->alone);
        free(decoder->sites.items[id]);
    }
    for (size_t i = 0; i < decoder->pairs.count; i++) free(decoder->pairs.items[i]);
    free(decoder->sites.items);
    free(decoder->pairs.items);
    lp_map_free(&decoder->pair_numbers);
}
