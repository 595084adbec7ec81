/* The frame of the screen: titles, rulers, the status line and sheets. */
#include "cli/view/draw.h"
#include "base/number.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_WIDTH = 40, LEAST_PANE_HEIGHT = 4, PROGRESS_COLUMNS = 20 };

bool lp_is_muted(const lp_pane *pane, int64_t flow)
{
    if (pane->lit_flows.count) return !lp_map_find(&pane->lit_flows, (uint64_t)flow);
    return lp_is_wrong_path(pane->trace, flow);
}

bool lp_is_selected(const lp_pane *pane, const lp_view_event *event)
{
    return pane->caret.has_event && !lp_event_order(event, &pane->caret.event);
}

void lp_draw_guide(const lp_easel *easel, int y)
{
    int x = lp_column_of(easel->view, easel->pane, easel->pane->caret.cycle);
    const lp_canvas_cell *cell = lp_canvas_at(easel->canvas, y, x);
    if (cell && x >= lp_label_width(easel->view) && cell->code == L' ' && !cell->ink.back &&
        !cell->ink.face)
        lp_canvas_put(easel->canvas, y, x, L'│', LP_INK(GREY, NONE, 0));
}

static char *position_text(const lp_viewer *view, const lp_pane *pane)
{
    static const char *const units[] = {"ps", "ns", "us", "ms", "s"};
    double time = (double)pane->caret.cycle * pane->trace->cycle_ps;
    size_t unit = 0;
    for (; time >= 1000 && unit + 1 < LP_COUNT_OF(units); unit++) time /= 1000;
    lp_text text = {0};
    lp_text_printf(&text, "  cycle %" PRId64 " of %" PRId64 "  %.4g%s  ", pane->caret.cycle,
                   pane->trace->cycles.max, time, units[unit]);
    if (view->level < 0)
        lp_text_printf(&text, "%d:1 ", 1 << -view->level);
    else
        lp_text_printf(&text, "1:%" PRId64 " ", INT64_C(1) << view->level);
    return lp_text_take(&text);
}

static void draw_title(lp_easel *easel)
{
    const lp_viewer *view = easel->view;
    lp_ink bar =
        easel->canvas->colour ? LP_INK(WHITE, SLATE, 0) : LP_INK(NONE, NONE, LP_FACE_REVERSE);
    lp_ink name = easel->pane == view->focus ? LP_INK(BLACK, TEAL, LP_FACE_BOLD) : bar;
    char *position = position_text(view, easel->pane);
    lp_pen left = lp_pen_at(easel->canvas, easel->y++, 0), right = left;
    lp_pen_fill(left, L' ', bar);
    right.x = left.end = LP_MAX(view->width - (int)strlen(position), 0);
    lp_pen_print(&left, name, " %s ", easel->pane->trace->name);
    lp_pen_print(&left, bar, " %s", view->transactions ? "transactions" : "resources");
    if (view->transactions && view->hides_wrong_path) lp_pen_print(&left, bar, ", correct path");
    if (view->pane_count > 1 && !view->in_step) lp_pen_print(&left, bar, ", out of step");
    lp_pen_print(&right, bar, "%s", position);
    free(position);
}

/* The least of 1, 2, 5, 10 and so on that leaves room for a label. */
static int64_t tick_cycles(const lp_viewer *view, int64_t last)
{
    int64_t least = lp_cycles_across(view, snprintf(NULL, 0, "%" PRId64, last) + 6), power = 1;
    while (5 * power < least) power *= 10;
    return power >= least ? power : 2 * power >= least ? 2 * power : 5 * power;
}

static void draw_ruler(lp_easel *easel)
{
    const lp_viewer *view = easel->view;
    const lp_pane *pane = easel->pane;
    lp_range visible = lp_visible_cycles(view, pane);
    int y = easel->y++;
    int64_t step = tick_cycles(view, visible.max);
    view->targets.items[y].pane = easel->pane;
    for (int64_t tick = (LP_MAX(visible.min, 0) + step - 1) / step * step; tick <= visible.max;
         tick += step) {
        lp_pen pen = lp_pen_at(easel->canvas, y, lp_column_of(view, pane, tick));
        lp_pen_symbol(&pen, L'│', LP_INK(GREY, NONE, 0));
        if (pen.x + snprintf(NULL, 0, "%" PRId64, tick) <= pen.end)
            lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "%" PRId64, tick);
    }
    if (pane->caret.cycle >= visible.min && pane->caret.cycle <= visible.max)
        lp_canvas_put(easel->canvas, y, lp_column_of(view, pane, pane->caret.cycle), L'▼',
                      LP_INK(NONE, NONE, LP_FACE_BOLD));
    for (int name = 0; name < LP_MARK_NAMES; name++) {
        int64_t cycle = pane->marks[name].cycle;
        if (!pane->marked[name] || cycle < visible.min || cycle > visible.max) continue;
        lp_pen pen = lp_pen_at(easel->canvas, y, lp_column_of(view, pane, cycle) - 1);
        lp_pen_print(&pen, LP_INK(BLACK, YELLOW, 0), "'%c", name);
    }
}

static void draw_bar(lp_pen *pen, double share, int columns, lp_hue hue)
{
    for (int i = 0; i < columns; i++)
        lp_pen_symbol(pen, i + 0.5 < share * columns ? L'━' : L'─',
                      (lp_ink){.fore = i + 0.5 < share * columns ? hue : LP_HUE_SLATE});
}

static void draw_progress(lp_pen pen, const char *verb, double share)
{
    share = LP_MAX(LP_MIN(share, 1), 0);
    lp_pen_print(&pen, LP_INK(NONE, NONE, 0), "%s ", verb);
    draw_bar(&pen, share, PROGRESS_COLUMNS, LP_HUE_TEAL);
    lp_pen_print(&pen, LP_INK(NONE, NONE, 0), " %d%%", (int)(100 * share));
    lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "  Esc cancels");
}

static void draw_choices(const lp_prompt *prompt, lp_pen pen)
{
    char *const *choices = prompt->choices.texts.items;
    size_t first = prompt->choice;
    for (size_t used = strlen(choices[first]) + 2;
         first && (used += strlen(choices[first - 1]) + 2) < (size_t)pen.end;)
        first--;
    lp_pen_fill(pen, L' ', LP_INK(WHITE, SLATE, 0));
    for (size_t i = first; i < prompt->choices.texts.count; i++)
        lp_pen_print(&pen, i == prompt->choice ? LP_INK(BLACK, YELLOW, 0) : LP_INK(WHITE, SLATE, 0),
                     " %s ", choices[i]);
}

static void draw_prompt(const lp_prompt *prompt, lp_pen pen)
{
    const lp_ink plain = LP_INK(NONE, NONE, 0);
    size_t room = (size_t)pen.end - 2, first = prompt->at > room ? prompt->at - room : 0;
    if (prompt->choices.texts.count) draw_choices(prompt, lp_pen_at(pen.canvas, pen.y - 1, 0));
    lp_pen_print(&pen, plain, "%c%.*s", prompt->sign, (int)(prompt->at - first),
                 prompt->line + first);
    lp_canvas_cell *cursor = lp_canvas_at(pen.canvas, pen.y, pen.x);
    lp_pen_print(&pen, plain, "%s", prompt->line + prompt->at);
    if (cursor) cursor->ink.face = LP_FACE_REVERSE;
}

/* What the colours mean, at the right end of the line if there is room. */
static void draw_legend(const lp_viewer *view, lp_pen pen)
{
    typedef struct {
        const char *sign, *meaning;
        lp_hue hue;
    } entry;
    static const entry shades[] = {{" ", "compute", LP_HUE_GREEN},
                                   {" ", "load", LP_HUE_BLUE},
                                   {" ", "store", LP_HUE_VIOLET},
                                   {" ", "branch", LP_HUE_ORANGE},
                                   {" ", "wrong path", LP_HUE_GREY}},
                       stages[] = {{"F", "fetch", LP_HUE_VIOLET},
                                   {"D", "dispatch", LP_HUE_BLUE},
                                   {"I", "issue", LP_HUE_GREEN},
                                   {"C", "complete", LP_HUE_TEAL},
                                   {"R", "retire", LP_HUE_ORANGE}};
    const entry *entries = view->transactions ? stages : shades;
    int width = 0;
    for (size_t i = 0; i < LP_COUNT_OF(shades); i++) width += (int)strlen(entries[i].meaning) + 3;
    if (pen.end - width < pen.x || !pen.canvas->colour || view->focus->trace->path_row < 0) return;
    pen.x = pen.end - width;
    for (size_t i = 0; i < LP_COUNT_OF(shades); i++) {
        lp_pen_print(&pen, (lp_ink){LP_HUE_BLACK, entries[i].hue, 0}, "%s", entries[i].sign);
        lp_pen_print(&pen, LP_INK(GREY, NONE, 0), " %s ", entries[i].meaning);
    }
}

static void draw_hints(const lp_viewer *view, lp_pen pen)
{
    static const char *const hints[][2] = {{"?", "help"},   {"t", "view"},       {"+ -", "zoom"},
                                           {"/", "search"}, {"w", "waited for"}, {"]", "worst"},
                                           {"q", "quit"}};
    if (view->sheet.title) {
        lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "j and k scroll; any other key returns");
        return;
    }
    for (size_t i = 0; i < LP_COUNT_OF(hints); i++) {
        if (pen.x + (int)(strlen(hints[i][0]) + strlen(hints[i][1])) + 1 >= pen.end) break;
        lp_pen_print(&pen, LP_INK(NONE, NONE, LP_FACE_BOLD), "%s", hints[i][0]);
        lp_pen_print(&pen, LP_INK(GREY, NONE, 0), " %s   ", hints[i][1]);
    }
    draw_legend(view, pen);
}

static void draw_status(const lp_viewer *view, lp_canvas *canvas)
{
    const lp_pane *pane = view->focus;
    const lp_census *census = &pane->census;
    lp_pen pen = lp_pen_at(canvas, view->height - 1, 0), right = pen;
    if (view->prompt.sign) {
        draw_prompt(&view->prompt, pen);
        return;
    }
    if (census->matches && !view->message_is_error) {
        char *count = lp_format(" %s%s match%s ", lp_grouped_text(census->matches).text,
                                census->complete ? "" : "+", census->matches == 1 ? "" : "es");
        right.x = pen.end -= (int)strlen(count);
        lp_pen_print(&right, LP_INK(BLACK, YELLOW, 0), "%s", count);
        free(count);
    }
    if (view->job)
        draw_progress(pen, view->job->verb, view->job->share);
    else if (view->message)
        lp_pen_print(&pen, view->message_is_error ? LP_INK(RED, NONE, LP_FACE_BOLD) : (lp_ink){0},
                     "%s", view->message);
    else if (census->running)
        draw_progress(pen, "counting", lp_share_before(pane->trace, census->slice.max));
    else
        draw_hints(view, pen);
}

static void draw_sheet(lp_viewer *view, lp_canvas *canvas)
{
    lp_sheet *sheet = &view->sheet;
    int lines = view->height - 2, count = (int)sheet->lines.count, terms = 0;
    sheet->top = LP_MAX(LP_MIN(sheet->top, count - lines), 0);
    for (int i = 0; i < count; i++)
        if (sheet->lines.items[i].term)
            terms = LP_MAX(terms, (int)lp_display_width(sheet->lines.items[i].term));
    terms = LP_MIN(terms, view->width / 2);
    lp_pen pen = lp_pen_at(canvas, 0, 0);
    lp_pen_fill(pen, L' ', LP_INK(BLACK, TEAL, 0));
    lp_pen_print(&pen, LP_INK(BLACK, TEAL, LP_FACE_BOLD), " %s", sheet->title);
    for (int i = 0; i < lines && sheet->top + i < count; i++) {
        const lp_sheet_line *line = &sheet->lines.items[sheet->top + i];
        pen = (lp_pen){canvas, i + 1, 1, terms + 1};
        if (line->term) lp_pen_print(&pen, LP_INK(TEAL, NONE, 0), "%s", line->term);
        pen = lp_pen_at(canvas, i + 1, line->term ? terms + 3 : 1);
        lp_pen_print(&pen, LP_INK(NONE, NONE, line->term ? 0 : LP_FACE_BOLD), "%s  ", line->text);
        if (line->share > 0)
            draw_bar(&pen, line->share, LP_MIN(pen.end - pen.x - 1, 50), LP_HUE_BLUE);
    }
}

static void draw_pane(lp_viewer *view, int index, lp_canvas *canvas)
{
    int height = lp_pane_height(view);
    lp_easel easel = {view, &view->panes[index], canvas, index * height, (index + 1) * height};
    draw_title(&easel);
    draw_ruler(&easel);
    lp_draw_rows(&easel);
    if (view->transactions) lp_draw_transactions(&easel);
}

void lp_view_draw(lp_viewer *view, lp_canvas *canvas)
{
    lp_canvas_reset(canvas, view->width, view->height);
    view->targets.count = 0;
    for (int y = 0; y < view->height; y++) LP_PUSH(view->targets, (lp_view_target){.row = -1});
    if (view->width < LEAST_WIDTH || lp_pane_height(view) < LEAST_PANE_HEIGHT) {
        lp_pen pen = lp_pen_at(canvas, 0, 0);
        lp_pen_print(&pen, (lp_ink){0}, "Too small; q quits");
        return;
    }
    if (view->sheet.title) {
        draw_sheet(view, canvas);
    } else {
        for (int i = 0; i < view->pane_count; i++) draw_pane(view, i, canvas);
        if (lp_detail_height(view))
            lp_draw_details(view, canvas, view->height - 1 - lp_detail_height(view));
    }
    draw_status(view, canvas);
}
