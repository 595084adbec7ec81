/* longpole/mfir.h: reading a recording, as the tables that `longpole sql` shows (docs/sql.md).
 * Link with `pkg-config --libs longpole`.
 *
 *     lp_recording *recording;
 *     if (lp_recording_open("run.mfir", &recording, &err) != LP_OK) ...
 *     lp_analysis_scan scan = {"flows", (const char *[]){"pc", "committed", NULL}};
 *     lp_recording_scan(recording, &scan, visit_row, context, &err);
 *     lp_recording_close(recording);
 *
 * Tables and columns go by name, so a program outlives the adding of more. One thread uses a
 * recording at a time. */
#ifndef LONGPOLE_MFIR_H
#define LONGPOLE_MFIR_H
#include "analysis.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lp_recording lp_recording;

/* MFIR, or any trace that Longpole imports. On success the caller closes *out. */
LP_API lp_status lp_recording_open(const char *path, lp_recording **out, lp_error *err);
LP_API void lp_recording_close(lp_recording *recording); /* Accepts NULL. */

/* Each text lasts until the close, and is NULL when there is no such thing. */
/* "origin", "machine" (as INI), "machine_name", "timed.domain" or "timed.width". */
LP_API const char *lp_recording_property(const lp_recording *recording, const char *key);
/* The tables that this recording holds, and the columns of one, by index. */
LP_API const char *lp_recording_table_at(const lp_recording *recording, size_t index);
LP_API const char *lp_recording_column_at(const char *table, size_t index);

/* Visits rows in the table's order, and returns the first failure, the visitor's included. */
LP_API lp_status lp_recording_scan(lp_recording *recording, const lp_analysis_scan *scan,
                                   lp_row_visitor *visit, void *context, lp_error *err);

#ifdef __cplusplus
}
#endif
#endif
