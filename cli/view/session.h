/* cli/view/session.h: a viewer on the terminal. This is the only part that knows ncurses. */
#ifndef LP_CLI_VIEW_SESSION_H
#define LP_CLI_VIEW_SESSION_H
#include "cli/view/view.h"

/* Fails unless standard output is a terminal, so that nothing long is done in vain. */
lp_status lp_session_check(lp_error *err);
/* Types `keys`, then runs until the user quits, and leaves the terminal as it was. *signal_number
 * is that of the signal or the Ctrl-C that ended it, or 0. */
lp_status lp_session_run(lp_viewer *view, const char *keys, int *signal_number, lp_error *err);
#endif
