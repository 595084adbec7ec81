/* engine/campaign/campaign.h: many workloads by many scenarios. Each program or trace is one job
 * that answers every scenario; a job whose result is already in the store is not run again. */
#ifndef LP_ENGINE_CAMPAIGN_CAMPAIGN_H
#define LP_ENGINE_CAMPAIGN_CAMPAIGN_H
#include "engine/campaign/executor.h"
#include "engine/campaign/job.h"
#include "engine/campaign/outcome.h"

#define LP_EXECUTORS "local|slurm"
typedef enum { LP_EXECUTE_LOCALLY, LP_EXECUTE_ON_SLURM } lp_executor_kind;

/* Fill the first group and zero the rest. What they point to must outlive the campaign. */
typedef struct {
    const lp_scenario *baseline; /* With its settings. */
    const char *longpole;        /* The executable that jobs run. */
    lp_executor_kind executor;
    lp_execution_site site;
    lp_store *store; /* The site's. */
    bool quick, any_baseline;

    size_t jobs_run, jobs_reused;
    lp_names warnings;
    lp_names reads; /* The files that its programs have read, in jobs that were reused too. */
    /* In a study, the workloads that failed its first round and are left out of the rest. */
    lp_names left_out;
    size_t rounds;
    lp_run_ending ending;      /* Of all its programs, as the first round found them. */
    lp_job_history *histories; /* By workload. */
    char *executions;          /* The folder of a study's logs. */
} lp_campaign;

typedef struct {
    const lp_scenario_set *set; /* Borrowed. */
    LP_ARRAY(lp_workload_result) workloads;
    lp_suite_outcome *suite; /* By scenario. */
    size_t failures;
} lp_campaign_result;

static inline double lp_speedup_on(const lp_campaign_result *result, size_t workload,
                                   size_t scenario)
{
    return result->workloads.items[workload].outcomes[scenario].score.speedup;
}

/* `verify` is the value of --verify, or NULL. A workload that fails is no failure of the call.
 * Release *result even after one. */
lp_status lp_campaign_run(lp_campaign *campaign, const lp_scenario_set *set, const char *verify,
                          lp_campaign_result *result, lp_error *err);
void lp_campaign_result_release(lp_campaign_result *result);
void lp_campaign_release(lp_campaign *campaign);

/* Scores a machine by its geometric mean. However many sets it is given, each program runs once. */
lp_evaluator lp_campaign_evaluator(lp_campaign *campaign);
#endif
