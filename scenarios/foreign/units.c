/* Another simulator's functional units as ports. */
#include "scenarios/foreign/conversion.h"
#include "scenarios/ports.h"
#include <math.h>

uint32_t lp_new_units(lp_conversion *conversion, double count)
{
    uint32_t ports = 0;
    for (uint32_t i = 0; i < count && i < LP_MAX_PORTS; i++)
        ports |= 1U << conversion->port_count++ % LP_MAX_PORTS;
    if (conversion->port_count > LP_MAX_PORTS || count > LP_MAX_PORTS)
        lp_note_unmapped(conversion, LP_RANK_SMALL, NULL,
                         "there are more than %d units, so some of them share a port",
                         LP_MAX_PORTS);
    return ports;
}

static lp_op_class kin_of(lp_op_class op_class)
{
    switch (op_class) {
    case LP_OP_INT_DIV: return LP_OP_INT_MUL;
    case LP_OP_STORE: return LP_OP_LOAD;
    case LP_OP_FP_FMA:
    case LP_OP_FP_DIV: return LP_OP_FP_MUL;
    case LP_OP_FP_MUL:
    case LP_OP_FP_CONVERT:
    case LP_OP_VEC_ALU:
    case LP_OP_TRANSFER: return LP_OP_FP_ADD;
    case LP_OP_VEC_SHIFT:
    case LP_OP_VEC_SHUFFLE:
    case LP_OP_VEC_PERMUTE:
    case LP_OP_VEC_MUL: return LP_OP_VEC_ALU;
    default: return LP_OP_INT_ALU;
    }
}

/* Each class's kin comes before it. */
void lp_put_units(lp_conversion *conversion)
{
    uint32_t *ports = conversion->ports;
    double *latencies = conversion->latencies;
    if (!ports[LP_OP_INT_ALU]) {
        lp_foreign_fail(conversion, 0, "the core has no unit for integer arithmetic");
        return;
    }
    /* The others run a store as one operation, so its data must not take a turn from anything. */
    ports[LP_OP_STORE_DATA] = (1U << LP_MIN(conversion->port_count, LP_MAX_PORTS)) - 1;
    if (conversion->port_count + lp_port_count(ports[LP_OP_STORE]) <= LP_MAX_PORTS &&
        ports[LP_OP_STORE])
        ports[LP_OP_STORE_DATA] = lp_new_units(conversion, lp_port_count(ports[LP_OP_STORE]));
    for (lp_op_class op_class = LP_OP_INT_ALU; !lp_is_kernel_class(op_class); op_class++) {
        char text[4 * LP_MAX_PORTS];
        if (!ports[op_class]) ports[op_class] = ports[kin_of(op_class)];
        lp_ports_format(ports[op_class], text, sizeof text);
        lp_put_text(conversion, lp_key_in("ports", lp_op_class_name(op_class)).text, text);
        if (!latencies[op_class]) latencies[op_class] = fmax(latencies[kin_of(op_class)], 1);
        if (op_class != LP_OP_LOAD)
            lp_put_level(conversion, "latency", lp_op_class_name(op_class), latencies[op_class]);
    }
}
