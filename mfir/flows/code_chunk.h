/* mfir/flows/code_chunk.h: static instructions and their places in an MFIR file. Each chunk holds
 * the next ids, and comes before the flows that name them. */
#ifndef LP_MFIR_FLOWS_CODE_CHUNK_H
#define LP_MFIR_FLOWS_CODE_CHUNK_H
#include "mfir/container/chunk_writer.h"
#include "mfir/schema/code.h"

/* Writes the ids from `first` up to `end`. */
void lp_code_write(lp_chunk_writer *chunks, const lp_code *code, uint32_t first, uint32_t end);
/* Adds those of the chunk in hand, refusing any that the models could not run. */
lp_status lp_code_read(lp_chunk_reader *reader, lp_code *code, lp_error *err);
#endif
