/* cli/screens/rows.h: which scenarios get a row, when there is no room for all. */
#ifndef LP_CLI_SCREENS_ROWS_H
#define LP_CLI_SCREENS_ROWS_H
#include "engine/answers.h"

typedef struct {
    size_t *order; /* Of answers: first the `shown`, fastest first. The caller frees it. */
    size_t shown, count;
    size_t slowest; /* Of the rest. */
} lp_scenario_rows;

/* Unless all fit, a sweep gets one row, so that it cannot crowd out other ideas. If some of its
 * points were singled out for verification, it gets those. */
lp_scenario_rows lp_choose_rows(const lp_answers *answers, size_t most_rows);

/* The sweep that holds a scenario; the number of sweeps if none does. */
size_t lp_sweep_of(const lp_scenario_set *set, size_t index);
#endif
