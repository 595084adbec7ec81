#include "engine/sample/regions.h"
#include "base/hash.h"
#include <string.h>

static int by_interval(const void *left, const void *right)
{
    const lp_sample_region *a = left, *b = right;
    return (a->interval > b->interval) - (a->interval < b->interval);
}

void lp_regions_sort(lp_sample_regions *regions)
{
    qsort(regions->items, regions->count, sizeof *regions->items, by_interval);
}

/* The variance of fingerprints that differ in about 1% of their instructions. The same code also
 * varies with its data, so no group is taken to be more uniform than this. */
#define SAME_CODE_VARIANCE 1e-3

/* Intervals of one phase, for which one region will stand. */
typedef struct {
    size_t *members; /* In the order of the run. */
    size_t count;
    uint32_t phase;
    lp_fingerprint mean;
    double variance;
} group;

static group group_of(const lp_fingerprint *fingerprints, size_t *members, size_t count,
                      uint32_t phase)
{
    group made = {.members = members, .count = count, .phase = phase};
    for (size_t i = 0; i < count; i++)
        lp_fingerprint_add(&made.mean, &fingerprints[members[i]], 1 / (double)count);
    for (size_t i = 0; i < count; i++)
        made.variance += lp_squared_distance(&made.mean, &fingerprints[members[i]]) / (double)count;
    return made;
}

/* What it adds to the variance of an estimate: its own, times the square of its weight. */
static double uncertainty_of(const group *self)
{
    double weight = (double)self->count;
    return self->count > 1 ? weight * weight * (self->variance + SAME_CODE_VARIANCE) : 0;
}

static double offset_along(const lp_fingerprint *axis, const lp_fingerprint *point,
                           const lp_fingerprint *mean)
{
    double offset = 0;
    for (unsigned d = 0; d < LP_DIMENSIONS; d++)
        offset += axis->at[d] * (point->at[d] - mean->at[d]);
    return offset;
}

/* The direction in which the members differ most, by power iteration from the furthest of them. */
static lp_fingerprint principal_axis(const lp_fingerprint *fingerprints, const group *self)
{
    enum { ITERATIONS = 8 };
    lp_fingerprint axis = self->mean;
    for (size_t i = 0; i < self->count; i++) {
        const lp_fingerprint *member = &fingerprints[self->members[i]];
        if (lp_squared_distance(member, &self->mean) > lp_squared_distance(&axis, &self->mean))
            axis = *member;
    }
    lp_fingerprint_add(&axis, &self->mean, -1);
    for (unsigned iteration = 0; iteration < ITERATIONS; iteration++) {
        lp_fingerprint next = {0}; /* The offsets sum to 0, so the mean drops out of it. */
        for (size_t i = 0; i < self->count; i++) {
            const lp_fingerprint *member = &fingerprints[self->members[i]];
            lp_fingerprint_add(&next, member, offset_along(&axis, member, &self->mean));
        }
        axis = next;
    }
    return axis;
}

/* Moves the members on one side of the mean to the front, and returns how many they are. */
static size_t separate_by_code(const lp_fingerprint *fingerprints, const group *self)
{
    lp_fingerprint axis = principal_axis(fingerprints, self);
    size_t *others = LP_NEW_ARRAY(size_t, self->count), below = 0;
    for (size_t i = 0; i < self->count; i++) {
        size_t member = self->members[i];
        if (offset_along(&axis, &fingerprints[member], &self->mean) < 0)
            self->members[below++] = member;
        else
            others[i - below] = member;
    }
    memcpy(self->members + below, others, (self->count - below) * sizeof *others);
    free(others);
    return below;
}

/* Leaves one part in *self, and returns the other. */
static group split(const lp_fingerprint *fingerprints, group *self)
{
    size_t cut = self->variance > SAME_CODE_VARIANCE ? separate_by_code(fingerprints, self)
                                                     : self->count / 2;
    group rest = group_of(fingerprints, self->members + cut, self->count - cut, self->phase);
    *self = group_of(fingerprints, self->members, cut, self->phase);
    return rest;
}

/* Of those as near the mean as makes no difference, the middle one: the first is often cold. */
static size_t most_typical(const lp_fingerprint *fingerprints, const group *self)
{
    const double no_difference = 1e-6;
    size_t best = self->members[self->count / 2];
    double least = lp_squared_distance(&self->mean, &fingerprints[best]);
    for (size_t i = 0; i < self->count; i++) {
        double distance = lp_squared_distance(&self->mean, &fingerprints[self->members[i]]);
        if (distance < least - no_difference) least = distance, best = self->members[i];
    }
    return best;
}

lp_sample_regions lp_regions_by_phase(const lp_phases *phases, size_t intervals, size_t count)
{
    group *groups = LP_NEW_ARRAY(group, count);
    size_t *members = LP_NEW_ARRAY(size_t, intervals), placed = 0;
    for (uint32_t phase = 0; phase < phases->count; phase++) {
        size_t first = placed;
        for (size_t i = 0; i < intervals; i++)
            if (phases->of[i] == phase) members[placed++] = i;
        groups[phase] = group_of(phases->fingerprints, members + first, placed - first, phase);
    }
    for (size_t made = phases->count; made < count; made++) {
        group *worst = groups;
        for (group *other = groups + 1; other < groups + made; other++)
            if (uncertainty_of(other) > uncertainty_of(worst)) worst = other;
        groups[made] = split(phases->fingerprints, worst);
    }
    lp_sample_regions regions = {0};
    for (const group *each = groups; each < groups + count; each++)
        LP_PUSH(regions, (lp_sample_region){most_typical(phases->fingerprints, each),
                                            (double)each->count / (double)intervals, each->phase});
    free(members);
    free(groups);
    lp_regions_sort(&regions);
    return regions;
}

lp_sample_regions lp_periodic_regions(size_t intervals, size_t count, uint64_t seed)
{
    lp_sample_regions regions = {0};
    uint64_t offset = lp_mix(seed) % intervals;
    for (size_t i = 0; i < count; i++)
        LP_PUSH(regions,
                (lp_sample_region){(i * intervals + offset) / count, 1 / (double)count, 0});
    return regions;
}
