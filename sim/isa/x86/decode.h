/* sim/isa/x86/decode.h: one x86-64 instruction as micro-ops, and where each of its loads and
 * stores goes. Pure functions, which any thread may call. */
#ifndef LP_SIM_ISA_X86_DECODE_H
#define LP_SIM_ISA_X86_DECODE_H
#include "sim/isa/decoded.h"
#include <Zydis/Zydis.h>

enum {
    /* Physical registers that architectural state takes up. */
    LP_X86_INT_REGISTERS = 16,
    LP_X86_FP_REGISTERS = 16,
    LP_X86_NOT_A_GATHER = -1
};

/* The address of a load or store micro-op is that of a memory operand, from the registers as they
 * are before the instruction, plus `displacement`. */
typedef struct {
    uint8_t operand;      /* Among the Zydis operands; it may be a hidden one, such as [rsp]. */
    int8_t element;       /* Which element of a gather's index vector, or LP_X86_NOT_A_GATHER. */
    int16_t displacement; /* -8 for the store of a push, for example. */
} lp_x86_access;

/* It points into itself, so it is not copied. */
typedef struct {
    lp_decoded head;
    /* A `rep` string is a head with no access, and then `piece` once for each `piece_bytes` of the
     * string or part of them. Piece k accesses k * piece_bytes past the start of each operand, in
     * the string's direction. `piece_bytes` is 0 for any other instruction. */
    lp_decoded piece;
    uint32_t piece_bytes;
    /* One for each load and store of `head`, or of `piece` in a `rep` string. */
    lp_x86_access accesses[LP_MAX_UOPS];
} lp_x86_decoded;

/* `bytes` starts at the instruction. Where `available` also covers the next one, fusion with it is
 * marked. `operands` is as ZydisDecoderDecodeFull() gives it. Every instruction can be decoded. */
void lp_x86_decode(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands,
                   uint64_t pc, const uint8_t *bytes, size_t available, lp_x86_decoded *out);

/* The same from bytes alone. False when they are no instruction. */
bool lp_x86_decode_bytes(uint64_t pc, const uint8_t *bytes, size_t available, lp_x86_decoded *out);
#endif
