/* engine/campaign/workload.h: one [workload] of a campaign: a program, or traces with weights. */
#ifndef LP_ENGINE_CAMPAIGN_WORKLOAD_H
#define LP_ENGINE_CAMPAIGN_WORKLOAD_H
#include "base/ini.h"
#include <stdbool.h>
#include <stdint.h>

/* Every path is absolute. */
typedef struct {
    char *name;
    char *directory;
    lp_ini_list options; /* Its region and format, as words of `longpole run` or `whatif`. */
    lp_ini_list reads;   /* The files that it is known to depend on, but for its traces. */
    bool is_program;
    bool is_sampled; /* A program is then replayed from its sample, and does not run. */

    lp_ini_list program; /* Its words; none for traces. */
    char *standard_input;
    lp_ini_list environment; /* NAME=VALUE */
    int exit_status;         /* Any other is a failure. */
    bool exact;
    bool repeatable, stop; /* As in lp_program. */
    uint32_t variant;      /* The file gives each workload its own. */

    lp_ini_list traces;
    double *weights; /* One for each trace; they sum to 1. */

    /* Why it cannot run, or NULL. A missing file spoils one workload, and not the campaign. */
    char *obstacle;
} lp_campaign_workload;

/* `defaults` is the [campaign] section, or NULL. Release *workload even after a failure. */
lp_status lp_campaign_workload_read(const char *origin, const lp_ini_section *section,
                                    const lp_ini_section *defaults, lp_campaign_workload *workload,
                                    lp_error *err);
void lp_campaign_workload_release(lp_campaign_workload *workload);

/* Fails, naming the nearest, unless every key is in `keys` (which ends with NULL) or is one that
 * both [campaign] and [workload] take; and when one is given twice. */
lp_status lp_campaign_check_keys(const char *origin, const lp_ini_section *section,
                                 const char *const *keys, lp_error *err);

static inline size_t lp_campaign_workload_parts(const lp_campaign_workload *workload)
{
    return workload->program.count ? 1 : workload->traces.count;
}
#endif
