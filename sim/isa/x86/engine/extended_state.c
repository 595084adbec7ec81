#include "sim/isa/x86/engine/extended_state.h"
#include <string.h>

enum { HALF_BYTES = 16, EMPTY_TAG = 3, MXCSR_BITS = 0xffff };
enum { INITIAL_X87_CONTROL = 0x37f, INITIAL_MXCSR = 0x1f80 };

static const lp_x86_xsave_area initial = {.control = INITIAL_X87_CONTROL, .mxcsr = INITIAL_MXCSR};

/* `fnsave` has two tag bits for each register, and `xsave` one that says it is in use. */
static void save_x87(const lp_x86_x87 *x87, lp_x86_xsave_area *area)
{
    area->control = (uint16_t)x87->control;
    area->status = (uint16_t)x87->status;
    area->tags = 0;
    for (unsigned i = 0; i < LP_COUNT_OF(x87->stack); i++) {
        if ((x87->tags >> 2 * i & EMPTY_TAG) != EMPTY_TAG) area->tags |= 1 << i;
        memcpy(area->stack[i], x87->stack[i], sizeof x87->stack[i]);
    }
}

static void load_x87(lp_x86_x87 *x87, const lp_x86_xsave_area *area)
{
    *x87 = (lp_x86_x87){.control = area->control, .status = area->status};
    for (unsigned i = 0; i < LP_COUNT_OF(x87->stack); i++) {
        if (!(area->tags >> i & 1)) x87->tags |= (unsigned)EMPTY_TAG << 2 * i;
        memcpy(x87->stack[i], area->stack[i], sizeof x87->stack[i]);
    }
}

void lp_x86_save_state(const lp_x86_registers *registers, unsigned parts, lp_x86_xsave_area *area)
{
    area->present |= parts;
    if (parts & LP_X86_STATE_X87) save_x87(&registers->x87, area);
    if (parts & (LP_X86_STATE_SSE | LP_X86_STATE_AVX)) {
        area->mxcsr = registers->mxcsr;
        area->mxcsr_mask = MXCSR_BITS;
    }
    for (unsigned i = 0; i < LP_COUNT_OF(registers->vectors); i++) {
        const uint8_t *vector = registers->vectors[i];
        if (parts & LP_X86_STATE_SSE) memcpy(area->lower_halves[i], vector, HALF_BYTES);
        if (parts & LP_X86_STATE_AVX)
            memcpy(area->upper_halves[i], vector + HALF_BYTES, HALF_BYTES);
    }
}

static const lp_x86_xsave_area *source_of(unsigned part, const lp_x86_xsave_area *area)
{
    return area->present & part ? area : &initial;
}

void lp_x86_load_state(lp_x86_registers *registers, unsigned parts, const lp_x86_xsave_area *area)
{
    if (parts & LP_X86_STATE_X87) load_x87(&registers->x87, source_of(LP_X86_STATE_X87, area));
    if (parts & (LP_X86_STATE_SSE | LP_X86_STATE_AVX)) registers->mxcsr = area->mxcsr & MXCSR_BITS;
    for (unsigned i = 0; i < LP_COUNT_OF(registers->vectors); i++) {
        uint8_t *vector = registers->vectors[i];
        if (parts & LP_X86_STATE_SSE)
            memcpy(vector, source_of(LP_X86_STATE_SSE, area)->lower_halves[i], HALF_BYTES);
        if (parts & LP_X86_STATE_AVX)
            memcpy(vector + HALF_BYTES, source_of(LP_X86_STATE_AVX, area)->upper_halves[i],
                   HALF_BYTES);
    }
}

void lp_x86_reset_state(lp_x86_registers *registers)
{
    lp_x86_load_state(registers, LP_X86_STATE_ALL, &initial);
}
