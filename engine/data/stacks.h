/* engine/data/stacks.h: a critical path by call stack, as tables and as JSON. Each function returns
 * a new one. `rows` is the most to list, and *unlisted how many more there are. */
#ifndef LP_ENGINE_DATA_STACKS_H
#define LP_ENGINE_DATA_STACKS_H
#include "engine/data/table.h"
#include "engine/stacks/callers.h"

#define LP_VISIBLE_SHARE 0.0005 /* Any less is shown as 0.0%. */

/* These take a tree with a node for each function, and list the stacks that have most, with their
 * callees. In the first, a last row has the cycles of the others. The second is for a person. */
lp_table *lp_stacks_table(const lp_call_tree *tree, size_t rows);
lp_table *lp_stack_outline(const lp_call_tree *tree, size_t rows, size_t *unlisted);
json_t *lp_flame_json(const lp_call_tree *tree);

/* These take one with a node for each line. The JSON has the first table's rows, with all callers.
 * With `unlisted` that table is for a person, who loses a library's inner frames before others. */
lp_table *lp_callers_table(const lp_call_tree *tree, size_t rows, size_t *unlisted);
json_t *lp_callers_json(const lp_call_tree *tree, size_t rows);
lp_table *lp_own_lines_table(const lp_call_tree *tree, size_t rows, double least_share);
#endif
