/* cli/interrupt.h: Ctrl-C. Left alone it ends Longpole at once, and an unfinished output vanishes.
 * A command that has something to save catches it, and polls. */
#ifndef LP_CLI_INTERRUPT_H
#define LP_CLI_INTERRUPT_H
#include "base/cancel.h"
#include <stdbool.h>

/* From now on, a signal that ends the process first removes its temporary folders. */
void lp_tidy_on_signals(void);

/* From now on SIGINT and SIGTERM only set the returned flag, which any thread may read, to the
 * signal's number. A later one, after a second has passed, ends Longpole as usual. Call it for each
 * poll. */
const atomic_int *lp_catch_interrupt(void);
lp_cancel *lp_caught_signals(void); /* What that flag is part of. It catches nothing. */

/* For lp_program.on_running_on: tells why the answer is late. A terminal is told at once, and a log
 * only of a long wait. */
void lp_tell_of_running_on(const char *cause, bool is_long);
#endif
