#include "costs/cache.h"

/* One cache's section of a machine. */
typedef struct {
    const char *name;
    lp_level level;
    uint64_t size;
    uint32_t ways, model, degree, distance, max_stride, mshrs, queue;
    bool crosses_pages;
    double hit_rate;
    const lp_module *prefetcher, *replacement;
} section;

#define SECTION(machine, cache, level) \
    { \
#cache, level, (machine)->cache##_size, (machine)->cache##_ways, (machine)->cache##_model, \
            (machine)->cache##_prefetch_degree, (machine)->cache##_prefetch_distance, \
            (machine)->cache##_prefetch_max_stride, (machine)->cache##_mshrs, \
            (machine)->cache##_prefetch_queue, (machine)->cache##_prefetch_across_pages, \
            (machine)->cache##_hit_rate, &(machine)->cache##_prefetcher, \
            &(machine)->cache##_replacement \
    }

void lp_cache_config_of(const lp_machine *machine, const lp_source_facts *facts, lp_cache_id id,
                        lp_cache_config *out)
{
    const section sections[LP_CACHE_COUNT] = {
        SECTION(machine, l1i, LP_LEVEL_L1), SECTION(machine, l1d, LP_LEVEL_L1),
        SECTION(machine, l2, LP_LEVEL_L2), SECTION(machine, llc, LP_LEVEL_LLC)};
    const section *cache = &sections[id];
    memset(out, 0, sizeof *out);
    out->level = cache->level;
    out->id = id;
    out->size_bytes = cache->size;
    if (cache->size == 0) return;

    out->model = cache->model;
    if (cache->model == LP_MODEL_STATISTICAL) {
        out->hit_rate = cache->hit_rate;
        out->seed = machine->model_seed;
    }
    if (cache->model != LP_MODEL_TAGS) return;

    out->ways = cache->ways;
    out->adjacent_line = id == LP_L2 && machine->l2_adjacent_line;
    if (cache->level != LP_LEVEL_L1 && machine->tlb_placement != LP_PLACE_AS_VIRTUAL)
        out->paging = lp_paging_of(machine, facts);
    lp_module_choose(machine, cache->name, cache->replacement, &out->replacement);
    if (lp_module_is_plugin(cache->replacement) || lp_module_is_plugin(cache->prefetcher))
        out->seed = machine->model_seed;
    if (strcmp(cache->prefetcher->name, "none") == 0) return;
    lp_module_choose(machine, cache->name, cache->prefetcher, &out->prefetcher);
    out->prefetch_degree = cache->degree;
    out->prefetch_distance = cache->distance;
    out->prefetch_max_stride = cache->max_stride;
    out->stops_at_pages = !cache->crosses_pages;
    if (!lp_module_is_plugin(cache->prefetcher)) return;
    out->mshrs = cache->mshrs;
    out->prefetch_queue = cache->queue;
}

bool lp_cache_config_split(lp_cache_config *config, lp_cache_config *prefetcher)
{
    const char *name = config->prefetcher.module.name;
    if (strcmp(name, "stride") != 0 && strcmp(name, "ip_stride") != 0) return false;
    memcpy(prefetcher, config, sizeof *config);
    prefetcher->size_bytes = LP_LINE_BYTES;
    prefetcher->ways = 1;
    prefetcher->seed = 0;
    memset(&prefetcher->replacement, 0, sizeof prefetcher->replacement);
    strcpy(prefetcher->replacement.module.name, "lru");
    memset(&config->prefetcher, 0, sizeof config->prefetcher);
    config->prefetch_degree = config->prefetch_distance = config->prefetch_max_stride = 0;
    return true;
}
