/* Moving the caret and the view, and keeping a second trace in step. */
#include "cli/view/family.h"
#include "cli/view/state.h"
#include <string.h>

static int64_t clamp(int64_t value, lp_range range)
{
    return LP_MAX(LP_MIN(value, range.max), range.min);
}

static void scroll_to(lp_viewer *view, int64_t left)
{
    lp_range all = view->focus->trace->cycles;
    int64_t last = all.max + 1 - lp_cycles_across(view, lp_plot_width(view) * 3 / 4);
    lp_set_left(view, view->focus, clamp(left, (lp_range){all.min, last}));
}

int64_t lp_flow_beside(const lp_viewer *view, const lp_pane *pane, int64_t flow, int direction)
{
    lp_columns *flows = pane->trace->flows;
    do flow = direction < 0 ? lp_listed_before(flows, flow) : lp_listed_after(flows, flow, 0);
    while (flow && view->hides_wrong_path && flow != pane->caret.flow &&
           lp_is_wrong_path(pane->trace, flow));
    return flow;
}

static int64_t flow_after(const lp_viewer *view, const lp_pane *pane, int64_t flow, int lines)
{
    for (int i = 0; i < abs(lines); i++) {
        int64_t next = lp_flow_beside(view, pane, flow, lines);
        if (!next) break;
        flow = next;
    }
    return flow;
}

/* Scrolls by a line for a neighbour of the lines in view, and centres any other flow. */
static void reveal_flow(const lp_viewer *view, lp_pane *pane)
{
    int lines = lp_flow_lines(view, pane);
    int64_t wanted = pane->caret.flow, flow = pane->top_flow;
    if (!wanted || !view->transactions) return;
    for (int line = 0; line < lines && flow; line++, flow = lp_flow_beside(view, pane, flow, 1))
        if (flow == wanted) return;
    int above = flow == wanted                                             ? lines - 1
                : lp_flow_beside(view, pane, pane->top_flow, -1) == wanted ? 0
                                                                           : lines / 3;
    pane->top_flow = flow_after(view, pane, wanted, -above);
}

void lp_go_to_caret(lp_viewer *view, lp_caret caret)
{
    lp_pane *pane = view->focus;
    lp_range visible = lp_visible_cycles(view, pane);
    pane->caret = caret;
    pane->trace->rows.items[caret.row].hidden = false;
    if (caret.cycle < visible.min || caret.cycle > visible.max)
        scroll_to(view, caret.cycle - lp_cycles_across(view, lp_plot_width(view) / 2));
    reveal_flow(view, pane);
}

static lp_caret caret_on(const lp_pane *pane, const lp_view_event *event)
{
    int64_t flow = lp_present(event->flow) ? event->flow : pane->caret.flow;
    return (lp_caret){event->cycle, event->row, flow, true, *event};
}

void lp_go_to_event(lp_viewer *view, const lp_view_event *event)
{
    lp_go_to_caret(view, caret_on(view->focus, event));
}

void lp_select_within(lp_viewer *view, lp_range cycles, int depth)
{
    lp_pane *pane = view->focus;
    lp_view_events events = {0};
    bool *row = lp_rows_only(pane->trace, pane->caret.row);
    cycles.max = LP_MIN(cycles.max, cycles.min + pane->trace->slice_cycles);
    lp_trace_visit(pane->trace, cycles, row, lp_event_collector(&events));
    lp_events_sort(&events);
    pane->caret.has_event = false;
    if (events.count)
        pane->caret = caret_on(pane, &events.items[LP_MIN((size_t)depth, events.count - 1)]);
    if (!events.count || pane->caret.cycle < cycles.min)
        pane->caret.cycle = clamp(cycles.min, pane->trace->cycles);
    free(events.items);
    free(row);
}

/* Takes the flow's event in the caret's row, or else its first. */
static lp_caret caret_in_flow(lp_pane *pane, int64_t flow)
{
    lp_caret caret = {pane->caret.cycle, pane->caret.row, flow, .has_event = false};
    lp_view_events events = {0};
    lp_flow_events(pane->trace, flow, &events);
    for (size_t i = events.count; i-- > 0;)
        if (events.items[i].row == pane->caret.row || (!i && !caret.has_event))
            caret = caret_on(pane, &events.items[i]);
    free(events.items);
    return caret;
}

/* Scrolls no further than it takes to show the whole of a flow that fits. */
static void reveal_life(lp_viewer *view, int64_t flow)
{
    lp_pane *pane = view->focus;
    lp_range visible = lp_visible_cycles(view, pane);
    lp_view_events events = {0};
    lp_flow_events(pane->trace, flow, &events);
    int64_t margin = lp_cycles_across(view, lp_plot_width(view) / 8);
    int64_t first = events.count ? events.items[0].cycle : visible.min;
    int64_t last = events.count ? events.items[events.count - 1].cycle : visible.min;
    free(events.items);
    if (last - first + 2 * margin > visible.max - visible.min) return;
    if (first < visible.min) scroll_to(view, first - margin);
    if (last > visible.max) scroll_to(view, visible.min + last - visible.max + margin);
}

void lp_go_to_flow(lp_viewer *view, int64_t flow)
{
    lp_go_to_caret(view, caret_in_flow(view->focus, flow));
    if (view->transactions) reveal_life(view, flow);
}

/* As an editor keeps its column past a short line, this keeps its stage past a flow without it. */
static void move_flows(lp_viewer *view, int lines)
{
    lp_pane *pane = view->focus;
    if (!pane->caret.flow) return;
    if (pane->caret.row != pane->settled_row) pane->wanted_row = pane->caret.row;
    pane->caret.row = pane->wanted_row;
    lp_go_to_flow(view, flow_after(view, pane, pane->caret.flow, lines));
    pane->settled_row = pane->caret.row;
}

/* The first flow to start at that cycle or later, unless none starts in view. */
static int64_t flow_from(const lp_viewer *view, lp_pane *pane, int64_t cycle)
{
    lp_columns *flows = pane->trace->flows;
    lp_range starts = {cycle, lp_visible_cycles(view, pane).max};
    int64_t flow = (int64_t)lp_columns_find(flows, 0, LP_FLOW_FIELD(start), starts) + 1;
    if (flow > (int64_t)flows->row_count)
        flow = lp_timed_flows_during(pane->trace->timed, (lp_range){cycle, INT64_MAX}).min;
    return LP_MIN(flow, (int64_t)flows->row_count);
}

static void settle_at(lp_viewer *view, int64_t cycle)
{
    lp_pane *pane = view->focus;
    cycle = clamp(cycle, pane->trace->cycles);
    if (!view->transactions) {
        lp_select_within(view, (lp_range){cycle, cycle}, 0);
        return;
    }
    pane->top_flow = flow_from(view, pane, cycle);
    if (pane->top_flow) {
        pane->caret = caret_in_flow(pane, pane->top_flow);
        /* Near the end, earlier flows fill the screen. */
        int more = lp_flow_lines(view, pane) - 1;
        pane->top_flow =
            flow_after(view, pane, flow_after(view, pane, pane->top_flow, more), -more);
    }
    pane->caret.cycle = cycle;
}

void lp_go_to_cycle(lp_viewer *view, int64_t cycle)
{
    int columns_before = lp_plot_width(view) / (view->transactions ? 8 : 2);
    scroll_to(view, cycle - lp_cycles_across(view, columns_before));
    settle_at(view, cycle);
}

void lp_pan(lp_viewer *view, int64_t cycles)
{
    lp_pane *pane = view->focus;
    int64_t before = pane->left;
    scroll_to(view, before + cycles);
    int64_t cycle = clamp(pane->caret.cycle, lp_visible_cycles(view, pane));
    if (view->transactions && pane->left != before)
        settle_at(view, pane->left);
    else if (cycle != pane->caret.cycle)
        settle_at(view, cycle);
}

void lp_go_to_row(lp_viewer *view, int row)
{
    lp_pane *pane = view->focus;
    int64_t cycle = pane->caret.cycle;
    pane->caret.row = row;
    pane->trace->rows.items[row].hidden = false;
    lp_select_within(view, (lp_range){cycle, cycle}, 0);
    reveal_flow(view, pane);
}

/* Pinned rows come first. */
static int row_beside(const lp_view_trace *trace, int row, int direction)
{
    int count = (int)trace->rows.count, place = row + (trace->rows.items[row].pinned ? 0 : count);
    for (place += direction; place >= 0 && place < 2 * count; place += direction) {
        const lp_view_row *next = &trace->rows.items[place % count];
        if (place < count ? next->pinned : !next->pinned && !next->hidden) return place % count;
    }
    return row;
}

void lp_move_lines(lp_viewer *view, int lines)
{
    lp_pane *pane = view->focus;
    if (view->transactions) {
        move_flows(view, lines);
        return;
    }
    int row = pane->caret.row;
    for (int i = 0; i < abs(lines); i++) row = row_beside(pane->trace, row, lines < 0 ? -1 : 1);
    lp_go_to_row(view, row);
}

void lp_move_events(lp_viewer *view, int events)
{
    lp_pane *pane = view->focus;
    if (!view->transactions) {
        lp_find(view, LP_FIND_IN_ROW, events);
        return;
    }
    lp_view_events own = {0};
    if (pane->caret.flow) lp_flow_events(pane->trace, pane->caret.flow, &own);
    int64_t at = 0, last = (int64_t)own.count - 1;
    while (at < last && lp_event_order(&own.items[at], &pane->caret.event) < 0) at++;
    if (own.count) lp_go_to_event(view, &own.items[clamp(at + events, (lp_range){0, last})]);
    free(own.items);
}

static int level_to_fit(const lp_viewer *view, lp_range cycles)
{
    int level = LP_NEAREST_LEVEL;
    int64_t columns = lp_plot_width(view);
    while (level < LP_FARTHEST_LEVEL &&
           (level < 0 ? cycles.max - cycles.min >= columns >> -level
                      : (cycles.max >> level) - (cycles.min >> level) >= columns))
        level++;
    return level;
}

static void set_level(lp_viewer *view, int level)
{
    view->level = level;
    for (int i = 0; i < view->pane_count; i++)
        lp_set_left(view, &view->panes[i], view->panes[i].left);
}

void lp_zoom_about(lp_viewer *view, int levels, int64_t cycle)
{
    lp_pane *pane = view->focus;
    int column = lp_column_of(view, pane, cycle) - lp_label_width(view);
    int farthest = LP_MAX(level_to_fit(view, pane->trace->cycles), view->level);
    set_level(view, (int)clamp(view->level + levels, (lp_range){LP_NEAREST_LEVEL, farthest}));
    scroll_to(view, view->level == level_to_fit(view, pane->trace->cycles)
                        ? pane->trace->cycles.min
                        : cycle - lp_cycles_across(view, column));
    int64_t nearest = clamp(pane->caret.cycle, lp_visible_cycles(view, pane));
    if (nearest != pane->caret.cycle) settle_at(view, nearest);
}

void lp_zoom_to(lp_viewer *view, lp_range cycles)
{
    lp_pane *pane = view->focus;
    set_level(view, level_to_fit(view, cycles));
    lp_set_left(view, pane, cycles.min);
    int spare = view->width - 1 - lp_column_of(view, pane, cycles.max);
    scroll_to(view, pane->left - lp_cycles_across(view, LP_MAX(spare / 2 - 1, 0)));
    if (clamp(pane->caret.cycle, cycles) != pane->caret.cycle) settle_at(view, cycles.min);
}

void lp_show_transactions(lp_viewer *view, bool transactions)
{
    lp_pane *pane = view->focus;
    view->transactions = transactions;
    if (transactions && !(pane->caret.has_event && lp_present(pane->caret.event.flow)))
        lp_go_to_cycle(view, pane->caret.cycle);
    else
        lp_go_to_caret(view, pane->caret);
}

static int row_named(const lp_view_trace *trace, const char *name, int otherwise)
{
    for (size_t i = 0; i < trace->rows.count; i++)
        if (!strcmp(trace->rows.items[i].name, name) && !trace->rows.items[i].hidden) return (int)i;
    return otherwise;
}

/* An event of an instruction that commits is lined up with the same event in the other trace.
 * Anywhere else, the next commit is. */
void lp_follow_focus(lp_viewer *view)
{
    lp_pane *leader = view->focus;
    int side = leader->trace->side;
    lp_pane *follower = &view->panes[!side];
    const lp_caret *caret = &leader->caret;
    view->follower_lags = false;
    lp_pair pair = lp_pair_at_flow(&view->pairing, side, caret->has_event ? caret->flow : 0);
    bool same = caret->has_event && pair.flows[side] == caret->event.flow;
    if (!same) pair = lp_pair_at_cycle(&view->pairing, side, caret->cycle);
    if (!pair.number) return;
    int row = row_named(follower->trace, leader->trace->rows.items[caret->row].name, -1);
    if (row >= 0) follower->caret.row = row;
    lp_caret twin = caret_in_flow(follower, pair.flows[!side]);
    if (!same || twin.row != row)
        twin = (lp_caret){caret->cycle + pair.commits[!side] - pair.commits[side],
                          follower->caret.row, twin.flow, .has_event = false};
    lp_set_left(view, follower, leader->left + twin.cycle - caret->cycle);
    twin.cycle = clamp(twin.cycle, follower->trace->cycles);
    follower->caret = twin;
    if (!view->transactions) return;
    follower->top_flow = lp_pair_at_flow(&view->pairing, side, leader->top_flow).flows[!side];
    if (same) reveal_flow(view, follower);
}
