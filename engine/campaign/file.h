/* engine/campaign/file.h: a campaign's INI file: workloads, the questions to ask of them all, and
 * how jobs are to run. docs/studies.md lists its keys. */
#ifndef LP_ENGINE_CAMPAIGN_FILE_H
#define LP_ENGINE_CAMPAIGN_FILE_H
#include "engine/campaign/workload.h"
#include "engine/study/plan.h"
#include "scenarios/set.h"

typedef struct {
    lp_ini *ini;
    char *machine, *scenarios; /* As -c and -s would name them; or NULL. */
    char *results;             /* The folder of the jobs and their results. */
    LP_ARRAY(lp_campaign_workload) workloads;
    lp_ini_list slurm; /* Options of sbatch. */
    bool has_watchdog;
    lp_ini_list watchdog; /* Options of `longpole profile`. */
} lp_campaign_file;

/* Release *file even after a failure. */
lp_status lp_campaign_file_load(const char *path, lp_campaign_file *file, lp_error *err);
void lp_campaign_file_release(lp_campaign_file *file);

/* The set that the file names, followed by its own sections; with neither, the usual questions.
 * On success the caller owns *out. */
lp_status lp_campaign_scenarios(const lp_campaign_file *file, const lp_scenario *baseline,
                                lp_scenario_set **out, lp_error *err);
/* The same for a study. */
lp_status lp_campaign_study_plan(const lp_campaign_file *file, lp_study_plan *plan, lp_error *err);
#endif
