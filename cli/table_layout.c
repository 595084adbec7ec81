/* Laying a table out for a person. */
#include "base/number.h"
#include "cli/table_cells.h"
#include <inttypes.h>
#include <math.h>

enum { GAP_COLUMNS = 2, BAR_COLUMNS = 20, NARROWEST_TEXT = 16, NARROWEST_BAR = 8 };

typedef struct {
    const lp_table *table;
    const lp_terminal *terminal;
    size_t *widths; /* By column; 0 for one that is not shown. */
    lp_text cell, line;
} table_layout;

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
        lp_text_add_terminal(text, cell->text);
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

static lp_stored_cell heading_cell(const lp_table_column *column)
{
    return (lp_stored_cell){LP_STORED_TEXT, LP_BOLD, .text = (char *)column->heading};
}

static void measure_column(table_layout *layout, size_t index)
{
    const lp_table_column *column = &layout->table->columns.items[index];
    if (!column->heading) return;
    size_t *width = &layout->widths[index];
    lp_stored_cell heading = heading_cell(column);
    spell_cell(layout, index, &heading);
    *width = lp_display_width(lp_text_string(&layout->cell));
    if (column->show == LP_SHOW_BAR) {
        *width = LP_MAX(*width, BAR_COLUMNS);
        return;
    }
    for (size_t row = 0; row < lp_table_rows(layout->table); row++) {
        spell_cell(layout, index, lp_table_cell(layout->table, row, index));
        size_t needed = lp_display_width(lp_text_string(&layout->cell));
        *width = LP_MAX(*width, needed);
    }
}

/* Takes from the text or bar with the most to spare until the table fits. Numbers stay whole. */
static void fit_terminal(table_layout *layout)
{
    const lp_table *table = layout->table;
    size_t total = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        if (layout->widths[i]) total += layout->widths[i] + GAP_COLUMNS;
    for (; total > layout->terminal->columns + GAP_COLUMNS; total--) {
        size_t *chosen = NULL, most_spare = 0;
        for (size_t i = 0; i < table->columns.count; i++) {
            lp_show show = table->columns.items[i].show;
            size_t least = show == LP_SHOW_BAR ? NARROWEST_BAR : NARROWEST_TEXT;
            if (show != LP_SHOW_TEXT && show != LP_SHOW_BAR) continue;
            if (layout->widths[i] <= least + most_spare) continue;
            chosen = &layout->widths[i];
            most_spare = *chosen - least;
        }
        if (!chosen) return;
        --*chosen;
    }
}

static void shorten(lp_text *text, size_t width, bool unicode)
{
    const char *ellipsis = unicode ? "…" : "...";
    text->length = lp_display_prefix(text->bytes, width - lp_display_width(ellipsis));
    lp_text_add(text, ellipsis);
}

static void add_cell(table_layout *layout, size_t index, const lp_stored_cell *cell)
{
    lp_show show = layout->table->columns.items[index].show;
    size_t width = layout->widths[index];
    spell_cell(layout, index, cell);
    if (lp_display_width(lp_text_string(&layout->cell)) > width)
        shorten(&layout->cell, width, layout->terminal->unicode);
    const char *text = lp_text_string(&layout->cell);
    size_t padding = width - lp_display_width(text);
    size_t before = show == LP_SHOW_TEXT || show == LP_SHOW_BAR ? 0 : padding;
    lp_style style = show == LP_SHOW_BAR && cell->style == LP_PLAIN ? LP_ACCENT : cell->style;
    lp_text_repeat(&layout->line, " ", before);
    lp_paint(&layout->line, layout->terminal, style, text);
    lp_text_repeat(&layout->line, " ", padding - before + GAP_COLUMNS);
}

/* `cells` is a row, or NULL for the headings. */
static void print_line(table_layout *layout, const lp_stored_cell *cells, FILE *file)
{
    lp_text *line = &layout->line;
    lp_text_clear(line);
    for (size_t i = 0; i < layout->table->columns.count; i++) {
        lp_stored_cell cell = cells ? cells[i] : heading_cell(&layout->table->columns.items[i]);
        if (layout->widths[i]) add_cell(layout, i, &cell);
    }
    while (line->length && line->bytes[line->length - 1] == ' ') line->length--;
    if (cells || line->length) fprintf(file, "%.*s\n", (int)line->length, lp_text_string(line));
}

void lp_table_print(const lp_table *table, const lp_terminal *terminal, FILE *file)
{
    table_layout layout = {table, terminal, .widths = LP_NEW_ARRAY(size_t, table->columns.count)};
    for (size_t i = 0; i < table->columns.count; i++) measure_column(&layout, i);
    if (terminal->columns) fit_terminal(&layout);
    print_line(&layout, NULL, file);
    for (size_t row = 0; row < lp_table_rows(table); row++)
        print_line(&layout, lp_table_cell(table, row, 0), file);
    lp_text_free(&layout.cell);
    lp_text_free(&layout.line);
    free(layout.widths);
}
