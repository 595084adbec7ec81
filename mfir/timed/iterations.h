/* mfir/timed/iterations.h: loop iteration numbers, from instructions in fetch order. Each call has
 * its own loops, so recursion does not disturb its caller's count. */
#ifndef LP_MFIR_TIMED_ITERATIONS_H
#define LP_MFIR_TIMED_ITERATIONS_H
#include "mfir/schema/code.h"

typedef struct lp_iterations lp_iterations;

lp_iterations *lp_iterations_new(const lp_code *code);
void lp_iterations_free(lp_iterations *iterations); /* Accepts NULL. */

/* The iteration of the instruction's innermost loop, from 0, or LP_ABSENT outside loops. What a
 * wrong path does is forgotten at the next instruction of the correct path. */
int64_t lp_iterations_step(lp_iterations *iterations, uint32_t instruction, bool wrong_path);
#endif
