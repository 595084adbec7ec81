/* sim/isa/x86/engine/trail.h: the code by which a block leaves its words in the trail. Getting at
 * the trail takes two registers, so the addresses of several instructions are noted together, as
 * early as they are known. */
#ifndef LP_SIM_ISA_X86_ENGINE_TRAIL_H
#define LP_SIM_ISA_X86_ENGINE_TRAIL_H
#include "sim/isa/x86/engine/cache.h"

typedef struct {
    const lp_x86_instruction *instruction;
    const ZydisDecodedOperand *operand;
    int32_t adjustment; /* For what pushes and pops do to the stack pointer meanwhile. */
    uint8_t kind;       /* The top byte of its words. */
    uint8_t words;      /* 0 if those of its neighbours name its line. */
    uint8_t noted_at;   /* The index of an instruction, before which it is noted. */
} lp_x86_trail_access;

typedef struct {
    lp_trail_block block;
    lp_x86_trail_access accesses[3 * LP_X86_BLOCK_INSTRUCTIONS];
    unsigned count, words;
    unsigned noted, noted_words; /* So far. */
} lp_x86_trail_plan;

void lp_x86_plan_trail(const lp_x86_instruction *instructions, unsigned count,
                       lp_x86_trail_plan *plan);
/* Call it before each instruction in turn. Before the first, rcx is spilled, and it restores it. */
void lp_x86_emit_trail(lp_x86_emitter *out, lp_x86_trail_plan *plan, unsigned index);
#endif
