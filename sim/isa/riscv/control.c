#include "sim/isa/control.h"
#include "sim/isa/riscv/opcodes.h"

lp_control lp_riscv_control(uint64_t pc, const uint8_t *bytes, size_t available)
{
    lp_riscv_instruction instruction = lp_riscv_parse(lp_word_at(bytes, available));
    bool illegal = instruction.operation == LP_RISCV_ILLEGAL;
    bool direct = instruction.major == LP_RISCV_BRANCH || instruction.major == LP_RISCV_JAL;
    return (lp_control){.length = instruction.length,
                        .branch = instruction.branch,
                        .padding = instruction.word == LP_RISCV_NOP || illegal,
                        .traps = illegal || instruction.operation == LP_RISCV_DO_EBREAK,
                        .target = direct ? pc + (uint64_t)instruction.immediate : 0};
}
