/* sim/isa/x86/engine/emulate.h: the instructions whose results must be the same on every host and
 * in every pass over an execution. */
#ifndef LP_SIM_ISA_X86_ENGINE_EMULATE_H
#define LP_SIM_ISA_X86_ENGINE_EMULATE_H
#include "sim/isa/x86/engine/instruction.h"

/* The features of CPUID leaf 1 in edx, which Linux also gives as AT_HWCAP. */
enum { LP_X86_BASIC_FEATURES = 0x078bfbff };

/* Does all but move the PC. False, with nothing changed, if its memory operand faults. */
bool lp_x86_emulate(lp_x86_registers *registers, const lp_x86_instruction *instruction,
                    const lp_engine_host *host, uint64_t nanoseconds);
void lp_x86_cpuid(uint64_t *general, const lp_engine_host *host);
#endif
