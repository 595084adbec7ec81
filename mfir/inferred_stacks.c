#include "mfir/inferred_stacks.h"
#include "mfir/flows/facts.h"
#include "mfir/software/open_calls.h"

typedef struct {
    lp_source source;
    lp_source *plain;
    lp_call_follower follower;
    lp_open_calls thread;
    lp_map ids; /* By PC, of the first `indexed` instructions. */
    uint32_t indexed;
    lp_batch batch; /* The plain source's, but for its stacks. */
    LP_ARRAY(uint32_t) stacks;
    /* The last branch is followed only once its target has been met, and so has a place. */
    bool has_branch;
    uint32_t branch;
    uint64_t target, addresses[LP_MAX_UOPS];
} inferring_source;

static lp_function_at function_at(void *context, uint64_t pc)
{
    inferring_source *self = context;
    const lp_code *code = self->source.code;
    for (; self->indexed < code->count; self->indexed++)
        *lp_map_at(&self->ids, lp_code_at(code, self->indexed)->pc) = self->indexed;
    const uint64_t *id = lp_map_find(&self->ids, pc);
    if (!id) return (lp_function_at){0};
    const lp_place *place = lp_code_place(code, (uint32_t)*id);
    return (lp_function_at){lp_place_function(place), place->module, place->function_pc};
}

static void arrive(inferring_source *self, const lp_instruction *instruction)
{
    lp_open_calls *thread = &self->thread;
    if (self->has_branch)
        lp_open_calls_follow(&self->follower, thread, self->branch, self->addresses, self->target);
    self->has_branch = false;
    if (!thread->next_pc || thread->next_pc == instruction->pc ||
        instruction->flags & LP_INSTRUCTION_CONTINUATION)
        return;
    /* A recording of one function's calls turns each last return into a jump, and then leaps. */
    const lp_instruction *last = lp_code_at(self->source.code, thread->last);
    const bool has_left = last->branch == LP_BRANCH_JUMP && !last->direct_target;
    const bool is_entry = function_at(self, instruction->pc).entry == instruction->pc;
    lp_open_calls_divert(&self->follower, thread, instruction->pc, is_entry && !has_left);
}

static void leave(inferring_source *self, const lp_instruction *instruction, lp_cursor at)
{
    const lp_batch *batch = &self->batch;
    if (!instruction->branch) {
        lp_open_calls_follow(&self->follower, &self->thread, batch->instructions[at.flow], NULL,
                             instruction->length ? instruction->pc + instruction->length : 0);
        return;
    }
    self->has_branch = true;
    self->branch = batch->instructions[at.flow];
    self->target = batch->targets[at.branch];
    for (unsigned i = 0; i < instruction->access_count; i++)
        self->addresses[i] = batch->addresses[at.access + i];
}

static void take_facts(inferring_source *self)
{
    lp_facts_update(&self->source.facts, &self->plain->facts);
    self->source.facts.holds |= LP_COLUMN_STACKS;
}

static lp_status next_batch(lp_source *source, const lp_batch **out, lp_error *err)
{
    inferring_source *self = (inferring_source *)source;
    lp_status status = lp_source_next(self->plain, out, err);
    if (status != LP_OK) return status;
    take_facts(self);
    if (!*out) return LP_OK;
    lp_batch *batch = &self->batch;
    *batch = **out;
    LP_RESERVE(self->stacks, batch->count);
    batch->stacks = self->stacks.items;
    batch->columns |= LP_COLUMN_STACKS;
    uint32_t stack = LP_UNKNOWN_CALLERS;
    for (lp_cursor at = {0}; at.flow < batch->count;) {
        const lp_instruction *instruction = lp_code_at(source->code, batch->instructions[at.flow]);
        if (!(batch->flags[at.flow] & LP_FLOW_WRONG_PATH)) {
            /* A branch that only warms a predictor belongs to no function. */
            const bool was_run = !lp_is_pseudo_instruction(instruction);
            if (was_run) arrive(self, instruction);
            if (!batch->warmup) stack = lp_open_calls_stack(&self->follower, &self->thread);
            if (was_run) leave(self, instruction, at);
        }
        batch->stacks[at.flow] = stack;
        lp_cursor_step(&at, instruction);
    }
    *out = batch;
    return LP_OK;
}

static void close_source(lp_source *source)
{
    inferring_source *self = (inferring_source *)source;
    lp_source_close(self->plain);
    lp_call_follower_free(&self->follower);
    lp_map_free(&self->ids);
    free(self->thread.calls.items);
    free(self->stacks.items);
    free(self);
}

bool lp_can_infer_stacks(const lp_source_facts *facts)
{
    const unsigned needed = LP_HOLDS_PCS | LP_HOLDS_BRANCHES;
    return (facts->holds & (needed | LP_COLUMN_STACKS)) == needed;
}

lp_source *lp_infer_stacks(lp_source *plain)
{
    inferring_source *self = LP_NEW(inferring_source);
    self->source = (lp_source){.next = next_batch, .close = close_source, .code = plain->code};
    self->plain = plain;
    self->follower = (lp_call_follower){
        .numbers.code = plain->code, .function_at = function_at, .context = self};
    take_facts(self);
    return &self->source;
}
