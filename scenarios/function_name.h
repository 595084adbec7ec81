/* scenarios/function_name.h: function names as people type them. */
#ifndef LP_SCENARIOS_FUNCTION_NAME_H
#define LP_SCENARIOS_FUNCTION_NAME_H
#include <stdbool.h>

/* A demangled name without its return type, template arguments, parameters and clone suffix:
 * "void ns::sort<int>(int*) [clone .cold]" gives "ns::sort". The caller frees it. */
char *lp_function_plain_name(const char *name);

/* Whether a name or glob fits the whole name, its plain form, or that form without some of its
 * leading scopes. Letter case does not count. */
bool lp_function_matches(const char *pattern, const char *name);
#endif
