/* graph/memory.h: when a line arrives, in one lane: MSHRs, lines on their way, DRAM banks and
 * channels. Which level holds a line comes from the cost replay. Times are absolute cycles. */
#ifndef LP_GRAPH_MEMORY_H
#define LP_GRAPH_MEMORY_H
#include "graph/fills.h"
#include "graph/graph.h"
#include "graph/occupancy.h"

typedef struct {
    lp_occupancy openings;
    uint64_t open_row; /* Plus one; 0 when closed. */
} lp_booked_bank;

typedef struct {
    const lp_model *model;
    lp_lane_result *result;
    lp_fills fills;
    lp_occupancy mshrs[LP_CACHE_COUNT]; /* A capacity of 0 can never run out. */
    lp_set_ages ages[LP_LLC];
    uint32_t pages_come[LP_L2]; /* Into the ITLB and the DTLB. */
    uint64_t line_ticks;
    lp_booked_bank *banks;
    lp_occupancy *channels;
} lp_lane_memory;

typedef struct {
    const lp_weights *weights;
    uint64_t line;
    uint64_t time;
    uint64_t horizon;       /* No later request is for an earlier time. */
    uint64_t squashed;      /* For a wrong-path load, or else 0. */
    uint32_t ordinal;       /* For lp_shrink. */
    uint32_t lookup_cycles; /* Of the first level, as a part of a miss. */
    uint32_t hit_cycles;    /* Of this access when it hits: 0 for a fetch, 1 for a store. */
    uint8_t cost;           /* lp_access_cost */
    uint8_t cache;          /* LP_L1I or LP_L1D */
    bool wrong_path;
} lp_line_request;

typedef struct {
    uint64_t done;
    uint32_t tlb_cycles, mshr_cycles, queue_cycles; /* Parts of the time taken. */
    uint8_t level;                                  /* That the rest is due to. */
    bool hastened; /* An older access had missed on the line, at a later time. */
} lp_arrival;

void lp_lane_memory_init(lp_lane_memory *memory, const lp_model *model, lp_lane_result *result,
                         lp_fills fills);
void lp_lane_memory_free(lp_lane_memory *memory);

lp_arrival lp_lane_memory_access(lp_lane_memory *memory, const lp_line_request *access);
/* Starts a prefetch or write-back that `cause` set off. Returns when it ends. */
uint64_t lp_lane_memory_transfer(lp_lane_memory *memory, const lp_line_request *cause,
                                 const lp_traffic *traffic);
#endif
