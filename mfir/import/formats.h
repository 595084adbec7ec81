/* mfir/import/formats.h: the foreign trace formats, and telling them apart. */
#ifndef LP_MFIR_IMPORT_FORMATS_H
#define LP_MFIR_IMPORT_FORMATS_H
#include "mfir/import/importer.h"

extern const lp_trace_format lp_edge_format, lp_kanata_format, lp_o3pipeview_format,
    lp_gem5_exec_format, lp_calipers_format, lp_cbp_format, lp_cvp_format, lp_champsim_format,
    lp_cloudsuite_format;

const lp_trace_format *lp_trace_format_at(size_t index); /* NULL past the last. */

/* By `name`, or by content when that is NULL. *out is NULL for MFIR. Consumes nothing. */
lp_status lp_trace_format_choose(lp_stream *stream, const char *name, const lp_trace_format **out,
                                 lp_error *err);
#endif
