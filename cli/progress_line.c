#include "cli/progress_line.h"
#include "base/clock.h"
#include "base/number.h"
#include <math.h>

#define QUIET_SECONDS 0.5
#define REDRAW_SECONDS 0.1
enum { BAR_COLUMNS = 12 };

static void add_duration(lp_text *text, double seconds)
{
    const double minute = 60, hour = 3600;
    if (seconds < 100)
        lp_text_printf(text, "%.0f s", seconds);
    else if (seconds < 100 * minute)
        lp_text_printf(text, "%.0f min", seconds / minute);
    else
        lp_text_printf(text, "%.1f h", seconds / hour);
}

/* What matters most comes first, since a narrow terminal cuts the end off. */
char *lp_progress_text(const lp_progress *progress, double seconds)
{
    const bool has_share = progress->share >= 0;
    lp_text line = {0};
    lp_text_add(&line, progress->phase);
    if (progress->pass > 1) lp_text_printf(&line, ", pass %u", progress->pass);
    lp_text_add(&line, ": ");
    if (has_share) lp_text_printf(&line, "%.0f%%", floor(100 * progress->share));
    if (progress->seconds_left >= 0) {
        lp_text_add(&line, ", ");
        add_duration(&line, ceil(progress->seconds_left));
        lp_text_add(&line, " left");
    }
    lp_text_printf(&line, "%s%s", has_share ? " (" : "", lp_rounded_text(progress->done).text);
    if (progress->total) lp_text_printf(&line, " of %s", lp_rounded_text(progress->total).text);
    lp_text_printf(&line, " %s; ", progress->unit);
    add_duration(&line, seconds);
    lp_text_printf(&line, " so far%s", has_share ? ")" : "");
    return lp_text_take(&line);
}

static void draw(const lp_progress *progress, double seconds)
{
    const lp_terminal terminal = lp_terminal_of(stderr);
    char *words = lp_progress_text(progress, seconds);
    lp_text line = {0};
    lp_text_add(&line, words);
    /* A bar that was cut off would look full. */
    if (progress->share >= 0 && line.length + 1 + BAR_COLUMNS < terminal.columns) {
        lp_text_add(&line, " ");
        lp_draw_bar(&line, &terminal, progress->share, BAR_COLUMNS);
    }
    /* A line that wrapped could not be erased. */
    fprintf(stderr, LP_ERASE_LINE "%.*s", (int)lp_display_prefix(line.bytes, terminal.columns - 1),
            line.bytes);
    lp_text_free(&line);
    free(words);
}

void lp_draw_progress(void *context, const lp_progress *progress)
{
    lp_progress_line *line = context;
    if (!progress->phase) {
        if (line->drawn) fputs(LP_ERASE_LINE, stderr);
        line->drawn = false;
        return;
    }
    double now = lp_wall_seconds();
    if (line->started == 0) {
        line->started = now;
        line->next_draw = lp_is_capable_terminal(stderr) ? now + QUIET_SECONDS : INFINITY;
    }
    if (now < line->next_draw) return;
    line->next_draw = now + REDRAW_SECONDS;
    line->drawn = true;
    draw(progress, now - line->started);
}
