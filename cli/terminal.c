#include "cli/terminal.h"
#include <langinfo.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };

bool lp_is_capable_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

lp_terminal lp_terminal_of(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    lp_terminal terminal = {.colour = lp_is_capable_terminal(stream) && !(no_colour && *no_colour),
                            .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0};
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
        terminal.columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
    return terminal;
}

void lp_paint(lp_text *line, const lp_terminal *terminal, lp_style style, const char *string)
{
    static const char *const codes[] = {[LP_BOLD] = "1", [LP_DIM] = "2",      [LP_GOOD] = "32",
                                        [LP_BAD] = "31", [LP_CAUTION] = "33", [LP_ACCENT] = "36"};
    bool styled = terminal->colour && style != LP_PLAIN && *string;
    if (styled) lp_text_printf(line, "\033[%sm", codes[style]);
    lp_text_add_terminal(line, string);
    if (styled) lp_text_add(line, "\033[0m");
}

void lp_draw_bar(lp_text *line, const lp_terminal *terminal, double share, size_t columns)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    double length = fmin(fmax(share, 0), 1) * (double)columns;
    if (!terminal->unicode) {
        lp_text_repeat(line, "#", (size_t)lround(length));
        return;
    }
    const size_t per_column = LP_COUNT_OF(eighths);
    size_t steps = (size_t)lround(length * per_column);
    lp_text_repeat(line, "█", steps / per_column);
    lp_text_add(line, eighths[steps % per_column]);
}

void lp_wrap(lp_text *lines, const char *paragraph, size_t indent, size_t width)
{
    size_t room = width > indent ? width - indent : 1;
    while (*paragraph) {
        size_t length = lp_display_prefix(paragraph, room);
        const char *end = memchr(paragraph, '\n', length);
        if (!end && paragraph[length]) end = memrchr(paragraph, ' ', length + 1);
        if (!end) end = paragraph + length + strcspn(paragraph + length, " \n");
        lp_text_add_bytes(lines, paragraph, (size_t)(end - paragraph));
        if (!*end) break;
        lp_text_add(lines, "\n");
        lp_text_repeat(lines, " ", indent);
        paragraph = end + 1;
    }
}

static LP_PRINTF(3, 0) void tell(lp_style style, const char *label, const char *format,
                                 va_list arguments)
{
    lp_terminal terminal = lp_terminal_of(stderr);
    lp_text message = {0}, line = {0};
    lp_text_vprintf(&message, format, arguments);
    if (lp_is_capable_terminal(stderr))
        lp_text_add(&line, LP_ERASE_LINE); /* Progress may be there. */
    lp_paint(&line, &terminal, style, label);
    for (char *rest = message.bytes; rest;) {
        lp_text_add_terminal(&line, strsep(&rest, "\n"));
        lp_text_add(&line, "\n");
    }
    fflush(stdout);
    fputs(lp_text_string(&line), stderr);
    lp_text_free(&message);
    lp_text_free(&line);
}

void lp_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(LP_BAD, "longpole: ", format, arguments);
    va_end(arguments);
}

void lp_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(LP_CAUTION, "longpole: warning: ", format, arguments);
    va_end(arguments);
}

void lp_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(LP_DIM, "longpole: note: ", format, arguments);
    va_end(arguments);
}
