#include "engine/wrong_paths/completion.h"
#include "base/map.h"
#include "costs/branch_unit.h"
#include "engine/wrong_paths/convergence.h"

typedef struct {
    lp_source source; /* Its facts are a shallow copy of the recorded source's. */
    lp_source *recorded;
    lp_branch_unit *unit;
    size_t depth;
    lp_map ids; /* By PC. */
    uint32_t known_ids;
    lp_batch batch;
    LP_ARRAY(lp_path_step) correct, wrong; /* Of the batch, and of the path in hand. */
} completed_source;

static bool is_wrong_path(const lp_batch *batch, size_t flow)
{
    return flow < batch->count && batch->flags[flow] & LP_FLOW_WRONG_PATH;
}

static const lp_instruction *instruction_at(const completed_source *self, const lp_batch *batch,
                                            size_t flow)
{
    return lp_code_at(self->source.code, batch->instructions[flow]);
}

static void survey(completed_source *self, const lp_batch *batch)
{
    self->correct.count = 0;
    for (lp_cursor at = {0}; at.flow < batch->count;) {
        const lp_instruction *instruction = instruction_at(self, batch, at.flow);
        for (; self->known_ids <= batch->instructions[at.flow]; self->known_ids++) {
            const lp_instruction *added = lp_code_at(self->source.code, self->known_ids);
            if (!(added->flags & LP_INSTRUCTION_CONTINUATION))
                *lp_map_at(&self->ids, added->pc) = self->known_ids;
        }
        if (!is_wrong_path(batch, at.flow))
            LP_PUSH(self->correct, (lp_path_step){instruction, at.access});
        lp_cursor_step(&at, instruction);
    }
}

/* Keeps the recorded path at `begin`, but for its last instruction, which may be a branch with no
 * target. Returns the PC of that one. */
static uint64_t keep_recorded(completed_source *self, const lp_batch *from, lp_cursor begin)
{
    lp_cursor at = begin;
    while (is_wrong_path(from, at.flow + 1)) {
        const lp_instruction *instruction = instruction_at(self, from, at.flow);
        LP_PUSH(self->wrong,
                (lp_path_step){instruction, self->batch.access_count + at.access - begin.access});
        if (instruction->branch) {
            const lp_branch_site site = lp_branch_site_of(instruction);
            const uint64_t went = from->targets[at.branch];
            if (lp_branch_unit_speculate(self->unit, &site).next_pc != went)
                lp_branch_unit_correct(self->unit, lp_branch_unit_speculated(self->unit),
                                       from->flags[at.flow] & LP_FLOW_TAKEN, went, LP_REPAIR_FULL);
        }
        lp_cursor_step(&at, instruction);
    }
    lp_batch_append(&self->batch, from, begin, at);
    return instruction_at(self, from, at.flow)->pc;
}

/* It ends early at code that has not been seen. */
static void walk_on(completed_source *self, uint64_t pc)
{
    lp_batch *batch = &self->batch;
    for (const uint64_t *id;
         self->wrong.count < self->depth && (id = lp_map_find(&self->ids, pc));) {
        const lp_instruction *instruction = lp_code_at(self->source.code, (uint32_t)*id);
        lp_prediction next = {.next_pc = instruction->length ? pc + instruction->length : 0};
        LP_PUSH(self->wrong, (lp_path_step){instruction, batch->access_count});
        for (unsigned i = 0; i < instruction->access_count; i++) lp_batch_add_access(batch, 0);
        if (instruction->branch) {
            const lp_branch_site site = lp_branch_site_of(instruction);
            next = lp_branch_unit_speculate(self->unit, &site);
            lp_batch_add_target(batch, next.next_pc);
        }
        lp_batch_add_flow(batch, (uint32_t)*id,
                          LP_FLOW_WRONG_PATH | (next.taken ? LP_FLOW_TAKEN : 0));
        if (batch->columns & LP_COLUMN_STACKS) batch->stacks[batch->count - 1] = LP_UNKNOWN_CALLERS;
        pc = next.next_pc;
    }
}

/* `at` follows the branch, which is the last of `passed` correct-path flows. */
static void add_path(completed_source *self, const lp_batch *from, lp_cursor at, size_t passed,
                     uint64_t pc)
{
    self->wrong.count = 0;
    lp_branch_unit_enter_wrong_path(self->unit);
    if (is_wrong_path(from, at.flow) && instruction_at(self, from, at.flow)->pc == pc)
        pc = keep_recorded(self, from, at);
    walk_on(self, pc);
    lp_branch_unit_leave_wrong_path(self->unit, LP_REPAIR_FULL);
    lp_borrow_addresses(
        (lp_path_steps){self->wrong.items, self->wrong.count, self->batch.addresses},
        (lp_path_steps){self->correct.items + passed, self->correct.count - passed,
                        from->addresses});
}

static void complete(completed_source *self, const lp_batch *from)
{
    lp_batch_clear(&self->batch);
    self->batch.warmup = from->warmup;
    self->batch.columns = from->columns;
    lp_cursor at = {0}, copied = {0};
    lp_cursor_skip(&at, from, self->source.code, 0);
    for (size_t passed = 1; passed <= self->correct.count; passed++) {
        const lp_instruction *instruction = self->correct.items[passed - 1].instruction;
        lp_cursor_step(&at, instruction);
        if (!instruction->branch) continue;
        const lp_branch_site site = lp_branch_site_of(instruction);
        const lp_prediction guess = lp_branch_unit_resolve(
            self->unit, &site, from->flags[at.flow - 1], from->targets[at.branch - 1]);
        const lp_cursor path = at;
        lp_cursor_skip(&at, from, self->source.code, 0);
        if (!guess.mispredicted || from->warmup) continue;
        lp_batch_append(&self->batch, from, copied, path);
        add_path(self, from, path, passed, guess.next_pc);
        copied = at;
    }
    lp_batch_append(&self->batch, from, copied, lp_batch_end(from));
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    completed_source *self = (completed_source *)source;
    lp_status status = lp_source_next(self->recorded, batch, err);
    source->facts = self->recorded->facts;
    if (status != LP_OK || !*batch) return status;
    survey(self, *batch);
    complete(self, *batch);
    *batch = &self->batch;
    return LP_OK;
}

static void close_completed(lp_source *source)
{
    completed_source *self = (completed_source *)source;
    self->recorded->close(self->recorded);
    lp_branch_unit_free(self->unit);
    lp_map_free(&self->ids);
    lp_batch_free(&self->batch);
    free(self->correct.items);
    free(self->wrong.items);
    free(self);
}

lp_status lp_complete_wrong_paths(lp_source **source, const lp_machine *machine, lp_error *err)
{
    const unsigned timed = LP_COLUMN_VALUES | LP_COLUMN_ACCESS_CYCLES | LP_COLUMN_FETCH_CYCLES;
    lp_source *recorded = *source;
    if ((recorded->facts.holds & (LP_HOLDS_PARTIAL_PATHS | timed)) != LP_HOLDS_PARTIAL_PATHS ||
        !machine || !machine->wrong_path_depth || !lp_branch_uses_tables(machine))
        return LP_OK;
    lp_branch_unit *unit;
    lp_status status = lp_branch_unit_new(machine, &unit, err);
    if (status != LP_OK) {
        lp_source_close(recorded);
        *source = NULL;
        return status;
    }
    /* Nothing here knows when a branch resolves, so each path could fill a window twice as large.
     */
    const size_t depth = LP_MIN(2 * (size_t)machine->core_rob, machine->wrong_path_max_depth);
    completed_source *self = LP_NEW(completed_source);
    self->source = (lp_source){next_batch, close_completed, recorded->code, recorded->facts};
    self->recorded = recorded;
    self->unit = unit;
    self->depth = LP_MAX(depth, machine->wrong_path_depth);
    *source = &self->source;
    return LP_OK;
}
