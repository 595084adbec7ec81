/* Rows of events: bars of density, or closer in than level 0 a block for each event. */
#include "base/number.h"
#include "cli/view/draw.h"
#include <math.h>
#include <string.h>

enum { EIGHTHS = 8, TALLEST_BAR = 3, MOST_STACKED = 8, PEAK_COLUMNS = 6 };

typedef struct {
    lp_easel *easel;
    lp_view_events events; /* Those in view, when they are drawn one by one. */
    int *heights;          /* By row. */
} painter;

/* One row's place on the screen. */
typedef struct {
    int row, y, height;
} strip;

static void draw_label(const lp_easel *easel, strip at, float peak)
{
    const lp_view_row *row = &easel->pane->trace->rows.items[at.row];
    bool current = at.row == easel->pane->caret.row && !easel->view->transactions;
    int y = easel->view->level < 0 ? at.y : at.y + at.height - 1;
    int width = lp_label_width(easel->view), room = width - 2;
    lp_pen pen = {easel->canvas, y, 0, width - 1};
    lp_pen_symbol(&pen, current ? L'▸' : row->pinned ? L'·' : L' ', LP_INK(TEAL, NONE, 0));
    const char *name = row->name, *dot = strrchr(name, '.'), *leaf = dot ? dot + 1 : name;
    /* The end of a dotted name says most. */
    if (dot && (int)strlen(name) > room) {
        lp_pen_symbol(&pen, L'…', LP_INK(GREY, NONE, 0));
        name += strlen(name) - (size_t)LP_MAX(room - 1, 0);
        leaf = LP_MAX(leaf, name);
    }
    lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "%.*s", (int)(leaf - name), name);
    lp_pen_print(&pen, current ? LP_INK(TEAL, NONE, LP_FACE_BOLD) : (lp_ink){0}, "%s", leaf);
    if (peak <= 0 || pen.x > pen.end - PEAK_COLUMNS) return;
    pen.x = pen.end - PEAK_COLUMNS;
    lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "%*s", PEAK_COLUMNS,
                 lp_rounded_text((uint64_t)peak).text);
}

static const lp_tally *tally_at(const lp_easel *easel, lp_density *density, int row, int column)
{
    int level = LP_MAX(easel->view->level, 0);
    int64_t cycle = easel->pane->left + lp_cycles_across(easel->view, column);
    return lp_density_at(density, level, cycle >> level, row);
}

/* Close in, the columns of one cycle share a bar. */
static bool starts_cycle(const lp_viewer *view, int column)
{
    return view->level >= 0 || column % (1 << -view->level) == 0;
}

static void draw_bar(const lp_easel *easel, strip at, int x, lp_bar bar, lp_ink ink)
{
    static const wchar_t blocks[] = L" ▁▂▃▄▅▆▇█";
    if (!bar.height) lp_canvas_put(easel->canvas, at.y + at.height - 1, x, L'.', ink);
    for (int line = 0; line * EIGHTHS < bar.height; line++)
        lp_canvas_put(easel->canvas, at.y + at.height - 1 - line, x,
                      blocks[LP_MIN(bar.height - line * EIGHTHS, EIGHTHS)], ink);
}

static void restyle(const lp_easel *easel, strip at, int x, lp_hue hue, uint8_t face)
{
    for (int y = at.y; y < at.y + at.height; y++) {
        lp_canvas_cell *cell = lp_canvas_at(easel->canvas, y, x);
        if (cell && cell->code != L' ' && x >= lp_label_width(easel->view))
            lp_canvas_put(easel->canvas, y, x, cell->code,
                          (lp_ink){hue, LP_HUE_NONE, easel->canvas->colour ? 0 : face});
    }
}

static void mark_columns(const lp_easel *easel, strip at)
{
    const lp_viewer *view = easel->view;
    const lp_pane *pane = easel->pane;
    for (size_t i = 0; i < pane->lit_events.count; i++) {
        const lp_view_event *event = &pane->lit_events.items[i];
        if (event->row != at.row) continue;
        lp_hue hue = lp_shade_hue(LP_ROW_RECORDED, lp_event_shade(pane->trace, event));
        restyle(easel, at, lp_column_of(view, pane, event->cycle),
                hue == LP_HUE_GREY ? LP_HUE_WHITE : hue, LP_FACE_BOLD);
    }
    for (int column = 0; pane->found && column < lp_plot_width(view); column++) {
        const lp_tally *found = tally_at(easel, pane->found, at.row, column);
        if (found && lp_tally_total(found) > 0)
            restyle(easel, at, lp_label_width(view) + column, LP_HUE_YELLOW,
                    LP_FACE_BOLD | LP_FACE_UNDERLINE);
    }
    if (at.row == pane->caret.row && pane->caret.has_event)
        restyle(easel, at, lp_column_of(view, pane, pane->caret.cycle), LP_HUE_NONE, LP_FACE_BOLD);
}

/* Returns the count of the fullest column, which is what a full bar stands for. */
static float draw_density(const lp_easel *easel, strip at)
{
    const lp_pane *pane = easel->pane;
    int columns = lp_plot_width(easel->view), first = lp_label_width(easel->view);
    float peak = 0;
    for (int column = 0; column < columns; column++) {
        const lp_tally *tally = tally_at(easel, pane->density, at.row, column);
        if (tally) peak = fmaxf(peak, lp_tally_total(tally));
    }
    lp_residue residue = {0};
    lp_bar bar = {0};
    for (int column = 0; column < columns; column++) {
        const lp_tally *tally = tally_at(easel, pane->density, at.row, column);
        if (!tally) {
            lp_canvas_put(easel->canvas, at.y + at.height - 1, first + column, L'░',
                          LP_INK(SLATE, NONE, 0));
            continue;
        }
        /* A little room at the top keeps rows apart. */
        if (starts_cycle(easel->view, column))
            bar = lp_diffuse(&residue, tally, peak, at.height * (EIGHTHS - 2));
        lp_hue hue = lp_shade_hue(pane->trace->rows.items[at.row].kind, bar.shade);
        draw_bar(easel, at, first + column, bar,
                 (lp_ink){.fore = pane->lit_flows.count ? LP_HUE_GREY : hue});
    }
    mark_columns(easel, at);
    return peak;
}

/* A stretch of one colour, with its name if there is room. Without colour it has its initial. */
static void draw_stretch(lp_pen pen, lp_hue hue, const char *name)
{
    lp_ink ink = {LP_HUE_BLACK, hue, 0};
    bool fits = (int)strlen(name) <= pen.end - pen.x;
    lp_pen_fill(pen, pen.canvas->colour || fits ? L' ' : (wchar_t)*name, ink);
    if (fits) lp_pen_print(&pen, ink, "%s", name);
}

static void draw_path_ribbon(const lp_easel *easel, strip at)
{
    static const char *const names[LP_SHADE_COUNT] = {"execute", "memory", "front end",
                                                      "branch",  "width",  ""};
    int columns = lp_plot_width(easel->view), first = lp_label_width(easel->view), begin = 0;
    lp_residue residue = {0};
    lp_shade shade = LP_SHADE_COUNT;
    for (int column = 0; column <= columns; column++) {
        const lp_tally *tally = tally_at(easel, easel->pane->density, at.row, column);
        lp_bar bar = tally ? lp_diffuse(&residue, tally, 1, 0) : (lp_bar){.height = -1};
        lp_shade next = bar.height < 0 || column == columns ? LP_SHADE_COUNT : bar.shade;
        if (next == shade) continue;
        if (shade != LP_SHADE_COUNT)
            draw_stretch((lp_pen){easel->canvas, at.y, first + begin, first + column},
                         lp_shade_hue(LP_ROW_PATH, shade), names[shade]);
        begin = column;
        shade = next;
    }
    const lp_caret *caret = &easel->pane->caret;
    if (!caret->has_event || caret->event.row != at.row) return;
    int x = LP_MAX(lp_column_of(easel->view, easel->pane, caret->event.cycle), first);
    int end = lp_column_of(easel->view, easel->pane, caret->event.cycle + caret->event.cycles);
    if (end >= first)
        draw_stretch((lp_pen){easel->canvas, at.y, x, LP_MAX(end, x + 1)}, LP_HUE_WHITE,
                     lp_cause_terms[caret->event.cause].name);
}

static lp_ink block_ink(const lp_easel *easel, const lp_view_event *event)
{
    lp_pane *pane = easel->pane;
    if (lp_is_selected(pane, event)) return LP_INK(BLACK, WHITE, LP_FACE_BOLD | LP_FACE_UNDERLINE);
    if (pane->search && lp_search_finds(pane->search, event))
        return LP_INK(BLACK, YELLOW, LP_FACE_BOLD);
    if (lp_is_muted(pane, event->flow)) return LP_INK(GREY, SLATE, 0);
    lp_row_kind kind = pane->trace->rows.items[event->row].kind;
    return (lp_ink){LP_HUE_BLACK, lp_shade_hue(kind, lp_event_shade(pane->trace, event)), 0};
}

static lp_pen block_pen(const lp_easel *easel, const lp_view_event *event, int y)
{
    const lp_viewer *view = easel->view;
    lp_range part = lp_event_within(event, lp_visible_cycles(view, easel->pane));
    lp_pen pen = {easel->canvas, y, lp_column_of(view, easel->pane, part.min),
                  lp_column_of(view, easel->pane, part.max + 1)};
    pen.end -= view->level < -1;
    return pen;
}

/* The last line stands for all that do not fit. */
static void draw_stack(const lp_easel *easel, strip at, const lp_view_event *events, int count)
{
    int shown = LP_MIN(count, at.height);
    for (int depth = 0; depth < shown; depth++) {
        const lp_view_event *event = &events[depth];
        int stands_for = depth == shown - 1 ? count - depth : 1;
        for (int i = depth; i < depth + stands_for; i++)
            if (lp_is_selected(easel->pane, &events[i])) event = &events[i];
        lp_pen pen = block_pen(easel, event, at.y + depth);
        lp_ink ink = block_ink(easel, event);
        lp_pen_fill(pen, L' ', ink);
        if (stands_for > 1 && !lp_is_selected(easel->pane, event))
            lp_pen_print(&pen, ink, "+%d", stands_for);
        else
            lp_pen_print(&pen, ink, "%s", lp_event_abbreviation(easel->pane->trace, event).text);
    }
}

/* How many events from this one on share its cycle and row. */
static int stack_at(const lp_view_events *events, size_t first)
{
    size_t end = first;
    while (end < events->count && events->items[end].cycle == events->items[first].cycle &&
           events->items[end].row == events->items[first].row)
        end++;
    return (int)(end - first);
}

static void draw_row(const painter *self, int row)
{
    lp_easel *easel = self->easel;
    strip at = {row, easel->y, LP_MIN(self->heights[row], easel->end - easel->y)};
    float peak = 0;
    const lp_view_trace *trace = easel->pane->trace;
    bool in_blocks =
        easel->view->level < 0 && !trace->rows.items[row].pinned && row != trace->path_row;
    if (row == trace->path_row)
        draw_path_ribbon(easel, at);
    else if (!in_blocks)
        peak = draw_density(easel, at);
    for (size_t i = 0; in_blocks && i < self->events.count;) {
        int count = stack_at(&self->events, i);
        if (self->events.items[i].row == row) draw_stack(easel, at, &self->events.items[i], count);
        i += (size_t)count;
    }
    draw_label(easel, at, peak);
    for (int depth = 0; depth < at.height; depth++, easel->y++) {
        easel->view->targets.items[easel->y] =
            (lp_view_target){easel->pane, row, easel->view->level < 0 ? depth : 0, 0};
        lp_draw_guide(easel, easel->y);
    }
}

/* The stages of the pipeline get what room there is. */
static void choose_heights(painter *self, int lines)
{
    const lp_view_trace *trace = self->easel->pane->trace;
    const lp_view_row *rows = trace->rows.items;
    int stages = 0, others = 0;
    for (size_t row = 0; row < trace->rows.count; row++) {
        stages += !rows[row].hidden && !rows[row].pinned && rows[row].moment >= 0;
        others += !rows[row].hidden && !rows[row].pinned && rows[row].moment < 0;
    }
    int sharers = stages ? stages + LP_MIN(others, stages) / 2 : LP_MAX(others, 1);
    int each = LP_MIN(LP_MAX(lines / sharers, 1), TALLEST_BAR);
    for (size_t row = 0; row < trace->rows.count; row++) {
        bool tall = self->easel->view->level >= 0 && !rows[row].pinned &&
                    rows[row].kind == LP_ROW_RECORDED && (rows[row].moment >= 0 || !stages);
        self->heights[row] = tall ? each : 1;
    }
    for (size_t i = 0; i < self->events.count;) {
        int row = self->events.items[i].row, count = stack_at(&self->events, i);
        int most = rows[row].pinned ? 1 : LP_MIN(MOST_STACKED, LP_MAX(lines / 3, 1));
        self->heights[row] = LP_MAX(self->heights[row], LP_MIN(count, most));
        i += (size_t)count;
    }
}

static void scroll_to_caret(const painter *self, int lines)
{
    lp_pane *pane = self->easel->pane;
    const lp_view_row *rows = pane->trace->rows.items;
    if (rows[pane->caret.row].pinned) return;
    int top = pane->caret.row, used = self->heights[top];
    for (; top > pane->top_row; top--) {
        if (!rows[top - 1].pinned && !rows[top - 1].hidden) used += self->heights[top - 1];
        if (used > lines) break;
    }
    pane->top_row = top;
}

void lp_draw_rows(lp_easel *easel)
{
    lp_pane *pane = easel->pane;
    const lp_view_row *rows = pane->trace->rows.items;
    int count = (int)pane->trace->rows.count, lines = lp_flow_lines(easel->view, pane);
    painter self = {easel, .heights = LP_NEW_ARRAY(int, (size_t)count)};
    if (easel->view->level < 0 && !easel->view->transactions)
        lp_trace_visit(pane->trace, lp_visible_cycles(easel->view, pane), NULL,
                       lp_event_collector(&self.events));
    lp_events_sort(&self.events);
    choose_heights(&self, lines);
    for (int row = 0; row < count && easel->y < easel->end - lines; row++)
        if (rows[row].pinned) draw_row(&self, row);
    if (!easel->view->transactions) {
        scroll_to_caret(&self, lines);
        for (int row = pane->top_row; row < count && easel->y < easel->end; row++)
            if (!rows[row].pinned && !rows[row].hidden) draw_row(&self, row);
    }
    free(self.events.items);
    free(self.heights);
}
