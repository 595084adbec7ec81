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
    uint64_t *(*register_in_role)(lp_cpu_state *state, lp_abi_role role);

    /* A signal frame is a siginfo_t and a ucontext_t, whose machine context is this long. */
    size_t context_bytes;
    void (*save_context)(const lp_cpu_state *state, void *context);
    void (*load_context)(lp_cpu_state *state, const void *context);
} lp_emulated_abi;

/* For lp_isa.new_engine, where `abi` is an lp_emulated_abi. It never fails. */
lp_status lp_emulated_engine_new(const void *abi, const lp_engine_host *host, lp_engine **out,
                                 lp_error *err);

/* The system calls and structures that Linux gives to every newer architecture. */
enum { LP_GENERIC_CALL_COUNT = 512 };
extern const char *const lp_generic_call_names[LP_GENERIC_CALL_COUNT];
size_t lp_generic_stat(const struct stat *host, void *guest);

/* The fields of an lp_isa that has those, and this engine. */
#define LP_EMULATED_ISA_FIELDS \
    .call_names = lp_generic_call_names, .call_count = LP_GENERIC_CALL_COUNT, .call_bytes = 4, \
    .clone_takes_tls_fourth = true, .convert_stat = lp_generic_stat, .pads_epoll_events = true, \
    .needs_backing = true, .new_engine = lp_emulated_engine_new
#endif
