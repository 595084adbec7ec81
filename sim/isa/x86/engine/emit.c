#include "sim/isa/x86/engine/emit.h"
#include <string.h>

enum { REX_W = 0x48, REX_R = 4, REX_X = 2, REX_B = 1, ADDRESS_32 = 0x67 };
enum { MOV_STORE = 0x89, MOV_LOAD = 0x8b, LEA = 0x8d, MOV_CONSTANT = 0xb8, MOV_IMMEDIATE = 0xc7 };
enum { MOV_BYTE = 0xc6, MOVSXD = 0x63, COMPARE = 0x3b };
enum { GROUP_5 = 0xff, GROUP_5_CALL = 2, GROUP_5_JUMP = 4 };
/* Values of the r/m, index and base fields that name no register. */
enum { RM_SIB = 4, RM_PC_RELATIVE = 5, NO_INDEX = 4, NO_BASE = 5 };
enum { MOD_PLAIN = 0, MOD_DISPLACEMENT_8 = 1, MOD_DISPLACEMENT_32 = 2 };

void lp_x86_emit_bytes(lp_x86_emitter *out, const void *bytes, size_t size)
{
    memcpy(out->at, bytes, size);
    out->at += size;
}

/* The layout of both the ModRM and the SIB byte. */
static uint8_t fields(unsigned top, unsigned middle, unsigned bottom)
{
    return (uint8_t)(top << 6 | (middle & 7) << 3 | (bottom & 7));
}

static void emit_field(lp_x86_emitter *out, unsigned reg, size_t field, size_t bytes_after)
{
    LP_X86_EMIT(out, fields(MOD_PLAIN, reg, RM_PC_RELATIVE));
    const uint8_t *end = out->at + sizeof(int32_t) + bytes_after;
    int32_t distance = (int32_t)((const uint8_t *)out->context + field - end);
    lp_x86_emit_bytes(out, &distance, sizeof distance);
}

static void emit_with_field(lp_x86_emitter *out, uint8_t opcode, unsigned reg, size_t field)
{
    LP_X86_EMIT(out, REX_W | (reg & 8 ? REX_R : 0), opcode);
    emit_field(out, reg, field, 0);
}

void lp_x86_emit_load(lp_x86_emitter *out, unsigned reg, size_t field)
{
    emit_with_field(out, MOV_LOAD, reg, field);
}

void lp_x86_emit_store(lp_x86_emitter *out, size_t field, unsigned reg)
{
    emit_with_field(out, MOV_STORE, reg, field);
}

void lp_x86_emit_load_signed(lp_x86_emitter *out, unsigned reg, size_t field)
{
    emit_with_field(out, MOVSXD, reg, field);
}

void lp_x86_emit_compare(lp_x86_emitter *out, unsigned reg, size_t field)
{
    emit_with_field(out, COMPARE, reg, field);
}

void lp_x86_emit_store_vector(lp_x86_emitter *out, size_t field, unsigned reg)
{
    LP_X86_EMIT(out, 0xc5, reg & 8 ? 0x7e : 0xfe, 0x7f); /* vmovdqu, with a ymm register */
    emit_field(out, reg, field, 0);
}

void lp_x86_emit_store_zmm(lp_x86_emitter *out, size_t field, unsigned reg)
{
    const uint8_t inverted_high_bits = (reg & 8 ? 0 : 0x80) | (reg & 16 ? 0 : 0x10);
    LP_X86_EMIT(out, 0x62, inverted_high_bits | 0x61, 0xfe, 0x48, 0x7f); /* vmovdqu64 */
    emit_field(out, reg, field, 0);
}

static void emit_place(lp_x86_emitter *out, unsigned reg, unsigned base, int32_t displacement)
{
    bool is_short = displacement == (int8_t)displacement;
    LP_X86_EMIT(out, fields(is_short ? MOD_DISPLACEMENT_8 : MOD_DISPLACEMENT_32, reg, base));
    if (base % 8 == RM_SIB) LP_X86_EMIT(out, fields(0, NO_INDEX, base));
    lp_x86_emit_bytes(out, &displacement, is_short ? 1 : sizeof displacement);
}

void lp_x86_emit_store_at(lp_x86_emitter *out, unsigned base, int32_t displacement, unsigned reg)
{
    LP_X86_EMIT(out, REX_W | (reg & 8 ? REX_R : 0) | (base & 8 ? REX_B : 0), MOV_STORE);
    emit_place(out, reg, base, displacement);
}

void lp_x86_emit_store_byte_at(lp_x86_emitter *out, unsigned base, int32_t displacement,
                               uint8_t value)
{
    if (base & 8) LP_X86_EMIT(out, (REX_W & ~8) | REX_B);
    LP_X86_EMIT(out, MOV_BYTE);
    emit_place(out, 0, base, displacement);
    LP_X86_EMIT(out, value);
}

void lp_x86_emit_field_address(lp_x86_emitter *out, unsigned reg, size_t field)
{
    emit_with_field(out, LEA, reg, field);
}

void lp_x86_emit_store_word(lp_x86_emitter *out, size_t field, uint32_t value)
{
    LP_X86_EMIT(out, MOV_IMMEDIATE);
    emit_field(out, 0, field, sizeof value);
    lp_x86_emit_bytes(out, &value, sizeof value);
}

void lp_x86_emit_jump_through(lp_x86_emitter *out, size_t field)
{
    LP_X86_EMIT(out, GROUP_5);
    emit_field(out, GROUP_5_JUMP, field, 0);
}

void lp_x86_emit_call_through(lp_x86_emitter *out, size_t field)
{
    LP_X86_EMIT(out, GROUP_5);
    emit_field(out, GROUP_5_CALL, field, 0);
}

void lp_x86_emit_constant(lp_x86_emitter *out, unsigned reg, uint64_t value)
{
    bool wide = value > UINT32_MAX;
    if (wide || reg & 8) LP_X86_EMIT(out, (wide ? REX_W : REX_W & ~8) | (reg & 8 ? REX_B : 0));
    LP_X86_EMIT(out, MOV_CONSTANT | (reg & 7));
    lp_x86_emit_bytes(out, &value, wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

void lp_x86_emit_lea(lp_x86_emitter *out, unsigned reg, unsigned base, unsigned index,
                     unsigned scale, int32_t displacement)
{
    bool has_base = base != LP_X86_NO_REGISTER, has_index = index != LP_X86_NO_REGISTER;
    LP_X86_EMIT(out,
                REX_W | (reg & 8 ? REX_R : 0) | (index & 8 ? REX_X : 0) | (base & 8 ? REX_B : 0),
                LEA, fields(has_base ? MOD_DISPLACEMENT_32 : MOD_PLAIN, reg, RM_SIB),
                fields(has_index && scale ? (unsigned)__builtin_ctz(scale) : 0,
                       has_index ? index : NO_INDEX, has_base ? base : NO_BASE));
    lp_x86_emit_bytes(out, &displacement, sizeof displacement);
}

void lp_x86_emit_add(lp_x86_emitter *out, unsigned reg, unsigned base, int32_t displacement)
{
    lp_x86_emit_lea(out, reg, base, LP_X86_NO_REGISTER, 0, displacement);
}

void lp_x86_emit_address(lp_x86_emitter *out, unsigned reg, const lp_x86_instruction *instruction,
                         const ZydisDecodedOperand *operand, int32_t displacement)
{
    unsigned base = lp_x86_general(operand->mem.base), index = lp_x86_general(operand->mem.index);
    /* The stack pointer is whole even under an address-size prefix. */
    bool narrow = instruction->zydis.address_width == 32 && operand->mem.base != ZYDIS_REGISTER_RSP;
    if (base == LP_X86_NO_REGISTER && index == LP_X86_NO_REGISTER) {
        uint64_t address = (uint64_t)operand->mem.disp.value;
        if (lp_x86_is_pc_relative(operand)) address += lp_x86_next_pc(instruction);
        lp_x86_emit_constant(out, reg, narrow ? (uint32_t)address : address);
    } else {
        if (narrow) LP_X86_EMIT(out, ADDRESS_32);
        lp_x86_emit_lea(out, reg, base, index, operand->mem.scale,
                        (int32_t)operand->mem.disp.value);
    }
    if (displacement) lp_x86_emit_add(out, reg, reg, displacement);

    size_t segment_base = lp_x86_segment_base(operand);
    if (!segment_base) return;
    unsigned helper = reg == LP_RDX ? LP_RAX : LP_RDX;
    lp_x86_emit_store(out, LP_X86_AT(second_spill), helper);
    lp_x86_emit_load(out, helper, segment_base);
    lp_x86_emit_lea(out, reg, reg, helper, 1, 0);
    lp_x86_emit_load(out, helper, LP_X86_AT(second_spill));
}

void lp_x86_patch_jump(uint8_t *displacement, const uint8_t *target)
{
    int32_t distance = (int32_t)(target - (displacement + sizeof distance));
    memcpy(displacement, &distance, sizeof distance);
}

uint8_t *lp_x86_emit_jump(lp_x86_emitter *out, const uint8_t *target)
{
    LP_X86_EMIT(out, 0xe9, 0, 0, 0, 0); /* jmp rel32 */
    uint8_t *displacement = out->at - sizeof(int32_t);
    if (target) lp_x86_patch_jump(displacement, target);
    return displacement;
}

uint8_t *lp_x86_emit_jump_if(lp_x86_emitter *out, unsigned condition_code)
{
    LP_X86_EMIT(out, 0x0f, 0x80 | condition_code, 0, 0, 0, 0); /* jcc rel32 */
    return out->at - sizeof(int32_t);
}
