/* costs/modules/library.h: loading a plug-in's shared library. */
#ifndef LP_COSTS_MODULES_LIBRARY_H
#define LP_COSTS_MODULES_LIBRARY_H
#include "costs/module.h"

/* Sets the instance's `plugin`, which has this build's version. Close it after a failure too. */
lp_status lp_library_open(const char *path, lp_module_instance *instance, lp_error *err);
void lp_library_close(lp_module_instance *instance);
#endif
