/* Looking for events: the next in a row, the next match of a search, and the count of all. */
#include "cli/view/state.h"

enum { FIRST_REACH_CYCLES = 64 };

/* One direction's sweep. It starts with a short reach, since the next event is usually near. */
typedef struct {
    int direction;
    lp_range rest;
    int64_t reach;
    const lp_view_event *beyond; /* Only what lies past this counts. May be NULL. */
    bool found;
    lp_view_event best;
} sweep;

typedef struct {
    lp_view_job job;
    lp_find_goal goal;
    int events_left;
    bool wrapped;
    int64_t swept;
    lp_view_event origin;
    sweep ahead, behind;
} finder;

static void consider(void *context, const lp_view_event *event)
{
    sweep *self = context;
    if (self->beyond && lp_event_order(event, self->beyond) * self->direction <= 0) return;
    if (self->found && lp_event_order(event, &self->best) * self->direction >= 0) return;
    self->found = true;
    self->best = *event;
}

static sweep sweep_from(const lp_view_trace *trace, const lp_view_event *origin, int direction)
{
    lp_range rest = trace->cycles;
    if (origin) *(direction > 0 ? &rest.min : &rest.max) = origin->cycle;
    return (sweep){
        .direction = direction, .rest = rest, .reach = FIRST_REACH_CYCLES, .beyond = origin};
}

static bool is_over(const sweep *self)
{
    return self->found || self->rest.min > self->rest.max;
}

static void advance(finder *self, sweep *way, lp_pane *pane)
{
    lp_range slice = way->rest;
    if (slice.min > slice.max) return;
    if (way->direction > 0)
        way->rest.min = (slice.max = LP_MIN(slice.max, slice.min + way->reach - 1)) + 1;
    else
        way->rest.max = (slice.min = LP_MAX(slice.min, slice.max - way->reach + 1)) - 1;
    way->reach = LP_MIN(way->reach * 8, LP_MAX(pane->trace->slice_cycles, FIRST_REACH_CYCLES));
    self->swept += slice.max - slice.min + 1;
    self->job.share = lp_share_before(pane->trace, pane->trace->cycles.min + self->swept);
    lp_event_visitor to = {consider, way};
    if (self->goal == LP_FIND_MATCH) {
        lp_search_visit(pane->search, slice, to);
        return;
    }
    bool *row = lp_rows_only(pane->trace, pane->caret.row);
    lp_trace_visit(pane->trace, slice, row, to);
    free(row);
}

static const char *row_name(const lp_pane *pane)
{
    return pane->trace->rows.items[pane->caret.row].name;
}

static bool step_to_nearest(lp_viewer *view, lp_view_job *job)
{
    finder *self = (finder *)job;
    sweep *ahead = &self->ahead, *behind = &self->behind;
    advance(self, ahead, view->focus);
    advance(self, behind, view->focus);
    bool back = behind->found && (!ahead->found || self->origin.cycle - behind->best.cycle <
                                                       ahead->best.cycle - self->origin.cycle);
    if (back || ahead->found)
        lp_go_to_event(view, back ? &behind->best : &ahead->best);
    else if (is_over(ahead) && is_over(behind))
        lp_view_refuse(view, "%s has no events", row_name(view->focus));
    else
        return true;
    return false;
}

static bool step_to_next(lp_viewer *view, lp_view_job *job)
{
    finder *self = (finder *)job;
    lp_pane *pane = view->focus;
    sweep *way = &self->ahead;
    advance(self, way, pane);
    if (!is_over(way)) return true;
    if (way->found) {
        lp_go_to_event(view, &way->best);
        self->origin = way->best;
        self->wrapped = false;
        *way = sweep_from(pane->trace, &self->origin, way->direction);
        return --self->events_left > 0;
    }
    if (self->goal == LP_FIND_IN_ROW) {
        lp_view_refuse(view, "no %s event in %s", way->direction > 0 ? "later" : "earlier",
                       row_name(pane));
        return false;
    }
    if (self->wrapped) {
        lp_view_refuse(view, "no event matches");
        pane->census = (lp_census){.complete = true};
        return false;
    }
    self->wrapped = true;
    *way = sweep_from(pane->trace, NULL, way->direction);
    *(way->direction > 0 ? &way->rest.max : &way->rest.min) = self->origin.cycle;
    lp_view_say(view, "the search went round the %s", way->direction > 0 ? "end" : "start");
    return true;
}

static void find_from(lp_viewer *view, lp_find_goal goal, int events, bool skips_caret)
{
    lp_pane *pane = view->focus;
    int direction = events < 0 ? -1 : 1;
    finder *self = LP_NEW(finder);
    self->job = (lp_view_job){.verb = "searching",
                              .step = goal == LP_FIND_NEAREST ? step_to_nearest : step_to_next};
    self->goal = goal;
    self->events_left = abs(events);
    self->origin =
        skips_caret ? pane->caret.event : (lp_view_event){.cycle = pane->caret.cycle, .row = -1};
    self->ahead = sweep_from(pane->trace, &self->origin, direction);
    self->behind = sweep_from(pane->trace, &self->origin, -direction);
    lp_view_start(view, &self->job);
}

void lp_find(lp_viewer *view, lp_find_goal goal, int events)
{
    if (goal == LP_FIND_MATCH && !view->focus->search)
        lp_view_refuse(view, "nothing has been searched for; try / or :search");
    else
        find_from(view, goal, events, view->focus->caret.has_event && goal != LP_FIND_NEAREST);
}

void lp_end_search(lp_pane *pane)
{
    lp_density_free(pane->found);
    lp_search_free(pane->search);
    pane->found = NULL;
    pane->search = NULL;
    pane->census = (lp_census){0};
}

static void adopt_search(lp_pane *pane, lp_search *search)
{
    lp_end_search(pane);
    if (!search) return;
    pane->search = search;
    pane->found = lp_density_new(pane->trace, search);
    pane->census = (lp_census){.running = true,
                               .slice = {.max = pane->trace->cycles.min - 1},
                               .extent = {INT64_MAX, INT64_MIN}};
}

lp_status lp_begin_search(lp_viewer *view, lp_search_terms terms, lp_error *err)
{
    lp_search *search = NULL;
    lp_status status = lp_search_new(view->focus->trace, terms, &search, err);
    if (status != LP_OK) return status;
    adopt_search(view->focus, search);
    if (view->pane_count > 1) {
        lp_pane *other = &view->panes[view->focus == view->panes];
        adopt_search(other, lp_search_new(other->trace, terms, &search, err) ? NULL : search);
    }
    find_from(view, LP_FIND_MATCH, 1, false);
    return LP_OK;
}

double lp_share_before(const lp_view_trace *trace, int64_t cycle)
{
    return (double)(cycle - trace->cycles.min) /
           (double)(trace->cycles.max - trace->cycles.min + 1);
}

static void count_match(void *context, const lp_view_event *event)
{
    lp_census *census = context;
    census->matches += event->cycle >= census->slice.min;
    census->extent = (lp_range){LP_MIN(census->extent.min, event->cycle),
                                LP_MAX(census->extent.max, event->cycle + event->cycles - 1)};
}

void lp_census_advance(lp_pane *pane)
{
    lp_census *census = &pane->census;
    census->slice =
        (lp_range){census->slice.max + 1, census->slice.max + pane->trace->slice_cycles};
    lp_search_visit(pane->search, census->slice, (lp_event_visitor){count_match, census});
    census->complete = census->slice.max >= pane->trace->cycles.max;
    census->running = !census->complete;
}

static bool step_to_extent(lp_viewer *view, lp_view_job *job)
{
    lp_pane *pane = view->focus;
    if (!pane->census.complete) {
        lp_census_advance(pane);
        job->share = lp_share_before(pane->trace, pane->census.slice.max);
        return true;
    }
    if (pane->census.matches)
        lp_zoom_to(view, pane->census.extent);
    else
        lp_view_refuse(view, "no event matches");
    return false;
}

void lp_zoom_to_matches(lp_viewer *view)
{
    lp_view_job *job = LP_NEW(lp_view_job);
    *job = (lp_view_job){.verb = "searching", .step = step_to_extent};
    lp_view_start(view, job);
}
