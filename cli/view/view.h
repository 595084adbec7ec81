/* cli/view/view.h: the viewer without its terminal (docs/viewer.md). Keys and the mouse change its
 * state, work is done in short steps between them, and drawing fills a canvas:
 *
 *     lp_view_press(view, key);  while (lp_view_work(view)) {}  lp_view_draw(view, &canvas); */
#ifndef LP_CLI_VIEW_VIEW_H
#define LP_CLI_VIEW_VIEW_H
#include "cli/view/canvas.h"
#include "cli/view/trace.h"

typedef struct lp_viewer lp_viewer;

#define LP_CTRL(letter) ((letter) - 'a' + 1)

/* Any other key is its byte. */
enum lp_keystroke {
    LP_KEY_ENTER = '\r',
    LP_KEY_ESCAPE = 0x1b,
    LP_KEY_BACKSPACE = 0x7f,
    LP_KEY_LEFT = 0x100,
    LP_KEY_RIGHT,
    LP_KEY_UP,
    LP_KEY_DOWN,
    LP_KEY_HOME,
    LP_KEY_END,
    LP_KEY_PAGE_UP,
    LP_KEY_PAGE_DOWN,
    LP_KEY_DELETE
};

typedef enum {
    LP_MOUSE_PRESS,
    LP_MOUSE_DOUBLE_CLICK,
    LP_MOUSE_DRAG,
    LP_MOUSE_RELEASE,
    LP_MOUSE_WHEEL_UP,
    LP_MOUSE_WHEEL_DOWN
} lp_mouse_action;

/* Owns the traces. `second` may be NULL. */
lp_viewer *lp_view_new(lp_view_trace *first, lp_view_trace *second);
void lp_view_free(lp_viewer *view); /* Accepts NULL. */

/* Lets it quote any source under these folders, which must outlive it. */
void lp_view_allow_sources(lp_viewer *view, const char *const *folders, size_t count);

void lp_view_resize(lp_viewer *view, int width, int height);
/* While a jump is being looked for, keys wait their turn, but for Escape and Ctrl-C. */
void lp_view_press(lp_viewer *view, int key);
void lp_view_type(lp_viewer *view, const char *keys);
/* The position is on the screen that was drawn last. */
void lp_view_point(lp_viewer *view, lp_mouse_action action, int y, int x);

/* A few milliseconds of searching or counting. False when there was nothing to do. */
bool lp_view_work(lp_viewer *view);
void lp_view_draw(lp_viewer *view, lp_canvas *canvas);

typedef enum { LP_VIEW_OPEN, LP_VIEW_QUIT, LP_VIEW_INTERRUPTED } lp_view_life;
lp_view_life lp_view_life_of(const lp_viewer *view);
/* Fails once a part of a file could not be read. */
lp_status lp_view_status(const lp_viewer *view, lp_error *err);
#endif
