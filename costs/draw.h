/* costs/draw.h: the random draws of statistical models. A draw is a function of a key and of the
 * event's own number, and not the next in a sequence, so the graph and the simulator get the same
 * one for the same event in whatever order they meet it. */
#ifndef LP_COSTS_DRAW_H
#define LP_COSTS_DRAW_H
#include "base/hash.h"
#include <stdbool.h>

typedef enum {
    LP_DRAW_BRANCHES,
    LP_DRAW_VALUES,
    LP_DRAW_CACHES /* Plus the lp_level. */
} lp_draw_stream;

/* The key of one model, from GSL's Mersenne twister. */
uint64_t lp_draw_key(uint32_t seed, unsigned stream);

/* True for `share` of all events. Those of a smaller share are among those of a larger one. */
static inline bool lp_draw(uint64_t key, uint64_t event, double share)
{
    enum { SPARE_BITS = 11 }; /* A double holds the other 53. */
    return (double)(lp_mix(key + lp_mix(event)) >> SPARE_BITS) * 0x1p-53 < share;
}
#endif
