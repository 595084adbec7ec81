/* engine/sample/regions.h: the intervals that stand for a whole run: choosing them, and SimPoint's
 * .simpoints and .weights files. */
#ifndef LP_ENGINE_SAMPLE_REGIONS_H
#define LP_ENGINE_SAMPLE_REGIONS_H
#include "engine/sample/phases.h"

enum { LP_MAX_REGIONS = 10000 };

typedef struct {
    uint64_t interval; /* From 0. */
    double share;      /* Of the run. The shares sum to 1. */
    uint32_t phase;
} lp_sample_region;

/* In the order of the run. Release with free(items). */
typedef LP_ARRAY(lp_sample_region) lp_sample_regions;

/* Each phase starts as one group of intervals. The group that leaves most doubt is split, by its
 * code or else in time, until there are `count`; the interval nearest the mean of each is taken.
 * `count` is at least the phases and at most the intervals. */
lp_sample_regions lp_regions_by_phase(const lp_phases *phases, size_t intervals, size_t count);
/* Evenly spaced, from a seeded offset. */
lp_sample_regions lp_periodic_regions(size_t intervals, size_t count, uint64_t seed);

/* Joins the two files on their cluster numbers. Fails unless the weights sum to 1. */
lp_status lp_regions_read(const char *simpoints_path, const char *weights_path,
                          lp_sample_regions *out, lp_error *err);
/* Each region is a cluster of its own. */
void lp_regions_write_simpoints(const lp_sample_regions *regions, FILE *file);
void lp_regions_write_weights(const lp_sample_regions *regions, FILE *file);

void lp_regions_sort(lp_sample_regions *regions);
#endif
