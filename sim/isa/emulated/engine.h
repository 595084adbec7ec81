/* sim/isa/emulated/engine.h: the engine for instruction sets that have none of their own. Unicorn
 * executes them, in a process of its own: its licence does not mix with that of GSL. */
#ifndef LP_SIM_ISA_EMULATED_ENGINE_H
#define LP_SIM_ISA_EMULATED_ENGINE_H
#include "sim/isa/decoded.h"
#include "sim/isa/emulated/registers.h"

/* What differs between those instruction sets. */
typedef struct {
    const lp_cpu *cpu;
    void (*decode)(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out);
    const char *advice; /* What to do about an instruction that cannot be run. */
    lp_register_abi registers;
} lp_emulated_abi;

/* For lp_isa.new_engine, where `abi` is an lp_emulated_abi. It needs a backing file, and never
 * fails. */
lp_status lp_emulated_engine_new(const void *abi, const lp_engine_host *host, lp_engine **out,
                                 lp_error *err);
#endif
