/* engine/bottlenecks.h: a run's cycles divided among their causes, by what fixing each would save.
 * `tma`, `why` and the report page all take their figures from here. docs/top-down.md has the rule.
 *
 * Savings overlap. A scan that waits for DRAM, and branches on what it reads, may take 100 cycles;
 * 93 with perfect prediction, 9 with a perfect cache, and 3 with both. Prediction thus saves 7
 * alone and 6 after the cache, and the cache 91 and 90. Each is given the mean, 6.5 and 90.5, which
 * is Shapley's rule for two. The other causes then share what their fixes save of the last 3.
 *
 *     lp_bottlenecks_ask(&found, set, holds, wanted);  ...a pass...
 *     lp_bottlenecks_take(&found, answers, recorded_cycles); */
#ifndef LP_ENGINE_BOTTLENECKS_H
#define LP_ENGINE_BOTTLENECKS_H
#include "engine/answers.h"
#include "mfir/schema/blame.h"

typedef uint64_t lp_node_set; /* Bit n: lp_tma_node n. */
_Static_assert(LP_TMA_NODE_COUNT <= 64, "a set of nodes is a uint64_t");

/* A lane: the baseline with these edits, and without these kinds of edge. */
typedef struct {
    uint32_t edits;
    uint64_t kinds;
    size_t scenario; /* In the set. */
    double cycles;
} lp_bottleneck_lane;

/* Empty when zeroed. */
typedef struct {
    bool is_known;
    char *refusal; /* Why not, if it was asked. */
    /* By node: a part of the cycles. The nodes that lp_bottleneck_words() knows sum to 1, with
     * RETIRING for what no fix saves. A leaf under MEMORY has its part of that, if it was wanted.
     */
    double share[LP_TMA_NODE_COUNT];
    double speedup[LP_TMA_NODE_COUNT]; /* Of fixing only that; 0 where it was not asked. */

    uint64_t removable; /* The kinds that the input can inform. */
    uint32_t edits;     /* The same, of the two ideal edits. */
    LP_ARRAY(lp_bottleneck_lane) lanes;
} lp_bottlenecks;

/* Adds to `set` the lanes that an input with these lp_holds can inform. Each node of `wanted` gets
 * one more, for its speedup. */
void lp_bottlenecks_ask(lp_bottlenecks *found, lp_scenario_set *set, unsigned holds,
                        lp_node_set wanted);
/* Refuses if the baseline is too far from the run that was recorded to speak for it. */
void lp_bottlenecks_take(lp_bottlenecks *found, const lp_answers *answers,
                         uint64_t recorded_cycles);
void lp_bottlenecks_refuse(lp_bottlenecks *found, const char *reason);
void lp_bottlenecks_release(lp_bottlenecks *found);

/* What the cycles go to, for a node that is one of the causes; otherwise NULL. */
const char *lp_bottleneck_words(lp_tma_node node);
/* The causes with a share, the largest first and RETIRING among them. Returns how many. */
size_t lp_bottlenecks_rank(const lp_bottlenecks *found, lp_tma_node order[LP_TMA_NODE_COUNT]);
#endif
