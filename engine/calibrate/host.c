#include "base/alloc.h"
#include "engine/calibrate/stopwatch.h"
#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { RUNS = 7, MOST_CALL_CYCLES = 400, MOST_WARM_LINES = 1 << 18, CLEANING_BYTES = 128 << 20 };

typedef struct {
    const lp_probe_trial *trial;
    lp_trial_code *code;
    uint8_t *scratch, *memory;
    uint64_t state, iterations;
} running_trial;

static void run(void *context)
{
    running_trial *self = context;
    self->state = self->code(self->iterations, self->state, self->scratch);
}

/* Other tenants empty the caches while we wait for a quiet core, and a slow lap would not refill
 * them in time. A sweep brings the memory in, and a lap then leaves as much as each cache can keep.
 * Memory that is too large for that is meant to miss. */
static void warm_up(void *context)
{
    running_trial *self = context;
    const lp_probe_trial *trial = self->trial;
    uint64_t lines = trial->memory.lines <= 4 * MOST_WARM_LINES ? trial->memory.lines : 0;
    for (uint64_t line = 0; line < lines && !trial->memory.is_spread; line++)
        (void)((volatile uint8_t *)self->memory)[line * LP_PROBE_LINE_BYTES];
    uint64_t lap = LP_MIN(lines, (uint64_t)MOST_WARM_LINES / 4) / trial->parts->operations;
    self->state = self->code(lap + LP_MIN(trial->iterations, 30), self->state, self->scratch);
}

/* A call that does one iteration shows what the call itself and the clock cost. */
static lp_timing time_trial(lp_timer *timer, running_trial *self, double patience_seconds)
{
    lp_timed_work work = {warm_up, run, self, RUNS, patience_seconds};
    self->iterations = self->trial->iterations + 1;
    lp_timing timing = lp_timer_measure(timer, &work);
    self->iterations = 1;
    work.prepare = run;
    work.patience_seconds = 0.001;
    double longest = timing.cycles / (double)(self->trial->iterations + 1) + MOST_CALL_CYCLES;
    timing.cycles -= fmin(lp_timer_measure(timer, &work).cycles, longest);
    timing.cycles /= (double)self->trial->iterations * self->trial->parts->operations;
    return timing;
}

static size_t in_huge_pages(size_t bytes)
{
    return (bytes / LP_HUGE_PAGE_BYTES + 1) * LP_HUGE_PAGE_BYTES;
}

/* The code has huge pages too, so that many branches do not also miss the TLB. */
lp_status lp_time_on_host(lp_timer *timer, const lp_probe_trial *trial, double patience_seconds,
                          lp_timing *out, lp_error *err)
{
    size_t used = lp_trial_write_code(trial, NULL), code_bytes = in_huge_pages(used);
    size_t bytes = lp_trial_memory_bytes(trial);
    size_t size = LP_HUGE_PAGE_BYTES + code_bytes + in_huge_pages(bytes) + LP_PROBE_SCRATCH_BYTES;
    uint8_t *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return lp_fail_errno(err, "cannot get memory for a probe; use a smaller --largest");
    uint8_t *code = mapping + -(uintptr_t)mapping % LP_HUGE_PAGE_BYTES;
    running_trial self = {.trial = trial, .memory = code + code_bytes};
    self.scratch = self.memory + in_huge_pages(bytes);
    if (used > LP_PROBE_SCRATCH_BYTES) madvise(code, code_bytes, MADV_HUGEPAGE);
    madvise(self.memory, in_huge_pages(bytes),
            trial->memory.small_pages ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    lp_trial_write_code(trial, code);
    memcpy(&self.code, &code, sizeof code);
    if (!trial->memory.is_circle) memset(self.memory, 1, bytes); /* Untouched pages are all one. */
    self.state =
        lp_trial_fill(trial, self.memory, (uintptr_t)self.memory, (uint64_t *)self.scratch);
    /* Or each miss would first have to write back a line that was filled here. */
    for (size_t at = 0; bytes / 2 >= CLEANING_BYTES && at < CLEANING_BYTES;
         at += LP_PROBE_LINE_BYTES)
        (void)((volatile uint8_t *)self.memory)[bytes / 2 + at];
    lp_status status = mprotect(code, code_bytes, PROT_READ | PROT_EXEC) == 0
                           ? LP_OK
                           : lp_fail_errno(err, "cannot make a probe's code executable");
    if (status == LP_OK) *out = time_trial(timer, &self, patience_seconds);
    munmap(mapping, size);
    return status;
}
