#include "engine/sample/draft.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include <string.h>
#include <unistd.h>

/* The manifest is last: until it is there, the folder is no sample. */
enum { LOG, CHECKPOINTS, VECTORS, SIMPOINTS, WEIGHTS, MANIFEST, ENTRY_COUNT };
static const char *const entries[ENTRY_COUNT] = {LP_SAMPLE_LOG,     LP_SAMPLE_CHECKPOINTS,
                                                 LP_SAMPLE_VECTORS, LP_SAMPLE_SIMPOINTS,
                                                 LP_SAMPLE_WEIGHTS, LP_SAMPLE_MANIFEST};

static bool is_checkpoint(const char *path)
{
    return lp_ends_with(path, ".checkpoint") && lp_file_starts_with(path, "longpole checkpoint ");
}

static bool is_entry(const char *path)
{
    for (unsigned entry = 0; entry < ENTRY_COUNT; entry++)
        if (strcmp(lp_path_name(path), entries[entry]) == 0) return true;
    return false;
}

static bool is_sample(const char *folder)
{
    char *path = lp_path_in(folder, LP_SAMPLE_MANIFEST);
    lp_sample sample = {0};
    lp_error unreadable;
    const bool found = lp_file_starts_with(path, "{") &&
                       lp_sample_read_manifest(path, &sample, &unreadable) == LP_OK;
    lp_sample_release(&sample);
    free(path);
    return found;
}

static lp_status refuse(const char *path, lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT,
                   "%s was not written by `longpole sample`, and would be lost; choose another -o",
                   path);
}

/* Other files may share that folder, unless a replay would take them for checkpoints. */
static lp_status add_checkpoints(const char *folder, lp_names *paths, lp_error *err)
{
    lp_names all = lp_folder_entries(folder);
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < all.texts.count; i++) {
        const char *path = all.texts.items[i];
        if (is_checkpoint(path))
            lp_names_intern(paths, path);
        else if (lp_ends_with(path, ".checkpoint"))
            status = refuse(path, err);
    }
    lp_names_free(&all);
    return status;
}

static lp_status add_entry(const char *path, unsigned entry, bool in_sample, lp_names *paths,
                           lp_error *err)
{
    struct stat file;
    if (lstat(path, &file) != 0) return LP_OK;
    if (in_sample && entry == CHECKPOINTS && S_ISDIR(file.st_mode))
        return add_checkpoints(path, paths, err);
    if (!in_sample || entry == CHECKPOINTS ||
        !lp_file_starts_with(path, entry == LOG ? "longpole log " : ""))
        return refuse(path, err);
    lp_names_intern(paths, path);
    return LP_OK;
}

lp_status lp_sample_files(const char *folder, lp_names *paths, lp_error *err)
{
    const bool in_sample = is_sample(folder);
    lp_status status = LP_OK;
    for (unsigned entry = 0; status == LP_OK && entry < ENTRY_COUNT; entry++) {
        char *path = lp_path_in(folder, entries[entry]);
        status = add_entry(path, entry, in_sample, paths, err);
        free(path);
    }
    return status;
}

lp_status lp_sample_draft_open(const char *folder, lp_sample_draft *draft, lp_error *err)
{
    *draft = (lp_sample_draft){.folder = folder};
    lp_names earlier = {0};
    lp_status status = lp_sample_files(folder, &earlier, err);
    lp_names_free(&earlier);
    if (status == LP_OK) status = lp_output_folder_open(folder, true, err);
    char *prefix = lp_format("%s/.partial-", folder);
    if (status == LP_OK) status = lp_temporary_folder_at(prefix, &draft->path, err);
    free(prefix);
    return status;
}

static lp_status write_entry(const lp_sample_draft *draft, unsigned entry, const lp_sample *sample,
                             const lp_block_vectors *vectors, lp_error *err)
{
    char *path = lp_path_in(draft->path, entries[entry]);
    lp_output *output;
    lp_status status = lp_output_open(path, LP_OUTPUT_PRIVATE, &output, err);
    free(path);
    if (status != LP_OK) return status;
    FILE *file = lp_output_file(output);
    if (entry == VECTORS) lp_vectors_write(vectors, file);
    if (entry == SIMPOINTS) lp_regions_write_simpoints(&sample->regions, file);
    if (entry == WEIGHTS) lp_regions_write_weights(&sample->regions, file);
    if (entry == MANIFEST) lp_sample_write_manifest(sample, file);
    return lp_output_commit(output, err);
}

/* `made` are the draft's files, in the order of the entries. */
static lp_status replace(const lp_sample_draft *draft, const lp_names *earlier,
                         const lp_names *made, lp_error *err)
{
    for (size_t i = earlier->texts.count; i-- > 0;)
        if (unlink(earlier->texts.items[i]) != 0)
            return lp_fail_errno(err, "cannot replace %s", earlier->texts.items[i]);
    char *checkpoints = lp_path_in(draft->folder, LP_SAMPLE_CHECKPOINTS);
    rmdir(checkpoints); /* Unless it holds files of the user's. */
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < made->texts.count; i++) {
        const char *from = made->texts.items[i];
        char *to = lp_format("%s%s", draft->folder, from + strlen(draft->path));
        if (is_checkpoint(from)) mkdir(checkpoints, LP_PRIVATE_FOLDER);
        if (rename(from, to) != 0) status = lp_fail_errno(err, "cannot write %s", to);
        free(to);
    }
    free(checkpoints);
    return status;
}

/* The program has run, perhaps for hours, so its sample is kept. *err holds the refusal. */
static lp_status set_aside(const lp_sample_draft *draft, lp_error *err)
{
    const lp_error cause = *err;
    char *usual = lp_path_in(draft->folder, "sample.new"), *aside = lp_unused_name(usual);
    if (rename(draft->path, aside) == 0)
        lp_fail(err, LP_BAD_INPUT, "%s. The new sample is in %s", cause.message, aside);
    free(aside);
    free(usual);
    return LP_BAD_INPUT;
}

lp_status lp_sample_draft_commit(lp_sample_draft *draft, const lp_sample *sample,
                                 const lp_block_vectors *vectors, lp_error *err)
{
    lp_status status = LP_OK;
    for (unsigned entry = vectors->ends.count ? VECTORS : SIMPOINTS;
         status == LP_OK && entry < ENTRY_COUNT; entry++)
        status = write_entry(draft, entry, sample, vectors, err);
    lp_names made = {0}, earlier = {0};
    if (status == LP_OK) status = lp_sample_files(draft->path, &made, err);
    for (size_t i = 0; status == LP_OK && i < made.texts.count; i++)
        chmod(made.texts.items[i], LP_PRIVATE_FILE);
    if (status == LP_OK)
        status = lp_sample_files(draft->folder, &earlier, err) == LP_OK
                     ? replace(draft, &earlier, &made, err)
                     : set_aside(draft, err);
    lp_names_free(&made);
    lp_names_free(&earlier);
    lp_remove_tree(draft->path);
    if (status == LP_OK) lp_make_folder_private(draft->folder, is_entry);
    return status;
}

void lp_sample_draft_close(lp_sample_draft *draft)
{
    lp_remove_tree(draft->path);
    free(draft->path);
    lp_output_folder_close(draft->folder);
}
