/* cli/product.h: the file that a command such as `record` or `export` makes. */
#ifndef LP_CLI_PRODUCT_H
#define LP_CLI_PRODUCT_H
#include "base/output.h"
#include "cli/command.h"

/* As lp_call_open_output(), but refuses to send binary data to a terminal. */
lp_status lp_product_open(const lp_call *call, const char *path, lp_output_mode mode, bool binary,
                          lp_output **out, lp_error *err);
/* Makes a recording private if its flows hold what a program's loads read. `facts` may be NULL. */
void lp_product_protect(lp_output *output, const lp_source_facts *facts);
#endif
