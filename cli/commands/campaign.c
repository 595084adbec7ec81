/* longpole campaign: a suite of workloads by a set of scenarios. */
#include "base/number.h"
#include "cli/answers/answers.h"
#include "cli/destination.h"
#include "cli/html/page.h"
#include "cli/suite.h"
#include <math.h>

typedef struct {
    lp_suite_options suite;
    const char *verify;
    bool all, quick;
} campaign_options;

static const lp_option options[] = {
    LP_SUITE_OPTIONS(campaign_options),
    LP_VERIFY_OPTION(campaign_options),
    {LP_OPTION("all", FLAG, campaign_options, all, NULL, "list every scenario in the table")},
    LP_QUICK_OPTION(campaign_options),
    {0}};

static double speedup_on(const lp_campaign_result *result, size_t workload, size_t scenario)
{
    return result->workloads.items[workload].outcomes[scenario].score.speedup;
}

static json_t *extreme_json(const lp_campaign_result *result, size_t scenario, size_t workload)
{
    if (!result->suite[scenario].answered) return json_null();
    return json_pack("{so so}", "workload", lp_json_text(result->workloads.items[workload].name),
                     "speedup", lp_json_real(speedup_on(result, workload, scenario)));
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

static json_t *campaign_json(const lp_campaign_result *result, const lp_names *warnings)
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

static lp_table *campaign_csv(const lp_campaign_result *result)
{
    lp_table *table = new_outcomes_table(true);
    for (size_t w = 0; w < result->workloads.count; w++)
        if (result->workloads.items[w].failure)
            add_failure(table, &result->workloads.items[w]);
        else
            add_outcomes(table, result->set, &result->workloads.items[w]);
    return table;
}

static lp_table *workloads_table(const lp_campaign_result *result, bool has_programs)
{
    const lp_table_column columns[] = {{NULL, "Workload", LP_SHOW_TEXT, 0},
                                       {NULL, "instructions", LP_SHOW_NUMBER, 0},
                                       {NULL, "IPC", LP_SHOW_NUMBER, 2},
                                       {NULL, "gains most from", LP_SHOW_TEXT, 0},
                                       {NULL, "gain", LP_SHOW_CHANGE, 1},
                                       {NULL, has_programs ? "program" : NULL, LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t w = 0; w < result->workloads.count; w++) {
        const lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure) continue;
        size_t best = 0;
        for (size_t s = 1; s < result->set->scenarios.count; s++)
            if (speedup_on(result, w, s) > speedup_on(result, w, best)) best = s;
        lp_cell_text(table, workload->name);
        lp_cell_text(table, lp_rounded_text(workload->instructions).text);
        lp_cell_real(table, 1 / workload->outcomes->cpi);
        lp_cell_text(table, best ? result->set->scenarios.items[best].name : NULL);
        lp_cell_gain(table, best ? speedup_on(result, w, best) : NAN);
        lp_cell_text(table, lp_ending_name(&workload->ending));
    }
    return table;
}

static int by_mean(const void *a, const void *b, void *context)
{
    const lp_suite_outcome *suite = context;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    double difference = suite[first].score.speedup - suite[second].score.speedup;
    if (difference != 0) return difference > 0 ? -1 : 1;
    return first < second ? -1 : 1;
}

static void add_scenario(lp_table *table, const lp_campaign_result *result, size_t s)
{
    const lp_suite_outcome *suite = &result->suite[s];
    const char *name = result->set->scenarios.items[s].name;
    if (suite->answered + result->failures == result->workloads.count)
        lp_cell_text(table, name);
    else
        lp_cell_printf(table, "%s (%zu of %zu)", name, suite->answered,
                       result->workloads.count - result->failures);
    lp_cell_gain(table, suite->score.speedup);
    lp_cell_gain(table, suite->score.simulated);
    lp_cell_gain(table, speedup_on(result, suite->worst, s));
    lp_cell_text(table, result->workloads.items[suite->worst].name);
    lp_cell_gain(table, speedup_on(result, suite->best, s));
    lp_cell_text(table, result->workloads.items[suite->best].name);
}

static void show_scenarios(lp_report *report, const lp_campaign_result *result, size_t rows)
{
    bool verified = !isnan(result->suite->score.simulated);
    const lp_table_column columns[] = {{NULL, "What if", LP_SHOW_TEXT, 0},
                                       {NULL, "geomean", LP_SHOW_CHANGE, 1},
                                       {NULL, verified ? "simulated" : NULL, LP_SHOW_CHANGE, 1},
                                       {NULL, "worst", LP_SHOW_CHANGE, 1},
                                       {NULL, "on", LP_SHOW_TEXT, 0},
                                       {NULL, "best", LP_SHOW_CHANGE, 1},
                                       {NULL, "on", LP_SHOW_TEXT, 0}};
    LP_ARRAY(size_t) order = {0};
    for (size_t s = 1; s < result->set->scenarios.count; s++)
        if (result->suite[s].answered) LP_PUSH(order, s);
    size_t unanswered = result->set->scenarios.count - 1 - order.count;
    if (order.count) {
        qsort_r(order.items, order.count, sizeof *order.items, by_mean, result->suite);
        lp_table *table = LP_TABLE_OF(columns);
        for (size_t i = 0; i < rows && i < order.count; i++)
            add_scenario(table, result, order.items[i]);
        lp_report_block(report, table);
    }
    if (order.count > rows)
        lp_report_line(report, LP_DIM, "%zu more; --all lists them", order.count - rows);
    if (unanswered)
        lp_report_line(report, LP_CAUTION,
                       "No workload can answer %zu more; --format json says why", unanswered);
    free(order.items);
}

static void show(lp_report *report, const lp_campaign_result *result, const char *path, bool all)
{
    enum { SCENARIO_ROWS = 20 };
    size_t count = result->workloads.count;
    lp_report_heading(report, "%s on %s: %zu of %zu workloads", path,
                      result->set->scenarios.items->machine.name, count - result->failures, count);
    if (result->failures == count) return;
    lp_report_block(report, workloads_table(result, report->ending->is_live));
    show_scenarios(report, result, all ? SIZE_MAX : SCENARIO_ROWS);
}

static void write_result(lp_call *call, lp_suite *suite, const lp_campaign_result *result)
{
    const campaign_options *own = call->options;
    lp_report *report = &suite->report;
    lp_suite_finished(suite);
    lp_warn_all(&result->set->warnings);
    lp_warn_all(&suite->campaign.warnings);
    if (call->output && lp_is_page_name(call->output))
        lp_report_page(report, "campaign", call->operands.items[0],
                       campaign_json(result, &suite->campaign.warnings));
    else if (call->format == LP_FORMAT_JSON)
        lp_report_json(report, campaign_json(result, &suite->campaign.warnings));
    else if (call->format == LP_FORMAT_CSV)
        lp_report_table(report, campaign_csv(result));
    else
        show(report, result, call->operands.items[0], own->all);
    fflush(report->file);
    for (size_t w = 0; w < result->workloads.count; w++) {
        const lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure) lp_complain("%s failed: %s", workload->name, workload->failure);
    }
    call->exit_status = result->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const campaign_options *own = call->options;
    lp_verify_options unused;
    lp_status status = own->verify ? lp_verify_parse(own->verify, &unused, err) : LP_OK;
    if (status != LP_OK) return status;
    lp_suite suite;
    lp_scenario_set *set = NULL;
    lp_campaign_result result = {0};
    status = lp_suite_open(call, call->operands.items[0], own->suite, &suite, err);
    suite.campaign.quick = own->quick;
    if (status == LP_OK)
        status = call->scenarios ? lp_scenario_set_load(call->scenarios, &suite.baseline, &set, err)
                                 : lp_campaign_scenarios(&suite.file, &suite.baseline, &set, err);
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK)
        status = lp_call_will_model(call, set->scenarios.items, set->scenarios.count, err);
    if (status == LP_OK) status = lp_campaign_run(&suite.campaign, set, own->verify, &result, err);
    if (status == LP_OK) write_result(call, &suite, &result);
    lp_campaign_result_release(&result);
    lp_scenario_set_free(set);
    return lp_suite_close(&suite, status, err);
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
    .takes = LP_TAKES_MODEL | LP_RUNS_PROGRAMS | LP_TAKES_REPORT | LP_MAKES_PAGE,
    .operands = "FILE.ini",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .options_size = sizeof(campaign_options),
    .run = run,
};
