/* A prefetcher plug-in that needs a clock: Michaud's best-offset prefetcher (HPCA 2016). It asks
 * for the line one fixed offset beyond each miss. An offset scores when a prefetch by it would have
 * arrived in time, so the offset grows until it hides the latency.
 *
 *   l2.prefetcher = plugin:best_offset.so
 */
#include <longpole/plugin.h>

enum { LINE = LP_PLUGIN_LINE_BYTES, RECENT_LINES = 256, LONGEST_OFFSET = 256 };
enum { WINNING_SCORE = 31, MOST_ROUNDS = 100, BAD_SCORE = 1 };

typedef struct {
    uint64_t recent[RECENT_LINES]; /* Lines whose prefetch, by the offset in use, has come. */
    unsigned offsets[LONGEST_OFFSET], scores[LONGEST_OFFSET], count;
    unsigned next, rounds, best;
    unsigned offset; /* 0 while no offset is worth using. */
} best_offset;

static bool has_only_small_factors(unsigned number)
{
    for (unsigned factor = 2; factor <= 5; factor++)
        while (number % factor == 0) number /= factor;
    return number == 1;
}

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)setup, (void)err;
    best_offset *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    for (unsigned offset = 1; offset <= LONGEST_OFFSET; offset++)
        if (has_only_small_factors(offset)) self->offsets[self->count++] = offset;
    self->offset = 1;
    return self;
}

static uint64_t *place_of(best_offset *self, uint64_t line)
{
    return &self->recent[(line ^ line / RECENT_LINES) % RECENT_LINES];
}

/* Each access tries one offset. */
static void learn(best_offset *self, uint64_t line)
{
    uint64_t base = line - self->offsets[self->next];
    self->scores[self->next] += *place_of(self, base) == base;
    if (self->scores[self->next] > self->scores[self->best]) self->best = self->next;
    if (++self->next < self->count) return;
    self->next = 0;
    if (++self->rounds < MOST_ROUNDS && self->scores[self->best] < WINNING_SCORE) return;
    self->offset = self->scores[self->best] > BAD_SCORE ? self->offsets[self->best] : 0;
    self->rounds = self->best = 0;
    memset(self->scores, 0, sizeof self->scores);
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    best_offset *self = context;
    if (access->hit && !access->used_prefetch) return 0;
    learn(self, access->address / LINE);
    addresses[0] = access->address + (uint64_t)self->offset * LINE;
    return self->offset != 0;
}

static void fill(void *context, const lp_plugin_access *access, uint64_t evicted)
{
    (void)evicted;
    best_offset *self = context;
    uint64_t base = access->address / LINE - self->offset;
    if (access->kind == LP_PLUGIN_PREFETCH || !self->offset) *place_of(self, base) = base;
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe, .fill = fill};

const lp_plugin longpole_plugin = {.version = LP_PLUGIN_VERSION,
                                   .flags = LP_PLUGIN_READS_CLOCK,
                                   .create = create,
                                   .destroy = free,
                                   .prefetcher = &prefetcher};
