/* Access map pattern matching (Ishii, Inaba and Hiraki, 2009), in the light form that ChampSim
 * ships. It keeps a bit for each line of the latest pages. If the lines k and 2k behind an access
 * were used, it asks for the line k ahead: the nearest `degree` of them in each direction, with k
 * up to `distance`. */
#include "costs/lru_table.h"
#include "costs/modules/builtin.h"

enum { PAGES = 128, LINE = LP_PLUGIN_LINE_BYTES, PAGE_LINES = 4096 / LINE };

typedef struct {
    uint64_t used, asked;
} page_map;

typedef struct {
    uint32_t degree, distance;
    bool crosses_pages;
    lp_lru_table pages;
    page_map maps[PAGES];
} ampm;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    ampm *self = LP_NEW(ampm);
    self->degree = setup->degree;
    self->distance = setup->distance;
    self->crosses_pages = setup->crosses_pages;
    lp_lru_table_shape(&self->pages, 1, PAGES);
    return self;
}

static void destroy(void *context)
{
    ampm *self = context;
    lp_lru_table_free(&self->pages);
    free(self);
}

/* NULL if the line's page is not followed. */
static page_map *map_of(ampm *self, uint64_t line)
{
    size_t slot = lp_lru_table_find(&self->pages, line / PAGE_LINES);
    if (slot == LP_NO_SLOT) return NULL;
    lp_lru_table_touch(&self->pages, slot);
    return &self->maps[slot];
}

static page_map *follow_page(ampm *self, uint64_t line)
{
    page_map *map = &self->maps[lp_lru_table_insert(&self->pages, line / PAGE_LINES)];
    *map = (page_map){0};
    return map;
}

static uint64_t bit_of(uint64_t line)
{
    return (uint64_t)1 << line % PAGE_LINES;
}

/* Marks the line as asked for, unless it has been used or asked for already. */
static bool claim(ampm *self, uint64_t line)
{
    page_map *map = map_of(self, line);
    if (!map) map = follow_page(self, line);
    if ((map->used | map->asked) & bit_of(line)) return false;
    map->asked |= bit_of(line);
    return true;
}

static size_t match(ampm *self, uint64_t line, uint64_t direction, uint64_t *addresses)
{
    size_t count = 0;
    const page_map *near = map_of(self, line);
    for (uint64_t k = 1, step = direction; k <= self->distance && count < self->degree;
         k++, step += direction) {
        if (!self->crosses_pages && (line - 2 * step) / PAGE_LINES != line / PAGE_LINES) break;
        if ((line - step) / PAGE_LINES != (line - step + direction) / PAGE_LINES)
            near = map_of(self, line - step);
        if (!near || !(near->used & bit_of(line - step))) continue;
        const page_map *far = map_of(self, line - 2 * step);
        if (!far || !(far->used & bit_of(line - 2 * step))) continue;
        if (!self->crosses_pages && (line + step) / PAGE_LINES != line / PAGE_LINES) break;
        if (claim(self, line + step)) addresses[count++] = (line + step) * LINE;
    }
    return count;
}

static size_t observe(void *context, const lp_plugin_access *access,
                      uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES])
{
    ampm *self = context;
    if (access->kind != LP_PLUGIN_PREFETCH && (access->for_store || access->for_page_walk))
        return 0;
    uint64_t line = access->address / LINE;
    page_map *map = map_of(self, line);
    if (!map) {
        follow_page(self, line); /* The access that starts a page is not marked. */
        return 0;
    }
    map->used |= bit_of(line);
    size_t count = match(self, line, 1, addresses);
    return count + match(self, line, (uint64_t)-1, addresses + count);
}

static const lp_plugin_prefetcher prefetcher = {.observe = observe};

const lp_plugin lp_ampm_lite = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = destroy, .prefetcher = &prefetcher};
