/* engine/continuation.h: in a timed recording, each further piece of a `rep` string is a flow of
 * the kind of an instruction, and does not count as one. */
#ifndef LP_ENGINE_CONTINUATION_H
#define LP_ENGINE_CONTINUATION_H
#include "mfir/timed/reader.h"

/* `instruction` is a flow's, and may be absent. */
static inline bool lp_is_continuation(const lp_code *code, int64_t instruction)
{
    return lp_present(instruction) &&
           lp_code_at(code, (uint32_t)instruction)->flags & LP_INSTRUCTION_CONTINUATION;
}
#endif
