#include "costs/tlb.h"
#include "base/map.h"
#include "costs/lru_table.h"

enum { TABLE_BITS = 9, ADDRESS_BITS = 48, TABLE_LEVELS = 4, ENTRY_BYTES = 8 };

typedef struct {
    bool always_hits;
    uint64_t misses;
    lp_requests missed; /* Scratch for lp_tlb_translate_all(). */
    lp_lru_table pages;
} first_level;

struct lp_tlb {
    lp_tlb_config config;
    uint64_t page_walks;
    first_level itlb, dtlb;
    lp_lru_table stlb;
    lp_map walked_pages;
    /* For the program's tables and the host's, by how many levels above the last an entry is. */
    lp_lru_table walk_caches[2][TABLE_LEVELS - 1];
};

lp_tlb_config lp_tlb_config_of(const lp_machine *machine, const lp_source_facts *facts)
{
    lp_tlb_config config = {.paging = lp_paging_of(machine, facts),
                            .itlb = machine->l1i_model == LP_MODEL_TAGS ? machine->tlb_itlb : 0,
                            .dtlb = machine->l1d_model == LP_MODEL_TAGS ? machine->tlb_dtlb : 0,
                            .stlb = machine->tlb_stlb,
                            .walk_cache = machine->tlb_walkers ? machine->tlb_walk_cache : 0,
                            .marks_first_walks = machine->tlb_walkers && machine->tlb_first_walk};
    config.paging.placement = 0;
    return config;
}

lp_tlb *lp_tlb_new(const lp_tlb_config *config)
{
    lp_tlb *tlb = LP_NEW(lp_tlb);
    tlb->config = *config;
    tlb->itlb.always_hits = config->itlb == 0;
    tlb->dtlb.always_hits = config->dtlb == 0;
    lp_lru_table_init(&tlb->itlb.pages, config->itlb);
    lp_lru_table_init(&tlb->dtlb.pages, config->dtlb);
    lp_lru_table_init(&tlb->stlb, config->stlb);
    for (unsigned i = 0; config->walk_cache && i < 2 * (TABLE_LEVELS - 1); i++)
        lp_lru_table_init(&tlb->walk_caches[i % 2][i / 2], config->walk_cache);
    return tlb;
}

void lp_tlb_free(lp_tlb *tlb)
{
    if (!tlb) return;
    lp_lru_table_free(&tlb->itlb.pages);
    lp_lru_table_free(&tlb->dtlb.pages);
    lp_lru_table_free(&tlb->stlb);
    lp_map_free(&tlb->walked_pages);
    for (unsigned i = 0; i < 2 * (TABLE_LEVELS - 1); i++)
        lp_lru_table_free(&tlb->walk_caches[i % 2][i / 2]);
    free(tlb->itlb.missed.items);
    free(tlb->dtlb.missed.items);
    free(tlb);
}

static inline bool is_probe(const lp_request *request)
{
    return request->kind >= LP_REQUEST_DISPLACE;
}

static inline bool holds(lp_lru_table *table, const lp_request *request, uint64_t key)
{
    return is_probe(request) ? lp_lru_table_find(table, key) != LP_NO_SLOT
                             : lp_lru_table_use(table, key);
}

/* Pages of two sizes share a table, so the size is part of the key. */
static inline uint64_t page_of(const lp_tlb *tlb, const lp_request *request)
{
    uint64_t bits = lp_page_bits(&tlb->config.paging, request->address);
    return request->address >> bits | bits << (64 - LP_SMALL_PAGE_BITS);
}

/* Where the entry for the 2^bits bytes around an address is. Each level is one long array, above
 * any program's addresses. A host's table is as dense as if the guest's frames were contiguous. */
static uint64_t entry_address(uint64_t address, unsigned bits, bool of_host)
{
    uint64_t index = address % (UINT64_C(1) << ADDRESS_BITS) >> bits;
    return UINT64_C(0xf) << 60 | (uint64_t)(2 * bits + of_host) << ADDRESS_BITS |
           index * ENTRY_BYTES;
}

/* Reads the entries that the walk caches lack, from the top down. What a guest's entry points to
 * has to be found in the host's table in turn. */
static void walk(lp_tlb *tlb, const lp_request *cause, uint64_t address, bool of_host,
                 lp_requests *reads)
{
    const lp_paging *paging = &tlb->config.paging;
    unsigned leaf = of_host ? paging->host_page_bits : lp_guest_page_bits(paging, address),
             bits = leaf;
    for (; bits + TABLE_BITS < ADDRESS_BITS; bits += TABLE_BITS)
        if (holds(&tlb->walk_caches[of_host][(bits - LP_SMALL_PAGE_BITS) / TABLE_BITS], cause,
                  address >> (bits + TABLE_BITS)))
            break;
    for (; bits >= leaf; bits -= TABLE_BITS) {
        lp_request read = *cause;
        read.address = entry_address(address, bits, of_host);
        read.kind = is_probe(cause) ? LP_REQUEST_PROBE : LP_REQUEST_FILL;
        read.level = LP_LEVEL_L2;
        read.walks = true;
        LP_PUSH(*reads, read);
        if (paging->host_page_bits && !of_host)
            walk(tlb, cause,
                 bits == leaf ? address : entry_address(address, bits - TABLE_BITS, false), true,
                 reads);
    }
}

static unsigned serve_miss(lp_tlb *tlb, const lp_request *request, lp_requests *reads)
{
    bool walks = !tlb->config.stlb || !holds(&tlb->stlb, request, page_of(tlb, request));
    if (request->kind <= LP_REQUEST_WRITE) {
        (request->is_fetch ? &tlb->itlb : &tlb->dtlb)->misses++;
        tlb->page_walks += walks;
    }
    if (walks && tlb->config.walk_cache) walk(tlb, request, request->address, false, reads);
    if (walks && tlb->config.marks_first_walks && !is_probe(request))
        reads->items[reads->count - 1].is_first_walk =
            !(*lp_map_at(&tlb->walked_pages, page_of(tlb, request)))++;
    return LP_COST_TLB_MISS | (walks ? LP_COST_PAGE_WALK : 0);
}

unsigned lp_tlb_translate(lp_tlb *tlb, const lp_request *request, lp_requests *reads)
{
    first_level *first = request->is_fetch ? &tlb->itlb : &tlb->dtlb;
    if (first->always_hits || holds(&first->pages, request, page_of(tlb, request))) return 0;
    return serve_miss(tlb, request, reads);
}

static void collect_misses(const lp_tlb *tlb, first_level *first, const lp_requests *requests)
{
    first->missed.count = 0;
    if (first->always_hits) return;
    uint64_t newest = UINT64_MAX; /* Using this page again changes nothing. */
    for (size_t i = 0; i < requests->count; i++) {
        const lp_request *request = &requests->items[i];
        if (request->address >> LP_SMALL_PAGE_BITS == newest) continue;
        if (!holds(&first->pages, request, page_of(tlb, request))) LP_PUSH(first->missed, *request);
        newest = is_probe(request) ? newest : request->address >> LP_SMALL_PAGE_BITS;
    }
}

void lp_tlb_translate_all(lp_tlb *tlb, const lp_requests *fetches, const lp_requests *accesses,
                          uint8_t *fetch_costs, uint8_t *access_costs, lp_requests *reads)
{
    collect_misses(tlb, &tlb->itlb, fetches);
    collect_misses(tlb, &tlb->dtlb, accesses);
    lp_request_merge merge = {.first = &tlb->itlb.missed, .second = &tlb->dtlb.missed};
    for (const lp_request *request; (request = lp_request_merge_next(&merge));)
        (request->is_fetch ? fetch_costs : access_costs)[request->cause] =
            (uint8_t)serve_miss(tlb, request, reads);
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
