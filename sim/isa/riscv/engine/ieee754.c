/* Each operation unpacks its operands, finds a result that is exact but for a sticky bit, and
 * rounds it once. */
#include "sim/isa/riscv/engine/ieee754.h"
#include <math.h>

typedef unsigned __int128 wide;

/* Where significands get their top bit: with room for a carry, in 128 bits or in 64. */
enum { WIDE_TOP = 125, NARROW_TOP = 62 };

typedef enum { ZERO, FINITE, INFINITE, NOT_A_NUMBER } number_kind;

/* A finite one is significand * 2^exponent. */
typedef struct {
    wide significand;
    int exponent;
    uint8_t kind;
    bool negative;
} number;

static int fraction_bits(bool is_double)
{
    return is_double ? 52 : 23;
}

static int least_exponent(bool is_double)
{
    return is_double ? -1022 : -126;
}

static inline number unpack_as(lp_float_context *context, bool is_double, uint64_t value)
{
    const uint64_t hidden = lp_float_hidden_bit(is_double);
    const uint64_t magnitude = value & (lp_float_sign(is_double) - 1);
    number result = {.negative = magnitude != value};
    if (magnitude > lp_float_infinity(is_double)) {
        if (magnitude < lp_float_nan(is_double)) context->flags |= LP_FLOAT_INVALID;
        result.kind = NOT_A_NUMBER;
    } else if (magnitude == lp_float_infinity(is_double)) {
        result.kind = INFINITE;
    } else if (magnitude) {
        int field = (int)(magnitude >> fraction_bits(is_double));
        result.kind = FINITE;
        result.significand = field ? hidden | (magnitude & (hidden - 1)) : magnitude;
        result.exponent =
            least_exponent(is_double) + (field ? field - 1 : 0) - fraction_bits(is_double);
    }
    return result;
}

static inline number unpack(lp_float_context *context, uint64_t value)
{
    return unpack_as(context, context->is_double, value);
}

static number invalid(lp_float_context *context)
{
    context->flags |= LP_FLOAT_INVALID;
    return (number){.kind = NOT_A_NUMBER};
}

/* The lowest bit is sticky: it is set if any that was shifted out was. */
static inline wide shift_right(wide value, int count)
{
    if (count >= 128) return value != 0;
    return value >> count | (value >> count << count != value);
}

static inline number with_top_bit(number finite, int top)
{
    uint64_t high = (uint64_t)(finite.significand >> 64), low = (uint64_t)finite.significand;
    int excess = (high ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll(low)) - top;
    finite.significand =
        excess > 0 ? shift_right(finite.significand, excess) : finite.significand << -excess;
    finite.exponent += excess;
    return finite;
}

static bool rounds_outwards(lp_rounding rounding, bool negative)
{
    return rounding == (negative ? LP_ROUND_DOWN : LP_ROUND_UP);
}

static bool rounds_to_nearest(lp_rounding rounding)
{
    return rounding == LP_ROUND_NEAREST_EVEN || rounding == LP_ROUND_NEAREST_AWAY;
}

typedef struct {
    uint64_t magnitude;
    bool inexact;
} rounded;

/* Drops at least one low bit of a magnitude below 2^63. */
static inline rounded round_off(uint64_t magnitude, int count, bool negative, lp_rounding rounding)
{
    if (count > 63) return (rounded){rounds_outwards(rounding, negative), true};
    uint64_t kept = magnitude >> count, rest = magnitude - (kept << count);
    uint64_t half = UINT64_C(1) << (count - 1);
    bool tie_goes_up = rounding == LP_ROUND_NEAREST_AWAY || kept & 1;
    bool up = rounds_to_nearest(rounding) ? rest + tie_goes_up > half
                                          : rest && rounds_outwards(rounding, negative);
    return (rounded){kept + up, rest != 0};
}

static inline uint64_t pack_magnitude(lp_float_context *context, number finite)
{
    const bool is_double = context->is_double;
    const lp_rounding rounding = context->rounding;
    finite = with_top_bit(finite, NARROW_TOP);
    const uint64_t significand = (uint64_t)finite.significand;
    const int extra_bits = NARROW_TOP - fraction_bits(is_double);
    int above_least = finite.exponent + NARROW_TOP - least_exponent(is_double);
    rounded result = round_off(significand, extra_bits, finite.negative, rounding);
    if (above_least < 0) {
        bool is_tiny = above_least < -1 || result.magnitude < 2 * lp_float_hidden_bit(is_double);
        result = round_off(significand, extra_bits - above_least, finite.negative, rounding);
        if (is_tiny && result.inexact) context->flags |= LP_FLOAT_UNDERFLOW;
        above_least = 0;
    }
    if (result.inexact) context->flags |= LP_FLOAT_INEXACT;
    /* The hidden bit, and any carry of the rounding, add to the exponent's field. */
    uint64_t magnitude = ((uint64_t)above_least << fraction_bits(is_double)) + result.magnitude;
    if (magnitude < lp_float_infinity(is_double)) return magnitude;
    context->flags |= LP_FLOAT_OVERFLOW | LP_FLOAT_INEXACT;
    bool is_infinite = rounds_to_nearest(rounding) || rounds_outwards(rounding, finite.negative);
    return lp_float_infinity(is_double) - !is_infinite;
}

static uint64_t pack(lp_float_context *context, number value)
{
    uint64_t sign = value.negative ? lp_float_sign(context->is_double) : 0;
    switch (value.kind) {
    case ZERO: return sign;
    case FINITE: return sign | pack_magnitude(context, value);
    case INFINITE: return sign | lp_float_infinity(context->is_double);
    default: return lp_float_nan(context->is_double);
    }
}

/* Significands have at most 106 bits. So bits are lost only from an operand that is far the
 * smaller, and then too few cancel for the sticky bit to rise to where it would count. */
static inline number sum(lp_float_context *context, number left, number right)
{
    const bool subtracts = left.negative != right.negative;
    const number cancelled = {.kind = ZERO, .negative = context->rounding == LP_ROUND_DOWN};
    if (left.kind == INFINITE && right.kind == INFINITE && subtracts) return invalid(context);
    if (left.kind == ZERO && right.kind == ZERO && subtracts) return cancelled;
    if (left.kind != FINITE || right.kind != FINITE) return left.kind > right.kind ? left : right;
    left = with_top_bit(left, WIDE_TOP);
    right = with_top_bit(right, WIDE_TOP);
    bool left_leads = left.exponent == right.exponent ? left.significand > right.significand
                                                      : left.exponent > right.exponent;
    number larger = left_leads ? left : right, smaller = left_leads ? right : left;
    wide aligned = shift_right(smaller.significand, larger.exponent - smaller.exponent);
    larger.significand += subtracts ? -aligned : aligned;
    return larger.significand ? larger : cancelled;
}

static inline number product(lp_float_context *context, number left, number right)
{
    number result = {.significand = (wide)(uint64_t)left.significand * (uint64_t)right.significand,
                     .exponent = left.exponent + right.exponent,
                     .kind = left.kind > right.kind ? left.kind : right.kind,
                     .negative = left.negative != right.negative};
    if (left.kind != ZERO && right.kind != ZERO) return result;
    if (result.kind == INFINITE) return invalid(context);
    if (result.kind == FINITE) result.kind = ZERO;
    return result;
}

static number quotient(lp_float_context *context, number left, number right)
{
    number result = {.kind = NOT_A_NUMBER, .negative = left.negative != right.negative};
    if (left.kind == NOT_A_NUMBER || right.kind == NOT_A_NUMBER) return result;
    if (left.kind == right.kind && left.kind != FINITE) return invalid(context);
    if (left.kind != right.kind) {
        if (left.kind == FINITE && right.kind == ZERO) context->flags |= LP_FLOAT_DIVIDED_BY_ZERO;
        result.kind = left.kind > right.kind ? INFINITE : ZERO;
        return result;
    }
    left = with_top_bit(left, WIDE_TOP);
    right = with_top_bit(right, NARROW_TOP);
    wide whole = left.significand / right.significand;
    result.kind = FINITE;
    result.significand = whole | (whole * right.significand != left.significand);
    result.exponent = left.exponent - right.exponent;
    return result;
}

static number root(lp_float_context *context, number value)
{
    if (value.kind == ZERO || value.kind == NOT_A_NUMBER) return value;
    if (value.negative) return invalid(context);
    if (value.kind == INFINITE) return value;
    value = with_top_bit(value, WIDE_TOP);
    if (value.exponent % 2) value = with_top_bit(value, WIDE_TOP - 1);
    /* The host's root has 53 good bits. A step of Newton's method leaves it at most 1 too high. */
    wide whole = (uint64_t)sqrt((double)value.significand);
    whole = (whole + value.significand / whole) / 2;
    whole -= whole * whole > value.significand;
    value.significand = whole | (whole * whole != value.significand);
    value.exponent /= 2;
    return value;
}

uint64_t lp_float_add(lp_float_context *context, uint64_t left, uint64_t right)
{
    return pack(context, sum(context, unpack(context, left), unpack(context, right)));
}

uint64_t lp_float_multiply(lp_float_context *context, uint64_t left, uint64_t right)
{
    return pack(context, product(context, unpack(context, left), unpack(context, right)));
}

uint64_t lp_float_multiply_add(lp_float_context *context, uint64_t left, uint64_t right,
                               uint64_t addend)
{
    number exact = product(context, unpack(context, left), unpack(context, right));
    return pack(context, sum(context, exact, unpack(context, addend)));
}

uint64_t lp_float_divide(lp_float_context *context, uint64_t left, uint64_t right)
{
    return pack(context, quotient(context, unpack(context, left), unpack(context, right)));
}

uint64_t lp_float_root(lp_float_context *context, uint64_t value)
{
    return pack(context, root(context, unpack(context, value)));
}

uint64_t lp_float_from_other_format(lp_float_context *context, uint64_t value)
{
    return pack(context, unpack_as(context, !context->is_double, value));
}

uint64_t lp_float_from_integer(lp_float_context *context, uint64_t value, bool is_signed)
{
    bool negative = is_signed && (int64_t)value < 0;
    return pack(context, (number){.significand = negative ? -value : value,
                                  .kind = value ? FINITE : ZERO,
                                  .negative = negative});
}

uint64_t lp_float_to_integer(lp_float_context *context, uint64_t value, unsigned bits,
                             bool is_signed)
{
    const number source = unpack(context, value);
    if (source.kind == ZERO) return 0;
    const bool negative = source.negative && source.kind != NOT_A_NUMBER;
    const uint64_t greatest = UINT64_MAX >> (64 - bits + is_signed);
    const uint64_t bound = !negative ? greatest : is_signed ? greatest + 1 : 0;
    wide magnitude = ~(wide)0;
    bool inexact = false;
    if (source.kind == FINITE && source.exponent < 0) {
        rounded whole =
            round_off((uint64_t)source.significand, -source.exponent, negative, context->rounding);
        magnitude = whole.magnitude;
        inexact = whole.inexact;
    } else if (source.kind == FINITE && source.exponent < 64) {
        magnitude = source.significand << source.exponent;
    }
    if (magnitude > bound) {
        context->flags |= LP_FLOAT_INVALID;
        magnitude = bound;
    } else if (inexact) {
        context->flags |= LP_FLOAT_INEXACT;
    }
    return (uint64_t)(negative ? -magnitude : magnitude);
}
