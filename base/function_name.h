/* base/function_name.h: function names as people type them. */
#ifndef LP_BASE_FUNCTION_NAME_H
#define LP_BASE_FUNCTION_NAME_H
#include <stdbool.h>

/* Whether `at` starts what a compiler appends to a clone or a part of a function: ".isra.0". */
bool lp_is_clone_suffix(const char *at);

/* A demangled name without its return type, template arguments, parameters and clone suffix:
 * "void ns::sort<int>(int*) [clone .cold]" gives "ns::sort". The caller frees it. */
char *lp_function_plain_name(const char *name);

/* Whether a name or glob fits the whole name, the name up to its parameters or its first dot, or
 * its plain form; each with or without leading scopes. Letter case does not count. */
bool lp_function_matches(const char *pattern, const char *name);
/* The same where case counts, as it does for the frames of a profile. */
bool lp_frame_matches(const char *pattern, const char *name);
#endif
