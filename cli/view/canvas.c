#include "cli/view/canvas.h"
#include "base/alloc.h"
#include <limits.h>
#include <string.h>

static const wchar_t symbols[] = L"▁▂▃▄▅▆▇█─━│└◆▼▸·…░";
static const char stand_ins[] = "_,:-=+*#-=|`*v>.~?";

void lp_canvas_reset(lp_canvas *canvas, int width, int height)
{
    size_t count = (size_t)width * (size_t)height;
    canvas->width = width;
    canvas->height = height;
    canvas->cells = lp_resize(canvas->cells, count + 1, sizeof *canvas->cells);
    for (size_t i = 0; i < count; i++) canvas->cells[i] = (lp_canvas_cell){.code = L' '};
}

void lp_canvas_free(lp_canvas *canvas)
{
    free(canvas->cells);
    *canvas = (lp_canvas){0};
}

lp_canvas_cell *lp_canvas_at(const lp_canvas *canvas, int y, int x)
{
    bool inside = y >= 0 && y < canvas->height && x >= 0 && x < canvas->width;
    return inside ? &canvas->cells[y * canvas->width + x] : NULL;
}

char *lp_canvas_text(const lp_canvas *canvas)
{
    lp_text text = {0};
    for (int y = 0; y < canvas->height; y++) {
        const lp_canvas_cell *line = lp_canvas_at(canvas, y, 0);
        int end = canvas->width;
        while (end && line[end - 1].code == L' ') end--;
        for (int x = 0; x < end; x++)
            if (line[x].code) lp_text_printf(&text, "%lc", (wint_t)line[x].code);
        lp_text_add(&text, "\n");
    }
    return lp_text_take(&text);
}

static lp_ink without_colour(lp_ink ink)
{
    if (ink.back > LP_HUE_SLATE) ink.face |= LP_FACE_REVERSE;
    if (ink.fore == LP_HUE_GREY || ink.fore == LP_HUE_SLATE) ink.face |= LP_FACE_DIM;
    return (lp_ink){.face = ink.face};
}

static void set_cell(lp_canvas *canvas, int y, int x, wchar_t code, lp_ink ink)
{
    lp_canvas_cell *cell = lp_canvas_at(canvas, y, x), *next = lp_canvas_at(canvas, y, x + 1);
    if (!cell) return;
    /* Half of a wide character cannot be shown. */
    if (code && !cell->code && x) cell[-1].code = L' ';
    if (next && !next->code) next->code = L' ';
    *cell = (lp_canvas_cell){code, canvas->colour ? ink : without_colour(ink)};
}

void lp_canvas_put(lp_canvas *canvas, int y, int x, wchar_t symbol, lp_ink ink)
{
    const wchar_t *known = canvas->unicode || symbol < 0x80 ? NULL : wcschr(symbols, symbol);
    set_cell(canvas, y, x, known ? stand_ins[known - symbols] : symbol, ink);
}

lp_pen lp_pen_at(lp_canvas *canvas, int y, int x)
{
    return (lp_pen){canvas, y, x, canvas->width};
}

void lp_pen_symbol(lp_pen *pen, wchar_t symbol, lp_ink ink)
{
    if (pen->x < pen->end) lp_canvas_put(pen->canvas, pen->y, pen->x++, symbol, ink);
}

void lp_pen_fill(lp_pen pen, wchar_t symbol, lp_ink ink)
{
    while (pen.x < pen.end) lp_pen_symbol(&pen, symbol, ink);
}

static void spell_byte(lp_pen *pen, unsigned char byte, lp_ink ink)
{
    static const char digits[] = "0123456789abcdef";
    const char spelling[] = {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
    for (size_t i = 0; i < sizeof spelling; i++) lp_pen_symbol(pen, spelling[i], ink);
}

/* Returns the bytes that it took. */
static size_t write_character(lp_pen *pen, const char *text, lp_ink ink)
{
    wchar_t code = (unsigned char)*text;
    size_t size = code < 0x80 ? 1 : mbrtowc(&code, text, MB_LEN_MAX, &(mbstate_t){0});
    bool known = size <= MB_LEN_MAX && (code < 0x80 || pen->canvas->unicode);
    int columns = known ? wcwidth(code) : -1;
    if (columns < 1) {
        spell_byte(pen, (unsigned char)*text, ink);
        return 1;
    }
    if (pen->x + columns > pen->end) code = L' ';
    lp_pen_symbol(pen, code, ink);
    if (columns > 1) lp_pen_symbol(pen, 0, ink);
    return size;
}

void lp_pen_print(lp_pen *pen, lp_ink ink, const char *format, ...)
{
    lp_text raw = {0}, safe = {0};
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(&raw, format, arguments);
    va_end(arguments);
    lp_text_add_terminal(&safe, lp_text_string(&raw));
    for (const char *at = lp_text_string(&safe); *at && pen->x < pen->end;)
        at += write_character(pen, at, ink);
    lp_text_free(&raw);
    lp_text_free(&safe);
}
