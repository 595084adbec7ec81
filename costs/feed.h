/* costs/feed.h: where a core's flows come from: a guest that executes them, or a trace. */
#ifndef LP_COSTS_FEED_H
#define LP_COSTS_FEED_H
#include "mfir/schema/run.h"
#include "mfir/schema/source.h"
#include "scenarios/machine.h"

/* A run, with what only a trace knows of it. The columns are NULL where it does not. */
typedef struct {
    lp_run run;
    const uint16_t *fetch_cycles, *access_cycles;
    uint32_t replaced_instructions; /* As in a batch. */
    bool mispredicted;              /* Its branch, by the machine that made the recording. */
    uint8_t details;                /* The LP_FLOW_DETAILS of that. */
} lp_stretch;

/* The lp_flow_flags of its branch. */
static inline unsigned lp_stretch_flags(const lp_stretch *stretch)
{
    return (stretch->run.taken ? LP_FLOW_TAKEN : 0) |
           (stretch->mispredicted ? LP_FLOW_MISPREDICTED : 0) | stretch->details;
}

/* An implementation embeds this as its first member. The calls mean what sim/guest/guest.h's do. */
typedef struct lp_feed lp_feed;
struct lp_feed {
    lp_status (*step)(lp_feed *feed, lp_stretch *stretch, lp_error *err);
    bool (*fork)(lp_feed *feed, uint64_t pc);     /* False if it has no path from there. */
    void (*redirect)(lp_feed *feed, uint64_t pc); /* NULL unless it executes. */
    void (*undo)(lp_feed *feed, uint32_t depth);
    const lp_code *code;
    const lp_source_facts *facts;
    /* Its wrong paths are computed, so a branch on one has an outcome of its own. */
    bool executes;
};

/* Release it with free(). The source must outlive it. */
lp_feed *lp_feed_of_source(lp_source *source, const lp_machine *machine);
#endif
