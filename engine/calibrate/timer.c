#include "engine/calibrate/timer.h"
#include "base/clock.h"
#include <stdint.h>
#include <stdlib.h>

enum { ADDS = 100, ADD_ROUNDS = 120, NOPS = 239, NOP_ROUNDS = 400, NAP_NANOSECONDS = 500000 };
enum { AGREEING_RUNS = 3 };
static const double quiet_share = 0.96, steady_clock = 0.01;

/* The addend is a register, since some cores add a constant as they rename. */
static double time_adds(uint64_t rounds)
{
    double start = lp_wall_seconds();
#ifdef __x86_64__
    uint64_t sum = 0;
    __asm__ volatile(".balign 64\n1: .rept %c2\nadd %1, %0\n.endr\ndec %1\njnz 1b"
                     : "+r"(sum), "+r"(rounds)
                     : "i"(ADDS));
#endif
    (void)rounds;
    return lp_wall_seconds() - start;
}

/* Nops of two bytes are short enough to fetch at any width, and long enough for a micro-op cache.
 */
static double time_nops(uint64_t rounds)
{
    double start = lp_wall_seconds();
#ifdef __x86_64__
    __asm__ volatile(".balign 64\n1: .rept %c1\nxchg %%ax, %%ax\n.endr\ndec %0\njnz 1b"
                     : "+r"(rounds)
                     : "i"(NOPS));
#endif
    (void)rounds;
    return lp_wall_seconds() - start;
}

/* The first call of each brings its code in, and the second shows what reading the clock costs. */
lp_gauge lp_read_gauge(void)
{
    time_adds(1);
    double overhead = time_adds(1);
    double cycle = (time_adds(ADD_ROUNDS + 1) - overhead) / (ADDS * ADD_ROUNDS);
    time_nops(2);
    overhead = time_nops(1);
    return (lp_gauge){cycle,
                      (NOPS + 1) * NOP_ROUNDS * cycle / (time_nops(NOP_ROUNDS + 1) - overhead)};
}

lp_gauge lp_gauge_between(lp_gauge before, lp_gauge after)
{
    double drift = after.cycle_seconds / before.cycle_seconds - 1;
    double slower = before.speed < after.speed ? before.speed : after.speed;
    return (lp_gauge){(before.cycle_seconds + after.cycle_seconds) / 2,
                      drift < steady_clock && drift > -steady_clock ? slower : 0};
}

bool lp_timer_is_quiet(const lp_timer *timer, double speed)
{
    return speed > 0 && speed >= quiet_share * timer->full_speed;
}

void lp_timer_wait(const lp_timer *timer, double deadline)
{
    while (!lp_timer_is_quiet(timer, lp_read_gauge().speed) && lp_wall_seconds() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static lp_timing time_once(const lp_timed_work *work)
{
    if (work->prepare) work->prepare(work->context);
    lp_gauge before = lp_read_gauge();
    double start = lp_wall_seconds();
    work->run(work->context);
    double seconds = lp_wall_seconds() - start;
    lp_gauge gauge = lp_gauge_between(before, lp_read_gauge());
    return (lp_timing){seconds / gauge.cycle_seconds, gauge, false};
}

static int compare_cycles(const void *left, const void *right)
{
    double first = ((const lp_timing *)left)->cycles, second = ((const lp_timing *)right)->cycles;
    return (first > second) - (first < second);
}

/* Runs that seemed quiet no longer do once the core has been seen to go faster. */
static unsigned keep_quiet(const lp_timer *timer, lp_timing *timings, unsigned count)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++)
        if (lp_timer_is_quiet(timer, timings[i].gauge.speed)) timings[kept++] = timings[i];
    return kept;
}

/* A chain of adds that is held up makes the nops seem fast, so one run alone proves nothing. */
static void raise_full_speed(lp_timer *timer, const double *recent)
{
    double slowest = recent[0];
    for (unsigned i = 1; i < AGREEING_RUNS; i++)
        slowest = recent[i] < slowest ? recent[i] : slowest;
    if (slowest > timer->full_speed) timer->full_speed = slowest;
}

lp_timing lp_timer_measure(lp_timer *timer, const lp_timed_work *work)
{
    lp_timing quiet[LP_MAX_TIMED_RUNS], best = time_once(work);
    double deadline = lp_wall_seconds() + work->patience_seconds, recent[AGREEING_RUNS] = {0};
    unsigned count = 0, runs = 0;
    do {
        lp_timing timing = quiet[count] = time_once(work);
        recent[runs++ % AGREEING_RUNS] = timing.gauge.speed;
        raise_full_speed(timer, recent);
        if (timing.gauge.speed >= best.gauge.speed) best = timing;
        count = keep_quiet(timer, quiet, count + 1);
        if (!lp_timer_is_quiet(timer, timing.gauge.speed)) lp_timer_wait(timer, deadline);
    } while (count < work->runs && count < LP_MAX_TIMED_RUNS && lp_wall_seconds() < deadline);
    if (!count) return best;
    qsort(quiet, count, sizeof *quiet, compare_cycles);
    quiet[count / 4].quiet = true;
    return quiet[count / 4];
}
