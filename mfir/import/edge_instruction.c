#include "mfir/import/edge_instruction.h"
#include "base/alloc.h"
#include "base/number.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { BASE_BYTES = 2, MAX_FIELD_BYTES = 8, ACCESS_BYTES = 8 };
static const char blanks[] = " \t,";

static bool parse_operation(const char *word, uint8_t *op_class)
{
    static const char *const short_names[LP_OP_CLASS_COUNT] = {[LP_OP_INT_ALU] = "alu",
                                                               [LP_OP_BLOCK_READ] = "read",
                                                               [LP_OP_BLOCK_MOV] = "mov",
                                                               [LP_OP_BLOCK_NULL] = "null"};
    for (*op_class = 0; *op_class < LP_OP_CLASS_COUNT; ++*op_class) {
        const char *short_name = short_names[*op_class];
        if (strcasecmp(word, short_name ? short_name : lp_op_class_name(*op_class)) == 0)
            return *op_class != LP_OP_STORE_DATA;
    }
    return false;
}

static lp_reg parse_operand(const char *word)
{
    uint64_t number;
    int letter = tolower((unsigned char)word[0]);
    if ((letter != 'r' && letter != 't') || !lp_parse_count(word + 1, &number)) return LP_NO_REG;
    lp_reg first = letter == 'r' ? 1 : LP_EDGE_REGISTERS_END;
    lp_reg end = letter == 'r' ? LP_EDGE_REGISTERS_END : LP_EDGE_OPERANDS_END;
    return number < (uint64_t)(end - first) ? (lp_reg)(first + number) : LP_NO_REG;
}

static bool add_operand(lp_reg *list, size_t capacity, lp_reg operand)
{
    for (size_t i = 0; i < capacity; i++) {
        if (list[i] != LP_NO_REG) continue;
        list[i] = operand;
        return true;
    }
    return false;
}

static bool parse_size(const char *word, lp_edge_instruction *out)
{
    static const char *const names[] = {"targets=", "opcode=", "immediate=", "bytes="};
    uint8_t *sizes[] = {&out->field_bytes[LP_FIELD_TARGETS], &out->field_bytes[LP_FIELD_OPCODE],
                        &out->field_bytes[LP_FIELD_IMMEDIATE], &out->uop.access_bytes};
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        uint64_t bytes;
        if (strncasecmp(word, names[i], length) != 0) continue;
        if (!lp_parse_count(word + length, &bytes) || bytes > MAX_FIELD_BYTES) return false;
        *sizes[i] = (uint8_t)bytes;
        return true;
    }
    return false;
}

static bool parse_attribute(const char *word, lp_edge_instruction *out)
{
    if (word[0] == '@') return lp_parse_count(word + 1, &out->address);
    if (strcasecmp(word, "skipped") == 0) return out->skipped = true;
    if (strcasecmp(word, "mispredicted") == 0) return out->mispredicted = true;
    return parse_size(word, out);
}

static void add_to_text(lp_edge_instruction *out, const char *word)
{
    size_t length = strlen(out->text);
    snprintf(out->text + length, sizeof out->text - length, length ? " %s" : "%s", word);
}

static lp_status check_operands(lp_uop *uop, lp_error *err)
{
    for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
        if (lp_is_edge_register(uop->sources[i]) && uop->op_class != LP_OP_BLOCK_READ)
            return lp_fail(err, LP_BAD_INPUT, "only `read` takes a register; read r%d into a t",
                           uop->sources[i] - 1);
    if (uop->op_class == LP_OP_BRANCH && uop->dests[0] != LP_NO_REG)
        return lp_fail(err, LP_BAD_INPUT, "a branch has no result; write it with another line");
    /* A null write passes the register's old value on. */
    if (uop->op_class == LP_OP_BLOCK_NULL && lp_is_edge_register(uop->dests[0]))
        add_operand(uop->sources, LP_MAX_SOURCES, uop->dests[0]);
    if (!lp_uop_accesses_memory(uop)) uop->access_bytes = 0;
    return LP_OK;
}

lp_status lp_edge_instruction_parse(char *line, lp_edge_instruction *out, lp_error *err)
{
    *out = (lp_edge_instruction){.uop.access_bytes = ACCESS_BYTES, .field_bytes = {BASE_BYTES}};
    lp_uop *uop = &out->uop;
    bool before_arrow = strstr(line, "<-");
    char *rest, *word = strtok_r(line, blanks, &rest);
    if (!word || !parse_operation(word, &uop->op_class))
        return lp_fail(err, LP_BAD_INPUT,
                       "`%.40s` is not `block`, `read`, `mov`, `null`, `alu` or an operation class",
                       word ? word : line);
    add_to_text(out, word);
    while ((word = strtok_r(NULL, blanks, &rest))) {
        if (parse_attribute(word, out)) continue;
        add_to_text(out, word);
        if (strcmp(word, "<-") == 0) before_arrow = false;
        if (strcmp(word, "<-") == 0 || strcasecmp(word, "if") == 0) continue;
        lp_reg operand = parse_operand(word);
        if (operand == LP_NO_REG)
            return lp_fail(err, LP_BAD_INPUT,
                           "`%.40s` is not r0 to r127, t0 to t126, @ADDRESS or a size of 0 to %d",
                           word, MAX_FIELD_BYTES);
        if (before_arrow ? !add_operand(uop->dests, LP_MAX_DESTS, operand)
                         : !add_operand(uop->sources, LP_MAX_SOURCES, operand))
            return lp_fail(err, LP_BAD_INPUT, "an instruction has at most %d results and %d inputs",
                           LP_MAX_DESTS, LP_MAX_SOURCES);
    }
    return check_operands(uop, err);
}
