/* mfir/import/text/load_times.h: when the data of each load came, for a trace that does not say.
 *
 * gem5 marks a load complete as its access begins. But the data had come by the time that any
 * consumer issued, and shortly before the load retired. The earliest of those bounds is the arrival
 * itself if nothing else explains the wait:
 *
 *     ld   a1, 0(a1)    issues in 25, "completes" in 26, retires in 223
 *     beqz a1, next     is dispatched in 18, and issues in 221       so the load took 196 cycles
 *
 * A load that nothing waited for leaves no mark in the trace, and is taken for a hit. */
#ifndef LP_MFIR_IMPORT_TEXT_LOAD_TIMES_H
#define LP_MFIR_IMPORT_TEXT_LOAD_TIMES_H
#include "mfir/import/assembly/assembly.h"
#include "mfir/schema/timed.h"

enum { LP_LOAD_LOOKAHEAD = 1 << 12 }; /* Micro-ops; more than any window holds. */

typedef struct {
    int64_t dispatch, issue, complete, commit; /* Each may be absent. */
} lp_stage_times;

typedef struct {
    lp_stage_times at;
    bool is_load;       /* That was committed. */
    int64_t first_use;  /* The earliest issue of a consumer. */
    bool held_consumer; /* That one had nothing else to wait for. */
    bool held_commit;   /* Everything older had retired well before. */
} lp_awaited_op;

/* Empty when zeroed. Micro-ops are numbered from 1. */
typedef struct {
    uint64_t added, taken;
    uint64_t writers[LP_REG_COUNT];
    int64_t last_commit;
    /* The least so far, each plus 1 so that 0 is none: from completion to commit, and of a load. */
    int64_t commit_cycles, hit_cycles;
    lp_awaited_op ops[LP_LOAD_LOOKAHEAD];
} lp_load_times;

typedef struct {
    int64_t arrival; /* Absent unless it is a committed load with a time of issue. */
    uint16_t cycles; /* From issue to data; 0 if it is only taken for a hit. */
} lp_load_time;

/* In fetch order, squashed ones too. No more than LP_LOAD_LOOKAHEAD may be waiting to be taken. */
void lp_load_times_add(lp_load_times *times, const lp_operation *operation, lp_stage_times at);
/* Of the oldest that has not been taken. The later that is asked, the more is known. */
lp_load_time lp_load_times_take(lp_load_times *times);
#endif
