/* The flows layer of a recording. Its wrong paths do not end where this core happened to resolve
 * them, since the graph asks about other cores: they are explored as far as the scout
 * says, as a functional recording's are. */
#include "sim/core/trace_state.h"
#include <string.h>

void lp_flow_log_free(lp_flow_log *log)
{
    lp_batch_free(&log->waiting);
    lp_batch_free(&log->spare);
    free(log->places.items);
    free(log->turns.items);
    lp_scout_free(log->scout);
}

static void add_flow(lp_batch *batch, const lp_run *run, uint32_t index, uint32_t *access,
                     const lp_instruction *instruction, uint8_t flags)
{
    lp_batch_add_flow(batch, run->instructions[index], flags);
    batch->fetch_cycles[batch->count - 1] = 0;
    if (batch->columns & LP_COLUMN_STACKS)
        batch->stacks[batch->count - 1] = flags ? LP_UNKNOWN_CALLERS : run->stack;
    for (unsigned i = 0; i < instruction->access_count; i++, ++*access) {
        lp_batch_add_access(batch, run->addresses[*access]);
        batch->access_cycles[batch->access_count - 1] = 0;
        if (batch->columns & LP_COLUMN_VALUES)
            batch->values[batch->access_count - 1] = run->values ? run->values[*access] : 0;
    }
}

static void end_branch(lp_batch *batch, bool taken, uint64_t next_pc)
{
    if (taken) batch->flags[batch->count - 1] |= LP_FLOW_TAKEN;
    lp_batch_add_target(batch, next_pc);
}

void lp_log_stretch(lp_flow_log *log, const lp_stretch *stretch, const lp_code *code)
{
    const lp_run *run = &stretch->run;
    if (run->warmup != (log->waiting.warmup ^ (log->turns.count & 1)))
        LP_PUSH(log->turns, log->first + log->places.count);
    lp_scout_follow(log->scout, code, run, NULL);
    for (uint32_t i = 0, access = 0; i < run->count; i++) {
        const lp_instruction *instruction = lp_code_at(code, run->instructions[i]);
        LP_PUSH(log->places, lp_batch_end(&log->waiting));
        add_flow(&log->waiting, run, i, &access, instruction, 0);
        if (instruction->branch) end_branch(&log->waiting, run->taken, run->next_pc);
    }
    log->waiting.flags[log->waiting.count - 1] |= stretch->details;
}

/* False when fetch has nowhere to go. */
static bool follow_prediction(lp_core *core, const lp_stretch *stretch,
                              const lp_instruction *branch)
{
    lp_flow_log *log = &core->trace->flows;
    lp_feed *feed = core->supply.feed;
    const lp_run *run = &stretch->run;
    lp_prediction way = {run->next_pc, run->taken, .mispredicted = stretch->mispredicted};
    if (feed->executes) way = lp_scout_steer(log->scout, core->supply.branches, branch, run);
    end_branch(&log->waiting, way.taken, way.next_pc);
    if (way.mispredicted) log->waiting.flags[log->waiting.count - 1] |= LP_FLOW_MISPREDICTED;
    if (way.next_pc && way.next_pc != run->next_pc) feed->redirect(feed, way.next_pc);
    return way.next_pc || !feed->executes;
}

static void explore(lp_core *core, lp_flow_log *log)
{
    lp_feed *feed = core->supply.feed;
    lp_stretch stretch = {0};
    for (uint32_t room; (room = lp_scout_room(log->scout));) {
        core->supply.status = feed->step(feed, &stretch, core->supply.err);
        if (core->supply.status != LP_OK || !stretch.run.count) return;
        stretch.run.count = LP_MIN(stretch.run.count, room);
        const lp_instruction *last = NULL;
        for (uint32_t i = 0, access = 0; i < stretch.run.count; i++) {
            last = lp_code_at(feed->code, stretch.run.instructions[i]);
            add_flow(&log->waiting, &stretch.run, i, &access, last, LP_FLOW_WRONG_PATH);
        }
        lp_scout_follow(log->scout, feed->code, &stretch.run,
                        log->waiting.flags + log->waiting.count - stretch.run.count);
        if (last->branch && !follow_prediction(core, &stretch, last)) return;
    }
}

void lp_log_wrong_path(lp_core *core, uint64_t predicted_pc)
{
    lp_supply *supply = &core->supply;
    lp_flow_log *log = &core->trace->flows;
    log->waiting.flags[log->waiting.count - 1] |= LP_FLOW_MISPREDICTED;
    lp_scout_fork(log->scout);
    if (core->supply.status == LP_OK && core->machine->wrong_path_depth &&
        supply->feed->fork(supply->feed, predicted_pc)) {
        lp_branch_unit_enter_wrong_path(supply->branches);
        explore(core, log);
        lp_branch_unit_leave_wrong_path(supply->branches, LP_REPAIR_FULL);
        supply->feed->undo(supply->feed, 0);
    }
    lp_scout_squash(log->scout);
}

static lp_cursor place_of(const lp_flow_log *log, uint64_t number)
{
    return number - log->first < log->places.count ? log->places.items[number - log->first]
                                                   : lp_batch_end(&log->waiting);
}

void lp_log_fetch_cycles(lp_flow_log *log, const lp_flow *flow, uint64_t cycles)
{
    log->waiting.fetch_cycles[place_of(log, flow->number).flow] =
        (uint16_t)LP_MIN(cycles, UINT16_MAX);
}

void lp_log_access_cycles(lp_flow_log *log, const lp_dynamic_uop *load, uint64_t cycles)
{
    /* A fused load is the only access of its own instruction. */
    size_t access = place_of(log, load->flow->number).access +
                    (lp_op_is(load->op, LP_FUSED) ? 0 : load->op->access);
    log->waiting.access_cycles[access] = (uint16_t)LP_MIN(cycles, UINT16_MAX);
}

size_t lp_log_count_before(const lp_flow_log *log, uint64_t number)
{
    return place_of(log, number).flow;
}

const lp_batch *lp_log_take_before(lp_flow_log *log, uint64_t number)
{
    const bool turns = log->turns.count && *log->turns.items <= number;
    if (turns) {
        number = *log->turns.items;
        memmove(log->turns.items, log->turns.items + 1, --log->turns.count * sizeof number);
    }
    lp_cursor cut = place_of(log, number);
    lp_batch taken = log->waiting;
    log->waiting = log->spare;
    lp_batch_clear(&log->waiting);
    lp_batch_append(&log->waiting, &taken, cut, lp_batch_end(&taken));
    log->waiting.warmup ^= turns;
    taken.count = cut.flow;
    taken.access_count = cut.access;
    taken.branch_count = cut.branch;
    log->spare = taken;

    size_t gone = number - log->first;
    log->first = number;
    log->places.count -= gone;
    for (size_t i = 0; i < log->places.count; i++) {
        const lp_cursor *kept = &log->places.items[gone + i];
        log->places.items[i] = (lp_cursor){kept->flow - cut.flow, kept->access - cut.access,
                                           kept->branch - cut.branch};
    }
    return &log->spare;
}
