/* sim/isa/riscv/engine/ieee754.h: single and double arithmetic in integers, with RISC-V's choices
 * where IEEE 754 leaves one: every NaN that results is the canonical one, and tininess is judged
 * after rounding. Hosts differ in both, and none rounds ties away from zero.
 * A value is its encoding, and a single has zeros above it. */
#ifndef LP_SIM_ISA_RISCV_ENGINE_IEEE754_H
#define LP_SIM_ISA_RISCV_ENGINE_IEEE754_H
#include <stdbool.h>
#include <stdint.h>

/* Both are numbered as in the fcsr register. */
typedef enum {
    LP_ROUND_NEAREST_EVEN,
    LP_ROUND_TO_ZERO,
    LP_ROUND_DOWN,
    LP_ROUND_UP,
    LP_ROUND_NEAREST_AWAY
} lp_rounding;
enum {
    LP_FLOAT_INEXACT = 1,
    LP_FLOAT_UNDERFLOW = 2,
    LP_FLOAT_OVERFLOW = 4,
    LP_FLOAT_DIVIDED_BY_ZERO = 8,
    LP_FLOAT_INVALID = 16
};

typedef struct {
    bool is_double; /* The format of the operands and the result. */
    lp_rounding rounding;
    unsigned flags; /* Operations add to them. */
} lp_float_context;

static inline uint64_t lp_float_sign(bool is_double)
{
    return UINT64_C(1) << (is_double ? 63 : 31);
}

/* Also the encoding of the least normal number. */
static inline uint64_t lp_float_hidden_bit(bool is_double)
{
    return UINT64_C(1) << (is_double ? 52 : 23);
}

static inline uint64_t lp_float_infinity(bool is_double)
{
    return lp_float_sign(is_double) - lp_float_hidden_bit(is_double);
}

/* The canonical one. It is the least quiet NaN: any between it and infinity is signalling. */
static inline uint64_t lp_float_nan(bool is_double)
{
    return lp_float_infinity(is_double) | lp_float_hidden_bit(is_double) / 2;
}

uint64_t lp_float_add(lp_float_context *context, uint64_t left, uint64_t right);
uint64_t lp_float_multiply(lp_float_context *context, uint64_t left, uint64_t right);
uint64_t lp_float_multiply_add(lp_float_context *context, uint64_t left, uint64_t right,
                               uint64_t addend);
uint64_t lp_float_divide(lp_float_context *context, uint64_t left, uint64_t right);
uint64_t lp_float_root(lp_float_context *context, uint64_t value);

uint64_t lp_float_from_other_format(lp_float_context *context, uint64_t value);
uint64_t lp_float_from_integer(lp_float_context *context, uint64_t value, bool is_signed);
/* What does not fit in `bits` gives the nearest integer that does, and a NaN the greatest. */
uint64_t lp_float_to_integer(lp_float_context *context, uint64_t value, unsigned bits,
                             bool is_signed);
#endif
