#include "engine/sample/regions.h"
#include "base/hash.h"

static int by_interval(const void *left, const void *right)
{
    const lp_sample_region *a = left, *b = right;
    return (a->interval > b->interval) - (a->interval < b->interval);
}

void lp_regions_sort(lp_sample_regions *regions)
{
    qsort(regions->items, regions->count, sizeof *regions->items, by_interval);
}

/* Each further region goes to the phase whose regions stand for most intervals each. */
static void allot(const size_t *sizes, uint32_t phase_count, size_t count, size_t *allotted)
{
    for (uint32_t phase = 0; phase < phase_count; phase++) allotted[phase] = 1;
    for (size_t given = phase_count; given < count; given++) {
        uint32_t neediest = 0;
        for (uint32_t phase = 1; phase < phase_count; phase++)
            if (sizes[phase] * allotted[neediest] > sizes[neediest] * allotted[phase])
                neediest = phase;
        allotted[neediest]++;
    }
}

/* Of those as near the mean as makes no difference, the middle one: the first is often cold. */
static size_t most_typical(const lp_fingerprint *fingerprints, const size_t *members, size_t count)
{
    const double no_difference = 1e-6;
    lp_fingerprint mean = {0};
    for (size_t i = 0; i < count; i++)
        lp_fingerprint_add(&mean, &fingerprints[members[i]], 1 / (double)count);
    size_t best = members[count / 2];
    double least = lp_squared_distance(&mean, &fingerprints[best]);
    for (size_t i = 0; i < count; i++) {
        double distance = lp_squared_distance(&mean, &fingerprints[members[i]]);
        if (distance < least - no_difference) least = distance, best = members[i];
    }
    return best;
}

lp_sample_regions lp_regions_by_phase(const lp_phases *phases, size_t intervals, size_t count)
{
    size_t sizes[LP_MAX_PHASES] = {0}, allotted[LP_MAX_PHASES];
    for (size_t i = 0; i < intervals; i++) sizes[phases->of[i]]++;
    allot(sizes, phases->count, count, allotted);
    lp_sample_regions regions = {0};
    size_t *members = LP_NEW_ARRAY(size_t, intervals);
    for (uint32_t phase = 0; phase < phases->count; phase++) {
        for (size_t i = 0, found = 0; i < intervals; i++)
            if (phases->of[i] == phase) members[found++] = i;
        for (size_t group = 0, begin = 0, end; group < allotted[phase]; group++, begin = end) {
            end = sizes[phase] * (group + 1) / allotted[phase];
            LP_PUSH(regions, (lp_sample_region){
                                 most_typical(phases->fingerprints, members + begin, end - begin),
                                 (double)(end - begin) / (double)intervals, phase});
        }
    }
    free(members);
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
