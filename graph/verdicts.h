/* graph/verdicts.h: what each lane of a group made of a branch. The replay decides, except for
 * returns in lanes whose return stack a wrong path can damage: how far that path gets depends on
 * the lane's timing, so each of those keeps a stack of its own. */
#ifndef LP_GRAPH_VERDICTS_H
#define LP_GRAPH_VERDICTS_H
#include "graph/group.h"

/* Sets of lanes. */
typedef struct {
    uint32_t mispredicted, btb_missed, low_confidence;
    uint32_t on_wrong_path; /* Mispredicted, and following the recorded wrong path. */
    uint32_t
        by_damage; /* Mispredicted only because of what wrong paths left in the return stack. */
} lp_verdicts;

lp_verdicts lp_group_verdicts(lp_group *group, const lp_node *branch, const lp_fork *fork);

/* A wrong path's effect on the return stacks: its branches, then the squash. */
void lp_group_speculate(lp_group *group, const lp_node *branch, uint32_t lanes);
void lp_group_squash(lp_group *group, const lp_node *branch, uint32_t lanes);
#endif
