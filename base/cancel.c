#include "base/cancel.h"
#include "base/clock.h"

#define SAME_REQUEST_SECONDS 1.0

unsigned lp_cancel_request(lp_cancel *cancel, int signal_number)
{
    double now = lp_wall_seconds(), last = cancel->asked_at;
    if ((last > 0 && now - last < SAME_REQUEST_SECONDS) ||
        !atomic_compare_exchange_strong(&cancel->asked_at, &last, now))
        return cancel->requests;
    atomic_compare_exchange_strong(&cancel->signal_number, &(int){0}, signal_number);
    return ++cancel->requests;
}

int lp_cancel_set_aside(lp_cancel *cancel)
{
    cancel->requests = 0;
    return atomic_exchange(&cancel->signal_number, 0);
}

void lp_cancel_restore(lp_cancel *cancel, int set_aside)
{
    if (set_aside && atomic_compare_exchange_strong(&cancel->signal_number, &(int){0}, set_aside))
        cancel->requests++;
}
