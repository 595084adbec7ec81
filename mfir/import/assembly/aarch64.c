/* AArch64, as gem5 and objdump write it, with gem5's micro-ops. */
#include "base/alloc.h"
#include "mfir/import/assembly/assembly.h"
#include <string.h>

enum { X0 = 1, LINK = X0 + 30, SP, V0, BANK = 32, FLAGS = V0 + BANK, TEMPORARIES = 8 };

static const lp_class_rule rules[] = {
    {"ld*|cas*|swp*|prf*", LP_OP_LOAD},
    {"st*", LP_OP_STORE},
    {"ls[lr]*|asr*|ror*|?bfm|bfm|?bf[xi]*|extr|cs*|adc*|sbc*", LP_OP_INT_SHIFT},
    {"mul|m[ans][deu][dgb]|[su]mul[hl]|[su]m[as][du][db]l", LP_OP_INT_MUL},
    {"[su]div", LP_OP_INT_DIV},
    {"cl[sz]|rbit|crc*", LP_OP_INT_BIT},
    {"[sh]vc|smc|brk|eret|isb|wf[ie]", LP_OP_SYSTEM},
    {"d[ms]b", LP_OP_ATOMIC},
    {"nop|hint|bti|yield", LP_OP_NOP},
    {"fmul*|fnmul", LP_OP_FP_MUL},
    {"fmadd|fmsub|fnm*|fml[as]*", LP_OP_FP_FMA},
    {"fdiv|fsqrt", LP_OP_FP_DIV},
    {"fcvt*|[su]cvtf|frint*", LP_OP_FP_CONVERT},
    {"fmov", LP_OP_TRANSFER},
    {"f*", LP_OP_FP_ADD},
    {0}};

static bool read_register(const char *word, lp_operand *out)
{
    static const struct {
        const char *start;
        lp_reg first;
        int count;
        uint8_t bytes;
    } banks[] = {{"x", X0, 31, 8},
                 {"w", X0, 31, 4},
                 {"v", V0, BANK, 16},
                 {"q", V0, BANK, 16},
                 {"z", V0, BANK, 16},
                 {"d", V0, BANK, 8},
                 {"f", V0, BANK, 8},
                 {"s", V0, BANK, 4},
                 {"h", V0, BANK, 2},
                 {"b", V0, BANK, 1},
                 {"ureg", LP_FIRST_TEMPORARY, TEMPORARIES, 8}};
    for (size_t i = 0; i < LP_COUNT_OF(banks); i++) {
        const int number = lp_numbered(word, banks[i].start, banks[i].count);
        if (number < 0) continue;
        out->reg = (lp_reg)(banks[i].first + number);
        out->bytes = banks[i].bytes;
        return true;
    }
    out->bytes = *word == 'w' ? 4 : 8;
    out->reg = lp_word_matches(word, "sp|wsp") ? SP : strcmp(word, "lr") == 0 ? LINK : LP_NO_REG;
    return out->reg || lp_word_matches(word, "[xw]zr|[xw]31");
}

/* RISC-V has x1 and sp too, but no w1, and neither # nor a square bracket. */
static bool is_telling(const lp_statement *statement)
{
    for (unsigned i = 0; i < statement->operand_count; i++) {
        const lp_operand *operand = &statement->operands[i];
        if (operand->reg > LINK) continue;
        if (operand->bytes == 4 || strchr(statement->text, '#') || strstr(statement->text, " ["))
            return true;
    }
    return false;
}

static lp_branch_kind branch_kind(const char *name)
{
    if (lp_word_matches(name, "b_*|bc_*|[ct]bz|[ct]bnz")) return LP_BRANCH_CONDITIONAL;
    if (strcmp(name, "b") == 0) return LP_BRANCH_JUMP;
    if (strcmp(name, "bl") == 0) return LP_BRANCH_CALL;
    if (lp_word_matches(name, "br|bra[ab]*")) return LP_BRANCH_INDIRECT_JUMP;
    if (lp_word_matches(name, "blr*")) return LP_BRANCH_INDIRECT_CALL;
    return lp_word_matches(name, "ret*") ? LP_BRANCH_RETURN : LP_NOT_A_BRANCH;
}

static void interpret_branch(const lp_statement *in, lp_operation *out)
{
    if (lp_word_matches(in->mnemonic, "b_*|bc_*")) lp_registers_add(&out->sources, FLAGS);
    if (lp_word_matches(in->mnemonic, "[ct]b*|br*|blr*|ret*"))
        lp_add_operands(&out->sources, in, 0, 1);
    if (out->branch == LP_BRANCH_RETURN && !in->operand_count)
        lp_registers_add(&out->sources, LINK);
    if (lp_branch_is_call(out->branch)) lp_registers_add(&out->dests, LINK);
}

static void interpret_access(const lp_statement *in, lp_operation *out)
{
    const char *name = in->mnemonic;
    lp_assign_access(in, out);
    unsigned moved = 0;
    while (moved < in->operand_count && !in->operands[moved].in_address) moved++;
    out->access_bytes = lp_word_matches(name, "*b")    ? 1
                        : lp_word_matches(name, "*h")  ? 2
                        : lp_word_matches(name, "*sw") ? (uint8_t)(4 * moved)
                                                       : (uint8_t)(in->operands[0].bytes * moved);
    if (lp_word_matches(name, "cas*|swp*|ldadd*|ldclr*|ldset*|ldeor*")) {
        out->also_stores = true;
        out->access_bytes = in->operands[0].bytes;
        lp_add_operands(&out->data, in, 0, moved);
    }
    if (moved < in->operand_count && (strstr(in->text, "]!") || strstr(in->text, "],")))
        out->updated_base = in->operands[moved].reg;
}

/* gem5 leaves out a destination that is the zero register, so `cmp x1, #0` is `subs x1, #0`. */
static bool only_sets_flags(const lp_statement *in)
{
    if (lp_word_matches(in->mnemonic, "cm[pn]|tst|ccm[pn]|fcmp*|fccmp*")) return true;
    if (!lp_word_matches(in->mnemonic, "adds|subs|ands|bics")) return false;
    return in->operand_count + (strstr(in->text, ", #") != NULL) < 3;
}

/* gem5 prints the vector registers of loads, stores and NEON instructions as x0 or w0. A move
 * between the two banks, and SVE's work on counts, do use general registers. */
static lp_statement with_vector_registers(lp_statement in, lp_op_class op_class)
{
    const bool is_arithmetic = op_class >= LP_OP_FP_ADD && op_class <= LP_OP_FP_DIV;
    if (!(in.is_vector || is_arithmetic) ||
        lp_word_matches(in.mnemonic, "while*|*inc[bhwdp]|*dec[bhwdp]|cnt?|rdvl|add[pv]l|cterm*"))
        return in;
    for (unsigned i = 0; i < in.operand_count; i++)
        if (in.operands[i].reg >= V0 && in.operands[i].reg < FLAGS) return in;
    const unsigned first = lp_word_matches(in.mnemonic, "[su]mov") ? 1 : 0;
    const unsigned end = lp_word_matches(in.mnemonic, "dup|ins") ? 1 : in.operand_count;
    for (unsigned i = first; i < end && !in.operands[i].in_address; i++)
        if (in.operands[i].reg >= X0 && in.operands[i].reg <= LINK) in.operands[i].reg += V0 - X0;
    return in;
}

/* These add to their destination or change only some of it, as does one that names a lane of it. */
static bool keeps_part_of_result(const lp_statement *in)
{
    const char *lane = strchr(in->text, '['), *comma = strchr(in->text, ',');
    return (lane && comma && lane < comma) ||
           lp_word_matches(in->mnemonic, "movk|bf[imc]|bfxil|ins|*ml[as]|*ml[as]l*|*dml[as]h|*dot|["
                                         "su]aba*|[su]adalp|*sra|s[lr]i|"
                                         "bsl|bi[tf]|tbx|aes[de]|sha1[cpms]*|sha256*|sha512*|*n2");
}

static void interpret(const lp_statement *written, lp_operation *out)
{
    const char *name = written->mnemonic;
    out->length = 4;
    out->op_class = lp_class_by_rules(name, rules);
    const lp_statement meant = with_vector_registers(*written, out->op_class), *in = &meant;
    if ((out->branch = branch_kind(name))) {
        interpret_branch(in, out);
        return;
    }
    if (out->op_class == LP_OP_LOAD || out->op_class == LP_OP_STORE) {
        interpret_access(in, out);
        return;
    }
    const bool compares = only_sets_flags(in);
    lp_assign_operands(in, compares || strcmp(name, "msr") == 0 ? 0 : 1, out);
    if (compares || lp_word_matches(name, "adds|subs|ands|bics|adcs|sbcs|negs"))
        lp_registers_add(&out->dests, FLAGS);
    if (lp_word_matches(name, "cs*|cin[cv]|cneg|ccm[pn]|fccmp*|fcsel|adc*|sbc*"))
        lp_registers_add(&out->sources, FLAGS);
    if (keeps_part_of_result(in)) lp_add_operands(&out->sources, in, 0, 1);
    const bool writes_vector = out->dests.items[0] >= V0 && out->dests.items[0] < FLAGS;
    if (out->op_class == LP_OP_INT_ALU && writes_vector) out->op_class = LP_OP_VEC_ALU;
}

const lp_dialect lp_aarch64_dialect = {.isa = "aarch64",
                                       .first_vector = V0,
                                       .last_vector = V0 + BANK - 1,
                                       .flags = FLAGS,
                                       .int_registers = BANK,
                                       .fp_registers = BANK,
                                       .read_register = read_register,
                                       .is_telling = is_telling,
                                       .interpret = interpret};
