/* gem5's x86 micro-ops, as in "ADD_R_M : ld t1, DS:[rdi]". The text leaves out the flags, so they
 * follow from the name of the instruction. A divide is a loop of steps, a bit or two each, so those
 * are plain integer operations: latency.int_div is the time of a whole divide. */
#include "base/alloc.h"
#include "mfir/import/assembly/assembly.h"
#include <string.h>

/* gem5 holds a vector register as two halves. HIDDEN is where multiply and divide leave results. */
enum { RAX = 1, BANK = 16, XMM0 = RAX + BANK, FLAGS = XMM0 + 2 * BANK, TEMPORARIES = 16 };
enum { UFP0 = LP_FIRST_TEMPORARY + TEMPORARIES, UFP_COUNT = 8, HIDDEN = UFP0 + UFP_COUNT };

static const lp_class_rule rules[] = {
    {"ld*", LP_OP_LOAD},
    {"st*", LP_OP_STORE},
    {"sll*|sr[la]*|r[oc][lr]*|s[lr]d*", LP_OP_INT_SHIFT},
    {"mul1*", LP_OP_INT_MUL},

    {"syscall|int|cpuid", LP_OP_SYSTEM},
    {"mfence", LP_OP_ATOMIC},
    {"nop|fault", LP_OP_NOP},
    {"mmulf|mulfp", LP_OP_FP_MUL},
    {"mdivf|msqrt|divfp|sqrtfp", LP_OP_FP_DIV},
    {"mmuli", LP_OP_VEC_MUL},
    {"msll|msr[la]", LP_OP_VEC_SHIFT},
    {"cvt*", LP_OP_FP_CONVERT},
    {"mov2*", LP_OP_TRANSFER},
    {"m*f|mcmpf*|addfp|subfp|compfp", LP_OP_FP_ADD},
    {"movfp|lfpimm|m[a-nq-tv-z]*|mor|unpack|pack|shuffle", LP_OP_VEC_ALU},
    {0}};

static bool read_legacy(const char *word, lp_operand *out)
{
    static const char *const names[][4] = {
        {"al|ah", "ax", "eax", "rax"}, {"cl|ch", "cx", "ecx", "rcx"}, {"dl|dh", "dx", "edx", "rdx"},
        {"bl|bh", "bx", "ebx", "rbx"}, {"spl", "sp", "esp", "rsp"},   {"bpl", "bp", "ebp", "rbp"},
        {"sil", "si", "esi", "rsi"},   {"dil", "di", "edi", "rdi"}};
    for (unsigned reg = 0; reg < LP_COUNT_OF(names); reg++) {
        for (unsigned size = 0; size < 4; size++) {
            if (!lp_word_matches(word, names[reg][size])) continue;
            out->reg = (lp_reg)(RAX + reg);
            out->bytes = (uint8_t)(1 << size);
            return true;
        }
    }
    return false;
}

static bool read_register(const char *word, lp_operand *out)
{
    if (read_legacy(word, out)) return true;
    const size_t letters = strcspn(word, "0123456789");
    const char *suffix = word + letters + strspn(word + letters, "0123456789");
    char stem[LP_WORD_BYTES] = "";
    memcpy(stem, word, (size_t)(suffix - word));
    out->bytes = *suffix == 'b' ? 1 : *suffix == 'w' ? 2 : *suffix == 'd' ? 4 : 8;
    int number;
    if ((number = lp_numbered(stem, "r", BANK)) >= 0)
        out->reg = (lp_reg)(RAX + number);
    else if ((number = lp_numbered(stem, "t", TEMPORARIES)) >= 0)
        out->reg = number ? (lp_reg)(LP_FIRST_TEMPORARY + number) : LP_NO_REG;
    else if ((number = lp_numbered(stem, "xmm", BANK)) >= 0)
        out->reg = (lp_reg)(XMM0 + 2 * number + (strcmp(suffix, "_high") == 0));
    else if ((number = lp_numbered(stem, "ufp", UFP_COUNT)) >= 0)
        out->reg = (lp_reg)(UFP0 + number);
    return number >= 0;
}

static bool is_telling(const lp_statement *statement)
{
    return *statement->group;
}

static lp_branch_kind branch_kind(const char *group)
{
    if (lp_word_matches(group, "call*"))
        return lp_word_matches(group, "*_i") ? LP_BRANCH_CALL : LP_BRANCH_INDIRECT_CALL;
    if (lp_word_matches(group, "ret*")) return LP_BRANCH_RETURN;
    if (lp_word_matches(group, "jmp_i")) return LP_BRANCH_JUMP;
    return lp_word_matches(group, "j[!m]*|loop*") ? LP_BRANCH_CONDITIONAL : LP_BRANCH_INDIRECT_JUMP;
}

static bool reads_flags(const lp_statement *in, const lp_operation *operation)
{
    return operation->branch == LP_BRANCH_CONDITIONAL ||
           lp_word_matches(in->mnemonic, "adc*|sbb*") ||
           (lp_word_matches(in->group, "cmov*|set*") && lp_word_matches(in->mnemonic, "mov*"));
}

static bool writes_flags(const lp_statement *in)
{
    return lp_word_matches(in->group,
                           "ad[dc]_*|s[ub]b_*|cmp*|test*|and_*|or_*|xor_*|inc_*|dec_*|"
                           "neg_*|s[ah][lr]*|ro[lr]_*|*mul_*|b[ts]*|xadd*|scas*|*comis*") &&
           lp_word_matches(
               in->mnemonic,
               "ad[dc]*|s[ub]b*|and*|or*|xor*|sll*|sr[la]*|ro[lr]*|mul1*|mcmpf2rf|sext*");
}

/* A move names its destination as a source too, for the part that it may keep. */
static bool replaces_whole(const lp_statement *in)
{
    return lp_word_matches(in->mnemonic, "mov|movi") && in->operands[0].bytes >= 4 &&
           !lp_word_matches(in->group, "cmov*");
}

/* A vector register's name does not say how much of it an access moves. */
static bool moves_a_single(const lp_statement *in)
{
    return lp_word_matches(in->mnemonic, "ldfp|stfp") &&
           !lp_word_matches(in->group, "cvts[di]2*") &&
           lp_word_matches(in->group, "*ss_*|cvt*ss2*|movd_*");
}

static void assign_registers(const lp_statement *in, lp_operation *out)
{
    const char *name = in->mnemonic;
    const bool to_hidden = lp_word_matches(name, "mul1*|div1");
    if (out->op_class == LP_OP_LOAD || out->op_class == LP_OP_STORE) {
        lp_assign_access(in, out);
        out->access_bytes = moves_a_single(in) ? 4 : in->operands[0].bytes;
    } else if (replaces_whole(in)) {
        lp_add_operands(&out->dests, in, 0, 1);
        lp_add_operands(&out->sources, in, 2, LP_MAX_OPERANDS);
    } else {
        const bool writes_none = to_hidden || lp_word_matches(name, "wr*|mcmpf2rf|compfp|cda");
        lp_assign_operands(in, writes_none ? 0 : 1, out);
    }
    if (lp_word_matches(name, "mule?|div[2qr]*")) lp_registers_add(&out->sources, HIDDEN);
    if (to_hidden || lp_word_matches(name, "div2*")) lp_registers_add(&out->dests, HIDDEN);
}

static void interpret(const lp_statement *in, lp_operation *out)
{
    out->op_class = lp_class_by_rules(in->mnemonic, rules);
    if (!*in->group) return; /* An instruction's own text names wrong registers in old gem5. */
    if (lp_word_matches(in->mnemonic, "wrip*")) out->branch = branch_kind(in->group);
    assign_registers(in, out);
    if (reads_flags(in, out)) lp_registers_add(&out->sources, FLAGS);
    if (writes_flags(in)) lp_registers_add(&out->dests, FLAGS);
}

const lp_dialect lp_gem5_x86_dialect = {.isa = "x86-64",
                                        .first_vector = XMM0,
                                        .last_vector = FLAGS - 1,
                                        .flags = FLAGS,
                                        .int_registers = BANK,
                                        .fp_registers = 2 * BANK,
                                        .read_register = read_register,
                                        .is_telling = is_telling,
                                        .interpret = interpret};
