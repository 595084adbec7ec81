#include "sim/isa/x86/engine/extended_state.h"
#include <string.h>

enum { HALF_BYTES = 16, EMPTY_TAG = 3, MXCSR_BITS = 0xffff };
enum { INITIAL_X87_CONTROL = 0x37f, INITIAL_MXCSR = 0x1f80 };

static const lp_x86_xsave_area initial = {.control = INITIAL_X87_CONTROL, .mxcsr = INITIAL_MXCSR};

static const struct {
    unsigned part;
    size_t offset, bytes;
} avx512_parts[] = {
#define PLACE(member) offsetof(lp_x86_avx512, member), sizeof initial.avx512.member
    {LP_X86_STATE_MASKS, PLACE(masks)},
    {LP_X86_STATE_TOPS, PLACE(tops)},
    {LP_X86_STATE_HIGH_VECTORS, PLACE(high_vectors)}};

bool lp_x86_host_has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl");
}

unsigned lp_x86_announced_state(const lp_engine_host *host)
{
    return host->announces_avx512 ? LP_X86_STATE_ALL : LP_X86_STATE_TO_AVX;
}

size_t lp_x86_state_bytes(unsigned parts)
{
    return parts & LP_X86_STATE_AVX512 ? sizeof initial
           : parts & LP_X86_STATE_AVX  ? offsetof(lp_x86_xsave_area, of_mpx)
                                       : offsetof(lp_x86_xsave_area, upper_halves);
}

bool lp_x86_has_avx512_state(const lp_x86_registers *registers)
{
    return memcmp(&registers->avx512, &initial.avx512, sizeof initial.avx512) != 0;
}

void lp_x86_note_avx512_state(lp_x86_context *context)
{
    if (!context->zmm_needs && lp_x86_host_has_avx512() &&
        lp_x86_has_avx512_state(&context->registers))
        context->zmm_needs = LP_X86_NEEDS_ZMM;
}

static void copy_avx512_part(lp_x86_avx512 *to, const lp_x86_avx512 *from, size_t index)
{
    size_t offset = avx512_parts[index].offset;
    memcpy((char *)to + offset, (const char *)from + offset, avx512_parts[index].bytes);
}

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
    for (size_t i = 0; i < LP_COUNT_OF(avx512_parts); i++)
        if (parts & avx512_parts[i].part) copy_avx512_part(&area->avx512, &registers->avx512, i);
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
    for (size_t i = 0; i < LP_COUNT_OF(avx512_parts); i++)
        if (parts & avx512_parts[i].part)
            copy_avx512_part(&registers->avx512, &source_of(avx512_parts[i].part, area)->avx512, i);
}

void lp_x86_reset_state(lp_x86_registers *registers)
{
    lp_x86_load_state(registers, LP_X86_STATE_ALL, &initial);
}
