#include "mfir/import/assembly/assembly.h"
#include "base/alloc.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static const lp_dialect *const dialects[] = {&lp_gem5_x86_dialect, &lp_aarch64_dialect,
                                             &lp_riscv_dialect};
_Static_assert(LP_COUNT_OF(dialects) == LP_COUNT_OF((lp_dialect_poll){0}.votes), "one vote each");

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static void copy_lower(char *word, const char *text, size_t length)
{
    length = LP_MIN(length, LP_WORD_BYTES - 1);
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(text[i] == '.' ? '_' : tolower((unsigned char)text[i]));
    word[length] = '\0';
}

/* Some texts start with the instruction's bits, as "0x0330000f fence" and "(00000297): auipc". */
static const char *skip_encoding(const char *text)
{
    const char *start = text + strspn(text, " \t(");
    const size_t length = strspn(start, "0123456789abcdefABCDEFx");
    const bool is_encoding = length >= 4 && strcspn(start, "0123456789") < length &&
                             start[length] && strchr("): \t", start[length]);
    return is_encoding ? start + length + strspn(start + length, "):") : text;
}

static const char *take_mnemonic(const char *at, char *word)
{
    at += strspn(at, " \t");
    const size_t length = strcspn(at, " \t");
    copy_lower(word, at, length);
    return at + length;
}

/* Adds the registers that a list such as {v0.4s-v3.4s} leaves unnamed, and leaves room for the
 * last. */
static void fill_range(lp_statement *out, lp_operand last)
{
    while (out->operand_count && out->operand_count < LP_MAX_OPERANDS - 1 &&
           out->operands[out->operand_count - 1].reg + 1 < last.reg) {
        out->operands[out->operand_count] = out->operands[out->operand_count - 1];
        out->operands[out->operand_count++].reg++;
    }
}

/* A symbol in angle brackets may look like a register, and so may what follows a dot. */
static void take_operands(const lp_dialect *dialect, const char *at, lp_statement *out)
{
    bool in_list = false, in_range = false;
    for (bool in_address = false; *at && *at != '<' && out->operand_count < LP_MAX_OPERANDS;) {
        size_t length = 0;
        while (is_word_char(at[length])) length++;
        if (strchr("([", *at)) in_address = true;
        if (strchr(")]", *at)) in_address = false;
        char word[LP_WORD_BYTES];
        lp_operand operand = {.in_address = in_address};
        copy_lower(word, at, length);
        if (*at == '{' || *at == '}') in_list = *at == '{';
        in_range = in_list && (*at == '-' || (in_range && *at != ','));
        if (length && at[-1] != '.' && at[-1] != '/' && dialect->read_register(word, &operand)) {
            if (in_range) fill_range(out, operand);
            out->operands[out->operand_count++] = operand;
        }
        at += LP_MAX(length, 1);
    }
}

static lp_statement read_statement(const lp_dialect *dialect, const char *text)
{
    lp_statement statement = {.text = text};
    const char *at = take_mnemonic(skip_encoding(text), statement.mnemonic);
    if (strncmp(at, " : ", 3) == 0) {
        memcpy(statement.group, statement.mnemonic, sizeof statement.group);
        at = take_mnemonic(at + 3, statement.mnemonic);
    }
    take_operands(dialect, at, &statement);
    return statement;
}

static lp_operation read_operation(const lp_dialect *dialect, const char *text, bool is_vector)
{
    lp_operation operation = {.op_class = LP_OP_INT_ALU};
    if (!dialect) return operation;
    lp_statement statement = read_statement(dialect, text);
    statement.is_vector = is_vector;
    dialect->interpret(&statement, &operation);
    if (operation.branch) operation.op_class = LP_OP_BRANCH;
    return operation;
}

lp_operation lp_read_operation(const lp_dialect *dialect, const char *text)
{
    return read_operation(dialect, text, false);
}

lp_operation lp_read_vector_operation(const lp_dialect *dialect, const char *text)
{
    return read_operation(dialect, text, true);
}

void lp_operation_set_class(lp_operation *operation, lp_op_class stated)
{
    const lp_op_class read = operation->op_class;
    const bool accesses = stated == LP_OP_LOAD || stated == LP_OP_STORE;
    /* gem5 has no class for a branch or a shift, and one class for many vector operations. */
    const bool is_finer = read == LP_OP_BRANCH || read == LP_OP_SYSTEM ||
                          (read == LP_OP_INT_SHIFT && stated == LP_OP_INT_ALU) ||
                          (accesses && (operation->also_stores || read == stated));
    if (is_finer) return;
    operation->op_class = stated == LP_OP_STORE_DATA ? LP_OP_INT_ALU : stated;
    operation->also_stores = false;
    if (stated != LP_OP_STORE || operation->data.count) return;
    operation->data = operation->dests;
    operation->dests.count = 0;
}

void lp_operation_crack(const lp_operation *operation, lp_cracking *out)
{
    const unsigned bytes =
        operation->access_bytes ? operation->access_bytes : LP_UNSIZED_ACCESS_BYTES;
    const unsigned first = out->count;
    if (operation->op_class != LP_OP_STORE) {
        lp_uop *uop = lp_crack(out, operation->op_class, operation->sources, operation->dests);
        if (operation->op_class == LP_OP_LOAD) uop->access_bytes = (uint8_t)bytes;
    }
    if (operation->op_class == LP_OP_STORE || operation->also_stores)
        lp_crack_store(out, operation->sources, operation->data, bytes);
    if (operation->op_class == LP_OP_STORE && operation->dests.count)
        lp_crack(out, LP_OP_INT_ALU, operation->sources, operation->dests);
    const lp_registers base = lp_one_register(operation->updated_base);
    if (base.count) lp_crack(out, LP_OP_INT_ALU, base, base);
    out->uops[first].flags &= (uint8_t)~LP_UOP_FUSIBLE;
}

void lp_dialect_vote(lp_dialect_poll *poll, const char *text)
{
    enum { ENOUGH_TEXTS = 256 };
    if (!*text || poll->texts == ENOUGH_TEXTS) return;
    poll->texts++;
    for (size_t i = 0; i < LP_COUNT_OF(dialects); i++) {
        const lp_statement statement = read_statement(dialects[i], text);
        if (!dialects[i]->is_telling(&statement)) continue;
        poll->votes[i]++;
        return;
    }
}

const lp_dialect *lp_dialect_winner(const lp_dialect_poll *poll)
{
    size_t best = 0;
    for (size_t i = 1; i < LP_COUNT_OF(dialects); i++)
        if (poll->votes[i] > poll->votes[best]) best = i;
    return poll->votes[best] && 4 * poll->votes[best] >= poll->texts ? dialects[best] : NULL;
}

bool lp_word_matches(const char *word, const char *patterns)
{
    for (const char *at = patterns;; at++) {
        char pattern[LP_WORD_BYTES] = "";
        const size_t length = strcspn(at, "|");
        if (*at == *word || strchr("*?[", *at)) {
            memcpy(pattern, at, LP_MIN(length, sizeof pattern - 1));
            if (fnmatch(pattern, word, 0) == 0) return true;
        }
        if (!*(at += length)) return false;
    }
}

int lp_numbered(const char *word, const char *start, int count)
{
    const size_t length = strlen(start);
    if (strncmp(word, start, length) != 0 || !isdigit((unsigned char)word[length])) return -1;
    char *end;
    const long number = strtol(word + length, &end, 10);
    return !*end && number < count ? (int)number : -1;
}

lp_op_class lp_class_by_rules(const char *mnemonic, const lp_class_rule *rules)
{
    for (; rules->patterns; rules++)
        if (lp_word_matches(mnemonic, rules->patterns)) return rules->op_class;
    return LP_OP_INT_ALU;
}

void lp_add_operands(lp_registers *list, const lp_statement *statement, unsigned first,
                     unsigned end)
{
    for (unsigned i = first; i < LP_MIN(end, statement->operand_count); i++)
        lp_registers_add(list, statement->operands[i].reg);
}

void lp_assign_operands(const lp_statement *statement, unsigned dest_count, lp_operation *out)
{
    lp_add_operands(&out->dests, statement, 0, dest_count);
    lp_add_operands(&out->sources, statement, dest_count, LP_MAX_OPERANDS);
}

void lp_assign_access(const lp_statement *statement, lp_operation *out)
{
    lp_registers *moved = out->op_class == LP_OP_STORE ? &out->data : &out->dests;
    bool past_address = false;
    for (unsigned i = 0; i < statement->operand_count; i++) {
        const lp_operand *operand = &statement->operands[i];
        past_address |= operand->in_address;
        lp_registers_add(past_address ? &out->sources : moved, operand->reg);
    }
}
