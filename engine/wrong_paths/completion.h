/* engine/wrong_paths/completion.h: whole wrong paths for a recording from another simulator.
 *
 * Such a recording has a wrong path only where that simulator mispredicted, only as far as it
 * fetched, and with addresses only for what it executed. Another predictor or a larger window needs
 * more. So each branch that the machine's predictor gets wrong keeps what was recorded, and goes on
 * through the code that has been seen, as the predictor steers. convergence.h gives addresses. */
#ifndef LP_ENGINE_WRONG_PATHS_COMPLETION_H
#define LP_ENGINE_WRONG_PATHS_COMPLETION_H
#include "mfir/schema/source.h"
#include "scenarios/machine.h"

/* Does nothing unless *source holds LP_HOLDS_PARTIAL_PATHS and the machine, which may be NULL,
 * follows wrong paths. On failure it closes *source. */
lp_status lp_complete_wrong_paths(lp_source **source, const lp_machine *machine, lp_error *err);
#endif
