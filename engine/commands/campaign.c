/* longpole campaign: a suite of workloads by a set of scenarios. */
#include "engine/call/model.h"
#include "engine/commands/studies.h"
#include "engine/data/answers.h"

static const lp_option options[] = {
    LP_SUITE_OPTIONS(lp_campaign_work),
    {LP_OPTION("all", FLAG, lp_campaign_work, all, NULL, "list every scenario in the table")},
    {0}};

static lp_status run(lp_call *call, lp_error *err)
{
    lp_campaign_work *own = call->own;
    const lp_scenario *baseline = &call->baseline.scenario;
    lp_status status = lp_suite_open(call, call->operands.items[0], own->where, &own->suite, err);
    if (status == LP_OK)
        status = call->scenarios
                     ? lp_scenario_set_load(call->scenarios, baseline, &call->set, err)
                     : lp_campaign_scenarios(&own->suite.file, baseline, &call->set, err);
    if (status == LP_OK) status = lp_call_accept_set(call, call->set, err);
    if (status == LP_OK)
        status = lp_campaign_run(&own->suite.campaign, call->set, call->verify, &own->result, err);
    if (status == LP_OK) lp_suite_finished(call, &own->suite);
    call->result.exit_status = own->result.failures ? EXIT_FAILURE : EXIT_SUCCESS;
    return status;
}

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
    return json_pack("{so so so so sI so so}", "name", lp_json_text(scenario->name), "settings",
                     lp_settings_json(scenario), "speedup", lp_json_real(suite->score.speedup),
                     "verified_speedup", lp_json_real(suite->score.simulated), "workloads",
                     (json_int_t)suite->answered, "worst", extreme_json(result, s, suite->worst),
                     "best", extreme_json(result, s, suite->best));
}

static lp_table *new_outcomes_table(bool for_csv)
{
    const lp_table_column columns[] = {{.key = for_csv ? "workload" : NULL},
                                       {.key = for_csv ? "scenario" : "name"},
                                       {.key = "cpi"},
                                       {.key = "ipc"},
                                       {.key = "speedup"},
                                       {.key = "verified_speedup"},
                                       {.key = "unanswerable"},
                                       {.key = for_csv ? "ending" : NULL},
                                       {.key = for_csv ? "exit_status" : NULL}};
    return LP_TABLE_OF(columns);
}

static void add_ending(lp_table *table, const lp_workload_result *workload)
{
    lp_cell_text(table, workload->failure ? "failed" : lp_ending_name(&workload->ending));
    if (workload->ending.exited)
        lp_cell_integer(table, workload->ending.exit_status);
    else
        lp_cell_null(table);
}

/* One row, which has neither scenario nor figures. */
static void add_failure(lp_table *table, const lp_workload_result *workload)
{
    enum { EMPTY_CELLS = 5 };
    lp_cell_text(table, workload->name);
    for (int i = 0; i < EMPTY_CELLS; i++) lp_cell_null(table);
    lp_cell_text(table, workload->failure);
    add_ending(table, workload);
}

static void add_outcomes(lp_table *table, const lp_scenario_set *set,
                         const lp_workload_result *workload)
{
    for (size_t s = 0; s < set->scenarios.count; s++) {
        const lp_outcome *outcome = &workload->outcomes[s];
        lp_cell_text(table, workload->name);
        lp_cell_text(table, set->scenarios.items[s].name);
        lp_cell_real(table, outcome->cpi);
        lp_cell_real(table, 1 / outcome->cpi);
        lp_cell_real(table, outcome->score.speedup);
        lp_cell_real(table, outcome->score.simulated);
        lp_cell_text(table, outcome->unanswerable);
        add_ending(table, workload);
    }
}

static json_t *workload_json(const lp_scenario_set *set, const lp_workload_result *workload)
{
    if (workload->failure)
        return json_pack("{so so}", "name", lp_json_text(workload->name), "failure",
                         lp_json_text(workload->failure));
    lp_table *table = new_outcomes_table(false);
    add_outcomes(table, set, workload);
    return json_pack("{so sI so}", "name", lp_json_text(workload->name), "instructions",
                     (json_int_t)workload->instructions, "scenarios", lp_rows_json(table));
}

static json_t *as_json(const lp_call *call)
{
    const lp_campaign_result *result = &((lp_campaign_work *)call->own)->result;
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
                     (json_int_t)result->failures, "warnings", lp_json_names(&call->warnings),
                     "scenarios", scenarios, "workloads", workloads);
}

static lp_table *as_table(const lp_call *call)
{
    const lp_campaign_result *result = &((lp_campaign_work *)call->own)->result;
    lp_table *table = new_outcomes_table(true);
    for (size_t w = 0; w < result->workloads.count; w++)
        if (result->workloads.items[w].failure)
            add_failure(table, &result->workloads.items[w]);
        else
            add_outcomes(table, result->set, &result->workloads.items[w]);
    return table;
}

static void release(void *work)
{
    lp_campaign_work *own = work;
    lp_campaign_result_release(&own->result);
    lp_suite_close(&own->suite);
}

const lp_command lp_campaign_command = {
    .name = "campaign",
    .topic = LP_TOPIC_STUDIES,
    .summary = "answer the scenarios over a suite of workloads, locally or on Slurm",
    .description =
        "Each [workload NAME] of the file has `program = COMMAND`, or `traces = FILES` with "
        "optional `weights`, and may have `skip`, `start_at`, `warmup` and `count`. The "
        "questions are the file's [scenario] and [sweep] sections, or those of -s. [slurm] holds "
        "options of sbatch.\n"
        "Traces combine by weighted CPI, and workloads by geometric mean. Run it again to "
        "resume: work whose inputs have not changed is reused. If a workload fails, the rest are "
        "reported and the exit status is 1.",
    .examples = "longpole campaign suite.ini\n"
                "longpole campaign --executor slurm -s ideas.ini -o suite.html suite.ini",
    .takes = LP_TAKES_VERIFY | LP_TAKES_QUICK | LP_TAKES_MODEL | LP_RUNS_PROGRAMS |
             LP_TAKES_REPORT | LP_MAKES_PAGE,
    .operands = "FILE.ini",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .size = sizeof(lp_campaign_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
