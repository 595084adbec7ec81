#include "sim/guest/pages.h"
#include <string.h>

enum { GROUP_PAGES = 64 };
enum { FAULT_AROUND_BYTES = 64 << 10 }; /* Linux maps this much of a file that is read. */
#define GROUP_BYTES (GROUP_PAGES * LP_PAGE_BYTES)
/* A larger mapping only reserves addresses. */
#define LARGEST_USED_BYTES (UINT64_C(64) << 30)

void lp_pages_free(lp_pages *pages)
{
    lp_map_free(&pages->present);
    free(pages->huge.items);
}

/* The bits of a group's pages that lie in the range. */
static uint64_t bits_within(uint64_t group, lp_address_range range)
{
    uint64_t base = group * GROUP_BYTES;
    uint64_t begin = LP_MAX(base, range.begin), end = LP_MIN(base + GROUP_BYTES, range.end);
    if (begin >= end) return 0;
    return UINT64_MAX >> (GROUP_PAGES - (end - begin) / LP_PAGE_BYTES)
                             << (begin - base) / LP_PAGE_BYTES;
}

static void make_present(lp_pages *pages, lp_address_range range)
{
    for (uint64_t group = range.begin / GROUP_BYTES; group * GROUP_BYTES < range.end; group++)
        *lp_map_at(&pages->present, group) |= bits_within(group, range);
}

static bool is_present(const lp_pages *pages, uint64_t address)
{
    const uint64_t *bits = lp_map_find(&pages->present, address / GROUP_BYTES);
    return bits && *bits >> address / LP_PAGE_BYTES % GROUP_PAGES & 1;
}

static lp_address_range aligned_around(uint64_t address, uint64_t bytes)
{
    return (lp_address_range){address & -bytes, (address & -bytes) + bytes};
}

static bool is_huge(const lp_pages *pages, uint64_t address)
{
    uint64_t begin = address & -LP_GUEST_HUGE_PAGE_BYTES;
    for (size_t i = pages->huge.count; i-- > pages->stale_huge;)
        if (lp_range_holds(pages->huge.items[i], begin, LP_GUEST_HUGE_PAGE_BYTES)) return true;
    return false;
}

uint64_t lp_pages_touch(lp_pages *pages, const lp_memory *memory, uint64_t address, bool writes)
{
    uint64_t cleared = 0;
    if (!is_present(pages, address)) {
        const lp_area *area = lp_memory_area(memory, address);
        if (!area) return 0;
        cleared = !area->path && is_huge(pages, address) ? LP_GUEST_HUGE_PAGE_BYTES : LP_PAGE_BYTES;
        lp_address_range given =
            aligned_around(address, area->path && !writes ? FAULT_AROUND_BYTES : cleared);
        make_present(pages, (lp_address_range){LP_MAX(given.begin, area->start),
                                               LP_MIN(given.end, area->end)});
    }
    pages->recent[address / LP_PAGE_BYTES % LP_RECENT_PAGES] = address / LP_PAGE_BYTES;
    return cleared;
}

static void note_loss(lp_pages *pages)
{
    pages->losses++;
    memset(pages->recent, 0, sizeof pages->recent);
}

void lp_pages_forget(lp_pages *pages, lp_address_range range)
{
    lp_map *present = &pages->present;
    uint64_t first = range.begin / GROUP_BYTES, groups = range.end / GROUP_BYTES - first + 1;
    bool is_vast = groups > present->capacity, has_lost = false;
    for (size_t i = 0; i < (is_vast ? present->capacity : groups); i++) {
        uint64_t group = is_vast ? present->entries[i].key : first + i;
        const uint64_t *bits = lp_map_find(present, group);
        if (!bits || !(*bits & bits_within(group, range))) continue;
        *(uint64_t *)bits &= ~bits_within(group, range);
        has_lost = true;
    }
    if (has_lost) note_loss(pages);
}

void lp_pages_forget_all(lp_pages *pages)
{
    lp_map_free(&pages->present);
    pages->stale_huge = pages->huge.count;
    note_loss(pages);
}

void lp_pages_move(lp_pages *pages, lp_address_range from, uint64_t to)
{
    uint64_t bytes = LP_MIN(from.end - from.begin, LARGEST_USED_BYTES);
    for (uint64_t offset = 0; offset < bytes; offset += LP_PAGE_BYTES)
        if (is_present(pages, from.begin + offset))
            make_present(pages, aligned_around(to + offset, LP_PAGE_BYTES));
}

void lp_pages_assume(lp_pages *pages, const lp_memory *memory)
{
    if (pages->assumed_version == memory->version) return;
    pages->assumed_version = memory->version;
    for (size_t i = 0; i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (area->protection && area->end - area->start <= LARGEST_USED_BYTES)
            make_present(pages, (lp_address_range){area->start, area->end});
    }
}

void lp_pages_want_huge(lp_pages *pages, lp_address_range range)
{
    for (size_t i = pages->stale_huge; i < pages->huge.count; i++)
        if (lp_range_holds(pages->huge.items[i], range.begin, range.end - range.begin)) return;
    if (range.begin < range.end) LP_PUSH(pages->huge, range);
}
