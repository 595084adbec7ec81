/* mfir/import/text/pipeline.h: from steps with stage times, in fetch order, to both the flows and
 * the timed layer. The times are dropped when the importer has no file for them. */
#ifndef LP_MFIR_IMPORT_TEXT_PIPELINE_H
#define LP_MFIR_IMPORT_TEXT_PIPELINE_H
#include "mfir/import/text/listing.h"
#include "mfir/timed/writer.h"

enum { LP_PIPELINE_MEMORY = 1 << 14 }; /* How many flows back a producer may lie. */

/* Zero it, and call lp_pipeline_start(). */
typedef struct {
    lp_listing listing;
    lp_timed_writer *timed; /* NULL when only flows are wanted. */
    bool lists_producers;   /* Otherwise they are found from the registers. */
    int64_t flow_count;

    int64_t moment_names[LP_AT_COUNT];
    LP_ARRAY(lp_timed_flow) rows; /* Those of the steps that the listing holds. */
    int64_t next_start;           /* Of the step after them. */
    int64_t first_start;
    uint64_t elapsed_cycles; /* From then to the last commit. */
    int64_t writers[LP_REG_COUNT];
    int64_t completions[LP_PIPELINE_MEMORY];
} lp_pipeline;

void lp_pipeline_start(lp_pipeline *pipeline, lp_importer *importer, const lp_dialect *dialect);
void lp_pipeline_free(lp_pipeline *pipeline);

/* For an importer that gives each load its `access_cycles`. It does nothing unless the facts so far
 * say that loads can be told. */
void lp_pipeline_offer_load_latencies(lp_pipeline *pipeline);

/* These need `timed`. */
void lp_pipeline_name_moment(lp_pipeline *pipeline, lp_moment moment, const char *name);
void lp_pipeline_add_event(const lp_pipeline *pipeline, int64_t flow, int64_t name, int64_t cycle,
                           int64_t value);
/* For a row that is about to be added. */
void lp_pipeline_add_producer(const lp_pipeline *pipeline, lp_timed_flow *row, int64_t producer);

/* A cleared row with the id of the next step. */
lp_timed_flow lp_pipeline_row(const lp_pipeline *pipeline);
/* The row needs its moments, `start`, and `end` if that is later than they are. A squash that has
 * no time is given one. */
lp_status lp_pipeline_add(lp_pipeline *pipeline, const lp_step *step, lp_timed_flow *row,
                          lp_error *err);
lp_status lp_pipeline_finish(lp_pipeline *pipeline, lp_error *err);
#endif
