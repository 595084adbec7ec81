/* graph/memory.h: when a line arrives, in one lane: MSHRs, lines on their way, DRAM banks and
 * channels. Which level holds a line comes from the cost replay. Times are absolute cycles. */
#ifndef LP_GRAPH_MEMORY_H
#define LP_GRAPH_MEMORY_H
#include "graph/doubt.h"
#include "graph/dram.h"
#include "graph/fills.h"
#include "graph/graph.h"

typedef struct {
    const lp_model *model;
    lp_lane_result *result;
    lp_fills fills;
    lp_occupancy mshrs[LP_CACHE_COUNT]; /* A capacity of 0 can never run out. */
    lp_occupancy prefetches[LP_CACHE_COUNT], ways_up[LP_CACHE_COUNT], walkers;
    lp_paging paging;
    lp_set_ages ages[LP_LLC];
    uint32_t pages_come[LP_L2]; /* Into the ITLB and the DTLB. */
    lp_booked_dram dram;
    lp_doubts doubts;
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
    const lp_traffic *traffic; /* All that it sets off. */
    size_t traffic_count;
} lp_line_request;

typedef struct {
    uint64_t done;
    /* Parts of the time taken, in the order of their rows. */
    uint32_t tlb_cycles, mshr_cycles, queue_cycles, bandwidth_cycles;
    uint8_t level; /* That the rest is due to. */
    bool walked;   /* It waited for a walker, and so for no MSHR. */
    bool hastened; /* An older access had missed on the line, at a later time. */
} lp_arrival;

void lp_lane_memory_init(lp_lane_memory *memory, const lp_model *model, lp_lane_result *result,
                         lp_fills fills);
void lp_lane_memory_free(lp_lane_memory *memory);

lp_arrival lp_lane_memory_access(lp_lane_memory *memory, const lp_line_request *access);
/* The first cycle from `cycle` on in which L1D has a free MSHR. */
uint64_t lp_lane_memory_accepts(const lp_lane_memory *memory, uint64_t cycle);
/* Starts a prefetch or write-back that `cause` set off. Returns when it ends. */
uint64_t lp_lane_memory_transfer(lp_lane_memory *memory, const lp_line_request *cause,
                                 const lp_arrival *demand, const lp_traffic *traffic);

/* For translation.c: when DRAM has served a line. Its waits are added to *queue_cycles. */
uint64_t lp_visit_dram(lp_lane_memory *memory, const lp_line_request *access, uint64_t line,
                       uint64_t time, uint32_t *queue_cycles);
/* translation.c: fills `tlb_cycles` and `walked`, for what the replay calls a TLB miss. */
void lp_translate(lp_lane_memory *memory, const lp_line_request *access, lp_arrival *arrival);
#endif
