/* longpole sample */
#include "base/text.h"
#include "engine/call/destination.h"
#include "engine/commands/studies.h"
#include "engine/sample/draft.h"
#include <string.h>

enum { USUAL_WARMUP = 10000000 };

#define OPTION(name, type, field, value, help) \
    LP_OPTION(name, type, lp_sample_work, asked.field, value, help)

static const lp_option options[] = {
    {OPTION("interval", COUNT, interval, "N",
            "instructions in a region (default: by the run's length)"),
     .min = 1000, .max = LP_MAX_INTERVAL},
    {OPTION("regions", COUNT, most_regions, "N",
            "choose at most N regions; alone, it lifts --share"),
     .fallback = "200", .min = 1, .max = LP_MAX_REGIONS},
    {OPTION("share", SHARE, most_share, "SHARE",
            "the most of the run that they may cover; alone, it lifts --regions"),
     .fallback = "4%"},
    {OPTION("phases", COUNT, most_phases, "N", "find at most N phases"), .fallback = "20", .min = 1,
     .max = LP_MAX_PHASES},
    {OPTION("periodic", FLAG, periodic, NULL, "space the regions evenly, whatever their code")},
    {OPTION("seed", COUNT, seed, "N", "seed the random choices"), .fallback = "1"},
    {OPTION("checkpoint-gap", COUNT, checkpoint_gap, "N",
            "save a checkpoint after each N instructions skipped"),
     .fallback = "1G"},
    {OPTION("no-checkpoints", FLAG, no_checkpoints, NULL,
            "save none, and always run from the start")},
    {OPTION("vectors", TEXT, vectors, "FILE.bb", "choose from these basic-block vectors")},
    {OPTION("simpoints", TEXT, simpoints, "FILE", "take these regions; needs --interval")},
    {OPTION("weights", TEXT, weights, "FILE", "their weights (default: the .weights beside them)")},
    {0}};

static lp_status check(lp_call *call, lp_error *err)
{
    const lp_sampler_options *own = &((lp_sample_work *)call->own)->asked;
    const char *problem = NULL;
    if (!call->program && !call->input && !own->vectors)
        problem = "nothing to sample; give -- PROGRAM, an INPUT or --vectors FILE.bb";
    else if (lp_is_standard_output(call->output))
        problem = "-o must name a folder";
    else if (own->weights && !own->simpoints)
        problem = "--weights needs --simpoints";
    else if (own->simpoints && own->periodic)
        problem = "--simpoints and --periodic each choose the regions; give one";
    else if (own->simpoints && !own->interval && !own->vectors)
        problem = "--simpoints needs --interval N, which SimPoint's files do not state";
    else if (own->simpoints && !own->weights && !lp_ends_with(own->simpoints, ".simpoints"))
        problem = "--simpoints needs --weights FILE, unless its name ends with .simpoints";
    return problem ? lp_fail(err, LP_BAD_USAGE, "%s", problem) : LP_OK;
}

/* A limit that the user did not write gives way to one that they did. */
static void lift_default_limits(const lp_call *call, lp_sampler_options *own)
{
    const bool has_regions = lp_call_has(call, "regions"), has_share = lp_call_has(call, "share");
    if (has_regions && !has_share) own->most_share = 1;
    if (has_share && !has_regions) own->most_regions = LP_MAX_REGIONS;
    if (!has_regions && !has_share && lp_call_has(call, "phases") && !own->periodic)
        own->least_regions = own->most_phases;
}

static lp_status claim_folder(const lp_call *call, lp_error *err)
{
    lp_names earlier = {0};
    lp_status status = lp_sample_files(call->output, &earlier, err);
    for (size_t i = 0; status == LP_OK && i < earlier.texts.count; i++)
        status = lp_call_will_replace(call, earlier.texts.items[i], err);
    lp_names_free(&earlier);
    return status;
}

static bool is_cancelled(void *call)
{
    return lp_call_is_cancelled(call);
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_sample_work *work = call->own;
    lp_sampler_options own = work->asked;
    lp_status status = claim_folder(call, err);
    if (status != LP_OK) return status;
    char *weights = NULL;
    if (own.simpoints && !own.weights)
        own.weights = weights = lp_format(
            "%.*s.weights", (int)(strrchr(own.simpoints, '.') - own.simpoints), own.simpoints);
    own.warmup = lp_call_has(call, "warmup") ? call->region.warmup : USUAL_WARMUP;
    lift_default_limits(call, &own);
    own.threads = (unsigned)call->threads;
    own.watch = lp_call_watch;
    own.interrupted = is_cancelled;
    own.context = call;
    call->ending = &work->found.sample.ending;
    status = lp_make_sample(&call->workload, &own, call->output, &work->found, err);
    if (status == LP_OK) lp_call_warn_all(call, &work->found.warnings);
    free(weights);
    return status;
}

static lp_table *as_table(const lp_call *call)
{
    const lp_sampler_result *sampling = &((lp_sample_work *)call->own)->found;
    static const lp_table_column columns[] = {{"interval", "", LP_SHOW_NUMBER, 0},
                                              {"start", "", LP_SHOW_NUMBER, 0},
                                              {"weight", "", LP_SHOW_NUMBER, 0},
                                              {"phase", "", LP_SHOW_NUMBER, 0},
                                              {"function", "", LP_SHOW_TEXT, 0}};
    const lp_sample *sample = &sampling->sample;
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < sample->regions.count; i++) {
        const lp_sample_region *region = &sample->regions.items[i];
        lp_cell_count(table, region->interval);
        lp_cell_count(table, region->interval * sample->interval);
        lp_cell_real(table, region->share);
        lp_cell_count(table, region->phase);
        lp_cell_text(table, sampling->functions[i]);
    }
    return table;
}

size_t lp_count_cut_warmups(const lp_sample *sample)
{
    size_t count = 0;
    for (size_t i = 0; i < sample->regions.count; i++)
        count += sample->regions.items[i].interval * sample->interval < sample->warmup;
    return count;
}

static json_t *as_json(const lp_call *call)
{
    const lp_sampler_result *sampling = &((lp_sample_work *)call->own)->found;
    const lp_sample *sample = &sampling->sample;
    return json_pack("{sI sI sI sI sI sI sI so}", "instructions", (json_int_t)sample->instructions,
                     "sampled_instructions", (json_int_t)(sample->regions.count * sample->interval),
                     "interval", (json_int_t)sample->interval, "warmup",
                     (json_int_t)LP_MIN(sample->warmup, sample->instructions), "phases",
                     (json_int_t)sampling->phase_count, "checkpoints",
                     (json_int_t)sampling->checkpoint_count, "cut_warmups",
                     (json_int_t)lp_count_cut_warmups(sample), "regions",
                     lp_rows_json(as_table(call)));
}

static void release(void *work)
{
    lp_sampling_release(&((lp_sample_work *)work)->found);
}

const lp_command lp_sample_command = {
    .name = "sample",
    .topic = LP_TOPIC_STUDIES,
    .summary = "pick a few regions that stand for a long run",
    .description =
        "Runs the program once, groups its intervals into phases by the code that they execute, "
        "and writes regions and weights to the folder -o, in SimPoint's formats. `run --sample` "
        "and `whatif --sample` then model only those regions, and answer for the whole run.\n"
        "Here --warmup is what comes before each region (default: 10M).",
    .examples =
        "longpole sample -o xz.sample -- xz -c data.tar\n"
        "longpole run --sample xz.sample -s ideas.ini -- xz -c data.tar\n"
        "longpole sample --simpoints mcf.simpoints --interval 100M -o mcf.sample -- ./mcf inp.in",
    .takes = LP_TAKES_THREADS | LP_TAKES_REGION | LP_TAKES_INPUT | LP_TAKES_PROGRAM |
             LP_MAY_LACK_WORKLOAD | LP_TAKES_FORMAT | LP_NEEDS_OUTPUT | LP_MAKES_FOLDER,
    .options = options,
    .size = sizeof(lp_sample_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
