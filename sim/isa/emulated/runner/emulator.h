/* sim/isa/emulated/runner/emulator.h: Unicorn, with all of the guest's address space mapped and
 * nothing protected. Its hook checks each instruction before it runs. */
#ifndef LP_SIM_ISA_EMULATED_RUNNER_EMULATOR_H
#define LP_SIM_ISA_EMULATED_RUNNER_EMULATOR_H
#include "sim/isa/emulated/runner/target.h"

enum { LP_EMULATOR_REGISTERS = 2 * LP_CPU_REGISTERS + LP_CPU_STATUS_REGISTERS };

/* It points into itself, so it is not copied. */
typedef struct {
    uc_engine *unicorn;
    lp_cpu_state state; /* What Unicorn holds, when it is not running. */
    int count, numbers[LP_EMULATOR_REGISTERS];
    void *places[LP_EMULATOR_REGISTERS]; /* In `state`. The general registers come first. */
    uint64_t lost_pc;
} lp_emulator;

typedef enum {
    LP_EMULATOR_STOPPED, /* By the hook. */
    LP_EMULATOR_LOST,    /* It has jumped to `lost_pc`, which is outside the address space. */
    LP_EMULATOR_FAILED   /* The last instruction that the hook saw had no effect. */
} lp_emulator_end;

bool lp_emulator_open(lp_emulator *emulator, const lp_unicorn_target *target, uc_cb_hookcode_t hook,
                      void *context);
void lp_emulator_close(lp_emulator *emulator);

/* Updates all of `state` but its PC. */
lp_emulator_end lp_emulator_run(lp_emulator *emulator, lp_cpu_state *state);
void lp_emulator_forget(lp_emulator *emulator, uint64_t pc); /* Drops its translations. */

/* From within the hook. */
static inline uint64_t lp_emulator_register(const lp_emulator *emulator, unsigned number)
{
    uint64_t value = 0;
    uc_reg_read(emulator->unicorn, emulator->numbers[number], &value);
    return value;
}
#endif
