#include "sim/core/memory.h"
#include <string.h>

void lp_dram_state_init(lp_dram_state *dram, const lp_dram *timings)
{
    dram->timings = *timings;
    dram->banks = LP_NEW_ARRAY(lp_dram_bank, (size_t)dram->timings.channels * dram->timings.banks);
    dram->channels = LP_NEW_ARRAY(lp_channel_spans, dram->timings.channels);
}

void lp_dram_state_free(lp_dram_state *dram)
{
    free(dram->banks);
    for (uint32_t i = 0; i < dram->timings.channels; i++) free(dram->channels[i].items);
    free(dram->channels);
}

static void drop_spans(lp_channel_spans *spans, size_t first, size_t count)
{
    spans->count -= count;
    if (count)
        memmove(spans->items + first, spans->items + first + count,
                (spans->count - first) * sizeof *spans->items);
}

/* Returns the cycle in which the line crosses the channel: the first that it is ready and finds the
 * channel idle, so that a request held up at its bank holds up no other. */
static uint64_t take_channel(lp_channel_spans *spans, double line_cycles, uint64_t now,
                             double ready)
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

void lp_dram_serve(lp_dram_state *dram, const lp_demand *demand, uint64_t cycle,
                   lp_transfer *transfer)
{
    const lp_dram *timings = &dram->timings;
    bool queues = demand->weights->has[LP_EDGE_DRAM_QUEUE];
    double scale = (double)demand->weights->keep[LP_EDGE_DRAM_QUEUE] / LP_KEEP_ALL;
    lp_dram_visit *visit = &transfer->dram;
    visit->place = lp_dram_locate(timings, transfer->line);
    lp_dram_bank *bank = &dram->banks[visit->place.bank];
    visit->row_hit = bank->open_row == visit->place.row + 1;
    visit->queued = visit->served = cycle;
    if (!visit->row_hit) {
        if (queues) visit->served = LP_MAX(cycle, bank->opens_at);
        *bank = (lp_dram_bank){visit->place.row + 1,
                               visit->served + (uint64_t)(timings->row_cycle * scale)};
    }
    uint32_t latency = timings->latency - (visit->row_hit ? timings->row_hit_saving : 0);
    visit->returned = visit->served + lp_demand_latency(demand, LP_EDGE_DRAM, latency);
    transfer->arrival = visit->returned;
    if (queues)
        transfer->arrival =
            take_channel(&dram->channels[visit->place.channel], timings->line_cycles * scale,
                         demand->cycle, (double)visit->returned);
}
