/* graph/fills.h: the lines that one lane asked for lately: when each arrives, and whether one that
 * a wrong path brought is still there. */
#ifndef LP_GRAPH_FILLS_H
#define LP_GRAPH_FILLS_H
#include "base/alloc.h"
#include "base/map.h"
#include "costs/bits.h"
#include "scenarios/machine.h"

enum { LP_FILL_SETS = 2048, LP_FILL_WAYS = 2, LP_AGE_BITS = 8 };

/* A line that this lane asked for lately. */
typedef struct {
    uint64_t arrival : 64 - 2 * LP_AGE_BITS;
    /* For a wrong path's line: the count of its set in L1 and in L2, when last used there. */
    uint64_t l1_stamp : LP_AGE_BITS, l2_stamp : LP_AGE_BITS;
    uint32_t tag;
    uint32_t duration : 24; /* From the request to the arrival. */
    uint32_t from : 2;      /* lp_level */
    uint32_t into : 2;      /* lp_cache_id */
    uint32_t wrong_path : 1, prefetch : 1;
    uint32_t held_by_mshrs : 1, held_by_dram : 1; /* Whichever it queued longer for. */
} lp_fill;

/* How many lines have come into each set of a cache. A line is taken to stay for `ways` more. */
typedef struct {
    uint8_t *counts;
    uint32_t sets, ways;
} lp_set_ages;

/* Lanes that run together ask for the same line together, so their tables are interleaved. */
typedef struct {
    lp_fill *first_set;
    size_t stride;
    /* Lines that lost their way while still to come, by tag. Each value is 1 + an index in
     * `spilled`. */
    lp_map spill;
    LP_ARRAY(lp_fill) spilled;
    uint64_t spilled_until;
} lp_fills;

static inline uint32_t lp_fill_tag(uint64_t line)
{
    return (uint32_t)(line ^ line >> 31) | 1U << 31;
}

/* Spills what `way` holds if that is still to come, and puts there the tag's own spilled entry, if
 * any. */
void lp_fills_exchange(lp_fills *fills, lp_fill *way, uint32_t tag, uint64_t now);
void lp_fills_free(lp_fills *fills);

/* The line's entry, or else the one to give up for it: one that has arrived by `now` and that no
 * wrong path brought, or failing that the older. */
static inline lp_fill *lp_fill_for(lp_fills *fills, uint64_t line, uint64_t now)
{
    size_t set = lp_spread_bits(line, __builtin_ctz(LP_FILL_SETS));
    lp_fill *ways = &fills->first_set[set * fills->stride];
    if (ways[0].tag == lp_fill_tag(line)) return &ways[0];
    if (ways[1].tag == lp_fill_tag(line)) return &ways[1];
    bool needed[] = {ways[0].wrong_path || ways[0].arrival > now,
                     ways[1].wrong_path || ways[1].arrival > now};
    lp_fill *way = &ways[needed[0] != needed[1] ? needed[0] : ways[1].arrival < ways[0].arrival];
    if (way->arrival > now || fills->spilled_until > now)
        lp_fills_exchange(fills, way, lp_fill_tag(line), now);
    return way;
}

static inline lp_set_ages lp_set_ages_new(uint64_t size_bytes, uint32_t ways)
{
    uint32_t sets = (uint32_t)LP_MAX(size_bytes / LP_LINE_BYTES / ways, 1U);
    return (lp_set_ages){LP_NEW_ARRAY(uint8_t, sets), sets, size_bytes ? ways : 0};
}

static inline uint8_t *lp_set_count(const lp_set_ages *ages, uint64_t line)
{
    bool power_of_two = !(ages->sets & (ages->sets - 1));
    return &ages->counts[power_of_two ? line & (ages->sets - 1) : line % ages->sets];
}

static inline bool lp_has_stayed(const lp_set_ages *ages, uint64_t line, uint8_t stamp)
{
    return (uint8_t)(*lp_set_count(ages, line) - stamp) < ages->ways;
}

#endif
