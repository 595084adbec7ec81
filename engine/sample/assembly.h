/* engine/sample/assembly.h: from the segments that the processes of a run have left, to the windows
 * that stand for it. Those that the run has outgrown become part of the next one's warm state. */
#ifndef LP_ENGINE_SAMPLE_ASSEMBLY_H
#define LP_ENGINE_SAMPLE_ASSEMBLY_H
#include "engine/sample/windows.h"
#include "sim/sample/plan.h"

/* Fills empty windows, whose facts have their `warm_lines`, and all else for a trace. A run that
 * was interrupted is sampled even if it is short, so that its answer comes soon. */
lp_status lp_assemble_windows(const char *folder, const lp_ledger *ledger, lp_windows *windows,
                              lp_error *err);
#endif
