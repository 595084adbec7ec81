/* The detail pane: the selected event's fields, its assembly and its source line. */
#include "base/file.h"
#include "cli/view/draw.h"
#include "engine/data/function.h"
#include "engine/sources.h"
#include <inttypes.h>
#include <string.h>

static const char *source_text(lp_viewer *view, const char *path)
{
    if (view->source.path == path) return view->source.text;
    const lp_source_trust trust = {.recording = view->focus->trace->file,
                                   .folders = view->source.folders,
                                   .folder_count = view->source.folder_count};
    free(view->source.text);
    view->source.path = path;
    view->source.text = lp_read_source(&trust, path, &view->source.is_withheld);
    return view->source.text;
}

static void draw_source(lp_viewer *view, lp_pen pen, lp_spot spot)
{
    char *function = spot.function ? lp_brief_function(spot.function) : NULL;
    if (function) lp_pen_print(&pen, LP_INK(BLUE, NONE, 0), "%s  ", function);
    free(function);
    if (!spot.file) return;
    lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "%s:%" PRIu32 "  ", lp_path_name(spot.file),
                 spot.line);
    const char *at = spot.line ? source_text(view, spot.file) : NULL;
    if (spot.line && view->source.is_withheld)
        lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "(not the recorded file; see --source)");
    for (uint32_t line = 1; at && line < spot.line; line++)
        if ((at = strchr(at, '\n'))) at++;
    if (!at) return;
    at += strspn(at, " \t");
    int length = (int)LP_MIN(strcspn(at, "\r\n"), (size_t)(4 * pen.end));
    lp_pen_print(&pen, (lp_ink){0}, "%.*s", length, at);
}

static void draw_heading(const lp_pane *pane, lp_pen pen)
{
    const lp_caret *caret = &pane->caret;
    const lp_ink rule = LP_INK(GREY, NONE, 0);
    lp_pen_fill(pen, L'─', rule);
    pen.x++;
    lp_pen_print(&pen, LP_INK(NONE, NONE, LP_FACE_BOLD), " %s ",
                 pane->trace->rows.items[caret->row].name);
    if (!caret->has_event) {
        lp_pen_print(&pen, rule, "has no event at cycle %" PRId64 " ", caret->cycle);
        return;
    }
    lp_pen_print(&pen, (lp_ink){0}, "at cycle %" PRId64 " ", caret->event.cycle);
    if (lp_present(caret->event.flow))
        lp_pen_print(&pen, (lp_ink){0}, "of flow %" PRId64 " ", caret->event.flow);
    if (caret->event.row == pane->trace->path_row)
        lp_pen_print(&pen, LP_INK(RED, NONE, 0), "%s ", lp_cause_terms[caret->event.cause].words);
}

void lp_draw_details(lp_viewer *view, lp_canvas *canvas, int y)
{
    lp_pane *pane = view->focus;
    const lp_view_event *event = &pane->caret.event;
    draw_heading(pane, lp_pen_at(canvas, y, 0));
    lp_pen pen = lp_pen_at(canvas, y + 1, 1);
    if (!pane->caret.has_event) {
        lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "h and l step to one; Enter finds the nearest");
        return;
    }
    lp_fields fields = {0};
    lp_fields_add_own(&fields, pane->trace, event);
    if (lp_present(event->flow)) {
        for (lp_field_group group = LP_FIELDS_OF_CLASS; group < LP_FIELDS_OF_INSTRUCTION; group++)
            lp_fields_add_group(&fields, pane->trace, group,
                                lp_group_cell(pane->trace, group, event->flow));
        lp_spot spot = lp_spot_of(pane->trace->facts->code,
                                  LP_FLOW(pane->trace->flows, event->flow, instruction));
        lp_pen code = lp_pen_at(canvas, y + 2, 1);
        if (spot.text) lp_pen_print(&code, LP_INK(GREY, NONE, 0), "0x%" PRIx64 "  ", spot.pc);
        if (spot.text) lp_pen_print(&code, LP_INK(NONE, NONE, LP_FACE_BOLD), "%s", spot.text);
        draw_source(view, lp_pen_at(canvas, y + 3, 1), spot);
    }
    for (size_t i = 0; i < fields.count; i++) {
        lp_pen_print(&pen, LP_INK(GREY, NONE, 0), "%s=", fields.items[i].name);
        lp_pen_print(&pen, (lp_ink){0}, "%s  ", lp_field_text(&fields.items[i]).text);
    }
}
