#include "graph/memory.h"
#include <assert.h>

enum { MAX_FILL_DURATION = (1 << 24) - 1 };

/* A level with more MSHRs than all that feed it never runs out, so it need not be tracked. */
static void size_queues(lp_lane_memory *memory)
{
    uint32_t demand = 0;
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
        const lp_cache_level *cache = &memory->model->caches[id];
        uint32_t mshrs = cache->mshrs ? cache->mshrs : LP_UNLIMITED;
        memory->prefetches[id].capacity = cache->prefetch_queue;
        memory->ways_up[id].capacity = 1;
        if (cache->level != LP_LEVEL_L1 && cache->prefetches && !cache->prefetch_queue)
            demand = LP_UNLIMITED;
        if (cache->level == LP_LEVEL_L1 || mshrs < demand)
            memory->mshrs[id].capacity = cache->mshrs;
        demand = cache->level == LP_LEVEL_L1 ? demand + mshrs : LP_MIN(demand, mshrs);
    }
}

void lp_lane_memory_init(lp_lane_memory *memory, const lp_model *model, lp_lane_result *result,
                         lp_fills fills)
{
    *memory = (lp_lane_memory){.model = model,
                               .result = result,
                               .fills = fills,
                               .walkers = {.capacity = model->walkers},
                               .paging = model->paging,
                               .dram = lp_booked_dram_new(&model->dram),
                               .doubts = {.result = result}};
    size_queues(memory);
    for (lp_cache_id id = 0; id < LP_COUNT_OF(memory->ages); id++)
        memory->ages[id] = lp_set_ages_new(model->caches[id].size_bytes, model->caches[id].ways);
}

void lp_lane_memory_free(lp_lane_memory *memory)
{
    for (unsigned i = 0; i < LP_CACHE_COUNT; i++) {
        lp_occupancy_free(&memory->mshrs[i]);
        lp_occupancy_free(&memory->prefetches[i]);
        lp_occupancy_free(&memory->ways_up[i]);
    }
    lp_occupancy_free(&memory->walkers);
    for (size_t i = 0; i < LP_COUNT_OF(memory->ages); i++) free(memory->ages[i].counts);
    lp_fills_free(&memory->fills);
    lp_booked_dram_free(&memory->dram);
}

static lp_cache_id cache_below(lp_cache_id cache)
{
    return (lp_cache_id)(LP_MAX(cache, LP_L1D) + 1);
}

static uint64_t use_dram(lp_lane_memory *memory, const lp_line_request *access,
                         lp_dram_request request, uint32_t *queue_cycles)
{
    request = (lp_dram_request){access->weights, lp_physical_line(&memory->paging, request.line),
                                request.time,    access->horizon,
                                access->ordinal, request.writes};
    lp_dram_reply reply = lp_booked_dram_serve(&memory->dram, request);
    lp_cast_doubt(&memory->doubts, LP_DOUBT_ORDER, request.time, reply.contested_cycles);
    *queue_cycles += reply.queue_cycles;
    return reply.done;
}

uint64_t lp_visit_dram(lp_lane_memory *memory, const lp_line_request *access, uint64_t line,
                       uint64_t time, uint32_t *queue_cycles)
{
    return use_dram(memory, access, (lp_dram_request){.line = line, .time = time}, queue_cycles);
}

/* From a miss to its line, with no queueing. */
static uint32_t cycles_down_to(const lp_lane_memory *memory, const lp_line_request *access,
                               lp_level last)
{
    uint32_t cycles = access->lookup_cycles;
    for (unsigned level = LP_LEVEL_L2; level <= last; level++)
        cycles += lp_weigh_wait(access->weights, LP_EDGE_L1D + level,
                                lp_level_latency(memory->model, level), access->ordinal);
    return cycles;
}

/* The line goes up from each cache between its source and the one that wants it. Returns when it
 * has. */
static uint64_t carry_up(lp_lane_memory *memory, const lp_line_request *access, lp_level from,
                         lp_cache_id into, uint64_t time)
{
    double keep = (double)access->weights->keep[LP_EDGE_BANDWIDTH] / LP_KEEP_ALL;
    for (lp_cache_id cache = lp_cache_at(LP_MIN(from, LP_LEVEL_LLC), false);
         cache >= cache_below(into); cache--) {
        double cycles = memory->model->caches[cache].line_cycles * keep;
        uint64_t asked = time;
        if (cycles > 0)
            lp_cast_doubt(
                &memory->doubts, LP_DOUBT_ORDER, asked,
                lp_occupancy_cross(&memory->ways_up[cache], &time, cycles, access->horizon));
    }
    return time;
}

/* What the shared tags cannot know of a line that took from `time` until `arrival->done`. */
static void doubt_tags(lp_lane_memory *memory, const lp_line_request *access, bool prefetches,
                       uint64_t time, const lp_arrival *arrival)
{
    lp_level refetched_from = access->cost >> LP_COST_THRASH_SHIFT;
    if (refetched_from) {
        while (refetched_from < LP_LEVEL_DRAM &&
               !memory->model->caches[lp_cache_at(refetched_from, false)].size_bytes)
            refetched_from++;
        for (lp_doubt doubt = 0; doubt < LP_DOUBT_COUNT; doubt++)
            lp_cast_doubt(&memory->doubts, doubt, time,
                          arrival->mshr_cycles + cycles_down_to(memory, access, refetched_from));
    }
    /* The replay may take a line that queues for so long to have come. */
    uint32_t queued = arrival->mshr_cycles + arrival->queue_cycles;
    uint32_t recent = LP_RECENT_FLOWS / access->weights->size[LP_RESOURCE_DISPATCH_WIDTH];
    if (prefetches && queued > recent)
        lp_cast_doubt(&memory->doubts, LP_DOUBT_ORDER, time + recent, queued - recent);
}

/* Brings a line from `arrival->level` into a cache, once the access is translated. */
static void bring_line(lp_lane_memory *memory, const lp_line_request *access, uint64_t line,
                       lp_cache_id into, bool prefetches, lp_arrival *arrival)
{
    lp_level from = arrival->level;
    bool takes_mshrs = access->weights->has[LP_EDGE_MSHR] && !arrival->walked &&
                       !(prefetches && memory->prefetches[into].capacity);
    lp_cache_id end = takes_mshrs ? (lp_cache_id)(LP_L1D + from) : into;
    uint64_t time = access->time + arrival->tlb_cycles, start = time, granted[LP_CACHE_COUNT];
    for (lp_cache_id cache = into; cache < end; cache = cache_below(cache)) {
        if (!memory->mshrs[cache].capacity) continue;
        granted[cache] = lp_occupancy_first_free(&memory->mshrs[cache], access->time);
        start = LP_MAX(start, granted[cache]);
    }
    arrival->mshr_cycles = (uint32_t)(start - time);

    uint64_t done = start + cycles_down_to(memory, access, LP_MIN(from, LP_LEVEL_LLC));
    if (from == LP_LEVEL_DRAM)
        done = lp_visit_dram(memory, access, line, done, &arrival->queue_cycles);
    lp_fill *fill = lp_fill_for(&memory->fills, line, access->horizon);
    if (fill->tag == lp_fill_tag(line) && from < fill->from &&
        memory->model->caches[lp_cache_at(from, false)].has_tags) {
        /* The level that holds it may itself be waiting for it. */
        uint64_t lower =
            LP_MIN((uint64_t)fill->arrival, start - arrival->tlb_cycles + fill->duration);
        if (lower > done) {
            done = lower;
            arrival->level = fill->from;
            memory->result->late_prefetches[fill->into] += fill->prefetch;
        }
    }
    arrival->done = carry_up(memory, access, from, into, done);
    arrival->bandwidth_cycles = (uint32_t)(arrival->done - done);
    done = arrival->done;
    assert(done >= start && start >= time);

    uint64_t contested = 0;
    for (lp_cache_id cache = into; cache < end; cache = cache_below(cache))
        if (memory->mshrs[cache].capacity)
            contested += lp_occupancy_hold(&memory->mshrs[cache], access->time, granted[cache],
                                           done - granted[cache], access->horizon);
    lp_cast_doubt(&memory->doubts, LP_DOUBT_ORDER, time, contested);
    doubt_tags(memory, access, prefetches, time, arrival);
    uint8_t *in_l1 = lp_set_count(&memory->ages[access->cache], line);
    uint8_t *in_l2 = lp_set_count(&memory->ages[LP_L2], line);
    *in_l1 += into <= LP_L1D;
    *in_l2 += into <= LP_L2 && from > LP_LEVEL_L2;
    *fill =
        (lp_fill){.arrival = done,
                  .l1_stamp = *in_l1,
                  .l2_stamp = *in_l2,
                  .tag = lp_fill_tag(line),
                  .duration = (uint32_t)LP_MIN(done - access->time, (uint64_t)MAX_FILL_DURATION),
                  .from = arrival->level,
                  .into = into,
                  .prefetch = prefetches,
                  .wrong_path = access->wrong_path,
                  .held_by_mshrs = arrival->mshr_cycles > arrival->queue_cycles,
                  .held_by_dram = arrival->queue_cycles > arrival->mshr_cycles};
}

/* A hit on a line that may still be on its way. It shares the blame for that line's queueing. */
static void wait_for_fill(lp_lane_memory *memory, const lp_line_request *access, lp_fill *fill,
                          lp_arrival *arrival)
{
    /* An access that comes before the older one that missed would have been the miss itself. */
    arrival->hastened = access->time + fill->duration < fill->arrival;
    if (arrival->hastened) {
        lp_cast_doubt(&memory->doubts, LP_DOUBT_ORDER, access->time + fill->duration,
                      fill->arrival - access->time - fill->duration);
        fill->arrival = access->time + fill->duration;
    }
    if (fill->arrival <= arrival->done) return;
    arrival->done = fill->arrival;
    arrival->level = fill->from;
    if (access->wrong_path) return;
    if (fill->held_by_mshrs || fill->held_by_dram) {
        uint64_t unqueued =
            access->time + arrival->tlb_cycles + cycles_down_to(memory, access, fill->from);
        uint32_t *blamed = fill->held_by_mshrs ? &arrival->mshr_cycles : &arrival->queue_cycles;
        *blamed = (uint32_t)(arrival->done - LP_MIN(arrival->done, unqueued));
    }
    memory->result->late_prefetches[fill->into] += fill->prefetch;
    fill->prefetch = false;
}

/* The nearest level that still holds a line which a wrong path brought. The replay's tags never
 * hit on such a line, since it differs by lane. */
static lp_level level_after_wrong_path(lp_lane_memory *memory, const lp_line_request *access,
                                       lp_fill *fill)
{
    const lp_set_ages *l1 = &memory->ages[access->cache];
    if (lp_has_stayed(l1, access->line, fill->l1_stamp)) {
        fill->l1_stamp = *lp_set_count(l1, access->line);
        return LP_LEVEL_L1;
    }
    if (lp_has_stayed(&memory->ages[LP_L2], access->line, fill->l2_stamp)) return LP_LEVEL_L2;
    return memory->model->caches[LP_LLC].size_bytes ? LP_LEVEL_LLC : LP_LEVEL_DRAM;
}

uint64_t lp_lane_memory_accepts(const lp_lane_memory *memory, uint64_t cycle)
{
    const lp_occupancy *mshrs = &memory->mshrs[LP_L1D];
    return mshrs->capacity ? lp_occupancy_first_free(mshrs, cycle) : cycle;
}

/* A wrong-path load waits for an MSHR before it asks for anything, so a squash may come first. */
static bool squashed_first(const lp_lane_memory *memory, const lp_line_request *access)
{
    return access->squashed && access->weights->has[LP_EDGE_MSHR] &&
           lp_lane_memory_accepts(memory, access->time) >= access->squashed;
}

lp_arrival lp_lane_memory_access(lp_lane_memory *memory, const lp_line_request *access)
{
    lp_fill *fill = lp_fill_for(&memory->fills, access->line, access->horizon);
    bool known = fill->tag == lp_fill_tag(access->line) && fill->into == access->cache;
    const lp_level by_tags = access->cost & LP_COST_LEVEL;
    lp_arrival arrival = {.level = by_tags};
    if (by_tags && known && fill->wrong_path)
        arrival.level = LP_MIN(by_tags, level_after_wrong_path(memory, access, fill));
    if (arrival.level && squashed_first(memory, access))
        return (lp_arrival){.done = access->squashed};
    bool helped = arrival.level < by_tags && !access->wrong_path;
    memory->result->useful_wrong_path_misses += helped && access->cache == LP_L1D;
    if (helped) lp_cast_doubt(&memory->doubts, LP_DOUBT_WRONG_PATH, access->time, fill->duration);

    if (access->cost & LP_COST_TLB_MISS) lp_translate(memory, access, &arrival);
    uint64_t start = access->time + arrival.tlb_cycles;
    if (arrival.level != LP_LEVEL_L1) {
        bring_line(memory, access, access->line, access->cache, false, &arrival);
        if (access->wrong_path)
            lp_cast_doubt(&memory->doubts, LP_DOUBT_WRONG_PATH, start,
                          arrival.mshr_cycles + arrival.queue_cycles);
        memory->result->wrong_path_misses += access->wrong_path && access->cache == LP_L1D;
        return arrival;
    }
    arrival.done = start + access->hit_cycles;
    if (known && (by_tags || access->cost & LP_COST_RECENT))
        wait_for_fill(memory, access, fill, &arrival);
    if (helped) fill->wrong_path = false;
    return arrival;
}

uint64_t lp_lane_memory_transfer(lp_lane_memory *memory, const lp_line_request *cause,
                                 const lp_arrival *demand, const lp_traffic *traffic)
{
    lp_arrival arrival = {
        .level = traffic->from, .tlb_cycles = demand->tlb_cycles, .walked = demand->walked};
    if (traffic->write_back) {
        uint64_t time =
            cause->time + demand->tlb_cycles + cycles_down_to(memory, cause, LP_LEVEL_LLC);
        return use_dram(memory, cause,
                        (lp_dram_request){.line = traffic->line, .time = time, .writes = true},
                        &arrival.queue_cycles);
    }
    lp_fill *fill = lp_fill_for(&memory->fills, traffic->line, cause->horizon);
    if (fill->tag == lp_fill_tag(traffic->line) && fill->wrong_path) {
        fill->wrong_path = false;
        return fill->arrival;
    }
    lp_cache_id into = traffic->into == LP_LEVEL_L1 ? cause->cache : LP_L1D + traffic->into;
    bring_line(memory, cause, traffic->line, into, true, &arrival);
    lp_occupancy *queue = &memory->prefetches[into];
    if (!queue->capacity || !cause->weights->has[LP_EDGE_MSHR]) return arrival.done;
    uint64_t cycles = arrival.done - cause->time;
    /* Shared tags cannot drop a prefetch. A lane in order of time has done so before it gets here.
     */
    if (lp_occupancy_held(queue, cause->time) < queue->capacity)
        lp_occupancy_hold(queue, cause->time, cause->time, cycles, cause->horizon);
    else
        lp_cast_later_doubt(&memory->doubts, cycles);
    return arrival.done;
}
