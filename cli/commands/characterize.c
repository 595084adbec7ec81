/* longpole characterize */
#include "cli/characterization.h"
#include "cli/destination.h"
#include "cli/workload.h"
#include "engine/answerable.h"

static lp_status run(lp_call *call, lp_error *err)
{
    lp_scenario baseline = {0};
    lp_report report = {0};
    lp_source *source = NULL;
    lp_characterization *characterization = NULL;
    lp_graph_options options = lp_call_graph_options(call, NULL);
    lp_run_ending ending;
    lp_status status;
    if ((status = lp_call_baseline(call, &baseline, err)) != LP_OK) goto done;
    if ((status = lp_call_will_model(call, &baseline, 1, err)) != LP_OK) goto done;
    if ((status = lp_report_open(call, &report, err)) != LP_OK) goto done;
    lp_program_options program = {.wrong_paths = true,
                                  .guest.values = lp_scenario_reads_values(&baseline)};
    if ((status = lp_call_open(call, &baseline.machine, &program, &source, err)) != LP_OK)
        goto done;
    if ((status = lp_characterize(source, &baseline, &options, &characterization, err)) != LP_OK)
        goto done;
    lp_warn_all(&source->facts.warnings);
    ending = lp_ending_of(&source->facts);
    report.ending = &ending;
    lp_report_characterization(&report, characterization, &baseline.machine, source);
done:
    free(characterization);
    lp_source_close(source);
    lp_scenario_release(&baseline);
    return lp_report_close(&report, status, err);
}

const lp_command lp_characterize_command = {
    .name = "characterize",
    .topic = LP_TOPIC_STUDIES,
    .summary = "describe a workload: mix, misses, locality, parallelism, phases, roofline",
    .description = "Two workloads with the same IPC can need quite different machines. This "
                   "measures what tells them apart, in one pass, and puts the textbook formulas "
                   "beside the graph's figures as a cross-check.",
    .examples = "longpole characterize --count 20M -- xz -c data.tar\n"
                "longpole characterize --format json -c zen4 run.mfir",
    .takes = LP_TAKES_MACHINE | LP_TAKES_THREADS | LP_TAKES_REGION | LP_TAKES_INPUT |
             LP_TAKES_PROGRAM | LP_TAKES_REPORT,
    .run = run,
};
