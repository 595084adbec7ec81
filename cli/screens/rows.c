#include "cli/screens/rows.h"
#include "engine/data/answers.h"

size_t lp_sweep_of(const lp_scenario_set *set, size_t index)
{
    size_t s = 0;
    while (s < set->sweeps.count &&
           index - set->sweeps.items[s].first >= set->sweeps.items[s].count)
        s++;
    return s;
}

static void thin_out(const lp_answers *answers, const lp_set_sweep *placed, bool all_verified,
                     bool *left_out)
{
    bool has_row = false;
    for (size_t i = placed->first; i < placed->first + placed->count; i++) {
        left_out[i] = all_verified || !answers->items[i].verified.done;
        has_row |= !left_out[i];
    }
    if (!has_row) left_out[lp_best_of_sweep(answers, placed)] = false;
}

lp_scenario_rows lp_choose_rows(const lp_answers *answers, size_t most_rows)
{
    lp_scenario_rows rows = {.order = LP_NEW_ARRAY(size_t, answers->count)};
    rows.count = lp_answers_rank(answers, rows.order);
    if (rows.count <= most_rows + 1) { /* The last takes no more room than a summary. */
        rows.shown = rows.count;
        return rows;
    }
    bool all_verified = answers->items[rows.order[rows.count - 1]].verified.done;
    bool *left_out = LP_NEW_ARRAY(bool, answers->count);
    for (size_t s = 0; s < answers->set->sweeps.count; s++)
        thin_out(answers, &answers->set->sweeps.items[s], all_verified, left_out);
    for (size_t i = 0; i < rows.count; i++) {
        size_t index = rows.order[i];
        if (rows.shown < most_rows && !left_out[index])
            rows.order[rows.shown++] = index;
        else
            rows.slowest = index;
    }
    free(left_out);
    return rows;
}
