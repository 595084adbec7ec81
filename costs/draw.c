#include "costs/draw.h"
#include "base/alloc.h"
#include <gsl/gsl_rng.h>

uint64_t lp_draw_key(uint32_t seed, unsigned stream)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    if (!generator) lp_out_of_memory(gsl_rng_mt19937->size);
    gsl_rng_set(generator, seed);
    uint64_t key = 0;
    for (unsigned word = 0; word < 2 * (stream + 1); word++)
        key = key << 32 | gsl_rng_get(generator);
    gsl_rng_free(generator);
    return key;
}
