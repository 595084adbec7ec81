/* The stride prefetcher of gem5, after the reference prediction table of Chen and Baer (1995). By
 * default it sees only misses and the first use of each line that it brought. While an
 * instruction's confidence is at the threshold, each of those asks for `degree` steps of its latest
 * stride. */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/modules/builtin.h"
#include "costs/modules/settings.h"

enum { LINE = LP_PLUGIN_LINE_BYTES };
enum { NO_HITS, FIRST_USES, ALL_HITS };

typedef struct {
    uint64_t pc, address;
    int64_t stride;
    int confidence;
    bool is_valid;
} entry;

typedef struct {
    uint32_t degree, distance, entries, ways, bits, start, threshold, hits, loads, stores;
    uint64_t evictions;
    entry *table;
} stride_table;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    stride_table it = {setup->degree, setup->distance, .entries = 64,      .ways = 4,  .bits = 3,
                       .start = 4,    .threshold = 50, .hits = FIRST_USES, .loads = 1, .stores = 1};
    const lp_setting_form forms[] = {lp_one_number("entries", 1, 1 << 20, &it.entries),
                                     lp_one_number("ways", 1, 1024, &it.ways),
                                     lp_one_number("bits", 1, 8, &it.bits),
                                     lp_one_number("start", 0, UINT8_MAX, &it.start),
                                     lp_one_number("threshold", 0, 100, &it.threshold),
                                     lp_one_number("hits", NO_HITS, ALL_HITS, &it.hits),
                                     lp_one_number("loads", 0, 1, &it.loads),
                                     lp_one_number("stores", 0, 1, &it.stores)};
    if (!lp_read_settings(setup, forms, LP_COUNT_OF(forms), err)) return NULL;
    it.ways = LP_MIN(it.ways, it.entries);
    it.start = LP_MIN(it.start, (1U << it.bits) - 1);
    it.table = LP_NEW_ARRAY(entry, it.entries);
    return memcpy(LP_NEW(stride_table), &it, sizeof it);
}

static void destroy(void *context)
{
    stride_table *self = context;
    free(self->table);
    free(self);
}

static bool sees(const stride_table *self, const lp_plugin_access *access)
{
    if (access->kind == LP_PLUGIN_FETCH || access->for_page_walk) return false;
    if (access->hit && self->hits != ALL_HITS)
        return self->hits == FIRST_USES && access->used_prefetch;
    return access->kind == LP_PLUGIN_STORE ? self->stores : self->loads;
}

/* NULL for an instruction that was not there, and now takes an empty way or a random one. */
static entry *find_entry(stride_table *self, uint64_t pc, uint64_t address)
{
    uint32_t sets = self->entries / self->ways;
    entry *set = &self->table[(pc / 2 ^ pc / 2 / sets) % sets * self->ways], *way = set;
    for (; way < set + self->ways && way->is_valid; way++)
        if (way->pc == pc) return way;
    if (way == set + self->ways) way = &set[lp_mix(++self->evictions) % self->ways];
    *way = (entry){.pc = pc, .address = address, .confidence = (int)self->start, .is_valid = true};
    return NULL;
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    stride_table *self = context;
    entry *last = sees(self, access) ? find_entry(self, access->pc, access->address) : NULL;
    if (!last) return 0;
    int64_t stride = (int64_t)(access->address - last->address);
    int max = (1 << self->bits) - 1;
    bool repeats = stride && stride == last->stride;
    last->address = access->address;
    last->confidence = lp_saturate(last->confidence, repeats, 0, max);
    if (100 * last->confidence < (int)self->threshold * max) {
        last->stride = stride;
        return 0;
    }
    int64_t step = stride < 0 ? LP_MIN(stride, -LINE) : LP_MAX(stride, LINE);
    for (uint64_t i = 0; i < self->degree; i++)
        addresses[i] = access->address + (self->distance + i) * (uint64_t)step;
    return self->degree;
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin lp_gem5_stride = {.version = LP_PLUGIN_VERSION,
                                  .keys = (const char *const[]){"entries", "ways", "bits", "start",
                                                                "threshold", "hits", "loads",
                                                                "stores", NULL},
                                  .create = create,
                                  .destroy = destroy,
                                  .prefetcher = &prefetcher};
