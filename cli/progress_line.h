/* cli/progress_line.h: one line on standard error that rewrites itself, only on a terminal and only
 * once the work has lasted a while. */
#ifndef LP_CLI_PROGRESS_LINE_H
#define LP_CLI_PROGRESS_LINE_H
#include "cli/terminal.h"

/* It starts zeroed. */
typedef struct {
    double started, next_draw;
    bool drawn;
} lp_progress_line;

void lp_draw_progress(void *context, const lp_progress *progress); /* The context is the line. */
/* "modelling: 62%, 9 s left (12.4M of 20M instructions; 14 s so far)". The caller frees it. */
char *lp_progress_text(const lp_progress *progress, double seconds);
#endif
