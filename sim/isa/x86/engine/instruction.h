/* sim/isa/x86/engine/instruction.h: a guest instruction as Zydis reads it, and how the engine must
 * treat it. */
#ifndef LP_SIM_ISA_X86_ENGINE_INSTRUCTION_H
#define LP_SIM_ISA_X86_ENGINE_INSTRUCTION_H
#include "sim/isa/x86/engine/context.h"
#include <Zydis/Zydis.h>

typedef enum {
    LP_X86_PLAIN,
    LP_X86_BRANCH,
    /* The host runs these, but C works out their addresses. */
    LP_X86_STRING, /* With a `rep` prefix. */
    LP_X86_SPARSE, /* Gathers, scatters and masked accesses, which may skip parts of their operand.
                    */
    /* C alone deals with the rest. */
    LP_X86_SYSTEM_CALL,
    LP_X86_EMULATED, /* Its result would depend on the host. */
    LP_X86_SPIN,
    LP_X86_TRAP,
    LP_X86_UNSUPPORTED
} lp_x86_treatment;

typedef struct {
    uint64_t pc;
    uint64_t available; /* Executable bytes at `pc`, up to two instructions' worth. */
    lp_x86_treatment treatment;
    ZydisDecodedInstruction zydis;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} lp_x86_instruction;

enum { LP_X86_MAX_PROBE_BYTES = 64 };

/* False when executable memory does not hold all of it. Invalid bytes read as a trap. */
bool lp_x86_fetch(const lp_memory *memory, uint64_t pc, lp_x86_instruction *out);

bool lp_x86_is_avx512(const lp_x86_instruction *instruction);
/* The number of the AVX-512 mask register that says which elements are accessed, or 0. */
unsigned lp_x86_mask_of(const lp_x86_instruction *instruction);
/* With none of these bits in that mask, an operand that is no gather's is not accessed at all. */
uint64_t lp_x86_masked_elements(const ZydisDecodedOperand *operand);
/* LP_X86_NEEDS_XMM and LP_X86_NEEDS_X87. */
unsigned lp_x86_needs(const lp_x86_instruction *instruction);
/* True if it only hints at its memory operand, and so never faults. */
bool lp_x86_is_hint(const lp_x86_instruction *instruction);
/* True if its memory operands tell exactly what it writes, so that a wrong path can undo it. */
bool lp_x86_can_be_undone(const lp_x86_instruction *instruction);

/* The number of the general register that holds `reg`, or LP_X86_NO_REGISTER. */
unsigned lp_x86_general(ZydisRegister reg);
/* Where the context keeps the base of an operand's segment, or 0 if it has none. */
size_t lp_x86_segment_base(const ZydisDecodedOperand *operand);
bool lp_x86_is_pc_relative(const ZydisDecodedOperand *operand);
/* An operand's address before the instruction runs. `element` picks among a gather's indices. */
uint64_t lp_x86_address(const lp_x86_registers *registers, const lp_x86_instruction *instruction,
                        const ZydisDecodedOperand *operand, int element);

/* Fails with the instruction's text and why it cannot be run. */
lp_status lp_x86_refuse(const lp_x86_instruction *instruction, lp_error *err);

static inline uint64_t lp_x86_next_pc(const lp_x86_instruction *instruction)
{
    return instruction->pc + instruction->zydis.length;
}

static inline bool lp_x86_writes_memory(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
}

static inline bool lp_x86_is_stack_push(const ZydisDecodedOperand *operand)
{
    return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
           operand->mem.base == ZYDIS_REGISTER_RSP && lp_x86_writes_memory(operand);
}
#endif
