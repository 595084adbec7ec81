#include "sim/core/memory.h"

enum { FIRST_SWEEP = 256 };

void lp_memory_system_init(lp_memory_system *memory, const lp_model *model, lp_hierarchy *tags,
                           lp_sim_counters *counters)
{
    *memory = (lp_memory_system){.model = model, .tags = tags, .counters = counters};
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        memory->caches[id] =
            (lp_cache_timing){.mshr_free = LP_NEW_ARRAY(uint64_t, model->caches[id].mshrs + 1),
                              .level = &model->caches[id],
                              .sweep_at = FIRST_SWEEP};
    lp_dram_state_init(&memory->dram, &model->dram);
}

void lp_memory_system_free(lp_memory_system *memory)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
        free(memory->caches[id].mshr_free);
        lp_map_free(&memory->caches[id].arrivals);
    }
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
static lp_mshr_claim claim_mshr(const lp_memory_system *memory, lp_cache_id id, uint64_t cycle)
{
    const lp_cache_timing *cache = &memory->caches[id];
    uint32_t entry = 0;
    uint64_t free_at = cache->mshr_free[0];
    for (uint32_t i = 1; i < cache->level->mshrs; i++) {
        if (cache->mshr_free[i] >= free_at) continue;
        entry = i;
        free_at = cache->mshr_free[i];
    }
    return (lp_mshr_claim){id, entry, cycle, LP_MAX(cycle, free_at)};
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
        if (!demand->weights->has[LP_EDGE_MSHR]) continue;
        lp_mshr_claim claim = claim_mshr(memory, id, cycle);
        transfer->claims[transfer->claim_count++] = claim;
        cycle = claim.granted;
    }
    return cycle;
}

/* Returns when the line arrives. */
static uint64_t bring_line(lp_memory_system *memory, const lp_demand *demand, lp_transfer transfer,
                           lp_level into)
{
    uint64_t cycle = claim_mshrs(memory, demand, &transfer, into);
    cycle += lookup_cycles(memory, demand, transfer.from);
    if (transfer.from == LP_LEVEL_DRAM) {
        lp_dram_serve(&memory->dram, demand, cycle, &transfer);
        memory->counters->dram_reads++;
        memory->counters->dram_row_hits += transfer.dram.row_hit;
    } else {
        const lp_cache_timing *holder = &memory->caches[cache_at(demand, transfer.from)];
        transfer.arrival = LP_MAX(cycle, pending_arrival(holder, transfer.line, cycle));
        transfer.merged = transfer.arrival > cycle;
        memory->counters->merged_misses += transfer.merged;
    }
    for (uint32_t i = 0; i < transfer.claim_count; i++) {
        const lp_mshr_claim *claim = &transfer.claims[i];
        memory->caches[claim->cache].mshr_free[claim->entry] = transfer.arrival;
    }
    for (uint32_t i = 0; i < transfer.missed_count; i++)
        expect_line(&memory->caches[transfer.missed[i]], &transfer, demand->cycle);
    LP_PUSH(memory->transfers, transfer);
    return transfer.arrival;
}

static void start_traffic(lp_memory_system *memory, const lp_demand *demand,
                          const lp_traffic *traffic, uint64_t start)
{
    lp_transfer transfer = {.line = traffic->line, .start = start};
    if (!traffic->write_back) {
        transfer.purpose = LP_FOR_PREFETCH;
        transfer.from = traffic->from;
        bring_line(memory, demand, transfer, traffic->into);
        return;
    }
    transfer.purpose = LP_FOR_WRITE_BACK;
    transfer.from = LP_LEVEL_DRAM;
    lp_dram_serve(&memory->dram, demand, start + lookup_cycles(memory, demand, LP_LEVEL_LLC),
                  &transfer);
    memory->counters->dram_writes++;
    memory->counters->dram_row_hits += transfer.dram.row_hit;
    LP_PUSH(memory->transfers, transfer);
}

static uint64_t translation_cycles(const lp_machine *machine, const lp_demand *demand,
                                   const lp_access_outcome *outcome)
{
    if (!outcome->tlb_miss) return 0;
    uint32_t cycles = machine->tlb_stlb_latency;
    if (outcome->page_walk) cycles += machine->tlb_walk_latency;
    return lp_demand_latency(demand, LP_EDGE_TLB, cycles);
}

lp_reply lp_memory_system_access(lp_memory_system *memory, const lp_demand *demand)
{
    static const lp_purpose purposes[] = {[LP_ACCESS_FETCH] = LP_FOR_FETCH,
                                          [LP_ACCESS_LOAD] = LP_FOR_LOAD,
                                          [LP_ACCESS_STORE] = LP_FOR_STORE};
    const lp_access *access = &demand->access;
    lp_access_outcome outcome = lp_hierarchy_access(memory->tags, access);
    lp_reply reply = {.level = LP_LEVEL_L1, .translated = demand->cycle};
    memory->transfers.count = 0;
    bool is_fetch = access->kind == LP_ACCESS_FETCH;
    if (is_fetch ? demand->weights->ideal_fetch : demand->weights->ideal_memory) return reply;

    uint64_t line = access->address / LP_LINE_BYTES;
    reply.level = outcome.level;
    reply.translated += translation_cycles(&memory->model->scenario->machine, demand, &outcome);
    if (outcome.level == LP_LEVEL_L1) {
        const lp_cache_timing *cache = &memory->caches[cache_at(demand, LP_LEVEL_L1)];
        reply.arrival = pending_arrival(cache, line, reply.translated);
        memory->counters->merged_misses += reply.arrival != 0;
    } else {
        lp_transfer miss = {.purpose = purposes[access->kind],
                            .line = line,
                            .start = reply.translated,
                            .from = outcome.level};
        reply.arrival = bring_line(memory, demand, miss, LP_LEVEL_L1);
    }
    for (size_t i = 0; i < outcome.traffic_count; i++)
        start_traffic(memory, demand, &outcome.traffic[i], reply.translated);
    return reply;
}

uint64_t lp_memory_system_accepts(const lp_memory_system *memory, uint64_t address, uint64_t cycle)
{
    if (lp_hierarchy_l1d_holds(memory->tags, address)) return cycle;
    return claim_mshr(memory, LP_L1D, cycle).granted;
}
