#include "model/timing.h"
#include <string.h>

void lp_set_timing_rows(const lp_machine *machine, lp_weights *weights)
{
    memcpy(weights->latency, machine->latency, sizeof machine->latency);
    memcpy(weights->ports, machine->ports, sizeof machine->ports);
    weights->latency[LP_OP_LOAD] = machine->l1d_latency;
    for (uint32_t i = 0; i < machine->form_key_count; i++)
        (machine->form_keys[i].field == LP_FORM_PORTS ? weights->ports
                                                      : weights->latency)[LP_OP_CLASS_COUNT + i] =
            machine->form_keys[i].value;
    const uint32_t intervals[] = {machine->interval_int_div, machine->interval_fp_div};
    for (lp_divider unit = 0; unit < LP_DIVIDER_COUNT; unit++)
        weights->interval[unit] = intervals[unit] ? intervals[unit] : LP_UNLIMITED;
}
