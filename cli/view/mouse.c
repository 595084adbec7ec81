/* The mouse, after image editors: a click selects, a drag pans and the wheel zooms. */
#include "cli/view/state.h"

enum { WHEEL_LINES = 3 };

static void select_in_flow(lp_viewer *view, int64_t flow, lp_range cycles)
{
    lp_view_events events = {0};
    lp_flow_events(view->focus->trace, flow, &events);
    size_t last = 0;
    while (last + 1 < events.count && events.items[last + 1].cycle <= cycles.max) last++;
    int64_t left = view->focus->left;
    if (events.count) lp_go_to_event(view, &events.items[last]);
    view->focus->left = left;
    free(events.items);
}

static void click(lp_viewer *view, const lp_view_target *target, int x)
{
    lp_pane *pane = view->focus;
    bool on_label = x < lp_label_width(view);
    lp_range cycles = lp_cycles_at(view, pane, x);
    if (target->flow && on_label) {
        lp_go_to_flow(view, target->flow);
    } else if (target->flow) {
        select_in_flow(view, target->flow, cycles);
    } else if (target->row >= 0 && on_label) {
        lp_go_to_row(view, target->row);
    } else if (!on_label) {
        if (target->row >= 0) pane->caret.row = target->row;
        lp_select_within(view, cycles, target->depth);
    }
}

static void drag(lp_viewer *view, int y, int x)
{
    lp_pane *pane = view->focus;
    int64_t cycles = lp_cycles_across(view, view->drag_x - x);
    if (cycles) view->drag_x = x;
    if (!view->transactions) {
        lp_pan(view, cycles);
        return;
    }
    /* The sheet of transactions moves with the pointer in both directions. */
    lp_set_left(view, pane, pane->left + cycles);
    for (int direction = y < view->drag_y ? 1 : -1; view->drag_y != y; view->drag_y -= direction) {
        int64_t top = pane->top_flow ? lp_flow_beside(view, pane, pane->top_flow, direction) : 0;
        if (top) pane->top_flow = top;
    }
}

static void turn_wheel(lp_viewer *view, int direction, int x)
{
    if (x < lp_label_width(view))
        lp_move_lines(view, direction * (view->transactions ? WHEEL_LINES : 1));
    else
        lp_zoom_about(view, direction, lp_cycles_at(view, view->focus, x).min);
}

void lp_view_point(lp_viewer *view, lp_mouse_action action, int y, int x)
{
    int direction = (action == LP_MOUSE_WHEEL_DOWN) - (action == LP_MOUSE_WHEEL_UP);
    if (view->job || y < 0 || (size_t)y >= view->targets.count || x < 0 || x >= view->width) return;
    const lp_view_target *target = &view->targets.items[y];
    view->follower_lags = view->in_step;
    if (view->sheet.title) {
        view->sheet.top += direction * WHEEL_LINES;
        if (action == LP_MOUSE_PRESS) lp_sheet_close(view);
        return;
    }
    if (action == LP_MOUSE_DRAG && view->dragging) drag(view, y, x);
    if (action == LP_MOUSE_RELEASE) view->dragging = false;
    if (action == LP_MOUSE_DRAG || action == LP_MOUSE_RELEASE || !target->pane) return;
    view->focus = target->pane;
    if (direction) {
        turn_wheel(view, direction, x);
        return;
    }
    view->dragging = true;
    view->drag_x = x;
    view->drag_y = y;
    click(view, target, x);
    if (action == LP_MOUSE_DOUBLE_CLICK && target->row >= 0) lp_find(view, LP_FIND_NEAREST, 1);
}
