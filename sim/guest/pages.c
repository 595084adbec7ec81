#include "sim/guest/pages.h"
#include <string.h>
#include <sys/mman.h>

enum { GROUP_PAGES = 64 };
enum { FAULT_AROUND_BYTES = 64 << 10 }; /* Linux maps this much of a file that is read. */
#define GROUP_BYTES (GROUP_PAGES * LP_PAGE_BYTES)
/* A larger mapping only reserves addresses. */
#define LARGEST_USED_BYTES (UINT64_C(64) << 30)

void lp_pages_free(lp_pages *pages)
{
    lp_map_free(&pages->present);
    lp_map_free(&pages->copied_on_write);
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

static void add_range(lp_map *set, lp_address_range range)
{
    for (uint64_t group = range.begin / GROUP_BYTES; group * GROUP_BYTES < range.end; group++)
        *lp_map_at(set, group) |= bits_within(group, range);
}

/* Returns whether it had any of them. */
static bool remove_range(lp_map *set, lp_address_range range)
{
    uint64_t first = range.begin / GROUP_BYTES, groups = range.end / GROUP_BYTES - first + 1;
    bool is_vast = groups > set->capacity, has_lost = false;
    for (size_t i = 0; i < (is_vast ? set->capacity : groups); i++) {
        uint64_t group = is_vast ? set->entries[i].key : first + i;
        uint64_t *bits = lp_map_find(set, group);
        if (!bits || !(*bits & bits_within(group, range))) continue;
        *bits &= ~bits_within(group, range);
        has_lost = true;
    }
    return has_lost;
}

static bool has_page(const lp_map *set, uint64_t address)
{
    const uint64_t *bits = lp_map_find(set, address / GROUP_BYTES);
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

lp_page_touch lp_pages_touch(lp_pages *pages, const lp_memory *memory, uint64_t address,
                             bool writes)
{
    lp_page_touch touch = {0};
    if (!has_page(&pages->present, address)) {
        const lp_area *area = lp_memory_area(memory, address);
        if (!area) return touch;
        touch = (lp_page_touch){
            true, !area->path && is_huge(pages, address) ? LP_GUEST_HUGE_PAGE_BYTES : 0};
        lp_address_range given =
            aligned_around(address, area->path && !writes ? FAULT_AROUND_BYTES
                                                          : LP_MAX(touch.bytes, LP_PAGE_BYTES));
        add_range(&pages->present, (lp_address_range){LP_MAX(given.begin, area->start),
                                                      LP_MIN(given.end, area->end)});
    } else if (has_page(&pages->copied_on_write, address)) {
        if (!writes) return touch;
        remove_range(&pages->copied_on_write, aligned_around(address, LP_PAGE_BYTES));
        touch = (lp_page_touch){true, LP_PAGE_BYTES};
    }
    pages->recent[address / LP_PAGE_BYTES % LP_RECENT_PAGES] = address / LP_PAGE_BYTES;
    return touch;
}

static void note_loss(lp_pages *pages)
{
    pages->losses++;
    memset(pages->recent, 0, sizeof pages->recent);
}

void lp_pages_share(lp_pages *pages, const lp_memory *memory)
{
    lp_map *shared = &pages->copied_on_write;
    for (size_t i = 0; i < pages->present.capacity; i++) {
        const lp_map_entry *entry = &pages->present.entries[i];
        if (entry->used) *lp_map_at(shared, entry->key) = entry->value;
    }
    for (size_t i = 0; i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (area->shared || !(area->protection & PROT_WRITE))
            remove_range(shared, (lp_address_range){area->start, area->end});
    }
    note_loss(pages);
}

void lp_pages_forget(lp_pages *pages, lp_address_range range)
{
    remove_range(&pages->copied_on_write, range);
    if (remove_range(&pages->present, range)) note_loss(pages);
}

void lp_pages_forget_all(lp_pages *pages)
{
    lp_map_free(&pages->present);
    lp_map_free(&pages->copied_on_write);
    pages->stale_huge = pages->huge.count;
    note_loss(pages);
}

void lp_pages_move(lp_pages *pages, lp_address_range from, uint64_t to)
{
    uint64_t bytes = LP_MIN(from.end - from.begin, LARGEST_USED_BYTES);
    for (uint64_t offset = 0; offset < bytes; offset += LP_PAGE_BYTES) {
        const lp_address_range page = aligned_around(to + offset, LP_PAGE_BYTES);
        if (has_page(&pages->present, from.begin + offset)) add_range(&pages->present, page);
        if (has_page(&pages->copied_on_write, from.begin + offset))
            add_range(&pages->copied_on_write, page);
    }
}

void lp_pages_assume(lp_pages *pages, const lp_memory *memory)
{
    lp_map_free(&pages->copied_on_write);
    if (pages->assumed_version == memory->version) return;
    pages->assumed_version = memory->version;
    for (size_t i = 0; i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (area->protection && area->end - area->start <= LARGEST_USED_BYTES)
            add_range(&pages->present, (lp_address_range){area->start, area->end});
    }
}

void lp_pages_want_huge(lp_pages *pages, lp_address_range range)
{
    for (size_t i = pages->stale_huge; i < pages->huge.count; i++)
        if (lp_range_holds(pages->huge.items[i], range.begin, range.end - range.begin)) return;
    if (range.begin < range.end) LP_PUSH(pages->huge, range);
}
