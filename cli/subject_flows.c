/* Opening a call's flows. */
#include "cli/subject.h"

lp_status lp_call_open(const lp_call *call, const lp_machine *machine,
                       const lp_program_options *options, lp_source **out, lp_error *err)
{
    lp_source *source = NULL;
    lp_program program = lp_call_program(call);
    lp_input input = lp_call_input(call);
    const lp_region *region = &call->region;
    lp_status status = call->program
                           ? lp_program_open(&program, machine, region, options, &source, err)
                           : lp_input_open_flows(&input, region, &source, err);
    if (status == LP_OK)
        *out = lp_watch_source(source, region->count ? region->warmup + region->count : 0);
    return status;
}
