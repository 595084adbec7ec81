/* Where things are on the screen, and which cycles a column stands for. */
#include "cli/view/state.h"

enum { DETAIL_LINES = 4, HEADER_LINES = 2, SHORT_SCREEN = 16 };

int lp_label_width(const lp_viewer *view)
{
    return view->transactions ? LP_MIN(view->width * 2 / 5, 44) : LP_MIN(view->width * 3 / 10, 28);
}

int lp_plot_width(const lp_viewer *view)
{
    return LP_MAX(view->width - lp_label_width(view), 1 << -LP_NEAREST_LEVEL);
}

int lp_detail_height(const lp_viewer *view)
{
    return view->hides_details || view->height < SHORT_SCREEN ? 0 : DETAIL_LINES;
}

int lp_pane_height(const lp_viewer *view)
{
    return (view->height - 1 - lp_detail_height(view)) / view->pane_count;
}

int lp_flow_lines(const lp_viewer *view, const lp_pane *pane)
{
    int pinned = 0, lines = lp_pane_height(view) - HEADER_LINES;
    for (size_t i = 0; i < pane->trace->rows.count; i++)
        pinned += pane->trace->rows.items[i].pinned;
    return LP_MAX(lines - LP_MIN(pinned, lines - 1), 1);
}

int64_t lp_cycles_across(const lp_viewer *view, int64_t columns)
{
    return view->level < 0 ? columns / (1 << -view->level) : columns * (INT64_C(1) << view->level);
}

lp_range lp_visible_cycles(const lp_viewer *view, const lp_pane *pane)
{
    return (lp_range){pane->left, pane->left + lp_cycles_across(view, lp_plot_width(view)) - 1};
}

int lp_column_of(const lp_viewer *view, const lp_pane *pane, int64_t cycle)
{
    int64_t offset = LP_MIN(cycle, lp_visible_cycles(view, pane).max + 1) - pane->left;
    if (offset < 0) return lp_label_width(view) - 1;
    return lp_label_width(view) +
           (int)(view->level < 0 ? offset << -view->level : offset >> view->level);
}

lp_range lp_cycles_at(const lp_viewer *view, const lp_pane *pane, int x)
{
    int64_t first = pane->left + lp_cycles_across(view, x - lp_label_width(view));
    return (lp_range){first, first + LP_MAX(lp_cycles_across(view, 1), 1) - 1};
}

/* Columns are aligned to their size, so that they can be cached. */
void lp_set_left(const lp_viewer *view, lp_pane *pane, int64_t cycle)
{
    pane->left = view->level > 0 ? cycle & -(INT64_C(1) << view->level) : cycle;
}
