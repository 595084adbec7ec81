/* base/cancel.h: the requests to stop that some work has had. Any thread, or a signal handler, may
 * make one. Empty when zeroed. */
#ifndef LP_BASE_CANCEL_H
#define LP_BASE_CANCEL_H
#include <stdatomic.h>

typedef struct {
    atomic_int signal_number; /* Of the first request, or 0. */
    atomic_uint requests;
    _Atomic double asked_at;
} lp_cancel;

/* Returns how many there have been. One within a second of the last that counted is the same
 * request, since timeout(1) sends its signal twice. */
unsigned lp_cancel_request(lp_cancel *cancel, int signal_number);

/* For work that finishes what it has begun: until the restore, only a further request counts.
 * Returns what to restore. */
int lp_cancel_set_aside(lp_cancel *cancel);
void lp_cancel_restore(lp_cancel *cancel, int set_aside);
#endif
