/* graph/kernel/kernel.c: sets up a group's pipeline. This file is compiled once for each
 * instruction set, with LP_WIDTH lanes to a vector, and takes in the rules from the headers
 * beside it so that they inline. */
#include "graph/kernel/forward.h"
#include "graph/kernel/traceback.h"
#if LP_WIDTH == 1
#include "graph/kernel/explain.h"
#endif

/* A vector's unused lanes run a machine that never makes the others take a slow path. */
static lp_weights idle_weights(const lp_weights *model)
{
    lp_weights weights = {
        .issue_width = UINT8_MAX, .block_fetch_bytes = LP_UNLIMITED, .block_writes = LP_UNLIMITED};
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++)
        weights.size[id] = LP_WIDTH_BITS >> id & 1 ? LP_UNLIMITED : model->size[id];
    weights.size[LP_RESOURCE_FETCH_WIDTH] = 1;
    weights.scheduler_sizes[0] = weights.scheduler_sizes[1] = LP_MAX_WINDOW * 0x10001;
    weights.fetch_blocks = weights.decode_width = weights.writeback_width = LP_UNLIMITED;
    for (unsigned row = 0; row < LP_TIMING_ROWS; row++) weights.ports[row] = 1;
    for (unsigned kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) weights.keep[kind] = LP_KEEP_ALL;
    return weights;
}

static void gather_weights(pipeline *self)
{
    const lp_group *group = self->group;
    lp_weights idle = idle_weights(&group->lanes[0].model->weights[true]);
    vec *plain = (vec *)&self->variants[false], *edited = (vec *)&self->variants[true];
    for (unsigned lane = 0; lane < LP_WIDTH; lane++) {
        for (int selected = 0; selected < 2; selected++) {
            uint32_t fields[WEIGHT_COUNT];
            memcpy(fields,
                   lane < group->lane_count ? &group->lanes[lane].model->weights[selected] : &idle,
                   sizeof fields);
            for (unsigned field = 0; field < WEIGHT_COUNT; field++)
                lanes_of(&(selected ? edited : plain)[field])[lane] = fields[field];
        }
    }
    for (unsigned field = 0; field < WEIGHT_COUNT; field++)
        if (any(~equal(plain[field], edited[field]))) self->varying[self->varying_count++] = field;
    self->weights = self->variants[true];
    self->selection = UINT16_MAX;
    self->has_gaps =
        any(greater(self->variants[false].fetch_gap | self->variants[true].fetch_gap, splat(0)));
    for (unsigned kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        self->shrinks |= any(~equal(self->weights.keep[kind], splat(LP_KEEP_ALL)) |
                             greater(self->weights.added[kind], splat(0)));
}

static void set_edge_weights(edge_weights *all, unsigned lane, const lp_weights *own)
{
    lanes_of(&all->has_data)[lane] = own->has[LP_EDGE_DATA];
    lanes_of(&all->added_to_data)[lane] = own->added[LP_EDGE_DATA];
    lanes_of(&all->has_forward)[lane] = own->has[LP_EDGE_STORE_FORWARD];
    lanes_of(&all->added_to_forward)[lane] = own->added[LP_EDGE_STORE_FORWARD];
    lanes_of(&all->forward_latency)[lane] = own->forward_latency;
    lanes_of(&all->forward_fail_penalty)[lane] = own->forward_fail_penalty;
}

static edited_edges *gather_edge_weights(const lp_group *group)
{
    edited_edges *edges = lp_alloc_aligned(1, sizeof *edges);
    for (unsigned lane = 0; lane < group->lane_count; lane++) {
        const lp_model *model = group->lanes[lane].model;
        set_edge_weights(&edges->plain, lane, &model->weights[false]);
        set_edge_weights(&edges->selected, lane, &model->weights[true]);
        set_edge_weights(&edges->sourced, lane, &model->sourced);
    }
    return edges;
}

static uint32_t slow_squash(const lp_model *model)
{
    const lp_weights *plain = &model->weights[false], *edited = &model->weights[true];
    uint32_t refill = LP_MIN(plain->branch_penalty, edited->branch_penalty) +
                      LP_MIN(plain->decode_depth, edited->decode_depth);
    uint32_t slots = 0, most = lp_model_capacity(model, LP_RESOURCE_ROB);
    while (slots <= most &&
           LP_MAX(lp_recovery_cycles(plain, slots), lp_recovery_cycles(edited, slots)) <= refill)
        slots++;
    return slots <= most ? slots : INT32_MAX;
}

static uint32_t power_of_two_from(uint32_t size)
{
    return size > 1 ? 2U << (31 - __builtin_clz(size - 1)) : 1;
}

/* Without its times. */
static ring size_ring(const lp_group *group, lp_resource_id id)
{
    ring freed = {.smallest = UINT32_MAX};
    if (LP_WIDTH_BITS >> id & 1 || id == LP_RESOURCE_SCHEDULER) return freed;
    for (unsigned lane = 0; lane < group->lane_count; lane++) {
        const lp_model *model = group->lanes[lane].model;
        freed.smallest = LP_MIN(
            freed.smallest, LP_MIN(model->weights[false].size[id], model->weights[true].size[id]));
        freed.largest = LP_MAX(freed.largest, lp_model_capacity(model, id));
    }
    /* hasten_stores() also reads the store that has just left. */
    freed.last_index = power_of_two_from(freed.largest + (id == LP_RESOURCE_SQ)) - 1;
    return freed;
}

static pipeline *create(lp_group *group)
{
    ring rings[LP_RESOURCE_COUNT];
    size_t vectors = 0;
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++) {
        rings[id] = size_ring(group, id);
        vectors += rings[id].last_index + 1;
    }
    /* An older store has committed. A wrong path can add as many again. */
    uint32_t reach = LP_MIN(rings[LP_RESOURCE_SQ].largest, rings[LP_RESOURCE_ROB].largest);
    size_t operands = power_of_two_from(2 * reach + 2),
           drains = rings[LP_RESOURCE_SQ].last_index + 1;
    size_t gates = rings[LP_RESOURCE_GATES].last_index + 1,
           history = group->traces ? LP_OVERLAP : 0;
    pipeline *self = lp_alloc_aligned(
        1, sizeof *self + (vectors + gates) * sizeof(vec) + operands * sizeof(store_operands) +
               drains * sizeof(store_drain) + history * sizeof(record));
    vec *next = self->room;
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++) {
        self->rings[id] = rings[id];
        self->rings[id].times = next;
        next += rings[id].last_index + 1;
    }
    self->operands = (store_operands *)next;
    self->drains = (store_drain *)(self->operands + operands);
    self->saved_gates = (vec *)(self->drains + drains);
    self->history = (record *)(self->saved_gates + gates);
    self->last_operands = (uint32_t)operands - 1;
    self->operand_reach = reach;
    self->group = group;
    gather_weights(self);
    if (group->with_edited_edges) self->edges = gather_edge_weights(group);
    for (unsigned lane = 0; lane < LP_WIDTH; lane++)
        lanes_of(&self->slow_squash)[lane] =
            lane < group->lane_count ? slow_squash(group->lanes[lane].model) : INT32_MAX;
    return self;
}

static void destroy(pipeline *self)
{
    free(self->explainer);
    free(self->edges);
    free(self);
}

static void time_tile(pipeline *self, uint32_t *records)
{
    self->records = self->group->traces ? (record *)records : NULL;
    forward(self);
    if (self->group->too_slow || !self->group->traces) return;
#if LP_WIDTH == 1
    if (self->group->sink) explain_tile(self);
#endif
    trace_back(self);
}

const lp_kernel LP_KERNEL = {LP_KERNEL_NAME, LP_WIDTH, create, destroy, time_tile};
