/* longpole campaign: a suite of workloads by a set of scenarios. */
#include "engine/data/campaign.h"
#include "engine/call/model.h"
#include "engine/commands/studies.h"

static const lp_option options[] = {
    LP_SUITE_OPTIONS(lp_campaign_work),
    {LP_OPTION("all", FLAG, lp_campaign_work, all, NULL, "list every scenario in the table")},
    {LP_OPTION("any-baseline", FLAG, lp_campaign_work, any_baseline, NULL,
               "answer even if the machine's cycles are far from those that a trace recorded")},
    {0}};

static lp_status run(lp_call *call, lp_error *err)
{
    lp_campaign_work *own = call->own;
    const lp_scenario *baseline = &call->baseline.scenario;
    call->any_baseline = own->any_baseline;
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

static json_t *as_json(const lp_call *call)
{
    return lp_campaign_json(&((lp_campaign_work *)call->own)->result, &call->warnings);
}

static lp_table *as_table(const lp_call *call)
{
    return lp_campaign_csv(&((lp_campaign_work *)call->own)->result);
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
