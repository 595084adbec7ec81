/* scenarios/foreign/gem5.h: the parts of the converter of gem5's config.ini. */
#ifndef LP_SCENARIOS_FOREIGN_GEM5_H
#define LP_SCENARIOS_FOREIGN_GEM5_H
#include "scenarios/foreign/conversion.h"

/* The object that a parameter names, or the first of its list; NULL when there is none. */
lp_foreign_object *lp_gem5_child(lp_conversion *conversion, lp_foreign_object *object,
                                 const char *keys);
/* `pattern` is one of fnmatch() with FNM_EXTMATCH. */
bool lp_gem5_is(lp_foreign_object *object, const char *pattern);
/* The ticks in one cycle of the object's clock. */
double lp_gem5_period(lp_conversion *conversion, lp_foreign_object *object);

void lp_gem5_convert_memory(lp_conversion *conversion, lp_foreign_object *cpu);
#endif
