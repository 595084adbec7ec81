/* tests/fuzz/layouts.h: from a fuzzer's bytes to the files that a parser reads.
 * A checksum would stop nearly every mutation at the door. So the input for such a format is its
 * bare contents, in pieces between the marks <CHUNK> and <PIECE>, and the framing, compression and
 * checksums are made afresh. seeds.py takes real files apart in the same way. */
#ifndef LP_TESTS_FUZZ_LAYOUTS_H
#define LP_TESTS_FUZZ_LAYOUTS_H
#include "base/error.h"
#include <stdio.h>

#define LP_FUZZ_INPUT "input"
#define LP_FUZZ_PIECE "<PIECE>"

typedef struct {
    const char *at;
    size_t size;
} lp_fuzz_bytes;

/* Takes what comes before the next mark. After the last piece, rest->at is NULL. */
lp_fuzz_bytes lp_fuzz_cut(lp_fuzz_bytes *rest, const char *mark);
FILE *lp_fuzz_create(const char *name);
void lp_fuzz_write(const char *name, lp_fuzz_bytes bytes);

void lp_lay_out_plain(lp_fuzz_bytes input);
/* Each chunk is its head, and then a piece for each section. */
void lp_lay_out_mfir(lp_fuzz_bytes input);
/* Edits to the cells of a recording; see cells.c. */
void lp_lay_out_cells(lp_fuzz_bytes input);
/* The header, and then a piece for each frame of records. */
void lp_lay_out_raw_trace(lp_fuzz_bytes input);
/* sample.json, sample.simpoints and sample.weights. */
void lp_lay_out_sample(lp_fuzz_bytes input);
/* A log, and then the blocks of 1.checkpoint: each a 32-bit size, and its bytes up to the zeros. */
void lp_lay_out_checkpoint(lp_fuzz_bytes input);
#endif
