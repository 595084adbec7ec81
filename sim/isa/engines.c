#include "sim/isa/engines.h"
#ifdef __x86_64__
#include "sim/isa/x86/engine/engine.h"
#endif

const lp_isa *const lp_engines[] = {
#ifdef __x86_64__
    &lp_x86_isa,
#endif
    &lp_aarch64_isa, &lp_riscv_isa, NULL};
