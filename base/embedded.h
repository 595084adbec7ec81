/* base/embedded.h: text files built into the binary by lp_embed() of cmake/helpers.cmake. */
#ifndef LP_BASE_EMBEDDED_H
#define LP_BASE_EMBEDDED_H
#include <string.h>

/* An array of these ends with a NULL name. */
typedef struct {
    const char *name; /* The file's name, without its folder. */
    const char *text;
    const char *digest;
} lp_embedded;

static inline const char *lp_embedded_text(const lp_embedded *files, const char *name)
{
    for (; files->name; files++)
        if (strcmp(files->name, name) == 0) return files->text;
    return NULL;
}
#endif
