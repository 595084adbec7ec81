/* sim/guest/named_functions.h: where the functions that a region names are in each of a guest's
 * modules. Finding that out reads a module's debug information, which takes longer than a short run
 * does, so a log keeps the answers for its replays. */
#ifndef LP_SIM_GUEST_NAMED_FUNCTIONS_H
#define LP_SIM_GUEST_NAMED_FUNCTIONS_H
#include "sim/guest/log.h"
#include "sim/guest/memory.h"
#include "sim/isa/locator.h"

/* Empty when zeroed. */
typedef struct {
    lp_names searches;
    LP_ARRAY(lp_function_ranges) found; /* By search. */
} lp_named_functions;

void lp_named_functions_free(lp_named_functions *functions);
/* `modules` already knows the module. The result lasts until the next call. */
const lp_function_ranges *lp_find_function_in(lp_named_functions *functions, lp_modules *modules,
                                              const lp_area *module, const char *name);
void lp_log_named_functions(lp_log *log, lp_named_functions *functions);
#endif
