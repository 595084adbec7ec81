/* The transaction view: a line for each flow, under its parent, with the critical path drawn in. */
#include "cli/view/causes.h"
#include "cli/view/draw.h"
#include "cli/view/family.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DEEPEST_INDENT = 6, LONGEST_REFILL_CYCLES = 1024 };

/* Each moment's letter, and the colour of the time that follows it. */
static const struct {
    char letter;
    lp_hue hue;
} stages[LP_AT_COUNT] = {
    [LP_AT_PREDICT] = {'p', LP_HUE_GREY},  [LP_AT_LINE] = {'l', LP_HUE_GREY},
    [LP_AT_FETCH] = {'F', LP_HUE_VIOLET},  [LP_AT_DECODE] = {'d', LP_HUE_VIOLET},
    [LP_AT_RENAME] = {'n', LP_HUE_VIOLET}, [LP_AT_DISPATCH] = {'D', LP_HUE_BLUE},
    [LP_AT_ISSUE] = {'I', LP_HUE_GREEN},   [LP_AT_TRANSLATED] = {'t', LP_HUE_GREEN},
    [LP_AT_COMPLETE] = {'C', LP_HUE_TEAL}, [LP_AT_COMMIT] = {'R', LP_HUE_ORANGE},
    [LP_AT_SQUASH] = {'X', LP_HUE_GREY}};

typedef struct {
    int64_t flow;
    lp_view_events events;
} line;

static lp_pen pen_over(const lp_easel *easel, lp_range cycles)
{
    const lp_viewer *view = easel->view;
    lp_range visible = lp_visible_cycles(view, easel->pane);
    lp_pen pen = {easel->canvas, easel->y, 0, 0};
    if (cycles.max < visible.min || cycles.min > visible.max) return pen;
    pen.x = lp_column_of(view, easel->pane, LP_MAX(cycles.min, visible.min));
    pen.end = LP_MAX(lp_column_of(view, easel->pane, cycles.max + 1), pen.x + 1);
    return pen;
}

static lp_hue hue_after(const lp_easel *easel, const lp_view_event *event)
{
    int moment = easel->pane->trace->rows.items[event->row].moment;
    if (lp_is_muted(easel->pane, event->flow)) return LP_HUE_GREY;
    return moment < 0 ? LP_HUE_ORANGE : stages[moment].hue;
}

static bool is_on_path(const lp_view_event *event, const lp_view_events *path)
{
    for (const lp_view_event *part = path->items; part < path->items + path->count; part++)
        if (part->flow == event->flow && event->cycle >= part->cycle &&
            event->cycle < part->cycle + part->cycles)
            return true;
    return false;
}

static void draw_event(const lp_easel *easel, const lp_view_event *event,
                       const lp_view_events *path)
{
    lp_pane *pane = easel->pane;
    const lp_view_row *row = &pane->trace->rows.items[event->row];
    const char *dot = strrchr(row->name, '.'), *leaf = dot && dot[1] ? dot + 1 : row->name;
    lp_pen pen = pen_over(easel, (lp_range){event->cycle, event->cycle});
    lp_ink ink = {LP_HUE_BLACK, hue_after(easel, event), 0};
    if (pen.x == pen.end) return;
    if (ink.back == LP_HUE_GREY) ink = LP_INK(GREY, NONE, 0);
    if (is_on_path(event, path)) ink = LP_INK(BLACK, RED, LP_FACE_BOLD);
    if (pane->search && lp_search_finds(pane->search, event))
        ink = LP_INK(BLACK, YELLOW, LP_FACE_BOLD);
    if (lp_is_selected(pane, event)) ink = LP_INK(BLACK, WHITE, LP_FACE_BOLD | LP_FACE_UNDERLINE);
    if (ink.back) lp_pen_fill(pen, L' ', ink);
    /* A Kanata log has short names of its own for the stages. */
    if (row->moment >= 0 && easel->view->level > LP_NEAREST_LEVEL && strlen(leaf) > 2)
        lp_pen_symbol(&pen, stages[row->moment].letter, ink);
    else
        lp_pen_print(&pen, ink, "%s", leaf);
}

static bool draw_critical_parts(const lp_easel *easel, int64_t flow, const lp_view_events *path)
{
    bool any = false;
    for (const lp_view_event *part = path->items; part < path->items + path->count; part++) {
        if (part->flow != flow) continue;
        any = true;
        lp_pen_fill(pen_over(easel, (lp_range){part->cycle, part->cycle + part->cycles - 1}), L'━',
                    LP_INK(RED, NONE, LP_FACE_BOLD));
    }
    return any;
}

static void draw_label(const lp_easel *easel, int64_t flow, bool critical, int id_width)
{
    lp_pane *pane = easel->pane;
    bool current = flow == pane->caret.flow;
    int depth = lp_depth_of(pane->trace->flows, flow, DEEPEST_INDENT);
    lp_ink ink = current ? LP_INK(TEAL, NONE, LP_FACE_BOLD) : (lp_ink){0};
    if (!current && lp_is_muted(pane, flow)) ink = LP_INK(GREY, NONE, 0);
    lp_pen pen = {easel->canvas, easel->y, 0, lp_label_width(easel->view) - 1};
    lp_pen_symbol(&pen, current ? L'▸' : L' ', LP_INK(TEAL, NONE, 0));
    lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "%*" PRId64, id_width, flow);
    lp_pen_symbol(&pen, critical ? L'◆' : L' ', LP_INK(RED, NONE, 0));
    pen.x += depth ? 2 * depth - 1 : 1;
    if (depth) lp_pen_symbol(&pen, L'└', LP_INK(GREY, NONE, 0));
    pen.x += depth > 0;
    /* A further micro-op would only repeat its instruction. */
    int64_t op_class = LP_FLOW(pane->trace->flows, flow, op_class);
    bool is_part =
        depth && LP_FLOW(pane->trace->flows, flow, kind) == LP_KIND_MICRO_OP &&
        lp_present(op_class) &&
        LP_FLOW(pane->trace->flows, flow, instruction) ==
            LP_FLOW(pane->trace->flows, lp_parent_of(pane->trace->flows, flow), instruction);
    lp_short_text title = lp_flow_title(pane->trace, flow);
    lp_pen_print(&pen, ink, "%s", is_part ? lp_op_class_name((lp_op_class)op_class) : title.text);
}

/* Says which way a flow lies that is wholly out of view. */
static void point_to(const lp_easel *easel, const lp_view_events *events)
{
    lp_range visible = lp_visible_cycles(easel->view, easel->pane);
    const lp_ink ink = LP_INK(GREY, NONE, 0);
    if (events->count && events->items[0].cycle > visible.max)
        lp_canvas_put(easel->canvas, easel->y, easel->view->width - 1, L'>', ink);
    if (events->count && events->items[events->count - 1].cycle < visible.min)
        lp_canvas_put(easel->canvas, easel->y, lp_label_width(easel->view), L'<', ink);
}

static void draw_line(lp_easel *easel, const line *shown, const lp_view_events *path, int id_width)
{
    const lp_view_event *events = shown->events.items;
    size_t count = shown->events.count;
    const lp_view_row *rows = easel->pane->trace->rows.items;
    lp_hue hue = LP_HUE_NONE;
    for (size_t i = 0; i + 1 < count; i++) {
        int moment = rows[events[i].row].moment;
        if (!hue || moment >= 0) hue = hue_after(easel, &events[i]);
        lp_pen_fill(pen_over(easel, (lp_range){events[i].cycle, events[i + 1].cycle - 1}),
                    moment == LP_AT_PREDICT ? L'·' : L'─', (lp_ink){.fore = hue});
    }
    point_to(easel, &shown->events);
    bool critical = draw_critical_parts(easel, shown->flow, path);
    /* Where events share a column, a stage shows over any other, and the selected one over all. */
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < count; i++)
            if (pass ==
                (lp_is_selected(easel->pane, &events[i]) ? 2 : rows[events[i].row].moment >= 0))
                draw_event(easel, &events[i], path);
    draw_label(easel, shown->flow, critical, id_width);
    lp_draw_guide(easel, easel->y);
    easel->view->targets.items[easel->y++] = (lp_view_target){easel->pane, -1, 0, shown->flow};
}

/* The path through the time in view in which these flows can be on it. */
static lp_view_events path_beside(const lp_easel *easel, const line *lines, int count)
{
    lp_view_trace *trace = easel->pane->trace;
    lp_range visible = lp_visible_cycles(easel->view, easel->pane), lived = {INT64_MAX, INT64_MIN};
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < lines[i].events.count; j++) {
            int64_t cycle = lines[i].events.items[j].cycle;
            lived = (lp_range){LP_MIN(lived.min, cycle - 1), LP_MAX(lived.max, cycle)};
        }
    lp_view_events path = {0};
    if (trace->path_row < 0 || lived.min > lived.max) return path;
    /* A mispredicted branch is charged with the refill, which may outlast it. */
    lived = (lp_range){LP_MAX(lived.min, visible.min),
                       LP_MIN(visible.max, lived.max + LONGEST_REFILL_CYCLES)};
    if (lived.min <= lived.max) lp_path_visit(trace, lived, lp_event_collector(&path));
    return path;
}

void lp_draw_transactions(lp_easel *easel)
{
    lp_pane *pane = easel->pane;
    line *lines = LP_NEW_ARRAY(line, (size_t)(easel->end - easel->y));
    int count = 0, id_width = 0;
    for (int64_t flow = pane->top_flow; flow && count < easel->end - easel->y;
         flow = lp_flow_beside(easel->view, pane, flow, 1)) {
        lines[count].flow = flow;
        lp_flow_events(pane->trace, flow, &lines[count++].events);
        id_width = LP_MAX(id_width, snprintf(NULL, 0, "%" PRId64, flow));
    }
    lp_view_events path = path_beside(easel, lines, count);
    for (int i = 0; i < count; i++) {
        draw_line(easel, &lines[i], &path, id_width);
        free(lines[i].events.items);
    }
    free(path.items);
    free(lines);
}
