#include "sim/guest/companion.h"
#include "base/alloc.h"
#include "base/file.h"
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

/* The dynamic loader has no name for the executable. */
static char *file_with_this_code(void)
{
    static const char landmark;
    Dl_info unused;
    const struct link_map *object = NULL;
    dladdr1(&landmark, &unused, (void **)&object, RTLD_DL_LINKMAP);
    return realpath(object && *object->l_name ? object->l_name : "/proc/self/exe", NULL);
}

char *lp_find_companion(const char *name)
{
    static const char *const folders[] = {".", LP_BIN_FROM_LIB};
    char *own = file_with_this_code(), *found = NULL;
    for (size_t i = 0; own && !found && i < LP_COUNT_OF(folders); i++) {
        char *relative = lp_path_in(folders[i], name), *path = lp_path_beside(own, relative);
        if (access(path, X_OK) == 0) found = lp_strdup(path);
        free(path);
        free(relative);
    }
    free(own);
    return found ? found : lp_strdup(name);
}
