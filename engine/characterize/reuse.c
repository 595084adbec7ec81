#include "engine/characterize/reuse.h"
#include "base/alloc.h"
#include "base/hash.h"
#include "base/map.h"
#include "costs/bits.h"

/* The latest lines are a short list, which settles most accesses at once. A line that falls off it
 * gets the next time slot, and a Fenwick tree counts the slots whose line has not come back. */
enum { LATEST = 16, FIRST_SLOTS = 1 << 12, SLOTS_PER_LINE = 4 };
#define VACANT UINT64_MAX

struct lp_reuse {
    uint64_t latest[LATEST];
    lp_map slots;    /* By line. The slot of a line among the latest is out of date. */
    uint64_t *lines; /* By slot, from 1. */
    uint32_t *tree;
    size_t slot_count, used, occupied, most_lines;
    lp_reuse_histogram histogram;
};

static bool is_followed(const lp_reuse *reuse, uint64_t line)
{
    /* The map hashes the line itself, so this must not. */
    return (lp_mix(~line) & (reuse->histogram.sampling - 1)) == 0;
}

static void add_to_tree(lp_reuse *reuse, size_t slot, int change)
{
    reuse->occupied += (size_t)change;
    for (; slot <= reuse->slot_count; slot += slot & -slot) reuse->tree[slot] += (uint32_t)change;
}

static size_t occupied_after(const lp_reuse *reuse, size_t slot)
{
    size_t up_to = 0;
    for (; slot; slot &= slot - 1) up_to += reuse->tree[slot];
    return reuse->occupied - up_to;
}

static void take_slot(lp_reuse *reuse, uint64_t line)
{
    size_t slot = ++reuse->used;
    reuse->lines[slot] = line;
    *lp_map_at(&reuse->slots, line) = slot;
    add_to_tree(reuse, slot, 1);
}

/* Closes the gaps between the occupied slots, and thins the sample if there are too many. */
static void compact(lp_reuse *reuse)
{
    if (reuse->occupied > reuse->most_lines) reuse->histogram.sampling *= 2;
    uint64_t *old_lines = reuse->lines;
    size_t old_used = reuse->used;
    reuse->slot_count = LP_MAX(LP_MIN(SLOTS_PER_LINE * reuse->occupied, 2 * reuse->most_lines),
                               reuse->occupied + FIRST_SLOTS);
    reuse->lines = LP_NEW_ARRAY(uint64_t, reuse->slot_count + 1);
    free(reuse->tree);
    reuse->tree = LP_NEW_ARRAY(uint32_t, reuse->slot_count + 1);
    reuse->used = reuse->occupied = 0;
    lp_map_free(&reuse->slots);
    for (size_t slot = 1; slot <= old_used; slot++)
        if (old_lines[slot] != VACANT && is_followed(reuse, old_lines[slot]))
            take_slot(reuse, old_lines[slot]);
    free(old_lines);
}

lp_reuse *lp_reuse_new(size_t most_lines)
{
    lp_reuse *reuse = LP_NEW(lp_reuse);
    for (size_t i = 0; i < LATEST; i++) reuse->latest[i] = VACANT;
    reuse->most_lines = most_lines;
    reuse->histogram.sampling = 1;
    return reuse;
}

void lp_reuse_free(lp_reuse *reuse)
{
    if (!reuse) return;
    lp_map_free(&reuse->slots);
    free(reuse->lines);
    free(reuse->tree);
    free(reuse);
}

static size_t bucket_of(uint64_t distance)
{
    return distance ? LP_MIN(lp_floor_log2(distance) + 1, LP_REUSE_BUCKETS - 1) : 0;
}

static void count_far_access(lp_reuse *reuse, uint64_t line)
{
    lp_reuse_histogram *histogram = &reuse->histogram;
    const uint64_t *slot = lp_map_find(&reuse->slots, line);
    if (!slot) {
        histogram->first_touches += histogram->sampling;
        return;
    }
    uint64_t distance = LATEST + occupied_after(reuse, *slot) * histogram->sampling;
    histogram->reuses[bucket_of(distance)] += histogram->sampling;
    reuse->lines[*slot] = VACANT;
    add_to_tree(reuse, *slot, -1);
}

void lp_reuse_touch(lp_reuse *reuse, uint64_t line)
{
    reuse->histogram.accesses++;
    uint64_t displaced = line;
    for (size_t distance = 0; distance < LATEST; distance++) {
        uint64_t here = reuse->latest[distance];
        reuse->latest[distance] = displaced;
        displaced = here;
        if (here == line) {
            reuse->histogram.reuses[bucket_of(distance)]++;
            return;
        }
    }
    if (is_followed(reuse, line)) count_far_access(reuse, line);
    if (reuse->used == reuse->slot_count) compact(reuse);
    if (displaced != VACANT && is_followed(reuse, displaced)) take_slot(reuse, displaced);
}

void lp_reuse_warm(lp_reuse *reuse, uint64_t line)
{
    lp_reuse_histogram counted = reuse->histogram;
    lp_reuse_touch(reuse, line);
    counted.sampling = reuse->histogram.sampling;
    reuse->histogram = counted;
}

/* A sample may hold more or less than its share of the accesses. The hottest lines are to blame,
 * so the shortest sampled distances take up the difference. */
static void make_total_exact(lp_reuse_histogram *histogram)
{
    size_t first_sampled = bucket_of(LATEST);
    uint64_t left = histogram->accesses;
    for (size_t bucket = 0; bucket < first_sampled; bucket++) left -= histogram->reuses[bucket];
    histogram->first_touches = LP_MIN(histogram->first_touches, left);
    left -= histogram->first_touches;
    uint64_t *shortest = &histogram->first_touches;
    for (size_t bucket = LP_REUSE_BUCKETS; bucket-- > first_sampled;) {
        histogram->reuses[bucket] = LP_MIN(histogram->reuses[bucket], left);
        left -= histogram->reuses[bucket];
        if (histogram->reuses[bucket]) shortest = &histogram->reuses[bucket];
    }
    *shortest += left;
}

lp_reuse_histogram lp_reuse_histogram_of(const lp_reuse *reuse)
{
    lp_reuse_histogram histogram = reuse->histogram;
    if (histogram.sampling > 1) make_total_exact(&histogram);
    for (size_t bucket = 0; bucket < LP_REUSE_BUCKETS; bucket++)
        if (histogram.reuses[bucket]) histogram.bucket_count = bucket + 1;
    return histogram;
}

uint64_t lp_working_set_lines(const lp_reuse_histogram *histogram, double share)
{
    uint64_t reuses = histogram->accesses - histogram->first_touches, hits = 0;
    for (size_t bucket = 0; bucket < histogram->bucket_count; bucket++) {
        hits += histogram->reuses[bucket];
        if ((double)hits >= share * (double)reuses) return (uint64_t)1 << bucket;
    }
    return 0;
}
