/* model/paging.h: how large an address's page is, and where in physical memory it lies. */
#ifndef LP_MODEL_PAGING_H
#define LP_MODEL_PAGING_H
#include "base/hash.h"
#include "mfir/schema/source.h"
#include "scenarios/machine.h"

enum { LP_SMALL_PAGE_BITS = 12, LP_HUGE_PAGE_BITS = 21 };

/* It has no padding, and can be compared with memcmp(). */
typedef struct {
    uint32_t page_bits;
    uint32_t host_page_bits; /* 0 outside a virtual machine. */
    uint64_t placement;      /* The allocator's seed plus one; 0 where physical is virtual. */
    const lp_address_ranges *advised; /* NULL if no advice is taken. */
} lp_paging;

/* `facts` may be NULL. */
static inline lp_paging lp_paging_of(const lp_machine *machine, const lp_source_facts *facts)
{
    return (lp_paging){
        (uint32_t)__builtin_ctzll(machine->tlb_page),
        machine->tlb_host_page ? (uint32_t)__builtin_ctzll(machine->tlb_host_page) : 0,
        machine->tlb_placement == LP_PLACE_AT_RANDOM ? machine->model_seed + UINT64_C(1) : 0,
        machine->tlb_madvise && facts ? &facts->huge_pages : NULL};
}

/* Of the page that the program's own tables give an address. A huge page needs all of its 2 MiB. */
static inline unsigned lp_guest_page_bits(const lp_paging *paging, uint64_t address)
{
    uint64_t begin = address >> LP_HUGE_PAGE_BITS << LP_HUGE_PAGE_BITS,
             end = begin + (1 << LP_HUGE_PAGE_BITS);
    for (size_t i = 0; paging->advised && i < paging->advised->count; i++)
        if (paging->advised->items[i].begin <= begin && end <= paging->advised->items[i].end)
            return LP_MAX(paging->page_bits, (uint32_t)LP_HUGE_PAGE_BITS);
    return paging->page_bits;
}

/* Of what a TLB entry covers, which is also contiguous in physical memory. */
static inline unsigned lp_page_bits(const lp_paging *paging, uint64_t address)
{
    unsigned bits = lp_guest_page_bits(paging, address);
    return paging->host_page_bits ? LP_MIN(bits, paging->host_page_bits) : bits;
}

/* A frame is a hash of its page, so it does not depend on the order in which pages are touched. */
static inline uint64_t lp_physical_line(const lp_paging *paging, uint64_t line)
{
    enum { PHYSICAL_LINE_BITS = 40 };
    if (!paging->placement) return line;
    uint64_t within =
        (UINT64_C(1) << lp_page_bits(paging, line * LP_LINE_BYTES)) / LP_LINE_BYTES - 1;
    uint64_t frame =
        lp_mix((line | within) + lp_spread(paging->placement)) >> (64 - PHYSICAL_LINE_BITS);
    return (frame & ~within) | (line & within);
}
#endif
