/* mfir/timed/named_scan.h: a scan as the public headers describe one: by names, to a visitor. */
#ifndef LP_MFIR_TIMED_NAMED_SCAN_H
#define LP_MFIR_TIMED_NAMED_SCAN_H
#include "longpole/analysis.h"
#include "mfir/timed/scan.h"

lp_status lp_scan_by_name(lp_tables *tables, const lp_analysis_scan *asked, lp_row_visitor *visit,
                          void *context, lp_error *err);
#endif
