/* engine/data/function.h: a function's name for a person. Programs get it whole. */
#ifndef LP_ENGINE_DATA_FUNCTION_H
#define LP_ENGINE_DATA_FUNCTION_H

/* Without its return type, template arguments and parameters, which in C++ can fill a screen. A
 * stub keeps its "@plt", and "[no symbol in x]" stays as it is. The caller frees it. */
char *lp_brief_function(const char *name);
#endif
