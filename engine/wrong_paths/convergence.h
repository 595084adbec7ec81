/* engine/wrong_paths/convergence.h: the addresses of a wrong path that nothing executed, after
 * Eyerman and others (ISPASS 2023).
 *
 * A wrong path often rejoins the correct one. From there on, an access whose registers owe nothing
 * to an instruction that only one of the paths ran has the address that it has on the correct path:
 *
 *   if (table[a] == key) n++;   <- mispredicted, so n differs between the paths
 *   x = table[b];               <- the same address on both
 *   y = table[n];               <- unknown
 */
#ifndef LP_ENGINE_WRONG_PATHS_CONVERGENCE_H
#define LP_ENGINE_WRONG_PATHS_CONVERGENCE_H
#include "mfir/schema/batch.h"

typedef struct {
    const lp_instruction *instruction;
    size_t access; /* The place of its first, among the addresses of its path. */
} lp_path_step;

typedef struct {
    const lp_path_step *steps;
    size_t count;
    uint64_t *addresses;
} lp_path_steps;

/* Both paths start after the same branch. Fills those addresses of `wrong` that are 0, where it
 * can. Values that pass through memory are taken to be the same on both paths. */
void lp_borrow_addresses(lp_path_steps wrong, lp_path_steps correct);
#endif
