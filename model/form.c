#include "model/form.h"
#include "base/alloc.h"
#include "base/suggest.h"
#include "base/text.h"
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Registers of other instruction sets than x86-64 are all "r". */
static const char *operand_kind(const char *operand)
{
    static const struct {
        const char *pattern, *kind;
    } kinds[] = {{"*[[(]*", "m"},
                 {"[-#0-9]*", "i"},
                 {"xmm*", "xmm"},
                 {"ymm*", "ymm"},
                 {"zmm*", "zmm"},
                 {"mm[0-7]", "mm"},
                 {"k[0-7]*", "k"},
                 {"st[0-7]", "st"},
                 {"@([a-d][lh]|[sd]il|[sb]pl|r+([0-9])b)", "r8"},
                 {"@([a-d]x|[sd]i|[sb]p|r+([0-9])w)", "r16"},
                 {"@(e[a-d]x|e[sd]i|e[sb]p|r+([0-9])d)", "r32"},
                 {"@(r[a-d]x|r[sd]i|r[sb]p|r[89]|r1[0-5])", "r64"}};
    for (size_t i = 0; i < LP_COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, operand, FNM_EXTMATCH) == 0) return kinds[i].kind;
    return "r";
}

static unsigned access_bits(const lp_instruction *instruction)
{
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++)
        if (lp_uop_accesses_memory(uop)) return 8U * uop->access_bytes;
    return 0;
}

lp_form lp_form_of(const lp_instruction *instruction)
{
    char *text = lp_lower_case(lp_strdup(instruction->text)), *rest = text + strspn(text, " ");
    lp_text name = {0};
    while (rest && fnmatch("@(lock|rep*([a-z])|notrack|bnd) *", rest, FNM_EXTMATCH) == 0) {
        const char *prefix = strsep(&rest, " ");
        if (*prefix == 'l' || *prefix == 'r') lp_text_printf(&name, "%s_", prefix);
    }
    const char *mnemonic = strsep(&rest, " \t");
    lp_text_add(&name, *mnemonic ? mnemonic : lp_op_class_name(instruction->uops->op_class));
    for (const char *operand; rest && *rest && (operand = strsep(&rest, ","));) {
        const char *kind = operand_kind(operand + strspn(operand, " \t"));
        lp_text_printf(&name, "_%s", kind);
        if (strcmp(kind, "m") == 0 && access_bits(instruction))
            lp_text_printf(&name, "%u", access_bits(instruction));
    }
    lp_form form;
    snprintf(form.name, sizeof form.name, "%s", lp_text_string(&name));
    lp_text_free(&name);
    free(text);
    return form;
}

bool lp_form_matches(const lp_form *form, const char *pattern)
{
    char longer[sizeof form->name];
    snprintf(longer, sizeof longer, "%s_*", pattern);
    return fnmatch(pattern, form->name, 0) == 0 || fnmatch(longer, form->name, 0) == 0;
}
