#include "sim/guest/speculator.h"
#include <string.h>

/* Most runs are short, and a copy of a fixed size takes neither a call nor a branch. */
static inline void copy_padded(void *to, const void *from, size_t count, size_t size)
{
    memcpy(to, from, LP_RUN_PADDING * size);
    if (count > LP_RUN_PADDING) memcpy(to, from, count * size);
}

/* Adds all but a branch's target, and returns the last instruction. */
static inline const lp_instruction *add_run(const lp_speculator *self, const lp_run *run,
                                            uint8_t flags)
{
    lp_batch *batch = self->batch;
    size_t flow = batch->count, access = batch->access_count;
    batch->count += run->count;
    batch->access_count += run->access_count;
    size_t flows = batch->count + LP_RUN_PADDING, accesses = batch->access_count + LP_RUN_PADDING;
    if (flows > batch->flow_capacity || accesses > batch->access_capacity)
        lp_batch_reserve(batch, flows, accesses, 0);
    copy_padded(batch->instructions + flow, run->instructions, run->count, sizeof(uint32_t));
    memset(batch->flags + flow, flags, LP_RUN_PADDING);
    if (run->count > LP_RUN_PADDING) memset(batch->flags + flow, flags, run->count);
    copy_padded(batch->addresses + access, run->addresses, run->access_count, sizeof(uint64_t));
    if (run->values)
        copy_padded(batch->values + access, run->values, run->access_count, sizeof(uint64_t));
    if (batch->columns & LP_COLUMN_STACKS)
        for (size_t i = flow; i < batch->count; i++)
            batch->stacks[i] = flags ? LP_UNKNOWN_CALLERS : run->stack;
    if (self->scout) lp_scout_follow(self->scout, self->code, run, batch->flags + flow);
    return lp_code_at(self->code, run->instructions[run->count - 1]);
}

static inline void end_branch(lp_batch *batch, bool taken, uint64_t next_pc)
{
    batch->flags[batch->count - 1] |= taken ? LP_FLOW_TAKEN : 0;
    lp_batch_add_target(batch, next_pc);
}

static void shorten(const lp_code *code, lp_run *run, uint64_t count)
{
    for (; run->count > count; run->count--)
        run->access_count -= lp_code_at(code, run->instructions[run->count - 1])->access_count;
}

/* Fetch goes where the predictor says, unless a branch on the way resolves in time. */
static void follow_wrong_path(const lp_speculator *self, uint64_t pc)
{
    lp_guest_fork(self->guest, pc);
    lp_branch_unit_enter_wrong_path(self->predictor);
    for (uint32_t room; pc && (room = lp_scout_room(self->scout));) {
        lp_run run;
        lp_error unused;
        if (lp_guest_step(self->guest, &run, &unused) != LP_OK || !run.count) break;
        shorten(self->code, &run, room);
        const lp_instruction *last = add_run(self, &run, LP_FLOW_WRONG_PATH);
        if (!last->branch) continue;
        lp_prediction prediction = lp_scout_steer(self->scout, self->predictor, last, &run);
        if (prediction.mispredicted)
            self->batch->flags[self->batch->count - 1] |= LP_FLOW_MISPREDICTED;
        pc = prediction.next_pc;
        end_branch(self->batch, prediction.taken, pc);
        if (pc != run.next_pc) lp_guest_redirect(self->guest, pc);
    }
    lp_branch_unit_leave_wrong_path(self->predictor, self->ras_repair);
    lp_guest_undo(self->guest, 0);
}

static void predict(const lp_speculator *self, const lp_instruction *branch, const lp_run *run)
{
    uint8_t *flags = &self->batch->flags[self->batch->count - 1];
    lp_branch_site site = lp_branch_site_of(branch);
    lp_prediction prediction = lp_branch_unit_resolve(self->predictor, &site, *flags, run->next_pc);
    if (self->keeps_details) *flags |= lp_prediction_details(prediction);
    if (!prediction.mispredicted) return;
    *flags |= LP_FLOW_MISPREDICTED;
    if (!self->scout) return;
    lp_scout_fork(self->scout);
    if (prediction.next_pc && !run->warmup) follow_wrong_path(self, prediction.next_pc);
    lp_scout_squash(self->scout);
}

void lp_speculator_add(const lp_speculator *speculator, const lp_run *run)
{
    const lp_instruction *last = add_run(speculator, run, 0);
    if (!last->branch) return;
    end_branch(speculator->batch, run->taken, run->next_pc);
    if (speculator->predictor) predict(speculator, last, run);
}
