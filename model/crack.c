#include "model/crack.h"
#include "base/alloc.h"
#include "model/form.h"
#include <assert.h>
#include <string.h>

static lp_edge_kind latency_kind(lp_op_class op_class)
{
    switch (op_class) {
    case LP_OP_INT_MUL: return LP_EDGE_INT_MUL;
    case LP_OP_INT_DIV: return LP_EDGE_INT_DIV;
    case LP_OP_FP_DIV: return LP_EDGE_FP_DIV;
    case LP_OP_LOAD: return LP_EDGE_L1D;
    case LP_OP_BLOCK_READ: return LP_EDGE_BLOCK_READ;
    case LP_OP_BLOCK_MOV: return LP_EDGE_BLOCK_MOV;
    case LP_OP_BLOCK_NULL: return LP_EDGE_BLOCK_NULL;
    case LP_OP_ATOMIC:
    case LP_OP_SYSTEM: return LP_EDGE_SERIALIZE;
    default:
        return op_class >= LP_OP_FP_ADD && op_class <= LP_OP_TRANSFER ? LP_EDGE_FP
                                                                      : LP_EDGE_INT_ALU;
    }
}

static void set_class(lp_op *op, lp_op_class op_class)
{
    op->op_class = op->latency_row = op->port_row = op_class;
    op->kind = latency_kind(op_class);
    op->divider = op_class == LP_OP_FP_DIV ? LP_FP_DIVIDER : LP_INT_DIVIDER;
    op->flags &= ~(uint32_t)(LP_ISSUES | LP_COPIES | LP_DIVIDES);
    op->flags |= op_class == LP_OP_INT_DIV || op_class == LP_OP_FP_DIV ? LP_DIVIDES : 0;
    op->flags |= (op_class != LP_OP_NOP ? LP_ISSUES : 0) | (op_class == LP_OP_LOAD ? LP_LOADS : 0) |
                 (op_class == LP_OP_STORE ? LP_OPENS_STORE | LP_CLOSES_STORE : 0);
}

static bool holds(const lp_reg *registers, unsigned count, lp_reg wanted)
{
    for (unsigned i = 0; i < count; i++)
        if (registers[i] == wanted) return true;
    return false;
}

/* False if there is no room for it. */
static bool add_register(lp_reg *registers, uint8_t *count, unsigned room, lp_reg added)
{
    if (added == LP_NO_REG || holds(registers, *count, added)) return true;
    if (*count == room) return false;
    registers[(*count)++] = added;
    return true;
}

/* Adds a micro-op's class and registers to an empty one, or to the one that it merges with. */
static bool absorb(lp_op *op, const lp_uop *uop, bool resolves)
{
    /* A branch has to issue, whatever a trace says of its class. */
    set_class(op, resolves && uop->op_class == LP_OP_NOP ? LP_OP_BRANCH : uop->op_class);
    op->extra_latency = uop->extra_latency;
    op->access_bytes = uop->access_bytes;
    op->flags |= (resolves ? LP_RESOLVES : 0) |
                 (op->flags & LP_LOADS && uop->flags & LP_UOP_PREFETCH ? LP_PREFETCHES : 0);
    bool fits = true;
    for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
        if (!holds(op->dests, op->dest_count, uop->sources[i]))
            fits &=
                add_register(op->sources, &op->source_count, LP_MAX_OP_SOURCES, uop->sources[i]);
    for (unsigned i = 0; i < LP_MAX_DESTS; i++)
        fits &= add_register(op->dests, &op->dest_count, LP_MAX_OP_DESTS, uop->dests[i]);
    return fits;
}

static void eliminate(const lp_decoding *decoding, const lp_uop *uop, lp_op *op)
{
    bool copies = decoding->move_elimination && uop->flags & LP_UOP_ELIMINABLE;
    bool zeroes = decoding->zeroing_idioms && uop->flags & LP_UOP_ZEROING;
    if (lp_uop_accesses_memory(uop) || op->flags & LP_RESOLVES || !(copies || zeroes)) return;
    op->flags = (op->flags & ~(uint32_t)LP_ISSUES) | (copies ? LP_COPIES : 0);
}

/* The micro-op that does the instruction's own work: the last that is no more than a step of it,
 * such as a transfer between register files, only if there is no other. */
static lp_op *main_op(lp_op_list *list)
{
    lp_op *found = list->ops;
    int best = -1;
    for (lp_op *op = list->ops; op < list->ops + list->count; op++) {
        bool accesses = op->flags & (LP_LOADS | LP_OPENS_STORE | LP_CLOSES_STORE);
        bool helps = op->op_class == LP_OP_TRANSFER || op->op_class == LP_OP_INT_ALU ||
                     op->op_class == LP_OP_VEC_ALU;
        int rank = !(op->flags & LP_ISSUES) ? 0 : accesses ? 1 : helps ? 2 : 3;
        if (rank >= best) found = op, best = rank;
    }
    return found;
}

/* Copies of the main micro-op go before it. They take its ports, and write nothing. */
static void multiply_op(lp_op_list *list, lp_op *main, uint32_t copies)
{
    size_t at = (size_t)(main - list->ops), rest = list->count - at;
    if (main->flags & (LP_LOADS | LP_OPENS_STORE | LP_CLOSES_STORE)) return;
    memmove(main + copies, main, rest * sizeof *main);
    memmove(list->marks + at + copies, list->marks + at, rest);
    list->count += copies;
    for (uint32_t i = 0; i < copies; i++) {
        main[i] = main[copies];
        main[i].flags &= LP_ISSUES;
        main[i].dest_count = 0;
        list->marks[at + i] = i ? 0 : list->marks[at + copies] & LP_UOP_FUSIBLE;
    }
    if (copies) list->marks[at + copies] &= (uint8_t)~LP_UOP_FUSIBLE;
}

static void apply_form_keys(const lp_decoding *decoding, const lp_instruction *instruction,
                            lp_op_list *list)
{
    if (!*decoding->form_keys->pattern) return;
    lp_form form = lp_form_of(instruction);
    lp_op *main = main_op(list);
    uint32_t uops = 1;
    for (unsigned i = 0; i < LP_MAX_FORM_KEYS; i++) {
        const lp_form_key *key = &decoding->form_keys[i];
        if (!*key->pattern || !lp_form_matches(&form, key->pattern)) continue;
        if (main->op_class != LP_OP_NOP)
            main->flags = (main->flags | LP_ISSUES) & ~(uint32_t)LP_COPIES;
        if (key->field == LP_FORM_PORTS) main->port_row = LP_OP_CLASS_COUNT + i;
        if (key->field == LP_FORM_UOPS) uops = key->value;
        if (key->field != LP_FORM_LATENCY) continue;
        main->latency_row = LP_OP_CLASS_COUNT + i;
        main->extra_latency = 0;
    }
    multiply_op(list, main, uops - 1);
}

void lp_list_ops(const lp_decoding *decoding, const lp_code *code, uint32_t id, lp_op_list *out)
{
    const lp_instruction *instruction = lp_code_at(code, id);
    uint8_t accesses = 0;
    out->count = 0;
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        lp_uop uop = decoding->cracking ? instruction->uops[i] : lp_uncracked_uop(instruction, i);
        bool is_last = i + 1 == instruction->uop_count;
        bool is_step = uop.flags & LP_UOP_STACK && !lp_uop_accesses_memory(&uop) &&
                       uop.op_class != LP_OP_STORE_DATA;
        if (decoding->stack_engine && is_step && !(is_last && (!out->count || instruction->branch)))
            continue;
        lp_op *op = &out->ops[out->count];
        *op = (lp_op){.instruction = id, .access = accesses};
        absorb(op, &uop, is_last && instruction->branch);
        eliminate(decoding, &uop, op);
        if (uop.op_class == LP_OP_STORE_DATA && out->count && op[-1].flags & LP_OPENS_STORE) {
            op[-1].flags &= ~(uint32_t)LP_CLOSES_STORE;
            op->flags |= LP_CLOSES_STORE;
            op->access = op[-1].access;
            op->access_bytes = op[-1].access_bytes;
        }
        accesses += lp_uop_accesses_memory(&uop);
        out->marks[out->count++] = uop.flags;
    }
    apply_form_keys(decoding, instruction, out);
    out->ops->flags |= LP_OPENS_FLOW;
    assert(out->count >= 1 && out->count <= LP_MAX_PLAN_OPS);
}

bool lp_fuse(const lp_code *code, uint32_t second, lp_op_list *list)
{
    lp_op *op = &list->ops[list->count - 1];
    const lp_instruction *head = lp_code_at(code, op->instruction),
                         *tail = lp_code_at(code, second);
    if (tail->pc != head->pc + head->length || tail->uop_count != 1 ||
        op->flags & (LP_LOADS | LP_CLOSES_STORE))
        return false;
    op->flags |= LP_FUSED;
    op->fused_class = op->op_class;
    op->instruction = second;
    op->access = head->access_count;
    list->marks[list->count - 1] |= tail->uops->flags & (LP_UOP_WRITES_INT | LP_UOP_WRITES_FP);
    return absorb(op, tail->uops, tail->branch);
}

static uint32_t resources_of(const lp_op *op, uint8_t marks)
{
    uint64_t is = LP_BY_EVERY_SLOT;
    if (op->flags & LP_ISSUES)
        is |= UINT64_C(1) << op->op_class | (marks & LP_UOP_WRITES_INT ? LP_BY_INT_RESULT : 0) |
              (marks & LP_UOP_WRITES_FP ? LP_BY_FP_RESULT : 0);
    uint32_t takes = 0;
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++)
        takes |= (uint32_t)((lp_resources[id].takers & is) != 0) << id;
    return takes;
}

void lp_fill_slots(const lp_decoding *decoding, lp_op_list *list)
{
    lp_op *slot = NULL;
    for (uint32_t i = 0; i < list->count; i++) {
        lp_op *op = &list->ops[i];
        bool shares = decoding->micro_fusion && list->marks[i] & LP_UOP_FUSIBLE && i &&
                      slot == op - 1 && !(slot->flags & op->flags & (LP_LOADS | LP_OPENS_STORE));
        if (shares)
            slot->flags &= ~(uint32_t)LP_CLOSES_SLOT;
        else
            slot = op;
        slot->flags |= LP_OPENS_SLOT | (op->op_class == LP_OP_SYSTEM ? LP_SERIALIZES : 0);
        slot->takes |= resources_of(op, list->marks[i]);
        slot->slot_issues += !!(op->flags & LP_ISSUES);
        op->flags |= LP_CLOSES_SLOT;
        for (unsigned d = op->dest_count; d < LP_MAX_OP_DESTS; d++) op->dests[d] = LP_UNREAD_REG;
    }
}
