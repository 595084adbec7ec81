#include "costs/cache.h"
#include "costs/draw.h"
#include "costs/modules/builtin.h"
#include "costs/modules/lru.h"
#include "costs/plugin_host.h"
#include "costs/tag_array.h"

enum line_flags {
    DIRTY = 1 << 0,
    PREFETCHED = 1 << 1, /* By this cache, and not used yet. */
    GHOST = 1 << 2,      /* It only takes up room, for a wrong path's line. */
    UNSEEN = 1 << 3,     /* A wrong path brought it, so the prefetcher has yet to see its miss. */
    UNUSED = 1 << 4      /* Of a ghost: its way has never held a real line. */
};

typedef struct {
    uint32_t filled_at; /* The flow that brought it in. */
    uint8_t flags;
} line_state;

typedef struct {
    uint16_t ghosts;
    uint16_t last_victim; /* In its ring of those that it evicted while it had any. */
} set_state;

/* About as far as accesses can pass each other in a large window. */
enum { YOUNG_FLOWS = 1024 };

typedef enum { MISS, HIT, RECENT_HIT } lookup;

struct lp_cache {
    lp_level level;
    lp_cache_id id;
    bool absent, stops_at_pages, adjacent_line;
    lp_paging paging;
    const lp_timing *timing; /* May be NULL. */
    lp_cache_model model;
    double hit_rate;
    uint64_t draw_key;
    lp_module_instance prefetcher, replacement;
    lp_plugin_host host;
    line_state *lines; /* By slot. */
    set_state *sets;
    uint32_t *victims;       /* By set, a ring of as many tags as it has ways. */
    lp_evictions *evictions; /* NULL unless they are wanted. */
    uint64_t accesses, misses, cold_misses, prefetches, useful_prefetches, useful_wrong_path_lines;
    lp_tag_array tags;
    lp_cache_config config;
};

static lp_status start_modules(lp_cache *cache, const lp_cache_config *config, lp_error *err)
{
    lp_plugin_setup setup = {.size_bytes = config->size_bytes,
                             .seed = config->seed,
                             .level = config->level + 1,
                             .sets = cache->tags.sets,
                             .ways = cache->tags.ways,
                             .degree = config->prefetch_degree,
                             .distance = config->prefetch_distance,
                             .max_stride = config->prefetch_max_stride,
                             .crosses_pages = !config->stops_at_pages,
                             .holds_code = config->id == LP_L1I,
                             .mshrs = config->mshrs,
                             .prefetch_queue = config->prefetch_queue};
    lp_plugin_host_offer(&cache->host, &setup);
    lp_module_instance *replacement = &cache->replacement, *prefetcher = &cache->prefetcher;
    lp_status status =
        lp_module_start(&config->replacement, LP_ROLE_REPLACEMENT, setup, replacement, err);
    if (status == LP_OK && config->prefetcher.module.name[0])
        status = lp_module_start(&config->prefetcher, LP_ROLE_PREFETCHER, setup, prefetcher, err);
    if (status == LP_OK)
        status = lp_module_check_options(&config->replacement, replacement, prefetcher, err);
    if (status == LP_OK)
        status = lp_module_check_options(&config->prefetcher, prefetcher, replacement, err);
    lp_plugin_host_serve(&cache->host, prefetcher, replacement);
    return status;
}

/* Fills a zeroed cache, which must then stay in its place, since its plug-ins point into it. */
static lp_status start(lp_cache *cache, const lp_cache_config *config, lp_error *err)
{
    cache->config = *config;
    cache->level = config->level;
    cache->id = config->id;
    cache->stops_at_pages = config->stops_at_pages;
    cache->adjacent_line = config->adjacent_line;
    cache->paging = config->paging;
    cache->absent = config->size_bytes == 0;
    cache->model = config->model;
    cache->hit_rate = config->hit_rate;
    cache->draw_key = lp_draw_key(config->seed, LP_DRAW_CACHES + config->level);
    if (!cache->absent && cache->model == LP_MODEL_TAGS) {
        uint32_t lines = (uint32_t)((config->size_bytes + LP_LINE_BYTES - 1) / LP_LINE_BYTES);
        uint32_t ways = LP_MIN(config->ways, lines), sets = (lines + ways - 1) / ways;
        lp_tag_array_init(&cache->tags, sets, ways);
        cache->lines = LP_NEW_ARRAY(line_state, (size_t)sets * ways);
        cache->victims = LP_NEW_ARRAY(uint32_t, (size_t)sets * ways);
        cache->sets = LP_NEW_ARRAY(set_state, sets);
        return start_modules(cache, config, err);
    }
    return LP_OK;
}

static void stop(lp_cache *cache)
{
    lp_module_stop(&cache->prefetcher);
    lp_module_stop(&cache->replacement);
    lp_plugin_host_free(&cache->host);
    free(cache->tags.tags);
    free(cache->lines);
    free(cache->sets);
    free(cache->victims);
}

lp_status lp_cache_new(const lp_cache_config *config, lp_cache **out, lp_error *err)
{
    lp_cache *cache = LP_NEW(lp_cache);
    lp_status status = start(cache, config, err);
    if (status == LP_OK)
        *out = cache;
    else
        lp_cache_free(cache);
    return status;
}

void lp_cache_free(lp_cache *cache)
{
    if (cache) stop(cache);
    free(cache);
}

lp_status lp_cache_empty(lp_cache *cache, lp_error *err)
{
    const lp_cache_config config = cache->config;
    stop(cache);
    *cache = (lp_cache){.timing = cache->timing, .evictions = cache->evictions};
    lp_status status = start(cache, &config, err);
    cache->absent |= status != LP_OK; /* Accesses that are in flight may still come. */
    return status;
}

/* Tags hold virtual lines, which are as distinct as physical ones. */
static inline uint32_t set_of(const lp_cache *cache, uint64_t line)
{
    return lp_tag_set(&cache->tags, lp_physical_line(&cache->paging, line));
}

static bool is_demand(lp_request_kind kind)
{
    return kind <= LP_REQUEST_WRITE;
}

static bool trains_prefetcher(lp_request_kind kind)
{
    return kind <= LP_REQUEST_PREFETCH;
}

static uint8_t dirtiness(lp_request_kind kind)
{
    return kind == LP_REQUEST_WRITE || kind == LP_REQUEST_WRITE_BACK ? DIRTY : 0;
}

static lp_plugin_access describe(const lp_request *request, lp_request_kind kind)
{
    static const uint8_t kinds[][2] = {
        /* By a data access, by a fetch. */
        [LP_REQUEST_READ] = {LP_PLUGIN_LOAD, LP_PLUGIN_FETCH},
        [LP_REQUEST_WRITE] = {LP_PLUGIN_STORE, LP_PLUGIN_STORE},
        [LP_REQUEST_PREFETCH] = {LP_PLUGIN_PREFETCH, LP_PLUGIN_PREFETCH},
        [LP_REQUEST_WRITE_BACK] = {LP_PLUGIN_WRITE_BACK, LP_PLUGIN_WRITE_BACK},
        [LP_REQUEST_FILL] = {LP_PLUGIN_WRONG_PATH, LP_PLUGIN_WRONG_PATH},
        [LP_REQUEST_DISPLACE] = {LP_PLUGIN_WRONG_PATH, LP_PLUGIN_WRONG_PATH},
        [LP_REQUEST_PROBE] = {LP_PLUGIN_WRONG_PATH, LP_PLUGIN_WRONG_PATH}};
    return (lp_plugin_access){.address = request->address,
                              .pc = request->has_metadata ? 0 : request->pc,
                              .kind = kinds[kind][request->is_fetch],
                              .for_store = request->for_store || kind == LP_REQUEST_WRITE,
                              .for_page_walk = request->walks,
                              .metadata = request->has_metadata ? (uint32_t)request->pc : 0,
                              .instruction = request->flow};
}

/* Asks the next level for something that `cause` needs or has set off. */
static lp_request *send_down(const lp_cache *cache, const lp_request *cause, lp_request_kind kind,
                             uint64_t address, lp_requests *below)
{
    LP_PUSH(*below, *cause);
    lp_request *request = &below->items[below->count - 1];
    request->for_store |= cause->kind == LP_REQUEST_WRITE;
    request->kind = (uint8_t)kind;
    request->walks &= address == cause->address && kind != LP_REQUEST_WRITE_BACK;
    request->address = address;
    request->level = (uint8_t)(cache->level + 1);
    return request;
}

static void touch(const lp_cache *cache, uint32_t set, uint32_t way, const lp_plugin_access *access)
{
    cache->replacement.plugin->replacement->touch(cache->replacement.self, set, way, access);
}

/* Ways fill in order and never empty again, so a set is full once its last way is. LP_NO_WAY is a
 * bypass. */
static uint32_t choose_victim(const lp_cache *cache, uint32_t set, const lp_plugin_access *access)
{
    const uint64_t *tags = &cache->tags.tags[lp_tag_slot(&cache->tags, set, 0)];
    uint32_t ways = cache->tags.ways, way = 0;
    if (tags[ways - 1]) {
        way = cache->replacement.plugin->replacement->victim(cache->replacement.self, set, access);
        if (way < ways) return way;
        return way == LP_PLUGIN_BYPASS && lp_module_has_version(&cache->replacement, 2)
                   ? LP_NO_WAY
                   : way % ways;
    }
    while (tags[way]) way++;
    return way;
}

/* Whether the line that is about to take this way might not have had to, or might have left its
 * victim alone, in another order or after other wrong paths. Its request is the latest to be sent
 * down. */
static bool is_close_call(lp_cache *cache, const lp_request *cause, uint32_t set, uint32_t way,
                          uint64_t line)
{
    const line_state *ways = &cache->lines[lp_tag_slot(&cache->tags, set, 0)];
    uint64_t victim = cache->tags.tags[lp_tag_slot(&cache->tags, set, way)];
    set_state *history = &cache->sets[set];
    uint32_t *victims = &cache->victims[lp_tag_slot(&cache->tags, set, 0)],
             count = cache->tags.ways;
    /* Without its ghosts, the set would still hold as many of its latest victims. */
    bool was_displaced = false;
    for (uint32_t back = 0, at = history->last_victim; back < history->ghosts;
         back++, at = (at ? at : count) - 1)
        was_displaced |= victims[at] == (uint32_t)line + 1;
    if (!victim || ways[way].flags & GHOST) return was_displaced;
    if (history->ghosts) {
        history->last_victim = history->last_victim + 1U == count ? 0 : history->last_victim + 1;
        victims[history->last_victim] = (uint32_t)victim;
    }
    return was_displaced || cause->flow - ways[way].filled_at < YOUNG_FLOWS;
}

static void announce_fill(lp_cache *cache, const lp_plugin_access *access, uint32_t set,
                          uint32_t way, uint64_t evicted)
{
    const lp_plugin *prefetcher = cache->prefetcher.plugin;
    if (!cache->host.needs_time && !(prefetcher && prefetcher->prefetcher->fill)) return;
    lp_plugin_access filled = *access;
    filled.set = set;
    filled.way = way;
    lp_plugin_host_fill(&cache->host, &filled, evicted);
}

/* Brings in the access's line. `way` is that of its ghost, or LP_NO_WAY. Returns whether the way
 * had never been used. */
static bool fill(lp_cache *cache, const lp_request *cause, const lp_plugin_access *access,
                 uint32_t way, uint8_t flags, lp_requests *below)
{
    uint64_t line = access->address / LP_LINE_BYTES;
    uint32_t set = set_of(cache, line);
    if (way == LP_NO_WAY) way = choose_victim(cache, set, access);
    if (way == LP_NO_WAY) {
        if (flags & DIRTY)
            send_down(cache, cause, LP_REQUEST_WRITE_BACK, line * LP_LINE_BYTES, below);
        announce_fill(cache, access, set, cache->tags.ways, 0);
        return false;
    }
    size_t slot = lp_tag_slot(&cache->tags, set, way);
    uint64_t old_tag = cache->tags.tags[slot];
    line_state *state = &cache->lines[slot];
    uint64_t evicted = old_tag && !(state->flags & GHOST) ? (old_tag - 1) * LP_LINE_BYTES : 0;
    cache->sets[set].ghosts += !!(flags & GHOST) - !!(state->flags & GHOST);
    if (is_close_call(cache, cause, set, way, line) && below->count)
        below->items[below->count - 1].thrash_level = cache->level + 1;
    if (state->flags & DIRTY) send_down(cache, cause, LP_REQUEST_WRITE_BACK, evicted, below);
    if (cache->evictions && evicted)
        LP_PUSH(*cache->evictions, (lp_eviction){evicted / LP_LINE_BYTES, line, cache->level});

    bool unused = !old_tag || state->flags & UNUSED;
    lp_tag_store(&cache->tags, set, way, line);
    *state = (line_state){cause->flow, flags | (flags & GHOST && unused ? UNUSED : 0)};
    touch(cache, set, way, access);
    announce_fill(cache, access, set, way, evicted);
    return unused;
}

static line_state *real_line(const lp_cache *cache, uint32_t set, uint32_t way)
{
    if (way == LP_NO_WAY) return NULL;
    line_state *state = &cache->lines[lp_tag_slot(&cache->tags, set, way)];
    return state->flags & GHOST ? NULL : state;
}

static const lp_timing *timing_of(const lp_cache *cache)
{
    return cache->timing && cache->timing->admits ? cache->timing : NULL;
}

static void bring_early(lp_cache *cache, const lp_request *cause, uint64_t address,
                        lp_requests *below)
{
    uint64_t line = address / LP_LINE_BYTES;
    uint32_t set = set_of(cache, line);
    uint32_t way = lp_tag_find(&cache->tags, set, line);
    if (real_line(cache, set, way)) return;
    const lp_timing *timing = timing_of(cache);
    if (timing && !timing->admits(timing->context, cache->id)) return;
    cache->prefetches++;
    lp_request *sent = send_down(cache, cause, LP_REQUEST_PREFETCH, address, below);
    sent->into = (uint8_t)cache->level;
    lp_plugin_access access = describe(sent, LP_REQUEST_PREFETCH);
    if (cache->host.needs_time) lp_plugin_host_describe(&cache->host, &access);
    fill(cache, cause, &access, way, PREFETCHED, below);
}

static void prefetch(lp_cache *cache, const lp_request *cause, uint64_t address, lp_requests *below)
{
    if (!cache->stops_at_pages || !((address ^ cause->address) >> LP_SMALL_PAGE_BITS))
        bring_early(cache, cause, address, below);
}

/* A fill may add to the list, which is bounded. */
static void send_requests(lp_cache *cache, const lp_request *access, lp_requests *below)
{
    for (size_t i = 0; i < cache->host.requests.count; i++) {
        const lp_plugin_request asked = cache->host.requests.items[i];
        lp_request cause = *access;
        cause.walks = false;
        if (asked.metadata || cause.has_metadata) cause.pc = asked.metadata;
        cause.has_metadata = asked.metadata != 0;
        if (asked.levels_down == 0 || cache->level == LP_LEVEL_LLC) {
            bring_early(cache, &cause, asked.address, below);
        } else if (!lp_cache_holds(cache, asked.address)) {
            send_down(cache, &cause, LP_REQUEST_PREFETCH, asked.address, below)->into =
                (uint8_t)(cache->level + LP_MIN(asked.levels_down, LP_LEVEL_LLC - cache->level));
        }
    }
    cache->host.requests.count = 0;
}

static inline void run_prefetcher(lp_cache *cache, const lp_request *cause,
                                  const lp_plugin_access *access, lp_requests *below)
{
    uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES];
    cache->host.address_in_hand = access->address;
    size_t count =
        cache->prefetcher.plugin->prefetcher->observe(cache->prefetcher.self, access, addresses);
    for (size_t i = 0; i < count && i < LP_PLUGIN_MAX_PREFETCHES; i++)
        prefetch(cache, cause, addresses[i], below);
    if (cache->host.requests.count) send_requests(cache, cause, below);
}

/* The replay has no clock to move, and so each access that arrives moves it. */
static void add_time(lp_cache *cache, const lp_request *request, lp_plugin_access *access)
{
    if (!cache->timing) lp_plugin_host_advance(&cache->host, cache->id, NULL, request->flow);
    lp_plugin_host_describe(&cache->host, access);
}

/* A prefetch that a cache above wants in this one, or lower down. */
static void take_prefetch(lp_cache *cache, const lp_request *request, lp_requests *below)
{
    bool is_held = lp_cache_holds(cache, request->address);
    lp_plugin_access access = describe(request, LP_REQUEST_PREFETCH);
    access.hit = is_held;
    if (cache->host.needs_time) add_time(cache, request, &access);
    if (cache->lines && request->into == cache->level)
        bring_early(cache, request, request->address, below);
    else if (!is_held && cache->level < LP_LEVEL_LLC)
        send_down(cache, request, LP_REQUEST_PREFETCH, request->address, below)->into =
            LP_LEVEL_LLC;
    if (cache->prefetcher.plugin) run_prefetcher(cache, request, &access, below);
}

/* The store's data stays in the level that allocates the line, so only a read goes on. */
static void send_miss(lp_cache *cache, const lp_request *request, lp_request_kind kind,
                      lp_requests *below)
{
    cache->misses += is_demand(kind);
    if (kind == LP_REQUEST_WRITE_BACK) return;
    send_down(cache, request, kind == LP_REQUEST_WRITE ? LP_REQUEST_READ : kind, request->address,
              below);
}

/* A request that a lower level serves stays in the list, so that its level can be read off. */
static void keep_served(const lp_cache *cache, const lp_request *request, bool used_prefetch,
                        lp_requests *below)
{
    if (cache->level == LP_LEVEL_L1 || request->kind == LP_REQUEST_WRITE_BACK) return;
    LP_PUSH(*below, *request);
    below->items[below->count - 1].used_prefetch = used_prefetch;
}

static lookup serve_without_tags(lp_cache *cache, const lp_request *request, lp_request_kind kind,
                                 lp_requests *below)
{
    if (cache->absent) {
        send_down(cache, request, kind, request->address, below);
        return MISS;
    }
    cache->accesses += is_demand(kind);
    uint64_t event = lp_spread(request->address / LP_LINE_BYTES) + request->flow;
    if (cache->model == LP_MODEL_RECORDED || lp_draw(cache->draw_key, event, cache->hit_rate)) {
        keep_served(cache, request, false, below);
        return HIT;
    }
    send_miss(cache, request, kind, below);
    return MISS;
}

static void serve_miss(lp_cache *cache, const lp_request *request, lp_request_kind kind,
                       const lp_plugin_access *access, uint32_t ghost_way, lp_requests *below)
{
    send_miss(cache, request, kind, below);
    if (kind == LP_REQUEST_PROBE) return;
    uint8_t flags = kind == LP_REQUEST_DISPLACE ? GHOST : dirtiness(kind);
    if (kind == LP_REQUEST_FILL) flags = UNSEEN;
    bool cold = fill(cache, request, access, ghost_way, flags, below);
    cache->cold_misses += cold && is_demand(kind);
}

__attribute__((always_inline)) static inline lookup
serve(lp_cache *cache, const lp_request *request, lp_request_kind kind, lp_requests *below)
{
    if (!cache->lines) return serve_without_tags(cache, request, kind, below);
    uint64_t line = request->address / LP_LINE_BYTES;
    uint32_t set = set_of(cache, line);
    uint32_t way = lp_tag_find(&cache->tags, set, line);
    line_state *state = real_line(cache, set, way);
    lp_plugin_access access = describe(request, kind);
    lookup found = MISS;
    cache->accesses += is_demand(kind);
    if (state) {
        found = request->flow - state->filled_at < LP_RECENT_FLOWS ? RECENT_HIT : HIT;
        access.hit = true;
        if (state->flags & PREFETCHED && trains_prefetcher(kind)) {
            access.used_prefetch = true;
            state->flags &= (uint8_t)~PREFETCHED;
            cache->useful_prefetches++;
        }
        state->flags |= dirtiness(kind);
        if (cache->host.needs_time) add_time(cache, request, &access);
        if (kind <= LP_REQUEST_FILL) touch(cache, set, way, &access);
        keep_served(cache, request, access.used_prefetch, below);
        if (state->flags & UNSEEN && trains_prefetcher(kind)) {
            access.hit = false;
            cache->useful_wrong_path_lines++;
            state->flags &= (uint8_t)~UNSEEN;
        }
    } else {
        if (cache->host.needs_time) add_time(cache, request, &access);
        serve_miss(cache, request, kind, &access, way, below);
    }
    if (cache->adjacent_line && !access.hit && is_demand(kind))
        prefetch(cache, request, request->address ^ LP_LINE_BYTES, below);
    if (cache->prefetcher.plugin && trains_prefetcher(kind))
        run_prefetcher(cache, request, &access, below);
    return found;
}

static inline lp_request_kind kind_in_lane(const lp_request *request,
                                           const uint8_t *wrong_path_kinds)
{
    if (request->kind < LP_REQUEST_DISPLACE) return request->kind;
    lp_request_kind of_path = wrong_path_kinds[request->batch_flow];
    return of_path == LP_REQUEST_NONE || request->is_fetch ? of_path : request->kind;
}

void lp_cache_serve_core(lp_cache *cache, const lp_request *requests, size_t count,
                         const uint8_t *wrong_path_kinds, uint8_t *costs, lp_requests *below)
{
    for (const lp_request *request = requests; request < requests + count; request++) {
        lp_request_kind kind = kind_in_lane(request, wrong_path_kinds);
        if (kind == LP_REQUEST_NONE) continue;
        costs[request->cause] =
            serve(cache, request, kind, below) == RECENT_HIT ? LP_COST_RECENT : 0;
    }
}

/* Serves requests until one is anything but a plain hit, and returns that one. This is where a
 * sweep of caches spends its time, so all that it changes stays in registers or changes without a
 * branch. For a cache with LRU replacement and no prefetcher of its own. */
static const lp_request *serve_plain_hits(lp_cache *cache, const lp_request *request,
                                          const lp_request *end, const uint8_t *wrong_path_kinds,
                                          uint8_t *costs)
{
    lp_lru_state *lru = cache->replacement.self;
    const uint64_t *tags = cache->tags.tags, set_mask = cache->tags.sets - 1,
                   ways = cache->tags.ways;
    line_state *lines = cache->lines;
    uint64_t clock = lru->clock, accesses = 0;
    for (; request < end; request++) {
        lp_request_kind kind = kind_in_lane(request, wrong_path_kinds);
        if (kind == LP_REQUEST_NONE) continue;
        uint64_t line = request->address / LP_LINE_BYTES;
        uint64_t set = cache->tags.sets_are_power_of_two ? line & set_mask : line % (set_mask + 1);
        size_t slot = set * ways + *lp_tag_hint(&cache->tags, line);
        line_state state = lines[slot];
        if (tags[slot] != line + 1 || state.flags & ~DIRTY) break;
        lines[slot].flags = state.flags | (kind == LP_REQUEST_WRITE) * DIRTY;
        if (is_demand(kind)) {
            lru->last_used[slot] = ++clock;
            accesses++;
        }
        costs[request->cause] =
            (request->flow - state.filled_at < LP_RECENT_FLOWS) * LP_COST_RECENT;
    }
    lru->clock = clock;
    cache->accesses += accesses;
    return request;
}

static void serve_range(lp_cache *cache, const lp_request *request, const lp_request *end,
                        const uint8_t *wrong_path_kinds, uint8_t *costs, lp_requests *below)
{
    if (cache->replacement.plugin != &lp_lru || cache->prefetcher.plugin)
        lp_cache_serve_core(cache, request, (size_t)(end - request), wrong_path_kinds, costs,
                            below);
    else
        while ((request = serve_plain_hits(cache, request, end, wrong_path_kinds, costs)) < end)
            lp_cache_serve_core(cache, request++, 1, wrong_path_kinds, costs, below);
}

void lp_cache_serve_list(lp_cache *cache, const lp_requests *requests,
                         const lp_proposals *proposals, const uint8_t *wrong_path_kinds,
                         uint8_t *costs, lp_requests *below)
{
    const lp_request *next = requests->items;
    for (size_t i = 0; i < proposals->count; i++) {
        const lp_request *cause = &requests->items[proposals->items[i].request];
        serve_range(cache, next, cause + 1, wrong_path_kinds, costs, below);
        prefetch(cache, cause, proposals->items[i].address, below);
        next = cause + 1;
    }
    serve_range(cache, next, requests->items + requests->count, wrong_path_kinds, costs, below);
}

void lp_cache_propose(lp_cache *cache, const lp_requests *requests, lp_proposals *out)
{
    const lp_plugin_prefetcher *prefetcher = cache->prefetcher.plugin->prefetcher;
    uint64_t addresses[LP_PLUGIN_MAX_PREFETCHES];
    out->count = 0;
    for (size_t i = 0; i < requests->count; i++) {
        const lp_request *request = &requests->items[i];
        if (!trains_prefetcher(request->kind)) continue;
        lp_plugin_access access = describe(request, request->kind);
        size_t count = prefetcher->observe(cache->prefetcher.self, &access, addresses);
        for (size_t asked = 0; asked < count; asked++)
            LP_PUSH(*out, (lp_proposal){addresses[asked], i});
    }
}

/* A large cache's tables do not fit the host's own caches. */
static void fetch_set_ahead(const lp_cache *cache, const lp_request *request)
{
    if (!cache->lines || request->level != cache->level) return;
    size_t first = lp_tag_slot(&cache->tags, set_of(cache, request->address / LP_LINE_BYTES), 0);
    __builtin_prefetch(&cache->tags.tags[first]);
    __builtin_prefetch(&cache->tags.tags[first + cache->tags.ways - 1]);
    __builtin_prefetch(&cache->lines[first]);
}

void lp_cache_serve_misses(lp_cache *cache, const lp_requests *above, lp_requests *below)
{
    enum { AHEAD = 8 };
    for (size_t i = 0; i < above->count; i++) {
        const lp_request *request = &above->items[i];
        if (i + AHEAD < above->count) fetch_set_ahead(cache, request + AHEAD);
        if (request->level != cache->level)
            LP_PUSH(*below, *request);
        else if (request->kind == LP_REQUEST_PREFETCH && request->into >= cache->level)
            take_prefetch(cache, request, below);
        else
            serve(cache, request, request->kind, below);
    }
}

void lp_cache_use_timing(lp_cache *cache, const lp_timing *timing)
{
    cache->timing = timing;
}

bool lp_cache_needs_time(const lp_cache *cache)
{
    return cache->host.needs_time;
}

void lp_cache_advance(lp_cache *cache, const lp_request *access, lp_requests *below)
{
    if (!cache->host.needs_time) return;
    lp_plugin_host_advance(&cache->host, cache->id, timing_of(cache), access->flow);
    if (below && is_demand(access->kind)) send_requests(cache, access, below);
}

void lp_cache_branch(lp_cache *cache, const lp_plugin_branch *branch)
{
    if (cache->host.needs_time) lp_plugin_host_branch(&cache->host, branch);
}

void lp_cache_log_evictions(lp_cache *cache, lp_evictions *log)
{
    cache->evictions = log;
}

bool lp_cache_holds(lp_cache *cache, uint64_t address)
{
    if (!cache->lines) return !cache->absent;
    uint64_t line = address / LP_LINE_BYTES;
    uint32_t set = set_of(cache, line);
    return real_line(cache, set, lp_tag_find(&cache->tags, set, line));
}

uint64_t lp_cache_useful_prefetches(const lp_cache *cache)
{
    return cache->useful_prefetches;
}

void lp_cache_counts(const lp_cache *cache, lp_cache_id id, lp_cost_counts *counts)
{
    counts->caches[id].accesses = cache->accesses;
    counts->caches[id].misses = cache->misses;
    counts->caches[id].cold_misses = cache->cold_misses;
    counts->caches[id].prefetches = cache->prefetches;
    counts->caches[id].untimed_accesses = cache->host.untimed_accesses;
    if (id == LP_L1D) counts->useful_wrong_path_lines = cache->useful_wrong_path_lines;
    /* A line prefetched during the warm-up may have been used after it. */
    counts->caches[id].useful_prefetches = LP_MIN(cache->useful_prefetches, cache->prefetches);
}

void lp_cache_reset_counts(lp_cache *cache)
{
    cache->accesses = cache->misses = cache->cold_misses = cache->host.untimed_accesses = 0;
    cache->prefetches = cache->useful_prefetches = cache->useful_wrong_path_lines = 0;
}
