/* mfir/export/export.h: a recording in other tools' formats (docs/formats.md). Each function
 * writes to an output that the caller then commits or discards. */
#ifndef LP_MFIR_EXPORT_EXPORT_H
#define LP_MFIR_EXPORT_EXPORT_H
#include "base/output.h"
#include "mfir/export/duckdb.h"
#include "mfir/timed/scan.h"

/* The pipeline of a region, from a file with the timed layer. */
lp_status lp_write_kanata(lp_mfir_file *file, const lp_region *region, lp_output *output,
                          lp_error *err);
lp_status lp_write_perfetto(lp_mfir_file *file, const lp_region *region, lp_output *output,
                            lp_error *err);

/* The correct path, warm-up included. What does not fit becomes a warning of the source. */
lp_status lp_write_champsim(lp_source *source, lp_output *output, lp_error *err);

lp_status lp_write_csv(lp_tables *tables, lp_table_id table, lp_output *output, lp_error *err);
lp_status lp_write_parquet(const lp_duckdb *duckdb, lp_tables *tables, lp_table_id table,
                           lp_output *output, lp_error *err);
/* Bit n of `chosen` stands for table n. */
lp_status lp_write_sqlite(lp_tables *tables, unsigned chosen, lp_output *output, lp_error *err);
#endif
