/* sim/isa/riscv/opcodes.h: the encodings of RV64GC, Zba, Zbb, Zbs and Zicond, after the listings in
 * the RISC-V unprivileged specification. */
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
enum { LP_RISCV_CSR_FFLAGS = 1, LP_RISCV_CSR_FRM, LP_RISCV_CSR_FCSR };

/* What an instruction does. One with an immediate shares that of its form with two registers. */
/* clang-format off */
typedef enum {
    LP_RISCV_REFUSED, /* Of an extension that cannot be run, or no instruction at all. */
    LP_RISCV_ILLEGAL, /* Defined to be so. */

    /* Integer results. */
    LP_RISCV_DO_ADD, LP_RISCV_DO_SUB, LP_RISCV_DO_SLT, LP_RISCV_DO_SLTU, LP_RISCV_DO_XOR,
    LP_RISCV_DO_OR, LP_RISCV_DO_AND, LP_RISCV_DO_SLL, LP_RISCV_DO_SRL, LP_RISCV_DO_SRA,
    LP_RISCV_DO_ADDW, LP_RISCV_DO_SUBW, LP_RISCV_DO_SLLW, LP_RISCV_DO_SRLW, LP_RISCV_DO_SRAW,
    LP_RISCV_DO_LUI, LP_RISCV_DO_AUIPC,
    LP_RISCV_DO_MUL, LP_RISCV_DO_MULH, LP_RISCV_DO_MULHSU, LP_RISCV_DO_MULHU, LP_RISCV_DO_MULW,
    LP_RISCV_DO_DIV, LP_RISCV_DO_DIVU, LP_RISCV_DO_REM, LP_RISCV_DO_REMU, LP_RISCV_DO_DIVW,
    LP_RISCV_DO_DIVUW, LP_RISCV_DO_REMW, LP_RISCV_DO_REMUW,
    LP_RISCV_DO_SH1ADD, LP_RISCV_DO_SH2ADD, LP_RISCV_DO_SH3ADD, LP_RISCV_DO_ADD_UW,
    LP_RISCV_DO_SH1ADD_UW, LP_RISCV_DO_SH2ADD_UW, LP_RISCV_DO_SH3ADD_UW, LP_RISCV_DO_SLL_UW,
    LP_RISCV_DO_ANDN, LP_RISCV_DO_ORN, LP_RISCV_DO_XNOR, LP_RISCV_DO_MIN, LP_RISCV_DO_MINU,
    LP_RISCV_DO_MAX, LP_RISCV_DO_MAXU, LP_RISCV_DO_CLZ, LP_RISCV_DO_CTZ, LP_RISCV_DO_CPOP,
    LP_RISCV_DO_CLZW, LP_RISCV_DO_CTZW, LP_RISCV_DO_CPOPW, LP_RISCV_DO_SEXT_B, LP_RISCV_DO_SEXT_H,
    LP_RISCV_DO_ZEXT_H, LP_RISCV_DO_ORC_B, LP_RISCV_DO_REV8, LP_RISCV_DO_ROL, LP_RISCV_DO_ROR,
    LP_RISCV_DO_ROLW, LP_RISCV_DO_RORW,
    LP_RISCV_DO_BCLR, LP_RISCV_DO_BEXT, LP_RISCV_DO_BINV, LP_RISCV_DO_BSET, LP_RISCV_DO_CZERO_EQZ,
    LP_RISCV_DO_CZERO_NEZ,

    /* Memory. */
    LP_RISCV_DO_LB, LP_RISCV_DO_LH, LP_RISCV_DO_LW, LP_RISCV_DO_LD, LP_RISCV_DO_LBU,
    LP_RISCV_DO_LHU, LP_RISCV_DO_LWU, LP_RISCV_DO_FLW, LP_RISCV_DO_FLD, LP_RISCV_DO_SB,
    LP_RISCV_DO_SH, LP_RISCV_DO_SW, LP_RISCV_DO_SD, LP_RISCV_DO_FSW, LP_RISCV_DO_FSD,
    LP_RISCV_DO_LR, LP_RISCV_DO_SC, LP_RISCV_DO_AMOADD, LP_RISCV_DO_AMOSWAP, LP_RISCV_DO_AMOXOR,
    LP_RISCV_DO_AMOOR, LP_RISCV_DO_AMOAND, LP_RISCV_DO_AMOMIN, LP_RISCV_DO_AMOMAX,
    LP_RISCV_DO_AMOMINU, LP_RISCV_DO_AMOMAXU, LP_RISCV_DO_FENCE,

    /* Control. */
    LP_RISCV_DO_BEQ, LP_RISCV_DO_BNE, LP_RISCV_DO_BLT, LP_RISCV_DO_BGE, LP_RISCV_DO_BLTU,
    LP_RISCV_DO_BGEU, LP_RISCV_DO_JAL, LP_RISCV_DO_JALR, LP_RISCV_DO_ECALL, LP_RISCV_DO_EBREAK,
    LP_RISCV_DO_PAUSE, LP_RISCV_DO_COUNTER,

    /* Floating point, and its three CSRs. */
    LP_RISCV_DO_FADD, LP_RISCV_DO_FSUB, LP_RISCV_DO_FMUL, LP_RISCV_DO_FDIV, LP_RISCV_DO_FSQRT,
    LP_RISCV_DO_FMADD, LP_RISCV_DO_FMSUB, LP_RISCV_DO_FNMSUB, LP_RISCV_DO_FNMADD,
    LP_RISCV_DO_FCVT_FORMAT, LP_RISCV_DO_FCVT_TO_INT, LP_RISCV_DO_FCVT_FROM_INT, LP_RISCV_DO_FSGNJ,
    LP_RISCV_DO_FSGNJN, LP_RISCV_DO_FSGNJX, LP_RISCV_DO_FMIN, LP_RISCV_DO_FMAX, LP_RISCV_DO_FLE,
    LP_RISCV_DO_FLT, LP_RISCV_DO_FEQ, LP_RISCV_DO_FCLASS, LP_RISCV_DO_FMV_TO_INT,
    LP_RISCV_DO_FMV_FROM_INT, LP_RISCV_DO_CSR,
} lp_riscv_operation;
/* clang-format on */

typedef struct {
    const char *name; /* A `#` stands for the letter of the operand's size or format. */
    uint32_t match, mask;
    /* d, s, t: the integer registers rd, rs1, rs2. D, S, T, R: floating-point rd, rs1, rs2, rs3.
     * i: the immediate. p: a target. h: a shift amount. c: a CSR. z: rs1 as a number. */
    const char *operands;
    uint8_t operation, op_class;
} lp_riscv_opcode;

/* One instruction, taken apart. */
typedef struct {
    const lp_riscv_opcode *opcode; /* NULL when it is not known. */
    uint32_t word;                 /* A compressed instruction is given as its long form. */
    uint8_t length, major, rd, rs1, rs2;
    uint8_t operation; /* lp_riscv_operation */
    uint8_t branch;    /* lp_branch_kind */
    int32_t immediate;
} lp_riscv_instruction;

lp_riscv_instruction lp_riscv_parse(uint32_t word);
/* The long form of a compressed instruction, or 0. */
uint32_t lp_riscv_expand(uint16_t half);

static inline unsigned lp_riscv_access_bytes(const lp_riscv_instruction *instruction)
{
    return 1U << lp_field(instruction->word, 13, 12);
}
#endif
