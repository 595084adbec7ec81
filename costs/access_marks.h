/* costs/access_marks.h: what makes a load or store slow through its address alone. */
#ifndef LP_COSTS_ACCESS_MARKS_H
#define LP_COSTS_ACCESS_MARKS_H
#include "model/paging.h"

enum lp_access_mark {
    LP_SPLITS_LINE = 1 << 0,
    LP_SPLITS_PAGE = 1 << 1, /* Beside the first. */
    LP_SECOND_IN_LINE =
        1 << 2 /* A store to the line of the one before, which was not such a one. */
};

typedef struct {
    uint8_t flags; /* lp_access_mark */
    /* Of a load: how many stores back the latest is that has its offset in another page, or 0. */
    uint8_t alias_back;
} lp_access_marks;

enum { LP_OFFSET_WORDS = (1 << LP_SMALL_PAGE_BITS) / 8 };

/* The correct path's stores. Empty when zeroed. */
typedef struct {
    uint32_t count;
    uint64_t open_line; /* That the next may share, or 0. */
    struct {
        uint32_t number, page;
    } latest[LP_OFFSET_WORDS];
} lp_store_history;

/* Takes the accesses in program order. `history` is NULL on a wrong path. */
static inline lp_access_marks lp_mark_access(lp_store_history *history, bool stores,
                                             uint64_t address, uint32_t bytes)
{
    uint64_t last = address + bytes - !!bytes, differing = address ^ last;
    lp_access_marks marks = {(differing >= LP_LINE_BYTES) * LP_SPLITS_LINE |
                                 (differing >> LP_SMALL_PAGE_BITS != 0) * LP_SPLITS_PAGE,
                             0};
    if (!history) return marks;
    uint32_t page = (uint32_t)(address >> LP_SMALL_PAGE_BITS), least_back = UINT32_MAX;
    history->count += stores;
    for (uint64_t word = address / 8; address && word <= last / 8; word++) {
        __auto_type latest = &history->latest[word % LP_OFFSET_WORDS];
        if (stores) {
            latest->number = history->count;
            latest->page = page;
        } else if (latest->number && latest->page != page) {
            least_back = LP_MIN(least_back, history->count - latest->number + 1);
        }
    }
    marks.alias_back = least_back <= UINT8_MAX ? (uint8_t)least_back : 0;
    if (!stores) return marks;
    bool pairs = !marks.flags && address && address / LP_LINE_BYTES == history->open_line;
    history->open_line = pairs || marks.flags ? 0 : address / LP_LINE_BYTES;
    marks.flags |= pairs * LP_SECOND_IN_LINE;
    return marks;
}
#endif
