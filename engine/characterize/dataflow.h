/* engine/characterize/dataflow.h: the parallelism that a program's own dependences allow. Every
 * micro-op takes one cycle, branches are known, and only the window of instructions is limited. */
#ifndef LP_ENGINE_CHARACTERIZE_DATAFLOW_H
#define LP_ENGINE_CHARACTERIZE_DATAFLOW_H
#include "mfir/schema/instruction.h"

enum { LP_DATAFLOW_WINDOWS = 4 };

static inline uint32_t lp_dataflow_window(unsigned index)
{
    return 32U << 2 * index;
}

typedef struct lp_dataflow lp_dataflow;

lp_dataflow *lp_dataflow_new(void); /* Release it with free(). */
/* `addresses` are those of the flow's accesses. */
void lp_dataflow_add(lp_dataflow *dataflow, const lp_instruction *instruction,
                     const uint64_t *addresses);
uint64_t lp_dataflow_cycles(const lp_dataflow *dataflow, unsigned window);
#endif
