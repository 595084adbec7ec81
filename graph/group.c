#include "graph/group.h"
#include "costs/branch_unit.h"
#include "costs/latency.h"

lp_group *lp_group_new(unsigned width, const lp_source *source, bool quick)
{
    lp_group *group = lp_alloc_aligned(1, sizeof *group);
    group->width = group->places.width = width;
    group->code = source->code;
    group->quick = quick;
    group->fills = LP_NEW_ARRAY(lp_fill, (size_t)LP_FILL_SETS * LP_FILL_WAYS * width);
    lp_calendar_init(&group->calendar, width);
    return group;
}

static bool recovers_slowly(const lp_weights *weights)
{
    uint64_t refill = (uint64_t)weights->branch_penalty + weights->decode_depth;
    uint64_t undoing = weights->window[LP_WINDOW_ROB] / weights->squash_width;
    /* A wrong path seldom fills even half of the ROB. */
    return lp_shrink((uint32_t)undoing, weights->recovery_keep, 0) > 2 * refill;
}

static bool keeps_return_stack(const lp_scenario *scenario)
{
    bool fixed = lp_scenario_has(scenario, LP_EDIT_RAS_FIX) && !scenario->where;
    return scenario->machine.branch_ras_repair != LP_REPAIR_FULL && !fixed &&
           lp_branch_uses_tables(&scenario->machine);
}

static void note_needs(lp_group *group, const lp_lane *lane, uint32_t bit, unsigned holds)
{
    const lp_scenario *scenario = lane->scenario;
    const lp_machine *machine = &scenario->machine;
    if (scenario->where) group->with_where |= bit;
    if (lp_scenario_has(scenario, LP_EDIT_VALUE_PREDICT)) group->with_values |= bit;
    if (keeps_return_stack(scenario)) group->with_return_stack |= bit;
    if (lane->weights[true].throttles) {
        group->with_throttle |= bit;
        if (machine->wp_throttle_gate == LP_GATE_CONFIDENCE) group->with_confidence_gate |= bit;
        if (machine->wp_throttle_gate == LP_GATE_OCCUPANCY) group->with_occupancy_gate |= bit;
    }
    if (machine->l1i_model == LP_MODEL_RECORDED && holds & LP_COLUMN_FETCH_CYCLES)
        group->with_recorded_fetch |= bit;
    if (machine->l1d_model == LP_MODEL_RECORDED && holds & LP_COLUMN_ACCESS_CYCLES)
        group->with_recorded_data |= bit;
    if (recovers_slowly(&lane->weights[false]) || recovers_slowly(&lane->weights[true]))
        group->with_slow_recovery |= bit;
}

void lp_group_add_lane(lp_group *group, const lp_scenario *scenario, size_t number,
                       const lp_source_facts *facts, lp_lane_result *result)
{
    unsigned column = group->lane_count++;
    const lp_machine *machine = &scenario->machine;
    lp_lane *lane = &group->lanes[column];
    *lane = (lp_lane){
        .scenario = scenario,
        .result = result,
        .number = number,
        .int_dividers = {.capacity = (uint32_t)__builtin_popcount(machine->ports[LP_OP_INT_DIV])},
        .fp_dividers = {.capacity = (uint32_t)__builtin_popcount(machine->ports[LP_OP_FP_DIV])},
        .return_stack = lp_return_stack_new(machine->branch_ras)};
    for (int selected = 0; selected < 2; selected++)
        lane->weights[selected] = lp_weights_of(scenario, selected || !scenario->where,
                                                facts->int_registers, facts->fp_registers);
    group->blocks = machine->core_kind == LP_CORE_EDGE;
    lp_fills fills = {group->fills + (size_t)column * LP_FILL_WAYS,
                      (size_t)group->width * LP_FILL_WAYS};
    lp_memory_init(&lane->memory, machine, result, fills);
    note_needs(group, lane, 1U << column, facts->holds);
}

void lp_group_free(lp_group *group)
{
    if (!group) return;
    for (unsigned i = 0; i < group->lane_count; i++) {
        lp_memory_free(&group->lanes[i].memory);
        lp_occupancy_free(&group->lanes[i].int_dividers);
        lp_occupancy_free(&group->lanes[i].fp_dividers);
        lp_return_stack_free(&group->lanes[i].return_stack);
    }
    for (size_t i = 0; i < LP_COUNT_OF(group->merged); i++) free(group->merged[i].items);
    lp_calendar_free(&group->calendar);
    lp_place_table_free(&group->places);
    free(group->selections.items);
    free(group->stores.items);
    free(group->waits_for_store.items);
    free(group->waits.entries.items);
    free(group->fills);
    free(group);
}

static void add_costs(uint8_t *restrict into, const uint8_t *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++) into[i] |= from[i];
}

/* Lanes that share a model share its column, and lie next to each other. */
static const uint8_t *merge(lp_cost_column *merged, const uint8_t *const *columns, unsigned lanes,
                            size_t count)
{
    const uint8_t *result = columns[0];
    for (unsigned i = 1; i < lanes && count; i++) {
        if (columns[i] == columns[i - 1]) continue;
        LP_RESERVE(*merged, count);
        if (result == columns[0]) result = memcpy(merged->items, columns[0], count);
        add_costs(merged->items, columns[i], count);
    }
    return result;
}

static void select_lanes(lp_group *group, size_t flows)
{
    LP_RESERVE(group->selections, flows);
    uint16_t *selections = group->selections.items;
    for (size_t flow = 0; flow < flows; flow++) selections[flow] = (uint16_t)~group->with_where;
    LP_FOR_LANES (i, group->with_where) {
        const uint8_t *matches = group->lanes[i].matches;
        for (size_t flow = 0; flow < flows; flow++) selections[flow] |= matches[flow] << i;
    }
}

static void enter_open_calls(lp_group *group, const lp_return_pcs *calls)
{
    group->open_calls = calls->count;
    LP_FOR_LANES (i, group->with_return_stack) {
        for (size_t call = 0; call < calls->count; call++)
            lp_return_stack_push(&group->lanes[i].return_stack, calls->items[call]);
    }
}

void lp_group_begin_tile(lp_group *group, const lp_tile *tile, const lp_wired_tile *wired)
{
    const uint8_t *branches[LP_MAX_WIDTH] = {0}, *fetches[LP_MAX_WIDTH] = {0};
    const uint8_t *accesses[LP_MAX_WIDTH] = {0};
    unsigned lanes = group->lane_count;
    for (unsigned i = 0; i < lanes; i++) {
        lp_lane *lane = &group->lanes[i];
        branches[i] = lane->costs.branches;
        fetches[i] = lane->costs.fetches;
        accesses[i] = lane->costs.accesses;
        lane->fetch_traffic_done = lane->data_traffic_done = 0;
    }
    group->tile = tile;
    group->wired = wired;
    group->stores.count = 0;
    LP_RESERVE(group->waits_for_store, (size_t)group->code->count);
    group->branch_costs = merge(&group->merged[0], branches, lanes, tile->flows.count);
    group->fetch_costs = merge(&group->merged[1], fetches, lanes, tile->flows.count);
    group->access_costs = merge(&group->merged[2], accesses, lanes, tile->flows.access_count);
    if (tile->open_calls.count) enter_open_calls(group, &tile->open_calls);
    if (group->with_where) select_lanes(group, tile->flows.count);
}
