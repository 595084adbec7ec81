/* engine/sample/sampler.h: making a sample of a program or a trace, or from SimPoint's files. */
#ifndef LP_ENGINE_SAMPLE_SAMPLER_H
#define LP_ENGINE_SAMPLE_SAMPLER_H
#include "engine/sample/sample.h"
#include "engine/workload.h"

typedef struct {
    uint64_t interval; /* 0 to choose one. */
    uint64_t warmup;
    uint64_t most_regions, most_phases;
    double most_share;      /* Of the run. There is one region all the same, */
    uint64_t least_regions; /* or this many, if the run has room for them. */
    bool periodic;
    uint64_t seed;
    uint64_t checkpoint_gap; /* The fewest instructions that a checkpoint must save. */
    bool no_checkpoints;
    const char *vectors;             /* A .bb to choose from, or NULL. */
    const char *simpoints, *weights; /* Regions that are chosen already, or NULL. */
    unsigned threads;
    /* Takes the source, and gives one that shows progress. May be NULL. */
    lp_source *(*watch)(void *context, lp_source *source, uint64_t expected);
    bool (*interrupted)(void *context); /* True fails with LP_INTERRUPTED. May be NULL. */
    void *context;
} lp_sampler_options;

/* Empty when zeroed. */
typedef struct {
    lp_sample sample;
    uint32_t phase_count;   /* 0 for a periodic sample. */
    const char **functions; /* By region: where it spends most; each may be NULL. */
    size_t checkpoint_count;
    lp_names names, warnings;
} lp_sampler_result;

/* With `vectors`, the workload may have neither program nor input. Release *out after
 * a failure too. */
lp_status lp_make_sample(const lp_workload *workload, const lp_sampler_options *options,
                         const char *folder, lp_sampler_result *out, lp_error *err);
void lp_sampling_release(lp_sampler_result *sampling);
#endif
