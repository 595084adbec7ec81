/* engine/call/extension.h: what the ending of an output's name promises. A format is named as
 * `export --to` or --format names it, or is "html", "ini" or "folded". */
#ifndef LP_ENGINE_CALL_EXTENSION_H
#define LP_ENGINE_CALL_EXTENSION_H
#include "engine/call/call.h"

/* In any letter case. */
bool lp_has_extension(const char *path, const char *extension);
bool lp_is_page_name(const char *path); /* It ends in .html or .htm. */
/* Fails if the name promises another format. One that promises nothing takes any. */
lp_status lp_check_extension(const char *path, const char *format, lp_error *err);
/* That of -o, which must have been given; NULL for a folder. */
const char *lp_call_output_format(const lp_call *call);
#endif
