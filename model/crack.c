#include "model/crack.h"
#include "base/alloc.h"
#include "model/coarse.h"
#include "model/form_timing.h"
#include "model/marked.h"
#include "model/x86_rules.h"
#include <assert.h>

/* Adds a micro-op's class and registers to an empty one, or to the one that it merges with. */
static bool absorb(lp_op *op, const lp_uop *uop, bool resolves)
{
    /* A branch has to issue, whatever a trace says of its class. */
    lp_op_set_class(op, resolves && uop->op_class == LP_OP_NOP ? LP_OP_BRANCH : uop->op_class);
    op->extra_latency = uop->extra_latency;
    /* A slower divide, such as a square root, spends its extra cycles in the divider. */
    op->extra_interval = (int8_t)LP_MIN(uop->extra_latency, INT8_MAX);
    op->access_bytes = uop->access_bytes;
    op->flags |= (resolves ? LP_RESOLVES : 0) |
                 (op->flags & LP_LOADS && uop->flags & LP_UOP_PREFETCH ? LP_PREFETCHES : 0);
    bool fits = true;
    for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
        if (!lp_holds_register(op->dests, op->dest_count, uop->sources[i]))
            fits &=
                lp_add_register(op->sources, &op->source_count, LP_MAX_OP_SOURCES, uop->sources[i]);
    for (unsigned i = 0; i < LP_MAX_DESTS; i++)
        fits &= lp_add_register(op->dests, &op->dest_count, LP_MAX_OP_DESTS, uop->dests[i]);
    return fits;
}

static void eliminate(const lp_decoding *decoding, const lp_uop *uop, lp_op *op)
{
    bool copies = decoding->move_elimination && uop->flags & LP_UOP_ELIMINABLE &&
                  !(decoding->keeps_int_moves && uop->op_class == LP_OP_INT_ALU);
    bool zeroes = decoding->zeroing_idioms && uop->flags & LP_UOP_ZEROING;
    if (lp_uop_accesses_memory(uop) || op->flags & LP_RESOLVES || !(copies || zeroes)) return;
    op->flags = (op->flags & ~(uint32_t)LP_ISSUES) | (copies ? LP_COPIES : 0);
}

static void apply_machine(const lp_decoding *decoding, const lp_form_table *table,
                          const lp_instruction *instruction, lp_op_list *list)
{
    if (lp_is_pseudo_instruction(instruction)) return;
    bool is_x86 = decoding->forms || decoding->memory_renaming || decoding->unlamination;
    if (is_x86 || *decoding->form_keys->pattern) {
        lp_form form = lp_form_of(instruction);
        if (is_x86 && lp_has_bytes(instruction)) {
            lp_apply_form_table(decoding, table, &form, list);
            lp_apply_access_rules(decoding, &form, list);
        }
        lp_apply_form_keys(decoding, &form, list);
    }
    lp_apply_state_rules(decoding, instruction, list);
}

void lp_list_ops(const lp_decoding *decoding, const lp_form_table *table, const lp_code *code,
                 uint32_t id, lp_op_list *out)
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
    if (instruction->marks & LP_MARK_REPLACES) {
        lp_merge_into_replacement(out);
    } else {
        apply_machine(decoding, table, instruction, out);
        lp_coarsen(decoding, instruction, out);
    }
    out->ops->flags |= LP_OPENS_FLOW;
    assert(out->count >= 1 && out->count <= LP_MAX_PLAN_OPS);
}

bool lp_fuse(const lp_code *code, uint32_t second, lp_op_list *list)
{
    lp_op *op = &list->ops[list->count - 1];
    const lp_instruction *head = lp_code_at(code, op->instruction),
                         *tail = lp_code_at(code, second);
    if (tail->pc != head->pc + head->length || tail->uop_count != 1 ||
        tail->marks & (LP_MARK_FUSES | LP_MARK_REPLACES) ||
        op->flags & (LP_LOADS | LP_CLOSES_STORE))
        return false;
    if (lp_is_int_move(head) && !(head->flags & LP_INSTRUCTION_FUSES_WITH_NEXT) &&
        !lp_fuses_with_move(head, tail))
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
        bool serializes = op->op_class == LP_OP_SYSTEM || op->op_class == LP_OP_KERNEL_CALL;
        slot->flags |= LP_OPENS_SLOT | (serializes ? LP_SERIALIZES : 0);
        if (decoding->grain == LP_WHOLE_INSTRUCTIONS) {
            list->marks[i] &= (uint8_t) ~(LP_UOP_WRITES_INT | LP_UOP_WRITES_FP);
            for (unsigned results = lp_result_count(op); results--;
                 slot->takes |= 1U << LP_RESOURCE_INT_REGS)
                slot->more_registers += slot->takes >> LP_RESOURCE_INT_REGS & 1;
        }
        slot->takes |= resources_of(op, list->marks[i]);
        slot->slot_issues += !!(op->flags & LP_ISSUES);
        op->flags |= LP_CLOSES_SLOT;
        for (unsigned d = op->dest_count; d < LP_MAX_OP_DESTS; d++) op->dests[d] = LP_UNREAD_REG;
    }
}
