/* Stride prefetching by PC. An instruction that has moved by the same stride three times running
 * asks for the line `distance` steps ahead whenever it enters a new line. A step is the stride, or
 * one line when the stride is shorter. */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/modules/builtin.h"

enum { STREAMS = 512, CONFIDENT = 2, MAX_CONFIDENCE = 3, KIND_BITS = 3 };
enum { LINE = LP_PLUGIN_LINE_BYTES };

typedef struct {
    uint64_t key, address;
    int64_t stride;
    int confidence;
} stream;

typedef struct {
    uint32_t degree, distance, max_stride;
    bool sees_only_misses;
    stream streams[STREAMS];
} stride_table;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    stride_table *self = LP_NEW(stride_table);
    self->degree = setup->degree;
    self->distance = setup->distance;
    self->max_stride = setup->max_stride;
    self->sees_only_misses = setup->level > 1;
    return self;
}

/* Returns whether the stream moved as it was expected to. */
static bool follow(stream *entry, uint64_t address)
{
    int64_t stride = (int64_t)(address - entry->address);
    bool expected = stride == entry->stride;
    entry->address = address;
    entry->confidence = lp_saturate(entry->confidence, expected, 0, MAX_CONFIDENCE);
    /* One jump, as at the end of a row, does not unseat a stride that is well established. */
    entry->stride = entry->confidence < CONFIDENT ? stride : entry->stride;
    return expected;
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    stride_table *self = context;
    /* Instruction fetch is one stream, whatever its PC. */
    bool is_fetch = access->kind == LP_PLUGIN_FETCH;
    uint64_t key = (is_fetch ? 0 : access->pc << KIND_BITS) | access->kind;
    /* A run of misses is regular in its lines, though not in the bytes that it first touches. */
    uint64_t address = access->address;
    if (self->sees_only_misses || is_fetch) address -= address % LINE;

    stream *entry = &self->streams[lp_index_of(lp_spread(key), STREAMS)];
    if (entry->key != key) {
        *entry = (stream){.key = key, .address = address};
        return 0;
    }
    bool new_line = address / LINE != entry->address / LINE;
    if (!(follow(entry, address) & new_line & (entry->confidence >= CONFIDENT))) return 0;
    if (self->max_stride &&
        (entry->stride > self->max_stride || entry->stride < -(int64_t)self->max_stride))
        return 0;

    int64_t step = entry->stride > 0 ? LP_MAX(entry->stride, LINE) : LP_MIN(entry->stride, -LINE);
    for (uint64_t i = 0; i < self->degree; i++)
        addresses[i] = address + (self->distance + i) * (uint64_t)step;
    return self->degree;
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin lp_stride = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .prefetcher = &prefetcher};
