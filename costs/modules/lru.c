/* Least-recently-used replacement. */
#include "costs/modules/lru.h"
#include "base/alloc.h"
#include "costs/modules/builtin.h"
#include "costs/tag_array.h"

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    lp_lru_state *self =
        lp_alloc(1, sizeof *self + (size_t)setup->sets * setup->ways * sizeof(uint64_t));
    self->ways = setup->ways;
    return self;
}

static void touch(void *context, uint32_t set, uint32_t way, const lp_plugin_access *access)
{
    (void)access;
    lp_lru_state *self = context;
    self->last_used[set * self->ways + way] = ++self->clock;
}

static uint32_t victim(void *context, uint32_t set, const lp_plugin_access *access)
{
    (void)access;
    const lp_lru_state *self = context;
    return lp_oldest_way(&self->last_used[set * self->ways], (uint32_t)self->ways);
}

static const lp_plugin_replacement policy = {touch, victim};

const lp_plugin lp_lru = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .replacement = &policy};
