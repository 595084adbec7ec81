/* export --to kanata, perfetto, champsim and mfir */
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/export/targets.h"
#include "mfir/export/export.h"

typedef lp_status pipeline_writer(lp_mfir_file *file, const lp_region *region, lp_output *output,
                                  lp_error *err);

/* Another tool would take the windows, and what warms them, for one run. */
static lp_status refuse_sample(const lp_call *call, const lp_source_facts *facts, lp_error *err)
{
    if (!facts || !facts->whole_instructions) return LP_OK;
    return lp_fail(err, LP_UNSUPPORTED,
                   "%s holds only a sample of its run, which a trace cannot mark; record it with "
                   "--exact or --count",
                   call->input);
}

static lp_status export_pipeline(lp_call *call, pipeline_writer *write, lp_error *err)
{
    lp_output *output = NULL;
    lp_mfir_file *file = NULL;
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, false, &output, err);
    if (status == LP_OK) status = lp_call_open_timed(call, &file, err);
    if (status == LP_OK) status = refuse_sample(call, lp_mfir_facts(file), err);
    if (status == LP_OK) status = write(file, &call->region, output, err);
    lp_mfir_close(file);
    return lp_output_finish(output, status, err);
}

lp_status lp_export_kanata(lp_call *call, lp_error *err)
{
    return export_pipeline(call, lp_write_kanata, err);
}

lp_status lp_export_perfetto(lp_call *call, lp_error *err)
{
    return export_pipeline(call, lp_write_perfetto, err);
}

lp_status lp_export_champsim(lp_call *call, lp_error *err)
{
    lp_output *output = NULL;
    lp_source *source = NULL;
    call->workload.region.warm_lines = 0; /* A trace cannot mark its warm-up. */
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, true, &output, err);
    if (status == LP_OK) status = lp_workload_open_input(&call->workload, &source, err);
    if (status == LP_OK) status = refuse_sample(call, &source->facts, err);
    if (status == LP_OK) status = lp_write_champsim(source, output, err);
    if (status == LP_OK) lp_call_warn_all(call, &source->facts.warnings);
    lp_source_close(source);
    return lp_output_finish(output, status, err);
}

lp_status lp_export_mfir(lp_call *call, lp_error *err)
{
    lp_output *output = NULL;
    lp_mfir_file *file = NULL;
    lp_stream *bytes = NULL;
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, true, &output, err);
    if (status == LP_OK) status = lp_export_open_whole(call, &file, err);
    if (status == LP_OK) lp_product_protect(output, lp_mfir_facts(file));
    if (status == LP_OK) status = lp_mfir_reopen(file, &bytes, err);
    if (status == LP_OK)
        status = lp_stream_copy(bytes, lp_output_file(output), lp_output_name(output), err);
    lp_stream_close(bytes);
    lp_mfir_close(file);
    return lp_output_finish(output, status, err);
}
