/* costs/value_predictor.h: which loads the value_predict edit predicts, and whether rightly.
 * One thread uses a predictor at a time. */
#ifndef LP_COSTS_VALUE_PREDICTOR_H
#define LP_COSTS_VALUE_PREDICTOR_H
#include "scenarios/machine.h"

typedef enum { LP_VALUE_NOT_PREDICTED, LP_VALUE_RIGHT, LP_VALUE_WRONG } lp_value_outcome;

typedef struct lp_value_predictor lp_value_predictor;

lp_value_predictor *lp_value_predictor_new(const lp_machine *machine);
void lp_value_predictor_free(lp_value_predictor *predictor); /* Accepts NULL. */

/* Predicts and trains. Call it for every correct-path load in program order, warm-up included,
 * since value_predict.share picks loads by their number. `position` is the load's place among its
 * instruction's accesses, and `selected` is whether the edit's `where` matches. */
lp_value_outcome lp_value_predictor_load(lp_value_predictor *predictor, uint64_t pc,
                                         unsigned position, uint64_t value, bool selected);
#endif
