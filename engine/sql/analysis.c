/* The host's side of longpole/analysis.h. */
#include "longpole/analysis.h"
#include "base/alloc.h"
#include "engine/sql/database.h"
#include "mfir/timed/named_scan.h"
#include <dlfcn.h>
#include <string.h>

typedef struct {
    lp_analysis_host host;
    const lp_database *database;
    sqlite3_stmt *insert;
} module_run;

static lp_status scan_for_module(lp_analysis_host *host, const lp_analysis_scan *asked,
                                 lp_row_visitor *visit, void *context, lp_error *err)
{
    return lp_scan_by_name(((module_run *)host)->database->tables, asked, visit, context, err);
}

static lp_status emit_for_module(lp_analysis_host *host, const lp_datum *row, lp_error *err)
{
    sqlite3_stmt *insert = ((module_run *)host)->insert;
    sqlite3_reset(insert);
    for (int place = 1; place <= sqlite3_bind_parameter_count(insert); place++, row++) {
        switch (row->type) {
        case LP_DATUM_INTEGER: sqlite3_bind_int64(insert, place, row->integer); break;
        case LP_DATUM_REAL: sqlite3_bind_double(insert, place, row->real); break;
        case LP_DATUM_TEXT:
            sqlite3_bind_text(insert, place, row->text, -1, SQLITE_TRANSIENT);
            break;
        default: sqlite3_bind_null(insert, place);
        }
    }
    bool has_row;
    return lp_database_step(insert, &has_row, err);
}

static lp_status create_table(sqlite3 *sqlite, const lp_analysis *module, sqlite3_stmt **insert,
                              lp_error *err)
{
    sqlite3_str *names = sqlite3_str_new(sqlite);
    lp_text places = {0};
    for (size_t i = 0; module->columns[i]; i++) {
        sqlite3_str_appendf(names, "%s\"%w\"", i ? ", " : "", module->columns[i]);
        lp_text_add(&places, i ? ", ?" : "?");
    }
    char *create =
        sqlite3_mprintf("BEGIN; CREATE TABLE \"%w\"(%z)", module->table, sqlite3_str_finish(names));
    char *add =
        sqlite3_mprintf("INSERT INTO \"%w\" VALUES (%s)", module->table, lp_text_string(&places));
    bool made = sqlite3_exec(sqlite, create, NULL, NULL, NULL) == SQLITE_OK &&
                sqlite3_prepare_v2(sqlite, add, -1, insert, NULL) == SQLITE_OK;
    sqlite3_free(create);
    sqlite3_free(add);
    lp_text_free(&places);
    return made ? LP_OK : lp_fail(err, LP_BAD_INPUT, "%s", sqlite3_errmsg(sqlite));
}

static lp_status run_module(const lp_database *database, const lp_analysis *module, lp_error *err)
{
    if (!module)
        return lp_fail(
            err, LP_BAD_INPUT,
            "it has no symbol longpole_analysis; define it as longpole/analysis.h shows");
    if (module->version != LP_ANALYSIS_VERSION)
        return lp_fail(err, LP_BAD_INPUT,
                       "it was built for interface version %u, and this is version %d; rebuild it",
                       module->version, LP_ANALYSIS_VERSION);
    if (!module->table || !module->columns || !module->run)
        return lp_fail(err, LP_BAD_INPUT, "its longpole_analysis needs a table, columns and run");
    module_run run = {{scan_for_module, emit_for_module}, database, NULL};
    lp_fail(err, LP_BAD_INPUT, "it failed, and did not say why");
    lp_status status = create_table(database->sqlite, module, &run.insert, err);
    if (status == LP_OK) status = module->run(&run.host, err);
    sqlite3_finalize(run.insert);
    if (sqlite3_exec(database->sqlite, status == LP_OK ? "COMMIT" : "ROLLBACK", NULL, NULL, NULL) !=
            SQLITE_OK &&
        status == LP_OK)
        return lp_fail(err, LP_SYSTEM, "%s", sqlite3_errmsg(database->sqlite));
    return status;
}

lp_status lp_database_add_module(const lp_database *database, const char *path, lp_error *err)
{
    /* Without a slash, dlopen() would search the system's folders and not the current one. */
    char *explicit_path = lp_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(explicit_path, RTLD_NOW | RTLD_LOCAL);
    free(explicit_path);
    if (!library) return lp_fail(err, LP_BAD_INPUT, "cannot load the module: %s", dlerror());
    lp_status status = run_module(database, dlsym(library, "longpole_analysis"), err);
    dlclose(library);
    return status == LP_OK ? LP_OK : lp_fail_at(err, status, "module %s", path);
}
