/* graph/misses.h: the slow side of a fetch, a data access or a divide, taken one lane at a time.
 * The kernel calls these only when some lane's cost is more than a plain hit. */
#ifndef LP_GRAPH_MISSES_H
#define LP_GRAPH_MISSES_H
#include "graph/group.h"

typedef struct {
    _Alignas(64) uint32_t start[LP_MAX_WIDTH];
    uint32_t horizon[LP_MAX_WIDTH];  /* Nothing later starts before it. */
    uint32_t squashed[LP_MAX_WIDTH]; /* For a wrong-path load: when its branch resolves. */
    uint32_t lookup_cycles[LP_MAX_WIDTH];
    /* In: the end of a plain hit. Out: the true end, with a load's code. */
    uint32_t done[LP_MAX_WIDTH];
    uint32_t waits[4][LP_MAX_WIDTH]; /* Out: the delays of an lp_arrival. */
    uint32_t sooner[LP_MAX_WIDTH];   /* Out, where `hastened`: when the line now arrives. */
    uint32_t lanes;
    uint32_t forwarded; /* Lanes where a store serves the load, which waits for no line. */
    uint32_t hastened;  /* Out: lanes where it asked before the older access that missed. */
    bool wrong_path;
    bool waited; /* Out: `waits` holds something. */
} lp_lane_request;

/* The line of a flow that starts a fetch block. */
void lp_group_fetch(lp_group *group, uint32_t flow, lp_lane_request *request);
void lp_group_access(lp_group *group, const lp_node *node, lp_lane_request *request);

/* Moves each lane's time on to when a divider is free. */
void lp_group_find_divider(lp_group *group, const lp_node *node, uint32_t lanes, uint32_t *times);
void lp_group_hold_divider(lp_group *group, const lp_node *node, uint32_t lanes,
                           const uint32_t *ready, const uint32_t *times, const uint32_t *horizons);

/* Moves each lane's time on to when the unit is free, and holds that for so many cycles. */
void lp_group_use_load_unit(lp_group *group, lp_load_unit unit, uint32_t lanes,
                            const uint32_t *holds, const uint32_t *horizons, uint32_t *times);
#endif
