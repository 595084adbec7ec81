#include "cli/view/causes.h"

enum { TRACEBACK_FLOWS = 8192 };

static const int moment_of_stage[] = {[LP_WALK_NONE] = -1,
                                      [LP_WALK_FETCH] = LP_AT_FETCH,
                                      [LP_WALK_DISPATCH] = LP_AT_DISPATCH,
                                      [LP_WALK_ISSUE] = LP_AT_ISSUE,
                                      [LP_WALK_COMPLETE] = LP_AT_COMPLETE,
                                      [LP_WALK_COMMIT] = LP_AT_COMMIT,
                                      [LP_WALK_END] = -1};

/* A flow that commits well after `cycle`, or else the last to commit; 0 when none does. */
static int64_t traceback_start(lp_view_trace *trace, int64_t cycle)
{
    const size_t commit = LP_FLOW_FIELD(at[LP_AT_COMMIT]);
    const lp_range later = {cycle + 1, INT64_MAX};
    uint64_t row = lp_columns_find(trace->flows, 0, commit, later);
    row = lp_columns_find(trace->flows, row + TRACEBACK_FLOWS, commit, later);
    return lp_committed_before(trace->flows, (int64_t)LP_MIN(row + 1, trace->flows->row_count) + 1);
}

void lp_path_visit(lp_view_trace *trace, lp_range cycles, lp_event_visitor to)
{
    lp_causal_walk *walk = &trace->walk;
    int64_t flow = traceback_start(trace, cycles.max);
    if (!flow) return;
    lp_walk_from(walk, (lp_position){flow, LP_FLOW_AT(trace->flows, flow, COMMIT), LP_WALK_COMMIT},
                 trace->facts->first_cycle);
    while (walk->at.cycle > cycles.min && lp_walk_step(walk))
        for (const lp_segment *at = walk->segments; at < walk->segments + walk->count; at++)
            if (at->begin <= cycles.max && at->end > cycles.min)
                to.receive(to.context, &(lp_view_event){at->begin, at->end - at->begin, at->flow,
                                                        LP_ABSENT, trace->path_row, at->cause});
}

bool lp_event_at_position(lp_view_trace *trace, lp_position at, lp_view_event *out)
{
    lp_view_events events = {0};
    lp_flow_events(trace, at.flow, &events);
    int moment = moment_of_stage[at.stage], row = moment < 0 ? -1 : trace->moment_rows[moment];
    for (size_t i = 0; i < events.count; i++) {
        const lp_view_event *event = &events.items[i];
        if (!i || event->cycle <= at.cycle || event->row == row) *out = *event;
        if (event->row == row && !lp_present(event->stored)) break;
    }
    free(events.items);
    return events.count > 0;
}

static lp_walk_stage stage_of(const lp_view_trace *trace, const lp_view_event *event)
{
    int moment = trace->rows.items[event->row].moment;
    if (trace->rows.items[event->row].kind >= LP_ROW_EXCESS) return LP_WALK_COMMIT;
    for (lp_walk_stage stage = LP_WALK_FETCH; moment >= 0 && stage <= LP_WALK_COMMIT; stage++)
        if (moment == moment_of_stage[stage] && !lp_present(event->stored)) return stage;
    return LP_WALK_NONE;
}

/* Steps until the walk stands at another event. The reason is that of its longest segment. */
static bool follow_walk(lp_view_trace *trace, lp_position from, const lp_view_event *event,
                        lp_view_event *out, const char **reason)
{
    lp_causal_walk *walk = &trace->walk;
    int64_t longest = 0;
    *reason = "follows at once";
    lp_walk_from(walk, from, trace->cycles.min - 1);
    while (lp_walk_step(walk) && walk->at.stage != LP_WALK_NONE) {
        for (const lp_segment *at = walk->segments; at < walk->segments + walk->count; at++)
            if (at->end - at->begin > longest) {
                longest = at->end - at->begin;
                *reason = lp_cause_terms[at->cause].words;
            }
        if (!longest && walk->followed_data && walk->at.flow != from.flow)
            *reason = "waits for an operand";
        if (lp_event_at_position(trace, walk->at, out) && lp_event_order(out, event)) return true;
    }
    return false;
}

static const char *const link_reasons[LP_LINK_COUNT] = {
    [LP_LINK_SPAWN] = "is started by its parent",
    [LP_LINK_WAIT] = "waits for a free entry",
    [LP_LINK_DEPENDENCE] = "waits for an operand",
    [LP_LINK_MERGE] = "joins another's request",
    [LP_LINK_ROB_HEAD] = "waits for the head of the ROB",
    [LP_LINK_SQUASH] = "is squashed",
    [LP_LINK_EVICTION] = "misses a line that was displaced"};

/* In any domain: the last edge to arrive since the flow's previous event, or else that event. */
static bool follow_edges(lp_view_trace *trace, const lp_view_event *event, lp_view_event *out,
                         const char **reason)
{
    lp_view_events own = {0};
    lp_flow_events(trace, event->flow, &own);
    int64_t previous = LP_ABSENT, latest = LP_ABSENT;
    for (size_t i = 0; i < own.count && lp_event_order(&own.items[i], event) < 0; i++) {
        *out = own.items[i];
        previous = out->cycle;
    }
    free(own.items);
    *reason = "follows its previous event";

    lp_timed_window window = {0};
    lp_error ignored; /* The reader keeps its failure, and the viewer asks for it. */
    lp_timed_load(trace->timed, event->flow, 1, LP_WINDOW_EDGES, &window, &ignored);
    for (size_t i = 0; i < window.edges.count; i++) {
        const lp_timed_edge *edge = &window.edges.items[i];
        bool arrives = edge->target_cycle > previous && edge->target_cycle <= event->cycle;
        lp_position source = {edge->source, edge->source_cycle, LP_WALK_END};
        if (!arrives || !link_reasons[edge->kind] || edge->source_cycle <= latest ||
            !lp_event_at_position(trace, source, out))
            continue;
        latest = edge->source_cycle;
        *reason = link_reasons[edge->kind];
    }
    lp_timed_window_free(&window);
    return lp_present(previous) || lp_present(latest);
}

bool lp_event_awaited(lp_view_trace *trace, const lp_view_event *event, lp_view_event *out,
                      const char **reason)
{
    if (!lp_present(event->flow)) return false;
    if (event->row == trace->path_row) {
        *reason = lp_cause_terms[event->cause].words;
        lp_position end = {event->flow, event->cycle + event->cycles, LP_WALK_END};
        return lp_event_at_position(trace, end, out);
    }
    lp_position from = {event->flow, event->cycle, stage_of(trace, event)};
    if (from.stage == LP_WALK_COMMIT) from.cycle = LP_FLOW_AT(trace->flows, event->flow, COMMIT);
    return (from.stage != LP_WALK_NONE && follow_walk(trace, from, event, out, reason)) ||
           follow_edges(trace, event, out, reason);
}
