/* The cells that the tables of answers share. */
#include "base/file.h"
#include "base/text.h"
#include "engine/data/answers.h"
#include "engine/data/function.h"
#include <inttypes.h>
#include <math.h>

void lp_cell_limit(lp_table *table, const lp_lane_result *figures)
{
    lp_edge_kind top = lp_top_kind(figures);
    lp_cell_printf(table, "%s %.0f%%", lp_edge_kind_words(top),
                   100 * lp_share_of(figures->by_kind[top], figures->cycles));
}

void lp_cell_change(lp_table *table, double share)
{
    const double shown_as_zero = 0.0005;
    lp_cell_real(table, fabs(share) < shown_as_zero ? 0 : share);
}

void lp_cell_gain(lp_table *table, double speedup)
{
    const double slight = 0.005;
    double gain = speedup - 1;
    lp_cell_change(table, gain);
    lp_cell_style(table, gain >= slight ? LP_GOOD : gain <= -slight ? LP_BAD : LP_DIM);
}

lp_show lp_show_of_places(lp_grouping by)
{
    return by == LP_BY_FUNCTION ? LP_SHOW_FUNCTION : LP_SHOW_NAME;
}

void lp_cell_source(lp_table *table, const lp_hot_place *place, bool with_function)
{
    lp_text text = {0};
    if (place->file) lp_text_printf(&text, "%s:%" PRIu32, lp_path_name(place->file), place->line);
    if (with_function && place->function) {
        char *function = lp_brief_function(place->function);
        lp_text_printf(&text, "%s%s", text.length ? " in " : "", function);
        free(function);
    }
    lp_cell_text(table, text.length ? lp_text_string(&text) : place->instruction->text);
    lp_cell_style(table, LP_DIM);
    lp_text_free(&text);
}

void lp_cell_file_address(lp_table *table, const lp_hot_place *place)
{
    if (place && place->file_address && place->module)
        lp_cell_printf(table, "%s+0x%" PRIx64, lp_path_name(place->module), place->file_address);
    else
        lp_cell_text(table, "");
}

bool lp_has_moved_code(const lp_breakdown *places, size_t rows)
{
    for (const lp_hot_place *place = places->items;
         place && place < places->items + LP_MIN(rows, places->count); place++)
        if (place->file_address && place->file_address != place->instruction->pc) return true;
    return false;
}

void lp_cell_line_number(lp_table *table, const lp_hot_place *place)
{
    if (place->file)
        lp_cell_count(table, place->line);
    else
        lp_cell_null(table);
}

void lp_cell_interval(lp_table *table, double value, double margin)
{
    lp_cell_real(table, isnan(margin) ? NAN : fmax(value - margin, 0));
    lp_cell_real(table, value + margin);
}

void lp_cell_sampled(lp_table *table, uint64_t instructions)
{
    if (instructions)
        lp_cell_count(table, instructions);
    else
        lp_cell_null(table);
}
