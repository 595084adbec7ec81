/* engine/campaign/job.h: one pass over one program or trace, as a shell script that any executor
 * can run. The script takes a number of threads, and leaves STEM.json whole or not at all. */
#ifndef LP_ENGINE_CAMPAIGN_JOB_H
#define LP_ENGINE_CAMPAIGN_JOB_H
#include "engine/campaign/file.h"
#include "engine/campaign/model.h"

/* What the jobs of one round share. */
typedef struct {
    const lp_campaign_file *file;
    lp_store *store;
    const char *longpole; /* The executable. */
    const lp_stored_model *model;
} lp_job_context;

typedef struct {
    char *script, *result, *log;
} lp_job_files;

/* Names the job's files after its command and the contents of all that it reads. Fails when one of
 * those cannot be read. Release *files even after a failure. */
lp_status lp_job_name(const lp_job_context *context, const lp_workload *workload, size_t part,
                      lp_job_files *files, lp_error *err);
/* Writes the script, and removes what an earlier try left. */
lp_status lp_job_prepare(const lp_job_context *context, const lp_workload *workload, size_t part,
                         const lp_job_files *files, lp_error *err);
void lp_job_files_release(lp_job_files *files);

/* The job's JSON, if it ran to its end as the workload expects and has `scenarios` answers. The
 * caller drops *result. Otherwise it fails with the cause, as far as the log tells. */
lp_status lp_job_result(const lp_job_files *files, const lp_workload *workload, size_t scenarios,
                        json_t **result, lp_error *err);
#endif
