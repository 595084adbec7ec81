/* mfir/summary.h: what an input holds, found by reading all its flows. */
#ifndef LP_MFIR_SUMMARY_H
#define LP_MFIR_SUMMARY_H
#include "mfir/input.h"

typedef struct {
    const char *format;      /* A name that --from takes. */
    const char *compression; /* NULL for none. */
    lp_source_facts facts;   /* In a recording, `format` is that of what was recorded. */
    lp_mfir_file *file;      /* NULL for a foreign trace without times. */
    uint32_t static_instructions;
    uint64_t warmup_instructions, wrong_path_instructions;
    uint64_t flow_instructions; /* All that the flows layer holds, on any path. */
    /* Over the measured correct path. */
    uint64_t instructions, loads, stores, mispredictions;
    uint64_t branches[LP_BRANCH_KIND_COUNT];
} lp_summary;

lp_status lp_summarize(const lp_input *input, lp_summary *out, lp_error *err);
void lp_summary_free(lp_summary *summary); /* Accepts a zeroed one. */

/* One thing that an input may hold: a bit of lp_holds or of lp_optional_columns. */
typedef struct {
    unsigned bit;
    const char *name;
} lp_holding;
extern const lp_holding lp_holdings[]; /* Ends with a NULL name. */
#endif
