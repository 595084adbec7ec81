/* Laying a table out for a person. */
#include "base/number.h"
#include "cli/terminal.h"
#include "engine/data/function.h"
#include "engine/data/table_cells.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { GAP_COLUMNS = 2, BAR_COLUMNS = 20, NARROWEST_BAR = 8, NARROWEST_PROSE = 24 };
enum { ADDRESS_COLUMNS = 14 };

typedef struct {
    const lp_table *table;
    const lp_terminal *terminal;
    size_t *widths; /* By column; 0 for one that is not shown. */
    bool folds;     /* The heading of a number takes two lines, if it has two words. */
    lp_text cell, line;
} table_layout;

static bool is_name(lp_show show)
{
    return show == LP_SHOW_NAME || show == LP_SHOW_FUNCTION;
}

static bool is_text(lp_show show)
{
    return show == LP_SHOW_TEXT || show == LP_SHOW_PROSE || is_name(show);
}

static double number_in(const lp_stored_cell *cell)
{
    if (cell->type == LP_STORED_COUNT) return (double)cell->count;
    return cell->type == LP_STORED_INTEGER ? (double)cell->integer : cell->real;
}

static void add_number(lp_text *text, const lp_table_column *column, const lp_stored_cell *cell)
{
    bool grouped = column->show == LP_SHOW_NUMBER;
    if (cell->type == LP_STORED_REAL) {
        if (grouped && column->decimals == 0 && cell->real >= 0 && cell->real < (double)INT64_MAX)
            lp_text_add(text, lp_grouped_text((uint64_t)llround(cell->real)).text);
        else if (!grouped && column->decimals && cell->real != 0 && fabs(cell->real) < 0.01)
            lp_text_printf(text, "%.*g", column->decimals, cell->real); /* Not 0.000. */
        else if (grouped || column->decimals)
            lp_text_printf(text, "%.*f", column->decimals, cell->real);
        else
            lp_text_printf(text, "%.10g", cell->real);
        return;
    }
    uint64_t magnitude = cell->type == LP_STORED_INTEGER ? -(uint64_t)cell->integer : cell->count;
    if (cell->type == LP_STORED_INTEGER) lp_text_add(text, "-");
    if (grouped)
        lp_text_add(text, lp_grouped_text(magnitude).text);
    else
        lp_text_printf(text, "%" PRIu64, magnitude);
}

/* Leaves the cell's safe text in layout->cell. */
static void spell_cell(table_layout *layout, size_t index, const lp_stored_cell *cell)
{
    const lp_table_column *column = &layout->table->columns.items[index];
    lp_text *text = &layout->cell;
    lp_text_clear(text);
    if (cell->type == LP_STORED_TEXT) {
        char *brief = column->show == LP_SHOW_FUNCTION ? lp_brief_function(cell->text) : NULL;
        lp_text_add_terminal(text, brief ? brief : cell->text);
        free(brief);
        return;
    }
    if (cell->type == LP_STORED_NULL) {
        if (column->show != LP_SHOW_BAR) lp_text_add(text, "-");
        return;
    }
    double number = number_in(cell);
    switch (column->show) {
    case LP_SHOW_PERCENT: lp_text_printf(text, "%.*f%%", column->decimals, number * 100); break;
    case LP_SHOW_CHANGE: lp_text_printf(text, "%+.*f%%", column->decimals, number * 100); break;
    case LP_SHOW_RATIO: lp_text_printf(text, "%.*fx", column->decimals, number); break;
    case LP_SHOW_BAR: lp_draw_bar(text, layout->terminal, number, layout->widths[index]); break;
    default: add_number(text, column, cell);
    }
}

/* The same for the upper or the lower line of a column's heading. */
static void spell_heading(table_layout *layout, size_t index, bool upper)
{
    const lp_table_column *column = &layout->table->columns.items[index];
    const char *heading = column->heading;
    const char *fold = layout->folds && !is_text(column->show) ? strrchr(heading, ' ') : NULL;
    char *part = upper ? lp_format("%.*s", fold ? (int)(fold - heading) : 0, heading)
                       : lp_strdup(fold ? fold + 1 : heading);
    lp_text_clear(&layout->cell);
    lp_text_add_terminal(&layout->cell, part);
    free(part);
}

static void make_room_for_cell(table_layout *layout, size_t index)
{
    size_t needed = lp_display_width(lp_text_string(&layout->cell));
    layout->widths[index] = LP_MAX(layout->widths[index], needed);
}

static void measure_column(table_layout *layout, size_t index)
{
    const lp_table_column *column = &layout->table->columns.items[index];
    if (!column->heading) return;
    layout->widths[index] = column->show == LP_SHOW_BAR ? BAR_COLUMNS : 0;
    for (int upper = 0; upper <= 1; upper++) {
        spell_heading(layout, index, upper);
        make_room_for_cell(layout, index);
    }
    for (size_t row = 0; column->show != LP_SHOW_BAR && row < lp_table_rows(layout->table); row++) {
        spell_cell(layout, index, lp_table_cell(layout->table, row, index));
        make_room_for_cell(layout, index);
    }
}

static bool fits(const table_layout *layout)
{
    size_t total = 0;
    for (size_t i = 0; i < layout->table->columns.count; i++)
        if (layout->widths[i]) total += layout->widths[i] + GAP_COLUMNS;
    return !layout->terminal->columns || total <= layout->terminal->columns + GAP_COLUMNS;
}

/* Numbers stay whole, and so does a name that is an address. */
static size_t least_width(lp_show show, size_t least_text)
{
    if (show == LP_SHOW_BAR) return NARROWEST_BAR;
    if (show == LP_SHOW_PROSE) return NARROWEST_PROSE;
    if (is_name(show)) return LP_MAX(least_text, ADDRESS_COLUMNS);
    return is_text(show) ? least_text : SIZE_MAX;
}

/* Takes from the column with the most to spare, until the table fits. */
static bool shrink(table_layout *layout, size_t least_text)
{
    while (!fits(layout)) {
        size_t *chosen = NULL, most_spare = 0;
        for (size_t i = 0; i < layout->table->columns.count; i++) {
            size_t least = least_width(layout->table->columns.items[i].show, least_text);
            if (layout->widths[i] <= least || layout->widths[i] - least <= most_spare) continue;
            chosen = &layout->widths[i];
            most_spare = *chosen - least;
        }
        if (!chosen) return false;
        --*chosen;
    }
    return true;
}

/* False if no way fits. Bars and prose always give way first, since they lose nothing by it. */
static bool choose_widths(table_layout *layout)
{
    static const struct {
        bool folds;
        size_t least_text;
    } ways[] = {{false, 24}, {true, 16}, {true, 8}, {false, 24}};
    for (size_t way = 0; way < LP_COUNT_OF(ways); way++) {
        layout->folds = ways[way].folds;
        for (size_t i = 0; i < layout->table->columns.count; i++) measure_column(layout, i);
        if (shrink(layout, SIZE_MAX) || shrink(layout, ways[way].least_text)) return true;
    }
    return false;
}

static void shorten(lp_text *text, size_t width, bool keeps_end, bool unicode)
{
    const char *ellipsis = unicode ? "…" : "...";
    char *whole = lp_text_take(text);
    size_t room = width - lp_display_width(ellipsis), end_room = keeps_end ? (room + 1) / 2 : 0;
    const char *end = whole + strlen(whole);
    for (const char *at = end; keeps_end && at-- > whole;) {
        if ((*at & 0xc0) == 0x80) continue; /* Within a character of UTF-8. */
        if (lp_display_width(at) > end_room) break;
        end = at;
    }
    lp_text_add_bytes(text, whole, lp_display_prefix(whole, room - end_room));
    lp_text_printf(text, "%s%s", ellipsis, end);
    free(whole);
}

/* Appends layout->cell to the line. */
static void add_cell(table_layout *layout, size_t index, lp_style style)
{
    lp_show show = layout->table->columns.items[index].show;
    size_t width = layout->widths[index];
    if (lp_display_width(lp_text_string(&layout->cell)) > width)
        shorten(&layout->cell, width, is_name(show), layout->terminal->unicode);
    const char *text = lp_text_string(&layout->cell);
    size_t padding = width - lp_display_width(text);
    size_t before = is_text(show) || show == LP_SHOW_BAR ? 0 : padding;
    lp_text_repeat(&layout->line, " ", before);
    lp_paint(&layout->line, layout->terminal, style, text);
    lp_text_repeat(&layout->line, " ", padding - before + GAP_COLUMNS);
}

static void add_prose(table_layout *layout, size_t index)
{
    size_t indent = 0;
    for (size_t i = 0; i < index; i++)
        if (layout->widths[i]) indent += layout->widths[i] + GAP_COLUMNS;
    lp_wrap(&layout->line, lp_text_string(&layout->cell), indent, indent + layout->widths[index]);
}

static void end_line(table_layout *layout, bool even_if_blank, FILE *file)
{
    lp_text *line = &layout->line;
    while (line->length && line->bytes[line->length - 1] == ' ') line->length--;
    if (even_if_blank || line->length)
        fprintf(file, "%.*s\n", (int)line->length, lp_text_string(line));
    lp_text_clear(line);
}

static void print_headings(table_layout *layout, bool upper, FILE *file)
{
    for (size_t i = 0; i < layout->table->columns.count; i++) {
        if (!layout->widths[i]) continue;
        spell_heading(layout, i, upper);
        add_cell(layout, i, LP_BOLD);
    }
    end_line(layout, false, file);
}

static void print_row(table_layout *layout, size_t row, FILE *file)
{
    for (size_t i = 0; i < layout->table->columns.count; i++) {
        if (!layout->widths[i]) continue;
        const lp_stored_cell *cell = lp_table_cell(layout->table, row, i);
        lp_show show = layout->table->columns.items[i].show;
        spell_cell(layout, i, cell);
        if (show == LP_SHOW_PROSE)
            add_prose(layout, i);
        else
            add_cell(layout, i,
                     show == LP_SHOW_BAR && cell->style == LP_PLAIN ? LP_ACCENT : cell->style);
    }
    end_line(layout, true, file);
}

static void print_lines(table_layout *layout, FILE *file)
{
    print_headings(layout, true, file);
    print_headings(layout, false, file);
    for (size_t row = 0; row < lp_table_rows(layout->table); row++) print_row(layout, row, file);
}

/* As many columns at a time as fit, and the first each time, to tell the rows apart. */
static void print_in_parts(table_layout *layout, FILE *file)
{
    size_t count = layout->table->columns.count, *shown = layout->widths, first = 0, taken = 0;
    size_t *all = lp_duplicate(shown, count * sizeof *shown);
    while (!all[first]) first++;
    memset(shown + first + 1, 0, (count - first - 1) * sizeof *shown);
    for (size_t i = first + 1; i < count; i++) {
        shown[i] = all[i];
        if (!all[i] || !taken++ || fits(layout)) continue;
        shown[i] = 0;
        print_lines(layout, file);
        fputc('\n', file);
        memset(shown + first + 1, 0, (i - first - 1) * sizeof *shown);
        shown[i] = all[i];
    }
    print_lines(layout, file);
    free(all);
}

void lp_table_print(const lp_table *table, const lp_terminal *terminal, FILE *file)
{
    table_layout layout = {table, terminal, .widths = LP_NEW_ARRAY(size_t, table->columns.count)};
    if (choose_widths(&layout))
        print_lines(&layout, file);
    else
        print_in_parts(&layout, file);
    lp_text_free(&layout.cell);
    lp_text_free(&layout.line);
    free(layout.widths);
}
