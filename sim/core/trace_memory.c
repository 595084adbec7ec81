/* The events of requests for lines: misses, evictions, MSHRs, DRAM and fills. */
#include "sim/core/trace_state.h"
#include <assert.h>

static_assert((int)LP_SERVED_L1 == LP_LEVEL_L1 && (int)LP_SERVED_DRAM == LP_LEVEL_DRAM,
              "the domain numbers the levels as the caches do");

/* A value of `by_line`. */
enum { ENTRY_BITS = 20, LEVEL_BITS = 2, KEY_SHIFT = ENTRY_BITS + LEVEL_BITS };

void lp_traced_memory_init(lp_core *core)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        core->trace->memory.tenants[id] =
            LP_NEW_ARRAY(lp_mshr_tenant, core->memory.caches[id].level->mshrs + 1);
}

void lp_traced_memory_free(lp_traced_memory *memory)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
        lp_map_free(&memory->by_line[id]);
        free(memory->tenants[id]);
    }
    free(memory->open.items);
    free(memory->evictions.items);
}

static void push_open(lp_traced_memory *memory, const lp_open_request *request)
{
    LP_PUSH(memory->open, *request);
    lp_open_request *heap = memory->open.items;
    size_t at = memory->open.count - 1;
    for (; at && heap[(at - 1) / 2].arrival > request->arrival; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *request;
}

static lp_open_request pop_open(lp_traced_memory *memory)
{
    lp_open_request *heap = memory->open.items;
    size_t count = --memory->open.count, at = 0;
    lp_open_request first = heap[0], last = heap[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].arrival < heap[child].arrival;
        if (heap[child].arrival >= last.arrival) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void release_mshr(lp_trace *trace, lp_cache_id cache, uint32_t entry)
{
    lp_mshr_tenant *tenant = &trace->memory.tenants[cache][entry];
    if (!tenant->key) return;
    tenant->key = 0;
    switch (cache) {
    case LP_L1I: EVENT("l1i_mshr_free", tenant->arrival, entry); break;
    case LP_L1D: EVENT("l1d_mshr_free", tenant->arrival, entry); break;
    case LP_L2: EVENT("l2_mshr_free", tenant->arrival, entry); break;
    default: EVENT("llc_mshr_free", tenant->arrival, entry); break;
    }
}

static void claim_mshr(lp_trace *trace, const lp_mshr_claim *claim, lp_open_request *request)
{
    uint64_t key = request->key, since = claim->asked < claim->granted ? claim->asked : MTRACE_NONE;
    release_mshr(trace, claim->cache, claim->entry);
    switch (claim->cache) {
    case LP_L1I: EVENT("l1i_mshr_alloc", claim->granted, key, claim->entry, since); break;
    case LP_L1D: EVENT("l1d_mshr_alloc", claim->granted, key, claim->entry, since); break;
    case LP_L2: EVENT("l2_mshr_alloc", claim->granted, key, claim->entry, since); break;
    default: EVENT("llc_mshr_alloc", claim->granted, key, claim->entry, since); break;
    }
    trace->memory.tenants[claim->cache][claim->entry] =
        (lp_mshr_tenant){key, claim->granted, request->arrival};
    request->entries[claim->cache] = claim->entry;
    request->claimed |= 1U << claim->cache;
}

void lp_trace_arrivals(lp_trace *trace, uint64_t until_cycle)
{
    lp_traced_memory *memory = &trace->memory;
    while (memory->open.count && memory->open.items[0].arrival <= until_cycle) {
        lp_open_request request = pop_open(memory);
        for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
            if (!(request.missed >> id & 1)) continue;
            if (request.claimed >> id & 1 &&
                memory->tenants[id][request.entries[id]].key == request.key)
                release_mshr(trace, id, request.entries[id]);
            const uint64_t *latest = lp_map_find(&memory->by_line[id], request.line);
            if (latest && *latest >> KEY_SHIFT == request.key)
                lp_map_remove(&memory->by_line[id], request.line);
        }
        EVENT("fill", request.arrival, request.key, request.from);
    }
}

/* The request that is bringing a line to a cache. */
typedef struct {
    uint64_t key; /* MTRACE_NONE when there is none. */
    uint32_t entry;
    lp_level from;
    bool holds_entry; /* At the cycle in question; it may still be waiting for it. */
} carrier;

static carrier find_carrier(const lp_traced_memory *memory, lp_cache_id cache, uint64_t line,
                            uint64_t cycle)
{
    const uint64_t *packed = lp_map_find(&memory->by_line[cache], line);
    if (!packed) return (carrier){.key = MTRACE_NONE};
    carrier found = {*packed >> KEY_SHIFT, *packed % (1U << ENTRY_BITS),
                     (*packed >> ENTRY_BITS) % (1U << LEVEL_BITS), false};
    const lp_mshr_tenant *tenant = &memory->tenants[cache][found.entry];
    found.holds_entry =
        tenant->key == found.key && tenant->granted <= cycle && cycle < tenant->arrival;
    return found;
}

lp_level lp_trace_join(lp_core *core, uint64_t uop, uint64_t address)
{
    lp_trace *trace = core->trace;
    carrier awaited = find_carrier(&trace->memory, LP_L1D, address / LP_LINE_BYTES, core->now);
    if (awaited.holds_entry)
        EVENT("l1d_mshr_join", core->now, uop, awaited.entry);
    else
        EVENT("await_line", core->now, uop, awaited.key);
    return awaited.from;
}

static void trace_merge(lp_trace *trace, const lp_transfer *transfer, uint64_t key)
{
    lp_cache_id cache = transfer->from == LP_LEVEL_L2 ? LP_L2 : LP_LLC;
    carrier awaited = find_carrier(&trace->memory, cache, transfer->line, transfer->start);
    if (!awaited.holds_entry)
        EVENT("await_fill", transfer->start, key, awaited.key);
    else if (cache == LP_L2)
        EVENT("l2_mshr_join", transfer->start, key, awaited.entry);
    else
        EVENT("llc_mshr_join", transfer->start, key, awaited.entry);
}

static void trace_dram(lp_trace *trace, const lp_dram_visit *visit, uint64_t key)
{
    EVENT("dram_queue", visit->queued, key, visit->place.channel, visit->place.bank);
    EVENT("dram_service", visit->served, key, visit->row_hit);
    EVENT("dram_return", visit->returned, key);
}

static void trace_transfer(lp_core *core, const lp_transfer *transfer, uint64_t parent)
{
    lp_trace *trace = core->trace;
    lp_traced_memory *memory = &trace->memory;
    lp_open_request request = {.key = ++memory->last_key,
                               .line = transfer->line,
                               .arrival = transfer->arrival,
                               .from = transfer->from};
    uint64_t address = transfer->line * LP_LINE_BYTES;
    EVENT("request", core->now, request.key,
          transfer->purpose == LP_FOR_WRITE_BACK ? MTRACE_NONE : parent, address,
          transfer->purpose);
    for (uint32_t i = 0; i < transfer->claim_count; i++)
        claim_mshr(trace, &transfer->claims[i], &request);
    for (uint32_t i = 0; i < transfer->missed_count; i++) {
        lp_cache_id cache = transfer->missed[i];
        EVENT("miss", transfer->start, request.key, cache, address);
        request.missed |= 1U << cache;
        *lp_map_at(&memory->by_line[cache], request.line) = request.key << KEY_SHIFT |
                                                            (uint64_t)request.from << ENTRY_BITS |
                                                            request.entries[cache];
    }
    if (transfer->merged) trace_merge(trace, transfer, request.key);
    if (transfer->from == LP_LEVEL_DRAM) trace_dram(trace, &transfer->dram, request.key);
    push_open(memory, &request);
}

/* A line that is written back into a cache has no request, so the access's first stands for it. */
static uint64_t evictor_of(const lp_core *core, const lp_eviction *eviction, uint64_t first_key)
{
    for (size_t i = 0; i < core->memory.transfers.count; i++)
        if (core->memory.transfers.items[i].line == eviction->by_line) return first_key + i;
    return first_key;
}

void lp_trace_transfers(lp_core *core, uint64_t parent, lp_cache_id first_cache)
{
    lp_trace *trace = core->trace;
    lp_evictions *evictions = &trace->memory.evictions;
    uint64_t first_key = trace->memory.last_key + 1;
    for (size_t i = 0; i < core->memory.transfers.count; i++)
        trace_transfer(core, &core->memory.transfers.items[i], parent);
    /* An access that an edit makes ideal displaces lines too, but has no request to blame. */
    for (size_t i = 0; i < evictions->count && core->memory.transfers.count; i++) {
        const lp_eviction *eviction = &evictions->items[i];
        lp_cache_id cache = eviction->level == LP_LEVEL_L1   ? first_cache
                            : eviction->level == LP_LEVEL_L2 ? LP_L2
                                                             : LP_LLC;
        EVENT("evict", core->now, evictor_of(core, eviction, first_key), cache,
              eviction->line * LP_LINE_BYTES);
    }
    evictions->count = 0;
}
