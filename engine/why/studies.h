/* engine/why/studies.h: what the wrong path and the loops of a timed recording do to the MSHRs, the
 * issue queue and the return stack. These are Microflow's case studies, for any recording. */
#ifndef LP_ENGINE_WHY_STUDIES_H
#define LP_ENGINE_WHY_STUDIES_H
#include "mfir/timed/reader.h"

/* Who had held the entry that a request waited for. */
typedef enum {
    LP_HELD_BY_WRONG_PATH,
    LP_HELD_BY_SAME_ITERATION,
    LP_HELD_BY_OTHER_ITERATION, /* Of the same loop. */
    LP_HELD_BY_OTHER_CODE,
    LP_HELD_BY_COUNT
} lp_holder;

typedef struct {
    const char *resource; /* The fullest set of MSHRs; NULL when the recording has none. */
    int64_t capacity;     /* May be absent. */
    int64_t entry_cycles, wrong_path_entry_cycles;
    int64_t wait_cycles[LP_HELD_BY_COUNT]; /* Of correct-path requests, at any level. */
    double iterations_apart;               /* The mean, over LP_HELD_BY_OTHER_ITERATION. */
} lp_mshr_study;

typedef struct {
    double wrong_path_entries; /* Mean occupancy. */
    double ipc;
    double dispatch_delay; /* Mean cycles from fetch to dispatch, on the correct path. */
} lp_queue_window;

typedef struct {
    int64_t entry_cycles, wrong_path_entry_cycles;
    int64_t stolen_cycles; /* The correct path found it full while a wrong path was in it. */
    int64_t window_cycles;
    LP_ARRAY(lp_queue_window) windows;
    /* Of the wrong path's entries over those windows; NaN when nothing varies. */
    double ipc_correlation, delay_correlation;
    double ipc_slope, ipc_intercept; /* Least squares. */
} lp_queue_study;

/* What the correct-path instances of one branch did. */
typedef struct {
    int64_t instruction;
    int64_t mispredictions;
    int64_t squashed;       /* Micro-ops of its wrong paths, nested ones included. */
    int64_t in_burst;       /* Mispredictions that followed another closely. */
    int64_t returns_spoilt; /* Returns that went wrong after its wrong path moved the stack. */
} lp_branch_record;

/* A burst goes on while each mispredicted branch is fetched within this many cycles of the squash
 * before it. */
enum { LP_BURST_GAP_CYCLES = 20 };

typedef struct {
    int64_t mispredictions, squashed;
    LP_ARRAY(lp_branch_record) branches; /* The most squashed work first. */

    int64_t bursts, longest_burst;
    int64_t in_bursts, in_bursts_across_functions; /* Mispredictions. */

    int64_t stack_moving_squashes; /* Their wrong paths called or returned. */
    int64_t spoilt_returns;
    int64_t cascades, longest_cascade; /* Runs of two or more such returns. */
} lp_squash_study;

typedef struct {
    int64_t instructions; /* Committed. */
    int64_t *first_flows; /* By static instruction: its first on the correct path, or 0. */
    lp_mshr_study mshrs;
    lp_queue_study issue_queue;
    lp_squash_study squashes;
} lp_studies;

/* Release them even after a failure. */
lp_status lp_studies_make(lp_timed *timed, lp_studies *studies, lp_error *err);
void lp_studies_release(lp_studies *studies);
#endif
