/* Most uses are of a line that was used a moment ago, and end in a small table. A line joins the
 * list when it leaves that table. */
#include "sim/sample/touches.h"
#include "base/map.h"
#include <assert.h>
#include <string.h>

enum { RECENT_LINES = 4096, LEAST_LIST = 1 << 18, PAGE_LINES = 64 };
enum { DOUBTED = 4 }; /* Beside LP_TOUCH_WRITTEN and LP_TOUCH_CODE. */

enum { TOUCH_SHIFT = 62 };
static_assert(LP_TRAIL_WRITE >> (TOUCH_SHIFT - LP_TRAIL_KIND_SHIFT) == LP_TOUCH_WRITTEN &&
                  LP_TRAIL_CODE >> (TOUCH_SHIFT - LP_TRAIL_KIND_SHIFT) == LP_TOUCH_CODE,
              "the top bits of a word are those of its touch");

typedef struct {
    uint64_t touch, stamp;
} recent_line;

struct lp_touches {
    recent_line recent[RECENT_LINES];
    uint64_t clock, depth;
    lp_touch_list list; /* A line may be there many times. */
    size_t distinct;    /* Its length when it was last condensed. */
};

lp_touches *lp_touches_new(uint64_t depth)
{
    lp_touches *touches = LP_NEW(lp_touches);
    touches->depth = depth;
    return touches;
}

void lp_touches_free(lp_touches *touches)
{
    if (touches) free(touches->list.items);
    free(touches);
}

/* A bit for each line of a page. Neighbours share a look-up, and the host's cache line. */
typedef struct {
    uint64_t seen, written;
} page_marks;

typedef struct {
    lp_map numbers;
    LP_ARRAY(page_marks) marks;
    uint64_t last_key;
    page_marks *last;
} mark_table;

static inline page_marks *marks_of(mark_table *table, uint64_t touch)
{
    uint64_t key = touch & (-(uint64_t)(PAGE_LINES * LP_TRAIL_LINE_BYTES) | LP_TOUCH_CODE);
    if (table->last && key == table->last_key) return table->last;
    uint64_t *number = lp_map_at(&table->numbers, key);
    if (!*number) {
        LP_PUSH(table->marks, (page_marks){0});
        *number = table->marks.count;
    }
    table->last_key = key;
    return table->last = &table->marks.items[*number - 1];
}

static uint64_t line_bit(uint64_t touch)
{
    return UINT64_C(1) << (touch / LP_TRAIL_LINE_BYTES % PAGE_LINES);
}

/* Keeps the last use of each line. One that was written stays so. */
static void condense(lp_touches *touches)
{
    uint64_t *list = touches->list.items;
    size_t end = touches->list.count, first = end;
    mark_table table = {0};
    bool was_written_earlier = false;
    for (size_t i = end; i-- > 0 && end - first < touches->depth;) {
        uint64_t touch = list[i], bit = line_bit(touch);
        if (!lp_touch_address(touch)) continue;
        page_marks *marks = marks_of(&table, touch);
        if (!(marks->seen & bit))
            list[--first] = touch & ~(uint64_t)DOUBTED;
        else if (touch & LP_TOUCH_WRITTEN)
            was_written_earlier |= !(marks->written & bit);
        marks->seen |= bit;
        if (touch & LP_TOUCH_WRITTEN) marks->written |= bit;
    }
    for (size_t i = first; i < end; i++) {
        uint64_t touch = list[i];
        bool is_written = was_written_earlier && marks_of(&table, touch)->written & line_bit(touch);
        list[i - first] = touch | is_written;
    }
    touches->distinct = touches->list.count = end - first;
    lp_map_free(&table.numbers);
    free(table.marks.items);
}

/* So many uses can then be noted without a check. */
static void make_room(lp_touches *touches, size_t uses)
{
    if (touches->list.count > LP_MAX(3 * touches->distinct, LEAST_LIST)) condense(touches);
    LP_RESERVE(touches->list, touches->list.count + uses);
}

/* 1 unless the line was among the recent ones. The host could not predict a branch on that. */
static inline uint64_t note(recent_line *recent, uint64_t touch, uint64_t stamp, uint64_t *listed)
{
    recent_line *slot = &recent[touch / LP_TRAIL_LINE_BYTES % RECENT_LINES];
    uint64_t former = *listed = slot->touch, is_new = (former ^ touch) > LP_TOUCH_WRITTEN;
    slot->touch = touch | (former & (is_new - 1));
    slot->stamp = stamp;
    return is_new;
}

static inline void note_one(lp_touches *touches, uint64_t touch)
{
    lp_touch_list *list = &touches->list;
    list->count += note(touches->recent, touch, ++touches->clock, list->items + list->count);
}

size_t lp_touches_add_trail(lp_touches *touches, lp_trail trail, uint32_t *fresh)
{
    make_room(touches, trail.count + 1);
    uint64_t *listed = touches->list.items + touches->list.count;
    const uint64_t clock = touches->clock + 1;
    size_t count = 0;
    for (size_t i = 0; i < trail.count; i++) {
        uint64_t word = trail.words[i];
        uint64_t touch = lp_touch_address(word & LP_TRAIL_ADDRESS_MASK) | word >> TOUCH_SHIFT;
        fresh[count] = (uint32_t)i;
        count += note(touches->recent, touch, clock + i, listed + count);
    }
    touches->clock += trail.count;
    touches->list.count += count;
    return count;
}

void lp_touches_doubt(lp_touches *touches)
{
    for (size_t i = 0; i < RECENT_LINES; i++) touches->recent[i].touch |= DOUBTED;
}

void lp_touches_add_list(lp_touches *touches, const uint64_t *list, size_t count)
{
    make_room(touches, count + 1);
    for (size_t i = 0; i < count; i++) note_one(touches, list[i]);
}

void lp_touches_add_flows(lp_touches *touches, const lp_code *code, const lp_batch *batch,
                          lp_cursor begin, lp_cursor end)
{
    make_room(touches, end.flow - begin.flow + end.access - begin.access + 1);
    for (lp_cursor at = begin; at.flow < end.flow;) {
        const lp_instruction *flow = lp_code_at(code, batch->instructions[at.flow]);
        const uint64_t *address = batch->addresses + at.access;
        bool is_correct = !(batch->flags[at.flow] & LP_FLOW_WRONG_PATH);
        lp_cursor_step(&at, flow);
        if (!is_correct) continue;
        note_one(touches, lp_touch_address(flow->pc) | LP_TOUCH_CODE);
        for (const lp_uop *uop = flow->uops; address < batch->addresses + at.access; uop++)
            if (lp_uop_accesses_memory(uop))
                note_one(touches, lp_touch_address(*address++) | (uop->op_class == LP_OP_STORE));
    }
}

static int by_stamp(const void *a, const void *b)
{
    return ((const recent_line *)a)->stamp < ((const recent_line *)b)->stamp ? -1 : 1;
}

lp_touch_list *lp_touches_list(lp_touches *touches)
{
    size_t count = 0;
    for (size_t i = 0; i < RECENT_LINES; i++)
        if (lp_touch_address(touches->recent[i].touch))
            touches->recent[count++] = touches->recent[i];
    qsort(touches->recent, count, sizeof *touches->recent, by_stamp);
    for (size_t i = 0; i < count; i++) LP_PUSH(touches->list, touches->recent[i].touch);
    memset(touches->recent, 0, sizeof touches->recent);
    condense(touches);
    return &touches->list;
}
