/* mfir/integrity.h: proving that an MFIR file is whole, and saving what is left of one that is
 * not. */
#ifndef LP_MFIR_INTEGRITY_H
#define LP_MFIR_INTEGRITY_H
#include "mfir/input.h"
#include "mfir/writer.h"

/* Verifies every checksum, and decodes every column of every table. */
lp_status lp_mfir_verify(lp_mfir_file *file, uint64_t *chunk_count, lp_error *err);

typedef struct {
    bool was_whole;
    uint64_t kept_bytes;   /* Of the damaged file. */
    uint64_t instructions; /* Measured ones. */
} lp_recovery;

/* Copies the chunks before the first damage to `writer`, which the caller finishes. Fails when
 * they hold no flows. */
lp_status lp_mfir_recover(const lp_input *input, lp_mfir_writer *writer, lp_recovery *out,
                          lp_error *err);
#endif
