#include "engine/sample/sample.h"
#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

enum { VERSION = 1 };
#define MANIFEST "sample.json"
#define SIMPOINTS "sample.simpoints"
#define WEIGHTS "sample.weights"
#define VECTORS "sample.bb"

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
    sample->whole = (lp_region){.skip = (uint64_t)skip,
                                .start_at = lp_names_intern(&sample->names, start_at),
                                .thread = lp_names_intern(&sample->names, thread),
                                .only = lp_names_intern(&sample->names, only),
                                .markers = (lp_markers)markers};
    return LP_OK;
}

static void write_manifest(const lp_sample *sample, FILE *file)
{
    const lp_region *whole = &sample->whole;
    const lp_ending *ending = &sample->ending;
    json_t *root = json_pack(
        "{si sI sI sI sb sb si sI sI si ss* ss* ss* sb sb}", "version", VERSION, "instructions",
        (json_int_t)sample->instructions, "interval", (json_int_t)sample->interval, "warmup",
        (json_int_t)LP_MIN(sample->warmup, sample->instructions), "periodic", sample->periodic,
        "program", sample->of_program, "exit_status", ending->exited ? ending->exit_status : -1,
        "input_bytes", (json_int_t)sample->input_bytes, "skip", (json_int_t)whole->skip, "markers",
        (int)whole->markers, "start_at", whole->start_at, "thread", whole->thread, "only",
        whole->only, "ran_on", ending->ran_on, "repeatable", ending->repeatable);
    json_dumpf(root, file, JSON_INDENT(2));
    fputc('\n', file);
    json_decref(root);
}

static lp_status read_manifest(const char *folder, const char *path, lp_sample *sample,
                               lp_error *err)
{
    if (access(folder, F_OK) != 0) return lp_fail_errno(err, "cannot open the sample %s", folder);
    if (access(path, F_OK) != 0)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s is not a sample: it has no " MANIFEST
                       ". Make one with `longpole sample`, "
                       "which takes SimPoint's files with --simpoints",
                       folder);
    json_error_t problem;
    json_t *root = json_load_file(path, 0, &problem);
    if (!root)
        return lp_fail(err, LP_BAD_INPUT, "%s:%d: %s", path, LP_MAX(problem.line, 1), problem.text);
    lp_status status = read_fields(root, sample, err);
    json_decref(root);
    return status == LP_OK ? LP_OK : lp_fail_at(err, status, "%s", path);
}

lp_status lp_sample_load(const char *folder, lp_sample *sample, lp_error *err)
{
    char *manifest = lp_format("%s/" MANIFEST, folder);
    char *simpoints = lp_format("%s/" SIMPOINTS, folder),
         *weights = lp_format("%s/" WEIGHTS, folder);
    lp_status status = read_manifest(folder, manifest, sample, err);
    if (status == LP_OK) status = lp_regions_read(simpoints, weights, &sample->regions, err);
    if (status == LP_OK) status = lp_sample_check(sample, simpoints, err);
    free(manifest);
    free(simpoints);
    free(weights);
    return status;
}

/* The manifest is last: until it is there, the folder is no sample. */
enum {
    LOG_ENTRY,
    CHECKPOINTS_ENTRY,
    VECTORS_ENTRY,
    SIMPOINTS_ENTRY,
    WEIGHTS_ENTRY,
    MANIFEST_ENTRY,
    ENTRY_COUNT
};
static const char *const entries[ENTRY_COUNT] = {
    LP_SAMPLE_LOG, LP_SAMPLE_CHECKPOINTS, VECTORS, SIMPOINTS, WEIGHTS, MANIFEST};

static bool has_entry(const char *folder, unsigned entry)
{
    char *path = lp_format("%s/%s", folder, entries[entry]);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

lp_status lp_sample_draft_open(const char *folder, lp_sample_draft *draft, lp_error *err)
{
    *draft = (lp_sample_draft){.folder = folder};
    lp_status status = lp_output_folder_open(folder, err);
    if (status != LP_OK) return status;
    for (unsigned entry = 0; entry < ENTRY_COUNT && !has_entry(folder, MANIFEST_ENTRY); entry++)
        if (has_entry(folder, entry))
            return lp_fail(err, LP_BAD_INPUT,
                           "%s is not a sample, and its %s would be lost; choose another -o",
                           folder, entries[entry]);
    char *prefix = lp_format("%s/.partial-", folder);
    status = lp_temporary_folder_at(prefix, &draft->path, err);
    free(prefix);
    return status;
}

static lp_status write_entry(const lp_sample_draft *draft, unsigned entry, const lp_sample *sample,
                             const lp_block_vectors *vectors, lp_error *err)
{
    char *path = lp_format("%s/%s", draft->path, entries[entry]);
    lp_output *output;
    lp_status status = lp_output_open(path, LP_OUTPUT_UNNAMED, &output, err);
    free(path);
    if (status != LP_OK) return status;
    FILE *file = lp_output_file(output);
    if (entry == VECTORS_ENTRY) lp_vectors_write(vectors, file);
    if (entry == SIMPOINTS_ENTRY) lp_regions_write_simpoints(&sample->regions, file);
    if (entry == WEIGHTS_ENTRY) lp_regions_write_weights(&sample->regions, file);
    if (entry == MANIFEST_ENTRY) write_manifest(sample, file);
    return lp_output_commit(output, err);
}

static lp_status move_entry(const char *from_folder, const char *to_folder, const char *prefix,
                            unsigned entry, lp_error *err)
{
    char *from = lp_format("%s/%s", from_folder, entries[entry]);
    char *to = lp_format("%s/%s%s", to_folder, prefix, entries[entry]);
    lp_status status = rename(from, to) == 0 || errno == ENOENT
                           ? LP_OK
                           : lp_fail_errno(err, "cannot move %s", from);
    free(from);
    free(to);
    return status;
}

lp_status lp_sample_draft_commit(lp_sample_draft *draft, const lp_sample *sample,
                                 const lp_block_vectors *vectors, lp_error *err)
{
    lp_status status = LP_OK;
    unsigned entry = vectors->ends.count ? VECTORS_ENTRY : SIMPOINTS_ENTRY;
    for (; status == LP_OK && entry < ENTRY_COUNT; entry++)
        status = write_entry(draft, entry, sample, vectors, err);
    for (entry = ENTRY_COUNT; status == LP_OK && entry-- > 0;)
        status = move_entry(draft->folder, draft->path, "old-", entry, err);
    for (entry = 0; status == LP_OK && entry < ENTRY_COUNT; entry++)
        status = move_entry(draft->path, draft->folder, "", entry, err);
    return status;
}

void lp_sample_draft_close(lp_sample_draft *draft)
{
    lp_remove_tree(draft->path);
    free(draft->path);
    lp_output_folder_close(draft->folder);
}
