#include "cli/suite.h"
#include "cli/destination.h"
#include "cli/interrupt.h"
#include "cli/workload.h"

/* A job on another node is beyond the reach of a watch on the file. */
static lp_status spare_workloads(const lp_call *call, const lp_campaign_file *file, lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t w = 0; w < file->workloads.count; w++) {
        const lp_ini_list lists[] = {file->workloads.items[w].reads,
                                     file->workloads.items[w].traces};
        for (size_t l = 0; l < LP_COUNT_OF(lists); l++)
            for (size_t i = 0; status == LP_OK && i < lists[l].count; i++)
                status = lp_call_will_read(call, lists[l].items[i], err);
    }
    return status;
}

lp_status lp_suite_open(const lp_call *call, const char *path, lp_suite_options options,
                        lp_suite *suite, lp_error *err)
{
    *suite = (lp_suite){.longpole = realpath("/proc/self/exe", NULL),
                        .progress = {.verb = "running", .unit = "jobs"}};
    if (!suite->longpole) return lp_fail_errno(err, "cannot find Longpole's own executable");
    suite->campaign = (lp_campaign){.baseline = &suite->baseline,
                                    .longpole = suite->longpole,
                                    .executor = options.executor,
                                    .site = {&suite->file, &suite->store, (unsigned)call->threads,
                                             lp_progress_of_jobs, &suite->progress},
                                    .store = &suite->store};
    lp_status status = lp_campaign_file_load(path, &suite->file, err);
    for (size_t w = 0; w < suite->file.workloads.count; w++) {
        suite->file.workloads.items[w].repeatable |= call->repeatable;
        suite->file.workloads.items[w].stop |= call->stop;
    }
    lp_call settled = *call;
    if (suite->file.machine && !lp_call_has(call, "core")) settled.machine = suite->file.machine;
    if (status == LP_OK) status = lp_call_baseline(&settled, &suite->baseline, err);
    if (status == LP_OK) status = spare_workloads(call, &suite->file, err);
    if (status == LP_OK) status = lp_report_open(call, &suite->report, err);
    suite->report.ending = &suite->campaign.ending;
    if (status == LP_OK)
        status = lp_store_open(options.results ? options.results : suite->file.results,
                               &suite->store, err);
    lp_catch_interrupt();
    return status;
}

void lp_suite_finished(lp_suite *suite)
{
    const lp_campaign *campaign = &suite->campaign;
    lp_progress_end(&suite->progress);
    lp_note("%zu jobs run, %zu reused from %s", campaign->jobs_run, campaign->jobs_reused,
            suite->store.folder);
}

lp_status lp_suite_close(lp_suite *suite, lp_status status, lp_error *err)
{
    lp_progress_end(&suite->progress);
    lp_campaign_release(&suite->campaign);
    lp_store_close(&suite->store);
    lp_scenario_release(&suite->baseline);
    lp_campaign_file_release(&suite->file);
    free(suite->longpole);
    return lp_report_close(&suite->report, status, err);
}
