#include "sim/isa/control.h"
#include <Zydis/Zydis.h>

static lp_branch_kind branch_kind(const ZydisDecodedInstruction *instruction)
{
    bool direct = instruction->raw.imm[0].is_relative;
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR: return direct ? LP_BRANCH_CONDITIONAL : LP_NOT_A_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR: return direct ? LP_BRANCH_JUMP : LP_BRANCH_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL: return direct ? LP_BRANCH_CALL : LP_BRANCH_INDIRECT_CALL;
    case ZYDIS_CATEGORY_RET: return LP_BRANCH_RETURN;
    default: return LP_NOT_A_BRANCH;
    }
}

lp_control lp_x86_control(uint64_t pc, const uint8_t *bytes, size_t available)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, available, &instruction)))
        return (lp_control){.length = 1, .traps = true};

    ZydisMnemonic mnemonic = instruction.mnemonic;
    lp_control control = {
        .length = instruction.length,
        .branch = branch_kind(&instruction),
        .padding = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3,
        .traps = mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_HLT};
    uint64_t next = pc + instruction.length, displacement = (uint64_t)instruction.raw.disp.value;
    if (instruction.raw.imm[0].is_relative)
        control.target = next + (uint64_t)instruction.raw.imm[0].value.s;
    else if (mnemonic == ZYDIS_MNEMONIC_LEA && (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE))
        control.constant = next + displacement;
    else if (control.branch == LP_BRANCH_INDIRECT_JUMP &&
             (instruction.attributes & ZYDIS_ATTRIB_HAS_SIB))
        control.constant = displacement;
    return control;
}
