/* A study for a person: the machine to build, how much each axis matters, and what else is good. */
#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/studies.h"
#include "engine/data/answers.h"
#include <math.h>

enum { FRONT_ROWS = 8 };

static const lp_trial *trial_at(const lp_study *study, size_t index)
{
    return &study->trials.all.items[index];
}

static const char *value_in(const lp_study *study, const lp_curve *curve, const lp_trial *trial)
{
    return lp_curve_value(curve, trial->point.at[curve->axis - study->trials.sweep->axes.items]);
}

static void show_machine(lp_report *report, const lp_study *study, const char *title, size_t index)
{
    const lp_trial *trial = trial_at(study, index);
    lp_text line = {0};
    lp_text_printf(&line, "%s: %+.1f%%", title, 100 * (trial->score.speedup - 1));
    if (!isnan(lp_speedup_margin_of(&trial->score)))
        lp_text_printf(&line, " +/- %.1f%%", 100 * lp_speedup_margin_of(&trial->score));
    if (!isnan(trial->score.simulated))
        lp_text_printf(&line, " (simulated %+.1f%%)", 100 * (trial->score.simulated - 1));
    for (lp_cost_kind kind = 0; kind < LP_COST_KIND_COUNT; kind++)
        if (!isnan(trial->costs[kind]))
            lp_text_printf(&line, ", %s %.4g", lp_cost_kind_name(kind), trial->costs[kind]);
    if (study->trials.plan->has_shipped_prices) lp_text_add(&line, ", at illustrative prices");
    lp_report_line(report, LP_PLAIN, "%s", lp_text_string(&line));
    lp_text_free(&line);
}

static void show_decision(lp_report *report, const lp_study *study)
{
    const lp_trials *trials = &study->trials;
    size_t evaluated = 0, ties = 0;
    for (size_t i = 0; i < trials->all.count; i++) {
        evaluated += trial_at(study, i)->state == LP_EVALUATED;
        ties += trial_at(study, i)->ties_best && i != study->best;
    }
    lp_report_heading(report, "Sweep %s: %s of %s machines, by %s, in %zu pass%s",
                      trials->sweep->name, lp_grouped_text(evaluated).text,
                      lp_grouped_text((uint64_t)lp_sweep_size(trials->sweep)).text,
                      lp_study_method_name(study->method), trials->passes,
                      trials->passes == 1 ? "" : "es");
    const uint64_t sampled = trial_at(study, study->best)->score.sampled_instructions;
    if (sampled)
        lp_report_line(report, LP_DIM, "Sampled %s instructions; +/- is a 95%% interval.",
                       lp_rounded_text(sampled).text);
    show_machine(report, study,
                 lp_study_plan_has_budget(trials->plan) ? "Best within the budget" : "Best",
                 study->best);
    if (study->cheapest_tie != study->best)
        show_machine(report, study, "Cheapest that ties with it", study->cheapest_tie);
    if (ties)
        lp_report_line(report, LP_DIM,
                       "%zu other%s with the best: the model cannot tell %.1f%% apart.", ties,
                       ties == 1 ? " ties" : "s tie", 100 * study->tie);
}

static lp_table *curves_table(const lp_study *study, const lp_terminal *terminal)
{
    bool priced = !isnan(lp_trial_cost(trial_at(study, study->best)));
    const lp_table_column columns[] = {
        {NULL, "Axis", LP_SHOW_TEXT, 0},
        {NULL, "best", LP_SHOW_TEXT, 0},
        {NULL, study->cheapest_tie != study->best ? "cheapest" : NULL, LP_SHOW_TEXT, 0},
        {NULL, "curve", LP_SHOW_TEXT, 0},
        {NULL, "swing", LP_SHOW_PERCENT, 1},
        {NULL, "knee", LP_SHOW_TEXT, 0},
        {NULL, "enough", LP_SHOW_TEXT, 0},
        {NULL, priced ? "pays" : NULL, LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t c = 0; c < study->curves.count; c++) {
        const lp_curve *curve = &study->curves.items[c];
        lp_cell_text(table, curve->axis->brief);
        lp_cell_text(table, value_in(study, curve, trial_at(study, study->best)));
        lp_cell_text(table, value_in(study, curve, trial_at(study, study->cheapest_tie)));
        lp_cell_curve(table, terminal, curve->speedups[LP_DRAM_AS_IS], curve->axis->values.count);
        lp_cell_real(table, curve->swing);
        if (curve->swing <= study->tie) lp_cell_style(table, LP_DIM);
        lp_cell_text(table, lp_curve_value(curve, curve->knees[LP_DRAM_AS_IS]));
        if (curve->knee_moves) lp_cell_style(table, LP_CAUTION);
        lp_cell_text(table, lp_curve_value(curve, curve->enough));
        lp_cell_text(table, lp_curve_value(curve, curve->worthwhile));
    }
    return table;
}

static void show_rechecks(lp_report *report, const lp_study *study)
{
    size_t steady = 0, moving = 0;
    for (size_t c = 0; c < study->curves.count; c++) {
        const lp_curve *curve = &study->curves.items[c];
        steady += curve->rechecked && !curve->knee_moves;
        if (!curve->knee_moves) continue;
        moving++;
        const char *lower = lp_curve_value(curve, curve->knees[LP_DRAM_FASTER]);
        const char *higher = lp_curve_value(curve, curve->knees[LP_DRAM_SLOWER]);
        lp_report_line(report, LP_CAUTION,
                       "The knee of %s moves with DRAM latency: %s at -25%%, %s at +25%%.",
                       curve->axis->brief, lower ? lower : "none", higher ? higher : "none");
    }
    if (steady)
        lp_report_line(report, LP_DIM,
                       "Every %sknee holds with DRAM latency 25%% lower and higher.",
                       moving ? "other " : "");
}

static void add_front_row(lp_table *table, const lp_study *study, const lp_trial *trial)
{
    lp_cell_gain(table, trial->score.speedup);
    lp_cell_real(table, trial->costs[LP_AREA]);
    if (!trial->affordable) lp_cell_style(table, LP_BAD);
    lp_cell_real(table, trial->costs[LP_POWER]);
    if (!trial->affordable) lp_cell_style(table, LP_BAD);
    lp_text values = {0};
    for (size_t c = 0; c < study->curves.count; c++)
        lp_text_printf(&values, "%s%s", c ? " " : "",
                       value_in(study, &study->curves.items[c], trial));
    lp_cell_printf(table, "%s%s", lp_text_string(&values),
                   trial->affordable ? "" : " (over budget)");
    lp_text_free(&values);
}

static void show_front(lp_report *report, const lp_study *study)
{
    const lp_cost_model *costs = study->trials.plan->costs;
    if (!costs[LP_AREA].given && !costs[LP_POWER].given) return;
    const lp_table_column columns[] = {
        {NULL, "Pareto front", LP_SHOW_CHANGE, 1},
        {NULL, costs[LP_AREA].given ? "area" : NULL, LP_SHOW_NUMBER, 1},
        {NULL, costs[LP_POWER].given ? "power" : NULL, LP_SHOW_NUMBER, 1},
        {NULL, "values, by the axes above", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    size_t count = study->front.count, rows = LP_MIN(count, FRONT_ROWS);
    for (size_t row = 0; row < rows; row++) {
        size_t rank = rows == count ? row : row * (count - 1) / (rows - 1);
        add_front_row(table, study, trial_at(study, study->front.items[rank]));
    }
    lp_report_block(report, table);
    if (rows < count)
        lp_report_line(report, LP_DIM, "%zu more lie between these; --format csv lists them",
                       count - rows);
}

static void show_study(lp_report *report, const lp_study *study)
{
    show_decision(report, study);
    if (study->curves.count) lp_report_block(report, curves_table(study, &report->terminal));
    show_rechecks(report, study);
    show_front(report, study);
}

void lp_show_explore(lp_report *report, const lp_call *call)
{
    const lp_explore_work *own = call->own;
    lp_report_heading(report, "%s", call->title);
    for (size_t s = 0; s < own->studies.count; s++) show_study(report, &own->studies.items[s]);
}
