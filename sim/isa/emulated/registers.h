/* sim/isa/emulated/registers.h: the registers and signal frames of any engine that keeps an
 * lp_cpu_state. */
#ifndef LP_SIM_ISA_EMULATED_REGISTERS_H
#define LP_SIM_ISA_EMULATED_REGISTERS_H
#include "sim/guest/engine.h"
#include "sim/isa/emulated/cpu.h"

typedef struct {
    uint64_t *(*register_in_role)(lp_cpu_state *state, lp_abi_role role);
    /* A signal frame is a siginfo_t and a ucontext_t, whose machine context is this long. */
    size_t context_bytes;
    void (*save_context)(const lp_cpu_state *state, void *context);
    void (*load_context)(lp_cpu_state *state, const void *context);
} lp_register_abi;

/* Such an engine embeds this as its first member. */
typedef struct {
    lp_engine interface;
    const lp_register_abi *abi;
    lp_engine_host host;
    /* Both are as after the last step. The PC alone may cost far less. */
    lp_cpu_state *(*state_of)(lp_engine *interface);
    uint64_t (*pc_of)(lp_engine *interface);
} lp_cpu_engine;

/* Fills in the interface from `get` to `leave_handler`. */
void lp_cpu_engine_serve_registers(lp_cpu_engine *engine);
#endif
