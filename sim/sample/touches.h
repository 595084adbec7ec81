/* sim/sample/touches.h: the lines that a thread has used, in the order of their last use. Played
 * into any cache or TLB that replaces its least recently used entry, they leave it as the whole run
 * would have. This is the memory timestamp record of Barr and others (2005), kept as a list. */
#ifndef LP_SIM_SAMPLE_TOUCHES_H
#define LP_SIM_SAMPLE_TOUCHES_H
#include "base/alloc.h"
#include "mfir/schema/batch.h"
#include "sim/sample/trail.h"

/* A touch is the address of a line, plus these. */
enum { LP_TOUCH_WRITTEN = 1, LP_TOUCH_CODE = 2 };
typedef LP_ARRAY(uint64_t) lp_touch_list;

typedef struct lp_touches lp_touches;

/* It keeps the last `depth` lines. */
lp_touches *lp_touches_new(uint64_t depth);
void lp_touches_free(lp_touches *touches); /* Accepts NULL. */

/* Fills `fresh`, which has room for all, with the indexes of the words whose line may be new since
 * the last lp_touches_doubt(). Returns how many. */
size_t lp_touches_add_trail(lp_touches *touches, lp_trail trail, uint32_t *fresh);
void lp_touches_doubt(lp_touches *touches);

void lp_touches_add_list(lp_touches *touches, const uint64_t *list, size_t count);
/* Of the correct path. */
void lp_touches_add_flows(lp_touches *touches, const lp_code *code, const lp_batch *batch,
                          lp_cursor begin, lp_cursor end);

/* Each line once, the least recently used first. The caller empties the list once it has used it,
 * and may fill it. */
lp_touch_list *lp_touches_list(lp_touches *touches);

static inline uint64_t lp_touch_address(uint64_t touch)
{
    return touch & -(uint64_t)LP_TRAIL_LINE_BYTES;
}
#endif
