/* engine/why/why.h: why a timed recording took as long as it did (docs/why.md). One walk back from
 * the last commit explains every cycle. Its steps are grouped into patterns, and the patterns that
 * something can be done about become findings.
 *
 *     lp_why_find(timed, &why, err);  lp_why_add_remedies(why, set);  ...a pass...
 *     lp_why_weigh(why, &bottlenecks, answers); */
#ifndef LP_ENGINE_WHY_WHY_H
#define LP_ENGINE_WHY_WHY_H
#include "engine/bottlenecks.h"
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
    int64_t
        chained_cycles; /* In misses whose address came of another, or that began such a chain. */
    int64_t wrong_path_mshr_cycles;
    int64_t denormal_cycles, serializing_cycles; /* Parts of its execution. */
    lp_instance worst, earliest;
} lp_pattern;

/* Those from CHAIN on are about the work itself, and not about a stall.
 *    enumerator, name, title, lp_time_topic */
#define LP_FINDING_KINDS(X) \
    X(POINTER_CHASE, pointer_chase, "Pointer chase: each cache miss waits for the one before", \
      MEMORY) \
    X(MSHR, mshr, "MSHR exhaustion: misses wait for a free entry", MEMORY) \
    X(BANDWIDTH, bandwidth, "DRAM queueing: misses wait for a bank or a channel", MEMORY) \
    X(TLB, tlb, "TLB misses: accesses wait for their translation", MEMORY) \
    X(CACHE_MISS, cache_miss, "Data-cache misses that the window cannot hide", MEMORY) \
    X(BRANCH, branch, "Unpredictable branch: the pipeline refills after each misprediction", \
      BRANCH) \
    X(DIVIDE, divide, "Divide chain: the path runs through the divider", DIVIDE) \
    X(FORWARDING, forwarding, \
      "Failed store forwarding: a load reads more than a store has written", EXECUTE) \
    X(DENORMAL, denormal, "Denormal numbers: arithmetic on tiny values takes a slow path", \
      EXECUTE) \
    X(SERIALIZING, serializing, "Atomic or serializing instruction: what follows has to wait", \
      EXECUTE) \
    X(ALIAS, alias, "4K aliasing: accesses a multiple of 4 KiB apart get in each other's way", \
      MEMORY) \
    X(SPLIT, split, "Split accesses: the data lies across two lines or pages", MEMORY) \
    X(REPLAY, replay, "Replays: instructions are squashed and fetched again", REPLAY) \
    X(RETURN_STACK, return_stack, "Return-stack corruption: wrong paths make returns mispredict", \
      RETURN_STACK) \
    X(ICACHE, icache, "Instruction-cache overflow: fetch waits for code", ICACHE) \
    X(BTB, btb, "BTB overflow: decode has to redirect fetch", BTB) \
    X(KERNEL, kernel, "Time in the kernel: system calls and first touches of pages", KERNEL) \
    X(MANY_MISSES, many_misses, "Data-cache misses, spread over many lines", MEMORY) \
    X(MANY_BRANCHES, many_branches, "Branch mispredictions, spread over many lines", BRANCH) \
    X(BURSTS, bursts, "Misprediction bursts: one refill runs into the next", BRANCH) \
    X(WRONG_PATH_MSHR, wrong_path_mshr, "Wrong-path loads hold MSHRs", MEMORY) \
    X(WRONG_PATH_WORK, wrong_path_work, "A few branches spawn much wrong-path work", RECOVERY) \
    X(WRONG_PATH_IQ, wrong_path_iq, "The wrong path takes issue-queue entries", OTHER) \
    X(CHAIN, chain, "Dependence chain: each operation waits for the one before", EXECUTE) \
    X(PORT, port, "Busy port: operations are ready, and wait for their turn", PORT) \
    X(TAKEN_BRANCHES, taken_branches, "Taken branches: fetch breaks off at each", TAKEN) \
    X(FETCH_WIDTH, fetch_width, "Narrow front end: dispatch waits for fetch", FRONT_END) \
    X(WIDTH, width, "Full width: the core takes all the instructions that it can", WIDTH)

#define LP_AS_FINDING(enumerator, ...) LP_FOUND_##enumerator,
typedef enum { LP_FINDING_KINDS(LP_AS_FINDING) LP_FOUND_COUNT } lp_finding_kind;
extern const lp_term lp_finding_terms[LP_FOUND_COUNT]; /* The words are the title. */

typedef enum { LP_BY_PROGRAMMER, LP_BY_ARCHITECT, LP_BY_EITHER } lp_fixer;
extern const lp_term lp_fixer_terms[]; /* The words lead up to an action. */

typedef struct {
    lp_fixer by;
    const char *action; /* As in "break this chain". */
    char *scenario;     /* The text of a scenario file that tries it. */
    size_t lines;       /* How many its `where` lists; 0 if it holds everywhere. */
    size_t lane;        /* Its index in the set of lp_why_add_remedies(); 0 when it is not there. */
    double speedup;     /* The graph's projection; NaN when there is none, */
    char *no_speedup;   /* and then this may say why. */
} lp_remedy;

typedef struct {
    lp_finding_kind kind;
    unsigned merged;     /* Bit n: it took in a finding of kind n, which had the same fix. */
    char *explanation;   /* A few plain sentences. */
    int64_t path_cycles; /* Of the walk. */
    /* The same until it is weighed, and then its part of its cause's. None counts for two findings.
     */
    int64_t cycles;
    LP_ARRAY(int64_t) places;     /* An instruction of each of its worst lines; at least one. */
    size_t place_count;           /* Of all its lines. */
    lp_spot spot;                 /* Of the first. */
    lp_chain chain;               /* Its worst instance; it may have no segments. */
    LP_ARRAY(lp_remedy) remedies; /* At least one. */
    lp_remedy last_resort;        /* Joins them if none gains. Its scenario may be NULL. */
} lp_finding;

typedef struct {
    const lp_code *code; /* The recording's, which must stay open. */
    int64_t cycles;
    int64_t by_topic[LP_TIME_COUNT]; /* Sums to `cycles`, and so do the patterns. */
    int64_t cold_cycles;           /* The loader, and the stalls of code that ran the first time. */
    LP_ARRAY(lp_pattern) patterns; /* The most cycles first. */
    LP_ARRAY(lp_finding) findings; /* The most cycles first. */
    LP_ARRAY(lp_finding) set_aside; /* Too small to tell, or with no remedy. */
    lp_studies studies;
} lp_why;

/* Fails with LP_UNSUPPORTED when no instruction commits. On success the caller owns *out. */
lp_status lp_why_find(lp_timed *timed, lp_why **out, lp_error *err);
/* Adds a scenario for each remedy to a set, for the caller to answer. */
void lp_why_add_remedies(lp_why *why, lp_scenario_set *set);
/* Takes those answers, and gives the findings their cycles by cause if the causes are known. */
void lp_why_weigh(lp_why *why, const lp_bottlenecks *found, const lp_answers *answers);
void lp_why_free(lp_why *why); /* Accepts NULL. */
#endif
