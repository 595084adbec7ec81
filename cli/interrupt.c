#include "cli/interrupt.h"
#include "base/clock.h"
#include <signal.h>

/* timeout(1) sends its signal twice, which must not count as the user insisting. */
#define INSIST_AFTER_SECONDS 1.0

/* A signal handler can reach nothing but statics. */
static atomic_int caught;
static _Atomic double caught_at;

static void on_signal(int number)
{
    if (!caught) {
        caught_at = lp_wall_seconds();
        caught = number;
    } else if (lp_wall_seconds() - caught_at > INSIST_AFTER_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

const atomic_int *lp_catch_interrupt(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &caught;
}

bool lp_interrupted(void)
{
    return caught != 0;
}
