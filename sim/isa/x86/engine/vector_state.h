/* sim/isa/x86/engine/vector_state.h: finds the flows whose cost depends on what the vector
 * registers hold: denormal numbers, and upper halves that are in use. Such a flow names a second
 * entry of the code table, which is its instruction with a flag, so that nothing downstream needs a
 * column for it. */
#ifndef LP_SIM_ISA_X86_ENGINE_VECTOR_STATE_H
#define LP_SIM_ISA_X86_ENGINE_VECTOR_STATE_H
#include "base/map.h"
#include "sim/isa/x86/engine/instruction.h"

enum { LP_X86_WATCHED_FLOWS = 32 };

/* Of one block. Bit n is its instruction n. */
typedef struct {
    uint32_t sse, avx;        /* Those that write a vector register, by their encoding. */
    uint32_t dirties, cleans; /* Those that write an upper half, and that clear them all. */
    bool multiplies;      /* One multiplies, divides or takes a root of floating-point numbers. */
    bool sees_exceptions; /* One reads or sets MXCSR. */
    /* It has met a denormal number, and runs an instruction at a time to show which does. */
    bool is_suspect;
} lp_x86_vector_use;

/* Empty when zeroed. */
typedef struct {
    lp_map flagged_ids; /* By id and flags. */
    uint32_t ids[LP_X86_WATCHED_FLOWS];
    uint32_t hidden_exceptions;
    bool is_dirty, last_was_sse;
} lp_x86_vector_watch;

void lp_x86_note_vector_use(lp_x86_vector_use *use, unsigned index,
                            const lp_x86_instruction *instruction);

/* These two go around a step of the correct path. The second may change the run's instructions. */
void lp_x86_watch_vectors(lp_x86_vector_watch *watch, const lp_x86_vector_use *use,
                          lp_x86_registers *registers);
void lp_x86_flag_vector_flows(lp_x86_vector_watch *watch, lp_x86_vector_use *use,
                              lp_x86_registers *registers, lp_code *code, lp_run *run);

static inline bool lp_x86_uses_vectors(const lp_x86_vector_use *use)
{
    return use->sse | use->avx | use->cleans;
}
#endif
