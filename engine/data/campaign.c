#include "engine/data/campaign.h"
#include "engine/data/answers.h"
#include <math.h>

static json_t *extreme_json(const lp_campaign_result *result, size_t scenario, size_t workload)
{
    if (!result->suite[scenario].answered) return json_null();
    return json_pack("{so so}", "workload", lp_json_text(result->workloads.items[workload].name),
                     "speedup", lp_json_real(lp_speedup_on(result, workload, scenario)));
}

static json_t *scenario_json(const lp_campaign_result *result, size_t s)
{
    const lp_scenario *scenario = &result->set->scenarios.items[s];
    const lp_suite_outcome *suite = &result->suite[s];
    json_t *row =
        json_pack("{so so so so sI so so}", "name", lp_json_text(scenario->name), "settings",
                  lp_settings_json(scenario), "speedup", lp_json_real(suite->score.speedup),
                  "verified_speedup", lp_json_real(suite->score.simulated), "workloads",
                  (json_int_t)suite->answered, "worst", extreme_json(result, s, suite->worst),
                  "best", extreme_json(result, s, suite->best));
    lp_json_add_interval(row, "speedup", suite->score.speedup, lp_speedup_margin_of(&suite->score));
    return row;
}

static json_t *mpki_json(const lp_outcome *outcome)
{
    if (outcome->unanswerable) return json_null();
    json_t *mpki = json_object();
    for (size_t i = 0; i < LP_MPKI_COUNT; i++)
        json_object_set_new(mpki, lp_mpki_names[i], lp_json_real(outcome->mpki[i]));
    return mpki;
}

static json_t *path_json(const lp_outcome *outcome)
{
    if (isnan(outcome->path[0])) return json_null();
    json_t *path = json_object();
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (outcome->path[kind] > 0)
            json_object_set_new(path, lp_edge_kind_name(kind), lp_json_real(outcome->path[kind]));
    return path;
}

static json_t *outcome_json(const lp_scenario *scenario, const lp_outcome *outcome)
{
    json_t *row =
        json_pack("{so so so so so so so so so}", "name", lp_json_text(scenario->name), "cpi",
                  lp_json_real(outcome->cpi), "ipc", lp_json_real(1 / outcome->cpi), "speedup",
                  lp_json_real(outcome->score.speedup), "verified_speedup",
                  lp_json_real(outcome->score.simulated), "unanswerable",
                  lp_json_text(outcome->unanswerable), "settings", lp_settings_json(scenario),
                  "mpki", mpki_json(outcome), "critical_path", path_json(outcome));
    lp_json_add_interval(row, "cpi", outcome->cpi, lp_cpi_margin_of(outcome));
    lp_json_add_interval(row, "speedup", outcome->score.speedup,
                         lp_speedup_margin_of(&outcome->score));
    return row;
}

static json_t *workload_json(const lp_scenario_set *set, const lp_workload_result *workload)
{
    if (workload->failure)
        return json_pack("{so so}", "name", lp_json_text(workload->name), "failure",
                         lp_json_text(workload->failure));
    json_t *outcomes = json_array();
    for (size_t s = 0; s < set->scenarios.count; s++)
        json_array_append_new(outcomes,
                              outcome_json(&set->scenarios.items[s], &workload->outcomes[s]));
    json_t *row = json_pack("{so sI so}", "name", lp_json_text(workload->name), "instructions",
                            (json_int_t)workload->instructions, "scenarios", outcomes);
    if (workload->is_sampled)
        lp_json_set_count(row, "sampled_instructions", workload->modelled_instructions);
    return row;
}

json_t *lp_campaign_json(const lp_campaign_result *result, const lp_names *warnings)
{
    json_t *scenarios = json_array(), *workloads = json_array();
    for (size_t s = 0; s < result->set->scenarios.count; s++)
        json_array_append_new(scenarios, scenario_json(result, s));
    for (size_t w = 0; w < result->workloads.count; w++) {
        json_t *workload = workload_json(result->set, &result->workloads.items[w]);
        lp_json_set_ending(workload, &result->workloads.items[w].ending);
        json_array_append_new(workloads, workload);
    }
    return json_pack("{so sI so so so}", "machine",
                     lp_json_text(result->set->scenarios.items->machine.name), "failures",
                     (json_int_t)result->failures, "warnings", lp_json_names(warnings), "scenarios",
                     scenarios, "workloads", workloads);
}

static void add_column(lp_table *table, const char *prefix, const char *name, const char *suffix)
{
    char *key = lp_format("%s%s%s", prefix, name, suffix);
    lp_table_add_column(table, (lp_table_column){.key = key});
    free(key);
}

static lp_table *new_table(const lp_names *keys)
{
    static const lp_table_column columns[] = {
        {.key = "workload"},     {.key = "scenario"}, {.key = "cpi"},
        {.key = "ipc"},          {.key = "speedup"},  {.key = "verified_speedup"},
        {.key = "unanswerable"}, {.key = "ending"},   {.key = "exit_status"}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t k = 0; k < keys->texts.count; k++) add_column(table, "", keys->texts.items[k], "");
    for (size_t i = 0; i < LP_MPKI_COUNT; i++) add_column(table, "", lp_mpki_names[i], "_mpki");
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        add_column(table, "path.", lp_edge_kind_name(kind), "");
    static const char *const last[] = {"cpi_low", "cpi_high", "speedup_low", "speedup_high",
                                       "sampled_instructions"};
    for (size_t i = 0; i < LP_COUNT_OF(last); i++) add_column(table, "", last[i], "");
    return table;
}

/* A workload that failed has neither `scenario` nor `outcome`. */
static void add_row(lp_table *table, const lp_names *keys, const lp_workload_result *workload,
                    const lp_scenario *scenario, const lp_outcome *outcome)
{
    lp_cell_text(table, workload->name);
    lp_cell_text(table, scenario ? scenario->name : NULL);
    lp_cell_real(table, outcome ? outcome->cpi : NAN);
    lp_cell_real(table, outcome ? 1 / outcome->cpi : NAN);
    lp_cell_real(table, outcome ? outcome->score.speedup : NAN);
    lp_cell_real(table, outcome ? outcome->score.simulated : NAN);
    lp_cell_text(table, outcome ? outcome->unanswerable : workload->failure);
    lp_cell_text(table, outcome ? lp_ending_name(&workload->ending) : "failed");
    if (workload->ending.exited)
        lp_cell_integer(table, workload->ending.exit_status);
    else
        lp_cell_null(table);
    for (size_t k = 0; k < keys->texts.count; k++)
        lp_cell_text(table, scenario ? lp_scenario_setting(scenario, keys->texts.items[k]) : NULL);
    for (size_t i = 0; i < LP_MPKI_COUNT; i++)
        lp_cell_real(table, outcome ? outcome->mpki[i] : NAN);
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        lp_cell_real(table, outcome ? outcome->path[kind] : NAN);
    const lp_outcome none = {0}, *known = outcome ? outcome : &none;
    lp_cell_interval(table, known->cpi, lp_cpi_margin_of(known));
    lp_cell_interval(table, known->score.speedup, lp_speedup_margin_of(&known->score));
    lp_cell_sampled(table, known->score.sampled_instructions);
}

lp_table *lp_campaign_csv(const lp_campaign_result *result)
{
    const lp_scenario *scenarios = result->set->scenarios.items;
    const size_t count = result->set->scenarios.count;
    lp_names keys = {0};
    for (size_t s = 0; s < count; s++)
        for (size_t k = 0; k < scenarios[s].setting_count; k++)
            lp_names_intern(&keys, scenarios[s].settings[k].key);
    lp_table *table = new_table(&keys);
    for (size_t w = 0; w < result->workloads.count; w++) {
        const lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure) add_row(table, &keys, workload, NULL, NULL);
        for (size_t s = 0; !workload->failure && s < count; s++)
            add_row(table, &keys, workload, &scenarios[s], &workload->outcomes[s]);
    }
    lp_names_free(&keys);
    return table;
}
