#include "mfir/import/gem5_exec_line.h"
#include "mfir/import/assembly/assembly.h"
#include "mfir/import/text/lines.h"
#include <ctype.h>

bool lp_gem5_class(const char *name, lp_op_class *out)
{
    static const lp_class_rule rules[] = {{"No_OpClass", LP_OP_NOP},
                                          {"SimdConfig|VectorConfig", LP_OP_INT_ALU},
                                          {"*MemRead|*Load|InstPrefetch", LP_OP_LOAD},
                                          {"*MemWrite|*Store", LP_OP_STORE},
                                          {"IntMult", LP_OP_INT_MUL},
                                          {"IntDiv|SimdDiv", LP_OP_INT_DIV},
                                          {"*FloatMultAcc|*MatMultAcc", LP_OP_FP_FMA},
                                          {"*FloatMult", LP_OP_FP_MUL},
                                          {"*FloatDiv|*Sqrt", LP_OP_FP_DIV},
                                          {"*Cvt", LP_OP_FP_CONVERT},
                                          {"*Float*", LP_OP_FP_ADD},
                                          {"SimdMult*|SimdAes*|SimdSha*", LP_OP_VEC_MUL},
                                          {"SimdShift*", LP_OP_VEC_SHIFT},
                                          {"Simd*|Vector*|Matrix*", LP_OP_VEC_ALU},
                                          {0}};
    *out = lp_class_by_rules(name, rules);
    return *out != LP_OP_INT_ALU || lp_word_matches(name, "IntAlu|*Config");
}

/* The next " :" that ends the line or has a blank after it; NULL when there is none. */
static char *find_separator(char *at)
{
    for (char *colon = at; (colon = strchr(colon, ':')); colon++)
        if (colon > at && colon[-1] == ' ' && (colon[1] == ' ' || !colon[1])) return colon - 1;
    return NULL;
}

static bool take_numbered(char **at, char letter, const char *after, uint64_t *number)
{
    char *next = *at;
    if (!lp_take_char(&next, letter) || !lp_take_decimal(&next, number) ||
        !lp_take_text(&next, after))
        return false;
    *at = next;
    return true;
}

/* Everything before the PC or the symbol. */
static bool take_context(char **at, lp_exec_line *out)
{
    uint64_t unused;
    if (lp_take_decimal(at, &unused) && !lp_take_text(at, ": ")) return false;
    lp_take_text(at, "ExecEnable: ");
    char *cpu = *at, *end = strchrnul(cpu, ' ');
    if (!*end || !isalpha((unsigned char)*cpu)) return false;
    *at = end + 1;
    end[end[-1] == ':' ? -1 : 0] = '\0';
    out->cpu = cpu;
    take_numbered(at, 'A', " ", &unused);
    out->is_misspeculated = lp_take_text(at, "- ");
    lp_take_text(at, "+ ");
    out->has_thread = take_numbered(at, 'T', " : ", &out->thread);
    lp_take_blanks(at);
    return true;
}

/* The number that ends the text, after `mark` and any padding. The text then ends before those. */
static bool cut_number(const char *start, char **end, char mark, uint64_t *number)
{
    char *digits = *end;
    while (digits > start && lp_is_digit(digits[-1])) digits--;
    char *before = digits > start && digits[-1] == ' ' ? digits - 1 : digits;
    if (before == start || before[-1] != mark || !lp_take_decimal(&digits, number)) return false;
    *end = before - 1;
    return true;
}

/* A micro-op's number is padded to two columns, on either side. A symbol such as f.part.0 has
 * three blanks after it. */
static bool take_location(char *at, char *end, lp_exec_line *out)
{
    if (end[-1] == ' ') end--;
    out->is_micro_op = cut_number(at, &end, '.', &out->micro_pc);
    while (end > at && end[-1] == ' ') end--;
    *end = '\0';
    out->has_pc = *at != '@';
    if (out->has_pc && !lp_take_hex(&at, &out->pc)) return false;
    if (lp_take_end(&at)) return true;
    if (!lp_take_char(&at, '@')) return false;
    if (cut_number(at, &end, '+', &out->offset)) *end = '\0';
    out->symbol = at;
    return true;
}

static bool take_tail(char *at, lp_exec_line *out)
{
    for (char *equals = at; (equals = strchr(equals, '=')); equals++) {
        char *value = equals + 1;
        if (*value == '(' && strstr(value, "IsVector")) out->is_vector = true;
        if (equals - at < 2 || equals[-2] != ' ') continue;
        if (equals[-1] == 'D' && !(out->has_value = lp_take_hex(&value, &out->value)))
            out->is_vector |= *value == '[' || lp_take_text(&value, "0x[");
        if (equals[-1] != 'A') continue;
        out->has_address = true;
        if (!lp_take_hex(&value, &out->address) || (*value && *value != ' ')) return false;
    }
    return true;
}

/* An x86 micro-op's text starts with its instruction's name and a separator of its own. */
static bool take_text_and_rest(char *at, lp_exec_line *out)
{
    lp_take_blanks(&at);
    out->text = at;
    char *end = find_separator(at);
    if (end && out->is_micro_op && isupper((unsigned char)*at) && strchr(at, ' ') == end)
        end = find_separator(end + 2);
    out->is_heading = !end;
    if (!end) return *at && !out->is_micro_op;
    char *rest = end + 2;
    lp_end_text(at, end);
    if (!take_tail(rest, out)) return false;
    if ((end = find_separator(rest))) {
        lp_take_blanks(&rest);
        out->class_name = rest;
        out->is_vector |= lp_take_text(&rest, "Simd");
        *end = '\0';
    }
    return *at;
}

/* Where gem5 puts the mark is not fixed, so it is blanked out wherever it is. */
static bool cut_fault_mark(char *line)
{
    static const char mark[] = "FAULTING";
    char *found = strstr(line, mark);
    if (!found || isalnum((unsigned char)found[sizeof mark - 1]) || found[sizeof mark - 1] == '_')
        return false;
    const char *after = found + sizeof mark - 1;
    after += strspn(after, ": ");
    memmove(found, after, strlen(after) + 1);
    return true;
}

lp_exec_line_kind lp_exec_line_read(char *line, lp_exec_line *out)
{
    *out = (lp_exec_line){.is_faulting = cut_fault_mark(line)};
    if (!take_context(&line, out)) return LP_EXEC_OTHER;
    /* The C library prints a PC of 0 without its 0x. */
    if (line[0] != '@' && !(line[0] == '0' && strchr("x. ", line[1]))) return LP_EXEC_OTHER;
    char *end = find_separator(line);
    if (end && take_location(line, end, out) && take_text_and_rest(end + 2, out))
        return LP_EXEC_RECORD;
    if (out->is_faulting) return LP_EXEC_RECORD;
    return out->has_thread ? LP_EXEC_DAMAGED : LP_EXEC_OTHER;
}
