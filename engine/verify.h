/* engine/verify.h: checks the graph's answers by simulating their scenarios, in parallel. */
#ifndef LP_ENGINE_VERIFY_H
#define LP_ENGINE_VERIFY_H
#include "engine/answers.h"

/* Zero is the default of every field. */
typedef struct {
    size_t top;       /* Only the baseline and this many of the fastest scenarios; 0 for all. */
    unsigned threads; /* 0 for one on each processor. */
    /* Called now and then, from one thread at a time. False fails with LP_INTERRUPTED. */
    bool (*progress)(void *context, size_t done, size_t total);
    void *progress_context;
} lp_verify_options;

/* Reads `all` or `top:N` into `top`. */
lp_status lp_verify_parse(const char *text, lp_verify_options *options, lp_error *err);

/* Fills `verified` in each chosen answer. The answers must be those of a pass over `workload`,
 * which lp_workload_keep() prepared. After a failure, the verdicts that were reached remain. */
lp_status lp_verify(const lp_workload *workload, lp_answers *answers,
                    const lp_verify_options *options, lp_error *err);
#endif
