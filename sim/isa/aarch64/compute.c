/* The AArch64 instructions that work on registers. Their operands are read from the disassembly,
 * whose aliases have already dropped the fields that an instruction does not use. */
#include "sim/isa/aarch64/forms.h"
#include <ctype.h>
#include <stdlib.h>

enum traits {
    NO_DEST = 1 << 0, /* Its first operand is a source. Otherwise that is the destination. */
    KEEPS_DEST = 1 << 1,
    READS_FLAGS = 1 << 2,
    SETS_FLAGS = 1 << 3,
    COMPARES = NO_DEST | SETS_FLAGS
};

/* clang-format off */
static const lp_recipe integer[] = {
    {"cmp cmn tst", {LP_OP_INT_ALU}, 0, COMPARES},
    {"adds subs ands bics negs", {LP_OP_INT_ALU}, 0, SETS_FLAGS},
    {"ccmp ccmn", {LP_OP_INT_ALU}, 0, COMPARES | READS_FLAGS},
    {"movk", {LP_OP_INT_ALU}, 0, KEEPS_DEST},
    {"cs* cinc cinv cneg adc sbc ngc", {LP_OP_INT_SHIFT}, 0, READS_FLAGS},
    {"adcs sbcs ngcs", {LP_OP_INT_SHIFT}, 0, READS_FLAGS | SETS_FLAGS},
    {"lsl lsr asr ror extr ubf* sbf*", {LP_OP_INT_SHIFT}, 0, 0},
    {"bf*", {LP_OP_INT_SHIFT}, 0, KEEPS_DEST},
    {"clz cls rbit", {LP_OP_INT_BIT}, 0, 0},
    {"mul mneg madd msub ?mull ?mnegl ?maddl ?msubl crc32*", {LP_OP_INT_MUL}, 0, 0},
    {"?mulh", {LP_OP_INT_MUL}, 1, 0},
    {"?div", {LP_OP_INT_DIV}, 0, 0},
    {NULL, {LP_OP_INT_ALU}, 0, 0}};

static const lp_recipe vector[] = {
    {"fcmp fcmpe", {LP_OP_FP_ADD}, 0, COMPARES},
    {"fccmp*", {LP_OP_FP_ADD}, 0, COMPARES | READS_FLAGS},
    {"fcsel", {LP_OP_VEC_ALU}, 0, READS_FLAGS},
    {"fadd* fsub fabd fmax* fmin* fcm* facg?", {LP_OP_FP_ADD}, 0, 0},
    {"fmul* fnmul frecpe frecpx frsqrte", {LP_OP_FP_MUL}, 0, 0},
    {"fmadd fmsub fnmadd fnmsub frecps frsqrts", {LP_OP_FP_FMA}, 0, 0},
    {"fmla fmls", {LP_OP_FP_FMA}, 0, KEEPS_DEST},
    {"fdiv fsqrt", {LP_OP_FP_DIV}, 0, 0},
    {"fcvtn2 fcvtxn2", {LP_OP_FP_CONVERT}, 0, KEEPS_DEST},
    {"fcvt* ?cvtf frint*", {LP_OP_FP_CONVERT}, 0, 0},
    {"mla mls ?mlal* ?mlsl* sqdml* ?aba* ?adalp aese aesd sha1c sha1m sha1p sha1su? sha256*",
     {LP_OP_VEC_MUL}, 0, KEEPS_DEST},
    {"mul pmul* ?mull* sqdmul* sqrdmul* aes* sha*", {LP_OP_VEC_MUL}, 0, 0},
    {"sli sri ?sra ?rsra shrn2 ?shrn2 ??shrn2 ???shrn2 sq?shrun2 sqshrun2",
     {LP_OP_VEC_SHIFT}, 0, KEEPS_DEST},
    {"shl* shrn ?shl* ?shr* ??shl* ??shr* ???sh*", {LP_OP_VEC_SHIFT}, 0, 0},
    {"tbx xtn2 ??xtn2 sqxtun2 addhn2 subhn2 raddhn2 rsubhn2", {LP_OP_VEC_SHUFFLE}, 0, KEEPS_DEST},
    {"tbl dup ext ins zip? uzp? trn? rev* xtn ??xtn sqxtun ?xtl*", {LP_OP_VEC_SHUFFLE}, 0, 0},
    {"addv ?addlv ?maxv ?minv", {LP_OP_VEC_SHUFFLE, LP_OP_VEC_ALU}, 1, 0},
    {"bsl bit bif suqadd usqadd", {LP_OP_VEC_ALU}, 0, KEEPS_DEST},
    {NULL, {LP_OP_VEC_ALU}, 0, 0}};
/* clang-format on */

typedef struct {
    lp_reg registers[LP_MAX_OPERAND_REGISTERS]; /* LP_NO_REG for the zero register. */
    unsigned count;
    bool any_vector, any_int;
    bool first_is_lane, any_lane;
    bool scaled; /* A register is shifted on its way in. */
} operand_list;

/* False when the word, such as `lsl` or `ne`, names no register. */
static bool read_register(const char *word, size_t length, lp_reg *reg)
{
    if (length >= 2 && strncmp(word + length - 2, "sp", 2) == 0)
        *reg = LP_FIRST_INT_REG + LP_AARCH64_SP;
    else if (length == 3 && strncmp(word + 1, "zr", 2) == 0)
        *reg = LP_NO_REG;
    else if (isdigit((unsigned char)word[1]) && strchr("wxbhsdqv", *word))
        *reg = (lp_reg)((*word >= 'w' ? LP_FIRST_INT_REG : LP_FIRST_VECTOR_REG) +
                        strtoul(word + 1, NULL, 10));
    else
        return false;
    return true;
}

static operand_list read_operands(const char *text)
{
    operand_list list = {.any_lane = strchr(text, '[')};
    while (*(text += strspn(text, " ,{}"))) {
        size_t length = strcspn(text, " ,{}");
        lp_reg reg;
        if (read_register(text, length, &reg)) {
            if (!list.count) list.first_is_lane = text[length - 1] == ']';
            list.registers[list.count++] = reg;
            list.any_vector |= lp_reg_is_vector(reg);
            list.any_int |= lp_reg_is_int(reg);
        } else { /* No register follows a constant, a shift or a condition. */
            list.scaled = *text != '#' && strchr(text, '#');
            break;
        }
        text += length;
    }
    return list;
}

/* False when it is more than a copy or a zero. */
static bool crack_move(const char *mnemonic, const char *operands, const operand_list *list,
                       lp_decoded *out)
{
    if (!lp_mnemonic_in(mnemonic, "mov movz movi fmov umov smov") || list->first_is_lane)
        return false;
    lp_reg dest = list->registers[0], source = list->registers[1];
    const char *constant = strchr(operands, '#');
    if (list->any_int && list->any_vector)
        lp_emit(out, LP_OP_TRANSFER, dest, source, LP_NO_REG);
    else if (dest && source && !list->any_lane)
        lp_emit_move(out, dest, source);
    else if (!source && (!constant || !constant[1 + strspn(constant + 1, "0x")]))
        lp_emit(out, list->any_vector ? LP_OP_VEC_ALU : LP_OP_INT_ALU, dest, LP_NO_REG, LP_NO_REG)
            ->flags |= LP_UOP_ZEROING;
    else
        return false;
    return true;
}

/* Cores take the addend of a multiply-add late, so a chain of them goes at the pace of adds. */
static void crack_multiply_add(const lp_reg *registers, lp_decoded *out)
{
    lp_reg product = lp_decoded_temporary(out);
    lp_emit(out, LP_OP_INT_MUL, product, registers[1], registers[2]);
    lp_emit(out, LP_OP_INT_ALU, registers[0], product, registers[3])->flags |= LP_UOP_FUSIBLE;
}

void lp_aarch64_crack_computation(const char *mnemonic, const char *operands, lp_decoded *out)
{
    operand_list list = read_operands(operands);
    if (crack_move(mnemonic, operands, &list, out)) return;
    if (lp_mnemonic_in(mnemonic, "madd msub ?maddl ?msubl")) {
        crack_multiply_add(list.registers, out);
        return;
    }
    lp_recipe recipe = *lp_recipe_find(list.any_vector ? vector : integer, mnemonic);
    if (recipe.steps[0] == LP_OP_INT_ALU && list.scaled) recipe.steps[0] = LP_OP_INT_LEA;
    if (recipe.steps[0] == LP_OP_VEC_ALU && list.any_lane) recipe.steps[0] = LP_OP_VEC_SHUFFLE;
    bool masks_dest =
        list.any_vector && strchr(operands, '#') && lp_mnemonic_in(mnemonic, "orr bic");

    lp_regs sources = {0}, dests = {0};
    for (unsigned i = 1; i < list.count; i++) lp_regs_add(&sources, list.registers[i]);
    if (recipe.traits & (NO_DEST | KEEPS_DEST) || list.first_is_lane || masks_dest)
        lp_regs_add(&sources, list.registers[0]);
    if (!(recipe.traits & NO_DEST)) lp_regs_add(&dests, list.registers[0]);
    if (recipe.traits & READS_FLAGS) lp_regs_add(&sources, LP_AARCH64_FLAGS);
    if (recipe.traits & SETS_FLAGS) lp_regs_add(&dests, LP_AARCH64_FLAGS);
    lp_emit_recipe(out, &recipe, sources, dests);
}
