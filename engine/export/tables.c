/* export --to csv, parquet and sqlite */
#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "engine/call/destination.h"
#include "engine/call/extension.h"
#include "engine/export/targets.h"
#include "mfir/export/export.h"
#include <string.h>
#include <sys/stat.h>

/* A format that holds one table in a file. */
typedef struct {
    const char *extension;
    const lp_duckdb *duckdb; /* NULL for CSV. */
} table_format;

typedef struct {
    lp_call *call;
    lp_mfir_file *file;
    lp_tables *tables;
    unsigned chosen; /* Bit n: table n. */
} job;

static lp_status find_table(const char *name, unsigned *chosen, lp_error *err)
{
    lp_text names = {0};
    for (lp_table_id table = 0; table < LP_TABLE_COUNT; table++) {
        if (lp_same_name(name, lp_table_schemas[table].name)) *chosen = 1U << table;
        lp_text_printf(&names, "%s%s", table ? ", " : "", lp_table_schemas[table].name);
    }
    lp_status status = *chosen ? LP_OK
                               : lp_fail(err, LP_BAD_USAGE, "--table takes one of %s, not '%s'",
                                         names.bytes, name);
    lp_text_free(&names);
    return status;
}

/* End the job even after a failure. */
static lp_status start_job(lp_call *call, job *self, lp_error *err)
{
    const char *wanted = ((const lp_export_options *)call->own)->table;
    *self = (job){.call = call};
    lp_status status = wanted ? find_table(wanted, &self->chosen, err) : LP_OK;
    if (status == LP_OK) status = lp_export_open_whole(call, &self->file, err);
    if (status == LP_OK) status = lp_tables_open(self->file, &self->tables, err);
    for (lp_table_id table = 0; table < LP_TABLE_COUNT && status == LP_OK && !wanted; table++)
        self->chosen |= (unsigned)lp_tables_has(self->tables, table) << table;
    return status;
}

static void end_job(job *self)
{
    lp_tables_close(self->tables);
    lp_mfir_close(self->file);
}

static lp_status write_file(const job *self, const table_format *format, lp_table_id table,
                            const char *path, lp_output **output, lp_error *err)
{
    lp_status status =
        lp_product_open(self->call, path, LP_OUTPUT_UNNAMED, format->duckdb != NULL, output, err);
    if (status != LP_OK) return status;
    return format->duckdb ? lp_write_parquet(format->duckdb, self->tables, table, *output, err)
                          : lp_write_csv(self->tables, table, *output, err);
}

/* The user named the folder, and not this file. One of ours that has lost its mark still names
 * every column: CSV in its first line, and Parquet in its footer. */
static bool may_replace(const char *path, const table_format *format, lp_table_id table)
{
    struct stat existing;
    if (stat(path, &existing) != 0 || !S_ISREG(existing.st_mode) || lp_is_own_output(path))
        return true;
    char window[1 << 16];
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    if (format->duckdb) fseek(file, -(long)sizeof window, SEEK_END); /* Or it stays at the start. */
    size_t size = fread(window, 1, sizeof window, file);
    fclose(file);
    const char *line_end = format->duckdb ? NULL : memchr(window, '\n', size);
    if (line_end) size = (size_t)(line_end - window);
    const lp_table_schema *schema = &lp_table_schemas[table];
    for (size_t i = 0; i < schema->column_count; i++)
        if (!memmem(window, size, schema->columns[i].name, strlen(schema->columns[i].name)))
            return false;
    return true;
}

/* No file takes its name until all have been written. */
static lp_status write_folder(const job *self, const table_format *format, lp_error *err)
{
    const char *folder = self->call->output;
    lp_output *outputs[LP_TABLE_COUNT] = {0};
    lp_status status = lp_output_folder_open(folder, false, err);
    for (lp_table_id table = 0; table < LP_TABLE_COUNT && status == LP_OK; table++) {
        if (!(self->chosen >> table & 1)) continue;
        char *path = lp_format("%s/%s%s", folder, lp_table_schemas[table].name, format->extension);
        status = may_replace(path, format, table)
                     ? write_file(self, format, table, path, &outputs[table], err)
                     : lp_fail(err, LP_BAD_USAGE,
                               "%s is not an export of Longpole's, and would be lost; choose "
                               "another folder",
                               path);
        free(path);
    }
    for (lp_table_id table = 0; table < LP_TABLE_COUNT; table++)
        if (outputs[table]) status = lp_output_finish(outputs[table], status, err);
    lp_output_folder_close(folder);
    return status;
}

static bool names_folder(lp_call *call, const table_format *format)
{
    const char *path = call->output;
    struct stat existing;
    if (strcmp(path, "-") == 0) return false;
    if (stat(path, &existing) == 0) return S_ISDIR(existing.st_mode);
    return lp_ends_with(path, "/") ||
           !(lp_has_extension(path, format->extension) || lp_call_has(call, "table"));
}

static lp_status write_first(const job *self, const table_format *format, lp_error *err)
{
    const lp_table_id table =
        self->chosen ? (lp_table_id)__builtin_ctz(self->chosen) : LP_TABLE_flows;
    lp_output *output = NULL;
    lp_status status = write_file(self, format, table, self->call->output, &output, err);
    status = lp_output_finish(output, status, err);
    if (status == LP_OK && !lp_call_has(self->call, "table"))
        lp_call_note(self->call,
                     "that is the table %s; --table picks another, and -o FOLDER/ takes them all",
                     lp_table_schemas[table].name);
    return status;
}

static lp_status export_tables(lp_call *call, const table_format *format, lp_error *err)
{
    job self;
    lp_status status = start_job(call, &self, err);
    if (status == LP_OK)
        status = names_folder(call, format) ? write_folder(&self, format, err)
                                            : write_first(&self, format, err);
    end_job(&self);
    return status;
}

lp_status lp_export_csv(lp_call *call, lp_error *err)
{
    return export_tables(call, &(table_format){".csv", NULL}, err);
}

lp_status lp_export_parquet(lp_call *call, lp_error *err)
{
    lp_duckdb duckdb;
    lp_status status = lp_duckdb_load(&duckdb, err);
    return status == LP_OK ? export_tables(call, &(table_format){".parquet", &duckdb}, err)
                           : status;
}

lp_status lp_export_sqlite(lp_call *call, lp_error *err)
{
    job self = {0};
    lp_output *output = NULL;
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, true, &output, err);
    if (status == LP_OK) status = start_job(call, &self, err);
    if (status == LP_OK) status = lp_write_sqlite(self.tables, self.chosen, output, err);
    end_job(&self);
    return lp_output_finish(output, status, err);
}
