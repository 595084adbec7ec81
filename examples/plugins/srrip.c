/* A replacement plug-in: static re-reference interval prediction (Jaleel et al., ISCA 2010). A new
 * line is expected back late and a line that hits is expected back soon, so a scan does not flush
 * the lines in use.
 *
 *   llc.replacement = plugin:srrip.so
 *   llc.plugin.bits = 2   ; of each line's prediction
 */
#include <longpole/plugin.h>

typedef struct {
    size_t ways;
    uint8_t never;       /* The most distant prediction. */
    uint8_t intervals[]; /* By set, then way. */
} srrip;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    uint64_t bits = 2;
    if (!lp_plugin_number(setup, "bits", 1, 8, &bits, err)) return NULL;
    srrip *self = calloc(1, sizeof *self + (size_t)setup->sets * setup->ways);
    if (!self) return NULL;
    self->ways = setup->ways;
    self->never = (uint8_t)((1U << bits) - 1);
    return self;
}

static void touch(void *context, uint32_t set, uint32_t way, const lp_plugin_access *access)
{
    srrip *self = context;
    self->intervals[set * self->ways + way] = access->hit ? 0 : (uint8_t)(self->never - 1);
}

static uint32_t victim(void *context, uint32_t set, const lp_plugin_access *access)
{
    (void)access;
    srrip *self = context;
    uint8_t *intervals = &self->intervals[set * self->ways];
    for (;;) {
        for (uint32_t way = 0; way < self->ways; way++)
            if (intervals[way] == self->never) return way;
        for (uint32_t way = 0; way < self->ways; way++) intervals[way]++;
    }
}

static const char *const keys[] = {"bits", NULL};
static const lp_plugin_replacement replacement = {touch, victim};

const lp_plugin longpole_plugin = {.version = LP_PLUGIN_VERSION,
                                   .keys = keys,
                                   .create = create,
                                   .destroy = free,
                                   .replacement = &replacement};
