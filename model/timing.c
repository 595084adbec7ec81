#include "model/timing.h"
#include "model/form_table.h"
#include <string.h>

/* A form gains the ports that its class has gained, and loses those that it has lost. */
static uint32_t follow_ports(uint32_t own, uint32_t before, uint32_t now)
{
    uint32_t ports = (own | (now & ~before)) & ~(before & ~now);
    return ports ? ports : now & -now;
}

/* It stays as much faster than its class, but no form takes no time unless its class does. */
static uint32_t follow_latency(uint32_t own, uint32_t before, uint32_t now)
{
    return now > before - own ? now - (before - own) : LP_MIN(now, 1);
}

static void set_table_rows(const lp_machine *machine, lp_weights *weights)
{
    lp_form_table table;
    lp_form_table_open(machine->x86_forms, &table);
    for (uint32_t i = 0; i < table.latency_count; i++) {
        lp_op_class of = table.latencies[i].op_class;
        weights->latency[LP_FIRST_TABLE_ROW + i] = follow_latency(
            table.latencies[i].latency, table.plain[of].latency, weights->latency[of]);
    }
    for (uint32_t i = 0; i < table.port_count; i++) {
        lp_op_class of = table.ports[i].op_class;
        weights->ports[LP_FIRST_TABLE_ROW + i] =
            follow_ports(table.ports[i].ports, table.plain[of].ports, weights->ports[of]);
    }
}

void lp_set_timing_rows(const lp_machine *machine, lp_weights *weights)
{
    memcpy(weights->latency, machine->latency, sizeof machine->latency);
    memcpy(weights->ports, machine->ports, sizeof machine->ports);
    weights->latency[LP_OP_LOAD] = machine->l1d_latency;
    weights->latency[LP_DENORMAL_ROW] = machine->x86_denormal_latency;
    weights->latency[LP_TRANSITION_ROW] = machine->x86_transition_latency;
    weights->latency[LP_REPLACE_ROW] = machine->replace_latency;
    set_table_rows(machine, weights);
    for (uint32_t i = 0; i < machine->form_key_count; i++)
        (machine->form_keys[i].field == LP_FORM_PORTS ? weights->ports
                                                      : weights->latency)[LP_FIRST_KEY_ROW + i] =
            machine->form_keys[i].value;
    const uint32_t intervals[] = {machine->interval_int_div, machine->interval_fp_div,
                                  machine->replace_interval ? machine->replace_interval
                                                            : machine->replace_latency};
    for (lp_divider unit = 0; unit < LP_DIVIDER_COUNT; unit++)
        weights->interval[unit] = intervals[unit] ? intervals[unit] : LP_UNLIMITED;
}
