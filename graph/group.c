#include "graph/group.h"
#include "costs/branch_unit.h"
#include <assert.h>

lp_group *lp_group_new(unsigned width, const lp_code *code, bool traces)
{
    lp_group *group = lp_alloc_aligned(1, sizeof *group);
    group->width = group->places.width = width;
    group->code = code;
    group->traces = traces;
    group->fills = LP_NEW_ARRAY(lp_fill, (size_t)LP_FILL_SETS * LP_FILL_WAYS * width);
    lp_calendar_init(&group->calendar, width);
    return group;
}

static bool keeps_return_stack(const lp_model *model)
{
    const lp_machine *machine = &model->scenario->machine;
    return machine->branch_ras_repair != LP_REPAIR_FULL && !model->weights[false].ras_fix &&
           lp_branch_uses_tables(machine);
}

static void share_binding(lp_group *group, const uint32_t *ports, uint32_t bit)
{
    lp_shared_binding *binding = group->bindings, *end = binding + group->binding_count;
    while (binding < end && memcmp(binding->ports, ports, LP_TIMING_ROWS * sizeof *ports) != 0)
        binding++;
    group->binding_count += binding == end;
    binding->ports = ports;
    binding->lanes |= bit;
}

static void note_needs(lp_group *group, const lp_model *model, uint32_t bit, unsigned holds)
{
    const lp_machine *machine = &model->scenario->machine;
    if (model->scenario->where) group->with_where |= bit;
    if (model->scenario->from) group->with_from |= bit;
    if (model->edits_edges) group->with_edited_edges |= bit;
    if (model->weights[true].predicts_values) group->with_values |= bit;
    if (model->binds_ports) share_binding(group, model->weights->ports, bit);
    if (model->weights->memory_wait) group->with_memory_wait |= bit;
    if (model->weights->writeback_width < LP_UNLIMITED) group->with_writeback_limit |= bit;
    if (model->weights[false].line_latency | model->weights[true].line_latency)
        group->with_fetch_buffer |= bit;
    if (model->store_set_bytes) group->with_store_sets |= bit;
    if (model->holds_squashed) group->with_squashed_entries |= bit;
    if (keeps_return_stack(model)) group->with_return_stack |= bit;
    if (model->weights[true].has[LP_EDGE_THROTTLE]) {
        group->with_throttle |= bit;
        if (machine->wp_throttle_gate == LP_GATE_CONFIDENCE) group->with_confidence_gate |= bit;
        if (machine->wp_throttle_gate == LP_GATE_OCCUPANCY) group->with_occupancy_gate |= bit;
    }
    if (machine->l1i_model == LP_MODEL_RECORDED && holds & LP_COLUMN_FETCH_CYCLES)
        group->with_recorded_fetch |= bit;
    if (machine->l1d_model == LP_MODEL_RECORDED && holds & LP_COLUMN_ACCESS_CYCLES)
        group->with_recorded_data |= bit;
}

void lp_group_add_lane(lp_group *group, const lp_model *model, size_t number,
                       const lp_source_facts *facts, lp_lane_result *result)
{
    unsigned column = group->lane_count++;
    assert(column < group->width);
    lp_lane *lane = &group->lanes[column];
    *lane = (lp_lane){.model = model,
                      .result = result,
                      .number = number,
                      .return_stack = lp_return_stack_new(model->scenario->machine.branch_ras)};
    for (lp_divider unit = 0; unit < LP_DIVIDER_COUNT; unit++)
        lane->dividers[unit].capacity = model->dividers[unit];
    for (lp_load_unit unit = 0; unit < LP_LOAD_UNIT_COUNT; unit++)
        lane->load_units[unit].capacity = 1;
    group->blocks = model->decoding.edge_blocks;
    lp_fills fills = {.first_set = group->fills + (size_t)column * LP_FILL_WAYS,
                      (size_t)group->width * LP_FILL_WAYS};
    lp_lane_memory_init(&lane->memory, model, result, fills);
    note_needs(group, model, 1U << column, facts->holds);
}

void lp_group_trace_stacks(lp_group *group, unsigned column, lp_stack_cycles *stacks)
{
    group->lanes[column].stacks = stacks;
    group->with_stacks |= 1U << column;
}

void lp_group_charge_stack(lp_group *group, const lp_node *node, const uint32_t *cycles)
{
    const uint32_t stack = group->wired->stacks.items[node - group->wired->nodes.items];
    const double weight = group->places.weight ? group->places.weight : 1;
    LP_FOR_LANES (column, group->with_stacks) {
        if (cycles[column])
            lp_stack_cycles_add(
                group->lanes[column].stacks,
                (lp_stack_charge){stack, node->op->instruction, weight * cycles[column]});
    }
}

void lp_group_free(lp_group *group)
{
    if (!group) return;
    for (unsigned i = 0; i < group->lane_count; i++) {
        lp_lane_memory_free(&group->lanes[i].memory);
        for (lp_divider unit = 0; unit < LP_DIVIDER_COUNT; unit++)
            lp_occupancy_free(&group->lanes[i].dividers[unit]);
        for (lp_load_unit unit = 0; unit < LP_LOAD_UNIT_COUNT; unit++)
            lp_occupancy_free(&group->lanes[i].load_units[unit]);
        lp_map_free(&group->lanes[i].waits_until);
        lp_return_stack_free(&group->lanes[i].return_stack);
    }
    for (size_t i = 0; i < LP_COUNT_OF(group->merged); i++) free(group->merged[i].items);
    lp_calendar_free(&group->calendar);
    lp_place_table_free(&group->places);
    free(group->selections.items);
    free(group->stores.items);
    free(group->mispredicted_flows.items);
    free(group->waits_for_store.items);
    lp_wait_log_free(&group->waits);
    free(group->fills);
    free(group);
}

lp_status lp_fail_too_slow(lp_error *err)
{
    return lp_fail(
        err, LP_UNSUPPORTED,
        "a scenario's latencies are too long for the graph, which allows about 30 million "
        "cycles across one ROB and 100,000 for the average micro-op; shorten them");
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

static void share_column(lp_shared_columns *columns, const uint8_t *costs, unsigned lane)
{
    unsigned at = 0;
    if (!costs) return;
    while (at < columns->count && columns->items[at].costs != costs) at++;
    if (at == columns->count) columns->items[columns->count++].lanes = 0;
    columns->items[at].costs = costs;
    columns->items[at].lanes |= 1U << lane;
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
    if (group->traces)
        lp_wait_log_slide(&group->waits, (uint32_t)(wired->first_number - group->first_number),
                          (uint32_t)wired->history, (uint32_t)wired->nodes.count);
    group->branch_columns.count = group->decoded_columns.count = 0;
    for (unsigned i = 0; i < lanes; i++) {
        lp_lane *lane = &group->lanes[i];
        share_column(&group->branch_columns, lane->costs.branches, i);
        share_column(&group->decoded_columns, lane->costs.decoded, i);
        if (lane->memory.paging.advised) lane->memory.paging.advised = &tile->huge_pages;
    }
    group->first_number = wired->first_number;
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
