/* costs/module.h: the choice of one predictor, prefetcher or replacement policy, as plain data.
 * Unused bytes are zero, so equal choices compare equal with memcmp(). */
#ifndef LP_COSTS_MODULE_H
#define LP_COSTS_MODULE_H
#include "scenarios/machine.h"

typedef struct {
    lp_module module;
    char section[8];
    uint32_t option_count; /* 0 for a built-in. */
    lp_plugin_option options[LP_MAX_PLUGIN_OPTIONS];
} lp_module_choice;
#endif
