/* longpole explore: sweeps that end in a decision. */
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/commands/studies.h"

static const lp_option options[] = {
    {LP_OPTION("method", CHOICE, lp_explore_work, method, LP_STUDY_METHODS,
               "how to choose machines; auto tries all if --points allows, and else searches"),
     .fallback = "auto"},
    {LP_OPTION("points", COUNT, lp_explore_work, points, "N",
               "evaluate at most N machines before the curves (default: 1000, or 256 "
               "for sobol and latin)"),
     .min = 1},
    {LP_OPTION(
         "tie", SHARE, lp_explore_work, tie, "SHARE",
         "gains this close are a tie; a larger verified error or sampling margin takes its place"),
     .fallback = "1%"},
    {LP_OPTION("no-verify", FLAG, lp_explore_work, no_verify, NULL, "do not simulate the winner")},
    {LP_OPTION("campaign", TEXT, lp_explore_work, campaign, "FILE.ini",
               "score each machine by its geometric mean over these workloads")},
    LP_SUITE_OPTIONS(lp_explore_work),
    {0}};

/* Stands before the evaluator of one workload or of a campaign. */
typedef struct {
    lp_call *call;
    lp_evaluator inner;
    bool *quick; /* The inner one's. */
    const lp_study *study;
} front;

static lp_status evaluate(void *context, const lp_scenario_set *set, bool verify, lp_score *scores,
                          lp_error *err)
{
    const front *self = context;
    *self->quick = self->call->quick && !self->study->trials.is_steering;
    lp_status status = lp_call_accept_set(self->call, set, err);
    return status == LP_OK ? self->inner.evaluate(self->inner.context, set, verify, scores, err)
                           : status;
}

static lp_status explore(lp_call *call, lp_evaluator evaluator, bool *quick, lp_error *err)
{
    lp_explore_work *own = call->own;
    const lp_study_options asked = {own->method, own->points, own->tie};
    lp_status status = lp_call_check_outputs(call, err);
    for (size_t s = 0; status == LP_OK && s < own->plan.sweeps.count; s++) {
        lp_study study;
        front self = {call, evaluator, quick, &study};
        status = lp_study_run(&own->plan, &own->plan.sweeps.items[s],
                              (lp_evaluator){evaluate, &self}, &asked, &study, err);
        if (status == LP_OK && !own->no_verify) status = lp_study_verify(&study, err);
        LP_PUSH(own->studies, study);
    }
    char *name = call->title;
    call->title = lp_format("%s: gains over %s", name, own->plan.baseline->machine.name);
    free(name);
    return status;
}

static lp_status explore_workload(lp_call *call, lp_error *err)
{
    lp_explore_work *own = call->own;
    lp_graph_options graph = lp_call_graph_options(call);
    lp_graph_evaluation evaluation = {.workload = &call->workload, .options = &graph};
    lp_status status = lp_call_begin_passes(call, LP_NO_SCENARIOS, LP_SEVERAL_PASSES, err);
    if (status == LP_OK) status = lp_study_plan_load(&own->plan, call->scenarios, err);
    if (status == LP_OK) status = explore(call, lp_graph_evaluator(&evaluation), &graph.quick, err);
    lp_call_warn_all(call, &evaluation.warnings);
    lp_names_free(&evaluation.warnings);
    return status;
}

static lp_status explore_campaign(lp_call *call, lp_error *err)
{
    lp_explore_work *own = call->own;
    lp_campaign *campaign = &own->suite.campaign;
    lp_status status = lp_suite_open(call, own->campaign, own->where, &own->suite, err);
    if (status == LP_OK)
        status = call->scenarios ? lp_study_plan_load(&own->plan, call->scenarios, err)
                                 : lp_campaign_study_plan(&own->suite.file, &own->plan, err);
    if (status == LP_OK)
        status = explore(call, lp_campaign_evaluator(campaign), &campaign->quick, err);
    if (status == LP_OK) lp_suite_finished(call, &own->suite);
    call->result.exit_status = campaign->left_out.texts.count ? EXIT_FAILURE : EXIT_SUCCESS;
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_explore_work *own = call->own;
    own->plan.baseline = &call->baseline.scenario;
    if (!own->campaign == !(call->input || call->program))
        return lp_fail(err, LP_BAD_USAGE, "give one of INPUT, -- PROGRAM and --campaign FILE.ini");
    if (own->campaign && lp_call_has_region(call))
        return lp_fail(err, LP_BAD_USAGE, "a campaign's regions are set in its file");
    if (own->campaign && lp_call_has(call, "variant"))
        return lp_fail(err, LP_BAD_USAGE, "a campaign gives each of its jobs a variant of its own");
    if (!own->campaign && (lp_call_has(call, "executor") || own->where.results))
        return lp_fail(err, LP_BAD_USAGE, "--executor and --results go with --campaign");
    return own->campaign ? explore_campaign(call, err) : explore_workload(call, err);
}

static json_t *as_json(const lp_call *call)
{
    const lp_explore_work *own = call->own;
    json_t *studies = json_array();
    for (size_t s = 0; s < own->studies.count; s++)
        json_array_append_new(studies, (call->format == LP_FORMAT_PAGE
                                            ? lp_study_page_json
                                            : lp_study_json)(&own->studies.items[s]));
    return json_pack("{so so so}", "machine", lp_json_text(own->plan.baseline->machine.name),
                     "warnings", lp_json_names(&call->warnings), "studies", studies);
}

static lp_table *as_table(const lp_call *call)
{
    const lp_explore_work *own = call->own;
    return lp_studies_csv(own->studies.items, own->studies.count);
}

static void release(void *work)
{
    lp_explore_work *own = work;
    for (size_t s = 0; s < own->studies.count; s++) lp_study_release(&own->studies.items[s]);
    free(own->studies.items);
    lp_study_plan_release(&own->plan);
    lp_suite_close(&own->suite);
}

const lp_command lp_explore_command = {
    .name = "explore",
    .topic = LP_TOPIC_STUDIES,
    .summary = "find knees, sensitivities, the Pareto front and the best machine in a budget",
    .description =
        "-s names a file of [sweep] sections, of any size, and optionally an [area] and a [power] "
        "model with budgets, and in [timing] the latency that a larger structure costs. The "
        "default is the shipped study `core`.\n"
        "Each axis gets its curve through the best machine. Its swing is its best speedup over "
        "its worst; `enough` is its weakest value that ties with its best; and `pays` is where "
        "1% more cost stops buying 1% more speed. -o FILE.html draws it all.",
    .examples = "longpole explore --count 10M -- xz -9 -c data.tar\n"
                "longpole explore -s window gzip.mfir\n"
                "longpole explore -s space.ini --method sobol --points 512 gzip.mfir\n"
                "longpole explore --campaign suite.ini --executor slurm",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_QUICK | LP_TAKES_MODEL | LP_TAKES_REGION |
             LP_TAKES_WORKLOAD | LP_MAY_LACK_WORKLOAD | LP_TAKES_REPORT | LP_MAKES_PAGE,
    .options = options,
    .size = sizeof(lp_explore_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
