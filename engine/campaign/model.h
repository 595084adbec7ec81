/* engine/campaign/model.h: a set of scenarios as files, so that a job asks the same questions on
 * any node, in any folder, and whatever is edited while it waits in the queue. */
#ifndef LP_ENGINE_CAMPAIGN_MODEL_H
#define LP_ENGINE_CAMPAIGN_MODEL_H
#include "engine/campaign/store.h"
#include "scenarios/set.h"

/* A selector's line in the stored scenarios, and its place in the user's file. */
typedef struct {
    size_t line;
    const char *place; /* The set's. */
} lp_selector_origin;

/* Empty when zeroed. */
typedef struct {
    lp_ini_list options; /* -c, --set and -s, as words. */
    lp_ini_list reads;   /* The plug-ins that it names. */
    bool names_plugins;  /* Those too that are no file here. */
    char *scenarios;     /* The path of their file, or NULL. */
    LP_ARRAY(lp_selector_origin) origins;
} lp_stored_model;

/* `baseline` is the set's, with its settings. Release *model even after a failure. */
lp_status lp_model_store(const lp_store *store, const lp_scenario *baseline,
                         const lp_scenario_set *set, lp_stored_model *model, lp_error *err);
/* Where a job's message cites a stored selector, makes it cite the user's own line. */
void lp_model_cite_origin(const lp_stored_model *model, lp_error *note);
void lp_stored_model_release(lp_stored_model *model);
#endif
