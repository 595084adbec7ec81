/* The instruction sets whose engines are built into `longpole` itself. */
#include "sim/guest/engine.h"
#ifdef __x86_64__
#include "sim/isa/x86/engine/engine.h"
#endif

const lp_isa *const lp_engines[] = {
#ifdef __x86_64__
    &lp_x86_isa,
#endif
    NULL};
