/* mfir/flow_writer.h: the flows layer of an MFIR file: batches, the code that they name with its
 * places, and the facts of their source. A reader gets the same flows, and the same ids. */
#ifndef LP_MFIR_FLOW_WRITER_H
#define LP_MFIR_FLOW_WRITER_H
#include "mfir/schema/source.h"
#include "mfir/writer.h"

typedef struct lp_flow_writer lp_flow_writer;

/* At most one for each file. `code` and `facts` must outlive it; both are read again as they
 * grow. The optional columns that are stored are those of `facts->holds`. */
lp_flow_writer *lp_flow_writer_new(lp_mfir_writer *writer, const lp_code *code,
                                   const lp_source_facts *facts);
/* Fails when the file can no longer be written. */
lp_status lp_flow_writer_add(lp_flow_writer *flows, const lp_batch *batch, lp_error *err);
/* Says that the timed layer of this file took so long, whatever times the source had. */
void lp_flow_writer_set_cycles(lp_flow_writer *flows, uint64_t cycles);
/* Writes the last flows, all code that the table holds by now, the final facts and, for a live
 * program, the checksums of its source files. */
void lp_flow_writer_finish(lp_flow_writer *flows);
void lp_flow_writer_free(lp_flow_writer *flows); /* Accepts NULL. */

/* All of the above, for the whole of a source. */
lp_status lp_write_flows(lp_mfir_writer *writer, lp_source *source, lp_error *err);
#endif
