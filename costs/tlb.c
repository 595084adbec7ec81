#include "costs/tlb.h"
#include "costs/lru_table.h"

typedef struct {
    bool always_hits;
    uint64_t misses;
    lp_requests missed; /* Scratch for lp_tlb_translate_all(). */
    lp_lru_table pages;
} first_level;

struct lp_tlb {
    unsigned page_bits;
    bool has_second_level;
    uint64_t page_walks;
    first_level itlb, dtlb;
    lp_lru_table stlb;
};

lp_tlb_config lp_tlb_config_of(const lp_machine *machine)
{
    return (lp_tlb_config){.page_bits = lp_floor_log2(machine->tlb_page),
                           .itlb = machine->l1i_model == LP_MODEL_TAGS ? machine->tlb_itlb : 0,
                           .dtlb = machine->l1d_model == LP_MODEL_TAGS ? machine->tlb_dtlb : 0,
                           .stlb = machine->tlb_stlb};
}

lp_tlb *lp_tlb_new(const lp_tlb_config *config)
{
    lp_tlb *tlb = LP_NEW(lp_tlb);
    tlb->page_bits = config->page_bits;
    tlb->has_second_level = config->stlb != 0;
    tlb->itlb.always_hits = config->itlb == 0;
    tlb->dtlb.always_hits = config->dtlb == 0;
    lp_lru_table_init(&tlb->itlb.pages, config->itlb);
    lp_lru_table_init(&tlb->dtlb.pages, config->dtlb);
    lp_lru_table_init(&tlb->stlb, config->stlb);
    return tlb;
}

void lp_tlb_free(lp_tlb *tlb)
{
    if (!tlb) return;
    lp_lru_table_free(&tlb->itlb.pages);
    lp_lru_table_free(&tlb->dtlb.pages);
    lp_lru_table_free(&tlb->stlb);
    free(tlb->itlb.missed.items);
    free(tlb->dtlb.missed.items);
    free(tlb);
}

__attribute__((always_inline)) static inline bool
holds(lp_lru_table *table, const lp_request *request, unsigned page_bits)
{
    uint64_t page = request->address >> page_bits;
    size_t slot = lp_lru_table_find(table, page);
    if (request->kind >= LP_REQUEST_DISPLACE) return slot != LP_NO_SLOT;
    if (slot == LP_NO_SLOT)
        lp_lru_table_insert(table, page);
    else
        lp_lru_table_touch(table, slot);
    return slot != LP_NO_SLOT;
}

static unsigned serve_miss(lp_tlb *tlb, const lp_request *request)
{
    bool walks = !tlb->has_second_level || !holds(&tlb->stlb, request, tlb->page_bits);
    if (request->kind <= LP_REQUEST_WRITE) {
        (request->is_fetch ? &tlb->itlb : &tlb->dtlb)->misses++;
        tlb->page_walks += walks;
    }
    return LP_COST_TLB_MISS | (walks ? LP_COST_PAGE_WALK : 0);
}

unsigned lp_tlb_translate(lp_tlb *tlb, const lp_request *request)
{
    first_level *first = request->is_fetch ? &tlb->itlb : &tlb->dtlb;
    if (first->always_hits || holds(&first->pages, request, tlb->page_bits)) return 0;
    return serve_miss(tlb, request);
}

static void collect_misses(first_level *first, const lp_requests *requests, unsigned page_bits)
{
    first->missed.count = 0;
    if (first->always_hits) return;
    uint64_t newest = UINT64_MAX; /* Using this page again changes nothing. */
    for (size_t i = 0; i < requests->count; i++) {
        const lp_request *request = &requests->items[i];
        uint64_t page = request->address >> page_bits;
        if (page == newest) continue;
        if (!holds(&first->pages, request, page_bits)) LP_PUSH(first->missed, *request);
        newest = request->kind >= LP_REQUEST_DISPLACE ? newest : page;
    }
}

void lp_tlb_translate_all(lp_tlb *tlb, const lp_requests *fetches, const lp_requests *accesses,
                          uint8_t *fetch_costs, uint8_t *access_costs)
{
    collect_misses(&tlb->itlb, fetches, tlb->page_bits);
    collect_misses(&tlb->dtlb, accesses, tlb->page_bits);
    lp_request_merge merge = {.fetches = &tlb->itlb.missed, .accesses = &tlb->dtlb.missed};
    for (const lp_request *request; (request = lp_request_merge_next(&merge));)
        (request->is_fetch ? fetch_costs : access_costs)[request->cause] =
            (uint8_t)serve_miss(tlb, request);
}

void lp_tlb_counts(const lp_tlb *tlb, lp_cost_counts *counts)
{
    counts->itlb_misses = tlb->itlb.misses;
    counts->dtlb_misses = tlb->dtlb.misses;
    counts->page_walks = tlb->page_walks;
}

void lp_tlb_reset_counts(lp_tlb *tlb)
{
    tlb->itlb.misses = tlb->dtlb.misses = tlb->page_walks = 0;
}
