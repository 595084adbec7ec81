/* engine/sample/predictions.h: whose branch predictions a lane takes from windows.
 *
 * A predictor needs millions of instructions to learn a large program, far more than windows hold.
 * So one predictor runs beside the program, the windows keep its verdicts, and every lane with that
 * predictor takes them as recorded. A lane with another needs the program to run again. */
#ifndef LP_ENGINE_SAMPLE_PREDICTIONS_H
#define LP_ENGINE_SAMPLE_PREDICTIONS_H
#include "mfir/schema/source.h"
#include "scenarios/scenario.h"

/* For a baseline that lacks its predictions. */
#define LP_OTHER_PREDICTIONS \
    "the branch predictions are those of the machine that made this sample, which has another " \
    "predictor; record the program with this one"

/* The same for machines that predict alike, and never 0. */
uint64_t lp_predictor_digest(const lp_machine *machine);
/* The machine whose predictor gives the scenario's verdicts. */
lp_machine lp_predicting_machine(const lp_scenario *scenario);

/* Whether its predictor would have to learn from the windows of a sample alone. */
bool lp_lacks_predictions(const lp_scenario *scenario, const lp_source_facts *facts);
/* The scenario as a pass over that source is to be given it. It borrows from the original. */
lp_scenario lp_with_predictions(const lp_scenario *scenario, const lp_source_facts *facts);
#endif
