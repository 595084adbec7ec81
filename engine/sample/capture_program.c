#include "base/file.h"
#include "engine/sample/assembly.h"
#include "engine/sample/capture.h"
#include "engine/sample/kept_windows.h"
#include "engine/sample/predictions.h"
#include "sim/guest/capture.h"
#include "sim/guest/process.h"
#include "sim/sample/collector.h"

enum { PROGRESS_MS = 50 };

static lp_status watch_job(const lp_workload *workload, lp_process *process, lp_ledger *ledger,
                           lp_error *err)
{
    const lp_cancel *cancel = workload->program.cancel;
    while (!lp_process_has_news(process, PROGRESS_MS)) {
        if (lp_capture_goes_on(workload, ledger->instructions)) continue;
        if (cancel && cancel->requests) break; /* Receiving passes it on to the program. */
        if (!ledger->flows)
            return lp_fail(err, LP_INTERRUPTED, "interrupted before the measured region began");
        ledger->is_closed = true;
    }
    return lp_process_receive(process, &(lp_message){0}, err);
}

static lp_status run_job(lp_workload *workload, const lp_capture_request *request,
                         const char *folder, lp_ledger *ledger, bool *interrupted, lp_error *err)
{
    lp_execution execution = {&workload->program, &workload->region, workload->guest};
    const bool is_first = workload->passes++ == 0;
    lp_status status = is_first ? LP_OK : lp_workload_check_log(workload, err);
    if (status != LP_OK) return status;
    execution.guest.values |= request->values;
    execution.guest.stacks = request->stacks;
    execution.guest.every_thread = lp_workload_takes_all(workload);
    /* Windows can answer without a log, so one that no caller has asked for is spare. */
    execution.guest.may_lose_log |= workload->folder && !workload->exact;
    execution.guest.record_log = is_first ? workload->kept : NULL;
    execution.guest.replay_log = is_first ? NULL : workload->kept;
    lp_capture_job job = {lp_speculation_of(request->machine), request->warm_lines, folder};
    lp_parcel details = {0};
    lp_parcel_capture_job(&details, &job);
    lp_process *process = NULL;
    ledger->is_closed = false;
    status = lp_process_start(LP_JOB_CAPTURE, execution, &details, &process, err);
    if (status == LP_OK) status = watch_job(workload, process, ledger, err);
    ledger->is_closed = true;
    *interrupted |= process && lp_process_interrupted(process);
    lp_process_free(process);
    return status;
}

static lp_status fill_folder(lp_workload *workload, const lp_capture_request *request,
                             const char *folder, lp_ledger **ledger, bool *interrupted,
                             lp_error *err)
{
    const lp_ledger initial = {.signature = LP_LEDGER_SIGNATURE,
                               .predictor =
                                   request->machine ? lp_predictor_digest(request->machine) : 0,
                               .warm_lines = request->warm_lines,
                               .plan = lp_plan_for(workload->sample_size),
                               .is_exact = workload->exact,
                               .may_give_up = workload->exact && workload->kept,
                               .threshold = LP_EVERY_SLOT,
                               .processes = 1};
    char *absolute = realpath(folder, NULL); /* The program may move. */
    lp_status status = absolute ? lp_ledger_open(absolute, &initial, ledger, err)
                                : lp_fail_errno(err, "cannot make %s", folder);
    if (status == LP_OK) status = run_job(workload, request, absolute, *ledger, interrupted, err);
    /* Other threads came after the first had given up. */
    if (status == LP_OK && (*ledger)->has_given_up && (*ledger)->has_company && !*interrupted) {
        (*ledger)->may_give_up = false;
        (*ledger)->has_given_up = false;
        status = run_job(workload, request, absolute, *ledger, interrupted, err);
    }
    free(absolute);
    return status;
}

lp_status lp_capture_program(lp_workload *workload, const lp_capture_request *request,
                             lp_windows **out, lp_error *err)
{
    char *folder = NULL;
    lp_ledger *ledger = NULL;
    lp_windows *windows = NULL;
    lp_windows_folder kind;
    bool interrupted = false;
    lp_status status = lp_find_windows_folder(workload, &folder, &kind, err);
    if (status != LP_OK) return status;
    status = kind == LP_WINDOWS_KEPT
                 ? lp_ledger_open(folder, NULL, &ledger, err)
                 : fill_folder(workload, request, folder, &ledger, &interrupted, err);
    interrupted |= status == LP_OK && !lp_capture_goes_on(workload, ledger->instructions);
    if (status == LP_OK && (interrupted || !ledger->has_given_up))
        status = lp_windows_new(NULL, &windows, err);
    if (windows) {
        workload->guest.has_perf_map = ledger->has_perf_map; /* A replay has the same names. */
        windows->facts.interrupted = interrupted;
        windows->facts.warm_lines = ledger->warm_lines;
        windows->facts.predictor = ledger->predictor;
        status = lp_assemble_windows(folder, ledger, windows, err);
        windows->can_be_repeated = ledger->processes == 1 && !windows->facts.log_error;
    }
    if (kind == LP_WINDOWS_TEMPORARY) lp_remove_tree(folder);
    if (kind == LP_WINDOWS_TO_KEEP && (status != LP_OK || ledger->processes == 1))
        lp_remove_windows_folder(folder);
    lp_ledger_close(ledger);
    free(folder);
    if (status == LP_OK)
        *out = windows;
    else
        lp_windows_release(windows);
    return status;
}
