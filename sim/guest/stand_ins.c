#include "sim/guest/stand_ins.h"
#include "sim/guest/backing.h"
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FILE_BITS = 44 }; /* Each file has 16 TiB of the sparse one. */

void lp_stand_ins_free(lp_stand_ins *stand_ins)
{
    lp_map_free(&stand_ins->copied);
    if (stand_ins->views) close(stand_ins->views);
}

bool lp_stand_ins_copy(const lp_stand_ins *stand_ins, const lp_area *area)
{
    return lp_map_find(&stand_ins->copied, area->file);
}

bool lp_stand_ins_is_view(const lp_stand_ins *stand_ins, const lp_area *area)
{
    return area->shared && lp_stand_ins_copy(stand_ins, area);
}

static lp_address_range place_of(const lp_area *view, lp_address_range part)
{
    uint64_t start = ((uint64_t)view->file << FILE_BITS) + view->offset + part.begin - view->start;
    return (lp_address_range){start, start + part.end - part.begin};
}

int lp_stand_ins_map(lp_stand_ins *stand_ins, lp_memory *memory, const lp_area *area)
{
    if (!lp_stand_ins_is_view(stand_ins, area))
        return lp_memory_map(memory, area, MAP_PRIVATE | MAP_NORESERVE, -1, 0);
    if (!stand_ins->views) {
        int views = memfd_create("mapped files", MFD_CLOEXEC);
        if (views < 0) return -errno;
        stand_ins->views = views;
        if (ftruncate(views, INT64_MAX) != 0) return -errno;
    }
    lp_address_range place = place_of(area, (lp_address_range){area->start, area->end});
    lp_backing_zero(stand_ins->views, place.begin, place.end);
    return lp_memory_map(memory, area, MAP_SHARED, stand_ins->views, place.begin);
}

void lp_stand_ins_clear(const lp_stand_ins *stand_ins, lp_memory *memory, lp_address_range part)
{
    static const uint8_t zeros[LP_PAGE_BYTES];
    const lp_area *area = lp_memory_area(memory, part.begin);
    if (lp_stand_ins_is_view(stand_ins, area)) {
        lp_address_range place = place_of(area, part);
        lp_backing_zero(stand_ins->views, place.begin, place.end);
        return;
    }
    for (uint64_t at = part.begin; at < part.end; at += sizeof zeros)
        lp_memory_poke(memory, at, zeros, LP_MIN(part.end - at, sizeof zeros));
}

bool lp_stand_ins_have_data(const lp_stand_ins *stand_ins, const lp_area *view,
                            lp_address_range part)
{
    return lp_backing_has_data(stand_ins->views, place_of(view, part));
}
