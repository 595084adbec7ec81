#include "engine/call/meter.h"
#include "base/alloc.h"
#include <stdio.h>
#include <string.h>

/* A rate that is taken over less would make the time left jump about. */
#define LEAST_SECONDS 1.0

static void begin_pass(lp_meter *meter, const lp_meter_sample *sample, unsigned number)
{
    meter->progress.pass = number;
    meter->expected = sample->repeats ? meter->longest_pass : 0;
    meter->first_share = -1;
}

static double seconds_left(lp_meter *meter, double share, double now)
{
    if (share < 0) return -1;
    /* What comes before the first share, such as a skip, went at another rate. */
    if (meter->first_share < 0 || share < meter->first_share) {
        meter->first_share = share;
        meter->first_seconds = now;
    }
    const double seconds = now - meter->first_seconds, gained = share - meter->first_share;
    return seconds >= LEAST_SECONDS && gained > 0 ? (1 - share) * seconds / gained : -1;
}

void lp_meter_take(lp_meter *meter, lp_meter_sample sample)
{
    const lp_work_done step = sample.step;
    lp_progress *progress = &meter->progress;
    if (!progress->phase || strncmp(meter->phase, step.phase, sizeof meter->phase - 1) != 0 ||
        strncmp(meter->unit, step.unit, sizeof meter->unit - 1) != 0) {
        snprintf(meter->phase, sizeof meter->phase, "%s", step.phase);
        snprintf(meter->unit, sizeof meter->unit, "%s", step.unit);
        *progress = (lp_progress){.phase = meter->phase, .unit = meter->unit};
        begin_pass(meter, &sample, 1);
    } else if (step.done < progress->done) {
        begin_pass(meter, &sample, progress->pass + 1);
    }
    if (sample.repeats) meter->longest_pass = LP_MAX(meter->longest_pass, step.done);
    /* A program may end before its --count, which a first pass then shows. */
    const uint64_t total =
        meter->expected && meter->expected >= step.done ? meter->expected : step.total;
    progress->done = step.done;
    progress->total = total >= step.done ? total : 0;
    progress->share = progress->total ? (double)step.done / (double)progress->total : sample.share;
    progress->seconds_left = seconds_left(meter, progress->share, sample.seconds);
}

void lp_meter_end_phase(lp_meter *meter)
{
    meter->progress = (lp_progress){0};
}
