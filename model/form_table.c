/* The tables are our own, so a fault in one is a bug, and is asserted against. */
#include "model/form_table.h"
#include "base/alloc.h"
#include "base/embedded.h"
#include <assert.h>
#include <ctype.h>

extern const lp_embedded lp_form_files[];

/* In the order of the words of x86.forms. */
static const char *const file_names[] = {
    NULL, "skylake.txt", "icelake.txt", "golden-cove.txt", "zen3.txt", "zen4.txt", "zen5.txt"};
/* In the order of lp_step_marks. */
static const char *const mark_names[] = {"side", "joins",  "apart", "false", "idiom", "copies",
                                         "low",  "vector", "data",  "first", "last"};

static bool is_word(const char *text, size_t length, const char *word)
{
    return *text == *word && strncmp(text, word, length) == 0 && !word[length];
}

static size_t word_length(const char *text)
{
    return strcspn(text, " ,\n");
}

static const char *next_line(const char *text)
{
    return strchr(text, '\n') + 1;
}

static void read_word(const char *word, size_t length, lp_step *step)
{
    for (size_t i = 0; i < LP_COUNT_OF(mark_names); i++) {
        if (!is_word(word, length, mark_names[i])) continue;
        step->marks |= 1U << i;
        return;
    }
    if (*word == 'p') {
        for (size_t i = 1; i < length; i++)
            step->ports |= 1U << (isdigit(word[i]) ? word[i] - '0' : word[i] - 'a' + 10);
        return;
    }
    assert(isdigit(*word) || *word == 'x' || *word == '/');
    uint32_t number = (uint32_t)strtoul(word + !isdigit(*word), NULL, 10);
    *(*word == 'x' ? &step->repeats : *word == '/' ? &step->interval : &step->latency) = number;
}

/* As in "int_div 14 /10 p4 low". Returns where it ends. */
static const char *read_step(const char *text, lp_step *out)
{
    *out = (lp_step){.repeats = 1};
    size_t length = word_length(text);
    while (!is_word(text, length, lp_op_class_name(out->op_class))) {
        out->op_class++;
        assert(out->op_class < LP_OP_CLASS_COUNT);
    }
    for (text += length; *text == ' '; text += length) {
        length = word_length(++text);
        read_word(text, length, out);
    }
    return text;
}

void lp_form_table_open(uint32_t forms, lp_form_table *out)
{
    *out = (lp_form_table){0};
    if (!forms) return;
    assert(forms < LP_COUNT_OF(file_names));
    const char *line = lp_embedded_text(lp_form_files, file_names[forms]);
    for (lp_step step; !isalpha(*line); line = next_line(line)) {
        if (*line == '#') continue;
        read_step(line + 2, &step);
        if (*line == '=')
            out->plain[step.op_class] = step;
        else if (step.ports)
            out->ports[out->port_count++] = step;
        else
            out->latencies[out->latency_count++] = step;
        assert(out->port_count <= LP_MAX_TABLE_ROWS && out->latency_count <= LP_MAX_TABLE_ROWS);
    }
    out->begin = line;
    out->end = line + strlen(line);
}

/* A space ends a line's mnemonic, and sorts before every letter and digit. */
static int compare_mnemonic(const char *line, const char *mnemonic, size_t length)
{
    int order = strncmp(line, mnemonic, length);
    return order ? order : line[length] != ' ';
}

static const char *first_line_from(const lp_form_table *table, const char *mnemonic, size_t length)
{
    const char *low = table->begin, *high = table->end;
    while (low < high) {
        const char *middle = low + (high - low) / 2;
        while (middle > low && middle[-1] != '\n') middle--;
        if (compare_mnemonic(middle, mnemonic, length) < 0)
            low = next_line(middle);
        else
            high = middle;
    }
    return low;
}

bool lp_form_table_find(const lp_form_table *table, const char *mnemonic, const char *operands,
                        lp_steps *out)
{
    size_t length = strlen(mnemonic);
    for (const char *line = first_line_from(table, mnemonic, length);
         line != table->end && compare_mnemonic(line, mnemonic, length) == 0;
         line = next_line(line)) {
        bool listed = false;
        const char *at = line + length;
        while (at[1] != '=') {
            size_t used = word_length(++at);
            listed |= is_word(at, used, operands);
            at += used;
        }
        if (!listed) continue;
        for (out->count = 0, at++; *at != '\n';) {
            assert(out->count < LP_MAX_FORM_STEPS);
            at = read_step(at + 2, &out->items[out->count++]);
        }
        return true;
    }
    return false;
}

static uint8_t row_of(const lp_step *rows, uint32_t count, const lp_step *step, bool by_ports)
{
    const lp_step *row = rows;
    while (row < rows + count &&
           (row->op_class != step->op_class ||
            (by_ports ? row->ports != step->ports : row->latency != step->latency)))
        row++;
    assert(row < rows + count);
    return (uint8_t)(LP_FIRST_TABLE_ROW + (row - rows));
}

void lp_form_table_set_latency(const lp_form_table *table, const lp_step *step, lp_op *op)
{
    const lp_step *plain = &table->plain[step->op_class];
    bool is_faster = step->latency < plain->latency;
    op->latency_row = is_faster ? row_of(table->latencies, table->latency_count, step, false)
                                : (uint8_t)step->op_class;
    op->extra_latency = is_faster ? 0 : (uint8_t)(step->latency - plain->latency);
    op->extra_interval = (int8_t)((int)step->interval - (int)plain->interval);
}

void lp_form_table_set_ports(const lp_form_table *table, const lp_step *step, lp_op *op)
{
    op->port_row = step->ports == table->plain[step->op_class].ports
                       ? (uint8_t)step->op_class
                       : row_of(table->ports, table->port_count, step, true);
}
