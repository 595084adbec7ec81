/* sim/isa/riscv/opcodes.h: the encodings of RV64GC, after the listings in the RISC-V unprivileged
 * specification. */
#ifndef LP_SIM_ISA_RISCV_OPCODES_H
#define LP_SIM_ISA_RISCV_OPCODES_H
#include "mfir/schema/instruction.h"
#include "sim/isa/fields.h"

/* The major opcodes, in bits 6 to 0. */
enum {
    LP_RISCV_LOAD = 0x03,
    LP_RISCV_LOAD_FP = 0x07,
    LP_RISCV_MISC_MEM = 0x0f,
    LP_RISCV_OP_IMM = 0x13,
    LP_RISCV_AUIPC = 0x17,
    LP_RISCV_OP_IMM_32 = 0x1b,
    LP_RISCV_STORE = 0x23,
    LP_RISCV_STORE_FP = 0x27,
    LP_RISCV_AMO = 0x2f,
    LP_RISCV_OP = 0x33,
    LP_RISCV_LUI = 0x37,
    LP_RISCV_OP_32 = 0x3b,
    LP_RISCV_OP_FP = 0x53,
    LP_RISCV_OP_V = 0x57,
    LP_RISCV_BRANCH = 0x63,
    LP_RISCV_JALR = 0x67,
    LP_RISCV_JAL = 0x6f,
    LP_RISCV_SYSTEM = 0x73
};

enum { LP_RISCV_ECALL = 0x00000073, LP_RISCV_EBREAK = 0x00100073, LP_RISCV_NOP = 0x00000013 };
enum { LP_RISCV_LR = 2, LP_RISCV_SC = 3 }; /* In the top five bits of an atomic instruction. */

typedef struct {
    const char *name; /* A `#` stands for the letter of the operand's size or format. */
    uint32_t match, mask;
    /* d, s, t: the integer registers rd, rs1, rs2. D, S, T, R: floating-point rd, rs1, rs2, rs3.
     * i: the immediate. p: a target. h: a shift amount. c: a CSR. z: rs1 as a number. */
    const char *operands;
    uint8_t op_class;
} lp_riscv_opcode;

/* One instruction, taken apart. */
typedef struct {
    const lp_riscv_opcode *opcode; /* NULL when it is none of RV64GC. */
    uint32_t word;                 /* A compressed instruction is given as its long form. */
    uint8_t length, major, rd, rs1, rs2;
    uint8_t branch; /* lp_branch_kind */
    int32_t immediate;
} lp_riscv_instruction;

lp_riscv_instruction lp_riscv_parse(uint32_t word);
int32_t lp_riscv_immediate(uint32_t long_form);
/* The long form of a compressed instruction, or 0. */
uint32_t lp_riscv_expand(uint16_t half);

static inline unsigned lp_riscv_access_bytes(const lp_riscv_instruction *instruction)
{
    return 1U << lp_field(instruction->word, 13, 12);
}
#endif
