/* mfir/container/decompress.h: gzip, xz, bzip2 and zstd behind one interface. Each verifies its
 * own checksums, and reads streams that were joined with `cat`. */
#ifndef LP_MFIR_CONTAINER_DECOMPRESS_H
#define LP_MFIR_CONTAINER_DECOMPRESS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LP_COMPRESSION_MAGIC_BYTES = 10 };

typedef struct lp_decompressor lp_decompressor;

/* A step moves `in` and `out` past what it took and gave. */
typedef struct {
    const uint8_t *in, *in_end;
    uint8_t *out, *out_end;
} lp_transfer;

/* NULL when these first bytes are not those of a compressed stream. */
lp_decompressor *lp_decompressor_for(const uint8_t *start, size_t size);
void lp_decompressor_free(lp_decompressor *decompressor); /* Accepts NULL. */
const char *lp_decompressor_name(const lp_decompressor *decompressor);

/* Returns what is wrong with the data, or NULL. */
const char *lp_decompress(lp_decompressor *decompressor, lp_transfer *transfer);
/* Whether the input may end here. */
bool lp_decompressor_at_boundary(const lp_decompressor *decompressor);
#endif
