/* engine/sample/capture.h: one pass over a program or a trace, which leaves its windows. */
#ifndef LP_ENGINE_SAMPLE_CAPTURE_H
#define LP_ENGINE_SAMPLE_CAPTURE_H
#include "engine/sample/windows.h"
#include "engine/workload.h"

typedef struct {
    const lp_machine *machine; /* Whose predictor runs; NULL for none. */
    bool values, stacks;
    uint64_t warm_lines;
    bool is_interrupted; /* Already, so only the answer so far is wanted. */
} lp_capture_request;

/* Runs the program, or replays it after its first pass. *out stays NULL for an exact run of one
 * thread that is too long to keep, and is to be replayed instead. */
lp_status lp_capture_program(lp_workload *workload, const lp_capture_request *request,
                             lp_windows **out, lp_error *err);
/* Takes the source. */
lp_status lp_capture_trace(const lp_workload *workload, lp_source *trace,
                           const lp_capture_request *request, lp_windows **out, lp_error *err);

/* False once the caller has had enough. */
static inline bool lp_capture_goes_on(const lp_workload *workload, uint64_t instructions)
{
    return !workload->progress || workload->progress(workload->context, instructions);
}
#endif
