/* A streamer, after Intel's optimization manual. It follows up to 32 pages, whatever instructions
 * touch them. Once two accesses have moved the same way within a page, each further one asks for
 * `degree` more lines, until it is `distance` lines ahead. */
#include "base/alloc.h"
#include "costs/modules/builtin.h"

enum { STREAMS = 32, LINE = LP_PLUGIN_LINE_BYTES, PAGE_LINES = 4096 / LINE };

typedef struct {
    uint64_t page, last_used;
    int64_t line, asked; /* The latest access, and the furthest prefetch. */
    int direction;
} stream;

typedef struct {
    uint32_t degree, distance;
    uint64_t clock;
    stream streams[STREAMS];
} streamer;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    streamer *self = LP_NEW(streamer);
    self->degree = setup->degree;
    self->distance = setup->distance;
    return self;
}

/* The page's stream, or else the one used longest ago. */
static stream *find_stream(streamer *self, uint64_t page)
{
    stream *oldest = self->streams;
    for (stream *each = self->streams; each < self->streams + STREAMS; each++) {
        if (each->page == page) return each;
        oldest = each->last_used < oldest->last_used ? each : oldest;
    }
    return oldest;
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    streamer *self = context;
    int64_t line = (int64_t)(access->address / LINE);
    uint64_t page = (uint64_t)line / PAGE_LINES + 1;
    stream *entry = find_stream(self, page);
    if (entry->page != page) *entry = (stream){.page = page, .line = line};
    entry->last_used = ++self->clock;
    if (line == entry->line) return 0;
    int direction = line > entry->line ? 1 : -1;
    bool continues = direction == entry->direction;
    entry->line = line;
    entry->direction = direction;
    if (!continues || (entry->asked - line) * direction < 0) entry->asked = line;
    size_t count = 0;
    while (continues && count < self->degree && (entry->asked - line) * direction < self->distance)
        addresses[count++] = (uint64_t)(entry->asked += direction) * LINE;
    return count;
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin lp_stream_prefetcher = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .prefetcher = &prefetcher};
