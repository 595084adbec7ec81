/* sim/isa/x86/engine/emit.h: the few host instructions that the translator writes. Only the
 * comparison changes the flags. Each appends at `at`, where the caller has made sure of room. */
#ifndef LP_SIM_ISA_X86_ENGINE_EMIT_H
#define LP_SIM_ISA_X86_ENGINE_EMIT_H
#include "sim/isa/x86/engine/instruction.h"

typedef struct {
    uint8_t *at;
    lp_x86_context *context; /* A `field` is an offset into it. */
} lp_x86_emitter;

void lp_x86_emit_bytes(lp_x86_emitter *out, const void *bytes, size_t size);
#define LP_X86_EMIT(out, ...) \
    lp_x86_emit_bytes((out), (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

void lp_x86_emit_load(lp_x86_emitter *out, unsigned reg, size_t field);
void lp_x86_emit_store(lp_x86_emitter *out, size_t field, unsigned reg);
void lp_x86_emit_store_word(lp_x86_emitter *out, size_t field, uint32_t value);
void lp_x86_emit_load_signed(lp_x86_emitter *out, unsigned reg, size_t field); /* 32 bits of it. */
void lp_x86_emit_compare(lp_x86_emitter *out, unsigned reg, size_t field);
void lp_x86_emit_store_vector(lp_x86_emitter *out, size_t field, unsigned reg);
void lp_x86_emit_store_zmm(lp_x86_emitter *out, size_t field, unsigned reg);
void lp_x86_emit_field_address(lp_x86_emitter *out, unsigned reg, size_t field);
void lp_x86_emit_jump_through(lp_x86_emitter *out, size_t field);
void lp_x86_emit_call_through(lp_x86_emitter *out, size_t field);

void lp_x86_emit_constant(lp_x86_emitter *out, unsigned reg, uint64_t value);
void lp_x86_emit_store_at(lp_x86_emitter *out, unsigned base, int32_t displacement, unsigned reg);
void lp_x86_emit_store_byte_at(lp_x86_emitter *out, unsigned base, int32_t displacement,
                               uint8_t value);
/* The base or the index may be LP_X86_NO_REGISTER. */
void lp_x86_emit_lea(lp_x86_emitter *out, unsigned reg, unsigned base, unsigned index,
                     unsigned scale, int32_t displacement);
/* reg = base + displacement */
void lp_x86_emit_add(lp_x86_emitter *out, unsigned reg, unsigned base, int32_t displacement);
/* reg = the address of a memory operand + displacement. It may use the second spill. */
void lp_x86_emit_address(lp_x86_emitter *out, unsigned reg, const lp_x86_instruction *instruction,
                         const ZydisDecodedOperand *operand, int32_t displacement);

/* Each returns where its 32-bit displacement is, for lp_x86_patch_jump(). `target` may be NULL. */
uint8_t *lp_x86_emit_jump(lp_x86_emitter *out, const uint8_t *target);
uint8_t *lp_x86_emit_jump_if(lp_x86_emitter *out, unsigned condition_code);
void lp_x86_patch_jump(uint8_t *displacement, const uint8_t *target);
#endif
