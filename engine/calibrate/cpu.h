/* engine/calibrate/cpu.h: what the host's CPU says of itself. */
#ifndef LP_ENGINE_CALIBRATE_CPU_H
#define LP_ENGINE_CALIBRATE_CPU_H
#include "scenarios/machine.h"

typedef struct {
    char vendor[16], brand[52]; /* Empty on other hosts than x86-64. */
    uint32_t family, model, stepping;
    bool has_avx512, is_virtual;
    struct {
        uint64_t bytes; /* 0 when it is not reported. */
        uint32_t ways;
    } caches[LP_LEVEL_DRAM]; /* Those that hold data. */
} lp_cpu;

lp_cpu lp_host_cpu(void);

/* The shipped machine that has this CPU's core, or else the nearest one. */
const char *lp_nearest_machine(const lp_cpu *cpu, bool *has_same_core);
/* Up to Cooper Lake. It is as wide as `skylake`, but has other ports and caches, and AVX-512. */
bool lp_is_skylake_server(const lp_cpu *cpu);

/* The value of x86.avx512. Libraries are not led to code that the machine has no timings for. */
const char *lp_avx512_choice(const lp_cpu *cpu, const lp_machine *machine);
#endif
