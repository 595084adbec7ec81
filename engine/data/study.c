/* A study for programs to read: JSON and CSV. */
#include "engine/data/study.h"
#include "engine/data/answers.h"
#include <math.h>

static lp_scenario scenario_of(const lp_study *study, const lp_trial *trial)
{
    lp_scenario scenario = {0};
    lp_error unused; /* An evaluated trial is a valid one. */
    lp_study_plan_scenario(study->trials.plan, study->trials.sweep, &trial->point, &scenario,
                           &unused);
    return scenario;
}

static json_t *trial_json(const lp_study *study, size_t index)
{
    const lp_trial *trial = &study->trials.all.items[index];
    lp_scenario scenario = scenario_of(study, trial);
    json_t *row =
        json_pack("{so so so so so so sb sb sb}", "name", lp_json_text(scenario.name), "settings",
                  lp_settings_json(&scenario), "speedup", lp_json_real(trial->score.speedup),
                  "verified_speedup", lp_json_real(trial->score.simulated), "area",
                  lp_json_real(trial->costs[LP_AREA]), "power",
                  lp_json_real(trial->costs[LP_POWER]), "within_budget", trial->affordable,
                  "ties_best", trial->ties_best, "pareto", trial->on_front);
    lp_json_add_interval(row, "speedup", trial->score.speedup, lp_speedup_margin_of(&trial->score));
    lp_scenario_release(&scenario);
    return row;
}

static json_t *value_json(const lp_curve *curve, size_t value)
{
    return lp_json_text(lp_curve_value(curve, value));
}

static json_t *recheck_json(const lp_curve *curve, lp_dram_case dram)
{
    if (!curve->rechecked) return json_null();
    return json_pack("{so so}", "knee", value_json(curve, curve->knees[dram]), "speedups",
                     lp_json_reals(curve->speedups[dram], curve->axis->values.count));
}

static json_t *curve_json(const lp_curve *curve)
{
    size_t count = curve->axis->values.count;
    json_t *row = lp_axis_json(curve->axis);
    json_object_update_new(
        row,
        json_pack("{so so so so so so so sb so so}", "speedups",
                  lp_json_reals(curve->speedups[LP_DRAM_AS_IS], count), "costs",
                  lp_json_reals(curve->costs, count), "swing", lp_json_real(curve->swing),
                  "elasticity", lp_json_real(curve->elasticity), "enough",
                  value_json(curve, curve->enough), "pays", value_json(curve, curve->worthwhile),
                  "knee", value_json(curve, curve->knees[LP_DRAM_AS_IS]), "knee_moves",
                  curve->knee_moves, "faster_dram", recheck_json(curve, LP_DRAM_FASTER),
                  "slower_dram", recheck_json(curve, LP_DRAM_SLOWER)));
    return row;
}

static json_t *budgets_json(const lp_study_plan *plan)
{
    json_t *budgets = json_object();
    for (lp_cost_kind kind = 0; kind < LP_COST_KIND_COUNT; kind++)
        json_object_set_new(
            budgets, lp_cost_kind_name(kind),
            lp_json_real(plan->costs[kind].budget > 0 ? plan->costs[kind].budget : NAN));
    return budgets;
}

json_t *lp_study_json(const lp_study *study)
{
    const lp_trials *trials = &study->trials;
    json_t *curves = json_array(), *front = json_array();
    for (size_t c = 0; c < study->curves.count; c++)
        json_array_append_new(curves, curve_json(&study->curves.items[c]));
    for (size_t i = 0; i < study->front.count; i++)
        json_array_append_new(front, trial_json(study, study->front.items[i]));
    json_t *root = json_pack(
        "{so ss sI sI sI sf so sb so so so so}", "name", lp_json_text(trials->sweep->name),
        "method", lp_study_method_name(study->method), "machines",
        (json_int_t)lp_sweep_size(trials->sweep), "evaluations", (json_int_t)trials->evaluations,
        "passes", (json_int_t)trials->passes, "tie", study->tie, "budget",
        budgets_json(trials->plan), "illustrative_prices", trials->plan->has_shipped_prices, "best",
        trial_json(study, study->best), "cheapest_tie", trial_json(study, study->cheapest_tie),
        "axes", curves, "pareto", front);
    const uint64_t sampled = trials->all.items[study->best].score.sampled_instructions;
    if (sampled) lp_json_set_count(root, "sampled_instructions", sampled);
    return root;
}

json_t *lp_study_page_json(const lp_study *study)
{
    enum { MOST_POINTS = 4000 };
    size_t stride = 1 + study->trials.evaluations / MOST_POINTS, seen = 0;
    json_t *root = lp_study_json(study), *machines = json_array();
    for (size_t i = 0; i < study->trials.all.count; i++) {
        if (study->trials.all.items[i].state != LP_EVALUATED || seen++ % stride) continue;
        json_t *machine = trial_json(study, i);
        json_object_del(machine, "settings");
        json_array_append_new(machines, machine);
    }
    json_object_set_new(root, "evaluated", machines);
    return root;
}

static void add_row(lp_table *table, const lp_study *study, size_t index, const lp_names *keys)
{
    const lp_trial *trial = &study->trials.all.items[index];
    lp_scenario scenario = scenario_of(study, trial);
    lp_cell_text(table, study->trials.sweep->name);
    lp_cell_real(table, trial->score.speedup);
    lp_cell_real(table, trial->score.simulated);
    lp_cell_real(table, trial->costs[LP_AREA]);
    lp_cell_real(table, trial->costs[LP_POWER]);
    lp_cell_count(table, trial->affordable);
    lp_cell_count(table, index == study->best);
    lp_cell_count(table, trial->ties_best);
    lp_cell_count(table, trial->on_front);
    for (size_t k = 0; k < keys->texts.count; k++)
        lp_cell_text(table, lp_scenario_setting(&scenario, keys->texts.items[k]));
    lp_cell_count(table, study->trials.plan->has_shipped_prices);
    lp_cell_interval(table, trial->score.speedup, lp_speedup_margin_of(&trial->score));
    lp_cell_sampled(table, trial->score.sampled_instructions);
    lp_scenario_release(&scenario);
}

lp_table *lp_studies_csv(const lp_study *studies, size_t count)
{
    static const lp_table_column columns[] = {
        {.key = "sweep"}, {.key = "speedup"},   {.key = "verified_speedup"},
        {.key = "area"},  {.key = "power"},     {.key = "within_budget"},
        {.key = "best"},  {.key = "ties_best"}, {.key = "pareto"}};
    lp_table *table = LP_TABLE_OF(columns);
    lp_names keys = {0};
    for (const lp_study *study = studies; study < studies + count; study++) {
        lp_scenario best = scenario_of(study, &study->trials.all.items[study->best]);
        for (size_t s = 0; s < best.setting_count; s++)
            lp_names_intern(&keys, best.settings[s].key);
        lp_scenario_release(&best);
    }
    for (size_t k = 0; k < keys.texts.count; k++)
        lp_table_add_column(table, (lp_table_column){.key = keys.texts.items[k]});
    static const char *const last[] = {"illustrative_prices", "speedup_low", "speedup_high",
                                       "sampled_instructions"};
    for (size_t i = 0; i < LP_COUNT_OF(last); i++)
        lp_table_add_column(table, (lp_table_column){.key = last[i]});
    for (const lp_study *study = studies; study < studies + count; study++)
        for (size_t i = 0; i < study->trials.all.count; i++)
            if (study->trials.all.items[i].state == LP_EVALUATED) add_row(table, study, i, &keys);
    lp_names_free(&keys);
    return table;
}
