/* graph/group.h: the lanes that share a vector, with all of their state that does not depend on
 * the instruction set. One thread uses a group at a time.
 * A set of lanes is a bit mask. An array with one time for each lane is as in record.h. */
#ifndef LP_GRAPH_GROUP_H
#define LP_GRAPH_GROUP_H
#include "costs/return_stack.h"
#include "graph/calendar.h"
#include "graph/memory.h"
#include "graph/node.h"
#include "graph/places.h"
#include "graph/tile.h"
#include "model/binding.h"

#define LP_FOR_LANES(lane, set) \
    for (uint32_t rest_ = (set), lane; rest_ && ((lane) = __builtin_ctz(rest_), 1); \
         rest_ &= rest_ - 1)

enum { LP_ARRIVAL_BUCKETS = 256 };

typedef struct {
    const lp_model *model;
    lp_lane_result *result;
    lp_stack_cycles *stacks; /* NULL unless it is traced by call stack. */
    size_t number;           /* Among all the lanes. */
    uint64_t base;           /* The cycle that a time of 0 stands for. */
    uint64_t traced;         /* The cycles that the traceback has accounted for. */

    lp_lane_costs costs;
    const uint8_t *matches, *sources; /* By flow; NULL without a `where`, or a `from`. */
    size_t fetch_traffic_done, data_traffic_done;

    lp_lane_memory memory;
    lp_occupancy dividers[LP_DIVIDER_COUNT], load_units[LP_LOAD_UNIT_COUNT];
    lp_map waits_until; /* By static load: as in lp_site. */
    lp_return_stack return_stack;
    int64_t extra_mispredictions; /* By its own return stack, beyond the replay's. */
} lp_lane;

/* A committed store of the tile in hand. */
typedef struct {
    uint64_t line;
    uint32_t position; /* Of the record that has its commit. */
    uint32_t flags;    /* Of its last node. */
    uint8_t rivals;    /* As in its marks. */
    bool waits;        /* In some lane, it may. Otherwise it has no `line`. */
} lp_queued_store;

/* The distinct columns of one cost, each with the lanes that have it. */
typedef struct {
    unsigned count;
    struct {
        const uint8_t *costs;
        uint32_t lanes;
    } items[LP_MAX_WIDTH];
} lp_shared_columns;

/* Lanes that bind micro-ops to the same ports. */
typedef struct {
    const uint32_t *ports; /* By row. */
    uint32_t lanes;
    lp_port_loads loads;
} lp_shared_binding;

typedef struct {
    lp_calendar calendar;
    /* No line of a bucket arrives later, so most hits need not look for a fill. */
    _Alignas(64) uint32_t latest_arrival[LP_ARRIVAL_BUCKETS][LP_MAX_WIDTH];

    unsigned width, lane_count;
    lp_lane lanes[LP_MAX_WIDTH];
    const lp_code *code;
    const lp_graph_sink *sink; /* Only for a group of one lane. */
    bool traces;
    bool blocks;   /* Its lanes are EDGE cores. */
    bool too_slow; /* A time outgrew its bits. */

    /* The lanes that need each kind of rare work: */
    uint32_t with_where, with_values, with_return_stack, with_throttle;
    uint32_t with_confidence_gate, with_occupancy_gate;
    uint32_t with_stacks, with_recorded_fetch, with_recorded_data;
    uint32_t with_memory_wait, with_store_sets, with_writeback_limit;
    uint32_t with_fetch_buffer, with_squashed_entries, with_from, with_edited_edges;
    unsigned binding_count;
    lp_shared_binding bindings[LP_MAX_WIDTH];
    uint32_t least_depth; /* A shorter wrong path ended of itself, as at a fault. */
    uint64_t open_calls;  /* That the lanes' return stacks have seen. */

    /* The tile in hand. Each column of costs is the union over the lanes. */
    const lp_tile *tile;
    const lp_wired_tile *wired;
    uint64_t first_number; /* Of its nodes, which outlasts it. */
    const uint8_t *branch_costs, *fetch_costs, *access_costs;
    lp_cost_column merged[3];
    lp_shared_columns branch_columns, decoded_columns;
    LP_ARRAY(uint16_t) selections; /* By flow: the lanes whose edits apply. */
    LP_ARRAY(lp_queued_store) stores;
    LP_ARRAY(uint32_t) mispredicted_flows; /* Only with a sink. */

    LP_ARRAY(uint32_t) waits_for_store; /* By static load: the lanes that know to. */
    lp_fill *fills;
    lp_wait_log waits;
    lp_place_table places;
} lp_group;

lp_group *lp_group_new(unsigned width, const lp_code *code, bool traces);
void lp_group_add_lane(lp_group *group, const lp_model *model, size_t number,
                       const lp_source_facts *facts, lp_lane_result *result);
void lp_group_trace_stacks(lp_group *group, unsigned column, lp_stack_cycles *stacks);
/* Charges a node of the tile in hand, in those lanes. `cycles` is by lane. */
void lp_group_charge_stack(lp_group *group, const lp_node *node, const uint32_t *cycles);
void lp_group_free(lp_group *group); /* Accepts NULL. */

lp_status lp_fail_too_slow(lp_error *err);

/* Call it once each lane has its `costs` and `matches`. */
void lp_group_begin_tile(lp_group *group, const lp_tile *tile, const lp_wired_tile *wired);

static inline uint32_t lp_group_all(const lp_group *group)
{
    return (1U << group->lane_count) - 1;
}

static inline const lp_weights *lp_lane_weights(const lp_lane *lane, uint32_t flow)
{
    return &lane->model->weights[!lane->matches || lane->matches[flow]];
}

/* The lanes for which `from` selects the node, or that have none. */
static inline uint32_t lp_group_sources(const lp_group *group, const lp_node *node)
{
    uint32_t lanes = ~group->with_from;
    LP_FOR_LANES (column, group->with_from) {
        const uint8_t *sources = group->lanes[column].sources;
        lanes |= (uint32_t)(sources[node->flow] | sources[lp_node_last_flow(node)]) << column;
    }
    return lanes;
}

static inline uint64_t lp_lane_cycle(const lp_lane *lane, uint32_t time)
{
    return lane->base + (time >> LP_RANK_BITS);
}

static inline uint32_t lp_group_time(lp_group *group, const lp_lane *lane, uint64_t cycle)
{
    uint64_t cycles = cycle > lane->base ? cycle - lane->base : 0;
    group->too_slow |= cycles > LP_MAX_CYCLES;
    return (uint32_t)LP_MIN(cycles, (uint64_t)LP_MAX_CYCLES) << LP_RANK_BITS;
}

/* Statistical misses may have no address. Each then gets a line of its own. */
static inline uint64_t lp_group_line(const lp_group *group, const lp_node *node)
{
    uint64_t address = group->tile->flows.addresses[node->access];
    if (!address) address = lp_mix((group->tile->first_flow << 16) + node->access);
    return address / LP_LINE_BYTES;
}

static inline uint32_t *lp_group_latest_arrival(lp_group *group, uint64_t line)
{
    return group->latest_arrival[(line ^ line >> 8) % LP_ARRIVAL_BUCKETS];
}
#endif
