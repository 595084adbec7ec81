/* engine/campaign/model.h: a set of scenarios as files, so that a job asks the same questions on
 * any node, in any folder, and whatever is edited while it waits in the queue. */
#ifndef LP_ENGINE_CAMPAIGN_MODEL_H
#define LP_ENGINE_CAMPAIGN_MODEL_H
#include "engine/campaign/store.h"
#include "scenarios/set.h"

/* Empty when zeroed. */
typedef struct {
    lp_ini_list options; /* -c, --set and -s, as words. */
    lp_ini_list reads;   /* The plug-ins that it names. */
    bool names_plugins;  /* Those too that are no file here. */
} lp_stored_model;

/* `baseline` is the set's, with its settings. Release *model even after a failure. */
lp_status lp_model_store(const lp_store *store, const lp_scenario *baseline,
                         const lp_scenario_set *set, lp_stored_model *model, lp_error *err);
void lp_stored_model_release(lp_stored_model *model);
#endif
