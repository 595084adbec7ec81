#include "engine/sources.h"
#include "base/text.h"
#include "mfir/source_files.h"
#include <string.h>

static bool lies_under(const char *target, const char *folder)
{
    char *root = realpath(folder, NULL);
    const bool is_under =
        root && lp_starts_with(target, root) && (!root[1] || target[strlen(root)] == '/');
    free(root);
    return is_under;
}

static bool is_trusted(const lp_source_trust *trust, const lp_source_file *file)
{
    for (size_t i = 0; i < trust->folder_count; i++)
        if (lies_under(file->target, trust->folders[i])) return true;
    return trust->is_live ||
           (trust->recording &&
            lp_mfir_number(trust->recording, LP_DICTIONARY_SOURCES, file->note) >= 0);
}

char *lp_read_source(const lp_source_trust *trust, const char *path, bool *withheld)
{
    lp_source_file file = lp_source_file_load(path);
    *withheld = file.text && !is_trusted(trust, &file);
    char *text = *withheld ? NULL : lp_strdup(file.text);
    lp_source_file_release(&file);
    return text;
}
