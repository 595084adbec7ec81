/* The tables of a critical path, which several reports share. */
#include "engine/data/answers.h"
#include "engine/sample/margins.h"
#include <math.h>

lp_table *lp_causes_table(const lp_answers *answers, const lp_answer *answer, size_t rows,
                          bool shows_margins)
{
    const lp_lane_result *figures = &answer->figures;
    const char *margins = shows_margins && lp_has_path_margins(answers, answer) ? "+/-" : NULL;
    const lp_table_column columns[] = {
        {NULL, "Critical path", LP_SHOW_TEXT, 0}, {"kind", "kind", LP_SHOW_TEXT, 0},
        {"cycles", "cycles", LP_SHOW_NUMBER, 0},  {"share", "share", LP_SHOW_PERCENT, 1},
        {NULL, margins, LP_SHOW_PERCENT, 1},      {NULL, "", LP_SHOW_BAR, 0},
        {"cycles_low", NULL, LP_SHOW_NUMBER, 0},  {"cycles_high", NULL, LP_SHOW_NUMBER, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    lp_edge_kind order[LP_EDGE_KIND_COUNT];
    lp_rank_kinds(figures, order);
    for (size_t i = 0; i < rows && i < LP_EDGE_KIND_COUNT && figures->by_kind[order[i]]; i++) {
        uint64_t cycles = figures->by_kind[order[i]];
        lp_cell_text(table, lp_edge_kind_words(order[i]));
        lp_cell_text(table, lp_edge_kind_name(order[i]));
        lp_cell_style(table, LP_DIM);
        lp_cell_count(table, cycles);
        const double margin = lp_kind_margin(answers, answer, order[i]);
        lp_cell_real(table, lp_share_of(cycles, figures->cycles));
        lp_cell_real(table, margin / (double)figures->cycles);
        lp_cell_style(table, LP_DIM);
        lp_cell_real(table, lp_share_of(cycles, figures->cycles));
        lp_cell_interval(table, (double)cycles, margin);
    }
    return table;
}

static lp_table *new_places_table(lp_grouping by, bool has_sources, bool has_moved,
                                  bool has_margins)
{
    static const char *const headings[] = {"Function", "Address", "Line", "Loop"};
    static const char *const sources[] = {"hottest at", "source", NULL, "hottest at"};
    bool has_text = by == LP_BY_PC;
    const lp_table_column columns[] = {
        {"name", headings[by], lp_show_of_places(by), 0},
        {NULL, has_text && has_moved ? "objdump" : NULL, LP_SHOW_NAME, 0},
        {"cycles", "cycles", LP_SHOW_NUMBER, 0},
        {"share", "share", LP_SHOW_PERCENT, 1},
        {NULL, has_margins ? "+/-" : NULL, LP_SHOW_PERCENT, 1},
        {NULL, has_text && has_sources ? NULL : "", LP_SHOW_BAR, 0},
        {"instructions", NULL, LP_SHOW_NUMBER, 0},
        {"pc", NULL, LP_SHOW_HEX, 0},
        {"text", has_text ? "instruction" : NULL, LP_SHOW_TEXT, 0},
        {"function", by == LP_BY_LINE ? "function" : NULL, LP_SHOW_FUNCTION, 0},
        {"file", NULL, LP_SHOW_TEXT, 0},
        {"line", NULL, LP_SHOW_PLAIN, 0},
        {NULL, has_sources || !has_text ? sources[by] : NULL, LP_SHOW_TEXT, 0},
        {"where", NULL, LP_SHOW_TEXT, 0},
        {"module", NULL, LP_SHOW_TEXT, 0},
        {"file_address", NULL, LP_SHOW_HEX, 0},
        {"cycles_low", NULL, LP_SHOW_NUMBER, 0},
        {"cycles_high", NULL, LP_SHOW_NUMBER, 0}};
    return LP_TABLE_OF(columns);
}

lp_table *lp_places_table(const lp_breakdown *places, lp_grouping by, uint64_t cycles, size_t rows)
{
    rows = LP_MIN(rows, places->count);
    bool has_sources = false;
    for (size_t i = 0; i < rows; i++) has_sources |= places->items[i].function != NULL;
    lp_table *table = new_places_table(by, has_sources, lp_has_moved_code(places, rows),
                                       rows && !isnan(places->items->margin));
    for (const lp_hot_place *place = places->items; rows--; place++) {
        lp_cell_text(table, place->name);
        lp_cell_file_address(table, place);
        lp_cell_count(table, place->cycles);
        lp_cell_real(table, lp_share_of(place->cycles, cycles));
        lp_cell_real(table, place->margin / (double)cycles);
        lp_cell_style(table, LP_DIM);
        lp_cell_real(table, lp_share_of(place->cycles, cycles));
        lp_cell_count(table, place->executions);
        lp_cell_count(table, place->instruction->pc);
        lp_cell_text(table, place->instruction->text);
        lp_cell_text(table, place->function);
        lp_cell_text(table, place->file);
        lp_cell_line_number(table, place);
        lp_cell_source(table, place, by != LP_BY_FUNCTION);
        char *where = place->known ? lp_hot_place_where(place, by) : NULL;
        lp_cell_text(table, where);
        free(where);
        lp_cell_text(table, place->module);
        if (place->file_address)
            lp_cell_count(table, place->file_address);
        else
            lp_cell_null(table);
        lp_cell_interval(table, (double)place->cycles, place->margin);
    }
    return table;
}
