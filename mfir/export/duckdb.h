/* mfir/export/duckdb.h: the little of DuckDB's stable C interface that Parquet export needs.
 * Debian has no DuckDB, so it is loaded when it is wanted, and Longpole builds and runs without. */
#ifndef LP_MFIR_EXPORT_DUCKDB_H
#define LP_MFIR_EXPORT_DUCKDB_H
#include "base/error.h"
#include <stdint.h>

typedef struct {
    uint64_t private_part[6];
} lp_duckdb_result;

/* clang-format off */
/* Handles are opaque pointers, and an int is 0 for success.
 *    result, name without its duckdb_, parameters */
#define LP_DUCKDB_FUNCTIONS(X) \
    X(int, open_ext, const char *path, void **database, void *config, char **cause) \
    X(void, free, void *memory) \
    X(void, close, void **database) \
    X(int, connect, void *database, void **connection) \
    X(void, disconnect, void **connection) \
    X(int, query, void *connection, const char *query, lp_duckdb_result *result) \
    X(const char *, result_error, lp_duckdb_result *result) \
    X(void, destroy_result, lp_duckdb_result *result) \
    X(int, appender_create, void *connection, const char *schema, const char *table, void **appender) \
    X(int, append_int64, void *appender, int64_t value) \
    X(int, append_uint64, void *appender, uint64_t value) \
    X(int, append_varchar, void *appender, const char *value) \
    X(int, append_null, void *appender) \
    X(int, appender_end_row, void *appender) \
    X(int, appender_flush, void *appender) \
    X(const char *, appender_error, void *appender) \
    X(int, appender_destroy, void **appender)
/* clang-format on */

#define LP_AS_DUCKDB_FIELD(result, name, ...) result (*name)(__VA_ARGS__);
typedef struct {
    LP_DUCKDB_FUNCTIONS(LP_AS_DUCKDB_FIELD)
} lp_duckdb;

/* From $LONGPOLE_DUCKDB if that is set; otherwise from where the build found it, the system's
 * library path or the active conda environment. It stays loaded, so call this once. */
lp_status lp_duckdb_load(lp_duckdb *out, lp_error *err);
#endif
