/* export --to mfir */
#include "cli/export/targets.h"
#include "cli/product.h"
#include "cli/subject.h"

lp_status lp_export_mfir(const lp_call *call, lp_error *err)
{
    const lp_input input = lp_call_input(call);
    lp_output *output = NULL;
    lp_mfir_file *file = NULL;
    lp_stream *bytes = NULL;
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, true, &output, err);
    if (status == LP_OK) status = lp_input_open_file(&input, &file, err);
    if (status == LP_OK) status = lp_mfir_reopen(file, &bytes, err);
    while (status == LP_OK && (status = lp_stream_fill(bytes, 1, err)) == LP_OK &&
           lp_stream_available(bytes)) {
        status = lp_output_write(output, bytes->at, lp_stream_available(bytes), err);
        bytes->at = bytes->end;
    }
    lp_stream_close(bytes);
    lp_mfir_close(file);
    return lp_output_finish(output, status, err);
}
