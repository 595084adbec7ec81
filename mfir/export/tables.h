/* mfir/export/tables.h: what the exporters of tables share. */
#ifndef LP_MFIR_EXPORT_TABLES_H
#define LP_MFIR_EXPORT_TABLES_H
#include "mfir/export/export.h"

typedef lp_status lp_cells_visitor(void *context, const lp_table_schema *schema, const lp_cell *row,
                                   lp_error *err);
lp_status lp_for_each_row(lp_tables *tables, lp_table_id table, lp_cells_visitor *visit,
                          void *context, lp_error *err);

/* CREATE TABLE for it, with these types for its columns. The caller frees it. */
char *lp_table_definition(lp_table_id table, const char *number_type, const char *address_type);

/* For a library that writes only to a path: `make` is given one in a temporary folder, and may put
 * other files beside it. What it leaves there is copied to the output. */
typedef lp_status lp_file_maker(void *context, const char *path, lp_error *err);
lp_status lp_write_through_file(lp_file_maker *make, void *context, lp_output *output,
                                lp_error *err);
#endif
