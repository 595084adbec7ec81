#include "mfir/export/duckdb.h"
#include "base/alloc.h"
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#define LIBRARY "libduckdb.so"

/* conda's build needs a newer C++ library than the one that igraph has brought in, and so a
 * namespace of its own. AddressSanitizer cannot run code in one. */
static void *open_library(const char *path)
{
    if (!*path) return NULL;
    const bool sanitized = dlsym(RTLD_DEFAULT, "__asan_init");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library || sanitized ? library : dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
}

static void *find_library(void)
{
    const char *chosen = getenv("LONGPOLE_DUCKDB"), *conda = getenv("CONDA_PREFIX");
    if (chosen && *chosen) return open_library(chosen);
    void *library = open_library(LP_DUCKDB_PATH);
    if (!library) library = open_library(LIBRARY);
    if (library || !conda) return library;
    char *path = lp_format("%s/lib/" LIBRARY, conda);
    library = open_library(path);
    free(path);
    return library;
}

lp_status lp_duckdb_load(lp_duckdb *out, lp_error *err)
{
#define AS_ROW(result, name, ...) {"duckdb_" #name, offsetof(lp_duckdb, name)},
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {LP_DUCKDB_FUNCTIONS(AS_ROW)};
    void *library = find_library(), *found = library;
    for (size_t i = 0; i < LP_COUNT_OF(functions) && found; i++) {
        found = dlsym(library, functions[i].name);
        memcpy((char *)out + functions[i].offset, &found, sizeof found);
    }
    if (found) return LP_OK;
    return lp_fail(err, LP_UNSUPPORTED,
                   "Parquet is written by DuckDB, which cannot be loaded (%s). Install it with "
                   "`micromamba create -p DIR -c conda-forge libduckdb` and set "
                   "LONGPOLE_DUCKDB=DIR/lib/" LIBRARY ", or export to csv or sqlite",
                   dlerror());
}
