/* The string instructions. With `rep`, a head pays the microcode's start-up, and a piece follows
 * for each part of the string, so that the cost grows with its length. */
#include "sim/isa/x86/crack.h"

enum {
    START_UP_CYCLES = 10,
    FAST_STRING_BYTES = 32 /* `rep movs` and `rep stos` work a vector at a time. */
};

static bool compares(const lp_x86_cracker *cracker)
{
    return cracker->instruction->cpu_flags->modified & ZYDIS_CPUFLAG_ZF;
}

/* The loads, store and comparison of one element. Returns its size. */
static unsigned crack_element(const lp_x86_cracker *cracker)
{
    const ZydisDecodedOperand *stored = NULL;
    lp_regs values = {0};
    bool to_accumulator =
        cracker->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER && !compares(cracker); /* lods */
    for (const ZydisDecodedOperand *operand = cracker->operands; operand < cracker->operands + 2;
         operand++) {
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) {
            lp_regs_add(&values, LP_X86_RAX);
        } else if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
            stored = operand;
        } else {
            lp_reg value = to_accumulator ? LP_X86_RAX : lp_decoded_temporary(cracker->out);
            lp_x86_load(cracker, operand, value);
            lp_regs_add(&values, value);
        }
    }
    if (stored) lp_x86_store(cracker, stored, 0, values.regs[0]);
    if (compares(cracker))
        lp_uop_write(
            lp_emit(cracker->out, LP_OP_INT_ALU, LP_X86_CARRY, values.regs[0], values.regs[1]),
            LP_X86_OTHER_FLAGS);
    return cracker->operands[0].size / 8;
}

/* Adds a step of each pointer, after `after`. */
static void step_pointers(const lp_x86_cracker *cracker, lp_reg after)
{
    for (unsigned i = 0; i < 2; i++) {
        if (cracker->operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
        lp_reg pointer = lp_x86_register(cracker->operands[i].mem.base);
        lp_emit(cracker->out, LP_OP_INT_ALU, pointer, pointer, after);
    }
}

static void crack_piece(lp_x86_cracker cracker, lp_x86_decoded *decoded)
{
    const lp_instruction *head = &decoded->head.instruction;
    lp_decoded *piece = cracker.out = &decoded->piece;
    lp_decoded_start(piece, head->pc, head->bytes, head->length);
    piece->instruction.text = head->text;
    piece->instruction.flags = LP_INSTRUCTION_CONTINUATION;
    decoded->piece_bytes = crack_element(&cracker);
    if (cracker.operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
        cracker.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) {
        decoded->piece_bytes = FAST_STRING_BYTES;
        for (unsigned i = 0; i < piece->instruction.uop_count; i++)
            if (lp_uop_accesses_memory(&piece->uops[i]))
                piece->uops[i].access_bytes = FAST_STRING_BYTES;
    } else {
        /* The others count their way, one element at a time. */
        lp_emit(piece, LP_OP_INT_ALU, LP_X86_RCX, LP_X86_RCX, LP_NO_REG)->extra_latency = 1;
    }
}

void lp_x86_crack_string(const lp_x86_cracker *cracker, lp_x86_decoded *decoded)
{
    if (!(cracker->instruction->attributes &
          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))) {
        crack_element(cracker);
        step_pointers(cracker, LP_NO_REG);
        return;
    }
    lp_emit(cracker->out, LP_OP_INT_ALU, LP_X86_RCX, LP_X86_RCX, LP_NO_REG)->extra_latency =
        START_UP_CYCLES;
    step_pointers(cracker, LP_X86_RCX);
    crack_piece(*cracker, decoded);
}
