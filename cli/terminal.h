/* cli/terminal.h: what a stream can show, and the messages that go to standard error.
 * Every message is made safe for a terminal, so a user's text may be passed as it is. */
#ifndef LP_CLI_TERMINAL_H
#define LP_CLI_TERMINAL_H
#include "base/text.h"
#include "engine/data/table.h"
#include "longpole/call.h"

typedef struct {
    bool colour;    /* A terminal, with NO_COLOR unset. */
    bool unicode;   /* The locale is UTF-8. */
    size_t columns; /* 0 for a file or a pipe, which has no edge. */
} lp_terminal;

#define LP_ERASE_LINE "\r\033[K"

bool lp_is_capable_terminal(FILE *stream); /* It takes escape codes. */
lp_terminal lp_terminal_of(FILE *stream);

/* Appends `string`, made safe, and in the style if the terminal has colour. */
void lp_paint(lp_text *line, const lp_terminal *terminal, lp_style style, const char *string);
/* Appends a bar that fills `share` (0 to 1) of `columns`, with no padding and no colour. */
void lp_draw_bar(lp_text *line, const lp_terminal *terminal, double share, size_t columns);
/* Appends `paragraph` from column `indent`, breaking lines at spaces to fit `width`. */
void lp_wrap(lp_text *lines, const char *paragraph, size_t indent, size_t width);
/* table_layout.c. If no column has a heading with text in it, there is no heading line. A table
 * that cannot be made to fit the terminal comes in parts. */
void lp_table_print(const lp_table *table, const lp_terminal *terminal, FILE *file);

void lp_complain(const char *format, ...) LP_PRINTF(1, 2); /* longpole: ... */
void lp_warn(const char *format, ...) LP_PRINTF(1, 2);     /* longpole: warning: ... */
void lp_note(const char *format, ...) LP_PRINTF(1, 2);     /* longpole: note: ... */
#endif
