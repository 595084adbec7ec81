/* The viewer's life, and the order of its work. */
#include "cli/view/family.h"
#include "cli/view/state.h"
#include <inttypes.h>
#include <string.h>

enum { FIRST_WIDTH = 80, FIRST_HEIGHT = 24 };

static void open_pane(lp_viewer *view, lp_view_trace *trace)
{
    lp_pane *pane = &view->panes[view->pane_count++];
    pane->trace = trace;
    pane->density = lp_density_new(trace, NULL);
    pane->left = pane->caret.cycle = trace->cycles.min;
    pane->top_flow = pane->caret.flow = lp_listed_after(trace->flows, 0, 0);
    pane->caret.row = LP_MAX(trace->moment_rows[LP_AT_FETCH], 0);
    while (trace->rows.items[pane->caret.row].pinned) pane->caret.row++;
}

lp_viewer *lp_view_new(lp_view_trace *first, lp_view_trace *second)
{
    lp_viewer *view = LP_NEW(lp_viewer);
    view->focus = view->panes;
    view->width = FIRST_WIDTH;
    view->height = FIRST_HEIGHT;
    view->symptom = -1;
    open_pane(view, first);
    if (second) {
        open_pane(view, second);
        lp_pairing_start(&view->pairing, first, second, LP_USUAL_DEBOUNCE_CYCLES);
        view->in_step = true;
    }
    lp_go_to_cycle(view, first->cycles.min);
    view->follower_lags = view->in_step;
    if (first->facts->dropped_events)
        lp_view_refuse(view, "%s lacks %" PRIu64 " events, which its tracer dropped", first->name,
                       first->facts->dropped_events);
    return view;
}

static void end_job(lp_viewer *view)
{
    if (view->job && view->job->release) view->job->release(view->job);
    free(view->job);
    view->job = NULL;
}

void lp_view_free(lp_viewer *view)
{
    if (!view) return;
    end_job(view);
    for (lp_pane *pane = view->panes; pane < view->panes + view->pane_count; pane++) {
        lp_end_search(pane);
        lp_clear_highlights(pane);
        lp_density_free(pane->density);
        lp_view_trace_close(pane->trace);
        free(pane->trail.items);
    }
    lp_pairing_release(&view->pairing);
    lp_prompt_release(&view->prompt);
    lp_sheet_close(view);
    free(view->message);
    free(view->waiting_keys.items);
    free(view->targets.items);
    free(view->source.text);
    free(view);
}

lp_view_life lp_view_life_of(const lp_viewer *view)
{
    return view->life;
}

lp_status lp_view_status(const lp_viewer *view, lp_error *err)
{
    lp_status status = LP_OK;
    for (int i = 0; i < view->pane_count && status == LP_OK; i++)
        status = lp_timed_status(view->panes[i].trace->timed, err);
    return status;
}

void lp_view_allow_sources(lp_viewer *view, const char *const *folders, size_t count)
{
    view->source.folders = folders;
    view->source.folder_count = count;
}

void lp_view_resize(lp_viewer *view, int width, int height)
{
    view->width = width;
    view->height = height;
    lp_go_to_caret(view, view->focus->caret);
    view->follower_lags = view->in_step;
}

LP_PRINTF(3, 0)
static void set_message(lp_viewer *view, bool is_error, const char *format, va_list arguments)
{
    lp_text text = {0};
    lp_text_vprintf(&text, format, arguments);
    free(view->message);
    view->message = lp_text_take(&text);
    view->message_is_error = is_error;
}

void lp_view_say(lp_viewer *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(view, false, format, arguments);
    va_end(arguments);
}

void lp_view_refuse(lp_viewer *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(view, true, format, arguments);
    va_end(arguments);
}

void lp_sheet_open(lp_viewer *view, char *title)
{
    lp_sheet_close(view);
    view->sheet.title = title;
}

void lp_sheet_add(lp_viewer *view, char *term, char *text, double share)
{
    LP_PUSH(view->sheet.lines, (lp_sheet_line){term, text, share});
}

void lp_sheet_close(lp_viewer *view)
{
    for (size_t i = 0; i < view->sheet.lines.count; i++) {
        free(view->sheet.lines.items[i].term);
        free(view->sheet.lines.items[i].text);
    }
    free(view->sheet.lines.items);
    free(view->sheet.title);
    view->sheet = (lp_sheet){0};
}

static void step_job(lp_viewer *view)
{
    if (!view->job->step(view, view->job)) end_job(view);
    view->follower_lags = view->in_step;
}

void lp_view_start(lp_viewer *view, lp_view_job *job)
{
    end_job(view);
    view->job = job;
    step_job(view);
}

static void obey(lp_viewer *view, int key)
{
    free(view->message);
    view->message = NULL;
    view->message_is_error = false;
    lp_obey_key(view, key);
    view->follower_lags = view->in_step;
}

static bool cancel(lp_viewer *view)
{
    lp_census *census = &view->focus->census;
    if (!view->job && (!census->running || view->prompt.sign || view->sheet.title)) return false;
    end_job(view);
    census->running = false;
    view->waiting_keys.count = 0;
    lp_view_say(view, "cancelled");
    return true;
}

void lp_view_press(lp_viewer *view, int key)
{
    if ((key == LP_KEY_ESCAPE || key == LP_CTRL('c')) && cancel(view)) return;
    if (view->job || view->waiting_keys.count)
        LP_PUSH(view->waiting_keys, key);
    else
        obey(view, key);
}

void lp_view_type(lp_viewer *view, const char *keys)
{
    while (*keys) lp_view_press(view, (unsigned char)*keys++);
}

static void obey_waiting_key(lp_viewer *view)
{
    int *keys = view->waiting_keys.items, key = *keys;
    memmove(keys, keys + 1, --view->waiting_keys.count * sizeof *keys);
    obey(view, key);
}

static bool advance_pairing(lp_viewer *view, const lp_pane *pane, int64_t cycle)
{
    lp_pairing *pairing = pane->trace->pairing;
    if (!pairing || lp_pairing_covers(pairing, pane->trace->side, cycle)) return false;
    bool had_parted = pairing->parted_at;
    lp_pairing_advance(pairing);
    if (pairing->parted_at && !had_parted)
        lp_view_refuse(view, "the traces run different code from instruction %" PRId64 " on",
                       pairing->parted_at);
    return true;
}

static bool count_what_shows(lp_viewer *view, lp_pane *pane)
{
    lp_range cycles = lp_visible_cycles(view, pane);
    if (advance_pairing(view, pane, LP_MIN(cycles.max, cycles.min + pane->trace->slice_cycles)))
        return true;
    int level = LP_MAX(view->level, 0);
    return lp_density_advance(pane->density, level, cycles) ||
           (pane->found && lp_density_advance(pane->found, level, cycles));
}

bool lp_view_work(lp_viewer *view)
{
    lp_pane *focus = view->focus;
    if (view->job) {
        step_job(view);
        return true;
    }
    if (view->follower_lags) {
        if (!advance_pairing(view, focus, focus->caret.cycle)) lp_follow_focus(view);
        return true;
    }
    if (view->waiting_keys.count) {
        obey_waiting_key(view);
        return true;
    }
    for (int i = 0; i < view->pane_count; i++)
        if (count_what_shows(view, &view->panes[i])) return true;
    if (!focus->census.running) return false;
    lp_census_advance(focus);
    return true;
}
