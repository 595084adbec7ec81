#include "model/x86_rules.h"
#include "base/alloc.h"
#include <string.h>

bool lp_has_bytes(const lp_instruction *instruction)
{
    return instruction->length && (instruction->bytes[0] || instruction->bytes[1]);
}

static bool has_flag(const lp_op_list *list, uint32_t flag)
{
    for (const lp_op *op = list->ops; op < list->ops + list->count; op++)
        if (op->flags & flag) return true;
    return false;
}

/* A slot of an Intel core has room for three registers, or for a constant beside a base. With an
 * index, what is left is the first operand of two, so that must be a source of the same slot. */
static void unlaminate(const lp_form *form, lp_op_list *list)
{
    bool is_crowded = form->has_constant && strcmp(form->address, "d") == 0;
    for (uint32_t i = 1; i < list->count; i++) {
        const lp_op *op = &list->ops[i];
        if (!lp_op_accesses(op - 1)) continue;
        bool keeps_first = form->operand_count == 2 && form->name[0] != 'v' &&
                           !has_flag(list, LP_OPENS_STORE) &&
                           op->source_count > 1 + !!op->false_source;
        bool is_indexed_load = op[-1].flags & LP_LOADS && strchr(form->address, 'i');
        if (is_crowded || (is_indexed_load && !keeps_first))
            list->marks[i] &= (uint8_t)~LP_UOP_FUSIBLE;
    }
}

/* Rename matches a load to a store by the registers of their addresses, and hands on a general
 * register. */
static bool can_be_renamed(const lp_form *form, const lp_op_list *list)
{
    for (const lp_op *op = list->ops; op < list->ops + list->count; op++)
        if (op->access_bytes > sizeof(uint64_t) || op->flags & LP_PREFETCHES ||
            lp_reg_is_vector(op->dests[0]) || lp_reg_is_vector(op->sources[0]))
            return false;
    return !form->has_vector;
}

static bool is_renamed(lp_memory_renaming setting, const lp_form *form, const lp_op_list *list,
                       const lp_op *load)
{
    enum { WORD_BYTES = 4 };
    bool is_implicit = !*form->address, is_narrow = load->access_bytes < WORD_BYTES;
    if (!is_implicit && has_flag(list, LP_OPENS_STORE) && !lp_op_accesses(load + 1))
        return setting >= (is_narrow ? LP_RENAMES_ALL : LP_RENAMES_UPDATES);
    if (is_narrow)
        return setting == LP_RENAMES_ALL && !strstr(form->name, "movzx") &&
               !strstr(form->name, "movsx");
    return setting >= (is_implicit || form->on_stack ? LP_RENAMES_STACK : LP_RENAMES_MOVES);
}

void lp_apply_access_rules(const lp_decoding *decoding, const lp_form *form, lp_op_list *list)
{
    if (decoding->unlamination) unlaminate(form, list);
    /* A table's machine has all of a locked instruction's time in latency.atomic. */
    bool is_locked = lp_main_op(list)->op_class == LP_OP_ATOMIC;
    if (is_locked ? !decoding->forms : !decoding->memory_renaming || !can_be_renamed(form, list))
        return;
    for (lp_op *op = list->ops; op < list->ops + list->count; op++)
        if (op->flags & LP_LOADS && !is_locked
                ? is_renamed(decoding->memory_renaming, form, list, op)
                : lp_op_accesses(op))
            op->flags |= LP_RENAMED;
}

static lp_op *writer_of_vector(lp_op_list *list)
{
    for (lp_op *op = list->ops + list->count; op-- > list->ops;)
        if (op->dest_count && lp_reg_is_vector(op->dests[0])) return op;
    return NULL;
}

/* Sends the result through one more micro-op, and returns that. */
static lp_op *add_last_step(lp_op_list *list, lp_op *writer, lp_op_class op_class,
                            lp_edge_kind kind)
{
    lp_op *step = lp_op_list_splice(list, (uint32_t)(writer - list->ops) + 1, 0, 1);
    lp_op_set_class(step, op_class);
    step->kind = kind;
    step->dests[step->dest_count++] = writer->dests[0];
    writer->dests[0] = LP_LINK_REG;
    lp_op_add_source(step, LP_LINK_REG);
    *lp_marks_of(list, step) = op_class == LP_OP_SYSTEM ? 0 : LP_UOP_FUSIBLE;
    return step;
}

/* The result must be joined to the old upper half, which neither rename nor a load can do. */
static void keep_upper_half(const lp_decoding *decoding, lp_op_list *list, lp_op *writer)
{
    if (decoding->upper_halves == LP_HALVES_BLEND || !(writer->flags & LP_ISSUES) ||
        writer->flags & LP_LOADS)
        writer = add_last_step(list, writer, LP_OP_VEC_ALU, LP_EDGE_UPPER_HALVES);
    lp_op_wait_for_dest(writer, LP_EDGE_UPPER_HALVES);
}

/* Microcode runs an assist once everything older has committed, as it does a system call. */
void lp_apply_state_rules(const lp_decoding *decoding, const lp_instruction *instruction,
                          lp_op_list *list)
{
    enum { MOST_ADDED = 3 };
    lp_op *writer = writer_of_vector(list);
    if (list->count + MOST_ADDED > LP_MAX_PLAN_OPS) return;
    if (writer && instruction->flags & LP_INSTRUCTION_DENORMAL && decoding->denormals) {
        writer =
            add_last_step(list, writer, decoding->denormal_assist ? LP_OP_SYSTEM : LP_OP_VEC_ALU,
                          LP_EDGE_DENORMAL);
        writer->latency_row = LP_DENORMAL_ROW;
    }
    if (writer && instruction->flags & LP_INSTRUCTION_DIRTY_UPPER && decoding->upper_halves)
        keep_upper_half(decoding, list, writer);
    if (instruction->flags & LP_INSTRUCTION_TRANSITION && decoding->transitions) {
        lp_op *assist = lp_op_list_splice(list, 0, 0, 1);
        lp_op_set_class(assist, LP_OP_SYSTEM);
        assist->kind = LP_EDGE_UPPER_HALVES;
        assist->latency_row = LP_TRANSITION_ROW;
    }
}

/* These pairs were found by timing a Zen 5: the second changes the copy alone, at the same size. */
bool lp_fuses_with_move(const lp_instruction *move, const lp_instruction *next)
{
    static const char *const mnemonics[] = {"add_", "sub_", "and_", "or_",  "xor_", "shl_", "shr_",
                                            "sar_", "inc_", "dec_", "not_", "adc_", "sbb_"};
    if (next->access_count || next->uops->dests[0] != move->uops->dests[0]) return false;
    const lp_form first = lp_form_of(move), second = lp_form_of(next);
    if (*second.variant || strncmp(first.name + first.mnemonic_length,
                                   second.name + second.mnemonic_length, strlen("_r32")) != 0)
        return false;
    for (size_t i = 0; i < LP_COUNT_OF(mnemonics); i++)
        if (strncmp(second.name, mnemonics[i], strlen(mnemonics[i])) == 0) return true;
    return false;
}
