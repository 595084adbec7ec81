/* model/dram.h: DRAM's timings in core cycles, and where in it a line lives. */
#ifndef LP_MODEL_DRAM_H
#define LP_MODEL_DRAM_H
#include "base/hash.h"
#include "scenarios/machine.h"

typedef struct {
    uint32_t latency, row_hit_saving, row_cycle;
    double line_cycles;       /* How often one channel starts a line. */
    uint32_t channels, banks; /* Banks in each channel. */
    uint32_t row_lines;
    bool open_row_first;
} lp_dram;

typedef struct {
    uint32_t channel;
    uint32_t bank; /* Numbered across all channels: below channels * banks. */
    uint64_t row;
} lp_dram_place;

static inline lp_dram lp_dram_of(const lp_machine *machine)
{
    uint32_t latency = lp_machine_cycles(machine, machine->dram_latency);
    uint32_t saving = lp_machine_cycles(machine, machine->dram_row_hit_saving);
    double line_nanoseconds =
        (double)LP_LINE_BYTES * machine->dram_channels / machine->dram_bandwidth;
    return (lp_dram){.latency = latency,
                     .row_hit_saving = saving < latency / 2 ? saving : latency / 2,
                     .row_cycle = lp_machine_cycles(machine, machine->dram_row_cycle),
                     .line_cycles = line_nanoseconds * machine->core_frequency,
                     .channels = machine->dram_channels,
                     .banks = machine->dram_banks,
                     .row_lines = (uint32_t)(machine->dram_row / LP_LINE_BYTES),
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
#endif
