/* mfir/compiler/registers.h: another simulator's registers, of any number, as the few that a
 * micro-op can name. Every dependence is kept.
 *
 * A micro-op that writes r1 to r5 is said to write r1, r2 and a made-up register that stands for
 * {r3, r4, r5}. Whatever reads r4 then reads that one, until r4 is written again.
 *
 * A micro-op that reads too many needs only one from each producer, and none that nothing recent
 * wrote. If too many are left even so, those that were ready first go through a further micro-op.
 */
#ifndef LP_MFIR_COMPILER_REGISTERS_H
#define LP_MFIR_COMPILER_REGISTERS_H
#include "mfir/compiler/state.h"
#include "mfir/import/cracking.h"

/* Empty when zeroed. Its owner frees the two maps. */
typedef struct {
    lp_map names; /* Ours, by the simulator's number. */
    uint64_t numbers[LP_FIRST_TEMPORARY], last_use[LP_FIRST_TEMPORARY], clock;
    struct lp_register_path {
        int64_t writers[LP_FIRST_TEMPORARY];
        uint8_t holders[LP_FIRST_TEMPORARY]; /* The one that stands for it, or 0. */
    } paths[2];                              /* The correct path, and the wrong one. */
    lp_map sites;
    uint8_t results[LP_RECALLED_FLOWS]; /* By flow: the register that stands for its result. */
    bool has_dropped;                   /* A micro-op had more producers than a list holds. */
} lp_register_namer;

typedef struct {
    lp_registers sources; /* Those that were ready last come first. */
    lp_registers dests;
} lp_operands;

/* When all names are taken, the one that has gone unused for longest is given anew. */
lp_reg lp_register_name(lp_register_namer *namer, uint64_t number);
/* From the flow's sources and dests, which also give it its producers. */
lp_operands lp_operands_by_registers(lp_register_namer *namer, const lp_compiler *compiler,
                                     lp_open_flow *flow, bool squashed);
/* From its producers. Each `site`, which is a static micro-op, is given a register to write. */
lp_operands lp_operands_by_producers(lp_register_namer *namer, const lp_compiler *compiler,
                                     lp_open_flow *flow, uint64_t site);
#endif
