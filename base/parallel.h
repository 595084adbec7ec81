/* base/parallel.h: running independent jobs on several threads. */
#ifndef LP_BASE_PARALLEL_H
#define LP_BASE_PARALLEL_H
#include "base/error.h"
#include <stddef.h>

typedef lp_status lp_job(void *context, size_t index, lp_error *err);

/* The processors that this process may run on. */
unsigned lp_processor_count(void);

/* Runs job(context, i) for each i below `count`, started in order, on up to `threads` threads, of
 * which the caller is one; 0 means one for each processor. After a failure no more jobs start, and
 * the error returned is that of the lowest index, whatever the number of threads. */
lp_status lp_parallel_for(size_t count, unsigned threads, lp_job *job, void *context,
                          lp_error *err);
#endif
