/* engine/campaign/job.h: one pass over one program or trace, as a shell script that any executor
 * can run. The script takes a number of threads, and leaves STEM.json whole or not at all. */
#ifndef LP_ENGINE_CAMPAIGN_JOB_H
#define LP_ENGINE_CAMPAIGN_JOB_H
#include "engine/campaign/file.h"
#include "engine/campaign/model.h"
#include "engine/data/stored_answers.h"

/* What the jobs of one round share. */
typedef struct {
    const lp_campaign_file *file;
    lp_store *store;
    const char *longpole; /* The executable. */
    const lp_stored_model *model;
} lp_job_context;

typedef struct {
    char *script, *result, *log;
    char *failure;        /* Longpole's message, if it failed. */
    char *profile;        /* The watchdog's, with its alarms. */
    char *reads, *states; /* See freshness.h. */
} lp_job_files;

/* What the rounds of a study share of one workload. Its program runs in the first job that is not
 * already done, and later jobs replay that execution. Empty when zeroed. */
typedef struct {
    char *inputs;       /* The digests of what it reads, from before it could change any of that. */
    char *system_calls; /* The path of its log, or NULL to keep none. */
    bool has_run;
} lp_job_history;

/* Names the job's files after its command and the contents of all that it reads. Fails when one of
 * those cannot be read. Release *files even after a failure. */
lp_status lp_job_name(const lp_job_context *context, const lp_campaign_workload *workload,
                      size_t part, lp_job_history *history, lp_job_files *files, lp_error *err);
/* Writes the script, and removes what an earlier try left. */
lp_status lp_job_prepare(const lp_job_context *context, const lp_campaign_workload *workload,
                         size_t part, lp_job_history *history, const lp_job_files *files,
                         lp_error *err);
void lp_job_files_release(lp_job_files *files);

/* Succeeds if the job ran to its end as the workload expects, and has `scenarios` answers.
 * Otherwise it fails with the cause. Release *result either way. */
lp_status lp_job_result(const lp_job_files *files, const lp_campaign_workload *workload,
                        size_t scenarios, lp_stored_answers *result, lp_error *err);
/* Of such a result. The status that the workload expects counts as finishing. */
lp_run_ending lp_job_ending(const lp_campaign_workload *workload, const lp_stored_answers *result);
#endif
