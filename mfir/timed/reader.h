/* mfir/timed/reader.h: the timed layer of an MFIR file, read a flow or a window of flows at a time.
 * It keeps a few decoded chunks, so its memory does not depend on the file's length. Every id,
 * name, resource and instruction in a row that it gives is absent or in range. One thread uses it.
 */
#ifndef LP_MFIR_TIMED_READER_H
#define LP_MFIR_TIMED_READER_H
#include "base/alloc.h"
#include "mfir/file.h"
#include "mfir/schema/timed.h"

typedef struct lp_timed lp_timed;

typedef struct {
    const char *domain;
    const lp_code *code;
    int64_t flow_count;             /* Ids run from 1 to this. */
    int64_t first_cycle, end_cycle; /* The end is just past the last cycle. */
    int64_t width;
    bool has_stalls; /* The simulator said why dispatch stalled. */
    uint64_t dropped_events;
    const lp_timed_resource *resources;
    size_t resource_count;
    size_t event_name_count;
    int64_t moment_names[LP_AT_COUNT]; /* The event name of each moment that shows as one. */
} lp_timed_facts;

bool lp_mfir_is_timed(const lp_mfir_file *file);
/* `file` must outlive it. Fails with LP_UNSUPPORTED when the file has no timed layer. */
lp_status lp_timed_open(lp_mfir_file *file, lp_timed **out, lp_error *err);
/* A reader of the same layer for another thread. It shares the facts of `timed`, which must outlive
 * it. */
lp_status lp_timed_open_twin(const lp_timed *timed, lp_timed **out, lp_error *err);
void lp_timed_close(lp_timed *timed); /* Accepts NULL. */

const lp_timed_facts *lp_timed_facts_of(const lp_timed *timed);
const char *lp_timed_event_name(const lp_timed *timed, int64_t name);
/* An event's values as "address=0x40 cache=l2"; empty when it has none. */
void lp_timed_event_detail(const lp_timed *timed, const lp_timed_event *event, char *text,
                           size_t size);

lp_status lp_timed_flow_at(lp_timed *timed, int64_t id, lp_timed_flow *out, lp_error *err);

enum lp_window_parts {
    LP_WINDOW_EVENTS = 1 << 0,
    LP_WINDOW_EDGES = 1 << 1, /* Those from one flow to another. */
    LP_WINDOW_TENANCIES = 1 << 2,
    LP_WINDOW_INNER_EDGES =
        1 << 3 /* All the above, the edges within each flow, and attributions. */
};

/* Consecutive flows with all that belongs to them, stored or derived. Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_timed_flow) flows;
    LP_ARRAY(lp_timed_event) events;      /* By flow, then by cycle. */
    LP_ARRAY(lp_timed_edge) edges;        /* By target. One not yet crossed lacks a cycle. */
    LP_ARRAY(lp_timed_tenancy) tenancies; /* By flow. */
} lp_timed_window;

/* Replaces what the window holds by up to `count` flows from `first`, with the named parts. */
lp_status lp_timed_load(lp_timed *timed, int64_t first, size_t count, unsigned parts,
                        lp_timed_window *window, lp_error *err);
void lp_timed_window_free(lp_timed_window *window);
#endif
