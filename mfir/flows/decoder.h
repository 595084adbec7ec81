/* mfir/flows/decoder.h: turning one chunk of flows back into batches. Whatever the bytes are, a
 * batch that comes out obeys mfir/schema/batch.h. */
#ifndef LP_MFIR_FLOWS_DECODER_H
#define LP_MFIR_FLOWS_DECODER_H
#include "mfir/container/chunk.h"
#include "mfir/schema/batch.h"

typedef struct lp_flow_decoder lp_flow_decoder;

lp_flow_decoder *lp_flow_decoder_new(void);
void lp_flow_decoder_free(lp_flow_decoder *decoder);

/* Reads the chunk in hand. An optional column that it lacks is filled with zeros. */
lp_status lp_flow_decoder_load(lp_flow_decoder *decoder, lp_chunk_reader *reader,
                               const lp_code *code, unsigned columns, lp_error *err);
bool lp_flow_decoder_has_more(const lp_flow_decoder *decoder);
/* Replaces the batch's content. False when the chunk turns out to be invalid. */
bool lp_flow_decoder_next(lp_flow_decoder *decoder, lp_batch *batch);
#endif
