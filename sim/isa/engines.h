/* sim/isa/engines.h: the emulated instruction sets, which any host can run. */
#ifndef LP_SIM_ISA_ENGINES_H
#define LP_SIM_ISA_ENGINES_H
#include "sim/guest/engine.h"

extern const lp_isa lp_aarch64_isa, lp_riscv_isa;
#endif
