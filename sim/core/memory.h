/* sim/core/memory.h: the time that caches and DRAM take. Requests are served first come first
 * served, so a request's MSHRs, bank and channel, and its arrival, are settled as it is made. */
#ifndef LP_SIM_CORE_MEMORY_H
#define LP_SIM_CORE_MEMORY_H
#include "base/alloc.h"
#include "base/map.h"
#include "costs/hierarchy.h"
#include "sim/core/simulator.h"

typedef struct {
    lp_cache_id cache;
    uint32_t entry;
    uint64_t asked, granted;
} lp_mshr_claim;

typedef struct {
    lp_dram_place place;
    uint64_t queued, served, returned;
    bool row_hit;
} lp_dram_visit;

/* One line's way between two levels. */
typedef struct {
    lp_purpose purpose;
    uint64_t line, start, arrival;
    lp_level from;
    lp_cache_id missed[LP_LEVEL_DRAM];
    lp_mshr_claim claims[LP_LEVEL_DRAM];
    uint32_t missed_count, claim_count;
    bool spared_mshrs; /* A walker or a prefetch queue holds it. */
    bool merged;       /* It waited for a line that was on its way to `from`. */
    lp_dram_visit dram;
} lp_transfer;

typedef struct {
    double from, until;
} lp_busy_span;
typedef LP_ARRAY(lp_busy_span) lp_channel_spans; /* In order, and apart. */

typedef struct {
    uint64_t *mshr_free, *prefetch_free; /* By entry: the cycle from which it is free. */
    uint32_t admitted;                   /* The prefetches of the access in hand. */
    lp_channel_spans way_up;
    const lp_cache_level *level;
    lp_map arrivals; /* By line, for those on their way, and some that have come. */
    uint64_t last_arrival;
    size_t sweep_at; /* The size of `arrivals` at which those that have come are dropped. */
} lp_cache_timing;

typedef struct {
    uint64_t row, opens, busy_until;
} lp_activation;

typedef struct {
    LP_ARRAY(lp_activation)
    activations;       /* In order: the row that is open, and those that will be. */
    uint64_t last_row; /* To be asked for, plus one. */
    uint64_t last_visit;
    lp_channel_spans reads;
} lp_dram_bank;

typedef struct {
    lp_dram timings;
    lp_dram_bank *banks;
    lp_channel_spans *channels;
    lp_dram_visit *last_scheduled; /* By channel. */
} lp_dram_state;

typedef struct {
    const lp_model *model;
    lp_hierarchy *tags;
    lp_cache_timing caches[LP_CACHE_COUNT];
    lp_dram_state dram;
    uint64_t *walker_free;
    lp_sim_counters *counters;
    LP_ARRAY(lp_transfer) transfers; /* Those that the last access set off. */
} lp_memory_system;

/* An access, and what decides its time. */
typedef struct {
    lp_access access;
    const lp_weights *weights;
    uint32_t execution; /* Of its static instruction, for lp_shrink(). */
    uint64_t cycle;
} lp_demand;

typedef struct {
    lp_level level;
    uint64_t translated;
    uint64_t arrival; /* Of its line; 0 if that was there. */
} lp_reply;

/* Its arguments must outlive it. */
void lp_memory_system_init(lp_memory_system *memory, const lp_model *model, lp_hierarchy *tags,
                           lp_sim_counters *counters);
void lp_memory_system_free(lp_memory_system *memory);
lp_reply lp_memory_system_access(lp_memory_system *memory, const lp_demand *demand);
/* The first cycle from `cycle` on in which a load would hit L1D or find one of its MSHRs free. */
uint64_t lp_memory_system_accepts(const lp_memory_system *memory, uint64_t address, uint64_t cycle);

/* channel.c: returns the cycle in which a line crosses: the first in which it is ready and finds
 * the channel idle. */
uint64_t lp_take_channel(lp_channel_spans *spans, double line_cycles, uint64_t now, double ready);

/* dram.c */
void lp_dram_state_init(lp_dram_state *dram, const lp_dram *timings);
void lp_dram_state_free(lp_dram_state *dram);
/* Fills the transfer's visit and arrival, for a request that reaches DRAM at `cycle`. */
void lp_dram_serve(lp_memory_system *memory, const lp_demand *demand, uint64_t cycle,
                   lp_transfer *transfer);

static inline uint32_t lp_demand_latency(const lp_demand *demand, lp_edge_kind kind,
                                         uint32_t cycles)
{
    return lp_weigh_wait(demand->weights, kind, cycles, demand->execution);
}
#endif
