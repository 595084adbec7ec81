#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/ask.h"
#include <math.h>

/* An interaction below this share of the cycles is not worth a word or a colour. */
static const double notable_share = 0.005;

static void add_interaction(lp_table *table, double share)
{
    lp_cell_change(table, share);
    lp_cell_style(table, fabs(share) < notable_share ? LP_DIM : share > 0 ? LP_GOOD : LP_CAUTION);
}

/* The upper triangle would repeat the lower. */
static lp_table *matrix_table(const lp_interactions *found, double cycles)
{
    static const lp_table_column columns[] = {{NULL, "", LP_SHOW_PLAIN, 0},
                                              {NULL, "Cause", LP_SHOW_TEXT, 0},
                                              {NULL, "alone", LP_SHOW_PERCENT, 1},
                                              {NULL, "Shapley", LP_SHOW_PERCENT, 1}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t other = 1; other < found->count; other++)
        lp_table_add_column(
            table, (lp_table_column){NULL, lp_grouped_text(other).text, LP_SHOW_CHANGE, 1});
    for (size_t cause = 0; cause < found->count; cause++) {
        lp_cell_count(table, cause + 1);
        lp_cell_text(table, found->names[cause]);
        lp_cell_real(table, found->pairs[cause][cause] / cycles);
        lp_cell_real(table, found->shapley[cause] / cycles);
        for (size_t other = 0; other < cause; other++)
            add_interaction(table, found->pairs[cause][other] / cycles);
        for (size_t other = cause + 1; other < found->count; other++) lp_cell_text(table, "");
    }
    return table;
}

/* `sign` is +1 for the pair that gains most from being fixed together, and -1 for the least. */
static void show_extreme(lp_report *report, const lp_interactions *found, double cycles, int sign)
{
    size_t first = 0, second = 1;
    for (size_t b = 1; b < found->count; b++)
        for (size_t a = 0; a < b; a++)
            if (sign * found->pairs[a][b] > sign * found->pairs[first][second])
                first = a, second = b;
    if (sign * found->pairs[first][second] < notable_share * cycles) return;
    double apart = found->pairs[first][first] + found->pairs[second][second];
    lp_report_line(report, LP_PLAIN, "%s: %s and %s save %.1f%% together, and %.1f%% apart.",
                   sign > 0 ? "Better together" : "Overlapping", found->names[first],
                   found->names[second], 100 * (apart + found->pairs[first][second]) / cycles,
                   100 * apart / cycles);
}

void lp_show_interact(lp_report *report, const lp_call *call)
{
    const lp_answers *answers = ((lp_interact_work *)call->own)->answers;
    const lp_interactions *found = &((lp_interact_work *)call->own)->found;
    double cycles = (double)answers->items->figures.cycles;
    lp_introduce(report, call, answers);
    lp_report_heading(report, "Cycles saved by fixing each cause, and what each pair adds to that");
    lp_report_table(report, matrix_table(found, cycles));
    lp_report_line(report, LP_DIM, "A pair with + pays only together; a pair with - overlaps.");
    lp_report_line(report, LP_PLAIN, "%s", "");
    lp_report_line(report, LP_PLAIN, "Fixing all saves %.1f%%, which the Shapley shares divide.",
                   100 * found->total / cycles);
    show_extreme(report, found, cycles, +1);
    show_extreme(report, found, cycles, -1);
}
