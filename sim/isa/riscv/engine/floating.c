#include "sim/isa/riscv/engine/floating.h"
#include "sim/isa/riscv/engine/ieee754.h"
#include <math.h>

enum { FRM_SHIFT = 5, FRM_MASK = 7, FFLAGS_MASK = 0x1f, FCSR_MASK = 0xff, DYNAMIC_ROUNDING = 7 };

typedef union {
    uint64_t bits;
    double value;
} host_double;

typedef union {
    uint32_t bits;
    float value;
} host_single;

static uint64_t operand(const lp_cpu_state *state, unsigned number, bool is_double)
{
    uint64_t bits = state->vectors[number][0];
    if (is_double) return bits;
    return bits >= LP_RISCV_NAN_BOX ? (uint32_t)bits : lp_float_nan(false);
}

static uint64_t magnitude_of(const lp_float_context *context, uint64_t value)
{
    return value & (lp_float_sign(context->is_double) - 1);
}

static inline uint64_t on_host_as_double(unsigned operation, host_double a, host_double b,
                                         host_double c)
{
    switch (operation) {
    case LP_RISCV_DO_FADD: return (host_double){.value = a.value + b.value}.bits;
    case LP_RISCV_DO_FMUL: return (host_double){.value = a.value * b.value}.bits;
    case LP_RISCV_DO_FDIV: return (host_double){.value = a.value / b.value}.bits;
    case LP_RISCV_DO_FSQRT: return (host_double){.value = sqrt(a.value)}.bits;
    default: return (host_double){.value = fma(a.value, b.value, c.value)}.bits;
    }
}

static inline uint64_t on_host_as_single(unsigned operation, host_single a, host_single b,
                                         host_single c)
{
    switch (operation) {
    case LP_RISCV_DO_FADD: return (host_single){.value = a.value + b.value}.bits;
    case LP_RISCV_DO_FMUL: return (host_single){.value = a.value * b.value}.bits;
    case LP_RISCV_DO_FDIV: return (host_single){.value = a.value / b.value}.bits;
    case LP_RISCV_DO_FSQRT: return (host_single){.value = sqrtf(a.value)}.bits;
    default: return (host_single){.value = fmaf(a.value, b.value, c.value)}.bits;
    }
}

/* Most programs round to nearest and have long since been inexact. A result well within the normal
 * range can raise no other flag, so then the host's own arithmetic will do. */
static inline uint64_t arithmetic(lp_float_context *context, unsigned operation, uint64_t a,
                                  uint64_t b, uint64_t c)
{
    const bool is_double = context->is_double;
    if (context->rounding == LP_ROUND_NEAREST_EVEN && context->flags & LP_FLOAT_INEXACT) {
        uint64_t result =
            is_double
                ? on_host_as_double(operation, (host_double){a}, (host_double){b}, (host_double){c})
                : on_host_as_single(operation, (host_single){(uint32_t)a},
                                    (host_single){(uint32_t)b}, (host_single){(uint32_t)c});
        uint64_t magnitude = magnitude_of(context, result);
        if (magnitude > lp_float_hidden_bit(is_double) && magnitude < lp_float_infinity(is_double))
            return result;
    }
    switch (operation) {
    case LP_RISCV_DO_FADD: return lp_float_add(context, a, b);
    case LP_RISCV_DO_FMUL: return lp_float_multiply(context, a, b);
    case LP_RISCV_DO_FDIV: return lp_float_divide(context, a, b);
    case LP_RISCV_DO_FSQRT: return lp_float_root(context, a);
    default: return lp_float_multiply_add(context, a, b, c);
    }
}

/* A signalling one is also an invalid operation. */
static bool is_nan(lp_float_context *context, uint64_t value)
{
    uint64_t magnitude = magnitude_of(context, value);
    if (magnitude <= lp_float_infinity(context->is_double)) return false;
    if (magnitude < lp_float_nan(context->is_double)) context->flags |= LP_FLOAT_INVALID;
    return true;
}

/* An integer in the same order as the numbers. The two zeros are equal. */
static int64_t rank_of(const lp_float_context *context, uint64_t value)
{
    uint64_t magnitude = magnitude_of(context, value);
    return magnitude == value ? (int64_t)magnitude : -(int64_t)magnitude;
}

static bool compare(lp_float_context *context, unsigned operation, uint64_t a, uint64_t b)
{
    bool a_is_nan = is_nan(context, a), b_is_nan = is_nan(context, b);
    if (a_is_nan || b_is_nan) {
        if (operation != LP_RISCV_DO_FEQ) context->flags |= LP_FLOAT_INVALID;
        return false;
    }
    int64_t left = rank_of(context, a), right = rank_of(context, b);
    return left == right ? operation != LP_RISCV_DO_FLT
                         : left < right && operation != LP_RISCV_DO_FEQ;
}

static uint64_t extreme(lp_float_context *context, bool greater, uint64_t a, uint64_t b)
{
    bool a_is_nan = is_nan(context, a), b_is_nan = is_nan(context, b);
    if (a_is_nan) return b_is_nan ? lp_float_nan(context->is_double) : b;
    if (b_is_nan) return a;
    int64_t left = rank_of(context, a), right = rank_of(context, b);
    if (left == right) return greater ? a & b : a | b; /* Here -0 is less than +0. */
    return (left > right) == greater ? a : b;
}

/* The bits go from minus to plus infinity, and then come the two kinds of NaN. */
static uint64_t classify(const lp_float_context *context, uint64_t value)
{
    enum { MINUS_ZERO = 3, PLUS_ZERO, SIGNALLING = 8, QUIET };
    const bool is_double = context->is_double;
    const uint64_t magnitude = magnitude_of(context, value);
    if (magnitude > lp_float_infinity(is_double))
        return 1U << (magnitude < lp_float_nan(is_double) ? SIGNALLING : QUIET);
    int from_zero = (magnitude > 0) + (magnitude >= lp_float_hidden_bit(is_double)) +
                    (magnitude == lp_float_infinity(is_double));
    return 1U << (magnitude == value ? PLUS_ZERO + from_zero : MINUS_ZERO - from_zero);
}

/* In a conversion, the field of rs2 names the integer's type. */
enum { TYPE_IS_UNSIGNED = 1, TYPE_IS_LONG = 2 };

static uint64_t to_integer(lp_float_context *context, uint64_t value, unsigned type)
{
    bool is_long = type & TYPE_IS_LONG;
    uint64_t result =
        lp_float_to_integer(context, value, is_long ? 64 : 32, !(type & TYPE_IS_UNSIGNED));
    return is_long ? result : (uint64_t)(int32_t)result;
}

static uint64_t from_integer(lp_float_context *context, uint64_t value, unsigned type)
{
    bool is_signed = !(type & TYPE_IS_UNSIGNED);
    if (!(type & TYPE_IS_LONG)) value = is_signed ? (uint64_t)(int32_t)value : (uint32_t)value;
    return lp_float_from_integer(context, value, is_signed);
}

static uint64_t integer_result(const lp_cpu_state *state, const lp_riscv_op *op,
                               lp_float_context *context)
{
    const uint64_t a = operand(state, op->rs1, context->is_double);
    switch (op->operation) {
    case LP_RISCV_DO_FCVT_TO_INT: return to_integer(context, a, op->rs2);
    case LP_RISCV_DO_FCLASS: return classify(context, a);
    case LP_RISCV_DO_FMV_TO_INT: /* It takes the bits whether they are boxed or not. */
        return context->is_double ? a : (uint64_t)(int32_t)state->vectors[op->rs1][0];
    default: return compare(context, op->operation, a, operand(state, op->rs2, context->is_double));
    }
}

static uint64_t float_result(const lp_cpu_state *state, const lp_riscv_op *op,
                             lp_float_context *context)
{
    const bool is_double = context->is_double;
    const uint64_t a = operand(state, op->rs1, is_double), b = operand(state, op->rs2, is_double);
    const uint64_t c = operand(state, lp_field(op->word, 31, 27), is_double);
    const uint64_t sign = lp_float_sign(is_double);
    switch (op->operation) {
    case LP_RISCV_DO_FADD: return arithmetic(context, LP_RISCV_DO_FADD, a, b, 0);
    case LP_RISCV_DO_FSUB: return arithmetic(context, LP_RISCV_DO_FADD, a, b ^ sign, 0);
    case LP_RISCV_DO_FMUL: return arithmetic(context, LP_RISCV_DO_FMUL, a, b, 0);
    case LP_RISCV_DO_FDIV: return arithmetic(context, LP_RISCV_DO_FDIV, a, b, 0);
    case LP_RISCV_DO_FSQRT: return arithmetic(context, LP_RISCV_DO_FSQRT, a, 0, 0);
    case LP_RISCV_DO_FMADD: return arithmetic(context, LP_RISCV_DO_FMADD, a, b, c);
    case LP_RISCV_DO_FMSUB: return arithmetic(context, LP_RISCV_DO_FMADD, a, b, c ^ sign);
    case LP_RISCV_DO_FNMSUB: return arithmetic(context, LP_RISCV_DO_FMADD, a ^ sign, b, c);
    case LP_RISCV_DO_FNMADD: return arithmetic(context, LP_RISCV_DO_FMADD, a ^ sign, b, c ^ sign);
    case LP_RISCV_DO_FCVT_FORMAT:
        return lp_float_from_other_format(context, operand(state, op->rs1, !is_double));
    case LP_RISCV_DO_FCVT_FROM_INT: return from_integer(context, state->general[op->rs1], op->rs2);
    case LP_RISCV_DO_FSGNJ: return (a & ~sign) | (b & sign);
    case LP_RISCV_DO_FSGNJN: return (a & ~sign) | (~b & sign);
    case LP_RISCV_DO_FSGNJX: return a ^ (b & sign);
    case LP_RISCV_DO_FMIN: return extreme(context, false, a, b);
    case LP_RISCV_DO_FMAX: return extreme(context, true, a, b);
    default: return state->general[op->rs1];
    }
}

bool lp_riscv_compute_float(lp_cpu_state *state, const lp_riscv_op *op)
{
    uint64_t *fcsr = &state->status[LP_RISCV_FCSR];
    /* An instruction that does not round has 0 to 2 in this field, which pass for modes. */
    unsigned rounding = lp_field(op->word, 14, 12);
    if (rounding == DYNAMIC_ROUNDING) rounding = *fcsr >> FRM_SHIFT & FRM_MASK;
    if (rounding > LP_ROUND_NEAREST_AWAY) return false;
    lp_float_context context = {lp_bit(op->word, 25), rounding, *fcsr & FFLAGS_MASK};
    switch (op->operation) {
    case LP_RISCV_DO_FCVT_TO_INT:
    case LP_RISCV_DO_FCLASS:
    case LP_RISCV_DO_FMV_TO_INT:
    case LP_RISCV_DO_FLE:
    case LP_RISCV_DO_FLT:
    case LP_RISCV_DO_FEQ: state->general[op->rd] = integer_result(state, op, &context); break;
    default:
        state->vectors[op->rd][0] =
            float_result(state, op, &context) | (context.is_double ? 0 : LP_RISCV_NAN_BOX);
    }
    *fcsr |= context.flags;
    return true;
}

void lp_riscv_access_fcsr(lp_cpu_state *state, const lp_riscv_op *op)
{
    enum { WRITE = 1, SET };
    const unsigned csr = lp_field(op->word, 31, 20), action = lp_field(op->word, 13, 12);
    const unsigned shift = csr == LP_RISCV_CSR_FRM ? FRM_SHIFT : 0;
    const uint64_t mask = csr == LP_RISCV_CSR_FRM      ? FRM_MASK
                          : csr == LP_RISCV_CSR_FFLAGS ? FFLAGS_MASK
                                                       : FCSR_MASK;
    uint64_t *fcsr = &state->status[LP_RISCV_FCSR];
    uint64_t old = *fcsr >> shift & mask;
    uint64_t given = lp_bit(op->word, 14) ? op->rs1 : state->general[op->rs1];
    uint64_t changed = action == WRITE ? given : action == SET ? old | given : old & ~given;
    *fcsr = (*fcsr & ~(mask << shift)) | (changed & mask) << shift;
    state->general[op->rd] = old;
}
