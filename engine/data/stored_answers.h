/* engine/data/stored_answers.h: what lp_answers_json() wrote, read back, as a campaign keeps it for
 * each job. Any release's is read. */
#ifndef LP_ENGINE_DATA_STORED_ANSWERS_H
#define LP_ENGINE_DATA_STORED_ANSWERS_H
#include "engine/answers.h"

/* The events of a row's `mpki`, in its order. */
enum { LP_MPKI_COUNT = 8 };
extern const char *const lp_mpki_names[LP_MPKI_COUNT];

typedef struct {
    bool has_path;
    char *unanswerable;
    lp_lane_result figures; /* Its cycles, and its path unless that was not traced. */
    double mpki[LP_MPKI_COUNT];
    double cycles, seconds, simulated_cycles; /* Each is NaN when it is not known. */
    /* Half a 95% interval, as a share: 0 if it is exact, and NaN if a sample has none. */
    double cycles_margin, speedup_margin;
} lp_stored_answer;

/* Empty when zeroed. */
typedef struct {
    uint64_t instructions;
    uint64_t sampled_instructions; /* 0 if all were modelled. */
    lp_source_facts facts;         /* Its warnings, and how its program ended. */
    bool is_complete;              /* Neither the pass nor its verification was interrupted. */
    LP_ARRAY(lp_stored_answer) answers;
} lp_stored_answers;

/* A file that is absent, or is not of this kind, gives no answers. */
lp_stored_answers lp_stored_answers_load(const char *path);
void lp_stored_answers_release(lp_stored_answers *stored);
#endif
