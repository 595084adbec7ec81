#include "sim/core/memory.h"
#include <string.h>

void lp_dram_state_init(lp_dram_state *dram, const lp_dram *timings)
{
    dram->timings = *timings;
    dram->banks = LP_NEW_ARRAY(lp_dram_bank, (size_t)dram->timings.channels * dram->timings.banks);
    dram->last_scheduled = LP_NEW_ARRAY(lp_dram_visit, dram->timings.channels);
    dram->channels = LP_NEW_ARRAY(lp_channel_spans, dram->timings.channels);
}

void lp_dram_state_free(lp_dram_state *dram)
{
    for (uint32_t i = 0; i < dram->timings.channels * dram->timings.banks; i++) {
        free(dram->banks[i].activations.items);
        free(dram->banks[i].reads.items);
    }
    free(dram->banks);
    for (uint32_t i = 0; i < dram->timings.channels; i++) free(dram->channels[i].items);
    free(dram->channels);
    free(dram->last_scheduled);
}

/* The activation of the row that a request in `cycle` can still join, or NULL. */
static const lp_activation *find_activation(lp_dram_bank *bank, uint64_t row, uint64_t cycle)
{
    const lp_activation *all = bank->activations.items, *end = all + bank->activations.count;
    for (const lp_activation *each = all; each < end; each++)
        if (each->row == row && (each + 1 == end || each[1].opens > cycle)) return each;
    return NULL;
}

/* Returns when the row opens: once the bank is idle for long enough. */
static uint64_t activate(lp_dram_bank *bank, uint64_t row, uint64_t cycle, uint64_t row_cycle,
                         uint64_t now)
{
    size_t past = 0, at = 0;
    while (past + 1 < bank->activations.count && bank->activations.items[past + 1].opens <= now)
        past++;
    LP_RESERVE(bank->activations, bank->activations.count + 1);
    lp_activation *all = bank->activations.items;
    size_t count = bank->activations.count -= past;
    memmove(all, all + past, count * sizeof *all);
    for (; at < count && (all[at].opens <= cycle || all[at].opens < cycle + row_cycle); at++)
        cycle = LP_MAX(cycle, all[at].busy_until);
    memmove(all + at + 1, all + at, (count - at) * sizeof *all);
    all[at] = (lp_activation){row, cycle, cycle + row_cycle};
    bank->activations.count++;
    return cycle;
}

void lp_dram_serve(lp_memory_system *memory, const lp_demand *demand, uint64_t cycle,
                   lp_transfer *transfer)
{
    lp_dram_state *dram = &memory->dram;
    const lp_dram *timings = &dram->timings;
    uint64_t keep = demand->weights->keep[LP_EDGE_DRAM_QUEUE];
    lp_dram_visit *visit = &transfer->dram;
    visit->place =
        lp_dram_locate(timings, lp_physical_line(&memory->model->paging, transfer->line));
    visit->queued = cycle;
    if (keep) cycle = lp_after_refresh(timings, visit->place.channel, cycle);
    lp_dram_bank *bank = &dram->banks[visit->place.bank];
    uint64_t row = visit->place.row, opens = 0;
    uint32_t miss = lp_demand_latency(demand, LP_EDGE_DRAM, timings->latency);
    uint32_t hit =
        lp_demand_latency(demand, LP_EDGE_DRAM, timings->latency - timings->row_hit_saving);
    bool is_closed =
        keep && lp_was_refreshed(timings, visit->place.channel, bank->last_visit, cycle);
    const lp_activation *joined =
        timings->open_row_first && !is_closed ? find_activation(bank, row, cycle) : NULL;
    visit->row_hit =
        joined || (!timings->open_row_first && !is_closed && bank->last_row == row + 1);
    bank->last_row = row + 1;
    bank->last_visit = LP_MAX(bank->last_visit, cycle);
    if (joined) opens = joined->opens;
    if (!visit->row_hit)
        opens = activate(bank, row, cycle - LP_MIN(cycle, is_closed ? (miss - hit) / 2 : 0),
                         timings->row_cycle * keep >> LP_KEEP_BITS, demand->cycle);
    if (!keep) opens = visit->row_hit ? LP_MIN(opens, cycle) : cycle;
    visit->served = LP_MAX(cycle, opens);
    visit->returned = cycle + hit;
    if (joined || !visit->row_hit) visit->returned = LP_MAX(visit->returned, opens + miss);
    bool writes = transfer->purpose == LP_FOR_WRITE_BACK;
    if (keep && timings->column_cycles > 0 && !writes)
        visit->returned =
            lp_take_channel(&bank->reads, timings->column_cycles * (double)keep / LP_KEEP_ALL,
                            demand->cycle, (double)visit->returned);
    /* One that waits for its bank has not been scheduled yet. */
    lp_dram_visit *before = &dram->last_scheduled[visit->place.channel];
    if (keep && timings->in_order_bus && visit->queued >= before->queued) {
        visit->returned = LP_MAX(visit->returned, before->returned);
        if (opens <= cycle) *before = *visit;
    }
    transfer->arrival = visit->returned;
    double held =
        (timings->line_cycles + writes * timings->write_cycles) * (double)keep / LP_KEEP_ALL;
    if (keep)
        transfer->arrival = lp_take_channel(&dram->channels[visit->place.channel], held,
                                            demand->cycle, (double)visit->returned);
    memory->counters->dram_writes += writes;
    memory->counters->dram_reads += !writes;
    memory->counters->dram_row_hits += visit->row_hit;
}
