#include "sim/isa/riscv/opcodes.h"
#include "base/alloc.h"
#include "sim/isa/riscv/decode.h"

/* Each gives a match and a mask. */
#define MAJOR(major) LP_RISCV_##major, 0x7f
#define FUNCT3(major, funct3) LP_RISCV_##major | (funct3) << 12, 0x707f
#define FUNCT7(major, funct3, funct7) LP_RISCV_##major | (funct3) << 12 | (funct7) << 25, 0xfe00707f
#define FUNCT6(major, funct3, funct6) LP_RISCV_##major | (funct3) << 12 | (funct6) << 26, 0xfc00707f
#define FUNCT12(major, funct3, funct12) \
    LP_RISCV_##major | (funct3) << 12 | (funct12) << 20, 0xfff0707f
#define ATOMIC(funct5) LP_RISCV_AMO | 2 << 12 | (uint32_t)(funct5) << 27, 0xf800607f
#define FUSED(major) major, 0x0400007f
/* These leave the choice of single or double precision free. */
#define FP(funct5) LP_RISCV_OP_FP | (uint32_t)(funct5) << 27, 0xfc00007f
#define FP3(funct5, funct3) LP_RISCV_OP_FP | (funct3) << 12 | (uint32_t)(funct5) << 27, 0xfc00707f
#define FP2(funct5, rs2) LP_RISCV_OP_FP | (rs2) << 20 | (uint32_t)(funct5) << 27, 0xfdf0007f

#define DO(operation, op_class) LP_RISCV_DO_##operation, LP_OP_##op_class

static const lp_riscv_opcode opcodes[] = {
    {"addi", FUNCT3(OP_IMM, 0), "d, s, i", DO(ADD, INT_ALU)},
    {"slti", FUNCT3(OP_IMM, 2), "d, s, i", DO(SLT, INT_ALU)},
    {"sltiu", FUNCT3(OP_IMM, 3), "d, s, i", DO(SLTU, INT_ALU)},
    {"xori", FUNCT3(OP_IMM, 4), "d, s, i", DO(XOR, INT_ALU)},
    {"ori", FUNCT3(OP_IMM, 6), "d, s, i", DO(OR, INT_ALU)},
    {"andi", FUNCT3(OP_IMM, 7), "d, s, i", DO(AND, INT_ALU)},
    {"addiw", FUNCT3(OP_IMM_32, 0), "d, s, i", DO(ADDW, INT_ALU)},
    {"lui", MAJOR(LUI), "d, i", DO(LUI, INT_ALU)},
    {"auipc", MAJOR(AUIPC), "d, i", DO(AUIPC, INT_ALU)},
    {"slli", FUNCT6(OP_IMM, 1, 0), "d, s, h", DO(SLL, INT_SHIFT)},
    {"srli", FUNCT6(OP_IMM, 5, 0), "d, s, h", DO(SRL, INT_SHIFT)},
    {"srai", FUNCT6(OP_IMM, 5, 0x10), "d, s, h", DO(SRA, INT_SHIFT)},
    {"slliw", FUNCT7(OP_IMM_32, 1, 0), "d, s, h", DO(SLLW, INT_SHIFT)},
    {"srliw", FUNCT7(OP_IMM_32, 5, 0), "d, s, h", DO(SRLW, INT_SHIFT)},
    {"sraiw", FUNCT7(OP_IMM_32, 5, 0x20), "d, s, h", DO(SRAW, INT_SHIFT)},
    {"add", FUNCT7(OP, 0, 0), "d, s, t", DO(ADD, INT_ALU)},
    {"sub", FUNCT7(OP, 0, 0x20), "d, s, t", DO(SUB, INT_ALU)},
    {"sll", FUNCT7(OP, 1, 0), "d, s, t", DO(SLL, INT_SHIFT)},
    {"slt", FUNCT7(OP, 2, 0), "d, s, t", DO(SLT, INT_ALU)},
    {"sltu", FUNCT7(OP, 3, 0), "d, s, t", DO(SLTU, INT_ALU)},
    {"xor", FUNCT7(OP, 4, 0), "d, s, t", DO(XOR, INT_ALU)},
    {"srl", FUNCT7(OP, 5, 0), "d, s, t", DO(SRL, INT_SHIFT)},
    {"sra", FUNCT7(OP, 5, 0x20), "d, s, t", DO(SRA, INT_SHIFT)},
    {"or", FUNCT7(OP, 6, 0), "d, s, t", DO(OR, INT_ALU)},
    {"and", FUNCT7(OP, 7, 0), "d, s, t", DO(AND, INT_ALU)},
    {"addw", FUNCT7(OP_32, 0, 0), "d, s, t", DO(ADDW, INT_ALU)},
    {"subw", FUNCT7(OP_32, 0, 0x20), "d, s, t", DO(SUBW, INT_ALU)},
    {"sllw", FUNCT7(OP_32, 1, 0), "d, s, t", DO(SLLW, INT_SHIFT)},
    {"srlw", FUNCT7(OP_32, 5, 0), "d, s, t", DO(SRLW, INT_SHIFT)},
    {"sraw", FUNCT7(OP_32, 5, 0x20), "d, s, t", DO(SRAW, INT_SHIFT)},

    {"lb", FUNCT3(LOAD, 0), "d, i(s)", DO(LB, LOAD)},
    {"lh", FUNCT3(LOAD, 1), "d, i(s)", DO(LH, LOAD)},
    {"lw", FUNCT3(LOAD, 2), "d, i(s)", DO(LW, LOAD)},
    {"ld", FUNCT3(LOAD, 3), "d, i(s)", DO(LD, LOAD)},
    {"lbu", FUNCT3(LOAD, 4), "d, i(s)", DO(LBU, LOAD)},
    {"lhu", FUNCT3(LOAD, 5), "d, i(s)", DO(LHU, LOAD)},
    {"lwu", FUNCT3(LOAD, 6), "d, i(s)", DO(LWU, LOAD)},
    {"flw", FUNCT3(LOAD_FP, 2), "D, i(s)", DO(FLW, LOAD)},
    {"fld", FUNCT3(LOAD_FP, 3), "D, i(s)", DO(FLD, LOAD)},
    {"sb", FUNCT3(STORE, 0), "t, i(s)", DO(SB, STORE)},
    {"sh", FUNCT3(STORE, 1), "t, i(s)", DO(SH, STORE)},
    {"sw", FUNCT3(STORE, 2), "t, i(s)", DO(SW, STORE)},
    {"sd", FUNCT3(STORE, 3), "t, i(s)", DO(SD, STORE)},
    {"fsw", FUNCT3(STORE_FP, 2), "T, i(s)", DO(FSW, STORE)},
    {"fsd", FUNCT3(STORE_FP, 3), "T, i(s)", DO(FSD, STORE)},

    {"beq", FUNCT3(BRANCH, 0), "s, t, p", DO(BEQ, BRANCH)},
    {"bne", FUNCT3(BRANCH, 1), "s, t, p", DO(BNE, BRANCH)},
    {"blt", FUNCT3(BRANCH, 4), "s, t, p", DO(BLT, BRANCH)},
    {"bge", FUNCT3(BRANCH, 5), "s, t, p", DO(BGE, BRANCH)},
    {"bltu", FUNCT3(BRANCH, 6), "s, t, p", DO(BLTU, BRANCH)},
    {"bgeu", FUNCT3(BRANCH, 7), "s, t, p", DO(BGEU, BRANCH)},
    {"jal", MAJOR(JAL), "d, p", DO(JAL, BRANCH)},
    {"jalr", FUNCT3(JALR, 0), "d, i(s)", DO(JALR, BRANCH)},

    {"mul", FUNCT7(OP, 0, 1), "d, s, t", DO(MUL, INT_MUL)},
    {"mulh", FUNCT7(OP, 1, 1), "d, s, t", DO(MULH, INT_MUL)},
    {"mulhsu", FUNCT7(OP, 2, 1), "d, s, t", DO(MULHSU, INT_MUL)},
    {"mulhu", FUNCT7(OP, 3, 1), "d, s, t", DO(MULHU, INT_MUL)},
    {"mulw", FUNCT7(OP_32, 0, 1), "d, s, t", DO(MULW, INT_MUL)},
    {"div", FUNCT7(OP, 4, 1), "d, s, t", DO(DIV, INT_DIV)},
    {"divu", FUNCT7(OP, 5, 1), "d, s, t", DO(DIVU, INT_DIV)},
    {"rem", FUNCT7(OP, 6, 1), "d, s, t", DO(REM, INT_DIV)},
    {"remu", FUNCT7(OP, 7, 1), "d, s, t", DO(REMU, INT_DIV)},
    {"divw", FUNCT7(OP_32, 4, 1), "d, s, t", DO(DIVW, INT_DIV)},
    {"divuw", FUNCT7(OP_32, 5, 1), "d, s, t", DO(DIVUW, INT_DIV)},
    {"remw", FUNCT7(OP_32, 6, 1), "d, s, t", DO(REMW, INT_DIV)},
    {"remuw", FUNCT7(OP_32, 7, 1), "d, s, t", DO(REMUW, INT_DIV)},

    /* Zba */
    {"sh1add", FUNCT7(OP, 2, 0x10), "d, s, t", DO(SH1ADD, INT_LEA)},
    {"sh2add", FUNCT7(OP, 4, 0x10), "d, s, t", DO(SH2ADD, INT_LEA)},
    {"sh3add", FUNCT7(OP, 6, 0x10), "d, s, t", DO(SH3ADD, INT_LEA)},
    {"add.uw", FUNCT7(OP_32, 0, 0x04), "d, s, t", DO(ADD_UW, INT_ALU)},
    {"sh1add.uw", FUNCT7(OP_32, 2, 0x10), "d, s, t", DO(SH1ADD_UW, INT_LEA)},
    {"sh2add.uw", FUNCT7(OP_32, 4, 0x10), "d, s, t", DO(SH2ADD_UW, INT_LEA)},
    {"sh3add.uw", FUNCT7(OP_32, 6, 0x10), "d, s, t", DO(SH3ADD_UW, INT_LEA)},
    {"slli.uw", FUNCT6(OP_IMM_32, 1, 0x02), "d, s, h", DO(SLL_UW, INT_SHIFT)},

    /* Zbb */
    {"andn", FUNCT7(OP, 7, 0x20), "d, s, t", DO(ANDN, INT_ALU)},
    {"orn", FUNCT7(OP, 6, 0x20), "d, s, t", DO(ORN, INT_ALU)},
    {"xnor", FUNCT7(OP, 4, 0x20), "d, s, t", DO(XNOR, INT_ALU)},
    {"min", FUNCT7(OP, 4, 0x05), "d, s, t", DO(MIN, INT_ALU)},
    {"minu", FUNCT7(OP, 5, 0x05), "d, s, t", DO(MINU, INT_ALU)},
    {"max", FUNCT7(OP, 6, 0x05), "d, s, t", DO(MAX, INT_ALU)},
    {"maxu", FUNCT7(OP, 7, 0x05), "d, s, t", DO(MAXU, INT_ALU)},
    {"clz", FUNCT12(OP_IMM, 1, 0x600), "d, s", DO(CLZ, INT_BIT)},
    {"ctz", FUNCT12(OP_IMM, 1, 0x601), "d, s", DO(CTZ, INT_BIT)},
    {"cpop", FUNCT12(OP_IMM, 1, 0x602), "d, s", DO(CPOP, INT_BIT)},
    {"clzw", FUNCT12(OP_IMM_32, 1, 0x600), "d, s", DO(CLZW, INT_BIT)},
    {"ctzw", FUNCT12(OP_IMM_32, 1, 0x601), "d, s", DO(CTZW, INT_BIT)},
    {"cpopw", FUNCT12(OP_IMM_32, 1, 0x602), "d, s", DO(CPOPW, INT_BIT)},
    {"sext.b", FUNCT12(OP_IMM, 1, 0x604), "d, s", DO(SEXT_B, INT_ALU)},
    {"sext.h", FUNCT12(OP_IMM, 1, 0x605), "d, s", DO(SEXT_H, INT_ALU)},
    {"zext.h", FUNCT12(OP_32, 4, 0x080), "d, s", DO(ZEXT_H, INT_ALU)},
    {"orc.b", FUNCT12(OP_IMM, 5, 0x287), "d, s", DO(ORC_B, INT_ALU)},
    {"rev8", FUNCT12(OP_IMM, 5, 0x6b8), "d, s", DO(REV8, INT_ALU)},
    {"rol", FUNCT7(OP, 1, 0x30), "d, s, t", DO(ROL, INT_SHIFT)},
    {"ror", FUNCT7(OP, 5, 0x30), "d, s, t", DO(ROR, INT_SHIFT)},
    {"rori", FUNCT6(OP_IMM, 5, 0x18), "d, s, h", DO(ROR, INT_SHIFT)},
    {"rolw", FUNCT7(OP_32, 1, 0x30), "d, s, t", DO(ROLW, INT_SHIFT)},
    {"rorw", FUNCT7(OP_32, 5, 0x30), "d, s, t", DO(RORW, INT_SHIFT)},
    {"roriw", FUNCT7(OP_IMM_32, 5, 0x30), "d, s, h", DO(RORW, INT_SHIFT)},

    /* Zbs */
    {"bclr", FUNCT7(OP, 1, 0x24), "d, s, t", DO(BCLR, INT_SHIFT)},
    {"bext", FUNCT7(OP, 5, 0x24), "d, s, t", DO(BEXT, INT_SHIFT)},
    {"binv", FUNCT7(OP, 1, 0x34), "d, s, t", DO(BINV, INT_SHIFT)},
    {"bset", FUNCT7(OP, 1, 0x14), "d, s, t", DO(BSET, INT_SHIFT)},
    {"bclri", FUNCT6(OP_IMM, 1, 0x12), "d, s, h", DO(BCLR, INT_SHIFT)},
    {"bexti", FUNCT6(OP_IMM, 5, 0x12), "d, s, h", DO(BEXT, INT_SHIFT)},
    {"binvi", FUNCT6(OP_IMM, 1, 0x1a), "d, s, h", DO(BINV, INT_SHIFT)},
    {"bseti", FUNCT6(OP_IMM, 1, 0x0a), "d, s, h", DO(BSET, INT_SHIFT)},

    /* Zicond, whose operations are conditional moves. */
    {"czero.eqz", FUNCT7(OP, 5, 0x07), "d, s, t", DO(CZERO_EQZ, INT_SHIFT)},
    {"czero.nez", FUNCT7(OP, 7, 0x07), "d, s, t", DO(CZERO_NEZ, INT_SHIFT)},

    {"fadd.#", FP(0x00), "D, S, T", DO(FADD, FP_ADD)},
    {"fsub.#", FP(0x01), "D, S, T", DO(FSUB, FP_ADD)},
    {"fmul.#", FP(0x02), "D, S, T", DO(FMUL, FP_MUL)},
    {"fdiv.#", FP(0x03), "D, S, T", DO(FDIV, FP_DIV)},
    {"fsqrt.#", FP2(0x0b, 0), "D, S", DO(FSQRT, FP_DIV)},
    {"fmadd.#", FUSED(0x43), "D, S, T, R", DO(FMADD, FP_FMA)},
    {"fmsub.#", FUSED(0x47), "D, S, T, R", DO(FMSUB, FP_FMA)},
    {"fnmsub.#", FUSED(0x4b), "D, S, T, R", DO(FNMSUB, FP_FMA)},
    {"fnmadd.#", FUSED(0x4f), "D, S, T, R", DO(FNMADD, FP_FMA)},
    {"fsgnj.#", FP3(0x04, 0), "D, S, T", DO(FSGNJ, VEC_ALU)},
    {"fsgnjn.#", FP3(0x04, 1), "D, S, T", DO(FSGNJN, VEC_ALU)},
    {"fsgnjx.#", FP3(0x04, 2), "D, S, T", DO(FSGNJX, VEC_ALU)},
    {"fmin.#", FP3(0x05, 0), "D, S, T", DO(FMIN, FP_ADD)},
    {"fmax.#", FP3(0x05, 1), "D, S, T", DO(FMAX, FP_ADD)},
    {"fle.#", FP3(0x14, 0), "d, S, T", DO(FLE, FP_ADD)},
    {"flt.#", FP3(0x14, 1), "d, S, T", DO(FLT, FP_ADD)},
    {"feq.#", FP3(0x14, 2), "d, S, T", DO(FEQ, FP_ADD)},
    {"fcvt.d.s", 0x42000053, 0xfff0007f, "D, S", DO(FCVT_FORMAT, FP_CONVERT)},
    {"fcvt.s.d", 0x40100053, 0xfff0007f, "D, S", DO(FCVT_FORMAT, FP_CONVERT)},
    {"fcvt.w.#", FP2(0x18, 0), "d, S", DO(FCVT_TO_INT, FP_CONVERT)},
    {"fcvt.wu.#", FP2(0x18, 1), "d, S", DO(FCVT_TO_INT, FP_CONVERT)},
    {"fcvt.l.#", FP2(0x18, 2), "d, S", DO(FCVT_TO_INT, FP_CONVERT)},
    {"fcvt.lu.#", FP2(0x18, 3), "d, S", DO(FCVT_TO_INT, FP_CONVERT)},
    {"fcvt.#.w", FP2(0x1a, 0), "D, s", DO(FCVT_FROM_INT, FP_CONVERT)},
    {"fcvt.#.wu", FP2(0x1a, 1), "D, s", DO(FCVT_FROM_INT, FP_CONVERT)},
    {"fcvt.#.l", FP2(0x1a, 2), "D, s", DO(FCVT_FROM_INT, FP_CONVERT)},
    {"fcvt.#.lu", FP2(0x1a, 3), "D, s", DO(FCVT_FROM_INT, FP_CONVERT)},
    {"fclass.#", 0xe0001053, 0xfdf0707f, "d, S", DO(FCLASS, TRANSFER)},
    {"fmv.x.w", 0xe0000053, 0xfff0707f, "d, S", DO(FMV_TO_INT, TRANSFER)},
    {"fmv.x.d", 0xe2000053, 0xfff0707f, "d, S", DO(FMV_TO_INT, TRANSFER)},
    {"fmv.w.x", 0xf0000053, 0xfff0707f, "D, s", DO(FMV_FROM_INT, TRANSFER)},
    {"fmv.d.x", 0xf2000053, 0xfff0707f, "D, s", DO(FMV_FROM_INT, TRANSFER)},

    {"lr.#", 0x1000202f, 0xf9f0607f, "d, (s)", DO(LR, LOAD)},
    {"sc.#", ATOMIC(0x03), "d, t, (s)", DO(SC, ATOMIC)},
    {"amoadd.#", ATOMIC(0x00), "d, t, (s)", DO(AMOADD, ATOMIC)},
    {"amoswap.#", ATOMIC(0x01), "d, t, (s)", DO(AMOSWAP, ATOMIC)},
    {"amoxor.#", ATOMIC(0x04), "d, t, (s)", DO(AMOXOR, ATOMIC)},
    {"amoor.#", ATOMIC(0x08), "d, t, (s)", DO(AMOOR, ATOMIC)},
    {"amoand.#", ATOMIC(0x0c), "d, t, (s)", DO(AMOAND, ATOMIC)},
    {"amomin.#", ATOMIC(0x10), "d, t, (s)", DO(AMOMIN, ATOMIC)},
    {"amomax.#", ATOMIC(0x14), "d, t, (s)", DO(AMOMAX, ATOMIC)},
    {"amominu.#", ATOMIC(0x18), "d, t, (s)", DO(AMOMINU, ATOMIC)},
    {"amomaxu.#", ATOMIC(0x1c), "d, t, (s)", DO(AMOMAXU, ATOMIC)},
    {"fence", FUNCT3(MISC_MEM, 0), "", DO(FENCE, ATOMIC)},

    {"fence.i", FUNCT3(MISC_MEM, 1), "", DO(FENCE, SYSTEM)},
    {"ecall", LP_RISCV_ECALL, UINT32_MAX, "", DO(ECALL, SYSTEM)},
    {"ebreak", LP_RISCV_EBREAK, UINT32_MAX, "", DO(EBREAK, SYSTEM)},
    {"csrrw", FUNCT3(SYSTEM, 1), "d, c, s", DO(CSR, INT_ALU)},
    {"csrrs", FUNCT3(SYSTEM, 2), "d, c, s", DO(CSR, INT_ALU)},
    {"csrrc", FUNCT3(SYSTEM, 3), "d, c, s", DO(CSR, INT_ALU)},
    {"csrrwi", FUNCT3(SYSTEM, 5), "d, c, z", DO(CSR, INT_ALU)},
    {"csrrsi", FUNCT3(SYSTEM, 6), "d, c, z", DO(CSR, INT_ALU)},
    {"csrrci", FUNCT3(SYSTEM, 7), "d, c, z", DO(CSR, INT_ALU)}};

static int32_t immediate_of(uint32_t word)
{
    switch (lp_field(word, 6, 0)) {
    case LP_RISCV_STORE:
    case LP_RISCV_STORE_FP:
        return lp_sign_extend(lp_field(word, 31, 25) << 5 | lp_field(word, 11, 7), 12);
    case LP_RISCV_BRANCH:
        return lp_sign_extend(lp_bit(word, 31) << 12 | lp_bit(word, 7) << 11 |
                                  lp_field(word, 30, 25) << 5 | lp_field(word, 11, 8) << 1,
                              13);
    case LP_RISCV_JAL:
        return lp_sign_extend(lp_bit(word, 31) << 20 | lp_field(word, 19, 12) << 12 |
                                  lp_bit(word, 20) << 11 | lp_field(word, 30, 21) << 1,
                              21);
    case LP_RISCV_LUI:
    case LP_RISCV_AUIPC: return (int32_t)lp_field(word, 31, 12);
    case LP_RISCV_AMO: return 0;
    default: return lp_signed_field(word, 31, 20);
    }
}

static bool is_link_register(unsigned reg)
{
    return reg == LP_RISCV_RA || reg == LP_RISCV_T0;
}

/* The registers of a jump are the specification's hints to the return stack. */
static lp_branch_kind branch_kind(const lp_riscv_instruction *instruction)
{
    bool links = is_link_register(instruction->rd);
    switch (instruction->major) {
    case LP_RISCV_BRANCH: return LP_BRANCH_CONDITIONAL;
    case LP_RISCV_JAL: return links ? LP_BRANCH_CALL : LP_BRANCH_JUMP;
    case LP_RISCV_JALR:
        if (links) return LP_BRANCH_INDIRECT_CALL;
        return is_link_register(instruction->rs1) ? LP_BRANCH_RETURN : LP_BRANCH_INDIRECT_JUMP;
    default: return LP_NOT_A_BRANCH;
    }
}

static lp_riscv_operation operation_of(const lp_riscv_instruction *instruction)
{
    enum { CYCLE = 0xc00, INSTRET = 0xc02, PAUSE = 0x0100000f };
    const uint32_t word = instruction->word, csr = lp_field(word, 31, 20), unimp = 0xc0001073;
    if (!instruction->opcode) return LP_RISCV_REFUSED;
    if (word == PAUSE) return LP_RISCV_DO_PAUSE;
    if (word == unimp) return LP_RISCV_ILLEGAL;
    if (instruction->opcode->operation != LP_RISCV_DO_CSR) return instruction->opcode->operation;
    if (csr >= LP_RISCV_CSR_FFLAGS && csr <= LP_RISCV_CSR_FCSR) return LP_RISCV_DO_CSR;
    bool only_reads = lp_bit(word, 13) && instruction->rs1 == 0;
    return csr >= CYCLE && csr <= INSTRET && only_reads ? LP_RISCV_DO_COUNTER : LP_RISCV_REFUSED;
}

lp_riscv_instruction lp_riscv_parse(uint32_t word)
{
    bool is_zeros = (uint16_t)word == 0;
    bool compressed = lp_field(word, 1, 0) != 3;
    if (compressed) word = lp_riscv_expand((uint16_t)word);
    lp_riscv_instruction instruction = {.word = word,
                                        .length = compressed ? 2 : 4,
                                        .major = (uint8_t)lp_field(word, 6, 0),
                                        .rd = (uint8_t)lp_field(word, 11, 7),
                                        .rs1 = (uint8_t)lp_field(word, 19, 15),
                                        .rs2 = (uint8_t)lp_field(word, 24, 20),
                                        .immediate = immediate_of(word)};
    for (size_t i = 0; i < LP_COUNT_OF(opcodes) && !instruction.opcode; i++)
        if ((word & opcodes[i].mask) == opcodes[i].match) instruction.opcode = &opcodes[i];
    if (instruction.opcode) instruction.branch = branch_kind(&instruction);
    instruction.operation = is_zeros ? LP_RISCV_ILLEGAL : operation_of(&instruction);
    return instruction;
}
