/* graph/kernel/kernel.c: sets up a group's pipeline. This file is compiled once for each
 * instruction set, with LP_WIDTH lanes to a vector, and takes in the rules from the headers
 * beside it so that they inline. */
#include "graph/kernel/forward.h"
#include "graph/kernel/traceback.h"

/* A vector's unused lanes run a machine that never makes the others take a slow path. */
static lp_weights idle_weights(const lp_weights *model)
{
    lp_weights weights = {.fetch_width = 1,
                          .dispatch_width = LP_UNLIMITED,
                          .issue_width = UINT8_MAX,
                          .commit_width = LP_UNLIMITED,
                          .taken_branches = LP_UNLIMITED,
                          .iq = LP_MAX_WINDOW,
                          .block_fetch_bytes = LP_UNLIMITED,
                          .block_writes = LP_UNLIMITED};
    memcpy(weights.window, model->window, sizeof weights.window);
    for (unsigned op = 0; op < LP_OP_CLASS_COUNT; op++) {
        weights.ports[op] = 1;
        weights.port_count[op] = LP_UNLIMITED;
        weights.keep[op] = LP_KEEP_ALL;
    }
    return weights;
}

static void gather_weights(pipeline *self)
{
    const lp_group *group = self->group;
    lp_weights idle = idle_weights(&group->lanes[0].weights[true]);
    vec *plain = (vec *)&self->variants[false], *edited = (vec *)&self->variants[true];
    for (unsigned lane = 0; lane < LP_WIDTH; lane++) {
        for (int selected = 0; selected < 2; selected++) {
            uint32_t fields[WEIGHT_COUNT];
            memcpy(fields, lane < group->lane_count ? &group->lanes[lane].weights[selected] : &idle,
                   sizeof fields);
            for (unsigned field = 0; field < WEIGHT_COUNT; field++)
                lanes_of(&(selected ? edited : plain)[field])[lane] = fields[field];
        }
    }
    for (unsigned field = 0; field < WEIGHT_COUNT; field++)
        if (any(~equal(plain[field], edited[field]))) self->varying[self->varying_count++] = field;
    self->weights = self->variants[true];
    self->selection = UINT16_MAX;
    for (unsigned op = 0; op < LP_OP_CLASS_COUNT; op++)
        self->shrinks |= any(~equal(self->weights.keep[op], splat(LP_KEEP_ALL)));
}

static uint32_t power_of_two_from(uint32_t size)
{
    return size > 1 ? 2U << (31 - __builtin_clz(size - 1)) : 1;
}

static void create_ring(pipeline *self, lp_window window)
{
    ring *freed = &self->rings[window];
    freed->smallest = UINT32_MAX;
    for (unsigned lane = 0; lane < self->group->lane_count; lane++) {
        for (int selected = 0; selected < 2; selected++) {
            uint32_t size = self->group->lanes[lane].weights[selected].window[window];
            freed->smallest = LP_MIN(freed->smallest, size);
            freed->largest = LP_MAX(freed->largest, size);
        }
    }
    /* hasten_stores() also reads the store that has just left. */
    freed->last_index = power_of_two_from(freed->largest + (window == LP_WINDOW_SQ)) - 1;
    freed->times = lp_alloc_aligned(freed->last_index + 1, sizeof(vec));
}

static pipeline *create(lp_group *group)
{
    pipeline *self = lp_alloc_aligned(1, sizeof *self);
    self->group = group;
    gather_weights(self);
    for (unsigned window = 0; window < LP_WINDOW_COUNT; window++) create_ring(self, window);
    /* A slot holds up to two nodes, and a wrong path can write as many again. */
    self->reach = 2 * self->rings[LP_WINDOW_ROB].largest;
    self->last_value = power_of_two_from(2 * self->reach) - 1;
    self->values = lp_alloc_aligned(self->last_value + 2, sizeof(vec));
    self->saved_gates =
        lp_alloc_aligned(self->rings[LP_WINDOW_THROTTLE].last_index + 1, sizeof(vec));
    self->history = lp_alloc_aligned(LP_OVERLAP, sizeof(record));
    return self;
}

static void destroy(pipeline *self)
{
    for (unsigned window = 0; window < LP_WINDOW_COUNT; window++) free(self->rings[window].times);
    free(self->values);
    free(self->saved_gates);
    free(self->history);
    free(self);
}

const lp_kernel LP_KERNEL = {LP_KERNEL_NAME, LP_WIDTH, create, destroy, forward, trace_back};
