#include "longpole/mfir.h"
#include "base/alloc.h"
#include "mfir/input.h"
#include "mfir/timed/named_scan.h"
#include <string.h>

struct lp_recording {
    lp_mfir_file *file;
    lp_tables *tables;
};

lp_status lp_recording_open(const char *path, lp_recording **out, lp_error *err)
{
    lp_recording *recording = LP_NEW(lp_recording);
    lp_status status = lp_input_open_file(&(lp_input){.path = path}, &recording->file, err);
    if (status == LP_OK) status = lp_tables_open(recording->file, &recording->tables, err);
    if (status == LP_OK)
        *out = recording;
    else
        lp_recording_close(recording);
    return status;
}

void lp_recording_close(lp_recording *recording)
{
    if (!recording) return;
    lp_tables_close(recording->tables);
    lp_mfir_close(recording->file);
    free(recording);
}

const char *lp_recording_property(const lp_recording *recording, const char *key)
{
    return lp_mfir_property(recording->file, key);
}

const char *lp_recording_table_at(const lp_recording *recording, size_t index)
{
    for (lp_table_id table = 0; table < LP_TABLE_COUNT; table++)
        if (lp_tables_has(recording->tables, table) && index-- == 0)
            return lp_table_schemas[table].name;
    return NULL;
}

const char *lp_recording_column_at(const char *table, size_t index)
{
    for (const lp_table_schema *schema = lp_table_schemas;
         schema < lp_table_schemas + LP_TABLE_COUNT; schema++)
        if (strcmp(schema->name, table) == 0 && index < schema->column_count)
            return schema->columns[index].name;
    return NULL;
}

lp_status lp_recording_scan(lp_recording *recording, const lp_analysis_scan *scan,
                            lp_row_visitor *visit, void *context, lp_error *err)
{
    return lp_scan_by_name(recording->tables, scan, visit, context, err);
}
