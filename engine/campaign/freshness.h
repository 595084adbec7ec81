/* engine/campaign/freshness.h: whether the files that a job's program read are as they were. They
 * are known only once it has run, so they cannot be in the job's name. */
#ifndef LP_ENGINE_CAMPAIGN_FRESHNESS_H
#define LP_ENGINE_CAMPAIGN_FRESHNESS_H
#include "engine/campaign/job.h"

/* For a job that has its result. Notes the files' states, unless that has been done, and adds their
 * paths to *paths. */
lp_status lp_job_note_reads(const lp_job_files *files, lp_names *paths, lp_error *err);
bool lp_job_is_fresh(const lp_job_files *files);
#endif
