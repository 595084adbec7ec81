#include "sim/isa/emulated/exchange.h"
#include "base/clock.h"
#include <errno.h>
#include <stdatomic.h>
#include <sys/socket.h>

/* Waking a process takes longer than most turns, so a side first spins. That pays only while the
 * other side has a core of its own, so it spins ever more seldom while that fails. */
#define SPIN_SECONDS 50e-6
enum { MAX_FAILURES = 8 };

void lp_turn_give(lp_turns *turns)
{
    lp_side other = !turns->side;
    turns->exchange->turn = other;
    if (atomic_exchange(&turns->exchange->asleep[other], false))
        send(turns->bell, "", 1, MSG_NOSIGNAL);
}

static bool is_ours(const lp_turns *turns)
{
    return turns->exchange->turn == turns->side;
}

static bool spin(lp_turns *turns)
{
    if (turns->waits++ % (1U << turns->failures)) return false;
    double deadline = lp_wall_seconds() + SPIN_SECONDS;
    while (!is_ours(turns) && lp_wall_seconds() < deadline) continue;
    turns->failures = is_ours(turns) ? 0 : LP_MIN(turns->failures + 1, MAX_FAILURES);
    return !turns->failures;
}

bool lp_turn_await(lp_turns *turns)
{
    if (is_ours(turns) || spin(turns)) return true;
    _Atomic bool *asleep = &turns->exchange->asleep[turns->side];
    while (!is_ours(turns)) {
        *asleep = true;
        if (is_ours(turns) && atomic_exchange(asleep, false)) break;
        char ring;
        ssize_t got;
        while ((got = recv(turns->bell, &ring, 1, 0)) < 0 && errno == EINTR) continue;
        if (got != 1) return false;
    }
    return true;
}
