/* How a call tells of its progress, and how it learns that it is to stop. */
#include "base/clock.h"
#include "engine/call/call.h"
#include <string.h>

void lp_call_begin_phase(lp_call *call, const char *phase, const char *unit, uint64_t total)
{
    call->phase = (lp_call_phase){.step = {phase, unit, 0, total}, .input_share = -1};
    lp_meter_end_phase(&call->meter);
}

void lp_call_end_phases(lp_call *call)
{
    lp_call_begin_phase(call, NULL, NULL, 0);
    if (call->on_progress) call->on_progress(call->context, &call->meter.progress);
}

static void tell(lp_call *call, lp_work_done step, bool repeats, double share)
{
    if (!call->on_progress || !step.phase) return;
    lp_meter_take(&call->meter, (lp_meter_sample){step, repeats, share, lp_wall_seconds()});
    call->on_progress(call->context, &call->meter.progress);
}

bool lp_call_progress(void *context, uint64_t done)
{
    lp_call *call = context;
    lp_call_phase *phase = &call->phase;
    pthread_mutex_lock(&call->progress_lock);
    phase->step.done = done;
    phase->is_under_way |= done > 0;
    tell(call, phase->step, phase->repeats, phase->input_share);
    pthread_mutex_unlock(&call->progress_lock);
    return !lp_call_is_cancelled(call);
}

bool lp_call_progress_of(void *context, size_t done, size_t total)
{
    ((lp_call *)context)->phase.step.total = total;
    return lp_call_progress(context, done);
}

bool lp_call_progress_of_capture(void *context, uint64_t done)
{
    lp_call *call = context;
    const lp_work_done step = {call->program ? "running" : LP_READING, "instructions", done, 0};
    pthread_mutex_lock(&call->progress_lock);
    call->phase.is_under_way |= done > 0;
    tell(call, step, false, call->phase.input_share);
    call->phase.input_share = -1; /* It says nothing of the pass over the windows. */
    pthread_mutex_unlock(&call->progress_lock);
    return !lp_call_is_cancelled(call);
}

/* Once a phase has something to show for its reading, it heeds a cancel itself, and keeps that. */
static bool watch_input(void *context, lp_work_done step)
{
    lp_call *call = context;
    lp_call_phase *phase = &call->phase;
    pthread_mutex_lock(&call->progress_lock);
    const bool is_part_of_phase =
        phase->is_under_way && step.phase && strcmp(step.phase, LP_READING) == 0;
    if (!is_part_of_phase)
        tell(call, step, false, -1);
    else if (step.total && step.done <= step.total)
        phase->input_share = (double)step.done / (double)step.total;
    pthread_mutex_unlock(&call->progress_lock);
    return is_part_of_phase || !lp_call_is_cancelled(call);
}

const lp_input_watch *lp_call_watch_input(lp_call *call)
{
    call->watch = (lp_input_watch){watch_input, call};
    return call->workload.input.watch = &call->watch;
}

const atomic_int *lp_call_interrupt(lp_call *call)
{
    return call->client ? call->client->interrupt() : &call->cancel->signal_number;
}

bool lp_call_is_cancelled(lp_call *call)
{
    return *lp_call_interrupt(call) != 0;
}
