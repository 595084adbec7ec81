#include "engine/sample/estimate.h"
#include "sim/guest/file_state.h"
#include <sys/stat.h>

static void bind_workload(lp_estimate *estimate, const char *folder, lp_workload *workload)
{
    const lp_sample *sample = &estimate->sample;
    struct stat file;
    const uint64_t warm_lines = workload->region.warm_lines;
    workload->region = sample->whole;
    workload->region.warm_lines = workload->program.argv ? warm_lines : 0;
    workload->guest.spans = estimate->spans;
    workload->guest.span_count = sample->regions.count;
    /* A program with the sample of a trace really runs, and has an ending of its own. */
    workload->has_ending = !workload->program.argv || sample->of_program;
    workload->ending = sample->ending;
    workload->ending.is_live = workload->program.argv != NULL;
    if (workload->program.argv && sample->of_program) {
        lp_workload_release(workload);
        workload->kept = lp_format("%s/" LP_SAMPLE_LOG, folder);
        workload->passes = 1; /* The sampling was the first. */
        estimate->checkpoints = lp_format("%s/" LP_SAMPLE_CHECKPOINTS, folder);
        if (stat(estimate->checkpoints, &file) == 0)
            workload->guest.load_checkpoints = estimate->checkpoints;
    } else if (workload->program.argv || stat(workload->input.path, &file) != 0 ||
               !S_ISREG(file.st_mode) || (uint64_t)file.st_size != sample->input_bytes ||
               (sample->input_digest &&
                lp_file_digest(workload->input.path) != sample->input_digest)) {
        lp_names_intern(&estimate->warnings, "the sample was made from something else; the answers "
                                             "hold only if this is the same execution");
    }
}

lp_status lp_estimate_begin(lp_estimate *estimate, const char *folder, const uint64_t *warmup,
                            lp_workload *workload, lp_error *err)
{
    const lp_sample *sample = &estimate->sample;
    lp_status status = lp_sample_load(folder, &estimate->sample, err);
    if (status != LP_OK) return status;
    estimate->spans = lp_sample_spans(sample, warmup ? *warmup : sample->warmup);
    double intervals = (double)sample->instructions / (double)sample->interval;
    for (size_t i = 0; i < sample->regions.count; i++) {
        LP_PUSH(estimate->facts.windows, (lp_window){sample->interval, sample->interval,
                                                     sample->regions.items[i].share * intervals,
                                                     .cluster = (uint32_t)i + 1});
        estimate->instructions_read += estimate->spans[i].warmup + sample->interval;
    }
    estimate->facts.whole_instructions = sample->instructions;
    workload->sample = &estimate->facts;
    bind_workload(estimate, folder, workload);
    return LP_OK;
}

void lp_estimate_release(lp_estimate *estimate)
{
    lp_sample_release(&estimate->sample);
    free(estimate->spans);
    lp_source_facts_free(&estimate->facts);
    free(estimate->checkpoints);
    lp_names_free(&estimate->warnings);
}
