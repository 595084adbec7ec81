/* mfir/flows/code_chunk.h: static instructions and their places in an MFIR file. Each chunk holds
 * the next ids, and comes before the flows that name them. */
#ifndef LP_MFIR_FLOWS_CODE_CHUNK_H
#define LP_MFIR_FLOWS_CODE_CHUNK_H
#include "mfir/container/chunk_writer.h"
#include "mfir/schema/code.h"

/* How much of a code table a file has. Zero it to start, and release it with free(unnamed.items).
 */
typedef struct {
    uint32_t instructions, stacks;
    LP_ARRAY(uint32_t) unnamed; /* The instructions that were written with an empty place. */
} lp_written_code;

/* Writes the instructions and stacks that are new. */
void lp_code_write(lp_chunk_writer *chunks, const lp_code *code, lp_written_code *written);
/* Writes the places that the unnamed instructions have got since. */
void lp_code_write_late_names(lp_chunk_writer *chunks, const lp_code *code,
                              const lp_written_code *written);
/* Adds those of the chunk in hand, refusing any that the models could not run. */
lp_status lp_code_read(lp_chunk_reader *reader, lp_code *code, lp_error *err);
#endif
