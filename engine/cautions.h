/* engine/cautions.h: what a reader should know before trusting the answers of a pass. */
#ifndef LP_ENGINE_CAUTIONS_H
#define LP_ENGINE_CAUTIONS_H
#include "engine/answers.h"

/* Adds to the answers' warnings. `skipped_ahead`: the region began after the execution did. */
void lp_add_cautions(lp_answers *answers, bool skipped_ahead);
#endif
