#include "engine/sample/estimate.h"
#include "base/number.h"
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <sys/stat.h>

static void bind_workload(lp_estimate *estimate, const char *folder, lp_workload *workload)
{
    const lp_sample *sample = &estimate->sample;
    struct stat file;
    workload->region = sample->whole;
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
               (uint64_t)file.st_size != sample->input_bytes) {
        lp_names_intern(&estimate->warnings, "the sample was made from something else; the answers "
                                             "hold only if this is the same execution");
    }
}

lp_status lp_estimate_begin(lp_estimate *estimate, const char *folder, const uint64_t *warmup,
                            lp_workload *workload, lp_graph_options *options, lp_error *err)
{
    const lp_sample *sample = &estimate->sample;
    lp_status status = lp_sample_load(folder, &estimate->sample, err);
    if (status != LP_OK) return status;
    estimate->spans = lp_sample_spans(sample, warmup ? *warmup : sample->warmup);
    estimate->parts = LP_NEW_ARRAY(lp_graph_part, sample->regions.count);
    double intervals = (double)sample->instructions / (double)sample->interval;
    for (size_t i = 0; i < sample->regions.count; i++) {
        estimate->parts[i] =
            (lp_graph_part){sample->interval, sample->regions.items[i].share * intervals};
        estimate->instructions_read += estimate->spans[i].warmup + sample->interval;
    }
    options->parts = estimate->parts;
    options->part_count = sample->regions.count;
    bind_workload(estimate, folder, workload);
    return LP_OK;
}

double lp_ratio_margin(const uint64_t *above, const uint64_t *below, size_t count, double share)
{
    const double upper_quantile = 0.975;
    double n = (double)count, above_sum = 0, below_sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        above_sum += (double)above[i];
        below_sum += below ? (double)below[i] : 1;
    }
    for (size_t i = 0; i < count; i++)
        squares +=
            pow((double)above[i] - above_sum / below_sum * (below ? (double)below[i] : 1), 2);
    double standard_error = sqrt((1 - share) * squares / (n - 1) / n);
    return gsl_cdf_tdist_Pinv(upper_quantile, n - 1) * standard_error / (above_sum / n);
}

static void add_margins(lp_answers *answers)
{
    const lp_graph_result *graph = answers->graph;
    double share = lp_share_of(graph->modelled_instructions, graph->instructions);
    const uint64_t *baseline = &graph->part_cycles[answers->items->lane * graph->part_count];
    answers->has_margins = true;
    for (lp_answer *answer = answers->items; answer < answers->items + answers->count; answer++) {
        if (answer->unanswerable) continue;
        const uint64_t *cycles = &graph->part_cycles[answer->lane * graph->part_count];
        answer->cycles_margin = lp_ratio_margin(cycles, NULL, graph->part_count, share);
        answer->speedup_margin = lp_ratio_margin(baseline, cycles, graph->part_count, share);
    }
}

lp_status lp_estimate_complete(const lp_estimate *estimate, lp_answers *answers, lp_error *err)
{
    const lp_sample *sample = &estimate->sample;
    lp_names_add_all(&answers->warnings, &estimate->warnings);
    if (answers->interrupted) return LP_OK;
    uint64_t met = answers->graph->modelled_instructions / sample->interval;
    if (met < sample->regions.count)
        return lp_fail(err, LP_BAD_INPUT,
                       "the run ended before the sample's region at instruction %s, so it is not "
                       "the one that was sampled",
                       lp_grouped_text(estimate->spans[met].start).text);
    if (sample->periodic && sample->regions.count > 1) add_margins(answers);
    return LP_OK;
}

void lp_estimate_release(lp_estimate *estimate)
{
    lp_sample_release(&estimate->sample);
    free(estimate->spans);
    free(estimate->parts);
    free(estimate->checkpoints);
    lp_names_free(&estimate->warnings);
}
