/* model/binding.h: which port a core that binds at dispatch gives a micro-op: the one that has had
 * the least work lately. It depends on the correct path's micro-ops alone, and not on their times.
 */
#ifndef LP_MODEL_BINDING_H
#define LP_MODEL_BINDING_H
#include "model/plan.h"

/* Empty when zeroed. */
typedef struct {
    uint64_t work[LP_MAX_PORTS];
    uint64_t idle; /* A port that has less has nothing waiting. */
} lp_port_loads;

/* Returns the port's number. */
static inline unsigned lp_bind_port(lp_port_loads *loads, uint32_t ports)
{
    /* A scheduler holds only so many for one port, so the others catch up while dispatch waits. */
    enum { MOST_WAITING = 24, PORT_BITS = 5 };
    uint64_t best = UINT64_MAX;
    for (; ports; ports &= ports - 1) {
        unsigned port = (unsigned)__builtin_ctz(ports);
        best = LP_MIN(best, LP_MAX(loads->work[port], loads->idle) << PORT_BITS | port);
    }
    unsigned port = best % (1 << PORT_BITS);
    loads->work[port] = (best >> PORT_BITS) + 1;
    loads->idle += loads->work[port] > loads->idle + MOST_WAITING;
    return port;
}

/* A divide goes to whichever divider is free. */
static inline bool lp_is_bound(const lp_op *op)
{
    return (op->flags & (LP_ISSUES | LP_DIVIDES)) == LP_ISSUES;
}
#endif
