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
    union {
        /* Of a load: how many stores back the latest is that has its offset in another page, or 0.
         */
        uint8_t alias_back;
        /* Of a store: the lines at its offset in other pages that the latest stores wrote, or 0. */
        uint8_t rivals;
    };
} lp_access_marks;

enum { LP_OFFSET_WORDS = (1 << LP_SMALL_PAGE_BITS) / 8 };
enum { LP_OFFSET_LINES = (1 << LP_SMALL_PAGE_BITS) / LP_LINE_BYTES };
/* A store queue holds about so many stores, and no L1D that conflicts matter for has fewer or more
 * lines of one offset. */
enum { LP_RIVAL_STORES = 96, LP_FEWEST_RIVALS = 4, LP_MOST_RIVALS = 32 };

/* The pages in which one line of a page was written last, in a ring. */
typedef struct {
    uint32_t latest;
    uint32_t pages[LP_MOST_RIVALS], numbers[LP_MOST_RIVALS];
} lp_offset_history;

/* The correct path's stores. Empty when zeroed. */
typedef struct {
    uint32_t count;
    uint64_t open_line; /* That the next may share, or 0. */
    struct {
        uint32_t number, page;
    } latest[LP_OFFSET_WORDS];
    uint64_t refetched; /* A bit for each offset whose line comes with the last one charged. */
    lp_offset_history offsets[LP_OFFSET_LINES];
} lp_store_history;

/* Lines of different sets are fetched again side by side, so of a run of stores to different
 * offsets only the first is charged. */
static inline uint8_t lp_count_rivals(lp_store_history *history, uint64_t address)
{
    const unsigned line = address / LP_LINE_BYTES % LP_OFFSET_LINES;
    const uint32_t page = (uint32_t)(address >> LP_SMALL_PAGE_BITS);
    lp_offset_history *own = &history->offsets[line];
    unsigned rivals = 0, place = own->latest;
    if (own->pages[place] != page) {
        place = (place + 1) % LP_MOST_RIVALS;
        if (history->count - own->numbers[own->latest] <= LP_RIVAL_STORES)
            for (unsigned i = 0; i < LP_MOST_RIVALS; i++) {
                if (own->pages[i] == page)
                    place = i;
                else
                    rivals +=
                        own->numbers[i] && history->count - own->numbers[i] <= LP_RIVAL_STORES;
            }
    }
    own->latest = place;
    own->pages[place] = page;
    own->numbers[place] = history->count;
    if (rivals < LP_FEWEST_RIVALS) return 0;
    const uint64_t bit = UINT64_C(1) << line;
    const bool opens_run = history->refetched & bit;
    history->refetched = opens_run ? bit : history->refetched | bit;
    return opens_run ? (uint8_t)rivals : 0;
}

/* Takes the accesses in program order. `history` is NULL on a wrong path. */
static inline lp_access_marks lp_mark_access(lp_store_history *history, bool stores,
                                             uint64_t address, uint32_t bytes)
{
    uint64_t last = address + bytes - !!bytes, differing = address ^ last;
    lp_access_marks marks = {(differing >= LP_LINE_BYTES) * LP_SPLITS_LINE |
                                 (differing >> LP_SMALL_PAGE_BITS != 0) * LP_SPLITS_PAGE,
                             {0}};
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
    if (address) marks.rivals = lp_count_rivals(history, address);
    bool pairs = !marks.flags && address && address / LP_LINE_BYTES == history->open_line;
    history->open_line = pairs || marks.flags ? 0 : address / LP_LINE_BYTES;
    marks.flags |= pairs * LP_SECOND_IN_LINE;
    return marks;
}
#endif
