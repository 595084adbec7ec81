#include "engine/call/destination.h"
#include <string.h>
#include <unistd.h>

/* As with gzip, what is made from a private file is private. */
static bool has_private_input(const lp_call *call)
{
    struct stat input;
    if (!call->input) return false;
    int failed = strcmp(call->input, "-") ? stat(call->input, &input) : fstat(STDIN_FILENO, &input);
    return !failed && S_ISREG(input.st_mode) && !(input.st_mode & (S_IRGRP | S_IROTH));
}

lp_status lp_product_open(const lp_call *call, const char *path, lp_output_mode mode, bool binary,
                          lp_output **out, lp_error *err)
{
    lp_output *output = NULL;
    if (has_private_input(call)) mode |= LP_OUTPUT_PRIVATE;
    lp_status status = lp_call_open_output(call, path, mode, &output, err);
    if (status != LP_OK) return status;
    if (binary && isatty(fileno(lp_output_file(output)))) {
        lp_output_discard(output);
        return lp_fail(err, LP_BAD_USAGE, "this output is not text; send it to a file or a pipe");
    }
    *out = output;
    return LP_OK;
}

void lp_product_protect(lp_output *output, const lp_source_facts *facts)
{
    if (facts && facts->holds & LP_COLUMN_VALUES) lp_output_make_private(output);
}
