/* sim/isa/x86/engine/extended_state.h: the x87, SSE and AVX registers in the layout of `xsave`.
 * The host's own `xsave` would also write the AVX-512 state that the guest is told is absent. */
#ifndef LP_SIM_ISA_X86_ENGINE_EXTENDED_STATE_H
#define LP_SIM_ISA_X86_ENGINE_EXTENDED_STATE_H
#include "sim/isa/x86/engine/context.h"

enum { LP_X86_STATE_X87 = 1, LP_X86_STATE_SSE = 2, LP_X86_STATE_AVX = 4, LP_X86_STATE_ALL = 7 };

typedef struct {
    uint16_t control, status;
    uint8_t tags, reserved[19];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t stack[8][16];
    uint8_t lower_halves[16][16];
    uint8_t unused[96];
    uint64_t present, rest_of_header[7];
    uint8_t upper_halves[16][16];
} lp_x86_xsave_area;

/* Each acts on the given LP_X86_STATE parts only. */
void lp_x86_save_state(const lp_x86_registers *registers, unsigned parts, lp_x86_xsave_area *area);
void lp_x86_load_state(lp_x86_registers *registers, unsigned parts, const lp_x86_xsave_area *area);
/* All parts, as a program or a signal handler starts with them. */
void lp_x86_reset_state(lp_x86_registers *registers);
#endif
