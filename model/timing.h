/* model/timing.h: the rows of latencies and ports that a machine's plans name. */
#ifndef LP_MODEL_TIMING_H
#define LP_MODEL_TIMING_H
#include "model/model.h"

/* Fills the latencies, the ports and the dividers' intervals. */
void lp_set_timing_rows(const lp_machine *machine, lp_weights *weights);
#endif
