/* The C extension: each 16-bit instruction stands for one of 32 bits. */
#include "sim/isa/riscv/decode.h"
#include "sim/isa/riscv/opcodes.h"

enum { ZERO = LP_RISCV_ZERO, SP = LP_RISCV_SP, WORD = 2, DOUBLE = 3, ALTERNATE = 0x20 };

static uint32_t i_type(unsigned major, unsigned funct3, unsigned rd, unsigned rs1, int32_t value)
{
    return major | rd << 7 | funct3 << 12 | rs1 << 15 | (uint32_t)value << 20;
}

static uint32_t r_type(unsigned major, unsigned funct3, unsigned rd, unsigned rs1, unsigned rs2,
                       unsigned funct7)
{
    return i_type(major, funct3, rd, rs1, (int32_t)(funct7 << 5 | rs2));
}

static uint32_t s_type(unsigned major, unsigned funct3, unsigned rs1, unsigned rs2, int32_t offset)
{
    return r_type(major, funct3, offset & 0x1f, rs1, rs2, (unsigned)offset >> 5);
}

/* Gathers an immediate from bit 12 downwards. `places` gives where each bit goes, as a hexadecimal
 * digit, or `-` for a bit of another field. */
static int32_t gather(uint16_t half, const char *places)
{
    uint32_t value = 0;
    for (unsigned i = 0; places[i]; i++)
        if (places[i] != '-')
            value |= lp_bit(half, 12 - i)
                     << (places[i] <= '9' ? places[i] - '0' : places[i] - 'a' + 10);
    return (int32_t)value;
}

/* Three bits name x8 to x15. */
static unsigned short_register(uint16_t half, unsigned low)
{
    return 8 + lp_field(half, low + 2, low);
}

static uint32_t expand_quadrant_0(uint16_t half)
{
    unsigned data = short_register(half, 2), base = short_register(half, 7);
    int32_t of_word = gather(half, "543---26"), of_double = gather(half, "543---76");
    int32_t from_stack = gather(half, "54987623");
    switch (lp_field(half, 15, 13)) {
    case 0: return from_stack ? i_type(LP_RISCV_OP_IMM, 0, data, SP, from_stack) : 0;
    case 1: return i_type(LP_RISCV_LOAD_FP, DOUBLE, data, base, of_double);
    case 2: return i_type(LP_RISCV_LOAD, WORD, data, base, of_word);
    case 3: return i_type(LP_RISCV_LOAD, DOUBLE, data, base, of_double);
    case 5: return s_type(LP_RISCV_STORE_FP, DOUBLE, base, data, of_double);
    case 6: return s_type(LP_RISCV_STORE, WORD, base, data, of_word);
    case 7: return s_type(LP_RISCV_STORE, DOUBLE, base, data, of_double);
    default: return 0;
    }
}

static uint32_t expand_arithmetic(uint16_t half, int32_t value)
{
    static const uint8_t sub_xor_or_and[] = {0, 4, 6, 7};
    unsigned rd = short_register(half, 7), rs2 = short_register(half, 2);
    unsigned operation = lp_field(half, 6, 5), funct7 = operation == 0 ? ALTERNATE : 0;
    switch (lp_field(half, 11, 10)) {
    case 0: return i_type(LP_RISCV_OP_IMM, 5, rd, rd, value & 0x3f);
    case 1: return i_type(LP_RISCV_OP_IMM, 5, rd, rd, ALTERNATE << 5 | (value & 0x3f));
    case 2: return i_type(LP_RISCV_OP_IMM, 7, rd, rd, value);
    default:
        if (lp_bit(half, 12)) /* subw, addw */
            return operation < 2 ? r_type(LP_RISCV_OP_32, 0, rd, rd, rs2, funct7) : 0;
        return r_type(LP_RISCV_OP, sub_xor_or_and[operation], rd, rd, rs2, funct7);
    }
}

static uint32_t expand_jump(uint16_t half)
{
    uint32_t offset = (uint32_t)lp_sign_extend((uint32_t)gather(half, "b498a673215"), 12);
    return LP_RISCV_JAL | lp_field(offset, 19, 12) << 12 | lp_bit(offset, 11) << 20 |
           lp_field(offset, 10, 1) << 21 | lp_bit(offset, 20) << 31;
}

static uint32_t expand_branch(uint16_t half)
{
    uint32_t offset = (uint32_t)lp_sign_extend((uint32_t)gather(half, "843---76215"), 9);
    /* As a store's offset, but with bit 11 in the place of bit 0. */
    return s_type(LP_RISCV_BRANCH, lp_bit(half, 13), short_register(half, 7), ZERO,
                  (int32_t)(lp_field(offset, 11, 1) << 1 | lp_bit(offset, 11)));
}

static uint32_t expand_quadrant_1(uint16_t half)
{
    unsigned rd = lp_field(half, 11, 7);
    int32_t value = lp_sign_extend((uint32_t)gather(half, "5-----43210"), 6);
    int32_t stack_step = lp_sign_extend((uint32_t)gather(half, "9-----46875"), 10);
    switch (lp_field(half, 15, 13)) {
    case 0: return i_type(LP_RISCV_OP_IMM, 0, rd, rd, value);
    case 1: return rd ? i_type(LP_RISCV_OP_IMM_32, 0, rd, rd, value) : 0;
    case 2: return i_type(LP_RISCV_OP_IMM, 0, rd, ZERO, value);
    case 3:
        if (!value) return 0;
        return rd == SP ? i_type(LP_RISCV_OP_IMM, 0, SP, SP, stack_step)
                        : LP_RISCV_LUI | rd << 7 | (uint32_t)value << 12;
    case 4: return expand_arithmetic(half, value);
    case 5: return expand_jump(half);
    default: return expand_branch(half);
    }
}

static uint32_t expand_jump_or_add(uint16_t half)
{
    unsigned rd = lp_field(half, 11, 7), rs2 = lp_field(half, 6, 2);
    bool second_form = lp_bit(half, 12);
    if (rs2) return r_type(LP_RISCV_OP, 0, rd, second_form ? rd : ZERO, rs2, 0);
    if (rd) return i_type(LP_RISCV_JALR, 0, second_form ? LP_RISCV_RA : ZERO, rd, 0);
    return second_form ? LP_RISCV_EBREAK : 0;
}

static uint32_t expand_quadrant_2(uint16_t half)
{
    unsigned rd = lp_field(half, 11, 7), rs2 = lp_field(half, 6, 2);
    int32_t of_load = gather(half, "5-----43876"), of_store = gather(half, "543876");
    switch (lp_field(half, 15, 13)) {
    case 0: return i_type(LP_RISCV_OP_IMM, 1, rd, rd, gather(half, "5-----43210"));
    case 1: return i_type(LP_RISCV_LOAD_FP, DOUBLE, rd, SP, of_load);
    case 2: return rd ? i_type(LP_RISCV_LOAD, WORD, rd, SP, gather(half, "5-----43276")) : 0;
    case 3: return rd ? i_type(LP_RISCV_LOAD, DOUBLE, rd, SP, of_load) : 0;
    case 4: return expand_jump_or_add(half);
    case 5: return s_type(LP_RISCV_STORE_FP, DOUBLE, SP, rs2, of_store);
    case 6: return s_type(LP_RISCV_STORE, WORD, SP, rs2, gather(half, "543276"));
    default: return s_type(LP_RISCV_STORE, DOUBLE, SP, rs2, of_store);
    }
}

uint32_t lp_riscv_expand(uint16_t half)
{
    switch (lp_field(half, 1, 0)) {
    case 0: return expand_quadrant_0(half);
    case 1: return expand_quadrant_1(half);
    default: return expand_quadrant_2(half);
    }
}
