#include "cli/workload.h"
#include "base/output.h"
#include "cli/interrupt.h"
#include "engine/workload.h"
#include "mfir/file.h"

void lp_warn_of_recording(const lp_mfir_file *file)
{
    if (lp_mfir_facts(file)) lp_warn_all(&lp_mfir_facts(file)->warnings);
}

static bool show_progress(void *context, uint64_t instructions)
{
    lp_progress_update(context, instructions);
    return !lp_interrupted();
}

lp_graph_options lp_call_graph_options(const lp_call *call, lp_progress *progress)
{
    return (lp_graph_options){.threads = (unsigned)call->threads,
                              .simd = getenv("LONGPOLE_SIMD"),
                              .progress = progress ? show_progress : NULL,
                              .progress_context = progress};
}

lp_input lp_call_input(const lp_call *call)
{
    return (lp_input){.path = call->input, .format = call->from};
}

static bool takes_standard_output(const lp_call *call)
{
    const bool is_data = call->format != LP_FORMAT_TABLE;
    if (lp_is_standard_output(call->output))
        return is_data || call->command->takes & LP_NEEDS_OUTPUT;
    return is_data && !lp_output_is_report(call->command);
}

lp_program lp_call_program(const lp_call *call)
{
    return (lp_program){.argv = call->program,
                        .output_to_stderr = takes_standard_output(call),
                        .repeatable = call->repeatable || lp_repeatable_by_default(),
                        .variant = (uint32_t)call->variant,
                        .stop = call->stop};
}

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
