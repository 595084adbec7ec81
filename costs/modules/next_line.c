/* Tagged next-line prefetching: a miss, or the first use of a prefetched line, asks for the lines
 * that follow it. */
#include "base/alloc.h"
#include "costs/modules/builtin.h"

typedef struct {
    uint32_t degree;
} next_line;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    next_line *self = LP_NEW(next_line);
    self->degree = setup->degree;
    return self;
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    const next_line *self = context;
    if (access->hit && !access->used_prefetch) return 0;
    for (uint64_t i = 0; i < self->degree; i++)
        addresses[i] = access->address + (i + 1) * LP_PLUGIN_LINE_BYTES;
    return self->degree;
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin lp_next_line = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .prefetcher = &prefetcher};
