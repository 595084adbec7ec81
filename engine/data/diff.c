#include "engine/data/diff.h"
#include <math.h>

#define AS_NAMES(enumerator, one, list) {#one, #list},
static const struct {
    const char *one, *list;
} aspect_names[] = {LP_DIFF_ASPECTS(AS_NAMES)};

static const lp_table_column row_columns[] = {
    {.key = "name"},   {.key = "function"},   {.key = "earlier_name"},
    {.key = "before"}, {.key = "after"},      {.key = "change"},
    {.key = "share"},  {.key = "change_low"}, {.key = "change_high"}};

static void add_cycles(lp_table *table, double cycles)
{
    if (fabs(cycles) < (double)INT64_MAX)
        lp_cell_integer(table, llround(cycles));
    else
        lp_cell_null(table);
}

static void add_row(lp_table *table, const lp_diff *diff, const lp_diff_row *row)
{
    lp_cell_text(table, row->name);
    lp_cell_text(table, row->function);
    lp_cell_text(table, row->earlier_name);
    add_cycles(table, row->cycles[LP_BEFORE].value);
    add_cycles(table, row->cycles[LP_AFTER].value);
    add_cycles(table, row->change);
    lp_cell_real(table, row->change / diff->sides[LP_BEFORE].cycles.value);
    add_cycles(table, row->low < row->high ? row->low : NAN);
    add_cycles(table, row->low < row->high ? row->high : NAN);
}

static json_t *interval_json(double low, double high)
{
    return low < high ? lp_json_reals((const double[]){low, high}, 2) : json_null();
}

static json_t *side_json(const lp_diff_side *side)
{
    const lp_figure cycles = side->cycles;
    return json_pack(
        "{so so so so so so so so so sb}", "name", lp_json_text(side->name), "machine",
        lp_json_text(side->machine), "instructions", lp_json_count((uint64_t)side->instructions),
        "cycles", lp_json_count((uint64_t)cycles.value), "confidence_95",
        interval_json(cycles.value - cycles.margin, cycles.value + cycles.margin), "seconds",
        lp_json_real(side->seconds), "ending", lp_json_text(side->ending), "exit_status",
        side->exited ? json_integer(side->exit_status) : json_null(), "repeatable",
        side->is_unrepeatable ? json_false()
        : side->is_repeatable ? json_true()
                              : json_null(),
        "interrupted", side->was_interrupted);
}

json_t *lp_diff_json(const lp_diff *diff, size_t rows)
{
    json_t *root =
        json_pack("{so so so so so so so}", "before", side_json(&diff->sides[LP_BEFORE]), "after",
                  side_json(&diff->sides[LP_AFTER]), "change", lp_json_real(diff->change),
                  "confidence_95", interval_json(diff->low, diff->high), "speedup",
                  lp_json_real(1 / (1 + diff->change)), "incomparable",
                  lp_json_text(diff->incomparable), "warnings", lp_json_names(&diff->warnings));
    for (lp_diff_aspect aspect = 0; aspect < LP_DIFF_ASPECT_COUNT; aspect++) {
        lp_table *table = LP_TABLE_OF(row_columns);
        for (size_t i = 0; i < LP_MIN(rows, diff->rows[aspect].count); i++)
            add_row(table, diff, &diff->rows[aspect].items[i]);
        json_object_set_new(root, aspect_names[aspect].list,
                            lp_diff_has(diff, aspect) ? lp_table_json(table) : json_null());
        lp_table_free(table);
    }
    return root;
}

lp_table *lp_diff_csv(const lp_diff *diff, size_t rows)
{
    lp_table *table = lp_table_new(&(lp_table_column){.key = "by"}, 1);
    for (size_t i = 0; i < LP_COUNT_OF(row_columns); i++)
        lp_table_add_column(table, row_columns[i]);
    const lp_figure before = diff->sides[LP_BEFORE].cycles, after = diff->sides[LP_AFTER].cycles;
    const double change = after.value - before.value, margin = hypot(before.margin, after.margin);
    lp_cell_text(table, "total");
    add_row(
        table, diff,
        &(lp_diff_row){
            .name = "cycles", .cycles = {before, after}, change, change - margin, change + margin});
    for (lp_diff_aspect aspect = 0; aspect < LP_DIFF_ASPECT_COUNT; aspect++)
        for (size_t i = 0; i < LP_MIN(rows, diff->rows[aspect].count); i++) {
            lp_cell_text(table, aspect_names[aspect].one);
            add_row(table, diff, &diff->rows[aspect].items[i]);
        }
    return table;
}
