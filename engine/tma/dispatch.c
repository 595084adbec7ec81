/* The slots that were used, and the squashes that wasted some of them. */
#include "engine/continuation.h"
#include "engine/tma/walk.h"
#include <string.h>

static lp_tma_node retiring_node(lp_tma_walk *walk, const lp_visit *flow)
{
    if (!flow->starts_instruction) return LP_TMA_FURTHER_SLOTS;
    int64_t op_class = LP_FLOW(walk->flows, flow->id, op_class);
    if (op_class >= LP_OP_INT_ALU && op_class <= LP_OP_INT_DIV) return LP_TMA_INTEGER;
    if (op_class >= LP_OP_LOAD && op_class <= LP_OP_STORE_DATA) return LP_TMA_ACCESSES;
    if (op_class >= LP_OP_FP_ADD && op_class <= LP_OP_TRANSFER) return LP_TMA_VECTOR;
    return op_class == LP_OP_BRANCH ? LP_TMA_BRANCHES : LP_TMA_OTHER_OPERATIONS;
}

static lp_tma_node misprediction_node(const lp_code *code, int64_t instruction)
{
    switch (lp_present(instruction) ? lp_code_at(code, (uint32_t)instruction)->branch
                                    : LP_NOT_A_BRANCH) {
    case LP_BRANCH_CONDITIONAL: return LP_TMA_CONDITIONAL;
    case LP_BRANCH_INDIRECT_JUMP:
    case LP_BRANCH_INDIRECT_CALL: return LP_TMA_INDIRECT;
    case LP_BRANCH_RETURN: return LP_TMA_RETURNS;
    default: return LP_TMA_OTHER_BRANCHES;
    }
}

static lp_tma_node clear_node(lp_tma_walk *walk, int64_t cause)
{
    lp_columns *squashes = lp_timed_columns(walk->timed, LP_STORED_SQUASHES);
    uint64_t row =
        lp_columns_find(squashes, 0, LP_FIELD(lp_timed_squash, flow), (lp_range){cause, cause});
    int64_t reason = row < squashes->row_count
                         ? lp_cell_at(squashes, row, LP_FIELD(lp_timed_squash, reason))
                         : LP_ABSENT;
    if (reason == LP_SQUASH_MEMORY_ORDER) return LP_TMA_MEMORY_ORDER;
    return reason == LP_SQUASH_VALUE ? LP_TMA_VALUES : LP_TMA_OTHER_CLEARS;
}

static void open_redirect(lp_tma_walk *walk, int64_t cause, bool by_branch, int64_t cycle)
{
    int64_t instruction = lp_present(cause) ? LP_FLOW(walk->flows, cause, instruction) : LP_ABSENT;
    lp_tma_node node =
        by_branch ? misprediction_node(walk->facts->code, instruction) : clear_node(walk, cause);
    walk->dispatch.redirect =
        (lp_tma_redirect){true, by_branch, false, cause, instruction, cycle, node};
}

/* A recording may lack the time of a squash. */
static int64_t squash_cycle(lp_tma_walk *walk, const lp_visit *victim)
{
    int64_t cycle = LP_FLOW_AT(walk->flows, victim->id, SQUASH);
    return lp_present(cycle) ? cycle : LP_MAX(victim->start, victim->dispatch);
}

static void open_redirect_of(lp_tma_walk *walk, const lp_visit *victim)
{
    open_redirect(walk, LP_FLOW(walk->flows, victim->id, cause), !(victim->marks & LP_MARK_CLEARED),
                  squash_cycle(walk, victim));
}

/* True if the open redirect squashes it, or a branch on the path that it squashes. */
static bool follow_victim(lp_tma_walk *walk, const lp_visit *victim)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    if (!dispatch->first_victim) dispatch->first_victim = victim->id;
    if (!dispatch->redirect.is_open) open_redirect_of(walk, victim);
    int64_t cause = LP_FLOW(walk->flows, victim->id, cause);
    if (cause != dispatch->redirect.flow) return cause >= dispatch->first_victim;
    int64_t cycle = squash_cycle(walk, victim);
    /* One store can clear the machine twice. */
    if (!dispatch->redirect.by_branch && victim->start >= dispatch->redirect.cycle) return false;
    dispatch->redirect.cycle = LP_MAX(dispatch->redirect.cycle, cycle);
    return true;
}

/* Whether fetch was sent here by a squash. */
static bool follows_squash(lp_tma_walk *walk, const lp_visit *flow)
{
    const lp_visit *previous = &walk->dispatch.previous;
    if (previous->marks & LP_MARK_WRONG_PATH)
        return !(flow->marks & LP_MARK_WRONG_PATH) || squash_cycle(walk, previous) <= flow->start;
    return previous->marks & LP_MARK_MISPREDICTED && !(flow->marks & LP_MARK_WRONG_PATH);
}

static void claim_cycles(lp_tma_walk *walk, int64_t instruction)
{
    uint64_t *unclaimed = walk->dispatch.unclaimed;
    double *stack = lp_account_of(walk, instruction)->stacks.at_dispatch;
    for (size_t part = 0; part < LP_DISPATCH_PART_COUNT; part++)
        stack[part] += (double)unclaimed[part];
    memset(unclaimed, 0, sizeof walk->dispatch.unclaimed);
}

static void retire_slot(lp_tma_walk *walk, const lp_visit *flow, bool after_loss)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    lp_charge_slots(walk, dispatch->position + 1, retiring_node(walk, flow), LP_STAYS,
                    flow->instruction);
    lp_account_of(walk, flow->instruction)->stacks.at_dispatch[LP_PART_DISPATCHING]++;
    if (after_loss) claim_cycles(walk, flow->instruction);
}

static void waste_slot(lp_tma_walk *walk)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    lp_charge_slots(walk, dispatch->position + 1, dispatch->redirect.node, LP_STAYS,
                    dispatch->redirect.instruction);
    dispatch->redirect.has_dispatched_victims = true;
    dispatch->unclaimed[LP_PART_WRONG_PATH]++;
}

static void dispatch_slot(lp_tma_walk *walk, const lp_visit *flow, bool is_victim)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    lp_tma_redirect *redirect = &dispatch->redirect;
    bool after_loss = redirect->is_open || dispatch->position < flow->dispatch * walk->facts->width;
    if (redirect->is_open && redirect->by_branch && !is_victim) {
        lp_charge_empty_slots(walk, flow, LP_MIN(redirect->cycle, flow->dispatch));
        lp_note_misprediction(walk, redirect->cycle);
    }
    if (after_loss) lp_charge_empty_slots(walk, flow, flow->dispatch);
    dispatch->was_resteered = false;
    dispatch->rate.used++;
    if (flow->dispatch != dispatch->rate_cycle) dispatch->rate.offered += walk->tma->width;
    dispatch->rate_cycle = flow->dispatch;
    dispatch->overflowed |= dispatch->position >= (flow->dispatch + 1) * walk->facts->width;
    if (!is_victim) redirect->is_open = false;
    if (!(flow->marks & LP_MARK_WRONG_PATH)) {
        retire_slot(walk, flow, after_loss);
        return;
    }
    if (!is_victim) open_redirect_of(walk, flow);
    waste_slot(walk);
}

static void count_instruction(lp_tma_walk *walk, const lp_visit *flow)
{
    if (walk->knows_commits && !lp_present(LP_FLOW_AT(walk->flows, flow->id, COMMIT))) return;
    if (lp_is_continuation(walk->facts->code, flow->instruction)) return;
    lp_account_of(walk, flow->instruction)->slots.instructions++;
    walk->tma->intervals.items[walk->interval].slots.instructions++;
}

void lp_visit_dispatch(lp_tma_walk *walk, const lp_visit *flow)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    bool is_squashed = flow->marks & LP_MARK_WRONG_PATH;
    bool is_victim = is_squashed && follow_victim(walk, flow);
    bool is_counted =
        flow->dispatch >= walk->facts->first_cycle && flow->dispatch < walk->facts->end_cycle;
    dispatch->was_resteered |= follows_squash(walk, flow);
    if (is_counted && !(flow->marks & LP_MARK_FUSED))
        dispatch_slot(walk, flow, is_victim);
    else if (is_victim && !lp_present(flow->dispatch) && !walk->facts->has_stalls)
        lp_charge_empty_slots(walk, flow, LP_MIN(squash_cycle(walk, flow), walk->facts->end_cycle));

    if (is_squashed) {
        if (is_counted) lp_note_wrong_path_issue(walk, flow->id);
    } else {
        dispatch->first_victim = 0;
        if (is_counted && flow->starts_instruction) count_instruction(walk, flow);
        if (is_counted && flow->marks & LP_MARK_MISPREDICTED)
            open_redirect(walk, flow->id, true, lp_done_cycle(walk, flow->id));
    }
    dispatch->branch_marks = flow->marks | (flow->starts_instruction ? 0 : dispatch->branch_marks);
    dispatch->previous = *flow;
}

void lp_finish_dispatch(lp_tma_walk *walk)
{
    lp_visit end = {.instruction = walk->commit.instruction,
                    .start = walk->facts->end_cycle,
                    .dispatch = LP_ABSENT};
    lp_charge_empty_slots(walk, &end, walk->facts->end_cycle);
    claim_cycles(walk, end.instruction);
}
