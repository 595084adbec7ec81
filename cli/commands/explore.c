/* longpole explore: sweeps that end in a decision. */
#include "cli/answers/answers.h"
#include "cli/answers/study.h"
#include "cli/destination.h"
#include "cli/html/page.h"
#include "cli/suite.h"

typedef struct {
    lp_study_method method;
    uint64_t points;
    double tie;
    const char *campaign;
    lp_suite_options suite;
    bool no_verify, quick;
} explore_options;

static const lp_option options[] = {
    {LP_OPTION("method", CHOICE, explore_options, method, LP_STUDY_METHODS,
               "how to choose machines; auto tries all if --points allows, and else searches"),
     .fallback = "auto"},
    {LP_OPTION("points", COUNT, explore_options, points, "N",
               "evaluate at most N machines before the curves (default: 1000, or 256 "
               "for sobol and latin)"),
     .min = 1},
    {LP_OPTION("tie", SHARE, explore_options, tie, "SHARE",
               "gains this close are a tie; a larger verified error takes its place"),
     .fallback = "1%"},
    {LP_OPTION("no-verify", FLAG, explore_options, no_verify, NULL, "do not simulate the winner")},
    {LP_OPTION("campaign", TEXT, explore_options, campaign, "FILE.ini",
               "score each machine by its geometric mean over these workloads")},
    LP_SUITE_OPTIONS(explore_options),
    LP_QUICK_OPTION(explore_options),
    {0}};

typedef struct {
    lp_study_plan plan;
    LP_ARRAY(lp_study) studies; /* One for each sweep. */
} exploration;

static lp_status explore(exploration *work, const explore_options *own, lp_evaluator evaluator,
                         lp_error *err)
{
    lp_study_options asked = {own->method, own->points, own->tie};
    lp_status status = LP_OK;
    for (size_t s = 0; status == LP_OK && s < work->plan.sweeps.count; s++) {
        lp_study study;
        status =
            lp_study_run(&work->plan, &work->plan.sweeps.items[s], evaluator, &asked, &study, err);
        if (status == LP_OK && !own->no_verify) status = lp_study_verify(&study, err);
        LP_PUSH(work->studies, study);
    }
    return status;
}

static json_t *studies_json(const exploration *work, const lp_names *warnings,
                            json_t *(*study_json)(const lp_study *))
{
    json_t *studies = json_array();
    for (size_t s = 0; s < work->studies.count; s++)
        json_array_append_new(studies, study_json(&work->studies.items[s]));
    return json_pack("{so so so}", "machine", lp_json_text(work->plan.baseline->machine.name),
                     "warnings", lp_json_names(warnings), "studies", studies);
}

static void write_studies(const lp_call *call, lp_report *report, const exploration *work,
                          const char *workload, const lp_names *warnings)
{
    char *title = lp_format("%s: gains over %s", workload, work->plan.baseline->machine.name);
    lp_warn_all(warnings);
    if (call->output && lp_is_page_name(call->output)) {
        lp_report_page(report, "study", title, studies_json(work, warnings, lp_study_page_json));
    } else if (report->format == LP_FORMAT_CSV) {
        lp_report_table(report, lp_studies_csv(work->studies.items, work->studies.count));
    } else if (report->format == LP_FORMAT_JSON) {
        lp_report_json(report, studies_json(work, warnings, lp_study_json));
    } else {
        lp_report_heading(report, "%s", title);
        for (size_t s = 0; s < work->studies.count; s++)
            lp_study_show(report, &work->studies.items[s]);
    }
    free(title);
}

static void release(exploration *work)
{
    for (size_t s = 0; s < work->studies.count; s++) lp_study_release(&work->studies.items[s]);
    free(work->studies.items);
    lp_study_plan_release(&work->plan);
}

static lp_status explore_workload(lp_call *call, lp_error *err)
{
    const explore_options *own = call->options;
    lp_question question;
    exploration work = {0};
    lp_graph_evaluation evaluation = {&question.workload, &question.graph, {{0}, {0}}};
    lp_question_options asked = {
        .scenarios = LP_NO_SCENARIOS, .quick = own->quick, .several_passes = true};
    lp_status status = lp_question_open(call, asked, &question, err);
    if (status == LP_OK) {
        work.plan.baseline = question.set->scenarios.items;
        status = lp_study_plan_load(&work.plan, call->scenarios, err);
    }
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK) status = explore(&work, own, lp_graph_evaluator(&evaluation), err);
    lp_question_answered(&question, NULL);
    if (status == LP_OK)
        write_studies(call, &question.report, &work, question.workload_name, &evaluation.warnings);
    release(&work);
    lp_names_free(&evaluation.warnings);
    return lp_question_close(&question, status, err);
}

static lp_status explore_campaign(lp_call *call, lp_error *err)
{
    const explore_options *own = call->options;
    lp_suite suite;
    exploration work = {.plan.baseline = &suite.baseline};
    lp_status status = lp_suite_open(call, own->campaign, own->suite, &suite, err);
    suite.campaign.quick = own->quick;
    if (status == LP_OK)
        status = call->scenarios ? lp_study_plan_load(&work.plan, call->scenarios, err)
                                 : lp_campaign_study_plan(&suite.file, &work.plan, err);
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK) status = explore(&work, own, lp_campaign_evaluator(&suite.campaign), err);
    if (status == LP_OK) {
        lp_suite_finished(&suite);
        write_studies(call, &suite.report, &work, own->campaign, &suite.campaign.warnings);
        call->exit_status = suite.campaign.left_out.texts.count ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    release(&work);
    return lp_suite_close(&suite, status, err);
}

static lp_status run(lp_call *call, lp_error *err)
{
    const explore_options *own = call->options;
    if (!own->campaign == !(call->input || call->program))
        return lp_fail(err, LP_BAD_USAGE, "give one of INPUT, -- PROGRAM and --campaign FILE.ini");
    if (own->campaign && lp_call_has_region(call))
        return lp_fail(err, LP_BAD_USAGE, "a campaign's regions are set in its file");
    if (own->campaign && lp_call_has(call, "variant"))
        return lp_fail(err, LP_BAD_USAGE, "a campaign gives each of its jobs a variant of its own");
    if (!own->campaign && (lp_call_has(call, "executor") || own->suite.results))
        return lp_fail(err, LP_BAD_USAGE, "--executor and --results go with --campaign");
    return own->campaign ? explore_campaign(call, err) : explore_workload(call, err);
}

const lp_command lp_explore_command = {
    .name = "explore",
    .topic = LP_TOPIC_STUDIES,
    .summary = "find knees, sensitivities, the Pareto front and the best machine in a budget",
    .description =
        "-s names a file of [sweep] sections, of any size, and optionally an [area] and a [power] "
        "model with budgets. The default is the shipped study `core`.\n"
        "Each axis gets its curve through the best machine. Its swing is its best speedup over "
        "its worst; `enough` is its weakest value that ties with its best; and `pays` is where "
        "1% more cost stops buying 1% more speed. -o FILE.html draws it all.",
    .examples = "longpole explore --count 10M -- xz -9 -c data.tar\n"
                "longpole explore -s window gzip.mfir\n"
                "longpole explore -s space.ini --method sobol --points 512 gzip.mfir\n"
                "longpole explore --campaign suite.ini --executor slurm",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_WORKLOAD | LP_MAY_LACK_WORKLOAD |
             LP_TAKES_REPORT | LP_MAKES_PAGE,
    .options = options,
    .options_size = sizeof(explore_options),
    .run = run,
};
