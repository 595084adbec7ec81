/* mfir/flows/facts.h: a source's facts in an MFIR file. They are written again whenever they may
 * have changed, and the last ones hold. */
#ifndef LP_MFIR_FLOWS_FACTS_H
#define LP_MFIR_FLOWS_FACTS_H
#include "mfir/container/chunk_writer.h"
#include "mfir/schema/source.h"

/* Earlier chunks hold the first `known_ranges` of the huge pages. */
void lp_facts_write(lp_chunk_writer *chunks, const lp_source_facts *facts, size_t known_ranges);
/* Updates *facts from the chunk in hand. */
lp_status lp_facts_read(lp_chunk_reader *reader, lp_source_facts *facts, lp_error *err);

/* Copies all, but keeps the assumptions and warnings that `to` already has. */
void lp_facts_update(lp_source_facts *to, const lp_source_facts *from);

/* Each adds one sentence, unless it is there already. */
void lp_facts_assume(lp_source_facts *facts, const char *format, ...) LP_PRINTF(2, 3);
void lp_facts_warn(lp_source_facts *facts, const char *format, ...) LP_PRINTF(2, 3);
#endif
