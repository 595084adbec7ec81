/* The slots that dispatch left empty: what it waited for, and whether a wrong path was behind it.
 */
#include "engine/slots.h"
#include "engine/tma/walk.h"

static int64_t cycle_of(const lp_tma_walk *walk)
{
    int64_t first = walk->facts->first_cycle, width = walk->facts->width;
    return first + (walk->dispatch.position - first * width) / width;
}

static void charge_until(lp_tma_walk *walk, int64_t cycle, lp_tma_node node, lp_tma_move move,
                         int64_t instruction)
{
    lp_charge_slots(walk, cycle * walk->facts->width, node, move, instruction);
}

/* Anything that dispatched now would be squashed by a mispredicted branch. */
static bool is_on_wrong_path(const lp_tma_walk *walk, int64_t cycle)
{
    const lp_tma_redirect *redirect = &walk->dispatch.redirect;
    return redirect->is_open && redirect->by_branch && cycle < redirect->cycle;
}

/* A wait for fetch that is not for a line. */
static void charge_fetch(lp_tma_walk *walk, const lp_visit *next, int64_t end, lp_tma_move move)
{
    const lp_dispatch_walk *dispatch = &walk->dispatch;
    const lp_tma_redirect *redirect = &dispatch->redirect;
    int64_t previous = dispatch->previous.instruction;
    if (move == LP_MOVE_FETCH && !(next->marks & LP_MARK_WRONG_PATH)) {
        charge_until(walk, end, LP_TMA_UNRESOLVED, move, redirect->instruction);
    } else if (dispatch->was_resteered && redirect->is_open) {
        int64_t refilled =
            walk->refill_limit ? LP_MIN(redirect->cycle + walk->refill_limit, end) : end;
        charge_until(walk, refilled,
                     redirect->by_branch ? LP_TMA_MISPREDICT_RESTEERS : LP_TMA_CLEAR_RESTEERS,
                     redirect->by_branch && move == LP_STAYS ? LP_MOVE_REFILL : move,
                     redirect->instruction);
        charge_until(walk, end, LP_TMA_OTHER_LATENCY, move, next->instruction);
    } else if (dispatch->branch_marks & LP_MARK_BTB_MISS) {
        charge_until(walk, end, LP_TMA_BTB, move, previous);
    } else if (dispatch->branch_marks & LP_MARK_TAKEN) {
        charge_until(walk, end, LP_TMA_TAKEN_BRANCHES, move, previous);
    } else {
        /* Fetch goes on past a taken branch, and stops short of the first that is one too many. */
        int64_t cycle = cycle_of(walk), branch = lp_taken_branch_in_slot(walk->flows, next->id);
        if (dispatch->position > cycle * walk->facts->width)
            charge_until(walk, LP_MIN(cycle + 1, end),
                         branch ? LP_TMA_TAKEN_BRANCHES : LP_TMA_FETCH_WIDTH, move,
                         branch ? LP_FLOW(walk->flows, branch, instruction) : next->instruction);
        charge_until(walk, end, LP_TMA_OTHER_LATENCY, move, next->instruction);
    }
}

/* The wait for a line reaches dispatch as much later as the front end is deep. */
static lp_range line_wait(lp_tma_walk *walk, const lp_visit *next)
{
    int64_t line = LP_FLOW_AT(walk->flows, next->id, LINE);
    if (!lp_present(line) || !lp_present(next->dispatch)) return (lp_range){INT64_MAX, INT64_MAX};
    int64_t asked = LP_FLOW_AT(walk->flows, next->id, PREDICT);
    if (!lp_present(asked)) asked = next->start;
    int64_t depth = next->dispatch - LP_MAX(next->start, line);
    return (lp_range){asked + depth, line + depth};
}

static void charge_front_end(lp_tma_walk *walk, const lp_visit *next, int64_t end)
{
    lp_tma_move move = is_on_wrong_path(walk, cycle_of(walk)) ? LP_MOVE_FETCH : LP_STAYS;
    if (!next->id) {
        charge_until(walk, end, LP_TMA_END_OF_RUN, move, next->instruction);
        return;
    }
    lp_range line = line_wait(walk, next);
    charge_fetch(walk, next, LP_MIN(line.min, end), move);
    charge_until(walk, LP_MIN(line.max, end), LP_TMA_ICACHE, move, next->instruction);
    if (line.max < end) charge_fetch(walk, next, end, move);
}

/* The oldest micro-op that is not done in this cycle, or 0. */
static int64_t find_oldest(lp_tma_walk *walk, int64_t cycle)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    for (; dispatch->oldest <= dispatch->previous.id; dispatch->oldest++)
        if (lp_is_micro_op(walk, dispatch->oldest) &&
            lp_done_cycle(walk, dispatch->oldest) >= cycle)
            return dispatch->oldest;
    return 0;
}

/* A counter has the latency of a hit under memory. Only reattribution knows better. */
static lp_tma_node counted_node(lp_commit_part part)
{
    return part == LP_PART_L1 ? LP_TMA_L1 : lp_node_of_part(part);
}

/* A full window is the doing of the oldest work in it that is unfinished. */
static void charge_window(lp_tma_walk *walk, const lp_visit *next, int64_t end, lp_tma_move move)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    int64_t oldest;
    while (dispatch->position < end * walk->facts->width &&
           (oldest = find_oldest(walk, cycle_of(walk)))) {
        if (oldest != dispatch->oldest_described)
            lp_waits_of(walk, oldest, &dispatch->oldest_waits);
        dispatch->oldest_described = oldest;
        int64_t instruction = LP_FLOW(walk->flows, oldest, instruction);
        for (size_t i = 0; i < dispatch->oldest_waits.count; i++) {
            const struct lp_wait *wait = &dispatch->oldest_waits.spans[i];
            charge_until(walk, LP_MIN(wait->end_cycle, end), counted_node(wait->part),
                         move == LP_STAYS ? wait->move : move, instruction);
        }
    }
    charge_until(walk, end, LP_TMA_OTHER_CORE, move, next->instruction);
}

static void charge_back_end(lp_tma_walk *walk, const lp_visit *next, int64_t end, lp_stall stall)
{
    const lp_tma_redirect *redirect = &walk->dispatch.redirect;
    lp_tma_move move = LP_STAYS;
    bool is_held_back = stall == LP_STALL_THROTTLE || stall == LP_STALL_SERIALIZE;
    if (is_on_wrong_path(walk, cycle_of(walk)) &&
        (redirect->has_dispatched_victims || is_held_back))
        move = is_held_back ? LP_MOVE_FETCH : stall == LP_STALL_IQ ? LP_MOVE_IQ : LP_MOVE_QUEUES;
    switch (stall) {
    case LP_STALL_SQ: charge_until(walk, end, LP_TMA_STORES, move, next->instruction); break;
    case LP_STALL_SERIALIZE:
        charge_until(walk, end, LP_TMA_SERIALIZING, move, next->instruction);
        break;
    case LP_STALL_THROTTLE:
        charge_until(walk, end, LP_TMA_OTHER_CORE, move, next->instruction);
        break;
    default: charge_window(walk, next, end, move); break;
    }
}

static void charge_missing_path(lp_tma_walk *walk, const lp_visit *next, int64_t end)
{
    const lp_dispatch_walk *dispatch = &walk->dispatch;
    const lp_tma_redirect *redirect = &dispatch->redirect;
    const int64_t end_position = end * walk->facts->width;
    const lp_missing_path path = lp_count_missing_path(
        (uint64_t)(end_position - dispatch->position), dispatch->rate, walk->rob_entries);
    lp_charge_slots(walk, dispatch->position + (int64_t)path.bad_speculation, redirect->node,
                    LP_STAYS, redirect->instruction);
    lp_charge_slots(walk, end_position - (int64_t)path.backend_bound, LP_TMA_UNRESOLVED,
                    LP_MOVE_FETCH, redirect->instruction);
    charge_window(walk, next, end, LP_MOVE_QUEUES);
}

static void read_stall(lp_tma_walk *walk, int64_t cycle)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    lp_columns *stalls = lp_timed_columns(walk->timed, LP_STORED_STALLS);
    for (; dispatch->stall_row < stalls->row_count; dispatch->stall_row++) {
        dispatch->stall_ends =
            lp_cell_at(stalls, dispatch->stall_row, LP_FIELD(lp_timed_stall, cycle));
        if (dispatch->stall_ends > cycle) return;
        int64_t reason = lp_cell_at(stalls, dispatch->stall_row, LP_FIELD(lp_timed_stall, reason));
        dispatch->stall = lp_present(reason) ? (lp_stall)reason : LP_STALL_BACKEND;
    }
    dispatch->stall_ends = INT64_MAX;
}

/* The front end is to blame until the slot could have come through it. */
static void infer_stall(lp_tma_walk *walk, const lp_visit *next, int64_t cycle)
{
    int64_t arrival =
        next->id ? lp_cell_at(walk->flows, (uint64_t)next->id - 1, walk->front_column) : LP_ABSENT;
    arrival = lp_present(arrival) ? arrival + walk->front_depth : INT64_MAX;
    walk->dispatch.stall = cycle < arrival ? LP_STALL_FRONTEND : LP_STALL_BACKEND;
    walk->dispatch.stall_ends = cycle < arrival ? arrival : INT64_MAX;
}

static void charge_stall(lp_tma_walk *walk, const lp_visit *next, int64_t end)
{
    const lp_dispatch_walk *dispatch = &walk->dispatch;
    const lp_tma_redirect *redirect = &dispatch->redirect;
    if (dispatch->stall == LP_STALL_FRONTEND && walk->lacks_wrong_paths &&
        is_on_wrong_path(walk, cycle_of(walk)))
        charge_missing_path(walk, next, end);
    else if (dispatch->stall == LP_STALL_FRONTEND)
        charge_front_end(walk, next, end);
    else if (dispatch->stall != LP_STALL_RECOVERY)
        charge_back_end(walk, next, end, dispatch->stall);
    else if (lp_present(redirect->cycle))
        charge_until(walk, end, redirect->node, LP_STAYS, redirect->instruction);
    else
        charge_until(walk, end, LP_TMA_OTHER_CLEARS, LP_STAYS, next->instruction);
}

/* Only the correct path has symptoms, and only a cycle that is lost whole starves it. */
static void note_symptoms(lp_tma_walk *walk, const lp_visit *next, int64_t from_position,
                          int64_t end)
{
    int64_t cycles = (end * walk->facts->width - from_position) / walk->facts->width;
    if (!next->id || next->marks & LP_MARK_WRONG_PATH || is_on_wrong_path(walk, end - 1)) return;
    if (walk->dispatch.stall == LP_STALL_FRONTEND)
        lp_note_symptom(walk, LP_TMA_SYMPTOM_FETCH, next, end - cycles, cycles);
    if (walk->dispatch.stall != LP_STALL_IQ) return;
    int64_t first = walk->facts->first_cycle;
    int64_t since = first + (from_position - first * walk->facts->width) / walk->facts->width;
    lp_note_symptom(walk, LP_TMA_SYMPTOM_IQ_FULL, next, since, end - since);
}

void lp_charge_empty_slots(lp_tma_walk *walk, const lp_visit *next, int64_t end_cycle)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    while (dispatch->position < end_cycle * walk->facts->width) {
        int64_t cycle = cycle_of(walk), from = dispatch->position;
        if (!walk->facts->has_stalls)
            infer_stall(walk, next, cycle);
        else if (dispatch->stall_ends <= cycle)
            read_stall(walk, cycle);
        int64_t end = LP_MIN(dispatch->stall_ends, end_cycle);
        if (is_on_wrong_path(walk, cycle)) end = LP_MIN(end, dispatch->redirect.cycle);
        charge_stall(walk, next, end);
        dispatch->unclaimed[dispatch->stall] += (uint64_t)(dispatch->position - from);
        note_symptoms(walk, next, from, end);
    }
}
