/* longpole characterize */
#include "base/number.h"
#include "engine/answerable.h"
#include "engine/call/model.h"
#include "engine/commands/studies.h"

static lp_status run(lp_call *call, lp_error *err)
{
    lp_characterized *own = call->own;
    const lp_scenario *baseline = &call->baseline.scenario;
    const lp_graph_options graph = lp_call_graph_options(call);
    lp_workload *workload = &call->workload;
    lp_status status = lp_call_begin_passes(call, LP_NO_SCENARIOS, LP_ONE_PASS, err);
    if (status != LP_OK) return status;
    lp_workload_try_to_keep(workload);
    status = lp_workload_open(workload, &baseline->machine, lp_scenario_reads_values(baseline),
                              &own->source, err);
    if (status == LP_OK)
        status = lp_characterize(own->source, workload, LP_SO_FAR, baseline, &graph,
                                 &own->characterization, err);
    if (status != LP_OK) return status;
    lp_call_take_facts(call, &own->source->facts);
    lp_call_tell_of_sample(call, &own->source->facts);
    if (own->characterization->interrupted)
        lp_call_warn(call, "interrupted: the figures cover the first %s instructions",
                     lp_grouped_text(own->characterization->instructions).text);
    return LP_OK;
}

static json_t *as_json(const lp_call *call)
{
    return lp_characterization_json(call->own);
}

static lp_table *as_table(const lp_call *call)
{
    return lp_figures_table(((lp_characterized *)call->own)->characterization);
}

static void release(void *work)
{
    lp_characterized *own = work;
    free(own->characterization);
    lp_source_close(own->source);
}

const lp_command lp_characterize_command = {
    .name = "characterize",
    .topic = LP_TOPIC_STUDIES,
    .summary = "describe a workload: mix, misses, locality, parallelism, phases, roofline",
    .description = "Two workloads with the same IPC can need quite different machines. This "
                   "measures what tells them apart, and puts the textbook formulas "
                   "beside the graph's figures as a cross-check.",
    .examples = "longpole characterize --count 20M -- xz -c data.tar\n"
                "longpole characterize --format json -c zen4 run.mfir",
    .takes = LP_SAMPLES | LP_TAKES_MACHINE | LP_TAKES_THREADS | LP_TAKES_REGION | LP_TAKES_INPUT |
             LP_TAKES_PROGRAM | LP_TAKES_REPORT,
    .size = sizeof(lp_characterized),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
