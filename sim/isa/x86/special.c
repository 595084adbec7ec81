/* The x86-64 instructions that are not a load, a computation and a store: branches, the stack,
 * gathers, hints and fences. */
#include "sim/isa/x86/crack.h"

enum { PAUSE_CYCLES = 50, STACK_SLOT_BYTES = 8 };

/* The hidden operand that names the top of the stack. */
static const ZydisDecodedOperand *stack_operand(const lp_x86_cracker *cracker)
{
    const ZydisDecodedOperand *operand =
        &cracker->operands[cracker->instruction->operand_count - 1];
    while (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) operand--;
    return operand;
}

static void step_stack(lp_decoded *out)
{
    lp_emit(out, LP_OP_INT_ALU, LP_X86_RSP, LP_X86_RSP, LP_NO_REG)->flags |= LP_UOP_STACK;
}

static void push(const lp_x86_cracker *cracker, lp_reg data)
{
    const ZydisDecodedOperand *top = stack_operand(cracker);
    lp_x86_store(cracker, top, -(top->size / 8), data);
    step_stack(cracker->out);
}

/* The register that holds the first operand's value, after loading it if need be. */
static lp_reg fetch_first_operand(const lp_x86_cracker *cracker)
{
    const ZydisDecodedOperand *operand = cracker->operands;
    if (cracker->instruction->operand_count_visible == 0) return LP_X86_OTHER_FLAGS; /* pushf */
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) return lp_x86_register(operand->reg.value);
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) return LP_NO_REG;
    lp_reg loaded = lp_decoded_temporary(cracker->out);
    lp_x86_load(cracker, operand, loaded);
    return loaded;
}

static void crack_pop(const lp_x86_cracker *cracker)
{
    const ZydisDecodedOperand *target = cracker->operands, *top = stack_operand(cracker);
    bool flags = cracker->instruction->operand_count_visible == 0;
    bool memory = !flags && target->type == ZYDIS_OPERAND_TYPE_MEMORY;
    lp_reg dest = flags    ? LP_X86_OTHER_FLAGS
                  : memory ? lp_decoded_temporary(cracker->out)
                           : lp_x86_register(target->reg.value);
    lp_uop *load = lp_x86_load(cracker, top, dest);
    if (flags) lp_uop_write(load, LP_X86_CARRY);
    if (dest != LP_X86_RSP) step_stack(cracker->out);
    /* The address of the destination sees the stack pointer after the pop. */
    if (memory)
        lp_x86_store(cracker, target, target->mem.base == ZYDIS_REGISTER_RSP ? top->size / 8 : 0,
                     dest);
}

static void crack_leave(const lp_x86_cracker *cracker)
{
    lp_emit(cracker->out, LP_OP_INT_ALU, LP_X86_RSP, LP_X86_RBP, LP_NO_REG);
    lp_x86_load(cracker, stack_operand(cracker), LP_X86_RBP);
}

static void crack_enter(const lp_x86_cracker *cracker)
{
    lp_x86_store(cracker, stack_operand(cracker), -STACK_SLOT_BYTES, LP_X86_RBP);
    lp_emit(cracker->out, LP_OP_INT_ALU, LP_X86_RBP, LP_X86_RSP, LP_NO_REG);
    lp_emit(cracker->out, LP_OP_INT_ALU, LP_X86_RSP, LP_X86_RSP, LP_NO_REG);
}

static void end_with_branch(lp_decoded *out, lp_branch_kind kind, lp_reg target)
{
    lp_uop *branch = lp_emit(out, LP_OP_BRANCH, LP_NO_REG, target, LP_NO_REG);
    if (target >= LP_FIRST_TEMPORARY) branch->flags |= LP_UOP_FUSIBLE;
    out->instruction.branch = kind;
}

static bool is_direct(const lp_x86_cracker *cracker)
{
    return cracker->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static void crack_jump(const lp_x86_cracker *cracker)
{
    end_with_branch(cracker->out, is_direct(cracker) ? LP_BRANCH_JUMP : LP_BRANCH_INDIRECT_JUMP,
                    fetch_first_operand(cracker));
}

static void crack_call(const lp_x86_cracker *cracker)
{
    lp_reg target = fetch_first_operand(cracker);
    push(cracker, LP_NO_REG);
    end_with_branch(cracker->out, is_direct(cracker) ? LP_BRANCH_CALL : LP_BRANCH_INDIRECT_CALL,
                    target);
}

static void crack_return(const lp_x86_cracker *cracker)
{
    lp_reg target = lp_decoded_temporary(cracker->out);
    lp_x86_load(cracker, stack_operand(cracker), target);
    step_stack(cracker->out);
    end_with_branch(cracker->out, LP_BRANCH_RETURN, target);
}

static void crack_conditional(const lp_x86_cracker *cracker)
{
    lp_x86_effects effects = lp_x86_find_effects(cracker);
    if (effects.dests.regs[0] == LP_X86_RCX) /* loop */
        lp_emit(cracker->out, LP_OP_INT_ALU, LP_X86_RCX, LP_X86_RCX, LP_NO_REG);
    lp_emit(cracker->out, LP_OP_BRANCH, LP_NO_REG, effects.sources.regs[0],
            effects.sources.regs[1]);
    cracker->out->instruction.branch = LP_BRANCH_CONDITIONAL;
}

static void swap_registers(const lp_x86_cracker *cracker)
{
    lp_reg first = lp_x86_register(cracker->operands[0].reg.value);
    lp_reg second = lp_x86_register(cracker->operands[1].reg.value);
    lp_reg held = lp_decoded_temporary(cracker->out);
    lp_emit_move(cracker->out, held, first);
    lp_emit_move(cracker->out, first, second)->flags |= LP_UOP_FUSIBLE;
    lp_emit_move(cracker->out, second, held);
}

static void mark_element(const lp_x86_cracker *cracker, unsigned element)
{
    cracker->accesses[cracker->out->instruction.access_count - 1].element = (int8_t)element;
}

/* The elements load side by side, and are blended into the destination as they come. */
static void crack_gather(const lp_x86_cracker *cracker)
{
    lp_decoded *out = cracker->out;
    const ZydisDecodedOperand *memory = cracker->operands;
    while (memory->type != ZYDIS_OPERAND_TYPE_MEMORY) memory++;
    const ZydisDecodedOperand *mask = memory == &cracker->operands[1] ? memory + 1 : memory - 1;
    lp_reg dest = lp_x86_register(cracker->operands[0].reg.value);
    lp_reg mask_reg = lp_x86_register(mask->reg.value);
    lp_emit(out, LP_OP_VEC_ALU, dest, dest, mask_reg);
    for (unsigned i = 0; i < cracker->operands[0].element_count; i++) {
        lp_reg element = lp_decoded_temporary(out);
        lp_x86_load(cracker, memory, element);
        mark_element(cracker, i);
        lp_emit(out, LP_OP_VEC_ALU, dest, dest, element)->flags |= LP_UOP_FUSIBLE;
    }
    lp_emit(out, LP_OP_VEC_ALU, mask_reg, LP_NO_REG, LP_NO_REG);
}

static void crack_scatter(const lp_x86_cracker *cracker)
{
    const ZydisDecodedOperand *data = &cracker->operands[2];
    for (unsigned i = 0; i < data->element_count; i++) {
        lp_x86_store(cracker, cracker->operands, 0, lp_x86_register(data->reg.value));
        mark_element(cracker, i);
    }
}

static void crack_fence(const lp_x86_cracker *cracker)
{
    lp_uop *fence = lp_emit_fence(cracker->out);
    if (cracker->instruction->mnemonic == ZYDIS_MNEMONIC_PAUSE) fence->extra_latency = PAUSE_CYCLES;
}

static void crack_prefetch(const lp_x86_cracker *cracker)
{
    lp_x86_load(cracker, cracker->operands, LP_NO_REG)->flags |= LP_UOP_PREFETCH;
}

static void crack_nop(const lp_x86_cracker *cracker)
{
    lp_decoded_add(cracker->out, LP_OP_NOP);
}

/* The pipeline drains around it, so it needs no registers. */
static void crack_system(const lp_x86_cracker *cracker)
{
    lp_decoded_add(cracker->out, LP_OP_SYSTEM);
}

static void crack_push(const lp_x86_cracker *cracker)
{
    push(cracker, fetch_first_operand(cracker));
}

typedef void crack_form(const lp_x86_cracker *cracker);

static crack_form *form_by_mnemonic(const lp_x86_cracker *cracker)
{
    switch (cracker->instruction->mnemonic) {
    case ZYDIS_MNEMONIC_JMP: return crack_jump;
    case ZYDIS_MNEMONIC_CALL: return crack_call;
    case ZYDIS_MNEMONIC_RET: return crack_return;
    case ZYDIS_MNEMONIC_LEAVE: return crack_leave;
    case ZYDIS_MNEMONIC_ENTER: return crack_enter;
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_PAUSE: return crack_fence;
    case ZYDIS_MNEMONIC_FXCH: return swap_registers;
    case ZYDIS_MNEMONIC_XCHG:
        if (cracker->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) return NULL;
        return cracker->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY ? NULL : swap_registers;
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_XEND:
    case ZYDIS_MNEMONIC_XABORT: return crack_system;
    case ZYDIS_MNEMONIC_ENDBR64:
    case ZYDIS_MNEMONIC_RDSSPD:
    case ZYDIS_MNEMONIC_RDSSPQ:
    case ZYDIS_MNEMONIC_VZEROUPPER:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_FWAIT: return crack_nop;
    default: return cracker->recipe->steps[0] == LP_OP_SYSTEM ? crack_system : NULL;
    }
}

static crack_form *form_by_category(const lp_x86_cracker *cracker)
{
    bool writes_register = cracker->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
    switch (cracker->instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR: return crack_conditional;
    case ZYDIS_CATEGORY_PUSH: return crack_push;
    case ZYDIS_CATEGORY_POP: return crack_pop;
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_MPX: return crack_nop;
    case ZYDIS_CATEGORY_PREFETCH: return writes_register ? crack_nop : crack_prefetch;
    case ZYDIS_CATEGORY_AVX2GATHER:
    case ZYDIS_CATEGORY_GATHER: return writes_register ? crack_gather : crack_nop;
    case ZYDIS_CATEGORY_SCATTER:
        return cracker->instruction->operand_count > 2 ? crack_scatter : crack_nop;
    default: return NULL;
    }
}

bool lp_x86_crack_special(const lp_x86_cracker *cracker)
{
    crack_form *form = form_by_mnemonic(cracker);
    if (!form) form = form_by_category(cracker);
    if (form) form(cracker);
    return form != NULL;
}
