/* A link that carries one line at a time. A line that is held up elsewhere holds up no other. */
#include "sim/core/memory.h"
#include <string.h>

static void drop_spans(lp_channel_spans *spans, size_t first, size_t count)
{
    spans->count -= count;
    if (count)
        memmove(spans->items + first, spans->items + first + count,
                (spans->count - first) * sizeof *spans->items);
}

uint64_t lp_take_channel(lp_channel_spans *spans, double line_cycles, uint64_t now, double ready)
{
    size_t at = 0;
    while (at < spans->count && spans->items[at].until <= (double)now) at++;
    drop_spans(spans, 0, at);
    for (at = 0; at < spans->count && spans->items[at].until < ready;) at++;
    if (at == spans->count || spans->items[at].from > ready) {
        LP_PUSH(*spans, (lp_busy_span){0});
        memmove(spans->items + at + 1, spans->items + at,
                (spans->count - 1 - at) * sizeof *spans->items);
        spans->items[at] = (lp_busy_span){ready, ready};
    }
    lp_busy_span *span = &spans->items[at];
    double start = span->until;
    span->until += line_cycles;
    while (at + 1 < spans->count && span[1].from <= span->until) {
        span->until += span[1].until - span[1].from;
        drop_spans(spans, at + 1, 1);
    }
    return (uint64_t)start;
}
