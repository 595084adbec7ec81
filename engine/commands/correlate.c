/* longpole correlate */
#include "engine/call/model.h"
#include "engine/commands/studies.h"
#include <limits.h>
#include <math.h>
#include <string.h>

static const lp_option options[] = {
    {LP_OPTION("metric", CHOICE, lp_correlate_work, metric,
               "instructions|cycles|ipc|branch_mpki|l1i_mpki|l1d_mpki|l2_mpki|llc_mpki",
               "what the scatter plot shows"),
     .fallback = "ipc"},
    {LP_OPTION("tolerance", SHARE, lp_correlate_work, limits.tolerance, "SHARE",
               "a larger error is an outlier"),
     .fallback = "10%"},
    {LP_OPTION(
        "fail-above", SHARE, lp_correlate_work, limit, "SHARE",
        "exit with status 3 if any run's cycles or IPC are further off than this, either way")},
    {LP_OPTION("slack", COUNT, lp_correlate_work, limits.slack_cycles, "CYCLES",
               "how far two traces' commit times may drift before they differ"),
     .fallback = "0"},
    {LP_OPTION("model", FLAG, lp_correlate_work, model, NULL,
               "model our traces even if they hold times; implied by -c, --set and -s")},
    {LP_OPTION("dump", COUNT, lp_correlate_work, dump, "N",
               "which dump of gem5's stats.txt to take, from 1")},
    {LP_OPTION("cpu", COUNT, lp_correlate_work, cpu, "N",
               "which core of gem5's or ChampSim's to take, from 0")},
    {0}};

static bool can_be_read_again(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 &&
           (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

/* Without -c, each recording has a baseline of its own. */
static lp_status load_set(lp_call *call, const char *scenarios, const char *trace,
                          lp_scenario_set **out, lp_error *err)
{
    lp_baseline own = {0};
    lp_status status =
        call->machine ? LP_OK : lp_call_baseline_for(call, &(lp_input){.path = trace}, &own, err);
    if (status == LP_OK)
        status = lp_scenario_set_load(
            scenarios, call->machine ? &call->baseline.scenario : &own.scenario, out, err);
    lp_baseline_release(&own);
    return status == LP_OK ? lp_call_accept_set(call, *out, err) : status;
}

static lp_status plain_set(void *call, const char *trace, lp_scenario_set **out, lp_error *err)
{
    return load_set(call, LP_NO_SCENARIOS, trace, out, err);
}

static lp_status asked_set(void *call, const char *trace, lp_scenario_set **out, lp_error *err)
{
    return load_set(call, ((lp_call *)call)->scenarios, trace, out, err);
}

static lp_status load_sides(lp_call *call, lp_runs *ours, lp_runs *reference, lp_error *err)
{
    const lp_correlate_work *own = call->own;
    const lp_trace_model plain = {.set_for = plain_set,
                                  .context = call,
                                  .region = call->region,
                                  .graph = lp_call_graph_options(call)};
    lp_trace_model model = plain;
    if (call->scenarios) model.set_for = asked_set;
    model.ignore_times = own->model || call->scenarios || call->settings.count || call->machine;
    lp_run_choice wanted = {.dump = (unsigned)LP_MIN(own->dump, UINT_MAX),
                            .has_cpu = lp_call_has(call, "cpu"),
                            .cpu = (unsigned)LP_MIN(own->cpu, UINT_MAX)};
    reference->wanted = ours->wanted = wanted;
    ours->wanted.other_side = reference;
    /* The machine and the reference come first, so that a fault in them shows before ours is
     * modelled. */
    lp_status status = lp_call_load_baseline(call, err);
    if (status == LP_OK) status = lp_runs_load(call->operands.items[1], &plain, reference, err);
    if (status == LP_OK) status = lp_runs_load(call->operands.items[0], &model, ours, err);
    if (status == LP_OK && reference->had_choices && can_be_read_again(call->operands.items[1])) {
        lp_runs_free(reference);
        wanted.other_side = ours;
        reference->wanted = wanted;
        status = lp_runs_load(call->operands.items[1], &plain, reference, err);
    }
    lp_call_warn_all(call, &ours->warnings);
    lp_call_warn_all(call, &reference->warnings);
    return status;
}

static lp_status apply_gate(lp_call *call, const lp_correlate_work *own, lp_error *err)
{
    const lp_correlation *correlation = &own->correlation;
    if (!correlation->metrics[LP_METRIC_CYCLES].count && !correlation->metrics[LP_METRIC_IPC].count)
        return lp_fail(err, LP_BAD_INPUT, "--fail-above needs cycles or IPC on both sides");
    size_t above = 0;
    for (size_t i = 0; i < correlation->pairs.count; i++) {
        const double *errors = correlation->pairs.items[i].errors;
        above += fmax(fabs(errors[LP_METRIC_CYCLES]), fabs(errors[LP_METRIC_IPC])) > own->limit;
    }
    if (!above) return LP_OK;
    lp_call_warn(call, "runs that are more than %g%% off in cycles or IPC: %zu of %zu",
                 100 * own->limit, above, correlation->pairs.count);
    call->result.exit_status = LP_EXIT_ABOVE_LIMIT;
    return LP_OK;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_correlate_work *own = call->own;
    if (lp_call_has(call, "dump") && !own->dump)
        return lp_fail(err, LP_BAD_USAGE, "--dump counts from 1");
    call->title = lp_strdup("Correlation with the reference");
    lp_call_begin_modelling(call, "modelling");
    lp_status status = load_sides(call, &own->ours, &own->reference, err);
    if (status == LP_OK)
        status = lp_correlate(&own->ours, &own->reference, own->limits, &own->correlation, err);
    if (status == LP_OK) lp_call_warn_all(call, &own->correlation.warnings);
    return status == LP_OK && lp_call_has(call, "fail-above") ? apply_gate(call, own, err) : status;
}

static void add_table(json_t *root, const char *key, lp_table *table)
{
    json_object_set_new(root, key, lp_rows_json(table));
}

static json_t *as_json(const lp_call *call)
{
    const lp_correlate_work *own = call->own;
    const lp_correlation *correlation = &own->correlation;
    json_t *root = json_pack("{sI sb}", "runs", (json_int_t)correlation->pairs.count,
                             "like_for_like", correlation->is_like_for_like);
    add_table(root, "metrics", lp_agreement_table(correlation));
    add_table(root, "comparisons", lp_comparison_table(correlation));
    add_table(root, "outliers", lp_outlier_table(correlation, SIZE_MAX));
    add_table(root, "sweeps", lp_sweep_agreement_table(correlation));
    add_table(root, "speedups", lp_speedup_table(correlation));
    add_table(root, "divergences", lp_divergence_table(correlation));
    json_object_set_new(root, "warnings", lp_json_names(&correlation->warnings));
    if (call->format == LP_FORMAT_PAGE)
        json_object_set_new(root, "plotted", json_string(lp_metric_name(own->metric)));
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    return lp_comparison_table(&((lp_correlate_work *)call->own)->correlation);
}

static void release(void *work)
{
    lp_correlate_work *own = work;
    lp_correlation_release(&own->correlation);
    lp_runs_free(&own->ours);
    lp_runs_free(&own->reference);
}

const lp_command lp_correlate_command = {
    .name = "correlate",
    .topic = LP_TOPIC_STUDIES,
    .summary = "compare with gem5, ChampSim, hardware counters or another recording",
    .description =
        "Each side is a file or a folder of files: traces, Longpole's JSON, gem5's stats.txt, "
        "ChampSim's output, that of `perf stat`, or a CSV table. In a folder, a run is named "
        "WORKLOAD "
        "or WORKLOAD/SCENARIO. A trace without times is modelled, on the machine given or else on "
        "its own.\n"
        "Reports the error in each metric, the outliers, the speedup error and rank agreement "
        "over scenarios, and the first instruction at which two traces differ. -o FILE.html makes "
        "a page. To compare two versions of a program, use `longpole diff`.",
    .examples = "longpole correlate -c gem5.ini run.mfir m5out/stats.txt\n"
                "longpole correlate -s rob.ini --warmup 50M --count 100M traces/ results/\n"
                "longpole correlate --fail-above 5% run.mfir m5out/stats.txt",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_REPORT | LP_MAKES_PAGE,
    .operands = "OURS REFERENCE",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .size = sizeof(lp_correlate_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
