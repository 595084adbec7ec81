/* Every static instruction of a program comes through here, so nothing is allocated. */
#include "model/form.h"
#include "base/alloc.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 160, SMALL_CONSTANT = 1024 };

static bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Whether the word is in a list such as " al bl ". */
static bool is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

/* Those of other instruction sets than x86-64 are all "r". */
static const char *general_register_kind(const char *name)
{
    if (name[0] == 'r' && isdigit((unsigned char)name[1])) {
        const char *size = name + 1 + strspn(name + 1, "0123456789");
        if (!*size) return is_among(name, " r8 r9 r10 r11 r12 r13 r14 r15 ") ? "r64" : "r";
        return size[1]        ? "r"
               : *size == 'd' ? "r32"
               : *size == 'w' ? "r16"
               : *size == 'b' ? "r8"
                              : "r";
    }
    bool is_wide = name[0] == 'r' || name[0] == 'e';
    if (is_among(name + is_wide, " ax bx cx dx si di sp bp "))
        return !is_wide ? "r16" : name[0] == 'r' ? "r64" : "r32";
    return is_among(name, " al bl cl dl ah bh ch dh sil dil spl bpl ") ? "r8" : "r";
}

static const char *operand_kind(const char *operand)
{
    static const char *const vectors[] = {"xmm", "ymm", "zmm", "mm", "st", "k"};
    if (strpbrk(operand, "[(")) return "m";
    if (*operand && strchr("-#0123456789", *operand)) return "i";
    for (size_t i = 0; i < LP_COUNT_OF(vectors); i++)
        if (starts(operand, vectors[i]) && isdigit((unsigned char)operand[strlen(vectors[i])]))
            return vectors[i];
    return general_register_kind(operand);
}

static unsigned access_bits(const lp_instruction *instruction)
{
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++)
        if (lp_uop_accesses_memory(uop)) return 8U * uop->access_bytes;
    return 0;
}

static void append(char *text, size_t capacity, const char *more)
{
    strncat(text, more, capacity - strlen(text) - 1);
}

/* A negative one may be written as its 64 bits. */
static void note_constant(lp_form *form, const char *text)
{
    form->has_large_constant |= strtoull(text, NULL, 0) + SMALL_CONSTANT >= 2 * SMALL_CONSTANT;
}

/* As in `[rax+rbx*4-0x8]`, where an index always has its scale. */
static void read_address(lp_form *form, const char *operand)
{
    const char *inside = strchr(operand, '[');
    if (!inside++) return;
    const char *scale = strchr(inside, '*'), *displacement = strstr(inside, "0x");
    bool has_base = isalpha((unsigned char)*inside) && inside[strcspn(inside, "*+-]")] != '*';
    snprintf(form->address, sizeof form->address, "%s%s%s%s", has_base ? "b" : "", scale ? "i" : "",
             scale && scale[1] != '1' ? "s" : "", displacement || !has_base ? "d" : "");
    form->on_stack = starts(inside, "rsp");
    if (displacement) note_constant(form, displacement - (displacement[-1] == '-'));
}

static void read_operands(lp_form *form, const lp_instruction *instruction, char *rest)
{
    const char *previous = "";
    for (const char *operand; rest && *rest && (operand = strsep(&rest, ",")); previous = operand) {
        operand += strspn(operand, " \t");
        const char *kind = operand_kind(operand);
        char bits[8] = "";
        bool is_memory = strcmp(kind, "m") == 0, is_constant = *kind == 'i';
        if (is_memory) read_address(form, operand);
        if (is_memory && access_bits(instruction))
            snprintf(bits, sizeof bits, "%u", access_bits(instruction));
        if (is_constant) note_constant(form, operand);
        form->has_constant |= is_constant;
        form->has_vector |= !is_memory && !is_constant && *kind != 'r';
        bool is_same = !is_memory && !is_constant && strcmp(operand, previous) == 0;
        bool is_high = form->operand_count++ && is_among(operand, " ah bh ch dh ");
        strcpy(form->variant, is_same ? "same" : is_high ? "high" : "");
        append(form->name, sizeof form->name, "_");
        append(form->name, sizeof form->name, kind);
        append(form->name, sizeof form->name, bits);
    }
    if (starts(form->name, "lea_")) strcpy(form->variant, form->address);
}

static bool starts_with_prefix(const char *text)
{
    return strchr(text, ' ') && (starts(text, "lock ") || starts(text, "rep") ||
                                 starts(text, "notrack ") || starts(text, "bnd "));
}

lp_form lp_form_of(const lp_instruction *instruction)
{
    char text[LONGEST_TEXT] = "", *rest = text;
    const char *original = instruction->text + strspn(instruction->text, " ");
    for (size_t i = 0; original[i] && i + 1 < sizeof text; i++)
        text[i] = (char)tolower((unsigned char)original[i]);
    lp_form form = {0};
    while (starts_with_prefix(rest)) {
        const char *prefix = strsep(&rest, " ");
        if (*prefix != 'l' && *prefix != 'r') continue;
        append(form.name, sizeof form.name, prefix);
        append(form.name, sizeof form.name, "_");
    }
    const char *mnemonic = strsep(&rest, " \t");
    append(form.name, sizeof form.name,
           *mnemonic ? mnemonic : lp_op_class_name(instruction->uops->op_class));
    form.mnemonic_length = (uint8_t)strlen(form.name);
    read_operands(&form, instruction, rest);
    return form;
}

bool lp_form_matches(const lp_form *form, const char *pattern)
{
    char longer[sizeof form->name], whole[sizeof form->name + sizeof form->variant + 1];
    snprintf(longer, sizeof longer, "%s_*", pattern);
    snprintf(whole, sizeof whole, "%s_%s_", form->name, form->variant);
    return fnmatch(longer, whole, 0) == 0;
}
