#include "sim/core/memory.h"

enum { FIRST_SWEEP = 256 };

void lp_memory_system_init(lp_memory_system *memory, const lp_model *model, lp_hierarchy *tags,
                           lp_sim_counters *counters)
{
    *memory = (lp_memory_system){.model = model, .tags = tags, .counters = counters};
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        memory->caches[id] = (lp_cache_timing){
            .mshr_free = LP_NEW_ARRAY(uint64_t, model->caches[id].mshrs + 1),
            .prefetch_free = LP_NEW_ARRAY(uint64_t, model->caches[id].prefetch_queue + 1),
            .level = &model->caches[id],
            .sweep_at = FIRST_SWEEP};
    memory->walker_free = LP_NEW_ARRAY(uint64_t, model->walkers + 1);
    lp_dram_state_init(&memory->dram, &model->dram);
}

void lp_memory_system_free(lp_memory_system *memory)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
        free(memory->caches[id].mshr_free);
        free(memory->caches[id].prefetch_free);
        free(memory->caches[id].way_up.items);
        lp_map_free(&memory->caches[id].arrivals);
    }
    free(memory->walker_free);
    lp_dram_state_free(&memory->dram);
    free(memory->transfers.items);
}

static lp_cache_id cache_at(const lp_demand *demand, lp_level level)
{
    return lp_cache_at(level, demand->access.kind == LP_ACCESS_FETCH);
}

/* 0 unless the line is still on its way at `cycle`. */
static uint64_t pending_arrival(const lp_cache_timing *cache, uint64_t line, uint64_t cycle)
{
    if (cache->last_arrival <= cycle) return 0;
    const uint64_t *arrival = lp_map_find(&cache->arrivals, line);
    return arrival && *arrival > cycle ? *arrival : 0;
}

static void forget_arrived_lines(lp_cache_timing *cache, uint64_t now)
{
    lp_map pending = {0};
    for (size_t i = 0; i < cache->arrivals.capacity; i++) {
        const lp_map_entry *entry = &cache->arrivals.entries[i];
        if (entry->used && entry->value > now) *lp_map_at(&pending, entry->key) = entry->value;
    }
    lp_map_free(&cache->arrivals);
    cache->arrivals = pending;
    cache->sweep_at = 2 * pending.count + FIRST_SWEEP;
}

static void expect_line(lp_cache_timing *cache, const lp_transfer *transfer, uint64_t now)
{
    if (!cache->level->has_tags) return; /* A statistical hit does not come from an earlier miss. */
    if (cache->arrivals.count >= cache->sweep_at) forget_arrived_lines(cache, now);
    *lp_map_at(&cache->arrivals, transfer->line) = transfer->arrival;
    cache->last_arrival = LP_MAX(cache->last_arrival, transfer->arrival);
}

/* The entry that has been free for longest, or will be soonest. */
static uint32_t first_free(const uint64_t *free_from, uint32_t count)
{
    uint32_t entry = 0;
    for (uint32_t i = 1; i < count; i++)
        if (free_from[i] < free_from[entry]) entry = i;
    return entry;
}

static lp_mshr_claim claim_mshr(const lp_memory_system *memory, lp_cache_id id, uint64_t cycle)
{
    const lp_cache_timing *cache = &memory->caches[id];
    uint32_t entry = first_free(cache->mshr_free, cache->level->mshrs);
    return (lp_mshr_claim){id, entry, cycle, LP_MAX(cycle, cache->mshr_free[entry])};
}

/* The latencies of the caches down to `last`. */
static uint32_t lookup_cycles(const lp_memory_system *memory, const lp_demand *demand,
                              lp_level last)
{
    uint32_t cycles = 0;
    for (lp_level level = LP_LEVEL_L1; level <= last && level < LP_LEVEL_DRAM; level++) {
        const lp_cache_level *cache = memory->caches[cache_at(demand, level)].level;
        cycles += lp_demand_latency(demand, cache->kind, cache->latency);
    }
    return cycles;
}

/* Returns the cycle in which it holds an MSHR at every level that it misses. */
static uint64_t claim_mshrs(const lp_memory_system *memory, const lp_demand *demand,
                            lp_transfer *transfer, lp_level into)
{
    uint64_t cycle = transfer->start;
    for (lp_level level = into; level < transfer->from; level++) {
        lp_cache_id id = cache_at(demand, level);
        if (!memory->caches[id].level->mshrs) continue;
        transfer->missed[transfer->missed_count++] = id;
        if (!demand->weights->has[LP_EDGE_MSHR] || transfer->spared_mshrs) continue;
        lp_mshr_claim claim = claim_mshr(memory, id, cycle);
        transfer->claims[transfer->claim_count++] = claim;
        cycle = claim.granted;
    }
    return cycle;
}

/* The line leaves each cache between its source and `into` when the way up is idle. */
static void carry_up(lp_memory_system *memory, const lp_demand *demand, lp_transfer *transfer,
                     lp_level into)
{
    double keep = (double)demand->weights->keep[LP_EDGE_BANDWIDTH] / LP_KEEP_ALL;
    for (lp_level level = LP_MIN(transfer->from, LP_LEVEL_LLC); level > into; level--) {
        lp_cache_timing *cache = &memory->caches[cache_at(demand, level)];
        double cycles = cache->level->line_cycles * keep;
        if (cycles > 0)
            transfer->arrival =
                lp_take_channel(&cache->way_up, cycles, demand->cycle, (double)transfer->arrival);
    }
}

/* Returns when the line arrives. */
static uint64_t bring_line(lp_memory_system *memory, const lp_demand *demand, lp_transfer transfer,
                           lp_level into)
{
    uint64_t cycle = claim_mshrs(memory, demand, &transfer, into);
    cycle += lookup_cycles(memory, demand, transfer.from);
    if (transfer.from == LP_LEVEL_DRAM) {
        lp_dram_serve(memory, demand, cycle, &transfer);
    } else {
        const lp_cache_timing *holder = &memory->caches[cache_at(demand, transfer.from)];
        transfer.arrival = LP_MAX(cycle, pending_arrival(holder, transfer.line, cycle));
        transfer.merged = transfer.arrival > cycle;
        memory->counters->merged_misses += transfer.merged;
    }
    carry_up(memory, demand, &transfer, into);
    for (uint32_t i = 0; i < transfer.claim_count; i++) {
        const lp_mshr_claim *claim = &transfer.claims[i];
        memory->caches[claim->cache].mshr_free[claim->entry] = transfer.arrival;
    }
    for (uint32_t i = 0; i < transfer.missed_count; i++)
        expect_line(&memory->caches[transfer.missed[i]], &transfer, demand->cycle);
    LP_PUSH(memory->transfers, transfer);
    return transfer.arrival;
}

/* `transfer` has its start, and whether a walker holds it. */
static void start_traffic(lp_memory_system *memory, const lp_demand *demand,
                          const lp_traffic *traffic, lp_transfer transfer)
{
    transfer.line = traffic->line;
    if (traffic->write_back) {
        transfer.purpose = LP_FOR_WRITE_BACK;
        transfer.from = LP_LEVEL_DRAM;
        lp_dram_serve(memory, demand, transfer.start + lookup_cycles(memory, demand, LP_LEVEL_LLC),
                      &transfer);
        LP_PUSH(memory->transfers, transfer);
        return;
    }
    lp_cache_timing *cache = &memory->caches[cache_at(demand, traffic->into)];
    transfer.purpose = LP_FOR_PREFETCH;
    transfer.from = traffic->from;
    transfer.spared_mshrs |= cache->level->prefetch_queue > 0;
    uint64_t arrival = bring_line(memory, demand, transfer, traffic->into);
    if (demand->weights->has[LP_EDGE_MSHR])
        cache->prefetch_free[first_free(cache->prefetch_free, cache->level->prefetch_queue)] =
            arrival;
}

typedef struct {
    lp_memory_system *memory;
    const lp_demand *demand;
} access_in_hand;

static bool admits_prefetch(void *context, lp_cache_id id)
{
    const access_in_hand *hand = context;
    lp_cache_timing *cache = &hand->memory->caches[id];
    if (!cache->level->prefetch_queue || !hand->demand->weights->has[LP_EDGE_MSHR]) return true;
    uint32_t held = cache->admitted++;
    for (uint32_t i = 0; i < cache->level->prefetch_queue; i++)
        held += cache->prefetch_free[i] > hand->demand->cycle;
    return held < cache->level->prefetch_queue;
}

static uint64_t line_arrival(void *context, lp_cache_id id, uint64_t line)
{
    const access_in_hand *hand = context;
    return pending_arrival(&hand->memory->caches[id], line, 0);
}

/* A walker reads the page table's entries one after another, from L2 down. Returns when it is done.
 */
static uint64_t walk(lp_memory_system *memory, const lp_demand *demand,
                     const lp_access_outcome *outcome, uint64_t cycle)
{
    uint64_t *walker =
        &memory->walker_free[first_free(memory->walker_free, memory->model->walkers)];
    uint64_t start = LP_MAX(cycle, *walker), end = start + memory->model->walk_latency;
    for (const lp_traffic *read = outcome->traffic;
         read < outcome->traffic + outcome->traffic_count; read++) {
        if (!read->walks) continue;
        if (read->is_first_walk) end += memory->model->first_walk;
        end +=
            lookup_cycles(memory, demand, read->from) - lookup_cycles(memory, demand, LP_LEVEL_L1);
        if (read->from != LP_LEVEL_DRAM) continue;
        lp_transfer entry = {.purpose = LP_FOR_LOAD, .line = read->line};
        lp_dram_serve(memory, demand, end, &entry);
        end = entry.arrival;
    }
    return *walker = start + lp_shrink((uint32_t)(end - start), demand->weights->keep[LP_EDGE_TLB],
                                       demand->execution);
}

/* The start of what the access sends for. */
static lp_transfer translate(lp_memory_system *memory, const lp_demand *demand,
                             const lp_access_outcome *outcome)
{
    const lp_model *model = memory->model;
    if (!outcome->tlb_miss || !demand->weights->keep[LP_EDGE_TLB])
        return (lp_transfer){.start = demand->cycle};
    bool has_walker = outcome->page_walk && model->walkers;
    uint32_t cycles =
        model->stlb_latency + (outcome->page_walk && !has_walker ? model->walk_latency : 0);
    uint64_t cycle =
        demand->cycle + lp_weigh(demand->weights, LP_EDGE_TLB, cycles, demand->execution);
    return (lp_transfer){.start = has_walker ? walk(memory, demand, outcome, cycle) : cycle,
                         .spared_mshrs = has_walker};
}

lp_reply lp_memory_system_access(lp_memory_system *memory, const lp_demand *demand)
{
    static const lp_purpose purposes[] = {[LP_ACCESS_FETCH] = LP_FOR_FETCH,
                                          [LP_ACCESS_LOAD] = LP_FOR_LOAD,
                                          [LP_ACCESS_STORE] = LP_FOR_STORE};
    const lp_access *access = &demand->access;
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) memory->caches[id].admitted = 0;
    lp_timing timing = {admits_prefetch, line_arrival, &(access_in_hand){memory, demand},
                        demand->cycle};
    lp_access_outcome outcome = lp_hierarchy_timed_access(memory->tags, access, timing);
    lp_reply reply = {.level = LP_LEVEL_L1, .translated = demand->cycle};
    memory->transfers.count = 0;
    bool is_fetch = access->kind == LP_ACCESS_FETCH;
    if (is_fetch ? demand->weights->ideal_fetch : demand->weights->ideal_memory) return reply;

    uint64_t line = access->address / LP_LINE_BYTES;
    reply.level = outcome.level;
    const lp_transfer translated = translate(memory, demand, &outcome);
    reply.translated = translated.start;
    if (outcome.level == LP_LEVEL_L1) {
        const lp_cache_timing *cache = &memory->caches[cache_at(demand, LP_LEVEL_L1)];
        reply.arrival = pending_arrival(cache, line, reply.translated);
        memory->counters->merged_misses += reply.arrival != 0;
    } else {
        lp_transfer miss = translated;
        miss.purpose = purposes[access->kind];
        miss.line = line;
        miss.from = outcome.level;
        reply.arrival = bring_line(memory, demand, miss, LP_LEVEL_L1);
    }
    for (size_t i = 0; i < outcome.traffic_count; i++)
        if (!outcome.traffic[i].walks)
            start_traffic(memory, demand, &outcome.traffic[i], translated);
    return reply;
}

uint64_t lp_memory_system_accepts(const lp_memory_system *memory, uint64_t address, uint64_t cycle)
{
    if (lp_hierarchy_l1d_holds(memory->tags, address)) return cycle;
    return claim_mshr(memory, LP_L1D, cycle).granted;
}
