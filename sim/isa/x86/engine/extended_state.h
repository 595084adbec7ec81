/* sim/isa/x86/engine/extended_state.h: the x87 and vector registers in the layout of `xsave`.
 * The host's own `xsave` would also write state that the guest is told is absent. */
#ifndef LP_SIM_ISA_X86_ENGINE_EXTENDED_STATE_H
#define LP_SIM_ISA_X86_ENGINE_EXTENDED_STATE_H
#include "sim/isa/x86/engine/context.h"

enum { LP_X86_STATE_X87 = 1, LP_X86_STATE_SSE = 2, LP_X86_STATE_AVX = 4, LP_X86_STATE_TO_AVX = 7 };
enum {
    LP_X86_STATE_MASKS = 1 << 5,
    LP_X86_STATE_TOPS = 1 << 6,
    LP_X86_STATE_HIGH_VECTORS = 1 << 7
};
enum { LP_X86_STATE_AVX512 = 7 << 5, LP_X86_STATE_ALL = LP_X86_STATE_TO_AVX | LP_X86_STATE_AVX512 };

typedef struct {
    uint16_t control, status;
    uint8_t tags, reserved[19];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t stack[8][16];
    uint8_t lower_halves[16][16];
    uint8_t unused[96];
    uint64_t present, rest_of_header[7];
    uint8_t upper_halves[16][16];
    uint8_t of_mpx[256];
    lp_x86_avx512 avx512;
} lp_x86_xsave_area;

bool lp_x86_host_has_avx512(void);
/* The parts that the guest is told of. */
unsigned lp_x86_announced_state(const lp_engine_host *host);
size_t lp_x86_state_bytes(unsigned parts); /* Of an area, as far as those need it. */
bool lp_x86_has_avx512_state(const lp_x86_registers *registers); /* Any bit of it is set. */
/* Call it after C has changed the AVX-512 registers. */
void lp_x86_note_avx512_state(lp_x86_context *context);

/* Each acts on the given LP_X86_STATE parts only. */
void lp_x86_save_state(const lp_x86_registers *registers, unsigned parts, lp_x86_xsave_area *area);
void lp_x86_load_state(lp_x86_registers *registers, unsigned parts, const lp_x86_xsave_area *area);
/* All parts, as a program or a signal handler starts with them. */
void lp_x86_reset_state(lp_x86_registers *registers);
#endif
