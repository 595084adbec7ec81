/* tracer/host/components.h: a simulator's components, each a list of patterns of function names
 * (base/function_name.h). */
#ifndef LP_TRACER_HOST_COMPONENTS_H
#define LP_TRACER_HOST_COMPONENTS_H
#include "base/ini.h"

#define LP_NO_COMPONENT "other"

typedef struct {
    char *name;
    lp_ini_list patterns;
} lp_component;

typedef LP_ARRAY(lp_component) lp_components;

/* Adds the [component NAME] sections of a shipped set or a file. Free them after a failure too. */
lp_status lp_components_load(const char *name_or_path, lp_components *components, lp_error *err);
void lp_components_free(lp_components *components);
/* The first component with a pattern for this function, or NULL. */
const char *lp_component_of(const lp_components *components, const char *function);
#endif
