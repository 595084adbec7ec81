/* cli/view/canvas.h: a screen as a grid of cells. All drawing goes here, and knows no terminal. */
#ifndef LP_CLI_VIEW_CANVAS_H
#define LP_CLI_VIEW_CANVAS_H
#include "base/text.h"
#include <wchar.h>

typedef enum {
    LP_HUE_NONE, /* The terminal's own. */
    LP_HUE_BLACK,
    LP_HUE_SLATE,
    LP_HUE_GREY,
    LP_HUE_WHITE,
    LP_HUE_RED,
    LP_HUE_ORANGE,
    LP_HUE_YELLOW,
    LP_HUE_GREEN,
    LP_HUE_TEAL,
    LP_HUE_BLUE,
    LP_HUE_VIOLET,
    LP_HUE_COUNT
} lp_hue;

enum lp_face { LP_FACE_BOLD = 1, LP_FACE_DIM = 2, LP_FACE_REVERSE = 4, LP_FACE_UNDERLINE = 8 };

typedef struct {
    uint8_t fore, back; /* lp_hue */
    uint8_t face;       /* lp_face */
} lp_ink;

#define LP_INK(fore, back, face) ((lp_ink){LP_HUE_##fore, LP_HUE_##back, (face)})

typedef struct {
    wchar_t code; /* 0 for the right half of a wide character. */
    lp_ink ink;
} lp_canvas_cell;

/* Empty when zeroed. */
typedef struct {
    int width, height;
    bool unicode;
    bool colour; /* Without it, grey is drawn dim and a background in reverse. */
    lp_canvas_cell *cells;
} lp_canvas;

/* The cells of one line from `x` up to `end`. Writing moves `x` on, and drops what does not fit. */
typedef struct {
    lp_canvas *canvas;
    int y, x, end;
} lp_pen;

void lp_canvas_reset(lp_canvas *canvas, int width, int height);
void lp_canvas_free(lp_canvas *canvas);
lp_canvas_cell *lp_canvas_at(const lp_canvas *canvas, int y, int x); /* NULL outside it. */
/* Its lines without their trailing blanks. The caller frees the text. */
char *lp_canvas_text(const lp_canvas *canvas);

/* One of the viewer's own symbols, each of which has a stand-in in ASCII. */
void lp_canvas_put(lp_canvas *canvas, int y, int x, wchar_t symbol, lp_ink ink);

lp_pen lp_pen_at(lp_canvas *canvas, int y, int x); /* Up to the right edge. */
void lp_pen_symbol(lp_pen *pen, wchar_t symbol, lp_ink ink);
void lp_pen_fill(lp_pen pen, wchar_t symbol, lp_ink ink);
/* Any text: what could steer a terminal, or what the locale lacks, is spelt as \xNN. */
void lp_pen_print(lp_pen *pen, lp_ink ink, const char *format, ...) LP_PRINTF(3, 4);
#endif
