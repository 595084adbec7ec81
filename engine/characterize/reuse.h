/* engine/characterize/reuse.h: reuse distances. An access's distance is the number of other lines
 * touched since its own line last was, so it hits in any fully associative LRU cache larger than
 * that (Mattson et al., 1970). */
#ifndef LP_ENGINE_CHARACTERIZE_REUSE_H
#define LP_ENGINE_CHARACTERIZE_REUSE_H
#include <stddef.h>
#include <stdint.h>

enum { LP_REUSE_BUCKETS = 40 };

typedef struct {
    uint64_t accesses;
    uint64_t first_touches;
    /* Bucket n: the accesses that hit in 2^n lines, and in no smaller power of two. */
    uint64_t reuses[LP_REUSE_BUCKETS];
    size_t bucket_count; /* Up to the last that is not empty. */
    uint64_t sampling;   /* One line in so many was followed in the end; 1 when all is exact. */
} lp_reuse_histogram;

typedef struct lp_reuse lp_reuse;

/* Past `most_lines` distinct lines it follows a hashed sample, and scales what it finds. */
lp_reuse *lp_reuse_new(size_t most_lines);
void lp_reuse_free(lp_reuse *reuse); /* Accepts NULL. */
void lp_reuse_touch(lp_reuse *reuse, uint64_t line);
void lp_reuse_warm(lp_reuse *reuse, uint64_t line); /* The same, and it is not counted. */
lp_reuse_histogram lp_reuse_histogram_of(const lp_reuse *reuse);

/* The smallest power-of-two number of lines in which `share` of the reuses hit; 0 without any. */
uint64_t lp_working_set_lines(const lp_reuse_histogram *histogram, double share);
#endif
