/* tracer/host/spin.h: telling busy-waiting from work. A thread that works changes its registers
 * and its innermost frame between samples; one that spins comes back to the same few states. */
#ifndef LP_TRACER_HOST_SPIN_H
#define LP_TRACER_HOST_SPIN_H
#include "base/map.h"
#include "tracer/host/events.h"

typedef struct {
    lp_map recent;  /* Thread to 16-bit digests of its last four states. */
} lp_spin_detector; /* Empty when zeroed. */

/* Whether one of the thread's last few samples had the same state. */
bool lp_spin_repeats(lp_spin_detector *detector, pid_t thread, const lp_host_sample *sample);
void lp_spin_forget(lp_spin_detector *detector, pid_t thread);
void lp_spin_detector_free(lp_spin_detector *detector);
#endif
