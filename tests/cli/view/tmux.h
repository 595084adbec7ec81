/* tests/cli/view/tmux.h: the real binary on a real terminal, in a tmux server whose socket is in
 * the test's scratch folder. One viewer runs at a time. */
#ifndef LP_TESTS_CLI_VIEW_TMUX_H
#define LP_TESTS_CLI_VIEW_TMUX_H
#include "tests/support/process.h"

/* Runs a line of sh at 80 by 24, in the scratch folder and a UTF-8 locale; $LONGPOLE is the binary.
 * Afterwards the screen says "exit N", and "modes restored" if they are. Skips without tmux. */
void lp_tmux_start(const char *line);
int lp_tmux_stop(void **state); /* A group's teardown. */

const char *lp_tmux(const char *const *words);
#define LP_TMUX(...) lp_tmux(LP_WORDS(__VA_ARGS__))
void lp_tmux_type(const char *bytes);
/* Each waits for the screen, and fails with it after a minute. */
const char *lp_tmux_await(const char *part);
void lp_tmux_await_screen(const char *whole);
#endif
