#include "engine/sample/sample.h"
#include "base/number.h"
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

enum { VERSION = 1 };

void lp_sample_release(lp_sample *sample)
{
    free(sample->regions.items);
    lp_names_free(&sample->names);
}

lp_status lp_sample_check(const lp_sample *sample, const char *origin, lp_error *err)
{
    uint64_t last = sample->regions.items[sample->regions.count - 1].interval;
    if (last < sample->instructions / sample->interval) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "%s: interval %" PRIu64
                   " is past the end of the run, which has %s intervals of %s "
                   "instructions; are these the points of another program, input or interval?",
                   origin, last, lp_grouped_text(sample->instructions / sample->interval).text,
                   lp_grouped_text(sample->interval).text);
}

lp_span *lp_sample_spans(const lp_sample *sample, uint64_t warmup)
{
    lp_span *spans = LP_NEW_ARRAY(lp_span, sample->regions.count);
    uint64_t free_from = 0;
    for (size_t i = 0; i < sample->regions.count; i++) {
        uint64_t start = sample->regions.items[i].interval * sample->interval;
        spans[i] = (lp_span){start, LP_MIN(warmup, start - free_from), sample->interval};
        free_from = start + sample->interval;
    }
    return spans;
}

static lp_status read_fields(json_t *root, lp_sample *sample, lp_error *err)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version != VERSION)
        return lp_fail(err, LP_UNSUPPORTED,
                       "this is version %lld of the format, and we read %d; sample again", version,
                       VERSION);
    json_int_t instructions, interval, warmup, skip, input_bytes;
    /* A sample that does not say is from when every run was repeatable, and none ran on. */
    int periodic, of_program, markers, exit_status, ran_on = false, repeatable = true;
    const char *start_at = NULL, *thread = NULL, *only = NULL;
    json_error_t problem;
    if (json_unpack_ex(root, &problem, 0, "{sI sI sI sb sb si sI sI si s?s s?s s?s s?b s?b}",
                       "instructions", &instructions, "interval", &interval, "warmup", &warmup,
                       "periodic", &periodic, "program", &of_program, "exit_status", &exit_status,
                       "input_bytes", &input_bytes, "skip", &skip, "markers", &markers, "start_at",
                       &start_at, "thread", &thread, "only", &only, "ran_on", &ran_on, "repeatable",
                       &repeatable) != 0)
        return lp_fail(err, LP_BAD_INPUT, "%s", problem.text);
    if (interval < 1 || instructions < 1 || warmup < 0 || skip < 0)
        return lp_fail(err, LP_BAD_INPUT, "a count of instructions is out of range");
    sample->instructions = (uint64_t)instructions;
    sample->interval = (uint64_t)interval;
    sample->warmup = (uint64_t)warmup;
    sample->periodic = periodic;
    sample->of_program = of_program;
    lp_source_facts facts = {.exited = exit_status >= 0,
                             .exit_status = exit_status,
                             .ran_on = ran_on,
                             .repeatable = repeatable};
    if (of_program) strcpy(facts.format, "program");
    sample->ending = lp_ending_of(&facts);
    sample->input_bytes = (uint64_t)input_bytes;
    const char *digest = json_string_value(json_object_get(root, "input_digest"));
    sample->input_digest = digest ? strtoull(digest, NULL, 16) : 0;
    sample->whole = (lp_region){.skip = (uint64_t)skip,
                                .start_at = lp_names_intern(&sample->names, start_at),
                                .thread = lp_names_intern(&sample->names, thread),
                                .only = lp_names_intern(&sample->names, only),
                                .markers = (lp_markers)markers};
    return LP_OK;
}

void lp_sample_write_manifest(const lp_sample *sample, FILE *file)
{
    const lp_region *whole = &sample->whole;
    const lp_run_ending *ending = &sample->ending;
    json_t *root = json_pack(
        "{si sI sI sI sb sb si sI sI si ss* ss* ss* sb sb}", "version", VERSION, "instructions",
        (json_int_t)sample->instructions, "interval", (json_int_t)sample->interval, "warmup",
        (json_int_t)LP_MIN(sample->warmup, sample->instructions), "periodic", sample->periodic,
        "program", sample->of_program, "exit_status", ending->exited ? ending->exit_status : -1,
        "input_bytes", (json_int_t)sample->input_bytes, "skip", (json_int_t)whole->skip, "markers",
        (int)whole->markers, "start_at", whole->start_at, "thread", whole->thread, "only",
        whole->only, "ran_on", ending->ran_on, "repeatable", ending->repeatable);
    if (sample->input_digest)
        json_object_set_new(root, "input_digest",
                            json_sprintf("%016" PRIx64, sample->input_digest));
    json_dumpf(root, file, JSON_INDENT(2));
    fputc('\n', file);
    json_decref(root);
}

lp_status lp_sample_read_manifest(const char *path, lp_sample *sample, lp_error *err)
{
    json_error_t problem;
    json_t *root = json_load_file(path, 0, &problem);
    if (!root)
        return lp_fail(err, LP_BAD_INPUT, "%s:%d: %s", path, LP_MAX(problem.line, 1), problem.text);
    lp_status status = read_fields(root, sample, err);
    json_decref(root);
    return status == LP_OK ? LP_OK : lp_fail_at(err, status, "%s", path);
}

static lp_status read_manifest(const char *folder, const char *path, lp_sample *sample,
                               lp_error *err)
{
    if (access(folder, F_OK) != 0) return lp_fail_errno(err, "cannot open the sample %s", folder);
    if (access(path, F_OK) != 0)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s is not a sample: it has no " LP_SAMPLE_MANIFEST
                       ". Make one with `longpole sample`, "
                       "which takes SimPoint's files with --simpoints",
                       folder);
    return lp_sample_read_manifest(path, sample, err);
}

lp_status lp_sample_load(const char *folder, lp_sample *sample, lp_error *err)
{
    char *manifest = lp_format("%s/" LP_SAMPLE_MANIFEST, folder);
    char *simpoints = lp_format("%s/" LP_SAMPLE_SIMPOINTS, folder),
         *weights = lp_format("%s/" LP_SAMPLE_WEIGHTS, folder);
    lp_status status = read_manifest(folder, manifest, sample, err);
    if (status == LP_OK) status = lp_regions_read(simpoints, weights, &sample->regions, err);
    if (status == LP_OK) status = lp_sample_check(sample, simpoints, err);
    free(manifest);
    free(simpoints);
    free(weights);
    return status;
}
