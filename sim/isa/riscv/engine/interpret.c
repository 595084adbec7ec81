#include "sim/isa/riscv/engine/interpret.h"
#include "sim/isa/riscv/decode.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

_Static_assert(LP_RUN_MAX_ACCESSES >= 2 * LP_RUN_MAX_FLOWS, "a run has room for atomics alone");

/* The result of an instruction whose name ends in `w`. */
static uint64_t word_of(uint64_t value)
{
    return (uint64_t)(int32_t)value;
}

static uint64_t low_word(uint64_t value)
{
    return (uint32_t)value;
}

static bool is_less(uint64_t left, uint64_t right)
{
    return (int64_t)left < (int64_t)right;
}

static uint64_t divide(uint64_t left, uint64_t right)
{
    if (!right) return UINT64_MAX;
    return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
}

static uint64_t remainder_of(uint64_t left, uint64_t right)
{
    if (!right) return left;
    return right == UINT64_MAX ? 0 : (uint64_t)((int64_t)left % (int64_t)right);
}

static uint64_t divide_unsigned(uint64_t left, uint64_t right)
{
    return right ? left / right : UINT64_MAX;
}

static uint64_t remainder_unsigned(uint64_t left, uint64_t right)
{
    return right ? left % right : left;
}

static uint64_t leading_zeros(uint64_t value)
{
    return value ? (uint64_t)__builtin_clzll(value) : 64;
}

static uint64_t trailing_zeros(uint64_t value)
{
    return value ? (uint64_t)__builtin_ctzll(value) : 64;
}

static uint64_t rotate_right(uint64_t value, uint64_t count)
{
    return value >> count % 64 | value << -count % 64;
}

static uint64_t rotate_word_right(uint64_t value, uint64_t count)
{
    return word_of((value << 32 | low_word(value)) >> count % 32);
}

static uint64_t bit_at(uint64_t index)
{
    return UINT64_C(1) << index % 64;
}

static uint64_t fill_nonzero_bytes(uint64_t value)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    return (((((value & low_bits) + low_bits) | value) & ~low_bits) >> 7) * 0xff;
}

static bool fault(lp_riscv_hart *hart, int signal_number, int code, uint64_t address)
{
    hart->halt =
        (lp_stop){.kind = LP_STOP_FAULT, .signal = signal_number, .code = code, .address = address};
    return false;
}

static ALWAYS_INLINE void note_access(lp_riscv_hart *hart, uint64_t address, uint64_t value)
{
    hart->addresses[hart->access_count] = address;
    hart->values[hart->access_count++] = value;
}

typedef enum { ZERO_EXTENDED, SIGN_EXTENDED, BOXED } extension;

static ALWAYS_INLINE bool load(lp_riscv_hart *hart, uint64_t address, unsigned size, extension how,
                               uint64_t *dest)
{
    if (!lp_riscv_may_access(&hart->access, address, size, false, &hart->halt)) return false;
    const uint64_t value = lp_riscv_read(address, size);
    const unsigned unused = 64 - 8 * size;
    note_access(hart, address, value);
    *dest = how == SIGN_EXTENDED ? (uint64_t)((int64_t)(value << unused) >> unused)
                                 : value | (how == BOXED ? LP_RISCV_NAN_BOX : 0);
    return true;
}

static ALWAYS_INLINE bool store(lp_riscv_hart *hart, uint64_t address, unsigned size,
                                uint64_t value)
{
    if (!lp_riscv_may_access(&hart->access, address, size, true, &hart->halt)) return false;
    lp_riscv_keep(&hart->access, address, size);
    note_access(hart, address, 0);
    memcpy(lp_guest_pointer(address), &value, size);
    return true;
}

/* Another process may share the memory, so this is atomic on the host too. */
static bool replace(uint64_t address, unsigned size, uint64_t old, uint64_t changed)
{
    void *memory = lp_guest_pointer(address);
    if (size == sizeof(uint64_t))
        return __sync_bool_compare_and_swap((uint64_t *)memory, old, changed);
    return __sync_bool_compare_and_swap((uint32_t *)memory, (uint32_t)old, (uint32_t)changed);
}

/* Sign extension keeps the unsigned order of words, so one rule serves both sizes. */
static uint64_t combine(unsigned operation, uint64_t old, uint64_t given)
{
    switch (operation) {
    case LP_RISCV_DO_AMOADD: return old + given;
    case LP_RISCV_DO_AMOXOR: return old ^ given;
    case LP_RISCV_DO_AMOOR: return old | given;
    case LP_RISCV_DO_AMOAND: return old & given;
    case LP_RISCV_DO_AMOMIN: return is_less(old, given) ? old : given;
    case LP_RISCV_DO_AMOMAX: return is_less(old, given) ? given : old;
    case LP_RISCV_DO_AMOMINU: return LP_MIN(old, given);
    case LP_RISCV_DO_AMOMAXU: return LP_MAX(old, given);
    default: return given;
    }
}

static uint64_t extend(uint64_t value, unsigned size)
{
    return size == sizeof(uint64_t) ? value : word_of(value);
}

static bool access_atomically(lp_riscv_hart *hart, const lp_riscv_op *op)
{
    lp_cpu_state *state = &hart->state;
    const unsigned size = lp_bit(op->word, 12) ? sizeof(uint64_t) : sizeof(uint32_t);
    const uint64_t address = state->general[op->rs1], given = extend(state->general[op->rs2], size);
    const bool writes = op->operation != LP_RISCV_DO_LR;
    if (address % size) return fault(hart, SIGBUS, BUS_ADRALN, address);
    if (!lp_riscv_may_access(&hart->access, address, size, writes, &hart->halt)) return false;
    if (writes) lp_riscv_keep(&hart->access, address, size);
    uint64_t old = lp_riscv_read(address, size);
    if (op->operation == LP_RISCV_DO_LR) {
        state->reservation = (lp_reservation){address, size, {old}};
        state->general[op->rd] = extend(old, size);
    } else if (op->operation == LP_RISCV_DO_SC) {
        const lp_reservation held = state->reservation;
        state->reservation = (lp_reservation){0};
        state->general[op->rd] = held.address != address || held.bytes != size ||
                                 !replace(address, size, held.contents[0], given);
    } else {
        while (!replace(address, size, old, combine(op->operation, extend(old, size), given)))
            old = lp_riscv_read(address, size);
        state->general[op->rd] = extend(old, size);
    }
    note_access(hart, address, old);
    if (writes) note_access(hart, address, 0);
    return true;
}

static bool leave(lp_riscv_hart *hart, lp_stop_kind kind)
{
    if (hart->access.is_speculative) return false;
    hart->halt.kind = kind;
    return true;
}

static uint64_t pc_of(const lp_riscv_block *block, const lp_riscv_op *op)
{
    return block->pc + block->offsets[op - block->ops];
}

/* All that is neither integer arithmetic, a plain access nor a branch. */
static bool execute_other(lp_riscv_hart *hart, const lp_riscv_block *block, const lp_riscv_op *op,
                          uint64_t nanoseconds)
{
    switch (op->operation) {
    case LP_RISCV_REFUSED: return false;
    case LP_RISCV_ILLEGAL: return fault(hart, SIGILL, ILL_ILLOPC, pc_of(block, op));
    case LP_RISCV_DO_EBREAK: return fault(hart, SIGTRAP, TRAP_BRKPT, pc_of(block, op));
    case LP_RISCV_DO_ECALL: return leave(hart, LP_STOP_SYSTEM_CALL);
    case LP_RISCV_DO_PAUSE: return leave(hart, LP_STOP_SPIN);
    case LP_RISCV_DO_FENCE: __sync_synchronize(); return true;
    case LP_RISCV_DO_CSR: lp_riscv_access_fcsr(&hart->state, op); return true;
    case LP_RISCV_DO_COUNTER: /* The cycle, time and instruction counters all keep this pace. */
        hart->state.general[op->rd] = nanoseconds + (uint64_t)(op - block->ops);
        return true;
    default:
        if (lp_field(op->word, 6, 0) == LP_RISCV_AMO) return access_atomically(hart, op);
        return lp_riscv_compute_float(&hart->state, op) ||
               fault(hart, SIGILL, ILL_ILLOPC, pc_of(block, op));
    }
}

/* One switch has every common operation, since a second would double the jumps that the host must
 * predict. False, with no effect, where the instruction cannot be executed. */
static ALWAYS_INLINE bool execute(lp_riscv_hart *hart, const lp_riscv_block *block,
                                  const lp_riscv_op *op, uint64_t nanoseconds, uint64_t *next_pc)
{
    uint64_t(*floats)[2] = hart->state.vectors, *dest = &hart->state.general[op->rd];
    const uint64_t a = hart->state.general[op->rs1], rs2 = hart->state.general[op->rs2];
    const uint64_t immediate = (uint64_t)op->immediate, b = rs2 + immediate;
    switch (op->operation) {
    case LP_RISCV_DO_ADD: *dest = a + b; break;
    case LP_RISCV_DO_SUB: *dest = a - b; break;
    case LP_RISCV_DO_SLT: *dest = is_less(a, b); break;
    case LP_RISCV_DO_SLTU: *dest = a < b; break;
    case LP_RISCV_DO_XOR: *dest = a ^ b; break;
    case LP_RISCV_DO_OR: *dest = a | b; break;
    case LP_RISCV_DO_AND: *dest = a & b; break;
    case LP_RISCV_DO_SLL: *dest = a << b % 64; break;
    case LP_RISCV_DO_SRL: *dest = a >> b % 64; break;
    case LP_RISCV_DO_SRA: *dest = (uint64_t)((int64_t)a >> b % 64); break;
    case LP_RISCV_DO_ADDW: *dest = word_of(a + b); break;
    case LP_RISCV_DO_SUBW: *dest = word_of(a - b); break;
    case LP_RISCV_DO_SLLW: *dest = word_of(a << b % 32); break;
    case LP_RISCV_DO_SRLW: *dest = word_of(low_word(a) >> b % 32); break;
    case LP_RISCV_DO_SRAW: *dest = word_of(word_of(a) >> b % 32); break;
    case LP_RISCV_DO_LUI: *dest = immediate; break;
    case LP_RISCV_DO_AUIPC: *dest = block->pc + immediate; break;

    case LP_RISCV_DO_MUL: *dest = a * b; break;
    case LP_RISCV_DO_MULH: *dest = (uint64_t)((__int128)(int64_t)a * (int64_t)b >> 64); break;
    case LP_RISCV_DO_MULHSU: *dest = (uint64_t)((__int128)(int64_t)a * b >> 64); break;
    case LP_RISCV_DO_MULHU: *dest = (uint64_t)((unsigned __int128)a * b >> 64); break;
    case LP_RISCV_DO_MULW: *dest = word_of(a * b); break;
    case LP_RISCV_DO_DIV: *dest = divide(a, b); break;
    case LP_RISCV_DO_DIVU: *dest = divide_unsigned(a, b); break;
    case LP_RISCV_DO_REM: *dest = remainder_of(a, b); break;
    case LP_RISCV_DO_REMU: *dest = remainder_unsigned(a, b); break;
    case LP_RISCV_DO_DIVW: *dest = word_of(divide(word_of(a), word_of(b))); break;
    case LP_RISCV_DO_DIVUW: *dest = word_of(divide_unsigned(low_word(a), low_word(b))); break;
    case LP_RISCV_DO_REMW: *dest = remainder_of(word_of(a), word_of(b)); break;
    case LP_RISCV_DO_REMUW: *dest = word_of(remainder_unsigned(low_word(a), low_word(b))); break;

    case LP_RISCV_DO_SH1ADD: *dest = (a << 1) + b; break;
    case LP_RISCV_DO_SH2ADD: *dest = (a << 2) + b; break;
    case LP_RISCV_DO_SH3ADD: *dest = (a << 3) + b; break;
    case LP_RISCV_DO_ADD_UW: *dest = low_word(a) + b; break;
    case LP_RISCV_DO_SH1ADD_UW: *dest = (low_word(a) << 1) + b; break;
    case LP_RISCV_DO_SH2ADD_UW: *dest = (low_word(a) << 2) + b; break;
    case LP_RISCV_DO_SH3ADD_UW: *dest = (low_word(a) << 3) + b; break;
    case LP_RISCV_DO_SLL_UW: *dest = low_word(a) << b % 64; break;

    case LP_RISCV_DO_ANDN: *dest = a & ~b; break;
    case LP_RISCV_DO_ORN: *dest = a | ~b; break;
    case LP_RISCV_DO_XNOR: *dest = ~(a ^ b); break;
    case LP_RISCV_DO_MIN: *dest = is_less(a, b) ? a : b; break;
    case LP_RISCV_DO_MINU: *dest = LP_MIN(a, b); break;
    case LP_RISCV_DO_MAX: *dest = is_less(a, b) ? b : a; break;
    case LP_RISCV_DO_MAXU: *dest = LP_MAX(a, b); break;
    case LP_RISCV_DO_CLZ: *dest = leading_zeros(a); break;
    case LP_RISCV_DO_CTZ: *dest = trailing_zeros(a); break;
    case LP_RISCV_DO_CPOP: *dest = (uint64_t)__builtin_popcountll(a); break;
    case LP_RISCV_DO_CLZW: *dest = leading_zeros(low_word(a)) - 32; break;
    case LP_RISCV_DO_CTZW: *dest = trailing_zeros(a | bit_at(32)); break;
    case LP_RISCV_DO_CPOPW: *dest = (uint64_t)__builtin_popcountll(low_word(a)); break;
    case LP_RISCV_DO_SEXT_B: *dest = (uint64_t)lp_sign_extend((uint32_t)a, 8); break;
    case LP_RISCV_DO_SEXT_H: *dest = (uint64_t)lp_sign_extend((uint32_t)a, 16); break;
    case LP_RISCV_DO_ZEXT_H: *dest = (uint16_t)a; break;
    case LP_RISCV_DO_ORC_B: *dest = fill_nonzero_bytes(a); break;
    case LP_RISCV_DO_REV8: *dest = __builtin_bswap64(a); break;
    case LP_RISCV_DO_ROL: *dest = rotate_right(a, -b); break;
    case LP_RISCV_DO_ROR: *dest = rotate_right(a, b); break;
    case LP_RISCV_DO_ROLW: *dest = rotate_word_right(a, -b); break;
    case LP_RISCV_DO_RORW: *dest = rotate_word_right(a, b); break;

    case LP_RISCV_DO_BCLR: *dest = a & ~bit_at(b); break;
    case LP_RISCV_DO_BEXT: *dest = (a & bit_at(b)) != 0; break;
    case LP_RISCV_DO_BINV: *dest = a ^ bit_at(b); break;
    case LP_RISCV_DO_BSET: *dest = a | bit_at(b); break;
    case LP_RISCV_DO_CZERO_EQZ: *dest = b ? a : 0; break;
    case LP_RISCV_DO_CZERO_NEZ: *dest = b ? 0 : a; break;

    case LP_RISCV_DO_LB: return load(hart, a + immediate, 1, SIGN_EXTENDED, dest);
    case LP_RISCV_DO_LH: return load(hart, a + immediate, 2, SIGN_EXTENDED, dest);
    case LP_RISCV_DO_LW: return load(hart, a + immediate, 4, SIGN_EXTENDED, dest);
    case LP_RISCV_DO_LD: return load(hart, a + immediate, 8, ZERO_EXTENDED, dest);
    case LP_RISCV_DO_LBU: return load(hart, a + immediate, 1, ZERO_EXTENDED, dest);
    case LP_RISCV_DO_LHU: return load(hart, a + immediate, 2, ZERO_EXTENDED, dest);
    case LP_RISCV_DO_LWU: return load(hart, a + immediate, 4, ZERO_EXTENDED, dest);
    case LP_RISCV_DO_FLW: return load(hart, a + immediate, 4, BOXED, floats[op->rd]);
    case LP_RISCV_DO_FLD: return load(hart, a + immediate, 8, ZERO_EXTENDED, floats[op->rd]);
    case LP_RISCV_DO_SB: return store(hart, a + immediate, 1, rs2);
    case LP_RISCV_DO_SH: return store(hart, a + immediate, 2, rs2);
    case LP_RISCV_DO_SW: return store(hart, a + immediate, 4, rs2);
    case LP_RISCV_DO_SD: return store(hart, a + immediate, 8, rs2);
    case LP_RISCV_DO_FSW: return store(hart, a + immediate, 4, floats[op->rs2][0]);
    case LP_RISCV_DO_FSD: return store(hart, a + immediate, 8, floats[op->rs2][0]);

    case LP_RISCV_DO_BEQ: *next_pc = a == rs2 ? block->pc + immediate : block->end; break;
    case LP_RISCV_DO_BNE: *next_pc = a != rs2 ? block->pc + immediate : block->end; break;
    case LP_RISCV_DO_BLT: *next_pc = is_less(a, rs2) ? block->pc + immediate : block->end; break;
    case LP_RISCV_DO_BGE: *next_pc = !is_less(a, rs2) ? block->pc + immediate : block->end; break;
    case LP_RISCV_DO_BLTU: *next_pc = a < rs2 ? block->pc + immediate : block->end; break;
    case LP_RISCV_DO_BGEU: *next_pc = a >= rs2 ? block->pc + immediate : block->end; break;
    case LP_RISCV_DO_JAL:
        *dest = block->end;
        *next_pc = block->pc + immediate;
        break;
    case LP_RISCV_DO_JALR:
        *dest = block->end;
        *next_pc = (a + immediate) & ~UINT64_C(1);
        break;
    default: return execute_other(hart, block, op, nanoseconds);
    }
    return true;
}

unsigned lp_riscv_interpret(lp_riscv_hart *hart, const lp_riscv_block *block, unsigned count,
                            uint64_t nanoseconds)
{
    uint64_t next_pc = block->end;
    const lp_riscv_op *op = block->ops, *past = op + count;
    for (; op < past && execute(hart, block, op, nanoseconds, &next_pc); op++)
        hart->state.general[LP_RISCV_ZERO] = 0;
    const unsigned done = (unsigned)(op - block->ops);
    hart->state.pc = done == block->count ? next_pc : pc_of(block, op);
    return done;
}
