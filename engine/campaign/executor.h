/* engine/campaign/executor.h: running jobs, on local cores or on a cluster. An executor knows only
 * that a job has ended; its result says how. To add one, define it and list it in campaign.c. */
#ifndef LP_ENGINE_CAMPAIGN_EXECUTOR_H
#define LP_ENGINE_CAMPAIGN_EXECUTOR_H
#include "engine/campaign/file.h"
#include "engine/campaign/store.h"

typedef struct {
    const lp_campaign_file *file;
    const lp_store *store;
    unsigned threads; /* Local cores. */
    /* Called now and then. False stops the jobs, and fails with LP_INTERRUPTED. May be NULL. */
    bool (*progress)(void *context, size_t done, size_t total);
    void *progress_context;
} lp_execution_site;

typedef struct {
    /* Waits for any jobs that a killed campaign left running. May be NULL. */
    lp_status (*drain)(const lp_execution_site *site, lp_error *err);
    lp_status (*run)(const lp_execution_site *site, const char *const *scripts, size_t count,
                     lp_error *err);
} lp_executor;

extern const lp_executor lp_local_executor, lp_slurm_executor;

static inline lp_status lp_site_progress(const lp_execution_site *site, size_t done, size_t total,
                                         lp_error *err)
{
    if (!site->progress || site->progress(site->progress_context, done, total)) return LP_OK;
    return lp_fail(err, LP_INTERRUPTED, "interrupted; the same command goes on from here");
}
#endif
