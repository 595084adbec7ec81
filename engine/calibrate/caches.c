/* The time of a pointer chase, by the size of its circle, is a staircase with a tread for each
 * cache and one for DRAM. */
#include "engine/calibrate/calibrator.h"
#include <math.h>
#include <stdio.h>

enum { CHASE_ITERATIONS = 20, STEPS_TO_DOUBLE = 8, MAX_TREADS = 4 };
/* On a tread, twice the size takes less than this much longer. */
static const double level_ratio = 1.35;
static const double rise_ratio = 1.7;      /* The next tread takes at least this much longer. */
static const double outgrown_share = 0.25; /* Of the way up to it. */

/* The second point of each: the first may still be on the rise. */
typedef LP_ARRAY(lp_chase_point) treads;

static lp_chase_point chase(lp_calibrator *calibrator, uint64_t bytes)
{
    lp_probe_trial trial = {calibrator->probes->chase, .circle_bytes = bytes,
                            .iterations = CHASE_ITERATIONS};
    lp_chase_point point = {bytes, lp_calibrator_time(calibrator, trial).cycles};
    LP_PUSH(calibrator->result->chase, point);
    return point;
}

/* The largest circle is DRAM's, even with no other beside it. */
static treads find_treads(lp_calibrator *calibrator)
{
    treads found = {0};
    lp_chase_point point = chase(calibrator, LP_SMALLEST_CHASE_BYTES);
    for (bool last = false; !last;) {
        last = 2 * point.bytes > calibrator->options->largest_bytes;
        lp_chase_point next = last ? point : chase(calibrator, 2 * point.bytes);
        bool is_level = next.cycles < level_ratio * point.cycles;
        if (is_level &&
            (!found.count || point.cycles > rise_ratio * found.items[found.count - 1].cycles))
            LP_PUSH(found, next);
        point = next;
    }
    return found;
}

/* The doubling that outgrows the cache, and then the step within it. */
static uint64_t find_capacity(lp_calibrator *calibrator, lp_chase_point tread, lp_chase_point above)
{
    /* The second bound holds even if noise has hidden a tread between the two. */
    double limit =
        fmin(tread.cycles + outgrown_share * (above.cycles - tread.cycles), 2 * tread.cycles);
    uint64_t fits = tread.bytes;
    for (size_t i = 0; i < calibrator->result->chase.count; i++) {
        lp_chase_point point = calibrator->result->chase.items[i];
        if (point.bytes == 2 * fits && point.cycles < limit) fits = point.bytes;
    }
    for (uint64_t step = fits / 2, finest = fits / STEPS_TO_DOUBLE; step >= finest; step /= 2)
        if (chase(calibrator, fits + step).cycles < limit) fits += step;
    return fits;
}

/* Timing does not tell them. These leave a power of two of sets. */
static double plausible_ways(uint64_t bytes)
{
    return (double)(bytes >> (63 - __builtin_clzll(bytes / STEPS_TO_DOUBLE)));
}

static void note_cache(lp_calibrator *calibrator, const char *name, const lp_chase_point *tread,
                       double cycles_below)
{
    uint64_t bytes = find_capacity(calibrator, tread[0], tread[1]);
    lp_calibrator_note(calibrator, name, "size", lp_size_text(bytes), (double)bytes / 1024, "KiB");
    lp_calibrator_note(calibrator, name, "ways", lp_real_text(plausible_ways(bytes)), 0, NULL);
    lp_calibrator_note_whole(calibrator, name, "latency", tread->cycles - cycles_below, "cycles");
}

static int compare_sizes(const void *left, const void *right)
{
    uint64_t first = ((const lp_chase_point *)left)->bytes;
    uint64_t second = ((const lp_chase_point *)right)->bytes;
    return (first > second) - (first < second);
}

static void note_hierarchy(lp_calibrator *calibrator, const treads *found)
{
    static const char *const names[] = {"l1d", "l2", "llc"};
    size_t caches = found->count - 1;
    double below = 0;
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        if (i >= caches) {
            lp_calibrator_note(calibrator, names[i], "size", lp_size_text(0), 0, NULL);
            continue;
        }
        note_cache(calibrator, names[i], &found->items[i], below);
        below = found->items[i].cycles;
    }
    double nanoseconds = (found->items[caches].cycles - below) / calibrator->gigahertz;
    lp_number_text latency;
    snprintf(latency.text, sizeof latency.text, "%.0fns", nanoseconds);
    lp_calibrator_note(calibrator, "dram", "latency", latency, nanoseconds, "ns");
}

void lp_survey_caches(lp_calibrator *calibrator)
{
    lp_calibration *result = calibrator->result;
    treads found = find_treads(calibrator);
    if (found.count >= 2 && found.count <= MAX_TREADS) note_hierarchy(calibrator, &found);
    if (found.count != MAX_TREADS)
        lp_names_printf(
            &result->warnings,
            "the pointer chase shows %zu levels of memory where three caches and DRAM make 4; if "
            "that is wrong, use a --largest of 8 times the last cache, on a quiet machine",
            found.count);
    qsort(result->chase.items, result->chase.count, sizeof(lp_chase_point), compare_sizes);
    free(found.items);
}
