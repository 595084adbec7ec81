/* A prefetcher plug-in: it follows runs of neighbouring lines within a page, up or down, whichever
 * instructions touch them.
 *
 *   l2.prefetcher = plugin:stream.so
 *   l2.plugin.pages = 32   ; pages followed at once
 *   l2.plugin.ahead = 4    ; lines kept on order beyond the latest access
 */
#include <longpole/plugin.h>

enum { PAGE_LINES = 4096 / LP_PLUGIN_LINE_BYTES, MAX_PAGES = 1 << 16 };

typedef struct {
    uint64_t last_line;
    int64_t last_step;
} page;

typedef struct {
    uint64_t page_count, ahead;
    page pages[];
} streams;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    uint64_t pages = 32, ahead = 4;
    if (!lp_plugin_number(setup, "pages", 1, MAX_PAGES, &pages, err) ||
        !lp_plugin_number(setup, "ahead", 1, LP_PLUGIN_MAX_PREFETCHES, &ahead, err))
        return NULL;
    streams *self = calloc(1, sizeof *self + pages * sizeof(page));
    if (!self) return NULL;
    self->page_count = pages;
    self->ahead = ahead;
    return self;
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    streams *self = context;
    uint64_t line = access->address / LP_PLUGIN_LINE_BYTES;
    page *entry = &self->pages[line / PAGE_LINES % self->page_count];
    int64_t step = (int64_t)(line - entry->last_line);
    if (step == 0) return 0;
    bool is_run = (step == 1 || step == -1) && step == entry->last_step;
    *entry = (page){line, step};
    if (!is_run) return 0;
    /* The cache drops the lines that it already has. */
    for (uint64_t i = 0; i < self->ahead; i++)
        addresses[i] = (line + (i + 1) * (uint64_t)step) * LP_PLUGIN_LINE_BYTES;
    return self->ahead;
}

static const char *const keys[] = {"pages", "ahead", NULL};
static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin longpole_plugin = {.version = LP_PLUGIN_VERSION,
                                   .keys = keys,
                                   .create = create,
                                   .destroy = free,
                                   .prefetcher = &prefetcher};
