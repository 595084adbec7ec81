#include "sim/isa/riscv/opcodes.h"
#include "base/alloc.h"
#include "sim/isa/riscv/decode.h"

/* Each gives a match and a mask. */
#define MAJOR(major) LP_RISCV_##major, 0x7f
#define FUNCT3(major, funct3) LP_RISCV_##major | (funct3) << 12, 0x707f
#define FUNCT7(major, funct3, funct7) LP_RISCV_##major | (funct3) << 12 | (funct7) << 25, 0xfe00707f
#define SHIFT(funct3, funct6) LP_RISCV_OP_IMM | (funct3) << 12 | (funct6) << 26, 0xfc00707f
#define ATOMIC(funct5) LP_RISCV_AMO | 2 << 12 | (uint32_t)(funct5) << 27, 0xf800607f
#define FUSED(major) major, 0x0400007f
/* These leave the choice of single or double precision free. */
#define FP(funct5) LP_RISCV_OP_FP | (uint32_t)(funct5) << 27, 0xfc00007f
#define FP3(funct5, funct3) LP_RISCV_OP_FP | (funct3) << 12 | (uint32_t)(funct5) << 27, 0xfc00707f
#define FP2(funct5, rs2) LP_RISCV_OP_FP | (rs2) << 20 | (uint32_t)(funct5) << 27, 0xfdf0007f

static const lp_riscv_opcode opcodes[] = {
    {"addi", FUNCT3(OP_IMM, 0), "d, s, i", LP_OP_INT_ALU},
    {"slti", FUNCT3(OP_IMM, 2), "d, s, i", LP_OP_INT_ALU},
    {"sltiu", FUNCT3(OP_IMM, 3), "d, s, i", LP_OP_INT_ALU},
    {"xori", FUNCT3(OP_IMM, 4), "d, s, i", LP_OP_INT_ALU},
    {"ori", FUNCT3(OP_IMM, 6), "d, s, i", LP_OP_INT_ALU},
    {"andi", FUNCT3(OP_IMM, 7), "d, s, i", LP_OP_INT_ALU},
    {"addiw", FUNCT3(OP_IMM_32, 0), "d, s, i", LP_OP_INT_ALU},
    {"lui", MAJOR(LUI), "d, i", LP_OP_INT_ALU},
    {"auipc", MAJOR(AUIPC), "d, i", LP_OP_INT_ALU},
    {"slli", SHIFT(1, 0), "d, s, h", LP_OP_INT_SHIFT},
    {"srli", SHIFT(5, 0), "d, s, h", LP_OP_INT_SHIFT},
    {"srai", SHIFT(5, 0x10), "d, s, h", LP_OP_INT_SHIFT},
    {"slliw", FUNCT7(OP_IMM_32, 1, 0), "d, s, h", LP_OP_INT_SHIFT},
    {"srliw", FUNCT7(OP_IMM_32, 5, 0), "d, s, h", LP_OP_INT_SHIFT},
    {"sraiw", FUNCT7(OP_IMM_32, 5, 0x20), "d, s, h", LP_OP_INT_SHIFT},
    {"add", FUNCT7(OP, 0, 0), "d, s, t", LP_OP_INT_ALU},
    {"sub", FUNCT7(OP, 0, 0x20), "d, s, t", LP_OP_INT_ALU},
    {"sll", FUNCT7(OP, 1, 0), "d, s, t", LP_OP_INT_SHIFT},
    {"slt", FUNCT7(OP, 2, 0), "d, s, t", LP_OP_INT_ALU},
    {"sltu", FUNCT7(OP, 3, 0), "d, s, t", LP_OP_INT_ALU},
    {"xor", FUNCT7(OP, 4, 0), "d, s, t", LP_OP_INT_ALU},
    {"srl", FUNCT7(OP, 5, 0), "d, s, t", LP_OP_INT_SHIFT},
    {"sra", FUNCT7(OP, 5, 0x20), "d, s, t", LP_OP_INT_SHIFT},
    {"or", FUNCT7(OP, 6, 0), "d, s, t", LP_OP_INT_ALU},
    {"and", FUNCT7(OP, 7, 0), "d, s, t", LP_OP_INT_ALU},
    {"addw", FUNCT7(OP_32, 0, 0), "d, s, t", LP_OP_INT_ALU},
    {"subw", FUNCT7(OP_32, 0, 0x20), "d, s, t", LP_OP_INT_ALU},
    {"sllw", FUNCT7(OP_32, 1, 0), "d, s, t", LP_OP_INT_SHIFT},
    {"srlw", FUNCT7(OP_32, 5, 0), "d, s, t", LP_OP_INT_SHIFT},
    {"sraw", FUNCT7(OP_32, 5, 0x20), "d, s, t", LP_OP_INT_SHIFT},

    {"lb", FUNCT3(LOAD, 0), "d, i(s)", LP_OP_LOAD},
    {"lh", FUNCT3(LOAD, 1), "d, i(s)", LP_OP_LOAD},
    {"lw", FUNCT3(LOAD, 2), "d, i(s)", LP_OP_LOAD},
    {"ld", FUNCT3(LOAD, 3), "d, i(s)", LP_OP_LOAD},
    {"lbu", FUNCT3(LOAD, 4), "d, i(s)", LP_OP_LOAD},
    {"lhu", FUNCT3(LOAD, 5), "d, i(s)", LP_OP_LOAD},
    {"lwu", FUNCT3(LOAD, 6), "d, i(s)", LP_OP_LOAD},
    {"flw", FUNCT3(LOAD_FP, 2), "D, i(s)", LP_OP_LOAD},
    {"fld", FUNCT3(LOAD_FP, 3), "D, i(s)", LP_OP_LOAD},
    {"sb", FUNCT3(STORE, 0), "t, i(s)", LP_OP_STORE},
    {"sh", FUNCT3(STORE, 1), "t, i(s)", LP_OP_STORE},
    {"sw", FUNCT3(STORE, 2), "t, i(s)", LP_OP_STORE},
    {"sd", FUNCT3(STORE, 3), "t, i(s)", LP_OP_STORE},
    {"fsw", FUNCT3(STORE_FP, 2), "T, i(s)", LP_OP_STORE},
    {"fsd", FUNCT3(STORE_FP, 3), "T, i(s)", LP_OP_STORE},

    {"beq", FUNCT3(BRANCH, 0), "s, t, p", LP_OP_BRANCH},
    {"bne", FUNCT3(BRANCH, 1), "s, t, p", LP_OP_BRANCH},
    {"blt", FUNCT3(BRANCH, 4), "s, t, p", LP_OP_BRANCH},
    {"bge", FUNCT3(BRANCH, 5), "s, t, p", LP_OP_BRANCH},
    {"bltu", FUNCT3(BRANCH, 6), "s, t, p", LP_OP_BRANCH},
    {"bgeu", FUNCT3(BRANCH, 7), "s, t, p", LP_OP_BRANCH},
    {"jal", MAJOR(JAL), "d, p", LP_OP_BRANCH},
    {"jalr", FUNCT3(JALR, 0), "d, i(s)", LP_OP_BRANCH},

    {"mul", FUNCT7(OP, 0, 1), "d, s, t", LP_OP_INT_MUL},
    {"mulh", FUNCT7(OP, 1, 1), "d, s, t", LP_OP_INT_MUL},
    {"mulhsu", FUNCT7(OP, 2, 1), "d, s, t", LP_OP_INT_MUL},
    {"mulhu", FUNCT7(OP, 3, 1), "d, s, t", LP_OP_INT_MUL},
    {"mulw", FUNCT7(OP_32, 0, 1), "d, s, t", LP_OP_INT_MUL},
    {"div", FUNCT7(OP, 4, 1), "d, s, t", LP_OP_INT_DIV},
    {"divu", FUNCT7(OP, 5, 1), "d, s, t", LP_OP_INT_DIV},
    {"rem", FUNCT7(OP, 6, 1), "d, s, t", LP_OP_INT_DIV},
    {"remu", FUNCT7(OP, 7, 1), "d, s, t", LP_OP_INT_DIV},
    {"divw", FUNCT7(OP_32, 4, 1), "d, s, t", LP_OP_INT_DIV},
    {"divuw", FUNCT7(OP_32, 5, 1), "d, s, t", LP_OP_INT_DIV},
    {"remw", FUNCT7(OP_32, 6, 1), "d, s, t", LP_OP_INT_DIV},
    {"remuw", FUNCT7(OP_32, 7, 1), "d, s, t", LP_OP_INT_DIV},

    {"fadd.#", FP(0x00), "D, S, T", LP_OP_FP_ADD},
    {"fsub.#", FP(0x01), "D, S, T", LP_OP_FP_ADD},
    {"fmul.#", FP(0x02), "D, S, T", LP_OP_FP_MUL},
    {"fdiv.#", FP(0x03), "D, S, T", LP_OP_FP_DIV},
    {"fsqrt.#", FP2(0x0b, 0), "D, S", LP_OP_FP_DIV},
    {"fmadd.#", FUSED(0x43), "D, S, T, R", LP_OP_FP_FMA},
    {"fmsub.#", FUSED(0x47), "D, S, T, R", LP_OP_FP_FMA},
    {"fnmsub.#", FUSED(0x4b), "D, S, T, R", LP_OP_FP_FMA},
    {"fnmadd.#", FUSED(0x4f), "D, S, T, R", LP_OP_FP_FMA},
    {"fsgnj.#", FP3(0x04, 0), "D, S, T", LP_OP_VEC_ALU},
    {"fsgnjn.#", FP3(0x04, 1), "D, S, T", LP_OP_VEC_ALU},
    {"fsgnjx.#", FP3(0x04, 2), "D, S, T", LP_OP_VEC_ALU},
    {"fmin.#", FP3(0x05, 0), "D, S, T", LP_OP_FP_ADD},
    {"fmax.#", FP3(0x05, 1), "D, S, T", LP_OP_FP_ADD},
    {"fle.#", FP3(0x14, 0), "d, S, T", LP_OP_FP_ADD},
    {"flt.#", FP3(0x14, 1), "d, S, T", LP_OP_FP_ADD},
    {"feq.#", FP3(0x14, 2), "d, S, T", LP_OP_FP_ADD},
    {"fcvt.#.s", FP2(0x08, 0), "D, S", LP_OP_FP_CONVERT},
    {"fcvt.#.d", FP2(0x08, 1), "D, S", LP_OP_FP_CONVERT},
    {"fcvt.w.#", FP2(0x18, 0), "d, S", LP_OP_FP_CONVERT},
    {"fcvt.wu.#", FP2(0x18, 1), "d, S", LP_OP_FP_CONVERT},
    {"fcvt.l.#", FP2(0x18, 2), "d, S", LP_OP_FP_CONVERT},
    {"fcvt.lu.#", FP2(0x18, 3), "d, S", LP_OP_FP_CONVERT},
    {"fcvt.#.w", FP2(0x1a, 0), "D, s", LP_OP_FP_CONVERT},
    {"fcvt.#.wu", FP2(0x1a, 1), "D, s", LP_OP_FP_CONVERT},
    {"fcvt.#.l", FP2(0x1a, 2), "D, s", LP_OP_FP_CONVERT},
    {"fcvt.#.lu", FP2(0x1a, 3), "D, s", LP_OP_FP_CONVERT},
    {"fclass.#", FP3(0x1c, 1), "d, S", LP_OP_TRANSFER},
    {"fmv.x.w", 0xe0000053, 0xfff0707f, "d, S", LP_OP_TRANSFER},
    {"fmv.x.d", 0xe2000053, 0xfff0707f, "d, S", LP_OP_TRANSFER},
    {"fmv.w.x", 0xf0000053, 0xfff0707f, "D, s", LP_OP_TRANSFER},
    {"fmv.d.x", 0xf2000053, 0xfff0707f, "D, s", LP_OP_TRANSFER},

    {"lr.#", ATOMIC(LP_RISCV_LR), "d, (s)", LP_OP_LOAD},
    {"sc.#", ATOMIC(LP_RISCV_SC), "d, t, (s)", LP_OP_ATOMIC},
    {"amoadd.#", ATOMIC(0x00), "d, t, (s)", LP_OP_ATOMIC},
    {"amoswap.#", ATOMIC(0x01), "d, t, (s)", LP_OP_ATOMIC},
    {"amoxor.#", ATOMIC(0x04), "d, t, (s)", LP_OP_ATOMIC},
    {"amoor.#", ATOMIC(0x08), "d, t, (s)", LP_OP_ATOMIC},
    {"amoand.#", ATOMIC(0x0c), "d, t, (s)", LP_OP_ATOMIC},
    {"amomin.#", ATOMIC(0x10), "d, t, (s)", LP_OP_ATOMIC},
    {"amomax.#", ATOMIC(0x14), "d, t, (s)", LP_OP_ATOMIC},
    {"amominu.#", ATOMIC(0x18), "d, t, (s)", LP_OP_ATOMIC},
    {"amomaxu.#", ATOMIC(0x1c), "d, t, (s)", LP_OP_ATOMIC},
    {"fence", FUNCT3(MISC_MEM, 0), "", LP_OP_ATOMIC},

    {"fence.i", FUNCT3(MISC_MEM, 1), "", LP_OP_SYSTEM},
    {"ecall", LP_RISCV_ECALL, UINT32_MAX, "", LP_OP_SYSTEM},
    {"ebreak", LP_RISCV_EBREAK, UINT32_MAX, "", LP_OP_SYSTEM},
    {"csrrw", FUNCT3(SYSTEM, 1), "d, c, s", LP_OP_INT_ALU},
    {"csrrs", FUNCT3(SYSTEM, 2), "d, c, s", LP_OP_INT_ALU},
    {"csrrc", FUNCT3(SYSTEM, 3), "d, c, s", LP_OP_INT_ALU},
    {"csrrwi", FUNCT3(SYSTEM, 5), "d, c, z", LP_OP_INT_ALU},
    {"csrrsi", FUNCT3(SYSTEM, 6), "d, c, z", LP_OP_INT_ALU},
    {"csrrci", FUNCT3(SYSTEM, 7), "d, c, z", LP_OP_INT_ALU}};

int32_t lp_riscv_immediate(uint32_t word)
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

lp_riscv_instruction lp_riscv_parse(uint32_t word)
{
    bool compressed = lp_field(word, 1, 0) != 3;
    if (compressed) word = lp_riscv_expand((uint16_t)word);
    lp_riscv_instruction instruction = {.word = word,
                                        .length = compressed ? 2 : 4,
                                        .major = (uint8_t)lp_field(word, 6, 0),
                                        .rd = (uint8_t)lp_field(word, 11, 7),
                                        .rs1 = (uint8_t)lp_field(word, 19, 15),
                                        .rs2 = (uint8_t)lp_field(word, 24, 20),
                                        .immediate = lp_riscv_immediate(word)};
    for (size_t i = 0; i < LP_COUNT_OF(opcodes) && !instruction.opcode; i++)
        if ((word & opcodes[i].mask) == opcodes[i].match) instruction.opcode = &opcodes[i];
    if (instruction.opcode) instruction.branch = branch_kind(&instruction);
    return instruction;
}
