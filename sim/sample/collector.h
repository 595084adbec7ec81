/* sim/sample/collector.h: follows the plan for the threads of one process, and writes what they
 * give to a file of segments in the run's folder. engine/sample/assembly.h reads those. */
#ifndef LP_SIM_SAMPLE_COLLECTOR_H
#define LP_SIM_SAMPLE_COLLECTOR_H
#include "base/map.h"
#include "sim/sample/plan.h"
#include "sim/sample/segments.h"
#include "sim/sample/touches.h"

#define LP_LEDGER_NAME "ledger"

/* Maps the folder's ledger. With `initial`, it is first made. */
lp_status lp_ledger_open(const char *folder, const lp_ledger *initial, lp_ledger **out,
                         lp_error *err);
void lp_ledger_close(lp_ledger *ledger);                      /* Accepts NULL. */
char *lp_segments_path(const char *folder, uint32_t process); /* The caller frees it. */

typedef enum {
    LP_LEG_PASS,    /* Only its touches are wanted. */
    LP_LEG_TRAIN,   /* The predictor is to see it too. */
    LP_LEG_LEAD_IN, /* Its flows will warm the window that follows. */
    LP_LEG_WINDOW
} lp_leg;

/* A thread's way through the plan. The caller adds to the counts, and in a leg that has flows to
 * the batch. It asks for the next leg once `flows` has reached `end`. */
typedef struct {
    lp_leg leg;
    uint64_t flows, instructions, end;
    lp_batch batch;
    lp_map kernel_work; /* For lp_strand_count_work(). */
    char name[16];

    uint32_t thread;
    uint64_t slot, code_lines;
    uint64_t reported_flows, reported_instructions, tallied_flows;
} lp_strand;

/* The kernel has had `count` flows of the instruction `id`, within that stack. */
static inline void lp_strand_count_work(lp_strand *strand, uint32_t id, uint32_t stack,
                                        uint64_t count)
{
    *lp_map_at(&strand->kernel_work, (uint64_t)stack << 32 | id) += count;
}

typedef struct lp_collector lp_collector;

/* With `writes_code`, the file holds the instructions that its flows name, under new ids. The
 * arguments must outlive the collector. Free it even if this fails. */
lp_status lp_collector_open(const char *folder, uint32_t process, lp_ledger *ledger,
                            const lp_code *code, bool writes_code, lp_collector **out,
                            lp_error *err);
/* In the child of a fork, which has closed the parent's file. */
lp_status lp_collector_fork(lp_collector *collector, lp_error *err);
void lp_collector_free(lp_collector *collector); /* Accepts NULL. */

lp_strand *lp_collector_strand(lp_collector *collector, uint32_t thread);
lp_status lp_collector_next_leg(lp_collector *collector, lp_strand *strand, lp_error *err);
/* Before the first flows that follow a pass. Empties the list. */
lp_status lp_collector_add_touches(lp_collector *collector, lp_strand *strand, lp_touch_list *list,
                                   lp_error *err);
/* Writes and empties the batch. */
lp_status lp_collector_flush(lp_collector *collector, lp_strand *strand, lp_error *err);
/* Writes all that the strand holds, and frees its memory. It may still go on. */
lp_status lp_collector_settle(lp_collector *collector, lp_strand *strand, lp_error *err);

/* For code that is added to the table from now on. */
void lp_collector_add_module(lp_collector *collector, lp_segment_module module, const char *path);
lp_status lp_collector_write(lp_collector *collector, lp_segment_kind kind, const void *bytes,
                             size_t size, lp_error *err);
#endif
