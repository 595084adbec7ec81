/* sim/sample/plan.h: which parts of a run are modelled, when its length is not known beforehand.
 *
 * Each thread's flows are cut into slots of one length. Every slot has a priority, and is a window
 * if that is below a threshold, which falls as the run grows. So the windows that are left at the
 * end were all recorded when they ran, and every slot had the same chance of being one. */
#ifndef LP_SIM_SAMPLE_PLAN_H
#define LP_SIM_SAMPLE_PLAN_H
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LP_EVERY_SLOT (UINT64_C(1) << 32) /* As a threshold. */

/* Windows come four or more to a tract, or not at all, so that they share their warm-up. */
enum { LP_TRACT_SLOTS = 256, LP_TRACT_GROUPS = 64 };

typedef struct {
    uint64_t whole_flows;   /* A run of up to this many is kept whole. */
    uint64_t sampled_flows; /* So many are kept of a longer one, and a few more as it grows. */
    uint64_t touches;       /* The warm states of all windows should have no more. */
    uint64_t slot_flows;    /* At least 256. */
} lp_sampling_plan;

enum { LP_LEAST_SAMPLE = 20000, LP_USUAL_SAMPLE = 4000000, LP_LARGEST_SAMPLE = 1000000000 };

/* For a sample of about so many flows; 0 for the usual number. */
lp_sampling_plan lp_plan_for(uint64_t sampled_flows);

/* What the processes of one run share with each other, and with Longpole, through a file. */
typedef struct {
    char signature[24];             /* Of a file. */
    uint64_t predictor, warm_lines; /* As in lp_source_facts. */
    lp_sampling_plan plan;
    bool is_exact; /* Every slot is kept. */
    /* But while the run has one thread, it is enough to find that out: a replay gives the rest. */
    bool may_give_up;

    _Atomic uint64_t flows, instructions, threshold;
    _Atomic uint64_t window_touches; /* Lately, on average. */
    _Atomic uint32_t processes;
    atomic_bool has_given_up, has_company, has_perf_map;
    atomic_bool is_closed; /* Nothing more is wanted. */
    atomic_int lost_errno; /* Why a child could not write its file; or 0. */
} lp_ledger;

/* Adds to the totals, and returns the threshold. */
uint64_t lp_ledger_add(lp_ledger *ledger, uint64_t flows, uint64_t instructions);
uint64_t lp_threshold_for(const lp_sampling_plan *plan, uint64_t flows, uint64_t window_touches);
uint64_t lp_touch_budget(const lp_sampling_plan *plan, uint64_t flows);
enum { LP_LEAST_WINDOWS = 128 }; /* Whatever their warm states cost. */

uint64_t lp_thread_seed(uint32_t process, uint32_t thread);
bool lp_is_window(uint64_t seed, uint64_t slot, uint64_t threshold);
/* The first from `slot` on; or `end`. */
uint64_t lp_next_window(uint64_t seed, uint64_t slot, uint64_t end, uint64_t threshold);

/* For how many flows before a window the predictor trains, where so many lines of code are in use.
 */
uint64_t lp_training_flows(const lp_ledger *ledger, uint64_t code_lines);
#endif
