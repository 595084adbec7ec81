/* engine/study/cost_model.h: what a machine costs in area and in power, from the [area] and [power]
 * sections of a study. A cost is the baseline's, plus what each priced key adds to it or saves.
 *
 *     [area]
 *     baseline = 100                    ; in any unit
 *     budget = 110%
 *     core.rob = 0.9 per 16
 *     core.scaled_width = 0.3 per 1 power 2
 *     l2.prefetcher = 0.4 with stride
 */
#ifndef LP_ENGINE_STUDY_COST_MODEL_H
#define LP_ENGINE_STUDY_COST_MODEL_H
#include "base/ini.h"
#include "scenarios/keys.h"
#include "scenarios/scenario.h"

typedef enum { LP_AREA, LP_POWER, LP_COST_KIND_COUNT } lp_cost_kind;

typedef struct {
    const lp_key *key; /* NULL for an edit. */
    double price, per, exponent;
    lp_value_text with; /* For a key that takes words, or an edit: the one that has the price. */
} lp_price;

/* Zeroed, it prices nothing. */
typedef struct {
    bool given;
    double baseline, budget; /* A budget of 0 sets no limit. */
    LP_ARRAY(lp_price) prices;
} lp_cost_model;

const char *lp_cost_kind_name(lp_cost_kind kind);

/* Adds a section's prices. Release the model even after a failure. */
lp_status lp_cost_model_read(lp_cost_model *model, const char *origin,
                             const lp_ini_section *section, lp_error *err);
void lp_cost_model_release(lp_cost_model *model);

/* NaN when the model was not given. */
double lp_cost_of(const lp_cost_model *model, const lp_scenario *baseline,
                  const lp_scenario *scenario);
#endif
