#include "cli/interrupt.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include <signal.h>

/* timeout(1) sends its signal twice, which must not count as the user insisting. */
#define INSIST_AFTER_SECONDS 1.0

/* A signal handler can reach nothing but statics. */
static atomic_int caught;
static _Atomic double caught_at;

static void die_tidily(int number)
{
    lp_remove_temporary_folders();
    signal(number, SIG_DFL);
    raise(number);
}

void lp_tidy_on_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < LP_COUNT_OF(fatal); i++)
        if (signal(fatal[i], die_tidily) == SIG_IGN) signal(fatal[i], SIG_IGN);
}

static void on_signal(int number)
{
    if (!caught) {
        caught_at = lp_wall_seconds();
        caught = number;
    } else if (lp_wall_seconds() - caught_at > INSIST_AFTER_SECONDS) {
        die_tidily(number);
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
