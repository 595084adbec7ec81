/* The common integer instructions of AArch64, and its plain loads and stores.
 * Each function follows a group in the index of encodings. */
#include "sim/isa/aarch64/forms.h"

enum { RD = 0, RN = 5, RA = 10, RM = 16 }; /* Where the register fields start. */
enum { V_BIT = 28, C_BIT, Z_BIT, N_BIT };
enum { LSL, LSR, ASR, ROR };

typedef struct {
    lp_cpu_state *state;
    uint32_t word;
    unsigned bits; /* Of its operands. */
} operation;

static uint64_t ones(unsigned count)
{
    return UINT64_MAX >> (64 - count);
}

static int64_t as_signed(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t *or_stack(const operation *op, unsigned field)
{
    return &op->state->general[lp_field(op->word, field + 4, field)];
}

static uint64_t or_zero(const operation *op, unsigned field)
{
    bool zero = lp_field(op->word, field + 4, field) == LP_AARCH64_ZERO;
    return zero ? 0 : *or_stack(op, field) & ones(op->bits);
}

static void finish(const operation *op, uint64_t result, bool may_be_stack)
{
    if (may_be_stack || lp_field(op->word, 4, RD) != LP_AARCH64_ZERO)
        *or_stack(op, RD) = result & ones(op->bits);
}

static void set_flags(const operation *op, uint64_t result, bool carry, bool overflow)
{
    op->state->status[LP_AARCH64_NZCV] = (result >> (op->bits - 1) & 1) << N_BIT |
                                         (uint64_t) !(result & ones(op->bits)) << Z_BIT |
                                         (uint64_t)carry << C_BIT | (uint64_t)overflow << V_BIT;
}

static bool holds(const operation *op, unsigned condition)
{
    uint32_t flags = (uint32_t)op->state->status[LP_AARCH64_NZCV];
    bool n = lp_bit(flags, N_BIT), z = lp_bit(flags, Z_BIT);
    bool c = lp_bit(flags, C_BIT), v = lp_bit(flags, V_BIT);
    const bool tests[] = {z, c, n, v, c && !z, n == v, n == v && !z};
    return condition >= 14 || tests[condition / 2] != (condition & 1);
}

static uint64_t shift(uint64_t value, unsigned kind, unsigned count, unsigned bits)
{
    count %= bits;
    switch (kind) {
    case LSL: return value << count;
    case LSR: return value >> count;
    case ASR: return (uint64_t)(as_signed(value, bits) >> count);
    default: return (value >> count | value << (bits - count) % bits) & ones(bits);
    }
}

static uint64_t shifted_register(const operation *op)
{
    return shift(or_zero(op, RM), lp_field(op->word, 23, 22), lp_field(op->word, 15, 10), op->bits);
}

static uint64_t add_or_subtract(const operation *op, uint64_t left, uint64_t right)
{
    bool subtracts = lp_bit(op->word, 30);
    uint64_t mask = ones(op->bits);
    if (subtracts) right = ~right;
    unsigned __int128 sum = (unsigned __int128)(left & mask) + (right & mask) + subtracts;
    uint64_t result = (uint64_t)sum;
    if (lp_bit(op->word, 29))
        set_flags(op, result, sum > mask,
                  as_signed((left ^ result) & (right ^ result), op->bits) < 0);
    return result;
}

static void logical(const operation *op, uint64_t right, bool may_be_stack)
{
    enum { AND, ORR, EOR, ANDS };
    unsigned kind = lp_field(op->word, 30, 29);
    uint64_t left = or_zero(op, RN);
    uint64_t result = kind == ORR ? left | right : kind == EOR ? left ^ right : left & right;
    if (kind == ANDS) set_flags(op, result, false, false);
    finish(op, result, may_be_stack && kind != ANDS);
}

/* A run of ones, rotated within an element that repeats. */
static bool logical_immediate(const operation *op)
{
    unsigned length = lp_field(op->word, 15, 10);
    unsigned sizes = lp_bit(op->word, 22) << 6 | (~length & 0x3f);
    if (sizes < 2) return false;
    unsigned bits = 1U << (31 - __builtin_clz(sizes));
    uint64_t element = shift(ones(length % bits + 1), ROR, lp_field(op->word, 21, 16), bits);
    logical(op, element * (UINT64_MAX / ones(bits)), true);
    return true;
}

static void move_wide(const operation *op)
{
    enum { MOVN, MOVK = 3 };
    unsigned kind = lp_field(op->word, 30, 29), place = 16 * lp_field(op->word, 22, 21);
    uint64_t value = (uint64_t)lp_field(op->word, 20, 5) << place;
    if (kind == MOVK) value |= or_zero(op, RD) & ~(ones(16) << place);
    finish(op, kind == MOVN ? ~value : value, false);
}

static void bit_field(const operation *op)
{
    enum { SBFM, BFM };
    unsigned kind = lp_field(op->word, 30, 29), rotation = lp_field(op->word, 21, 16) % op->bits;
    unsigned top = lp_field(op->word, 15, 10), from = top >= rotation ? rotation : 0;
    unsigned width = top + 1 - from, to = top >= rotation ? 0 : op->bits - rotation;
    uint64_t field = or_zero(op, RN) >> from & ones(width);
    uint64_t result = (kind == SBFM ? (uint64_t)as_signed(field, width) : field) << to;
    if (kind == BFM) result |= or_zero(op, RD) & ~(ones(width) << to);
    finish(op, result, false);
}

static void pc_relative(operation *op)
{
    uint64_t offset = (uint64_t)lp_signed_field(op->word, 23, 5) << 2 | lp_field(op->word, 30, 29);
    unsigned scale = lp_bit(op->word, 31) ? 12 : 0;
    op->bits = 64;
    finish(op, ((op->state->pc >> scale) + offset) << scale, false);
}

static bool with_immediate(operation *op)
{
    uint32_t word = op->word;
    uint64_t constant = (uint64_t)lp_field(word, 21, 10) << 12 * lp_bit(word, 22);
    unsigned __int128 pair = (unsigned __int128)or_zero(op, RN) << op->bits | or_zero(op, RM);
    switch (lp_field(word, 25, 23)) {
    case 0:
    case 1: pc_relative(op); return true;
    case 2:
        finish(op, add_or_subtract(op, *or_stack(op, RN), constant), !lp_bit(word, 29));
        return true;
    case 4: return logical_immediate(op);
    case 5: move_wide(op); return true;
    case 6: bit_field(op); return true;
    case 7: finish(op, (uint64_t)(pair >> lp_field(word, 15, 10)), false); return true; /* extr */
    default: return false;
    }
}

static void add_extended(const operation *op)
{
    unsigned bits = 8U << lp_field(op->word, 14, 13);
    uint64_t value = or_zero(op, RM) & ones(bits);
    if (lp_bit(op->word, 15)) value = (uint64_t)as_signed(value, bits);
    finish(op, add_or_subtract(op, *or_stack(op, RN), value << lp_field(op->word, 12, 10)),
           !lp_bit(op->word, 29));
}

static void conditional_compare(const operation *op)
{
    uint64_t right = lp_bit(op->word, 11) ? lp_field(op->word, 20, 16) : or_zero(op, RM);
    if (holds(op, lp_field(op->word, 15, 12)))
        add_or_subtract(op, or_zero(op, RN), right);
    else
        op->state->status[LP_AARCH64_NZCV] = (uint64_t)lp_field(op->word, 3, 0) << V_BIT;
}

static void conditional_select(const operation *op)
{
    uint64_t other = (or_zero(op, RM) ^ -(uint64_t)lp_bit(op->word, 30)) + lp_bit(op->word, 10);
    finish(op, holds(op, lp_field(op->word, 15, 12)) ? or_zero(op, RN) : other, false);
}

static bool two_sources(const operation *op)
{
    enum { UDIV = 2, SHIFTS = 8 };
    unsigned kind = lp_field(op->word, 15, 10);
    uint64_t left = or_zero(op, RN), right = or_zero(op, RM);
    if (lp_bit(op->word, 30) || (kind != UDIV && kind - SHIFTS > ROR)) return false;
    uint64_t quotient = right ? left / right : 0;
    finish(op, kind == UDIV ? quotient : shift(left, kind - SHIFTS, right % 64, op->bits), false);
    return true;
}

static bool multiply_add(const operation *op)
{
    enum { MADD, SMADDL, UMADDL = 5, UMULH };
    uint64_t left = or_zero(op, RN), right = or_zero(op, RM), product;
    switch (lp_field(op->word, 23, 21)) {
    case MADD: product = left * right; break;
    case SMADDL: product = (uint64_t)(as_signed(left, 32) * as_signed(right, 32)); break;
    case UMADDL: product = (left & ones(32)) * (right & ones(32)); break;
    case UMULH: finish(op, (uint64_t)((unsigned __int128)left * right >> 64), false); return true;
    default: return false;
    }
    finish(op, or_zero(op, RA) + (lp_bit(op->word, 15) ? -product : product), false);
    return true;
}

static bool with_registers(const operation *op)
{
    uint32_t word = op->word;
    if (!lp_bit(word, 28)) {
        if (!lp_bit(word, 24))
            logical(op, shifted_register(op) ^ -(uint64_t)lp_bit(word, 21), false);
        else if (lp_bit(word, 21))
            add_extended(op);
        else
            finish(op, add_or_subtract(op, or_zero(op, RN), shifted_register(op)), false);
        return true;
    }
    if (lp_bit(word, 24)) return multiply_add(op);
    switch (lp_field(word, 23, 21)) {
    case 2: conditional_compare(op); return true;
    case 4: conditional_select(op); return true;
    case 6: return two_sources(op);
    default: return false;
    }
}

static bool is_taken(const operation *op, const lp_aarch64_branch *branch)
{
    if (branch->kind != LP_BRANCH_CONDITIONAL) return true;
    if (branch->reads_flags) return holds(op, lp_field(op->word, 3, 0));
    uint64_t tested = or_zero(op, RD);
    if (lp_bit(op->word, 25))
        tested &= UINT64_C(1) << (lp_bit(op->word, 31) << 5 | lp_field(op->word, 23, 19));
    return (tested != 0) == lp_bit(op->word, 24);
}

static void take_branch(const operation *op)
{
    lp_cpu_state *state = op->state;
    lp_aarch64_branch branch = lp_aarch64_parse_branch(state->pc, op->word);
    uint64_t next = state->pc + LP_AARCH64_LENGTH;
    bool indirect = branch.kind != LP_BRANCH_CONDITIONAL && branch.reg != LP_CPU_NO_REGISTER;
    uint64_t target = indirect ? or_zero(op, RN) : branch.target;
    if (lp_branch_is_call(branch.kind)) state->general[LP_AARCH64_LR] = next;
    state->pc = is_taken(op, &branch) ? target : next;
}

static void move_register(lp_cpu_state *state, const lp_aarch64_transfer *transfer, unsigned number,
                          uint8_t *memory)
{
    unsigned bytes = transfer->access.bytes / transfer->count;
    uint64_t zero = 0, *general = number == LP_AARCH64_ZERO ? &zero : &state->general[number];
    uint64_t *value = transfer->vector ? state->vectors[number] : general;
    if (transfer->kind == LP_AARCH64_STORE) {
        memcpy(memory, value, bytes);
        return;
    }
    value[0] = value[transfer->vector] = 0;
    memcpy(value, memory, bytes);
    if (transfer->signed_bits)
        *value = (uint64_t)as_signed(*value, 8 * bytes) & ones(transfer->signed_bits);
}

/* The architecture leaves open what such a load does, and Unicorn's choice must hold throughout. */
static bool writes_a_register_twice(const lp_aarch64_transfer *load)
{
    const unsigned first = load->registers[0], last = load->registers[load->count - 1];
    const bool steps = load->writes_back && !load->vector && load->access.base != LP_AARCH64_SP;
    return (load->count > 1 && first == last) ||
           (steps && (load->access.base == first || load->access.base == last));
}

static bool move_data(const operation *op, uint8_t *memory)
{
    lp_aarch64_transfer transfer = lp_aarch64_parse_transfer(op->state->pc, op->word);
    bool structures = lp_field(op->word, 29, 26) == 3;
    if (transfer.kind == LP_AARCH64_PREFETCH) return true;
    if (transfer.kind > LP_AARCH64_STORE || structures || transfer.access.rounds_down) return false;
    if (transfer.kind == LP_AARCH64_LOAD && writes_a_register_twice(&transfer)) return false;
    for (size_t i = 0; i < transfer.count; i++)
        move_register(op->state, &transfer, transfer.registers[i],
                      memory + i * transfer.access.bytes / transfer.count);
    if (transfer.writes_back) *or_stack(op, RN) += (uint64_t)transfer.stride;
    return true;
}

bool lp_aarch64_interpret(lp_cpu_state *state, const lp_outline *outline, void *memory)
{
    uint32_t word = outline->word;
    operation op = {state, word, lp_bit(word, 31) ? 64 : 32};
    if (outline->branch) {
        take_branch(&op);
        return true;
    }
    bool done = lp_aarch64_is_hint(word);
    if (outline->access.bytes)
        done = move_data(&op, memory);
    else if (lp_field(word, 28, 26) == 4)
        done = with_immediate(&op);
    else if (lp_field(word, 27, 25) == 5)
        done = with_registers(&op);
    if (done) state->pc += LP_AARCH64_LENGTH;
    return done;
}
