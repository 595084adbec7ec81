/* cli/view/pairing.h: two traces of one execution, matched by committed instruction.
 * An instruction's push-out is the time from the commit before it to its own. Its excess is what
 * that has over the other trace's. The de-bounced push-out keeps a window around the running sum
 * of the differences, and counts only the cycles by which the window has to move (after Catscan).
 * One pass leaves checkpoints, from which any range is worked out again on demand. */
#ifndef LP_CLI_VIEW_PAIRING_H
#define LP_CLI_VIEW_PAIRING_H
#include "cli/view/trace.h"

enum { LP_USUAL_DEBOUNCE_CYCLES = 32 };

typedef struct {
    int64_t number;            /* Of the instruction, from 1. */
    int64_t flows[2];          /* Its flow in each trace, */
    int64_t commits[2];        /* and the commit of its last micro-op. */
    int64_t excess, debounced; /* Positive where the first trace is the slower. */
    int64_t lag;               /* The sum of the excesses so far, */
    int64_t centre;            /* and the middle of the window around it. */
} lp_pair;

struct lp_pairing {
    lp_view_trace *traces[2];
    int64_t debounce_cycles; /* The window reaches this far on each side. */
    LP_ARRAY(lp_pair) checkpoints;
    bool complete;
    lp_pair worst[2];  /* The greatest excess of each trace so far. */
    int64_t parted_at; /* The first instruction whose PCs differ, or 0. */
};

/* Links both traces to the pairing, which must stay where it is. It may be started again. */
void lp_pairing_start(lp_pairing *pairing, lp_view_trace *first, lp_view_trace *second,
                      int64_t debounce_cycles);
void lp_pairing_release(lp_pairing *pairing);
void lp_pairing_advance(lp_pairing *pairing); /* By one checkpoint. */
bool lp_pairing_covers(const lp_pairing *pairing, int side, int64_t cycle);
/* The first instruction that commits in that trace at `cycle` or later, or else the last. */
lp_pair lp_pair_at_cycle(lp_pairing *pairing, int side, int64_t cycle);
/* The same for the first whose flow is `flow` or a later one. */
lp_pair lp_pair_at_flow(lp_pairing *pairing, int side, int64_t flow);

/* An instruction's excess, as an event that ends at its commit. It has no cycles if it has none. */
lp_view_event lp_pushout_event(const lp_view_trace *trace, const lp_pair *pair, lp_row_kind kind);
void lp_pushout_visit(lp_view_trace *trace, lp_range cycles, const bool *rows, lp_event_visitor to);
#endif
