/* From one event to others: its family, what it waited for, and the worst of its kind. */
#include "base/number.h"
#include "cli/view/causes.h"
#include "cli/view/family.h"
#include "cli/view/state.h"
#include <inttypes.h>

static void light(lp_pane *pane, int64_t flow)
{
    if (lp_map_find(&pane->lit_flows, (uint64_t)flow)) return;
    lp_map_at(&pane->lit_flows, (uint64_t)flow);
    lp_flow_events(pane->trace, flow, &pane->lit_events);
}

void lp_clear_highlights(lp_pane *pane)
{
    lp_map_free(&pane->lit_flows);
    free(pane->lit_events.items);
    pane->lit_events = (lp_view_events){0};
}

void lp_highlight(lp_viewer *view, lp_kin kin)
{
    lp_pane *pane = view->focus;
    lp_columns *flows = pane->trace->flows;
    const int64_t self = pane->caret.has_event ? pane->caret.event.flow : LP_ABSENT;
    if (!lp_present(self)) {
        lp_view_refuse(view, "select an event of a transaction first; h and l step through them");
        return;
    }
    for (int64_t flow = self; flow;) {
        light(pane, flow);
        flow = kin == LP_KIN_ANCESTORS     ? lp_parent_of(flows, flow)
               : kin == LP_KIN_DESCENDANTS ? lp_listed_after(flows, flow, self)
                                           : 0;
    }
    size_t count = pane->lit_flows.count;
    lp_view_say(view, "%zu transaction%s highlighted; c clears", count, count == 1 ? "" : "s");
}

void lp_step_to_cause(lp_viewer *view)
{
    lp_pane *pane = view->focus;
    const lp_view_event from = pane->caret.event;
    lp_view_event cause;
    const char *reason;
    if (!pane->caret.has_event) {
        lp_view_refuse(view, "select an event first; h and l step through them");
    } else if (!lp_event_awaited(pane->trace, &from, &cause, &reason)) {
        lp_view_refuse(view, "the recording shows nothing that this event waited for");
    } else {
        LP_PUSH(pane->trail, pane->caret);
        lp_go_to_event(view, &cause);
        int64_t cycles = from.cycle + from.cycles - 1 - cause.cycle;
        lp_view_say(view, "flow %" PRId64 " %s (%" PRId64 " cycle%s from here to its %s)",
                    from.flow, reason, cycles, cycles == 1 ? "" : "s",
                    pane->trace->rows.items[from.row].name);
    }
}

void lp_step_back(lp_viewer *view)
{
    lp_pane *pane = view->focus;
    if (pane->trail.count)
        lp_go_to_caret(view, pane->trail.items[--pane->trail.count]);
    else
        lp_view_refuse(view, "no step to take back; w steps to what an event waited for");
}

static void present(lp_viewer *view, const lp_view_event *event, lp_range cycles)
{
    int64_t margin = LP_MAX((cycles.max - cycles.min) / 8, 8);
    lp_go_to_event(view, event);
    lp_zoom_to(view, (lp_range){cycles.min - margin, cycles.max + margin});
    lp_go_to_event(view, event);
}

typedef struct {
    lp_view_job job;
    lp_seen symptom;
    int64_t scanned;
    lp_stall_instance worst;
} stall_finder;

static bool step_to_worst(lp_viewer *view, lp_view_job *job)
{
    stall_finder *self = (stall_finder *)job;
    lp_view_trace *trace = view->focus->trace;
    int64_t count = trace->facts->flow_count;
    lp_range flows = {self->scanned + 1, LP_MIN(self->scanned + LP_TABLE_CHUNK_ROWS, count)};
    lp_find_worst_stall(&trace->walk, self->symptom, flows, &self->worst);
    self->scanned = flows.max;
    job->share = (double)self->scanned / (double)LP_MAX(count, 1);
    if (self->scanned < count) return true;

    const lp_term *term = &lp_seen_terms[self->symptom];
    const lp_position at = self->worst.from;
    lp_view_event event;
    if (!at.flow || !lp_event_at_position(trace, at, &event)) {
        lp_view_refuse(view, "the recording has no %s", term->name);
        return false;
    }
    present(view, &event, (lp_range){self->worst.begin, at.cycle});
    lp_view_say(view, "worst %s, %" PRId64 " cycles: %s", term->name, at.cycle - self->worst.begin,
                term->words);
    return false;
}

void lp_go_to_worst(lp_viewer *view, lp_seen symptom)
{
    stall_finder *self = LP_NEW(stall_finder);
    self->job = (lp_view_job){.verb = "searching", .step = step_to_worst};
    view->symptom = (int)(self->symptom = symptom);
    lp_view_start(view, &self->job);
}

static bool step_to_pushout(lp_viewer *view, lp_view_job *job)
{
    lp_pairing *pairing = &view->pairing;
    if (!pairing->complete) {
        lp_pairing_advance(pairing);
        const lp_pair *last = &pairing->checkpoints.items[pairing->checkpoints.count - 1];
        job->share = last->number ? lp_share_before(pairing->traces[0], last->commits[0]) : 0;
        return true;
    }
    int side = -pairing->worst[1].excess > pairing->worst[0].excess;
    const lp_pair *worst = &pairing->worst[side];
    if (!worst->excess) {
        lp_view_say(view, "every instruction has the same push-out in both traces");
        return false;
    }
    view->focus = &view->panes[side];
    lp_view_event event = lp_pushout_event(view->focus->trace, worst, LP_ROW_EXCESS);
    present(view, &event, (lp_range){event.cycle, worst->commits[side]});
    lp_view_say(view, "worst push-out, %" PRId64 " cycles: instruction %s, %s", event.cycles,
                lp_grouped_text((uint64_t)worst->number).text,
                lp_flow_title(view->focus->trace, event.flow).text);
    return false;
}

void lp_go_to_worst_pushout(lp_viewer *view)
{
    lp_view_job *job = LP_NEW(lp_view_job);
    *job = (lp_view_job){.verb = "comparing", .step = step_to_pushout};
    lp_view_start(view, job);
}
