/* mfir/timed/writer.h: the timed layer of an MFIR file, written row by row. The trace compiler and
 * the importers of timed formats feed it. It adds what follows from the order of the flows: loop
 * iterations, ROB heads and queue entries. One thread uses it. */
#ifndef LP_MFIR_TIMED_WRITER_H
#define LP_MFIR_TIMED_WRITER_H
#include "mfir/schema/code.h"
#include "mfir/schema/timed.h"
#include "mfir/writer.h"

typedef struct lp_timed_writer lp_timed_writer;

/* `code` holds the instructions that flows name, and must outlive it. A flow writer stores it. */
lp_timed_writer *lp_timed_writer_new(lp_mfir_writer *file, const lp_code *code, const char *domain);

/* The number of an event's name, which may be new at any time. `parameters` names the values of
 * its rows, as "address,cache=l1|l2", or is NULL. */
int64_t lp_timed_declare_event(lp_timed_writer *writer, const char *name, const char *parameters);
/* Makes a moment of each flow's row show as an event of this name. Unnamed moments do not show. */
void lp_timed_name_moment(lp_timed_writer *writer, lp_moment moment, const char *name);
/* Before the first flow. Resources are numbered from 0, and so are the queues among them. */
int64_t lp_timed_declare_resource(lp_timed_writer *writer, const lp_timed_resource *resource);
/* Dispatch slots a cycle. Without it, the most that any cycle used. */
void lp_timed_set_width(lp_timed_writer *writer, int64_t width);
/* Without it, from the first flow's start to just past the last end. */
void lp_timed_set_span(lp_timed_writer *writer, int64_t first_cycle, int64_t end_cycle);
void lp_timed_set_dropped(lp_timed_writer *writer, uint64_t events);

/* In the order of their ids, which count from 1; instructions in fetch order. Start a row with
 * lp_timed_flow_clear(), and give it at least `id`, `kind` and `start`. A micro-op's parent, the
 * wrong-path mark, `iteration` and `head` are filled in here. Victims without a cause are given the
 * last flow that was not squashed, and a row in `squashes`. */
void lp_timed_add_flow(lp_timed_writer *writer, const lp_timed_flow *flow);

/* In any order, though readers are quickest when that is roughly the order of the flows. */
void lp_timed_add_event(lp_timed_writer *writer, const lp_timed_event *event);
void lp_timed_add_edge(lp_timed_writer *writer, const lp_timed_edge *edge);
void lp_timed_add_tenancy(lp_timed_writer *writer, const lp_timed_tenancy *tenancy);
/* In the order of their flows. */
void lp_timed_add_squash(lp_timed_writer *writer, const lp_timed_squash *squash);
void lp_timed_add_request(lp_timed_writer *writer, const lp_timed_request *request);
/* In the order of their cycles. */
void lp_timed_add_stall(lp_timed_writer *writer, const lp_timed_stall *stall);

/* Call it before lp_mfir_writer_finish(). */
void lp_timed_writer_finish(lp_timed_writer *writer);
void lp_timed_writer_free(lp_timed_writer *writer); /* Accepts NULL. */
#endif
