/* Cycles as commit sees them: shared by what commits, or else charged to what it waits for. */
#include "engine/tma/walk.h"

static void charge_until(lp_tma_walk *walk, int64_t cycle, lp_commit_part part, int64_t instruction)
{
    cycle = LP_MIN(cycle, walk->facts->end_cycle);
    if (cycle <= walk->commit.cycle) return;
    lp_account_of(walk, instruction)->stacks.at_commit[part] +=
        (double)(cycle - walk->commit.cycle);
    walk->commit.cycle = cycle;
}

static void share_cycle(lp_tma_walk *walk)
{
    lp_commit_walk *commit = &walk->commit;
    if (commit->committing.count && commit->cycle < walk->facts->end_cycle) {
        double share = 1 / (double)commit->committing.count;
        for (size_t i = 0; i < commit->committing.count; i++)
            lp_account_of(walk, commit->committing.items[i])
                ->stacks.at_commit[LP_PART_COMMITTING] += share;
        commit->cycle++;
    }
    commit->committing.count = 0;
}

/* Of the micro-ops that share a slot, the last to be done. */
static int64_t slowest_in_slot(lp_tma_walk *walk, int64_t first)
{
    int64_t slowest = first;
    for (int64_t id = first + 1;
         id <= walk->facts->flow_count && LP_FLOW(walk->flows, id, marks) & LP_MARK_FUSED; id++)
        if (lp_done_cycle(walk, id) >= lp_done_cycle(walk, slowest)) slowest = id;
    return slowest;
}

static void charge_waits(lp_tma_walk *walk, int64_t id, int64_t end)
{
    int64_t instruction = LP_FLOW(walk->flows, id, instruction);
    lp_waits waits;
    lp_waits_of(walk, id, &waits);
    for (size_t i = 0; i < waits.count; i++)
        charge_until(walk, LP_MIN(waits.spans[i].end_cycle, end), waits.spans[i].part, instruction);
}

static void charge_stall(lp_tma_walk *walk, const lp_visit *head, int64_t end)
{
    const lp_commit_walk *commit = &walk->commit;
    int64_t filled = LP_MIN(head->dispatch + 1, end); /* The ROB is empty until then. */
    if (commit->flushed)
        charge_until(walk, filled, LP_PART_FLUSH, commit->instruction);
    else
        charge_until(walk, filled, LP_PART_FETCH, head->instruction);
    if (commit->cycle >= end) return;
    int64_t slowest = slowest_in_slot(walk, head->id);
    /* An operation that is fused with its load first waits for whatever the load does. */
    for (int64_t id = head->id; id <= slowest; id++)
        if (id == slowest || LP_FLOW(walk->flows, id, op_class) == LP_OP_LOAD)
            charge_waits(walk, id, end);
    charge_until(walk, end, LP_PART_COMMITTING, LP_FLOW(walk->flows, slowest, instruction));
}

static void note_symptoms(lp_tma_walk *walk, const lp_visit *flow, int64_t commit)
{
    int64_t complete = LP_FLOW_AT(walk->flows, flow->id, COMPLETE);
    if (!lp_present(complete)) return;
    lp_note_symptom(walk, LP_TMA_SYMPTOM_ROB_DRAIN, flow, complete, commit - complete - 1);
    int64_t served = LP_FLOW(walk->flows, flow->id, served);
    if (served < LP_SERVED_L2 || served > LP_SERVED_DRAM) return;
    int64_t issue = LP_FLOW_AT(walk->flows, flow->id, ISSUE);
    if (lp_present(issue))
        lp_note_symptom(walk, LP_TMA_SYMPTOM_DATA_CACHE, flow, issue, complete - issue);
}

void lp_visit_commit(lp_tma_walk *walk, const lp_visit *flow)
{
    lp_commit_walk *commit = &walk->commit;
    if (flow->marks & LP_MARK_WRONG_PATH) {
        commit->flushed = true;
        return;
    }
    int64_t cycle = LP_FLOW_AT(walk->flows, flow->id, COMMIT);
    if (cycle < walk->facts->first_cycle || !lp_present(flow->dispatch)) return;
    if (cycle > commit->cycle) share_cycle(walk);
    if (cycle > commit->cycle) charge_stall(walk, flow, cycle);
    if (cycle == commit->cycle && (flow->starts_instruction || !commit->committing.count))
        LP_PUSH(commit->committing, flow->instruction);
    commit->instruction = flow->instruction;
    commit->flushed = flow->marks & LP_MARK_MISPREDICTED;
    note_symptoms(walk, flow, cycle);
}

void lp_finish_commit(lp_tma_walk *walk)
{
    share_cycle(walk);
    charge_until(walk, walk->facts->end_cycle, LP_PART_FETCH, walk->commit.instruction);
    free(walk->commit.committing.items);
}
