#include "engine/sample/sampler.h"
#include "base/file.h"
#include "base/output.h"
#include "engine/sample/draft.h"
#include "sim/guest/file_state.h"
#include <sys/stat.h>

typedef struct {
    const lp_workload *workload;
    const lp_sampler_options *options;
    lp_sampler_result *result;
    lp_sample_draft draft;
    char *log;
    lp_source *source; /* At its end, and kept for its code. */
    lp_block_vectors vectors;
} sampler;

static lp_status survey_run(sampler *self, lp_block_vectors *vectors, uint64_t interval,
                            lp_error *err)
{
    const lp_workload *workload = self->workload;
    lp_sample *sample = &self->result->sample;
    lp_region region = workload->region;
    region.warmup = region.warm_lines = 0;
    lp_program_options recording = {.guest.record_log = self->log};
    lp_program program = workload->program;
    program.logs_reads = true;
    lp_status status =
        sample->of_program
            ? lp_program_open(&program, NULL, &region, &recording, &self->source, err)
            : lp_input_open_flows(&workload->input, &region, &self->source, err);
    if (status != LP_OK) return status;
    if (self->options->watch)
        self->source = self->options->watch(self->options->context, self->source, region.count);
    if ((status = lp_vectors_collect(self->source, interval, vectors, err)) != LP_OK) return status;

    const lp_source_facts *facts = &self->source->facts;
    lp_names_add_all(&self->result->warnings, &facts->warnings);
    sample->ending = lp_ending_of(facts);
    struct stat file;
    if (!sample->of_program && stat(workload->input.path, &file) == 0 && S_ISREG(file.st_mode)) {
        sample->input_bytes = (uint64_t)file.st_size;
        sample->input_digest = lp_file_digest(workload->input.path);
    }
    sample->instructions = vectors->instructions;
    sample->interval = vectors->interval;
    return LP_OK;
}

/* With vectors from a file, a program still runs, for its length and its log. */
static lp_status find_vectors(sampler *self, lp_error *err)
{
    const lp_sampler_options *options = self->options;
    lp_sample *sample = &self->result->sample;
    bool has_workload = sample->of_program || self->workload->input.path;
    if (!options->vectors) return survey_run(self, &self->vectors, options->interval, err);
    lp_status status = lp_vectors_read(options->vectors, options->interval, &self->vectors, err);
    sample->instructions = self->vectors.instructions;
    sample->interval = self->vectors.interval;
    if (status == LP_OK && sample->interval > LP_MAX_INTERVAL)
        return lp_fail(err, LP_BAD_INPUT, "%s: an interval may have %d instructions at most",
                       options->vectors, LP_MAX_INTERVAL);
    lp_block_vectors own = {0};
    if (status == LP_OK && has_workload) status = survey_run(self, &own, sample->interval, err);
    lp_vectors_free(&own);
    return status;
}

static void choose_regions(sampler *self)
{
    const lp_sampler_options *options = self->options;
    size_t intervals = self->vectors.ends.count;
    size_t count =
        LP_MIN(options->most_regions, LP_MAX((size_t)(options->most_share * (double)intervals), 1));
    count = LP_MAX(count, LP_MIN(options->least_regions, intervals));
    if (options->periodic) {
        self->result->sample.regions = lp_periodic_regions(intervals, count, options->seed);
        return;
    }
    lp_phases phases = lp_find_phases(&self->vectors, (uint32_t)LP_MIN(options->most_phases, count),
                                      options->seed, options->threads);
    self->result->sample.regions = lp_regions_by_phase(&phases, intervals, count);
    self->result->phase_count = phases.count;
    lp_phases_free(&phases);
}

static const char *busiest_function(sampler *self, size_t interval)
{
    const lp_block_vectors *vectors = &self->vectors;
    lp_map totals = {0}; /* Equal names are one pointer. */
    const char *busiest = NULL;
    uint64_t most = 0;
    for (size_t i = lp_vector_begin(vectors, interval); i < vectors->ends.items[interval]; i++) {
        lp_block_count count = vectors->counts.items[i];
        const char *function =
            lp_place_function(lp_code_place(self->source->code, count.block - 1));
        uint64_t total = *lp_map_at(&totals, (uintptr_t)function) += count.instructions;
        if (total > most) most = total, busiest = function;
    }
    lp_map_free(&totals);
    return lp_names_intern(&self->result->names, busiest);
}

/* Replays the program, stopping for one instruction wherever a checkpoint is due. */
static lp_status save_checkpoints(sampler *self, lp_error *err)
{
    const lp_sample *sample = &self->result->sample;
    lp_span *stops = lp_sample_spans(sample, sample->warmup);
    size_t count = 0;
    for (uint64_t i = 0, reached = 0, skipped = 0; i < sample->regions.count; i++) {
        lp_span span = stops[i];
        skipped += span.start - span.warmup - reached;
        reached = span.start + span.count;
        if (!skipped || skipped < self->options->checkpoint_gap) continue;
        stops[count++] = (lp_span){.start = span.start - span.warmup, .count = 1};
        skipped = 0;
    }
    char *folder = lp_format("%s/" LP_SAMPLE_CHECKPOINTS, self->draft.path);
    lp_program_options replay = {.guest = {.replay_log = self->log,
                                           .spans = stops,
                                           .span_count = count,
                                           .save_checkpoints = folder}};
    lp_source *source = NULL;
    lp_status status = LP_OK;
    if (count && mkdir(folder, LP_PRIVATE_FOLDER) != 0)
        status = lp_fail_errno(err, "cannot make %s", folder);
    if (count && status == LP_OK)
        status =
            lp_program_open(&self->workload->program, NULL, &sample->whole, &replay, &source, err);
    for (const lp_batch *batch;
         source && (status = lp_source_next(source, &batch, err)) == LP_OK && batch;) {
    }
    lp_source_close(source);
    self->result->checkpoint_count = count;
    free(folder);
    free(stops);
    return status;
}

static lp_status make_sample(sampler *self, lp_error *err)
{
    const lp_sampler_options *options = self->options;
    lp_sampler_result *result = self->result;
    lp_sample *sample = &result->sample;
    lp_status status = LP_OK;
    if (options->simpoints)
        status = lp_regions_read(options->simpoints, options->weights, &sample->regions, err);
    if (status == LP_OK) status = find_vectors(self, err);
    if (status != LP_OK) return status;
    if (options->interrupted && options->interrupted(options->context))
        return lp_fail(
            err, LP_INTERRUPTED,
            "interrupted, so no sample was written; --count N samples the start of a run");
    if (options->simpoints)
        result->phase_count = (uint32_t)sample->regions.count;
    else
        choose_regions(self);
    status =
        lp_sample_check(sample, options->simpoints ? options->simpoints : options->vectors, err);
    if (status != LP_OK) return status;

    result->functions = LP_NEW_ARRAY(const char *, sample->regions.count);
    for (size_t i = 0; !options->vectors && i < sample->regions.count; i++)
        result->functions[i] = busiest_function(self, sample->regions.items[i].interval);
    if (sample->of_program && !options->no_checkpoints) status = save_checkpoints(self, err);
    return status == LP_OK ? lp_sample_draft_commit(&self->draft, sample, &self->vectors, err)
                           : status;
}

lp_status lp_make_sample(const lp_workload *workload, const lp_sampler_options *options,
                         const char *folder, lp_sampler_result *out, lp_error *err)
{
    *out = (lp_sampler_result){.sample = {.warmup = options->warmup,
                                          .periodic = options->periodic,
                                          .whole = workload->region,
                                          .of_program = workload->program.argv != NULL}};
    out->sample.whole.warmup = out->sample.whole.count = 0;
    sampler self = {.workload = workload, .options = options, .result = out};
    lp_status status = lp_sample_draft_open(folder, &self.draft, err);
    if (status == LP_OK) {
        self.log = lp_format("%s/" LP_SAMPLE_LOG, self.draft.path);
        if (workload->program.argv) status = lp_write_private_file(self.log, "", 0, err);
    }
    if (status == LP_OK) status = make_sample(&self, err);
    lp_source_close(self.source);
    lp_vectors_free(&self.vectors);
    lp_sample_draft_close(&self.draft);
    free(self.log);
    return status;
}

void lp_sampling_release(lp_sampler_result *sampling)
{
    lp_sample_release(&sampling->sample);
    free(sampling->functions);
    lp_names_free(&sampling->names);
    lp_names_free(&sampling->warnings);
}
