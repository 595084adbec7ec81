#include "graph/misses.h"

static void note_arrival(lp_group *group, unsigned column, uint64_t line, uint64_t cycle)
{
    uint32_t *latest = &lp_group_latest_arrival(group, line)[column];
    uint32_t time = lp_group_time(group, &group->lanes[column], cycle);
    *latest = LP_MAX(*latest, time);
}

/* Gives the access, which is the flow or access numbered `cause`, its part of the traffic list. */
static void find_traffic(lp_lane *lane, lp_line_request *access, uint32_t cause)
{
    if (!(access->cost & LP_COST_TRAFFIC)) return;
    bool data = access->cache == LP_L1D;
    const lp_traffic *list = data ? lane->costs.data_traffic : lane->costs.fetch_traffic;
    size_t count = data ? lane->costs.data_traffic_count : lane->costs.fetch_traffic_count;
    size_t *done = data ? &lane->data_traffic_done : &lane->fetch_traffic_done;
    while (*done < count && list[*done].cause < cause) ++*done;
    access->traffic = &list[*done];
    for (; *done < count && list[*done].cause == cause; ++*done) access->traffic_count++;
}

static void start_traffic(lp_group *group, unsigned column, const lp_line_request *access,
                          const lp_arrival *demand)
{
    for (size_t i = 0; i < access->traffic_count; i++) {
        const lp_traffic *traffic = &access->traffic[i];
        if (traffic->walks) continue;
        uint64_t end =
            lp_lane_memory_transfer(&group->lanes[column].memory, access, demand, traffic);
        if (!traffic->write_back) note_arrival(group, column, traffic->line, end);
    }
}

static lp_line_request access_of(const lp_group *group, unsigned column, uint32_t flow,
                                 const lp_lane_request *request)
{
    const lp_lane *lane = &group->lanes[column];
    return (lp_line_request){.weights = lp_lane_weights(lane, flow),
                             .time = lp_lane_cycle(lane, request->start[column]),
                             .horizon = lp_lane_cycle(lane, request->horizon[column]),
                             .ordinal = group->tile->ordinals.items[flow],
                             .wrong_path = request->wrong_path};
}

/* Depends on the lane alone, so that its neighbours cannot change its result. */
static bool may_wait(lp_group *group, unsigned column, const lp_line_request *access,
                     uint32_t hit_done)
{
    return access->cost & (LP_COST_LEVEL | LP_COST_TLB_MISS) ||
           (access->cost & LP_COST_RECENT &&
            lp_group_latest_arrival(group, access->line)[column] > hit_done);
}

void lp_group_fetch(lp_group *group, uint32_t flow, lp_lane_request *request)
{
    uint64_t pc = lp_code_at(group->code, group->tile->flows.instructions[flow])->pc;
    LP_FOR_LANES (column, request->lanes) {
        lp_lane *lane = &group->lanes[column];
        lp_line_request access = access_of(group, column, flow, request);
        access.line = pc / LP_LINE_BYTES;
        access.cost = lane->costs.fetches[flow];
        access.cache = LP_L1I;
        if (access.weights->ideal_fetch) continue;
        find_traffic(lane, &access, flow);
        lp_arrival arrival = {0};
        if (may_wait(group, column, &access, request->done[column])) {
            arrival = lp_lane_memory_access(&lane->memory, &access);
            uint64_t done = arrival.done;
            note_arrival(group, column, access.line, done);
            uint32_t delay = lp_weigh_wait(access.weights, LP_EDGE_ICACHE,
                                           (uint32_t)(done - access.time), access.ordinal);
            request->done[column] = lp_group_time(group, lane, access.time + delay);
        }
        start_traffic(group, column, &access, &arrival);
    }
}

static lp_arrival recorded_arrival(const lp_lane *lane, const lp_line_request *access,
                                   uint32_t cycles)
{
    const lp_level level = lp_level_of_latency(lane->model, cycles);
    cycles = lp_weigh_wait(access->weights, LP_EDGE_L1D + level, cycles, access->ordinal);
    return (lp_arrival){.done = access->time + cycles, .level = level};
}

static void report_arrival(lp_group *group, unsigned column, const lp_arrival *arrival,
                           lp_lane_request *request)
{
    uint32_t done = lp_group_time(group, &group->lanes[column], arrival->done) | arrival->level;
    if (arrival->tlb_cycles | arrival->mshr_cycles | arrival->queue_cycles |
        arrival->bandwidth_cycles) {
        if (!request->waited) memset(request->waits, 0, sizeof request->waits);
        request->waited = true;
        request->waits[0][column] = arrival->tlb_cycles << LP_RANK_BITS;
        request->waits[1][column] = arrival->mshr_cycles << LP_RANK_BITS;
        request->waits[2][column] = arrival->queue_cycles << LP_RANK_BITS;
        request->waits[3][column] = arrival->bandwidth_cycles << LP_RANK_BITS;
    }
    request->done[column] = done;
}

void lp_group_access(lp_group *group, const lp_node *node, lp_lane_request *request)
{
    const lp_batch *flows = &group->tile->flows;
    uint32_t flow = lp_node_last_flow(node);
    uint64_t line = lp_group_line(group, node);
    request->hastened = 0;
    request->waited = false;
    LP_FOR_LANES (column, request->lanes) {
        lp_lane *lane = &group->lanes[column];
        lp_line_request access = access_of(group, column, flow, request);
        access.line = line;
        access.cost = lane->costs.accesses[node->access];
        access.cache = LP_L1D;
        if (request->wrong_path) access.squashed = lp_lane_cycle(lane, request->squashed[column]);
        access.lookup_cycles = request->lookup_cycles[column];
        access.hit_cycles = (request->done[column] - request->start[column]) / LP_CYCLE;
        if (access.weights->ideal_memory) continue;
        find_traffic(lane, &access, node->access);
        lp_arrival arrival = {0};
        bool from_cache = !(request->forwarded >> column & 1);
        if (group->with_recorded_data >> column & 1) {
            uint32_t cycles = flows->access_cycles[node->access];
            arrival = recorded_arrival(lane, &access, cycles);
            if (cycles && from_cache) report_arrival(group, column, &arrival, request);
        } else if (may_wait(group, column, &access, request->done[column])) {
            arrival = lp_lane_memory_access(&lane->memory, &access);
            note_arrival(group, column, line, arrival.done);
            if (from_cache) report_arrival(group, column, &arrival, request);
            if (arrival.hastened) {
                request->hastened |= 1U << column;
                request->sooner[column] = lp_group_time(group, lane, arrival.done);
            }
        }
        start_traffic(group, column, &access, &arrival);
    }
}

void lp_group_find_divider(lp_group *group, const lp_node *node, uint32_t lanes, uint32_t *times)
{
    LP_FOR_LANES (column, lanes) {
        lp_lane *lane = &group->lanes[column];
        uint64_t cycle = lp_lane_cycle(lane, times[column]);
        times[column] = lp_group_time(
            group, lane, lp_occupancy_first_free(&lane->dividers[node->op->divider], cycle));
    }
}

void lp_group_hold_divider(lp_group *group, const lp_node *node, uint32_t lanes,
                           const uint32_t *ready, const uint32_t *times, const uint32_t *horizons)
{
    uint32_t flow = lp_node_last_flow(node);
    LP_FOR_LANES (column, lanes) {
        lp_lane *lane = &group->lanes[column];
        uint32_t interval = lp_divider_interval(lp_lane_weights(lane, flow), node->op,
                                                group->tile->ordinals.items[flow]);
        uint64_t time = lp_lane_cycle(lane, times[column]);
        uint64_t contested = lp_occupancy_hold(&lane->dividers[node->op->divider],
                                               lp_lane_cycle(lane, ready[column]), time, interval,
                                               lp_lane_cycle(lane, horizons[column]));
        lp_cast_doubt(&lane->memory.doubts, LP_DOUBT_ORDER, time, contested);
    }
}

void lp_group_use_load_unit(lp_group *group, lp_load_unit unit, uint32_t lanes,
                            const uint32_t *holds, const uint32_t *horizons, uint32_t *times)
{
    LP_FOR_LANES (column, lanes) {
        lp_lane *lane = &group->lanes[column];
        uint64_t asked = lp_lane_cycle(lane, times[column]),
                 start = lp_occupancy_first_free(&lane->load_units[unit], asked);
        uint64_t contested = lp_occupancy_hold(&lane->load_units[unit], asked, start, holds[column],
                                               lp_lane_cycle(lane, horizons[column]));
        lp_cast_doubt(&lane->memory.doubts, LP_DOUBT_ORDER, asked, contested);
        times[column] = lp_group_time(group, lane, start);
    }
}
