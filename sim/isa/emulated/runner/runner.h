/* sim/isa/emulated/runner/runner.h: executes the requests of the exchange. */
#ifndef LP_SIM_ISA_EMULATED_RUNNER_RUNNER_H
#define LP_SIM_ISA_EMULATED_RUNNER_RUNNER_H
#include "sim/isa/emulated/exchange.h"
#include "sim/isa/emulated/runner/target.h"

typedef struct lp_runner lp_runner;

/* The guest's backing file must be mapped at the guest's addresses. */
lp_runner *lp_runner_new(const lp_unicorn_target *target, lp_exchange *exchange);
void lp_runner_free(lp_runner *runner);
bool lp_runner_serve(lp_runner *runner); /* False when Unicorn cannot be set up. */
#endif
