/* cli/terminal.h: what a stream can show, and the messages that go to standard error.
 * Every message is made safe for a terminal, so a user's text may be passed as it is. */
#ifndef LP_CLI_TERMINAL_H
#define LP_CLI_TERMINAL_H
#include "base/names.h"
#include "base/text.h"
#include <stdio.h>

typedef struct {
    bool colour;    /* A terminal, with NO_COLOR unset. */
    bool unicode;   /* The locale is UTF-8. */
    size_t columns; /* 0 for a file or a pipe, which has no edge. */
} lp_terminal;

typedef enum { LP_PLAIN, LP_BOLD, LP_DIM, LP_GOOD, LP_BAD, LP_CAUTION, LP_ACCENT } lp_style;

lp_terminal lp_terminal_of(FILE *stream);

/* Appends `string`, made safe, and in the style if the terminal has colour. */
void lp_paint(lp_text *line, const lp_terminal *terminal, lp_style style, const char *string);
/* Appends a bar that fills `share` (0 to 1) of `columns`, with no padding and no colour. */
void lp_draw_bar(lp_text *line, const lp_terminal *terminal, double share, size_t columns);
/* Appends `paragraph` from column `indent`, breaking lines at spaces to fit `width`. */
void lp_wrap(lp_text *lines, const char *paragraph, size_t indent, size_t width);

void lp_complain(const char *format, ...) LP_PRINTF(1, 2); /* longpole: ... */
void lp_warn(const char *format, ...) LP_PRINTF(1, 2);     /* longpole: warning: ... */
void lp_note(const char *format, ...) LP_PRINTF(1, 2);     /* longpole: note: ... */
void lp_warn_all(const lp_names *warnings);

/* One line that rewrites itself, only on a terminal and only once the work has lasted a while.
 * Start with (lp_progress){.verb = "verifying", .unit = "scenarios", .total = 12}. */
typedef struct {
    const char *verb, *unit;
    uint64_t total; /* 0 when unknown. */
    double started, next_draw;
    bool drawn;
} lp_progress;

void lp_progress_update(lp_progress *progress, uint64_t done); /* Cheap; one thread at a time. */
void lp_progress_end(lp_progress *progress);                   /* Erases the line. */
/* A callback, whose context is the lp_progress. False once Ctrl-C has been caught. */
bool lp_progress_of_jobs(void *context, size_t done, size_t total);
#endif
