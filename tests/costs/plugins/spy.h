/* What a test and the plug-in in spy.c tell each other. */
#ifndef LP_TESTS_COSTS_PLUGINS_SPY_H
#define LP_TESTS_COSTS_PLUGINS_SPY_H
#include "longpole/plugin.h"

typedef struct {
    lp_plugin_request wanted; /* It asks for this at the next demand, unless the address is 0. */
    uint32_t victim;
    bool was_accepted;
    lp_plugin_access seen, filled; /* The latest of each. */
    lp_plugin_branch branch;
    unsigned fills;
} spy_notes;
#endif
