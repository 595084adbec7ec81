/* What follows the region: the last check of a replay, and the rest of a program that must not be
 * stopped half way. */
#include "sim/guest/state.h"

lp_status lp_guest_confirm(lp_guest *guest, lp_error *err)
{
    lp_linux *kernel = &guest->kernel;
    lp_log *log = &kernel->log;
    if (!lp_log_is_replaying(log) || log->is_version_2) return LP_OK;
    const uint64_t checks = log->checks, end = kernel->ending.clock;
    lp_status status = LP_OK;
    guest->slice = 0;
    while (status == LP_OK && kernel->fate == LP_RUNNING && log->checks == checks &&
           kernel->task.clock < end) {
        uint64_t limit;
        status = lp_linux_schedule(kernel, &limit, err);
        if (status != LP_OK || kernel->fate != LP_RUNNING || log->checks != checks) break;
        lp_stop stop;
        status = kernel->engine->run(kernel->engine, LP_MIN(limit, end - kernel->task.clock), &stop,
                                     err);
        lp_linux_count(kernel, stop.instructions);
        if (status == LP_OK) status = lp_linux_handle(kernel, &stop, err);
    }
    if (status != LP_OK || log->checks != checks) return status;
    log->diverged |= lp_linux_digest(kernel) != kernel->ending.digest;
    return lp_log_check(log, err);
}

lp_status lp_guest_run_on(lp_guest *guest, lp_error *err)
{
    lp_linux *kernel = &guest->kernel;
    bool can_go_on = (kernel->fate == LP_RUNNING || kernel->fate == LP_STOPPED) && !guest->is_stuck;
    if (kernel->runs_on || !can_go_on || !lp_linux_must_run_on(kernel)) return LP_OK;
    const lp_guest_options *options = guest->options;
    char *cause = kernel->changed      ? lp_format("it has changed %s", kernel->changed)
                  : kernel->has_forked ? lp_strdup("it has started a process")
                                       : lp_strdup("its output goes to a file or a pipe");
    if (options->on_running_on && !kernel->interrupter)
        options->on_running_on(options->context, cause);
    free(cause);
    if (guest->depth) lp_guest_undo(guest, 0);
    lp_map_free(&guest->roi.gate.stops);
    kernel->engine->forget_code(kernel->engine);
    kernel->runs_on = true;
    kernel->fate = LP_RUNNING;
    kernel->status = LP_OK;
    const lp_log log = kernel->log;
    kernel->log = (lp_log){0};
    lp_status status = lp_linux_run(kernel, err);
    kernel->log = log;
    return status;
}
