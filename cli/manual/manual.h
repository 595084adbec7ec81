/* cli/manual/manual.h: the man page and the shell's completion, made from the tables of commands
 * and of keys. */
#ifndef LP_CLI_MANUAL_MANUAL_H
#define LP_CLI_MANUAL_MANUAL_H
#include "base/embedded.h"
#include <stdio.h>

extern const lp_embedded lp_manual_files[]; /* The parts that are written by hand. */

void lp_write_man_page(FILE *file);
void lp_write_bash_completion(FILE *file);
#endif
