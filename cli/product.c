#include "cli/product.h"
#include "base/file.h"
#include <unistd.h>

lp_status lp_product_open(const lp_call *call, const char *path, lp_output_mode mode, bool binary,
                          lp_output **out, lp_error *err)
{
    const char *subject = call->program ? call->program[0] : call->input;
    char *partial_path = lp_format("%s.partial", path);
    bool replaces = lp_same_file(path, subject) ||
                    (mode == LP_OUTPUT_PARTIAL && lp_same_file(partial_path, subject));
    free(partial_path);
    if (replaces)
        return lp_fail(err, LP_BAD_USAGE,
                       "writing %s would replace the input %s; choose another name", path, subject);
    lp_output *output = NULL;
    lp_status status = lp_output_open(path, mode, &output, err);
    if (status != LP_OK) return status;
    if (binary && isatty(fileno(lp_output_file(output)))) {
        lp_output_discard(output);
        return lp_fail(err, LP_BAD_USAGE, "this output is not text; send it to a file or a pipe");
    }
    *out = output;
    return LP_OK;
}
