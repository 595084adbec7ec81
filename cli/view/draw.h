/* cli/view/draw.h: the parts of the screen. */
#ifndef LP_CLI_VIEW_DRAW_H
#define LP_CLI_VIEW_DRAW_H
#include "cli/view/state.h"

/* One pane's lines, from `y`, which drawing moves on, up to `end`. */
typedef struct {
    lp_viewer *view;
    lp_pane *pane;
    lp_canvas *canvas;
    int y, end;
} lp_easel;

void lp_draw_rows(lp_easel *easel); /* The pinned ones, and in the resource view the rest. */
void lp_draw_transactions(lp_easel *easel);
void lp_draw_details(lp_viewer *view, lp_canvas *canvas, int y);

/* The caret's line down the empty cells of one line of the plot. */
void lp_draw_guide(const lp_easel *easel, int y);
/* While some flows are highlighted, the rest are muted, as the wrong path always is. */
bool lp_is_muted(const lp_pane *pane, int64_t flow);
bool lp_is_selected(const lp_pane *pane, const lp_view_event *event);
#endif
