/* mfir/schema/new_core.h: the flow that moves a source to another core. Threads follow each other
 * in one source, and this flow begins the first warm-up of each but the first. Whoever models
 * caches, TLBs or a branch predictor empties them there. */
#ifndef LP_MFIR_SCHEMA_NEW_CORE_H
#define LP_MFIR_SCHEMA_NEW_CORE_H
#include "mfir/schema/instruction.h"

/* Any other flow that warms has a line of code, a line of data or a branch to stand for. */
static inline bool lp_starts_new_core(const lp_instruction *instruction)
{
    return instruction->flags & LP_INSTRUCTION_WARMS && !instruction->pc &&
           !instruction->access_count && !instruction->branch;
}
#endif
