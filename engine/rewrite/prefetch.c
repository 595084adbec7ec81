/* The edit `prefetch`: a software prefetch before each selected load, for the address that the same
 * load has so many executions later. It waits for the load's own address registers, so in a chain
 * of pointers it acts as a jump pointer does. */
#include "engine/rewrite/rewriter.h"

/* The latest prefetches of one load of one instruction, which still lack their addresses. */
typedef struct {
    uint32_t id; /* Of its prefetch. */
    uint64_t count;
    lp_held_place *places;
} prefetch_queue;

struct lp_prefetch_queues {
    lp_map numbers; /* From an instruction and its access to 1 + the index in `all`. */
    LP_ARRAY(prefetch_queue) all;
};

lp_prefetch_queues *lp_prefetch_queues_new(void)
{
    return LP_NEW(lp_prefetch_queues);
}

void lp_prefetch_queues_free(lp_prefetch_queues *queues)
{
    if (!queues) return;
    for (size_t i = 0; i < queues->all.count; i++) free(queues->all.items[i].places);
    free(queues->all.items);
    lp_map_free(&queues->numbers);
    free(queues);
}

void lp_prefetch_queues_clear(lp_prefetch_queues *queues)
{
    for (size_t i = 0; i < queues->all.count; i++) queues->all.items[i].count = 0;
}

static uint32_t add_prefetch(lp_rewriter *self, const lp_original_flow *flow, const lp_uop *load)
{
    lp_uop uop = {.op_class = LP_OP_LOAD, .flags = LP_UOP_PREFETCH, .access_bytes = 1};
    for (unsigned i = 0, count = 0; i < LP_MAX_SOURCES; i++)
        if (load->sources[i] < LP_FIRST_TEMPORARY) uop.sources[count++] = load->sources[i];
    /* With the load's own PC, it would spoil the strides that the hardware learns for that. */
    const lp_instruction prefetch = {.pc = flow->instruction->pc ^ 1,
                                     .uops = &uop,
                                     .uop_count = 1,
                                     .text = "prefetch",
                                     .flags = LP_INSTRUCTION_CONTINUATION,
                                     .marks = LP_MARK_REWRITTEN};
    return lp_rewriter_add_instruction(self, &prefetch, flow->id);
}

static prefetch_queue *queue_of(lp_rewriter *self, const lp_original_flow *flow, const lp_uop *load)
{
    lp_prefetch_queues *queues = self->prefetches;
    uint64_t *number = lp_map_at(&queues->numbers, (uint64_t)flow->id * LP_MAX_UOPS +
                                                       (uint64_t)(load - flow->instruction->uops));
    if (!*number) {
        LP_PUSH(queues->all,
                (prefetch_queue){
                    add_prefetch(self, flow, load), 0,
                    LP_NEW_ARRAY(lp_held_place, self->scenario->machine.prefetch_distance)});
        *number = queues->all.count;
    }
    return &queues->all.items[*number - 1];
}

/* A sample's warm-up may hold fewer executions of a load than the distance. The prefetches for the
 * first that are measured then lie before it, and so their lines have long since come. */
static void prefetch_in_warmup(lp_rewriter *self, const prefetch_queue *queue, uint64_t address)
{
    lp_batch *warmup = self->has_warmup ? lp_held_batch(self, self->warmup) : NULL;
    if (!warmup) return;
    lp_rewriter_add_flow(self, warmup, queue->id);
    warmup->addresses[warmup->access_count - 1] = address;
}

void lp_prefetch_ahead(lp_rewriter *self, const lp_original_flow *flow)
{
    const uint32_t distance = self->scenario->machine.prefetch_distance;
    size_t access = flow->at.access;
    for (const lp_uop *uop = flow->instruction->uops;
         uop < flow->instruction->uops + flow->instruction->uop_count; uop++) {
        access += lp_uop_accesses_memory(uop);
        if (uop->op_class != LP_OP_LOAD || uop->flags & LP_UOP_PREFETCH) continue;
        prefetch_queue *queue = queue_of(self, flow, uop);
        lp_held_place *place = &queue->places[queue->count % distance];
        const uint64_t address = flow->batch->addresses[access - 1];
        if (queue->count++ >= distance) {
            lp_batch *earlier = lp_held_batch(self, *place);
            if (earlier) earlier->addresses[place->index] = address;
        } else if (!flow->batch->warmup) {
            prefetch_in_warmup(self, queue, address);
        }
        *place = lp_held_place_of(self, lp_open_batch(self)->access_count);
        lp_rewriter_add_flow(self, lp_open_batch(self), queue->id);
        self->prefetched_loads += !flow->batch->warmup;
    }
}
