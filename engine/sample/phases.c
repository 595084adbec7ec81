#include "engine/sample/phases.h"
#include "base/parallel.h"
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { STARTS = 3, MOST_ITERATIONS = 25, MOST_FITTED = 2048 };
/* The smallest k is taken whose score is this far from the worst towards the best. */
#define GOOD_ENOUGH 0.9
/* Intervals that differ by less are the same, which keeps the likelihood finite. */
#define LEAST_VARIANCE 1e-7

typedef struct {
    uint32_t k;
    lp_fingerprint centres[LP_MAX_PHASES];
    uint32_t sizes[LP_MAX_PHASES];
    double distortion; /* The sum of squared distances to the centres. */
} clustering;

typedef struct {
    const lp_fingerprint *points;
    size_t count;
    uint64_t seed;
    clustering *best; /* By k - 1. */
} fitting;

static gsl_rng *generator_of(uint64_t seed)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(generator, seed);
    return generator;
}

void lp_fingerprint_add(lp_fingerprint *sum, const lp_fingerprint *more, double scale)
{
    cblas_daxpy(LP_DIMENSIONS, scale, more->at, 1, sum->at, 1);
}

/* Each block gets a random direction, and an interval the mean of those of its instructions. */
static lp_fingerprint *project(const lp_block_vectors *vectors, gsl_rng *generator)
{
    lp_fingerprint *points = LP_NEW_ARRAY(lp_fingerprint, vectors->ends.count);
    LP_ARRAY(lp_fingerprint) directions = {0};
    lp_map numbers = {0};
    for (size_t interval = 0; interval < vectors->ends.count; interval++) {
        lp_fingerprint sum = {0};
        double instructions = 0;
        for (size_t i = lp_vector_begin(vectors, interval); i < vectors->ends.items[interval];
             i++) {
            lp_block_count count = vectors->counts.items[i];
            uint64_t *number = lp_map_at(&numbers, count.block);
            if (!*number) {
                lp_fingerprint direction;
                for (unsigned d = 0; d < LP_DIMENSIONS; d++)
                    direction.at[d] = 2 * gsl_rng_uniform(generator) - 1;
                LP_PUSH(directions, direction);
                *number = directions.count;
            }
            lp_fingerprint_add(&sum, &directions.items[*number - 1], count.instructions);
            instructions += count.instructions;
        }
        lp_fingerprint_add(&points[interval], &sum, 1 / instructions);
    }
    free(directions.items);
    lp_map_free(&numbers);
    return points;
}

static uint32_t nearest_centre(const clustering *clusters, const lp_fingerprint *point,
                               double *distance)
{
    uint32_t nearest = 0;
    *distance = INFINITY;
    for (uint32_t centre = 0; centre < clusters->k; centre++) {
        double to_centre = lp_squared_distance(point, &clusters->centres[centre]);
        if (to_centre < *distance) *distance = to_centre, nearest = centre;
    }
    return nearest;
}

/* k-means++: a point becomes the next centre in proportion to its squared distance. */
static void spread_centres(const fitting *work, clustering *clusters, gsl_rng *generator)
{
    double *distances = LP_NEW_ARRAY(double, work->count);
    size_t chosen = gsl_rng_uniform_int(generator, work->count);
    for (uint32_t centre = 0; centre < clusters->k; centre++) {
        clusters->centres[centre] = work->points[chosen];
        double total = 0;
        for (size_t i = 0; i < work->count; i++) {
            double distance = lp_squared_distance(&work->points[i], &clusters->centres[centre]);
            total += distances[i] = centre ? fmin(distances[i], distance) : distance;
        }
        double left = total * gsl_rng_uniform(generator);
        for (chosen = 0; chosen + 1 < work->count && (left -= distances[chosen]) >= 0;) chosen++;
    }
    free(distances);
}

/* One step of Lloyd's algorithm. Returns whether it was worth taking. */
static bool move_centres(const fitting *work, clustering *clusters)
{
    const double least_gain = 0.002;
    clustering next = {.k = clusters->k};
    for (size_t i = 0; i < work->count; i++) {
        double distance;
        uint32_t centre = nearest_centre(clusters, &work->points[i], &distance);
        next.distortion += distance;
        next.sizes[centre]++;
        lp_fingerprint_add(&next.centres[centre], &work->points[i], 1);
    }
    for (uint32_t centre = 0; centre < next.k; centre++)
        if (next.sizes[centre])
            cblas_dscal(LP_DIMENSIONS, 1.0 / next.sizes[centre], next.centres[centre].at, 1);
        else
            next.centres[centre] = clusters->centres[centre];
    bool gained = next.distortion < (1 - least_gain) * clusters->distortion;
    *clusters = next;
    return gained;
}

static lp_status fit(void *context, size_t index, lp_error *err)
{
    (void)err;
    const fitting *work = context;
    gsl_rng *generator = generator_of(work->seed + index + 1);
    for (unsigned start = 0; start < STARTS; start++) {
        clustering clusters = {.k = (uint32_t)index + 1, .distortion = INFINITY};
        spread_centres(work, &clusters, generator);
        for (unsigned i = 0; i < MOST_ITERATIONS && move_centres(work, &clusters);) i++;
        if (!start || clusters.distortion < work->best[index].distortion)
            work->best[index] = clusters;
    }
    gsl_rng_free(generator);
    return LP_OK;
}

/* Of equal, spherical Gaussians (Pelleg and Moore, 2000). */
static double information_score(const clustering *clusters, size_t count)
{
    double n = (double)count, k = clusters->k;
    double variance = fmax(clusters->distortion / (LP_DIMENSIONS * fmax(n - k, 1)), LEAST_VARIANCE);
    double likelihood =
        -n * LP_DIMENSIONS / 2 * log(2 * M_PI * variance) - clusters->distortion / (2 * variance);
    for (uint32_t centre = 0; centre < clusters->k; centre++)
        if (clusters->sizes[centre])
            likelihood += clusters->sizes[centre] * log(clusters->sizes[centre] / n);
    return likelihood - k * (LP_DIMENSIONS + 1) / 2 * log(n);
}

static const clustering *choose(const fitting *work, uint32_t most)
{
    double scores[LP_MAX_PHASES] = {0}, worst = INFINITY, best = -INFINITY;
    for (uint32_t i = 0; i < most; i++) {
        scores[i] = information_score(&work->best[i], work->count);
        worst = fmin(worst, scores[i]);
        best = fmax(best, scores[i]);
    }
    uint32_t chosen = 0;
    while (chosen + 1 < most && scores[chosen] < worst + GOOD_ENOUGH * (best - worst)) chosen++;
    return &work->best[chosen];
}

lp_phases lp_find_phases(const lp_block_vectors *vectors, uint32_t most, uint64_t seed,
                         unsigned threads)
{
    size_t count = vectors->ends.count, fitted = LP_MIN(count, MOST_FITTED);
    gsl_rng *generator = generator_of(seed);
    lp_phases phases = {.fingerprints = project(vectors, generator),
                        .of = LP_NEW_ARRAY(uint32_t, count)};
    lp_fingerprint *points = LP_NEW_ARRAY(lp_fingerprint, fitted);
    gsl_ran_choose(generator, points, fitted, phases.fingerprints, count, sizeof *points);
    gsl_rng_free(generator);

    most = (uint32_t)LP_MIN(LP_MIN(most, LP_MAX_PHASES), fitted);
    fitting work = {points, fitted, seed, LP_NEW_ARRAY(clustering, most)};
    lp_parallel_for(most, threads, fit, &work, &(lp_error){0});
    const clustering *chosen = choose(&work, most);
    uint32_t numbers[LP_MAX_PHASES] = {0}; /* Plus one. */
    for (size_t i = 0; i < count; i++) {
        uint32_t *number = &numbers[nearest_centre(chosen, &phases.fingerprints[i], &(double){0})];
        if (!*number) *number = ++phases.count;
        phases.of[i] = *number - 1;
    }
    free(work.best);
    free(points);
    return phases;
}

void lp_phases_free(lp_phases *phases)
{
    free(phases->fingerprints);
    free(phases->of);
}
