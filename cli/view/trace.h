/* cli/view/trace.h: a timed recording as the viewer sees it: named rows of events. Nothing is read
 * until a range of cycles is asked for, and then only the chunks that hold it. */
#ifndef LP_CLI_VIEW_TRACE_H
#define LP_CLI_VIEW_TRACE_H
#include "engine/why/walk.h"

typedef enum {
    LP_ROW_RECORDED,
    LP_ROW_PATH,     /* The segments of the critical path. */
    LP_ROW_EXCESS,   /* Commit push-out beyond the other trace's. */
    LP_ROW_DEBOUNCED /* The part of it that lasts. */
} lp_row_kind;

typedef struct {
    const char *name;
    lp_row_kind kind;
    int moment; /* The lp_moment that shows in it, or -1. */
    bool pinned, hidden;
} lp_view_row;

typedef struct {
    int64_t cycle;
    int64_t cycles; /* 1, but for the rows that the viewer derives. */
    int64_t flow;   /* Absent for an event of the whole machine. */
    int64_t stored; /* Its row in the table of events, or absent. */
    int row;
    int cause; /* The lp_cause of a segment of the path. */
} lp_view_event;

typedef LP_ARRAY(lp_view_event) lp_view_events;

typedef struct lp_pairing lp_pairing;

typedef struct {
    char *name;
    double cycle_ps;
    lp_mfir_file *file;
    lp_timed *timed;
    const lp_timed_facts *facts;
    lp_columns *flows, *events;
    lp_causal_walk walk;
    lp_range cycles;
    int64_t slice_cycles; /* About a chunk of flows: long work goes a slice at a time. */
    LP_ARRAY(lp_view_row) rows;
    int *row_of_name;
    int moment_rows[LP_AT_COUNT]; /* -1 for a moment that does not show. */
    int path_row;                 /* -1 when nothing commits. */
    lp_pairing *pairing;          /* With the other trace, if there is one; */
    int side, excess_row;         /* the de-bounced row follows that of the excess. */
} lp_view_trace;

/* Owns `file` from then on, even on failure. A `paired` trace has rows for push-out. */
lp_status lp_view_trace_open(lp_mfir_file *file, const char *name, double cycle_ps, bool paired,
                             lp_view_trace **out, lp_error *err);
void lp_view_trace_close(lp_view_trace *trace); /* Accepts NULL. */

/* Whether one of the globs, which commas separate, fits NAME or PREFIX.NAME. */
bool lp_globs_match(const char *globs, const char *prefix, const char *name);
/* A flag for each row, which the caller frees. Fails when none matches. */
lp_status lp_rows_matching(const lp_view_trace *trace, const char *globs, bool **out,
                           lp_error *err);
bool *lp_rows_only(const lp_view_trace *trace, int row);

typedef struct {
    void (*receive)(void *context, const lp_view_event *event);
    void *context;
} lp_event_visitor;

/* Gives every event that touches these cycles, in no set order. `rows` is NULL for all. */
void lp_trace_visit(lp_view_trace *trace, lp_range cycles, const bool *rows, lp_event_visitor to);
lp_event_visitor lp_event_collector(lp_view_events *events);
int lp_event_order(const void *a, const void *b); /* By cycle, then by row, then by flow. */
void lp_events_sort(lp_view_events *events);
/* Appends the recorded events of one flow, in order. */
void lp_flow_events(lp_view_trace *trace, int64_t flow, lp_view_events *events);

static inline bool lp_is_wrong_path(lp_view_trace *trace, int64_t flow)
{
    return lp_present(flow) && LP_FLOW(trace->flows, flow, marks) & LP_MARK_WRONG_PATH;
}

/* The part of an event that lies within `cycles`. */
static inline lp_range lp_event_within(const lp_view_event *event, lp_range cycles)
{
    return (lp_range){LP_MAX(event->cycle, cycles.min),
                      LP_MIN(event->cycle + event->cycles - 1, cycles.max)};
}
#endif
