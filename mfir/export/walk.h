/* mfir/export/walk.h: the timed flows of a region, a window at a time. */
#ifndef LP_MFIR_EXPORT_WALK_H
#define LP_MFIR_EXPORT_WALK_H
#include "mfir/timed/reader.h"

typedef struct {
    lp_timed *timed;
    const lp_timed_facts *facts;
    lp_range ids; /* Of the flows that are still to come. */
    lp_timed_window window;
    const lp_input_watch *watch;
    lp_work_done progress;
} lp_walk;

/* The region's warm-up is passed over, as its skip is. Close the walk even after a failure. */
lp_status lp_walk_open(lp_mfir_file *file, const lp_region *region, lp_walk *walk, lp_error *err);
/* Loads the next window, with the named lp_window_parts. It has no flows at the end. */
lp_status lp_walk_next(lp_walk *walk, unsigned parts, lp_error *err);
void lp_walk_close(lp_walk *walk);

typedef struct {
    const lp_timed_event *items;
    size_t count;
} lp_flow_events;

/* Those of the window's flows, asked for in order. *cursor starts at 0. */
lp_flow_events lp_walk_events(const lp_walk *walk, int64_t flow, size_t *cursor);
/* The moment that an event shows, or LP_AT_COUNT. */
lp_moment lp_walk_moment(const lp_walk *walk, int64_t event_name);
/* Each is NULL when unknown. */
const lp_instruction *lp_walk_instruction(const lp_walk *walk, const lp_timed_flow *flow);
const char *lp_walk_function(const lp_walk *walk, const lp_timed_flow *flow);
#endif
