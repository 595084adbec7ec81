#include "sim/core/memory.h"

void lp_dram_state_init(lp_dram_state *dram, const lp_machine *machine)
{
    dram->timings = lp_dram_of(machine);
    dram->banks = LP_NEW_ARRAY(lp_bank, (size_t)dram->timings.channels * dram->timings.banks);
    dram->channel_free = LP_NEW_ARRAY(double, dram->timings.channels);
}

void lp_dram_state_free(lp_dram_state *dram)
{
    free(dram->banks);
    free(dram->channel_free);
}

/* Returns the cycle in which the line crosses the channel. */
static uint64_t take_channel(lp_dram_state *dram, uint32_t channel, uint64_t ready)
{
    double start = LP_MAX((double)ready, dram->channel_free[channel]);
    dram->channel_free[channel] = start + dram->timings.line_cycles;
    return (uint64_t)start;
}

void lp_dram_serve(lp_dram_state *dram, const lp_demand *demand, uint64_t cycle,
                   lp_transfer *transfer)
{
    const lp_dram *timings = &dram->timings;
    bool queues = !lp_rules_remove(demand->rules, LP_EDGE_DRAM_QUEUE);
    lp_dram_visit *visit = &transfer->dram;
    visit->place = lp_dram_locate(timings, transfer->line);
    lp_bank *bank = &dram->banks[visit->place.bank];
    visit->row_hit = bank->open_row == visit->place.row + 1;
    visit->queued = visit->served = cycle;
    if (!visit->row_hit) {
        if (queues) visit->served = LP_MAX(cycle, bank->opens_at);
        *bank = (lp_bank){visit->place.row + 1, visit->served + timings->row_cycle};
    }
    uint32_t latency = timings->latency - (visit->row_hit ? timings->row_hit_saving : 0);
    visit->returned = visit->served + lp_demand_latency(demand, LP_EDGE_DRAM, latency);
    transfer->arrival =
        queues ? take_channel(dram, visit->place.channel, visit->returned) : visit->returned;
}
