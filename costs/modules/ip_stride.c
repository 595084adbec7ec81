/* The stride prefetcher that ChampSim ships. It follows the lines that each load instruction
 * touches. Whenever one moves by the same number of lines twice running, it asks for the next
 * `degree` steps. A second access to one line counts as a step of 0, and so breaks a run. */
#include "costs/lru_table.h"
#include "costs/modules/builtin.h"

enum { SETS = 256, WAYS = 4, LINE = LP_PLUGIN_LINE_BYTES, PAGE_LINES = 4096 / LINE };

typedef struct {
    uint64_t line, stride;
} tracker;

typedef struct {
    uint32_t degree, distance;
    bool crosses_pages;
    lp_lru_table instructions;
    tracker trackers[SETS * WAYS];
} ip_stride;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    ip_stride *self = LP_NEW(ip_stride);
    self->degree = setup->degree;
    self->distance = setup->distance;
    self->crosses_pages = setup->crosses_pages;
    lp_lru_table_shape(&self->instructions, SETS, WAYS);
    return self;
}

static void destroy(void *context)
{
    ip_stride *self = context;
    lp_lru_table_free(&self->instructions);
    free(self);
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    ip_stride *self = context;
    bool is_prefetch = access->kind == LP_PLUGIN_PREFETCH;
    if (!is_prefetch && (access->for_store || access->for_page_walk)) return 0;
    uint64_t key = is_prefetch ? 0 : access->pc >> 2, line = access->address / LINE;
    size_t slot = lp_lru_table_find(&self->instructions, key);
    if (slot == LP_NO_SLOT) {
        self->trackers[lp_lru_table_insert(&self->instructions, key)] = (tracker){line, 0};
        return 0;
    }
    lp_lru_table_touch(&self->instructions, slot);
    tracker *last = &self->trackers[slot];
    /* One that stops at pages sees physical addresses, and no stride leads from frame to frame. */
    bool is_lost = !self->crosses_pages && line / PAGE_LINES != last->line / PAGE_LINES;
    uint64_t stride = is_lost ? 0 : line - last->line;
    size_t count = stride && stride == last->stride ? self->degree : 0;
    *last = (tracker){line, stride};
    for (size_t i = 0; i < count; i++) addresses[i] = (line + (self->distance + i) * stride) * LINE;
    return count;
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin lp_ip_stride = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = destroy, .prefetcher = &prefetcher};
