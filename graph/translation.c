/* How long an address takes to translate, in one lane. */
#include "graph/memory.h"

enum { PAGE_COUNT_MASK = (1 << 24) - 1 }; /* It is kept in a fill's duration. */

/* The replay's TLBs never hit on what a wrong path brought, so those pages are kept as fills. One
 * is taken to stay in the first level until as many others have come as that holds, and in the
 * second for good. Returns the lp_access_cost that is left. */
static uint8_t cost_after_wrong_paths(lp_lane_memory *memory, const lp_line_request *access)
{
    const lp_machine *machine = &memory->model->scenario->machine;
    uint64_t address = access->line * LP_LINE_BYTES,
             page = ~(address >> lp_page_bits(&memory->paging, address));
    lp_fill *entry = lp_fill_for(&memory->fills, page, access->horizon);
    uint32_t *pages_come = &memory->pages_come[access->cache];
    uint8_t cost = access->cost;
    bool known = entry->tag == lp_fill_tag(page) && entry->wrong_path;
    if (known) {
        uint32_t since = (*pages_come - entry->duration) & PAGE_COUNT_MASK;
        if (since < (access->cache == LP_L1I ? machine->tlb_itlb : machine->tlb_dtlb))
            cost = 0;
        else if (machine->tlb_stlb)
            cost = LP_COST_TLB_MISS;
    }
    *pages_come += cost != 0;
    if (access->wrong_path)
        *entry = (lp_fill){.arrival = access->time,
                           .tag = lp_fill_tag(page),
                           .duration = *pages_come & PAGE_COUNT_MASK,
                           .wrong_path = true};
    else if (known)
        *entry = (lp_fill){0};
    return cost;
}

/* Returns when a walk that could start at `time` ends. */
static uint64_t walk(lp_lane_memory *memory, const lp_line_request *access, uint64_t time)
{
    const lp_model *model = memory->model;
    uint32_t keep = access->weights->keep[LP_EDGE_TLB], queued = 0;
    uint64_t start = lp_occupancy_first_free(&memory->walkers, time),
             end = start + model->walk_latency;
    for (size_t i = 0; i < access->traffic_count; i++) {
        const lp_traffic *read = &access->traffic[i];
        if (!read->walks) continue;
        end += read->is_first_walk * model->first_walk;
        for (lp_level level = LP_LEVEL_L2; level <= LP_MIN(read->from, LP_LEVEL_LLC); level++)
            end += lp_weigh_wait(access->weights, LP_EDGE_L1D + level,
                                 lp_level_latency(model, level), access->ordinal);
        if (read->from == LP_LEVEL_DRAM)
            end = lp_visit_dram(memory, access, read->line, end, &queued);
    }
    uint32_t cycles = lp_shrink((uint32_t)(end - start), keep, access->ordinal);
    uint64_t contested = lp_occupancy_hold(&memory->walkers, time, start, cycles, access->horizon);
    lp_cast_doubt(&memory->doubts, LP_DOUBT_ORDER, time, contested);
    if (access->wrong_path) lp_cast_doubt(&memory->doubts, LP_DOUBT_WRONG_PATH, time, start - time);
    return start + cycles;
}

void lp_translate(lp_lane_memory *memory, const lp_line_request *access, lp_arrival *arrival)
{
    const lp_model *model = memory->model;
    uint32_t keep = access->weights->keep[LP_EDGE_TLB];
    uint8_t cost = cost_after_wrong_paths(memory, access);
    if (!(cost & LP_COST_TLB_MISS) || !keep) return;
    arrival->walked = cost & LP_COST_PAGE_WALK && model->walkers;
    bool walks_alone = cost & LP_COST_PAGE_WALK && !model->walkers;
    arrival->tlb_cycles =
        lp_weigh(access->weights, LP_EDGE_TLB,
                 model->stlb_latency + walks_alone * model->walk_latency, access->ordinal);
    if (arrival->walked)
        arrival->tlb_cycles =
            (uint32_t)(walk(memory, access, access->time + arrival->tlb_cycles) - access->time);
}
