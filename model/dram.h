/* model/dram.h: DRAM's timings in core cycles, and where in it a line lives. */
#ifndef LP_MODEL_DRAM_H
#define LP_MODEL_DRAM_H
#include "base/hash.h"
#include "scenarios/machine.h"

typedef struct {
    uint32_t latency, row_hit_saving, row_cycle;
    double line_cycles;       /* How often one channel starts a line. */
    double column_cycles;     /* How often one bank does, for reads; or 0. */
    uint32_t channels, banks; /* Banks in each channel. */
    uint32_t row_lines;
    uint32_t refresh, refresh_interval;
    double write_cycles; /* Each write's share of a turnaround, beyond `line_cycles`. */
    bool open_row_first, in_order_bus;
} lp_dram;

typedef struct {
    uint32_t channel;
    uint32_t bank; /* Numbered across all channels: below channels * banks. */
    uint64_t row;
} lp_dram_place;

/* A link can start a line every fraction of a cycle, so it keeps time in ticks. */
enum { LP_TICKS_PER_CYCLE = 256 };

static inline double lp_in_whole_ticks(double cycles)
{
    return (double)(uint64_t)(cycles * LP_TICKS_PER_CYCLE + 0.5) / LP_TICKS_PER_CYCLE;
}

static inline lp_dram lp_dram_of(const lp_machine *machine)
{
    enum { WRITE_BATCH = 16 };
    uint32_t latency = lp_machine_cycles(machine, machine->dram_latency);
    uint32_t saving = lp_machine_cycles(machine, machine->dram_row_hit_saving);
    double line_nanoseconds =
        (double)LP_LINE_BYTES * machine->dram_channels / machine->dram_bandwidth;
    return (lp_dram){
        .latency = latency,
        .row_hit_saving = saving < latency / 2 ? saving : latency / 2,
        .row_cycle = lp_machine_cycles(machine, machine->dram_row_cycle),
        .line_cycles = lp_in_whole_ticks(line_nanoseconds * machine->core_frequency),
        .column_cycles = lp_in_whole_ticks(machine->dram_column_cycle * machine->core_frequency),
        .refresh = lp_machine_cycles(machine, machine->dram_refresh),
        .refresh_interval = lp_machine_cycles(machine, machine->dram_refresh_interval),
        .write_cycles =
            lp_in_whole_ticks(machine->dram_turnaround * machine->core_frequency / WRITE_BATCH),
        .channels = machine->dram_channels,
        .banks = machine->dram_banks,
        .row_lines = (uint32_t)(machine->dram_row / LP_LINE_BYTES),
        .in_order_bus = machine->dram_in_order_bus,
        .open_row_first = machine->dram_scheduling == LP_DRAM_OPEN_ROW_FIRST};
}

/* Neighbouring lines take turns at the channels, and fill one row in each. Channel and bank are
 * hashed, as memory controllers do, so that a power-of-two stride does not pile up on one. */
static inline lp_dram_place lp_dram_locate(const lp_dram *dram, uint64_t line)
{
    uint64_t turn = line / dram->channels;
    uint64_t row = turn / dram->row_lines;
    uint32_t channel =
        ((uint32_t)(line % dram->channels) + (uint32_t)(lp_mix(turn) >> 33)) % dram->channels;
    uint32_t bank = (uint32_t)lp_mix(~row) % dram->banks;
    return (lp_dram_place){channel, channel * dram->banks + bank, row};
}

/* A refresh closes every row, so the first request to a bank after one is spared the precharge:
 * half of what an open row saves. */
static inline bool lp_was_refreshed(const lp_dram *dram, uint32_t channel, uint64_t since,
                                    uint64_t until)
{
    uint64_t turn = (uint64_t)dram->refresh_interval * channel / dram->channels;
    return dram->refresh &&
           (since + turn) / dram->refresh_interval < (until + turn) / dram->refresh_interval;
}

/* The first cycle from `cycle` on in which the channel is not being refreshed. Channels take turns,
 * each at the end of its interval. */
static inline uint64_t lp_after_refresh(const lp_dram *dram, uint32_t channel, uint64_t cycle)
{
    if (!dram->refresh) return cycle;
    uint64_t turn = (uint64_t)dram->refresh_interval * channel / dram->channels;
    uint64_t left = dram->refresh_interval - (cycle + turn) % dram->refresh_interval;
    return left <= dram->refresh ? cycle + left : cycle;
}
#endif
