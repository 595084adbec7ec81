/* cli/view/family.h: flows as a forest, each under its parent. 0 stands for no flow. */
#ifndef LP_CLI_VIEW_FAMILY_H
#define LP_CLI_VIEW_FAMILY_H
#include "mfir/timed/columns.h"

int64_t lp_parent_of(lp_columns *flows, int64_t flow);
int lp_depth_of(lp_columns *flows, int64_t flow, int most);
/* The flow after this one in a listing that nests children under parents, and stays under `root`
 * unless that is 0. The first flow comes after 0. */
int64_t lp_listed_after(lp_columns *flows, int64_t flow, int64_t root);
int64_t lp_listed_before(lp_columns *flows, int64_t flow);
#endif
