/* engine/data/diff.h: a difference as JSON and as tables. Each function returns a new one, with at
 * most `rows` rows of each aspect. */
#ifndef LP_ENGINE_DATA_DIFF_H
#define LP_ENGINE_DATA_DIFF_H
#include "engine/data/table.h"
#include "engine/diff/diff.h"

json_t *lp_diff_json(const lp_diff *diff, size_t rows);
lp_table *lp_diff_csv(const lp_diff *diff, size_t rows); /* The totals, and then every aspect. */
#endif
