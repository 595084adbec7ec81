/* engine/why/why.h: why a timed recording took as long as it did (docs/why.md). One walk back from
 * the last commit explains every cycle. Its steps are grouped into patterns, and the patterns that
 * something can be done about become findings.
 *
 *     lp_why_find(timed, &why, err);  lp_why_project(why, file, &baseline, &options, err); */
#ifndef LP_ENGINE_WHY_WHY_H
#define LP_ENGINE_WHY_WHY_H
#include "engine/answers.h"
#include "engine/why/chain.h"
#include "engine/why/studies.h"

/* One step of the walk. */
typedef struct {
    int64_t cycles;
    int64_t blamed;    /* The flow whose time it is. */
    int64_t flow, end; /* Where the walk stood, */
    int stage;         /* as an lp_walk_stage. */
} lp_instance;

/* All the steps of the walk that have one topic and one static instruction. */
typedef struct {
    lp_time_topic topic;
    int64_t instruction; /* May be absent. */
    int64_t cycles, instances;
    int64_t by_cause[LP_CAUSE_COUNT];
    int64_t start_up_cycles; /* In its first execution, or in the dynamic loader. */
    int64_t chained_cycles;  /* In misses whose address came of another miss. */
    int64_t wrong_path_mshr_cycles;
    lp_instance worst, earliest;
} lp_pattern;

/*    enumerator, name, title */
#define LP_FINDING_KINDS(X) \
    X(POINTER_CHASE, pointer_chase, "Pointer chase: each cache miss waits for the one before") \
    X(MSHR, mshr, "MSHR exhaustion: misses wait for a free entry") \
    X(BANDWIDTH, bandwidth, "DRAM queueing: misses wait for a bank or a channel") \
    X(TLB, tlb, "TLB misses: accesses wait for their translation") \
    X(CACHE_MISS, cache_miss, "Data-cache misses that the window cannot hide") \
    X(BRANCH, branch, "Unpredictable branch: the pipeline refills after each misprediction") \
    X(DIVIDE, divide, "Divide chain: the path runs through the divider") \
    X(FORWARDING, forwarding, \
      "Failed store forwarding: a load reads more than a store has written") \
    X(REPLAY, replay, "Replays: instructions are squashed and fetched again") \
    X(RETURN_STACK, return_stack, "Return-stack corruption: wrong paths make returns mispredict") \
    X(ICACHE, icache, "Instruction-cache overflow: fetch waits for code") \
    X(BTB, btb, "BTB overflow: decode has to redirect fetch") \
    X(KERNEL, kernel, "Time in the kernel: system calls and first touches of pages") \
    X(MANY_MISSES, many_misses, "Data-cache misses, spread over many lines") \
    X(MANY_BRANCHES, many_branches, "Branch mispredictions, spread over many lines") \
    X(BURSTS, bursts, "Misprediction bursts: one refill runs into the next") \
    X(WRONG_PATH_MSHR, wrong_path_mshr, "Wrong-path loads hold MSHRs") \
    X(WRONG_PATH_WORK, wrong_path_work, "A few branches spawn much wrong-path work") \
    X(WRONG_PATH_IQ, wrong_path_iq, "The wrong path takes issue-queue entries")

#define LP_AS_FINDING(enumerator, ...) LP_FOUND_##enumerator,
typedef enum { LP_FINDING_KINDS(LP_AS_FINDING) LP_FOUND_COUNT } lp_finding_kind;
extern const lp_term lp_finding_terms[LP_FOUND_COUNT]; /* The words are the title. */

typedef struct {
    lp_finding_kind kind;
    char *explanation; /* A few plain sentences. */
    int64_t cycles;    /* Of the walk. No cycle counts for two findings. */
    int64_t instruction;
    lp_spot spot;
    lp_chain chain;   /* Its worst instance; it may have no segments. */
    char *scenario;   /* The text of a scenario file that tries the fix. */
    size_t fix;       /* Its index in lp_why_fixes(); 0 when it is not there. */
    double speedup;   /* The graph's projection for that; NaN when there is none, */
    char *no_speedup; /* and then this may say why. */
} lp_finding;

typedef struct {
    const lp_code *code; /* The recording's, which must stay open. */
    int64_t cycles;
    int64_t by_topic[LP_TIME_COUNT]; /* Sums to `cycles`, and so do the patterns. */
    int64_t cold_cycles;           /* The loader, and the stalls of code that ran the first time. */
    LP_ARRAY(lp_pattern) patterns; /* The most cycles first. */
    LP_ARRAY(lp_finding) findings; /* The most cycles first. */
    lp_studies studies;
} lp_why;

/* Fails with LP_UNSUPPORTED when no instruction commits. On success the caller owns *out. */
lp_status lp_why_find(lp_timed *timed, lp_why **out, lp_error *err);
/* Gives each finding its speedup over `baseline`, from one pass of the graph over the file. */
lp_status lp_why_project(lp_why *why, lp_mfir_file *file, const lp_scenario *baseline,
                         const lp_graph_options *options, lp_error *err);
/* Its two halves, for a caller that makes the pass itself. The caller owns the set. */
lp_scenario_set *lp_why_fixes(lp_why *why, const lp_scenario *baseline);
void lp_why_take_answers(lp_why *why, const lp_answers *answers);
void lp_why_free(lp_why *why); /* Accepts NULL. */
#endif
