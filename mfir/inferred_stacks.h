/* mfir/inferred_stacks.h: call stacks for an input that has none, from its calls and returns. What
 * was open when the input began stays unknown. */
#ifndef LP_MFIR_INFERRED_STACKS_H
#define LP_MFIR_INFERRED_STACKS_H
#include "mfir/schema/source.h"

/* Whether a source lacks stacks, and has what they are inferred from. */
bool lp_can_infer_stacks(const lp_source_facts *facts);
/* Takes ownership of such a source. */
lp_source *lp_infer_stacks(lp_source *plain);
#endif
