/* Whatever else the computer does can only add time, so each figure is the least of many short
 * runs, spread over long enough to meet a quiet moment. */
#include "base/alloc.h"
#include "base/clock.h"
#include "engine/calibrate/stopwatch.h"
#include <math.h>
#include <sys/mman.h>

enum { REPETITIONS = 3000, ADD_ITERATIONS = 200 };
enum { CHASE_ROUNDS = 6, CHASE_REPETITIONS = 30, MAX_WARM_LOADS = 1 << 18 };

/* The shortest times of a call, and of one with a single iteration, which is mostly overhead. */
typedef struct {
    double long_call, short_call;
} record;

typedef struct {
    record probe, adds;
} records;

static const records no_records = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};

static void attempt(record *best, lp_probe probe, uint64_t iterations, uint64_t *state)
{
    double start = lp_wall_seconds();
    *state = probe.code(1, *state);
    double middle = lp_wall_seconds();
    *state = probe.code(iterations + 1, *state);
    best->long_call = fmin(best->long_call, lp_wall_seconds() - middle);
    best->short_call = fmin(best->short_call, middle - start);
}

static void repeat(records *best, const lp_probes *probes, const lp_probe_trial *trial,
                   uint64_t state, unsigned repetitions)
{
    for (uint64_t sum = 0; repetitions--;) {
        attempt(&best->probe, trial->probe, trial->iterations, &state);
        attempt(&best->adds, probes->adds, ADD_ITERATIONS, &sum);
    }
}

/* A cache that other cores share loses a line before a slow lap comes back to it. A quick sweep
 * brings all of the circle in, and a lap then leaves as much of it as the cache can keep. */
static uint64_t warm_circle(const lp_probe_trial *trial, const volatile char *circle)
{
    for (size_t at = 0; at < trial->circle_bytes; at += LP_PROBE_LINE_BYTES) (void)circle[at];
    uint64_t loads = LP_MIN(trial->circle_bytes / LP_PROBE_LINE_BYTES, MAX_WARM_LOADS);
    return trial->probe.code(loads / LP_PROBE_OPERATIONS + 1, (uintptr_t)circle);
}

static lp_status repeat_chase(records *best, const lp_probes *probes, const lp_probe_trial *trial,
                              lp_error *err)
{
    size_t size = trial->circle_bytes + 2 * (size_t)LP_HUGE_PAGE_BYTES;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return lp_fail_errno(err, "cannot get memory to chase through; use a smaller --largest");
    madvise(memory, size, MADV_HUGEPAGE); /* Without them, TLB misses blur the caches' edges. */
    char *circle = memory + -(uintptr_t)memory % LP_HUGE_PAGE_BYTES;
    lp_probe_link_lines((uint64_t *)circle, trial->circle_bytes, (uintptr_t)circle);
    unsigned repetitions = trial->circle_bytes < LP_HUGE_PAGE_BYTES / 2 ? REPETITIONS / CHASE_ROUNDS
                                                                        : CHASE_REPETITIONS;
    for (unsigned round = 0; round < CHASE_ROUNDS; round++)
        repeat(best, probes, trial, warm_circle(trial, circle), repetitions);
    munmap(memory, size);
    return LP_OK;
}

static double iteration_seconds(record best, uint64_t iterations)
{
    return (best.long_call - best.short_call) / (double)iterations;
}

lp_status lp_time_on_host(const lp_probes *probes, const lp_probe_trial *trial, lp_probe_time *out,
                          lp_error *err)
{
    records best = no_records;
    lp_status status = LP_OK;
    if (trial->circle_bytes)
        status = repeat_chase(&best, probes, trial, err);
    else
        repeat(&best, probes, trial, trial->state, REPETITIONS);
    if (status != LP_OK) return status;
    double seconds = iteration_seconds(best.probe, trial->iterations);
    *out = (lp_probe_time){.cycles = seconds / iteration_seconds(best.adds, ADD_ITERATIONS),
                           .nanoseconds = seconds / LP_PROBE_OPERATIONS * 1e9};
    return LP_OK;
}
