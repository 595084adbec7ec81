/* engine/sample/sample.h: a few regions that stand for a whole run, and the folder that holds them:
 *     sample.json                                    what was sampled, and how
 *     sample.simpoints, sample.weights, sample.bb    as SimPoint has them
 *     system-calls, checkpoints/                     for a program: the same execution again */
#ifndef LP_ENGINE_SAMPLE_SAMPLE_H
#define LP_ENGINE_SAMPLE_SAMPLE_H
#include "engine/ending.h"
#include "engine/sample/regions.h"
#include "sim/guest/guest.h"

#define LP_SAMPLE_MANIFEST "sample.json"
#define LP_SAMPLE_SIMPOINTS "sample.simpoints"
#define LP_SAMPLE_WEIGHTS "sample.weights"
#define LP_SAMPLE_VECTORS "sample.bb"
#define LP_SAMPLE_LOG "system-calls"
#define LP_SAMPLE_CHECKPOINTS "checkpoints"

/* Empty when zeroed. */
typedef struct {
    uint64_t instructions; /* Of the whole run. */
    uint64_t interval;
    uint64_t warmup; /* Before each region, where there is room. */
    bool periodic;
    lp_sample_regions regions;

    lp_region whole; /* Where the run starts, and what counts in it. It has no warm-up or count. */
    bool of_program;
    lp_run_ending ending;
    uint64_t input_bytes, input_digest; /* Of the trace that was sampled, or 0. */
    lp_names names;                     /* Owns the strings of `whole`. */
} lp_sample;

/* Fills a zeroed sample. Release it after a failure too. */
lp_status lp_sample_load(const char *folder, lp_sample *sample, lp_error *err);
void lp_sample_release(lp_sample *sample);

/* Fails, naming `origin`, if a region lies past the end of the run. */
lp_status lp_sample_check(const lp_sample *sample, const char *origin, lp_error *err);
/* One for each region, with warm-ups that overlap nothing. The caller frees them. */
lp_span *lp_sample_spans(const lp_sample *sample, uint64_t warmup);

lp_status lp_sample_read_manifest(const char *path, lp_sample *sample, lp_error *err);
void lp_sample_write_manifest(const lp_sample *sample, FILE *file);
#endif
