/* engine/answers.h: one pass of the graph over one execution, for a set of scenarios. */
#ifndef LP_ENGINE_ANSWERS_H
#define LP_ENGINE_ANSWERS_H
#include "engine/rewrite/rewrite.h"
#include "engine/workload.h"
#include "graph/graph.h"
#include "scenarios/set.h"

/* What the simulator made of a scenario. */
typedef struct {
    bool is_unwanted; /* Set by a caller, so that even "all" leaves it out. */
    bool done;
    uint64_t cycles;
    double error;     /* (graph - simulator) / simulator */
    const char *mode; /* "execution" or "trace" */
    char *refusal;    /* Why it was asked and could not say; or NULL. */
} lp_verdict;

typedef struct {
    const lp_scenario *scenario;
    char *unanswerable; /* What the input lacks. When it is set, there are no figures. */
    lp_status failure;  /* If it is set, that tells instead what became of its second pass. */
    size_t lane;        /* In the graph's result. */
    lp_lane_result figures;
    bool in_order_of_time; /* A second pass timed it so (graph/timing.h). */
    double ipc, seconds, speedup;
    double cycles_margin, speedup_margin; /* Half a 95% confidence interval, as a share. */
    lp_verdict verified;
} lp_answer;

typedef struct {
    const lp_scenario_set *set; /* Borrowed. */
    lp_answer *items;           /* In the set's order, so the baseline is first. */
    size_t count;
    lp_scenario *fitted; /* What the items point to: the set's, with the input's recorded costs. */
    uint64_t instructions;
    bool interrupted;     /* So they cover fewer instructions, or fewer scenarios. */
    bool has_all_windows; /* The pass was not cut short before the last. */
    bool has_margins;     /* They come from a sample. */
    lp_run_ending ending; /* Of the execution, which an earlier pass may have met. */
    lp_names warnings;    /* The source's, the set's and the pass's own. */
    lp_source *source;    /* At its end, and kept for its code and facts. */
    lp_graph_result *graph;
    lp_criticality criticality;        /* Of the baseline, if a scenario selects by it. */
    uint64_t cycles_on_recorded_paths; /* The baseline's, for lanes that rewrite; or 0. */
    lp_graph_part *parts;              /* Its windows, as the graph takes them. */
} lp_answers;

/* What becomes of a pass that is interrupted, or in which one lane's second pass fails. */
typedef enum {
    LP_SO_FAR, /* It answers all that it soundly can. */
    LP_WHOLE   /* It fails. Several passes need that, since they must cover the same. */
} lp_extent;

/* LP_SO_FAR. Fails when a `where` matches nothing. On success the caller owns *out. */
lp_status lp_answer_workload(lp_workload *workload, const lp_scenario_set *set,
                             const lp_graph_options *options, lp_answers **out, lp_error *err);
/* The same with LP_WHOLE. */
lp_status lp_answer_whole(lp_workload *workload, const lp_scenario_set *set,
                          const lp_graph_options *options, lp_answers **out, lp_error *err);
/* For a source that gives the workload's flows, which it takes even when it fails. Its windows have
 * their own weights, unless the options have parts. */
lp_status lp_answer_opened(lp_source *source, lp_workload *workload, lp_extent extent,
                           const lp_scenario_set *set, const lp_graph_options *options,
                           lp_answers **out, lp_error *err);
/* LP_WHOLE, for a source that cannot be opened again, and so is copied as it is read. */
lp_status lp_answer_source(lp_source *source, const lp_scenario_set *set,
                           const lp_graph_options *options, lp_answers **out, lp_error *err);
void lp_answers_free(lp_answers *answers); /* Accepts NULL. */

/* Fails with LP_UNSUPPORTED, and the reason, if any scenario is unanswerable. */
lp_status lp_answers_require_all(const lp_answers *answers, lp_error *err);

/* The facts' windows. The caller frees them. */
lp_graph_part *lp_parts_of(const lp_source_facts *facts);
/* Of one of the facts' threads; 0 if too few windows fell in it. */
uint64_t lp_thread_cycles(const lp_answers *answers, const lp_answer *answer, size_t thread);

static inline bool lp_answers_are_sampled(const lp_answers *answers)
{
    return answers->source->facts.whole_instructions;
}

/* The instructions that were modelled, if they are a sample; or 0. */
static inline uint64_t lp_sampled_of(const lp_answers *answers)
{
    return lp_answers_are_sampled(answers) ? answers->graph->modelled_instructions : 0;
}

/* Works out `ipc`, `seconds` and `speedup` again, after `figures` or `instructions` changed. */
void lp_answers_derive(lp_answers *answers);
/* The answered scenarios but the baseline, fastest first; ties keep the set's order. Returns how
 * many indexes it put in `order`, which has room for all. */
size_t lp_answers_rank(const lp_answers *answers, size_t *order);

/* The simulator's figure for `speedup`; NaN unless both answers were verified. */
double lp_simulated_speedup(const lp_answer *answer, const lp_answer *baseline);

/* All kinds, those with the most cycles first. */
void lp_rank_kinds(const lp_lane_result *figures, lp_edge_kind order[LP_EDGE_KIND_COUNT]);
lp_edge_kind lp_top_kind(const lp_lane_result *figures);
/* The queue or register file that the path most often found full, or LP_EDGE_ORDER for none. */
lp_edge_kind lp_fullest_structure(const lp_lane_result *figures);

/* Each is NaN when there is nothing to divide by. */
typedef struct {
    double accuracy; /* Of the prefetches, the share that was used. */
    double coverage; /* Of the misses that there would have been, the share that it met. */
    double lateness; /* Of the used prefetches, the share that was still on its way. */
} lp_prefetch_quality;

lp_prefetch_quality lp_prefetch_quality_of(const lp_lane_result *figures, lp_cache_id cache);

static inline double lp_per_thousand(uint64_t events, uint64_t instructions)
{
    return 1000.0 * (double)events / (double)instructions;
}

static inline double lp_share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}
#endif
