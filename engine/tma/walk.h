/* engine/tma/walk.h: what the parts of the one pass over a recording share. Flows are visited in
 * fetch order. Time is a position among the slots: the cycle times the width, plus those used. */
#ifndef LP_ENGINE_TMA_WALK_H
#define LP_ENGINE_TMA_WALK_H
#include "engine/tma/tma.h"
#include "mfir/schema/missing_path.h"
#include "mfir/timed/columns.h"

/* What every part needs of a micro-op. */
typedef struct {
    int64_t id, instruction, marks;
    int64_t start, dispatch;
    bool starts_instruction;
} lp_visit;

/* The time before a micro-op is done, as consecutive spans. What delayed it comes last, since that
 * is the time which it would have been spared. */
enum { LP_MAX_WAITS = 6 };
typedef struct {
    struct lp_wait {
        int64_t end_cycle;
        lp_commit_part part;
        lp_tma_move move;
    } spans[LP_MAX_WAITS];
    size_t count;
} lp_waits;

/* A squash by the correct path, from its cause until the first slot after it dispatches. */
typedef struct {
    bool is_open, by_branch, has_dispatched_victims;
    int64_t flow, instruction, cycle;
    lp_tma_node node;
} lp_tma_redirect;

/* The dispatch stage. */
typedef struct {
    int64_t position;
    uint64_t stall_row;
    lp_stall stall;
    int64_t stall_ends;
    lp_tma_redirect redirect;
    int64_t first_victim; /* Of the current run of squashed flows; 0 outside one. */
    lp_visit previous;    /* The flow fetched last, */
    int64_t branch_marks; /* and the marks of its whole instruction. */
    bool overflowed;      /* A slot found its cycle full, or gone by. */
    bool was_resteered;   /* Since the last slot that dispatched. */
    int64_t oldest;       /* No older flow is unfinished. */
    lp_waits oldest_waits;
    int64_t oldest_described;
    uint64_t unclaimed[LP_DISPATCH_PART_COUNT]; /* Slots that go to the next on the correct path. */
    int64_t near_from, near_until; /* The cycles within the window of the latest squashes. */
    uint64_t near_cycles;
    lp_dispatch_rate rate;
    int64_t rate_cycle; /* The last that it counts. */
} lp_dispatch_walk;

/* The commit stage. */
typedef struct {
    int64_t cycle;                /* Those before it are charged. */
    LP_ARRAY(int64_t) committing; /* The instructions that share it. */
    int64_t instruction;          /* The last to commit. */
    bool flushed;                 /* Something was squashed since, or it was mispredicted. */
} lp_commit_walk;

enum { LP_PORT_HISTORY = 1 << 12 };

typedef struct {
    lp_timed *timed;
    const lp_timed_facts *facts;
    lp_columns *flows;
    lp_tma *tma;
    size_t dispatch_column; /* The nearest moment to dispatch that the recording has. */
    /* Without stalls: the last moment in the front end, and the least time from there to dispatch.
     */
    size_t front_column;
    int64_t front_depth;
    int64_t refill_limit; /* The cycles after a squash that it can be blamed for; 0 for any. */
    int64_t issue_depth;  /* The least time from dispatch to issue. */
    bool knows_producers, knows_commits, lacks_wrong_paths;
    uint64_t rob_entries;
    size_t interval;
    lp_dispatch_walk dispatch;
    lp_commit_walk commit;
    struct {
        int64_t cycle;
        uint64_t ports;
    } wrong_path_issues[LP_PORT_HISTORY];
    int64_t last_wrong_path_issue;  /* A cycle. */
    int64_t last_wrong_path_divide; /* A flow, or 0. */
} lp_tma_walk;

static inline bool lp_is_micro_op(lp_tma_walk *walk, int64_t id)
{
    return (uint64_t)LP_FLOW(walk->flows, id, kind) <= LP_KIND_MICRO_OP;
}

static inline int64_t lp_dispatch_cycle(lp_tma_walk *walk, int64_t id)
{
    return lp_cell_at(walk->flows, (uint64_t)id - 1, walk->dispatch_column);
}

static inline lp_tma_account *lp_account_of(lp_tma_walk *walk, int64_t instruction)
{
    lp_tma *tma = walk->tma;
    lp_tma_account **account =
        &tma->accounts
             .items[lp_present(instruction) ? (size_t)instruction : tma->accounts.count - 1];
    if (!*account) *account = LP_NEW(lp_tma_account);
    return *account;
}

/* ledger.c: charges the slots from the walk's position up to another, if that is ahead. */
void lp_charge_slots(lp_tma_walk *walk, int64_t end_position, lp_tma_node node, lp_tma_move move,
                     int64_t instruction);
void lp_note_symptom(lp_tma_walk *walk, lp_tma_symptom symptom, const lp_visit *flow, int64_t cycle,
                     int64_t cycles);
void lp_note_misprediction(lp_tma_walk *walk, int64_t squash_cycle);
void lp_close_ledger(lp_tma_walk *walk);
void lp_sum_upwards(uint64_t tree[LP_TMA_NODE_COUNT]); /* From its leaves. */
void lp_add_slots(lp_tma_slots *sum, const lp_tma_slots *added);
void lp_add_stacks(lp_cycle_stacks *sum, const lp_cycle_stacks *added);

/* dispatch.c */
void lp_visit_dispatch(lp_tma_walk *walk, const lp_visit *flow);
void lp_finish_dispatch(lp_tma_walk *walk);

/* empty_slots.c: charges those before `end_cycle`. `next` waits for them; its id is 0 at the end.
 */
void lp_charge_empty_slots(lp_tma_walk *walk, const lp_visit *next, int64_t end_cycle);

/* commit.c */
void lp_visit_commit(lp_tma_walk *walk, const lp_visit *flow);
void lp_finish_commit(lp_tma_walk *walk);

/* waits.c */
int64_t lp_done_cycle(lp_tma_walk *walk, int64_t id); /* Absent unless it was dispatched. */
void lp_waits_of(lp_tma_walk *walk, int64_t id, lp_waits *out);
void lp_note_wrong_path_issue(lp_tma_walk *walk, int64_t id);
#endif
