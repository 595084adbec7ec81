/* longpole correlate */
#include "cli/correlation/correlation.h"
#include "cli/html/page.h"
#include "cli/workload.h"
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    lp_correlate_options limits;
    lp_metric metric;
    bool model;
    uint64_t dump, cpu;
} correlate_options;

static const lp_option options[] = {
    {LP_OPTION("metric", CHOICE, correlate_options, metric,
               "instructions|cycles|ipc|branch_mpki|l1i_mpki|l1d_mpki|l2_mpki|llc_mpki",
               "what the scatter plot shows"),
     .fallback = "ipc"},
    {LP_OPTION("tolerance", SHARE, correlate_options, limits.tolerance, "SHARE",
               "a larger error is an outlier"),
     .fallback = "10%"},
    {LP_OPTION("slack", COUNT, correlate_options, limits.slack_cycles, "CYCLES",
               "how far two traces' commit times may drift before they differ"),
     .fallback = "0"},
    {LP_OPTION("model", FLAG, correlate_options, model, NULL,
               "model our traces even if they hold times; implied by -c, --set and -s")},
    {LP_OPTION("dump", COUNT, correlate_options, dump, "N",
               "which dump of gem5's stats.txt to take, from 1")},
    {LP_OPTION("cpu", COUNT, correlate_options, cpu, "N",
               "which core of gem5's or ChampSim's to take, from 0")},
    {0}};

static bool can_be_read_again(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 &&
           (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

static lp_status load_sides(const lp_call *call, const lp_scenario *baseline, lp_runs *ours,
                            lp_runs *reference, lp_error *err)
{
    const correlate_options *own = call->options;
    lp_scenario_set *asked = NULL, *plain = lp_scenario_set_new(baseline);
    lp_progress progress = {.verb = "modelling", .unit = "instructions"};
    lp_trace_model model = {
        .set = plain, .region = call->region, .graph = lp_call_graph_options(call, &progress)};
    lp_run_choice wanted = {.dump = (unsigned)LP_MIN(own->dump, UINT_MAX),
                            .has_cpu = lp_call_has(call, "cpu"),
                            .cpu = (unsigned)LP_MIN(own->cpu, UINT_MAX)};
    const lp_trace_model plain_model = model;
    lp_status status = LP_OK;
    if (lp_call_has(call, "dump") && !own->dump)
        status = lp_fail(err, LP_BAD_USAGE, "--dump counts from 1");
    if (status == LP_OK && call->scenarios)
        status = lp_scenario_set_load(call->scenarios, baseline, &asked, err);
    /* The reference comes first, so that a fault in it shows before ours is modelled. */
    reference->wanted = ours->wanted = wanted;
    ours->wanted.other_side = reference;
    if (status == LP_OK)
        status = lp_runs_load(call->operands.items[1], &plain_model, reference, err);
    if (asked) model.set = asked;
    model.ignore_times = own->model || asked || call->settings.count || lp_call_has(call, "core");
    if (status == LP_OK) status = lp_runs_load(call->operands.items[0], &model, ours, err);
    if (status == LP_OK && reference->had_choices && can_be_read_again(call->operands.items[1])) {
        lp_runs_free(reference);
        wanted.other_side = ours;
        reference->wanted = wanted;
        status = lp_runs_load(call->operands.items[1], &plain_model, reference, err);
    }
    lp_progress_end(&progress);
    lp_warn_all(&ours->warnings);
    lp_warn_all(&reference->warnings);
    lp_scenario_set_free(asked);
    lp_scenario_set_free(plain);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const correlate_options *own = call->options;
    lp_scenario baseline = {0};
    lp_report report = {0};
    lp_runs ours = {0}, reference = {0};
    lp_correlation correlation = {0};
    lp_status status;
    if ((status = lp_call_baseline(call, &baseline, err)) != LP_OK) goto done;
    if ((status = lp_report_open(call, &report, err)) != LP_OK) goto done;
    if ((status = load_sides(call, &baseline, &ours, &reference, err)) != LP_OK) goto done;
    if ((status = lp_correlate(&ours, &reference, own->limits, &correlation, err)) != LP_OK)
        goto done;
    lp_warn_all(&correlation.warnings);
    if (call->output && lp_is_page_name(call->output))
        lp_write_correlation_page(report.file, &correlation, own->metric);
    else
        lp_report_correlation(&report, &correlation, own->metric);
done:
    lp_correlation_release(&correlation);
    lp_runs_free(&ours);
    lp_runs_free(&reference);
    lp_scenario_release(&baseline);
    return lp_report_close(&report, status, err);
}

const lp_command lp_correlate_command = {
    .name = "correlate",
    .topic = LP_TOPIC_STUDIES,
    .summary = "compare with gem5, ChampSim, hardware counters or another recording",
    .description =
        "Each side is a file or a folder of files: traces, Longpole's JSON, gem5's stats.txt, "
        "ChampSim's output, that of `perf stat`, or a CSV table. In a folder, a run is named "
        "WORKLOAD "
        "or WORKLOAD/SCENARIO. A trace without times is modelled on the machine given.\n"
        "Reports the error in each metric, the outliers, the speedup error and rank agreement "
        "over scenarios, and the first instruction at which two traces differ. -o FILE.html makes "
        "a page.",
    .examples = "longpole correlate -c gem5.ini run.mfir m5out/stats.txt\n"
                "longpole correlate -s rob.ini --warmup 50M --count 100M traces/ results/\n"
                "longpole correlate before.mfir after.mfir",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_REPORT | LP_MAKES_PAGE,
    .operands = "OURS REFERENCE",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .options_size = sizeof(correlate_options),
    .run = run,
};
