/* scenarios/ports.h: which ports run which classes, and which classes are kinds of another. */
#ifndef LP_SCENARIOS_PORTS_H
#define LP_SCENARIOS_PORTS_H
#include "scenarios/machine.h"
#include <stddef.h>

static inline uint32_t lp_port_count(uint32_t ports)
{
    return (uint32_t)__builtin_popcount(ports);
}

/* "0, 1, 5", "p0 p1 p5" or "2-4". False when it names no port, or one that cannot exist. */
bool lp_ports_parse(const char *text, uint32_t *out);
void lp_ports_format(uint32_t ports, char *text, size_t capacity);

/* The class that a user would count this one under: a shift under int_alu, a fused multiply-add
 * under fp_mul, a store's data under store. For the others, the class itself. */
lp_op_class lp_class_family(lp_op_class op_class);

/* Leaves the class `count` ports, and carries the rest of its family along. */
void lp_ports_set_count(lp_machine *machine, lp_op_class op_class, uint32_t count);
#endif
