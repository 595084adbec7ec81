#include "base/alloc.h"
#include "costs/feed.h"
#include <string.h>

typedef struct {
    lp_feed feed;
    lp_source *source;
    const lp_batch *batch;
    lp_cursor correct, wrong; /* `correct` waits after its branch while `wrong` is followed. */
    bool forked, ended;
    bool trusts_paths; /* The recorded predictor went wherever the recording did. */
} source_feed;

static bool is_wrong_path(const lp_batch *batch, size_t flow)
{
    return flow < batch->count && batch->flags[flow] & LP_FLOW_WRONG_PATH;
}

static uint32_t stack_of(const source_feed *self, size_t flow)
{
    const lp_batch *batch = self->batch;
    const bool has_one = batch->columns & LP_COLUMN_STACKS && !self->forked && flow < batch->count;
    return has_one ? batch->stacks[flow] : LP_UNKNOWN_CALLERS;
}

/* Takes flows up to a branch, or to the end of their path or their stack in this batch. */
static lp_stretch take_stretch(const source_feed *self, lp_cursor *cursor)
{
    const lp_batch *batch = self->batch;
    lp_cursor begin = *cursor;
    const uint32_t stack = stack_of(self, begin.flow);
    while (cursor->flow < batch->count && cursor->branch == begin.branch &&
           stack_of(self, cursor->flow) == stack &&
           is_wrong_path(batch, cursor->flow) == self->forked)
        lp_cursor_step(cursor, lp_code_at(self->feed.code, batch->instructions[cursor->flow]));

    lp_stretch stretch = {.run = {.count = (uint32_t)(cursor->flow - begin.flow),
                                  .access_count = (uint32_t)(cursor->access - begin.access),
                                  .instructions = batch->instructions + begin.flow,
                                  .stack = stack,
                                  .warmup = batch->warmup}};
    if (!begin.flow) stretch.replaced_instructions = batch->replaced_instructions;
    if (batch->columns & LP_COLUMN_FETCH_CYCLES)
        stretch.fetch_cycles = batch->fetch_cycles + begin.flow;
    if (stretch.run.access_count) {
        stretch.run.addresses = batch->addresses + begin.access;
        if (batch->columns & LP_COLUMN_VALUES) stretch.run.values = batch->values + begin.access;
        if (batch->columns & LP_COLUMN_ACCESS_CYCLES)
            stretch.access_cycles = batch->access_cycles + begin.access;
    }
    if (cursor->branch != begin.branch) {
        stretch.run.next_pc = batch->targets[begin.branch];
        stretch.run.taken = batch->flags[cursor->flow - 1] & LP_FLOW_TAKEN;
        stretch.mispredicted = batch->flags[cursor->flow - 1] & LP_FLOW_MISPREDICTED;
        stretch.details = batch->flags[cursor->flow - 1] & LP_FLOW_DETAILS;
    }
    return stretch;
}

static lp_status step(lp_feed *feed, lp_stretch *stretch, lp_error *err)
{
    source_feed *self = (source_feed *)feed;
    if (self->forked) {
        *stretch = take_stretch(self, &self->wrong);
        return LP_OK;
    }
    while (!self->ended) {
        if (self->batch) {
            lp_cursor_skip(&self->correct, self->batch, feed->code, 0);
            *stretch = take_stretch(self, &self->correct);
            if (stretch->run.count) return LP_OK;
        }
        lp_status status = lp_source_next(self->source, &self->batch, err);
        if (status != LP_OK) return status;
        self->correct = (lp_cursor){0};
        self->ended = !self->batch;
    }
    *stretch = (lp_stretch){0};
    return LP_OK;
}

static bool fork_at(lp_feed *feed, uint64_t pc)
{
    source_feed *self = (source_feed *)feed;
    size_t first = self->correct.flow;
    if (!is_wrong_path(self->batch, first)) return false;
    if (!self->trusts_paths && lp_code_at(feed->code, self->batch->instructions[first])->pc != pc)
        return false;
    self->wrong = self->correct;
    self->forked = true;
    return true;
}

static void undo(lp_feed *feed, uint32_t depth)
{
    (void)depth; /* A recorded wrong path never forks again. */
    ((source_feed *)feed)->forked = false;
}

lp_feed *lp_feed_of_source(lp_source *source, const lp_machine *machine)
{
    source_feed *self = LP_NEW(source_feed);
    self->feed =
        (lp_feed){step, fork_at, NULL, undo, source->code, &source->facts, .executes = false};
    self->source = source;
    self->trusts_paths = strcmp(machine->branch_predictor.name, "recorded") == 0;
    return &self->feed;
}
