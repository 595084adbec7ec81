/* costs/modules/lru.h: the state of lp_lru, so that a cache's loop over its hits can inline it. */
#ifndef LP_COSTS_MODULES_LRU_H
#define LP_COSTS_MODULES_LRU_H
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t clock;
    size_t ways;
    uint64_t last_used[]; /* By slot. */
} lp_lru_state;
#endif
