/* cli/product.h: the file that a command such as `record` or `export` makes. */
#ifndef LP_CLI_PRODUCT_H
#define LP_CLI_PRODUCT_H
#include "base/output.h"
#include "cli/command.h"

/* Opens `path`, but refuses to replace the call's input, or to send binary data to a terminal. */
lp_status lp_product_open(const lp_call *call, const char *path, lp_output_mode mode, bool binary,
                          lp_output **out, lp_error *err);
#endif
