/* sim/guest/control.h: the two signals by which Longpole steers the process that hosts a guest. */
#ifndef LP_SIM_GUEST_CONTROL_H
#define LP_SIM_GUEST_CONTROL_H
#include <signal.h>

/* Longpole has no more use for the guest, or has died. This ends the process at once, unless the
 * guest has blocked it because its program must run on. Linux itself never sends it. */
#define LP_SIGNAL_ABANDON SIGSTKFLT

/* The user has asked Longpole to stop. Its value is the signal that did so; or SIGKILL, to end even
 * a program that would run on. */
#define LP_SIGNAL_REQUEST SIGRTMAX

/* The signals by which a user asks. */
#define LP_STOP_SIGNALS \
    { \
        SIGHUP, SIGINT, SIGTERM \
    }
#endif
