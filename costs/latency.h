/* costs/latency.h: latencies that follow from a machine's tables, for the graph and the simulator
 * alike. */
#ifndef LP_COSTS_LATENCY_H
#define LP_COSTS_LATENCY_H
#include "mfir/schema/edge_kind.h"
#include "scenarios/machine.h"

/* Cycles beyond an L1 hit to get a line that `level` holds. DRAM has to open its row. */
static inline uint32_t lp_level_latency(const lp_machine *machine, lp_level level)
{
    uint32_t cycles = 0;
    if (level >= LP_LEVEL_L2 && machine->l2_size) cycles += machine->l2_latency;
    if (level >= LP_LEVEL_LLC && machine->llc_size) cycles += machine->llc_latency;
    if (level >= LP_LEVEL_DRAM) cycles += lp_machine_cycles(machine, machine->dram_latency);
    return cycles;
}

/* How long an LP_OP_INT_DIV or LP_OP_FP_DIV holds its divider. A slower one, such as a square root,
 * spends its extra cycles there. */
static inline uint32_t lp_divider_interval(const lp_machine *machine, lp_op_class op_class,
                                           uint32_t extra_latency)
{
    uint32_t latency = machine->latency[op_class];
    uint32_t interval =
        op_class == LP_OP_INT_DIV ? machine->interval_int_div : machine->interval_fp_div;
    return (interval == 0 || interval > latency ? latency : interval) + extra_latency;
}

/* The cause that a class's own latency is charged to. */
static inline lp_edge_kind lp_execution_edge(lp_op_class op_class)
{
    switch (op_class) {
    case LP_OP_INT_MUL: return LP_EDGE_INT_MUL;
    case LP_OP_INT_DIV: return LP_EDGE_INT_DIV;
    case LP_OP_FP_DIV: return LP_EDGE_FP_DIV;
    case LP_OP_LOAD: return LP_EDGE_L1D;
    case LP_OP_BLOCK_READ: return LP_EDGE_BLOCK_READ;
    case LP_OP_BLOCK_MOV: return LP_EDGE_BLOCK_MOV;
    case LP_OP_BLOCK_NULL: return LP_EDGE_BLOCK_NULL;
    case LP_OP_ATOMIC:
    case LP_OP_SYSTEM: return LP_EDGE_SERIALIZE;
    case LP_OP_FP_ADD:
    case LP_OP_FP_MUL:
    case LP_OP_FP_FMA:
    case LP_OP_FP_CONVERT:
    case LP_OP_VEC_ALU:
    case LP_OP_VEC_SHIFT:
    case LP_OP_VEC_SHUFFLE:
    case LP_OP_VEC_PERMUTE:
    case LP_OP_VEC_MUL:
    case LP_OP_TRANSFER: return LP_EDGE_FP;
    default: return LP_EDGE_INT_ALU;
    }
}

enum { LP_KEEP_BITS = 10, LP_KEEP_ALL = 1 << LP_KEEP_BITS };

/* What the `faster` edit leaves of a latency, in 1024ths. */
static inline uint32_t lp_faster_keep(const lp_machine *machine)
{
    return (uint32_t)((1 - machine->faster_by) * LP_KEEP_ALL + 0.5);
}

/* `keep` 1024ths of `cycles`, plus the rounding remainder that the static instruction's `earlier`
 * correct-path executions left over. */
static inline uint32_t lp_shrink(uint32_t cycles, uint32_t keep, uint32_t earlier)
{
    uint64_t kept = (uint64_t)cycles * keep;
    return (uint32_t)((((earlier * kept) & (LP_KEEP_ALL - 1)) + kept) >> LP_KEEP_BITS);
}
#endif
