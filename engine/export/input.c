/* Opening the input of an export. */
#include "engine/call/model.h"
#include "engine/export/targets.h"

lp_status lp_export_open_whole(lp_call *call, lp_mfir_file **out, lp_error *err)
{
    const lp_export_options *own = call->own;
    if (lp_call_has_region(call))
        return lp_fail(
            err, LP_BAD_USAGE,
            "--to %s writes the whole input; cut a region out first with `longpole record`",
            own->to);
    const lp_input input = call->workload.input;
    lp_status status = lp_input_open_file(&input, out, err);
    if (status == LP_OK) lp_call_warn_of_recording(call, *out);
    return status;
}
