#include "engine/sample/vectors.h"
#include "base/number.h"

/* Without a given interval, neighbours merge whenever there are this many. */
enum { FIRST_INTERVAL = 12500, MOST_CHOSEN_VECTORS = 4096 };
enum { IS_INSTRUCTION = 1, ENDS_BLOCK = 2 };

/* A block is named by the id of its first instruction, plus one. */
typedef struct {
    lp_block_vectors *vectors;
    bool chooses_interval;
    LP_ARRAY(uint8_t) traits;   /* By static instruction. */
    LP_ARRAY(uint32_t) pending; /* By block: its instructions in the open interval. */
    LP_ARRAY(uint32_t) touched; /* The blocks that have any. */
    uint32_t block;             /* 0 between two. */
    uint64_t filled;
} collector;

static void learn_new_instructions(collector *self, const lp_code *code)
{
    for (uint32_t id = (uint32_t)self->traits.count, count = code->count; id < count; id++) {
        const lp_instruction *instruction = lp_code_at(code, id);
        LP_PUSH(self->traits,
                (instruction->flags & LP_INSTRUCTION_CONTINUATION ? 0 : IS_INSTRUCTION) |
                    (instruction->branch ? ENDS_BLOCK : 0));
    }
    LP_RESERVE(self->pending, self->traits.count + 1);
}

static inline void add_pending(collector *self, uint32_t block, uint32_t instructions)
{
    if (!self->pending.items[block] && instructions) LP_PUSH(self->touched, block);
    self->pending.items[block] += instructions;
}

static void close_vector(collector *self)
{
    lp_block_vectors *vectors = self->vectors;
    for (size_t i = 0; i < self->touched.count; i++) {
        uint32_t block = self->touched.items[i];
        LP_PUSH(vectors->counts, (lp_block_count){block, self->pending.items[block]});
        self->pending.items[block] = 0;
    }
    self->touched.count = 0;
    LP_PUSH(vectors->ends, vectors->counts.count);
}

/* In place: a merged vector is never longer than the two that it has just read. */
static void double_interval(collector *self)
{
    lp_block_vectors *vectors = self->vectors;
    size_t count = vectors->ends.count, at = 0;
    vectors->counts.count = vectors->ends.count = 0;
    for (size_t second = 1; second < count; second += 2) {
        for (size_t end = vectors->ends.items[second]; at < end; at++)
            add_pending(self, vectors->counts.items[at].block,
                        vectors->counts.items[at].instructions);
        close_vector(self);
    }
    vectors->interval *= 2;
}

/* Returns the flow at which the batch or the interval ends. */
static size_t count_flows(collector *self, const lp_batch *batch, size_t flow)
{
    uint64_t room = self->vectors->interval - self->filled;
    uint32_t block = self->block, length = 0;
    for (; flow < batch->count && room; flow++) {
        if (batch->flags[flow] & LP_FLOW_WRONG_PATH) continue;
        uint32_t id = batch->instructions[flow];
        uint8_t traits = self->traits.items[id];
        block = block ? block : id + 1;
        length += traits & IS_INSTRUCTION;
        room -= traits & IS_INSTRUCTION;
        if (!(traits & ENDS_BLOCK)) continue;
        add_pending(self, block, length);
        block = length = 0;
    }
    add_pending(self, block, length);
    self->block = block;
    self->filled = self->vectors->interval - room;
    return flow;
}

static lp_status add_batch(collector *self, const lp_batch *batch, lp_error *err)
{
    lp_block_vectors *vectors = self->vectors;
    for (size_t flow = 0; flow < batch->count;) {
        flow = count_flows(self, batch, flow);
        if (self->filled < vectors->interval) break;
        if (vectors->ends.count == LP_MAX_VECTORS)
            return lp_fail(err, LP_BAD_USAGE,
                           "the run has more than %d intervals; use a longer --interval",
                           LP_MAX_VECTORS);
        close_vector(self);
        self->filled = 0;
        if (self->chooses_interval && vectors->ends.count == MOST_CHOSEN_VECTORS &&
            2 * vectors->interval <= LP_MAX_INTERVAL)
            double_interval(self);
    }
    return LP_OK;
}

lp_status lp_vectors_collect(lp_source *source, uint64_t interval, lp_block_vectors *vectors,
                             lp_error *err)
{
    collector self = {.vectors = vectors, .chooses_interval = !interval};
    vectors->interval = interval ? interval : FIRST_INTERVAL;
    const lp_batch *batch;
    lp_status status;
    while ((status = lp_source_next(source, &batch, err)) == LP_OK && batch) {
        learn_new_instructions(&self, source->code);
        if (!batch->warmup && (status = add_batch(&self, batch, err)) != LP_OK) break;
    }
    vectors->instructions = vectors->ends.count * vectors->interval + self.filled;
    free(self.traits.items);
    free(self.pending.items);
    free(self.touched.items);
    if (status != LP_OK || vectors->ends.count) return status;
    return lp_fail(err, LP_BAD_INPUT,
                   "the run has %s instructions, less than one interval of %s; model it whole, or "
                   "use a shorter --interval",
                   lp_grouped_text(vectors->instructions).text,
                   lp_grouped_text(vectors->interval).text);
}

void lp_vectors_free(lp_block_vectors *vectors)
{
    free(vectors->counts.items);
    free(vectors->ends.items);
}
