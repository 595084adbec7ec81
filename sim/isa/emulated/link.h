/* sim/isa/emulated/link.h: the engine's end of the exchange, and the runner's process. */
#ifndef LP_SIM_ISA_EMULATED_LINK_H
#define LP_SIM_ISA_EMULATED_LINK_H
#include "sim/guest/engine.h"
#include "sim/isa/emulated/exchange.h"

/* Set `host` and `elf_machine`, and zero the rest. */
typedef struct {
    const lp_engine_host *host;
    uint16_t elf_machine;
    lp_turns turns;
    pid_t owner, runner;
    uint64_t memory_version;
    bool map_is_current; /* Clear it when the stops change. */
} lp_link;

/* Takes `state` through the request. The rest of the result is in link->turns.exchange. Starts a
 * runner if this process has none. */
lp_status lp_link_execute(lp_link *link, lp_runner_request request, lp_cpu_state *state,
                          lp_error *err);
void lp_link_close(lp_link *link);
#endif
