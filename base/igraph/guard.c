#include "base/igraph/guard.h"
#include <pthread.h>

static pthread_mutex_t igraph_lock = PTHREAD_MUTEX_INITIALIZER;

void lp_igraph_enter(void)
{
    pthread_mutex_lock(&igraph_lock);
    igraph_set_error_handler(igraph_error_handler_ignore);
    igraph_set_warning_handler(igraph_warning_handler_ignore);
    igraph_set_attribute_table(&igraph_cattribute_table);
}

lp_status lp_igraph_leave(igraph_error_t verdict, lp_error *err)
{
    pthread_mutex_unlock(&igraph_lock);
    if (verdict == IGRAPH_SUCCESS) return LP_OK;
    return lp_fail(err, LP_SYSTEM, "igraph: %s", igraph_strerror(verdict));
}
