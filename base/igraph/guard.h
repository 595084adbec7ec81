/* base/igraph/guard.h: igraph is not thread-safe, and its handlers are process-wide, so every use
 * of it lies between these two calls. Between them it returns errors instead of aborting, and
 * graphs may have attributes. It is a library of its own, since not every program may link igraph.
 */
#ifndef LP_BASE_IGRAPH_GUARD_H
#define LP_BASE_IGRAPH_GUARD_H
#include "base/error.h"
#include <igraph.h>

void lp_igraph_enter(void);
/* Turns igraph's verdict into ours. */
lp_status lp_igraph_leave(igraph_error_t verdict, lp_error *err);
#endif
