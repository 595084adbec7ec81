#include "sim/isa/x86/decode.h"
#include "sim/isa/x86/crack.h"

static void write_text(const lp_x86_cracker *cracker)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    formatter.hex_uppercase = ZYAN_FALSE;
    formatter.addr_padding_absolute = formatter.disp_padding = formatter.imm_padding =
        ZYDIS_PADDING_DISABLED;
    lp_decoded *out = cracker->out;
    ZydisFormatterFormatInstruction(&formatter, cracker->instruction, cracker->operands,
                                    cracker->instruction->operand_count_visible, out->text,
                                    sizeof out->text, out->instruction.pc, NULL);
}

enum { CONDITION_COUNT = 16, NO_CONDITION = CONDITION_COUNT };
/* Sets of conditions, a bit for each by its number in the opcode. */
enum {
    ON_CARRY = 0x00cc,        /* b, ae, be, a */
    ON_ZERO_OR_LESS = 0xf030, /* e, ne, l, ge, le, g */
    ON_ANYTHING = 0xffff
};

static unsigned condition_of_branch(const uint8_t *bytes, size_t available)
{
    if (available >= 2 && (bytes[0] & 0xf0) == 0x70) return bytes[0] % CONDITION_COUNT;
    if (available >= 2 && bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80)
        return bytes[1] % CONDITION_COUNT;
    return NO_CONDITION;
}

/* The pairs of Intel's optimization manual, under "Macro-Fusion". */
static unsigned fusible_conditions(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND: return ON_ANYTHING;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB: return ON_CARRY | ON_ZERO_OR_LESS;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC: return ON_ZERO_OR_LESS;
    default: return 0;
    }
}

static bool fuses_with(const lp_x86_cracker *cracker, const uint8_t *next, size_t available)
{
    const ZydisDecodedInstruction *first = cracker->instruction;
    if (!(fusible_conditions(first->mnemonic) >> condition_of_branch(next, available) & 1))
        return false;
    const lp_instruction *cracked = &cracker->out->instruction;
    const lp_uop *last = &cracked->uops[cracked->uop_count - 1];
    if (last->op_class != LP_OP_INT_ALU || (last->flags & LP_UOP_ZEROING)) return false;
    /* A slot has no room for a branch offset beside both an address and a constant. */
    bool needs_constant = first->raw.imm[0].size || (first->attributes & ZYDIS_ATTRIB_IS_RELATIVE);
    return cracked->access_count == 0 || !needs_constant;
}

void lp_x86_decode(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands,
                   uint64_t pc, const uint8_t *bytes, size_t available, lp_x86_decoded *out)
{
    lp_x86_cracker cracker = {instruction, operands, lp_x86_recipe(instruction), &out->head,
                              out->accesses};
    lp_decoded_start(&out->head, pc, bytes, instruction->length);
    out->piece_bytes = 0;
    write_text(&cracker);
    if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
        lp_x86_crack_string(&cracker, out);
    else if (!lp_x86_crack_special(&cracker))
        lp_x86_crack_computation(&cracker);

    lp_instruction *head = &out->head.instruction;
    if (head->branch != LP_NOT_A_BRANCH && instruction->raw.imm[0].is_relative)
        head->direct_target = pc + head->length + (uint64_t)instruction->raw.imm[0].value.s;
    if (available > head->length &&
        fuses_with(&cracker, bytes + head->length, available - head->length))
        head->flags |= LP_INSTRUCTION_FUSES_WITH_NEXT;
}

bool lp_x86_decode_bytes(uint64_t pc, const uint8_t *bytes, size_t available, lp_x86_decoded *out)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, &instruction, operands)))
        return false;
    lp_x86_decode(&instruction, operands, pc, bytes, available, out);
    return true;
}
