/* The states are taken here and not by the job, whose node may have other copies of the system's
 * files than the computer that asks next time. */
#include "engine/campaign/freshness.h"
#include "base/file.h"
#include "base/output.h"
#include "sim/guest/reads.h"
#include <elf.h>
#include <unistd.h>

static bool has_changed_since(const struct stat *file, const char *other_path)
{
    struct stat other;
    if (stat(other_path, &other) != 0) return true;
    return file->st_ctim.tv_sec != other.st_mtim.tv_sec
               ? file->st_ctim.tv_sec > other.st_mtim.tv_sec
               : file->st_ctim.tv_nsec > other.st_mtim.tv_nsec;
}

/* A change while the job ran is taken to be its program's own, unless the file is a library. */
static bool is_too_late(const char *path, const lp_job_files *files)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        !has_changed_since(&file, files->script))
        return false;
    char *real = realpath(path, NULL);
    const bool is_late =
        has_changed_since(&file, files->result) || (real && lp_file_starts_with(real, ELFMAG));
    free(real);
    return is_late;
}

lp_status lp_job_note_reads(const lp_job_files *files, lp_names *paths, lp_error *err)
{
    lp_names read = lp_reads_load_paths(files->reads);
    lp_status status = LP_OK;
    if (read.texts.count && access(files->states, F_OK) != 0) {
        lp_file_state *states = lp_file_states("/", &read);
        for (size_t i = 0; i < read.texts.count; i++)
            if (is_too_late(read.texts.items[i], files)) states[i].bytes = -1;
        status =
            lp_write_private_file(files->states, states, read.texts.count * sizeof *states, err);
        free(states);
    }
    lp_names_add_all(paths, &read);
    lp_names_free(&read);
    return status;
}

bool lp_job_is_fresh(const lp_job_files *files)
{
    lp_names read = {0};
    char *states = NULL;
    size_t size = 0, same = 0;
    lp_error unknown;
    if (lp_job_note_reads(files, &read, &unknown) == LP_OK && read.texts.count)
        lp_read_file(files->states, SIZE_MAX, &states, &size, &unknown);
    const size_t count = read.texts.count;
    while (size == count * sizeof(lp_file_state) && same < count &&
           !lp_file_has_changed(read.texts.items[same], ((lp_file_state *)(void *)states)[same]))
        same++;
    free(states);
    lp_names_free(&read);
    return same == count;
}
