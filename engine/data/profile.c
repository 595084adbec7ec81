#include "engine/data/profile.h"
#include "engine/answers.h"
#include <math.h>

static void add_shares(lp_table *table, const lp_flat_row *row, uint64_t samples)
{
    lp_cell_real(table, lp_share_of(row->total, samples));
    lp_cell_real(table, lp_share_of(row->self, samples));
    lp_cell_count(table, row->total);
    lp_cell_count(table, row->self);
}

static lp_table *new_share_table(void)
{
    static const lp_table_column columns[] = {{"total_share", "total", LP_SHOW_PERCENT, 1},
                                              {"self_share", "self", LP_SHOW_PERCENT, 1},
                                              {"total", "samples", LP_SHOW_NUMBER, 0},
                                              {"self", NULL, LP_SHOW_NUMBER, 0}};
    return LP_TABLE_OF(columns);
}

typedef struct {
    const lp_profile *profile;
    const uint64_t *totals;
    uint32_t *first_child, *next_sibling; /* The root stands for none. */
    lp_table *table;
} tree_walk;

static int by_total(const void *left, const void *right, void *context)
{
    const uint64_t *totals = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (totals[a] != totals[b]) return totals[a] < totals[b] ? -1 : 1;
    return a < b ? 1 : -1;
}

static void add_children(const tree_walk *walk, uint32_t parent, int depth)
{
    for (uint32_t node = walk->first_child[parent]; node; node = walk->next_sibling[node]) {
        const lp_flat_row row = {lp_profile_name(walk->profile, node),
                                 walk->profile->nodes.items[node].self, walk->totals[node]};
        add_shares(walk->table, &row, walk->totals[LP_PROFILE_ROOT]);
        lp_cell_count(walk->table, (uint64_t)depth);
        lp_cell_text(walk->table, row.name);
        lp_cell_printf(walk->table, "%*s%s", depth, "", row.name);
        add_children(walk, node, depth + 1);
    }
}

lp_table *lp_profile_tree_table(const lp_profile *profile, double least_share)
{
    size_t count = profile->nodes.count, shown = 0;
    uint64_t *totals = lp_profile_totals(profile);
    uint32_t *order = LP_NEW_ARRAY(uint32_t, count);
    for (uint32_t node = 1; node < count; node++)
        if (totals[node] && lp_share_of(totals[node], totals[LP_PROFILE_ROOT]) >= least_share)
            order[shown++] = node;
    qsort_r(order, shown, sizeof *order, by_total, totals);

    tree_walk walk = {profile, totals, LP_NEW_ARRAY(uint32_t, count), LP_NEW_ARRAY(uint32_t, count),
                      new_share_table()};
    for (size_t i = 0; i < shown; i++) {
        uint32_t *first = &walk.first_child[profile->nodes.items[order[i]].parent];
        walk.next_sibling[order[i]] = *first;
        *first = order[i];
    }
    lp_table_add_column(walk.table, (lp_table_column){"depth", NULL, LP_SHOW_PLAIN, 0});
    lp_table_add_column(walk.table, (lp_table_column){"function", NULL, LP_SHOW_TEXT, 0});
    lp_table_add_column(walk.table, (lp_table_column){NULL, "call tree", LP_SHOW_TEXT, 0});
    add_children(&walk, LP_PROFILE_ROOT, 0);
    free(walk.first_child);
    free(walk.next_sibling);
    free(order);
    free(totals);
    return walk.table;
}

lp_table *lp_profile_flat_table(const lp_profile *profile, double least_share)
{
    lp_table *table = new_share_table();
    lp_table_add_column(table, (lp_table_column){"function", "function", LP_SHOW_TEXT, 0});
    uint64_t samples = lp_profile_samples(profile);
    lp_flat_profile flat = lp_profile_flatten(profile);
    for (size_t i = 0; i < flat.count; i++) {
        if (lp_share_of(flat.items[i].total, samples) < least_share) continue;
        add_shares(table, &flat.items[i], samples);
        lp_cell_text(table, flat.items[i].name);
    }
    free(flat.items);
    return table;
}

static void add_change(lp_table *table, double before, double after)
{
    lp_cell_real(table, before);
    lp_cell_real(table, after);
    lp_cell_real(table, after - before);
    if (after != before) lp_cell_style(table, after > before ? LP_BAD : LP_GOOD);
}

lp_table *lp_profile_change_table(const lp_profile *before, const lp_profile *after,
                                  double least_share)
{
    static const lp_table_column columns[] = {{"self_before", "self before", LP_SHOW_PERCENT, 1},
                                              {"self_after", "after", LP_SHOW_PERCENT, 1},
                                              {"self_change", "change", LP_SHOW_CHANGE, 1},
                                              {"total_before", "total before", LP_SHOW_PERCENT, 1},
                                              {"total_after", "after", LP_SHOW_PERCENT, 1},
                                              {"total_change", "change", LP_SHOW_CHANGE, 1},
                                              {"function", "function", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    uint64_t earlier = lp_profile_samples(before), later = lp_profile_samples(after);
    lp_profile_changes changes = lp_profile_compare(before, after);
    for (size_t i = 0; i < changes.count; i++) {
        const lp_flat_change *row = &changes.items[i];
        double was = lp_share_of(row->before.total, earlier),
               is = lp_share_of(row->after.total, later);
        if (fmax(was, is) < least_share) continue;
        add_change(table, lp_share_of(row->before.self, earlier),
                   lp_share_of(row->after.self, later));
        add_change(table, was, is);
        lp_cell_text(table, row->name);
    }
    free(changes.items);
    return table;
}

char *lp_alarm_text(const lp_alarm *alarm)
{
    return lp_format("watchdog: %s holds %.0f%% of the samples at %.1f s, in %s of process %d",
                     alarm->what, 100 * alarm->share, alarm->at_seconds, alarm->function,
                     alarm->pid);
}
