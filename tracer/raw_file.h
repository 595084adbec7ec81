/* tracer/raw_file.h: the sink that writes a raw trace (mfir/schema/record.h). The file is
 * PATH.partial until the sink's `end`, so a killed simulator harms no earlier trace. */
#ifndef LP_TRACER_RAW_FILE_H
#define LP_TRACER_RAW_FILE_H
#include "mfir/schema/record.h"

typedef struct lp_raw_file lp_raw_file;

lp_status lp_raw_file_open(const char *path, lp_raw_file **out, lp_error *err);
mtrace_sink lp_raw_file_sink(lp_raw_file *file);
/* NULL once the sink has ended, and for a pipe. Accepts NULL. */
const char *lp_raw_file_partial_path(const lp_raw_file *file);
/* If the sink has not ended, the partial file stays or goes, as asked. Accepts NULL. */
void lp_raw_file_free(lp_raw_file *file, bool keep_partial);
#endif
