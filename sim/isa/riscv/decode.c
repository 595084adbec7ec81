#include "sim/isa/riscv/decode.h"
#include "sim/isa/recipe.h"
#include "sim/isa/riscv/opcodes.h"
#include <inttypes.h>
#include <stdio.h>

static const char *const int_names[] = {"zero", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
                                        "s0",   "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
                                        "a6",   "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
                                        "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
static const char *const fp_names[] = {"ft0", "ft1", "ft2",  "ft3",  "ft4", "ft5", "ft6",  "ft7",
                                       "fs0", "fs1", "fa0",  "fa1",  "fa2", "fa3", "fa4",  "fa5",
                                       "fa6", "fa7", "fs2",  "fs3",  "fs4", "fs5", "fs6",  "fs7",
                                       "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

static lp_reg int_register(unsigned number)
{
    return number == LP_RISCV_ZERO ? LP_NO_REG : (lp_reg)(LP_FIRST_INT_REG + number);
}

/* The register that a letter of lp_riscv_opcode.operands names, if any. */
static lp_reg register_of(const lp_riscv_instruction *instruction, char letter)
{
    switch (letter) {
    case 'd': return int_register(instruction->rd);
    case 's': return int_register(instruction->rs1);
    case 't': return int_register(instruction->rs2);
    case 'D': return LP_FIRST_VECTOR_REG + instruction->rd;
    case 'S': return LP_FIRST_VECTOR_REG + instruction->rs1;
    case 'T': return LP_FIRST_VECTOR_REG + instruction->rs2;
    case 'R': return (lp_reg)(LP_FIRST_VECTOR_REG + lp_field(instruction->word, 31, 27));
    default: return LP_NO_REG;
    }
}

static void write_operand(const lp_riscv_instruction *instruction, char letter, lp_decoded *out)
{
    lp_reg reg = register_of(instruction, letter);
    uint32_t word = instruction->word;
    if (lp_reg_is_vector(reg))
        lp_decoded_print(out, "%s", fp_names[reg - LP_FIRST_VECTOR_REG]);
    else if (strchr("dst", letter))
        lp_decoded_print(out, "%s", int_names[reg ? reg - LP_FIRST_INT_REG : LP_RISCV_ZERO]);
    else if (letter == 'i')
        lp_decoded_print(out, "%d", instruction->immediate);
    else if (letter == 'p')
        lp_decoded_print(out, "0x%" PRIx64, out->instruction.direct_target);
    else if (letter == 'c')
        lp_decoded_print(out, "0x%x", lp_field(word, 31, 20));
    else if (letter == 'h' || letter == 'z')
        lp_decoded_print(out, "%u", letter == 'h' ? lp_field(word, 25, 20) : instruction->rs1);
    else
        lp_decoded_print(out, "%c", letter);
}

static void write_text(const lp_riscv_instruction *instruction, lp_decoded *out)
{
    const lp_riscv_opcode *opcode = instruction->opcode;
    lp_decoded_print(out, "%s%s", opcode->name, *opcode->operands ? " " : "");
    char *size = strchr(out->text, '#');
    if (size)
        *size = instruction->major == LP_RISCV_AMO ? "wd"[lp_bit(instruction->word, 12)]
                                                   : "sd"[lp_bit(instruction->word, 25)];
    for (const char *letter = opcode->operands; *letter; letter++)
        write_operand(instruction, *letter, out);
}

static const char *likely_extension(const lp_riscv_instruction *instruction)
{
    switch (instruction->major) {
    case LP_RISCV_OP_V:
    case LP_RISCV_LOAD_FP:
    case LP_RISCV_STORE_FP: return " (vector)";
    case LP_RISCV_OP:
    case LP_RISCV_OP_32:
    case LP_RISCV_OP_IMM:
    case LP_RISCV_OP_IMM_32: return " (carry-less multiplication or cryptography)";
    default: return "";
    }
}

/* The assembler's `mv` and `fmv`. */
static bool is_copy(const lp_riscv_instruction *instruction)
{
    const char *name = instruction->opcode->name;
    if (strcmp(name, "addi") == 0) return instruction->immediate == 0;
    if (strcmp(name, "add") == 0) return !instruction->rs1 || !instruction->rs2;
    return strcmp(name, "fsgnj.#") == 0 && instruction->rs1 == instruction->rs2;
}

static void crack_computation(const lp_riscv_instruction *instruction, lp_reg dest, lp_regs sources,
                              lp_decoded *out)
{
    lp_recipe recipe = {.steps = {instruction->opcode->op_class}};
    if (!dest) {
        lp_decoded_add(out, LP_OP_NOP);
    } else if (is_copy(instruction) && sources.count) {
        lp_emit_move(out, dest, sources.regs[0]);
    } else if (is_copy(instruction)) {
        lp_emit(out, LP_OP_INT_ALU, dest, LP_NO_REG, LP_NO_REG)->flags |= LP_UOP_ZEROING;
    } else {
        lp_emit_recipe(out, &recipe, sources, (lp_regs){{dest}, 1});
    }
}

static void crack(const lp_riscv_instruction *instruction, lp_decoded *out)
{
    const char *operands = instruction->opcode->operands;
    lp_reg dest = LP_NO_REG, base = int_register(instruction->rs1);
    lp_regs sources = {0};
    for (const char *letter = operands; *letter; letter++) {
        if (*letter == 'd' || *letter == 'D')
            dest = register_of(instruction, *letter);
        else
            lp_regs_add(&sources, register_of(instruction, *letter));
    }
    unsigned bytes = lp_riscv_access_bytes(instruction);
    switch (instruction->opcode->op_class) {
    case LP_OP_LOAD: lp_emit_load(out, bytes, dest, base, LP_NO_REG); break;
    case LP_OP_STORE:
        lp_emit_store(out, bytes, base, LP_NO_REG, register_of(instruction, *operands));
        break;
    case LP_OP_BRANCH: lp_emit(out, LP_OP_BRANCH, dest, sources.regs[0], sources.regs[1]); break;
    case LP_OP_SYSTEM: lp_decoded_add(out, LP_OP_SYSTEM); break;
    case LP_OP_ATOMIC:
        if (instruction->major == LP_RISCV_AMO)
            lp_emit_atomic(out, bytes, dest, base, int_register(instruction->rs2));
        else
            lp_emit_fence(out);
        break;
    default: crack_computation(instruction, dest, sources, out);
    }
}

void lp_riscv_decode(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out)
{
    uint32_t word = lp_word_at(bytes, available);
    lp_riscv_instruction instruction = lp_riscv_parse(word);
    lp_decoded_start(out, pc, (const uint8_t *)&word, instruction.length);
    if (!instruction.opcode) {
        lp_decoded_print(out, ".insn 0x%0*x%s", 2 * instruction.length,
                         lp_word_at(out->instruction.bytes, instruction.length),
                         likely_extension(&instruction));
        lp_decoded_add(out, LP_OP_NOP);
        return;
    }
    out->instruction.branch = instruction.branch;
    if (strchr(instruction.opcode->operands, 'p'))
        out->instruction.direct_target = pc + (uint64_t)instruction.immediate;
    write_text(&instruction, out);
    crack(&instruction, out);
}
