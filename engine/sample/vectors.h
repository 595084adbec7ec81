/* engine/sample/vectors.h: basic-block vectors: for each interval of a run, the instructions that
 * it spent in each block of code. SimPoint's .bb files hold the same. */
#ifndef LP_ENGINE_SAMPLE_VECTORS_H
#define LP_ENGINE_SAMPLE_VECTORS_H
#include "mfir/schema/source.h"
#include <stdio.h>

enum { LP_MAX_VECTORS = 1 << 20, LP_MAX_INTERVAL = 2000000000 };

typedef struct {
    uint32_t block; /* From 1. */
    uint32_t instructions;
} lp_block_count;

/* Empty when zeroed. A last interval that is cut short has no vector. */
typedef struct {
    uint64_t interval;     /* In instructions. */
    uint64_t instructions; /* Of the whole run. */
    LP_ARRAY(lp_block_count) counts;
    LP_ARRAY(size_t) ends; /* By interval: where its counts end, and the next one's begin. */
} lp_block_vectors;

static inline size_t lp_vector_begin(const lp_block_vectors *vectors, size_t interval)
{
    return interval ? vectors->ends.items[interval - 1] : 0;
}

/* Each fills zeroed vectors, which are to be freed after a failure too. With an `interval` of 0,
 * collecting chooses one that gives a few thousand vectors, and reading takes their usual sum. */
lp_status lp_vectors_collect(lp_source *source, uint64_t interval, lp_block_vectors *vectors,
                             lp_error *err);
lp_status lp_vectors_read(const char *path, uint64_t interval, lp_block_vectors *vectors,
                          lp_error *err);
void lp_vectors_write(const lp_block_vectors *vectors, FILE *file);
void lp_vectors_free(lp_block_vectors *vectors);
#endif
