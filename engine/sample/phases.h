/* engine/sample/phases.h: intervals grouped by the code that they run, by the method of SimPoint
 * (Sherwood et al., 2002): a random projection of the basic-block vectors, then k-means for each k,
 * of which the Bayesian information criterion picks one. */
#ifndef LP_ENGINE_SAMPLE_PHASES_H
#define LP_ENGINE_SAMPLE_PHASES_H
#include "engine/sample/vectors.h"

enum { LP_DIMENSIONS = 16, LP_MAX_PHASES = 100 };

typedef struct {
    double at[LP_DIMENSIONS];
} lp_fingerprint;

static inline double lp_squared_distance(const lp_fingerprint *a, const lp_fingerprint *b)
{
    double even = 0, odd = 0; /* Two sums, so that the compiler may use vectors. */
    for (unsigned i = 0; i < LP_DIMENSIONS; i += 2) {
        even += (a->at[i] - b->at[i]) * (a->at[i] - b->at[i]);
        odd += (a->at[i + 1] - b->at[i + 1]) * (a->at[i + 1] - b->at[i + 1]);
    }
    return even + odd;
}

/* Adds `scale` times `more`. */
void lp_fingerprint_add(lp_fingerprint *sum, const lp_fingerprint *more, double scale);

typedef struct {
    uint32_t count;
    lp_fingerprint *fingerprints; /* By interval. */
    uint32_t *of;                 /* By interval: its phase, numbered in order of appearance. */
} lp_phases;

/* The result depends on the seed, and not on the threads. */
lp_phases lp_find_phases(const lp_block_vectors *vectors, uint32_t most, uint64_t seed,
                         unsigned threads);
void lp_phases_free(lp_phases *phases);
#endif
