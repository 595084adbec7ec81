/* RISC-V, as gem5, Calipers, RSD and objdump write it. Old gem5 prints operands that compressed
 * instructions do not have, so each kind takes only those that it needs. */
#include "base/alloc.h"
#include "base/text.h"
#include "mfir/import/assembly/assembly.h"
#include <string.h>

enum { RA = 1, SP = 2, T0 = 5, FIRST_FLOAT = 32, FIRST_VECTOR = 64, BANK = 32 };

static const char *const names[2 * BANK] = {
    "zero", "ra",  "sp",  "gp",  "tp",  "t0",  "t1",   "t2",   "s0",  "s1",  "a0",   "a1",  "a2",
    "a3",   "a4",  "a5",  "a6",  "a7",  "s2",  "s3",   "s4",   "s5",  "s6",  "s7",   "s8",  "s9",
    "s10",  "s11", "t3",  "t4",  "t5",  "t6",  "ft0",  "ft1",  "ft2", "ft3", "ft4",  "ft5", "ft6",
    "ft7",  "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4",  "fa5", "fa6", "fa7",  "fs2", "fs3",
    "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

static const lp_class_rule rules[] = {
    {"amo*\\[s]|s[bhwdq]|s[wdq]sp|fs[hwdq]|fs[wd]sp|sc_*|vse[0-9]*|vsse*|vs[uo]xei*|vs[1248]r_v",
     LP_OP_STORE},
    {"amo*|l[bhwdq]|l[bhw]u|l[wdq]sp|fl[hwdq]|fl[wd]sp|lr_*|vl*", LP_OP_LOAD},
    {"sll*|srl*|sra*|ro[lr]*", LP_OP_INT_SHIFT},
    {"mul*", LP_OP_INT_MUL},
    {"div*|rem*", LP_OP_INT_DIV},
    {"clz*|ctz*|cpop*", LP_OP_INT_BIT},
    {"e[cb]*|?ret|wfi|fence_i|sfence*", LP_OP_SYSTEM},
    {"fence*", LP_OP_ATOMIC},
    {"nop", LP_OP_NOP},
    {"fmul*|vfmul*", LP_OP_FP_MUL},
    {"fmadd*|fmsub*|fnm*|vfma[cd]*|vfms*|vfnm*", LP_OP_FP_FMA},
    {"fdiv*|fsqrt*|vfdiv*|vfsqrt*", LP_OP_FP_DIV},
    {"fcvt*|vf*cvt*", LP_OP_FP_CONVERT},
    {"fmv_*x*", LP_OP_TRANSFER},
    {"f*|vf*", LP_OP_FP_ADD},
    {"vset*", LP_OP_INT_ALU},
    {"vmul*|vmacc*", LP_OP_VEC_MUL},
    {"v*", LP_OP_VEC_ALU},
    {0}};

static bool read_register(const char *word, lp_operand *out)
{
    int number = strcmp(word, "fp") == 0 ? 8 : -1;
    for (int i = 0; i < 2 * BANK && number < 0; i++)
        if (word[0] == names[i][0] && strcmp(word, names[i]) == 0) number = i;
    const char *const banks[] = {"x", "f", "v"};
    for (int i = 0; i < 3 && number < 0; i++)
        if ((number = lp_numbered(word, banks[i], BANK)) >= 0) number += i * BANK;
    out->reg = (lp_reg)LP_MAX(number, 0);
    return number >= 0;
}

/* AArch64 is asked first. 32-bit Arm, MIPS and SPARC have sp and fp too, but other punctuation. */
static bool is_telling(const lp_statement *statement)
{
    return statement->operand_count && !strpbrk(statement->text, "$#%{") &&
           !strstr(statement->text, " [");
}

static bool is_link(lp_reg reg)
{
    return reg == RA || reg == T0;
}

static void interpret_jump(const lp_statement *in, const char *name, lp_operation *out)
{
    const unsigned count = in->operand_count;
    const bool through_register = lp_word_matches(name, "jr|jalr|ret");
    const lp_reg target = through_register ? (count ? in->operands[count - 1].reg : RA) : LP_NO_REG;
    lp_reg link = LP_NO_REG;
    if (lp_word_matches(name, "jal|jalr|call"))
        link = count > through_register && in->operands[0].reg < BANK ? in->operands[0].reg : RA;
    lp_registers_add(&out->sources, target);
    lp_registers_add(&out->dests, link);
    if (is_link(link))
        out->branch = through_register ? LP_BRANCH_INDIRECT_CALL : LP_BRANCH_CALL;
    else if (is_link(target))
        out->branch = LP_BRANCH_RETURN;
    else
        out->branch = through_register ? LP_BRANCH_INDIRECT_JUMP : LP_BRANCH_JUMP;
}

static uint8_t access_bytes(const char *name)
{
    static const char letters[] = "bhwdq";
    const char *suffix = strchr(name, '_');
    const char *letter = suffix ? suffix + 1 : name + 1 + (*name == 'f');
    const char *found = *letter ? strchr(letters, *letter) : NULL;
    return found ? (uint8_t)(1 << (found - letters)) : 0;
}

static void interpret_access(const lp_statement *in, const char *name, lp_operation *out)
{
    const bool atomic = lp_word_matches(name, "amo*|sc_*");
    const bool stores = out->op_class == LP_OP_STORE;
    const unsigned base = atomic && in->operand_count > 2 ? 2 : 1;
    out->access_bytes = access_bytes(name);
    out->also_stores = atomic && !stores && !strchr(name, '[');
    if (!stores || *name == 's') lp_add_operands(&out->dests, in, 0, stores ? atomic : 1);
    if (stores || atomic) lp_add_operands(&out->data, in, base - 1, base);
    lp_add_operands(&out->sources, in, base, LP_MAX_OPERANDS);
}

static bool accumulates(const char *name)
{
    return lp_word_matches(name, "v*macc*|v*madd_*|v*msac_*|v*msub_*");
}

static void interpret(const lp_statement *in, lp_operation *out)
{
    const bool compressed = lp_starts_with(in->mnemonic, "c_");
    const char *name = in->mnemonic + (compressed ? 2 : 0);
    out->length = compressed ? 2 : 4;
    out->op_class = lp_class_by_rules(name, rules);
    if (lp_word_matches(name, "beq*|bne*|bl[te]*|bg[te]*")) {
        out->branch = LP_BRANCH_CONDITIONAL;
        lp_add_operands(&out->sources, in, 0, lp_ends_with(name, "z") ? 1 : 2);
    } else if (lp_word_matches(name, "j|jr|jal|jalr|ret|call|tail")) {
        interpret_jump(in, name, out);
    } else if (out->op_class == LP_OP_LOAD || out->op_class == LP_OP_STORE) {
        interpret_access(in, name, out);
    } else if (lp_word_matches(name, "li|lui|auipc")) {
        lp_add_operands(&out->dests, in, 0, 1);
    } else {
        lp_assign_operands(in, lp_word_matches(name, "csr[wsc]") ? 0 : 1, out);
        if (strcmp(name, "addi4spn") == 0)
            lp_registers_add(&out->sources, SP);
        else if (compressed ? strcmp(name, "mv") != 0 : accumulates(name))
            lp_add_operands(&out->sources, in, 0, 1);
    }
}

const lp_dialect lp_riscv_dialect = {.isa = "riscv",
                                     .first_vector = FIRST_FLOAT,
                                     .last_vector = FIRST_VECTOR + BANK - 1,
                                     .int_registers = BANK,
                                     .fp_registers = BANK,
                                     .read_register = read_register,
                                     .is_telling = is_telling,
                                     .interpret = interpret};
