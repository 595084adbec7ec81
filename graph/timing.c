#include "graph/timing.h"
#include "base/map.h"
#include <inttypes.h>
#include <string.h>

bool lp_is_doubtful(const lp_lane_result *lane)
{
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++)
        if (lane->counts.caches[cache].untimed_accesses) return true;
    /* In the hunt for disagreement, a lane is off by at most about half of its cycles in doubt for
     * their order, and a tenth of those in doubt for their wrong paths. */
    uint64_t most_error =
        lane->doubtful_cycles[LP_DOUBT_ORDER] / 2 + lane->doubtful_cycles[LP_DOUBT_WRONG_PATH] / 10;
    return most_error > lane->cycles * 3 / 100;
}

void lp_lane_timing_free(lp_lane_timing *timing)
{
    free(timing->part_cycles);
    free(timing->charges.items);
    free(timing->stacks.items);
    lp_stretches_free(&timing->stretches);
    *timing = (lp_lane_timing){0};
}

void lp_timing_add_charges(lp_lane_timing *timing, const lp_place_table *places, unsigned column,
                           const lp_code *code)
{
    for (uint32_t id = 0, count = code->count; id < count; id++) {
        uint64_t cycles = lp_place_table_cycles(places, id, column);
        if (cycles) LP_PUSH(timing->charges, (lp_charge){id, lp_code_at(code, id)->pc, cycles});
    }
}

void lp_timing_add_stacks(lp_lane_timing *timing, const lp_stack_cycles *stacks,
                          const lp_code *code)
{
    lp_stack_charges charges = lp_stack_cycles_list(stacks);
    for (size_t i = 0; i < charges.count; i++)
        LP_PUSH(timing->stacks, (lp_portable_stack_charge){
                                    charges.items[i], lp_code_at(code, charges.items[i].id)->pc});
    free(charges.items);
}

uint64_t lp_timed_instructions(const lp_graph_result *result)
{
    return result->part_count ? result->modelled_instructions : result->instructions;
}

lp_lane_timing lp_graph_timing_of(const lp_graph_result *result, size_t lane, const lp_code *code)
{
    lp_lane_timing timing = {.instructions = lp_timed_instructions(result),
                             .figures = result->lanes[lane],
                             .part_count = result->part_count,
                             .part_cycles = LP_NEW_ARRAY(uint64_t, result->part_count)};
    if (lane == 0) timing.stretches = lp_stretches_copy(&result->stretches);
    for (size_t part = 0; part < result->part_count; part++)
        timing.part_cycles[part] = result->part_cycles[lane * result->part_count + part];
    const lp_place_cycles *places = result->places;
    lp_timing_add_charges(&timing, &places->tables.items[places->lanes[lane].table],
                          places->lanes[lane].column, code);
    if (lane < result->stack_lanes) lp_timing_add_stacks(&timing, result->stacks[lane], code);
    return timing;
}

/* The executed instruction that a charge belongs to. `by_pc` is filled when first needed. */
static uint32_t id_of(const lp_charge *charge, const lp_graph_result *result, const lp_code *code,
                      lp_map *by_pc)
{
    if (charge->id < result->static_count && result->executions[charge->id] &&
        lp_code_at(code, (uint32_t)charge->id)->pc == charge->pc)
        return (uint32_t)charge->id;
    for (uint32_t id = by_pc->count ? 0 : (uint32_t)result->static_count; id--;)
        if (result->executions[id]) *lp_map_at(by_pc, lp_code_at(code, id)->pc) = id;
    return (uint32_t)*lp_map_at(by_pc, charge->pc);
}

static void adopt_stacks(lp_graph_result *result, size_t lane, const lp_code *code,
                         const lp_lane_timing *timing, lp_map *by_pc)
{
    lp_stack_cycles_clear(result->stacks[lane]);
    for (size_t i = 0; i < timing->stacks.count; i++) {
        lp_stack_charge charge = timing->stacks.items[i].charge;
        charge.id =
            id_of(&(lp_charge){charge.id, timing->stacks.items[i].pc, 0}, result, code, by_pc);
        if (charge.stack >= lp_code_stack_count(code)) charge.stack = LP_UNKNOWN_CALLERS;
        lp_stack_cycles_add(result->stacks[lane], charge);
    }
}

static void adopt_stretches(lp_graph_result *result, const lp_code *code,
                            const lp_lane_timing *timing, lp_map *by_pc)
{
    lp_stretches_free(&result->stretches);
    result->stretches = lp_stretches_copy(&timing->stretches);
    for (size_t i = 0; i < result->stretches.charges.count; i++) {
        lp_charge *charge = &result->stretches.charges.items[i];
        charge->id = id_of(charge, result, code, by_pc);
    }
}

lp_status lp_graph_adopt(lp_graph_result *result, size_t lane, const lp_code *code,
                         const lp_lane_timing *timing, lp_error *err)
{
    if (timing->instructions != lp_timed_instructions(result))
        return lp_fail(err, LP_BAD_INPUT,
                       "a second pass saw %" PRIu64 " instructions where the first saw %" PRIu64
                       "; did a file change in between?",
                       timing->instructions, lp_timed_instructions(result));
    result->lanes[lane] = timing->figures;
    for (size_t part = 0; part < result->part_count; part++)
        result->part_cycles[lane * result->part_count + part] = timing->part_cycles[part];
    lp_place_table table = {.width = 1};
    lp_map by_pc = {0};
    for (size_t i = 0; i < timing->charges.count; i++)
        lp_place_table_add(&table, id_of(&timing->charges.items[i], result, code, &by_pc),
                           timing->charges.items[i].cycles);
    if (lane < result->stack_lanes) adopt_stacks(result, lane, code, timing, &by_pc);
    if (lane == 0) adopt_stretches(result, code, timing, &by_pc);
    lp_map_free(&by_pc);
    result->places->lanes[lane].table = (uint32_t)result->places->tables.count;
    result->places->lanes[lane].column = 0;
    LP_PUSH(result->places->tables, table);
    return LP_OK;
}
