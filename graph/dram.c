#include "graph/dram.h"
#include <string.h>

lp_booked_dram lp_booked_dram_new(const lp_dram *timings)
{
    lp_booked_dram dram = {timings,
                           LP_NEW_ARRAY(lp_booked_bank, (size_t)timings->channels * timings->banks),
                           LP_NEW_ARRAY(lp_occupancy, timings->channels),
                           LP_NEW_ARRAY(lp_bus_order, timings->channels), 0};
    for (uint32_t i = 0; i < timings->channels; i++) dram.channels[i].capacity = 1;
    for (uint32_t i = 0; i < timings->channels * timings->banks; i++)
        dram.banks[i].columns.capacity = 1;
    return dram;
}

void lp_booked_dram_free(lp_booked_dram *dram)
{
    for (uint32_t i = 0; i < dram->timings->channels; i++) lp_occupancy_free(&dram->channels[i]);
    for (uint32_t i = 0; i < dram->timings->channels * dram->timings->banks; i++) {
        free(dram->banks[i].openings.items);
        lp_occupancy_free(&dram->banks[i].columns);
    }
    free(dram->channels);
    free(dram->orders);
    free(dram->banks);
}

/* How many of the bank's openings have begun by `time`. */
static size_t opened_by(const lp_booked_bank *bank, uint64_t time)
{
    size_t count = bank->openings.count;
    while (count && bank->openings.items[count - 1].from > time) count--;
    return count;
}

/* The opening of the row that holds at `time` or comes after it, or NULL. */
static const lp_row_opening *find_opening(const lp_booked_bank *bank, uint64_t row, uint64_t time)
{
    size_t begun = opened_by(bank, time);
    for (size_t i = begun - !!begun; i < bank->openings.count; i++)
        if (bank->openings.items[i].row == row) return &bank->openings.items[i];
    return NULL;
}

/* Takes the first gap that is long enough, and returns where it starts. */
static uint64_t open_row(lp_booked_bank *bank, lp_row_opening added, uint64_t horizon)
{
    if (bank->openings.count == bank->openings.capacity) {
        size_t begun = opened_by(bank, horizon), closed = begun - !!begun;
        bank->openings.count -= closed;
        LP_RESERVE(bank->openings, 2 * bank->openings.count + 2);
        memmove(bank->openings.items, bank->openings.items + closed,
                bank->openings.count * sizeof added);
    }
    lp_row_opening *all = bank->openings.items;
    size_t at = opened_by(bank, added.from);
    for (;; at++) {
        if (at) added.from = LP_MAX(added.from, all[at - 1].from + all[at - 1].cycles);
        if (at == bank->openings.count || all[at].from >= added.from + LP_MAX(added.cycles, 1U))
            break;
    }
    memmove(all + at + 1, all + at, (bank->openings.count++ - at) * sizeof added);
    all[at] = added;
    return added.from;
}

lp_dram_reply lp_booked_dram_serve(lp_booked_dram *dram, lp_dram_request request)
{
    const lp_dram *timings = dram->timings;
    lp_dram_place place = lp_dram_locate(timings, request.line);
    lp_booked_bank *bank = &dram->banks[place.bank];
    uint64_t keep = request.weights->keep[LP_EDGE_DRAM_QUEUE],
             time = keep ? lp_after_refresh(timings, place.channel, request.time) : request.time;
    uint32_t miss = lp_weigh_wait(request.weights, LP_EDGE_DRAM, timings->latency, request.ordinal);
    uint32_t hit = lp_weigh_wait(request.weights, LP_EDGE_DRAM,
                                 timings->latency - timings->row_hit_saving, request.ordinal);
    uint32_t row_cycle = (uint32_t)(timings->row_cycle * keep >> LP_KEEP_BITS);

    bool is_closed = keep && lp_was_refreshed(timings, place.channel, bank->latest_request, time);
    const lp_row_opening *joined =
        timings->open_row_first && !is_closed ? find_opening(bank, place.row, time) : NULL;
    bool hits =
        timings->open_row_first || is_closed ? joined != NULL : bank->last_row == place.row + 1;
    lp_row_opening opening = {place.row, time - LP_MIN(time, is_closed * (miss - hit) / 2),
                              row_cycle};
    uint64_t opened = joined ? joined->from : hits ? 0 : open_row(bank, opening, request.horizon);
    if (!keep) opened = LP_MIN(opened, time);
    uint64_t done = LP_MAX(time + hit, hits && !joined ? 0 : opened + miss),
             unqueued = LP_MIN(done, time + miss) - (time - request.time);
    uint64_t contested =
        done - unqueued + (bank->last_row != place.row + 1) * (miss - hit + row_cycle);
    contested = LP_MIN(contested, bank->latest_request - LP_MIN(bank->latest_request, time));
    bank->last_row = place.row + 1;
    bank->latest_request = LP_MAX(bank->latest_request, time);
    if (keep && timings->column_cycles > 0 && !request.writes)
        contested += lp_occupancy_cross(&bank->columns, &done,
                                        timings->column_cycles * (double)keep / LP_KEEP_ALL,
                                        request.horizon);
    double held = (timings->line_cycles + request.writes * timings->write_cycles) * (double)keep /
                  LP_KEEP_ALL;
    lp_bus_order *before = &dram->orders[place.channel];
    bool keeps_order = keep && timings->in_order_bus && request.time >= before->asked;
    if (keep && timings->in_order_bus && !keeps_order)
        contested += LP_MIN(before->asked - request.time, miss - hit);
    if (keeps_order) done = LP_MAX(done, before->done);
    if (keeps_order && opened <= time) *before = (lp_bus_order){request.time, done};
    if (keep)
        contested +=
            lp_occupancy_cross(&dram->channels[place.channel], &done, held, request.horizon);
    /* Nothing waits for a write-back, so a read that was due even a cycle sooner would have been
     * spared all of its wait behind one. */
    if (request.writes)
        dram->latest_write = LP_MAX(dram->latest_write, request.time);
    else if (request.time <= dram->latest_write)
        contested = LP_MAX(contested, done - unqueued);
    return (lp_dram_reply){done, (uint32_t)(done - unqueued), (uint32_t)contested};
}
