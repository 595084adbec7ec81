/* mfir/schema/missing_path.h: how top-down analysis counts a wrong path that a trace lacks.
 * A simulator of such a trace idles from a mispredicted branch until that resolves. A real core
 * would dispatch on, as fast as it did so far, until its ROB was full. */
#ifndef LP_MFIR_SCHEMA_MISSING_PATH_H
#define LP_MFIR_SCHEMA_MISSING_PATH_H
#include "base/alloc.h"
#include <stdint.h>

/* Over the cycles in which anything was dispatched. */
typedef struct {
    uint64_t used, offered; /* Slots. */
} lp_dispatch_rate;

/* The rest of the idle slots stay front-end bound. */
typedef struct {
    uint64_t bad_speculation, backend_bound;
} lp_missing_path;

static inline lp_missing_path lp_count_missing_path(uint64_t idle_slots, lp_dispatch_rate rate,
                                                    uint64_t rob_entries)
{
    const double used = rate.used < rate.offered ? (double)rate.used / (double)rate.offered : 1;
    const double filling = LP_MIN((double)idle_slots, (double)rob_entries / used);
    return (lp_missing_path){(uint64_t)(filling * used), idle_slots - (uint64_t)filling};
}
#endif
