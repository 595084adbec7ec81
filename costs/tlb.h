/* costs/tlb.h: the instruction and data TLBs, and the second-level TLB that they share.
 * One thread uses them at a time. */
#ifndef LP_COSTS_TLB_H
#define LP_COSTS_TLB_H
#include "costs/request.h"

/* A first level of 0 entries always hits: a statistical or recorded L1 stands for its TLB too. */
typedef struct {
    lp_paging paging;
    uint32_t itlb, dtlb, stlb;
    uint32_t walk_cache; /* 0 where walks read nothing. */
    uint32_t marks_first_walks;
} lp_tlb_config;

typedef struct lp_tlb lp_tlb;

lp_tlb_config lp_tlb_config_of(const lp_machine *machine, const lp_source_facts *facts);
lp_tlb *lp_tlb_new(const lp_tlb_config *config);
void lp_tlb_free(lp_tlb *tlb); /* Accepts NULL. */

/* Returns 0 on a hit, and otherwise LP_COST_TLB_MISS, with LP_COST_PAGE_WALK when the second level
 * misses too. Appends what the walk reads to `reads`, in order. A probe changes nothing. */
unsigned lp_tlb_translate(lp_tlb *tlb, const lp_request *request, lp_requests *reads);

/* Translates the two lists in program order, and stores each miss at its request's `cause`. */
void lp_tlb_translate_all(lp_tlb *tlb, const lp_requests *fetches, const lp_requests *accesses,
                          uint8_t *fetch_costs, uint8_t *access_costs, lp_requests *reads);

/* Fills the three TLB counts. */
void lp_tlb_counts(const lp_tlb *tlb, lp_cost_counts *counts);
void lp_tlb_reset_counts(lp_tlb *tlb);
#endif
