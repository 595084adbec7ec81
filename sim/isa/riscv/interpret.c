/* RV64I and M, and floating-point loads and stores, for wrong paths. */
#include "sim/isa/riscv/decode.h"
#include "sim/isa/riscv/opcodes.h"

enum { ADD, SHIFT_LEFT, LESS, BELOW, XOR, SHIFT_RIGHT, OR, AND };
enum { MULTIPLY, HIGH, HIGH_MIXED, HIGH_UNSIGNED, DIVIDE, DIVIDE_UNSIGNED, REST, REST_UNSIGNED };

static uint64_t basic(unsigned operation, bool alternate, uint64_t left, uint64_t right)
{
    switch (operation) {
    case ADD: return alternate ? left - right : left + right;
    case SHIFT_LEFT: return left << right % 64;
    case LESS: return (int64_t)left < (int64_t)right;
    case BELOW: return left < right;
    case XOR: return left ^ right;
    case SHIFT_RIGHT:
        return alternate ? (uint64_t)((int64_t)left >> right % 64) : left >> right % 64;
    case OR: return left | right;
    default: return left & right;
    }
}

static uint64_t multiplicative(unsigned operation, uint64_t left, uint64_t right)
{
    __int128 wide = (int64_t)left; /* So that no quotient overflows. */
    switch (operation) {
    case MULTIPLY: return left * right;
    case HIGH: return (uint64_t)(wide * (int64_t)right >> 64);
    case HIGH_MIXED: return (uint64_t)(wide * right >> 64);
    case HIGH_UNSIGNED: return (uint64_t)((unsigned __int128)left * right >> 64);
    case DIVIDE: return right ? (uint64_t)(wide / (int64_t)right) : UINT64_MAX;
    case DIVIDE_UNSIGNED: return right ? left / right : UINT64_MAX;
    case REST: return right ? (uint64_t)(wide % (int64_t)right) : left;
    default: return right ? left % right : left;
    }
}

static uint64_t widen(uint64_t value, bool is_signed)
{
    return is_signed ? (uint64_t)(int32_t)value : (uint32_t)value;
}

static uint64_t compute(uint32_t word, uint64_t left, uint64_t right)
{
    unsigned operation = lp_field(word, 14, 12);
    bool two_registers = lp_bit(word, 5), narrow = lp_bit(word, 3);
    if (two_registers && lp_bit(word, 25)) {
        if (!narrow) return multiplicative(operation, left, right);
        bool is_signed = !(operation & 1);
        return widen(multiplicative(operation, widen(left, is_signed), widen(right, is_signed)),
                     true);
    }
    bool alternate = lp_bit(word, 30) && (two_registers || operation == SHIFT_RIGHT);
    if (!narrow) return basic(operation, alternate, left, right);
    return widen(
        basic(operation, alternate, widen(left, alternate), operation ? right % 32 : right), true);
}

static bool is_taken(uint32_t word, uint64_t left, uint64_t right)
{
    bool less = basic(lp_bit(word, 13) ? BELOW : LESS, false, left, right);
    return (lp_bit(word, 14) ? less : left == right) != lp_bit(word, 12);
}

static uint64_t load(const void *memory, unsigned bytes, bool is_signed)
{
    uint64_t value = 0;
    memcpy(&value, memory, bytes);
    unsigned unused_bits = 64 - 8 * bytes;
    return is_signed ? (uint64_t)((int64_t)(value << unused_bits) >> unused_bits) : value;
}

bool lp_riscv_interpret(lp_cpu_state *state, const lp_outline *outline, void *memory)
{
    uint32_t word = outline->long_form;
    unsigned rd = lp_field(word, 11, 7), rs2 = lp_field(word, 24, 20),
             bytes = outline->access.bytes;
    uint64_t left = state->general[lp_field(word, 19, 15)], right = state->general[rs2];
    uint64_t immediate = (uint64_t)lp_riscv_immediate(word), next = state->pc + outline->length;
    uint64_t *dest = &state->general[rd];
    switch (lp_field(word, 6, 0)) {
    case LP_RISCV_OP_IMM:
    case LP_RISCV_OP_IMM_32: *dest = compute(word, left, immediate); break;
    case LP_RISCV_OP:
    case LP_RISCV_OP_32: *dest = compute(word, left, right); break;
    case LP_RISCV_LUI: *dest = widen(immediate << 12, true); break;
    case LP_RISCV_AUIPC: *dest = state->pc + widen(immediate << 12, true); break;
    case LP_RISCV_LOAD: *dest = load(memory, bytes, !lp_bit(word, 14)); break;
    case LP_RISCV_STORE: memcpy(memory, &right, bytes); break;
    case LP_RISCV_STORE_FP: memcpy(memory, state->vectors[rs2], bytes); break;
    case LP_RISCV_LOAD_FP:
        state->vectors[rd][0] = UINT64_MAX; /* A single is kept inside a NaN. */
        memcpy(state->vectors[rd], memory, bytes);
        break;
    case LP_RISCV_BRANCH:
        if (is_taken(word, left, right)) next = state->pc + immediate;
        break;
    case LP_RISCV_JAL:
    case LP_RISCV_JALR:
        *dest = next;
        next = (lp_bit(word, 3) ? state->pc + immediate : left + immediate) & ~UINT64_C(1);
        break;
    default: return false;
    }
    state->general[LP_RISCV_ZERO] = 0;
    state->pc = next;
    return true;
}
