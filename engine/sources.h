/* engine/sources.h: the source files that may be quoted. A recording can come from anyone and name
 * any file, and a report can go to anyone. So a recording of a program holds a checksum of each of
 * its source files, and a file is quoted only if it matches: whoever made the recording then had
 * its text already. */
#ifndef LP_ENGINE_SOURCES_H
#define LP_ENGINE_SOURCES_H
#include "mfir/file.h"

typedef struct {
    bool is_live;                  /* The user ran the program, and so trusts what it names. */
    const lp_mfir_file *recording; /* Or NULL. */
    const char *const *folders;    /* The user allows any source under these. */
    size_t folder_count;
} lp_source_trust;

/* The file's text, which the caller frees; or NULL. *withheld says whether it is there, and only
 * lacks the trust. Only regular files that are named like source code are ever read. */
char *lp_read_source(const lp_source_trust *trust, const char *path, bool *withheld);
#endif
