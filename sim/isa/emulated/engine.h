/* sim/isa/emulated/engine.h: the engine for instruction sets that the host cannot run. Unicorn
 * executes them, in a process of its own: its licence does not mix with that of GSL. */
#ifndef LP_SIM_ISA_EMULATED_ENGINE_H
#define LP_SIM_ISA_EMULATED_ENGINE_H
#include "sim/guest/engine.h"
#include "sim/isa/decoded.h"
#include "sim/isa/emulated/cpu.h"

/* What differs between the Linux ABIs of those instruction sets. */
typedef struct {
    const lp_cpu *cpu;
    void (*decode)(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out);
    const char *advice; /* What to do about an instruction that cannot be run. */
    uint64_t *(*register_in_role)(lp_cpu_state *state, lp_role role);

    /* A signal frame is a siginfo_t and a ucontext_t, whose machine context is this long. */
    size_t context_bytes;
    void (*save_context)(const lp_cpu_state *state, void *context);
    void (*load_context)(lp_cpu_state *state, const void *context);
} lp_emulated_abi;

lp_engine *lp_emulated_engine_new(const lp_emulated_abi *abi, const lp_engine_host *host);

/* For lp_isa: the system calls and structures that Linux gives to every newer architecture. */
enum { LP_GENERIC_CALL_COUNT = 512 };
extern const char *const lp_generic_call_names[LP_GENERIC_CALL_COUNT];
size_t lp_generic_stat(const struct stat *host, void *guest);
#endif
