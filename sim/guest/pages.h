/* sim/guest/pages.h: which of a guest's pages Linux would have given memory to by now. The first
 * touch of any other is a page fault. Empty when zeroed. */
#ifndef LP_SIM_GUEST_PAGES_H
#define LP_SIM_GUEST_PAGES_H
#include "sim/guest/memory.h"

#define LP_GUEST_HUGE_PAGE_BYTES (UINT64_C(2) << 20)

enum { LP_RECENT_PAGES = 512 };

typedef struct {
    uint64_t recent[LP_RECENT_PAGES]; /* Numbers of pages that cannot fault. */
    lp_map present;                   /* A bit for each page, in groups of 64. */
    lp_map copied_on_write;           /* The same, for those that a fork has shared. */
    uint64_t losses;                  /* Grows whenever a page may fault again. */
    uint64_t assumed_version;         /* Of the memory, at the last lp_pages_assume(). */
    /* That the program has asked for huge pages for, in that order. It only grows. */
    lp_address_ranges huge;
    size_t stale_huge; /* So many of them were an earlier program's. */
} lp_pages;

void lp_pages_free(lp_pages *pages);

static inline bool lp_page_is_recent(const lp_pages *pages, uint64_t address)
{
    return pages->recent[address / LP_PAGE_BYTES % LP_RECENT_PAGES] == address / LP_PAGE_BYTES;
}

typedef struct {
    bool faults;
    uint64_t bytes; /* That the fault copies, or clears if they are more than a page. */
} lp_page_touch;

lp_page_touch lp_pages_touch(lp_pages *pages, const lp_memory *memory, uint64_t address,
                             bool writes);
/* At a fork, in either process: the next write to each private page has to copy it. */
void lp_pages_share(lp_pages *pages, const lp_memory *memory);

void lp_pages_forget(lp_pages *pages, lp_address_range range);
void lp_pages_forget_all(lp_pages *pages);
void lp_pages_move(lp_pages *pages, lp_address_range from, uint64_t to);
/* After code has run unwatched: all that is mapped is taken to be present. */
void lp_pages_assume(lp_pages *pages, const lp_memory *memory);
void lp_pages_want_huge(lp_pages *pages, lp_address_range range);
#endif
