#include "model/model.h"
#include "model/paging.h"
#include "model/timing.h"
#include <string.h>

/* A calendar counts a cycle's issues in one byte. */
enum { MAX_ISSUE_WIDTH = 255 };

/* The scenario as it holds for the instructions that its `where` selects, or for the others. */
typedef struct {
    const lp_scenario *scenario;
    bool selected;
    bool is_from_source; /* For the edges out of what its `from` selects. */
} scenario_side;

static bool has_edge_edits(scenario_side side)
{
    return side.selected && (side.is_from_source || !side.scenario->from);
}

static double scale(scenario_side side, lp_edge_kind kind)
{
    return has_edge_edits(side) ? lp_scenario_scale(side.scenario, kind) : 1;
}

static uint32_t added(scenario_side side, lp_edge_kind kind)
{
    return has_edge_edits(side) && scale(side, kind) > 0 ? side.scenario->added_cycles[kind] : 0;
}

static uint32_t as_switch(bool on)
{
    return on ? UINT32_MAX : 0;
}

static uint32_t edited(scenario_side side, lp_edit edit)
{
    return as_switch(side.selected && lp_scenario_has(side.scenario, edit));
}

static uint32_t scaled(scenario_side side, lp_edge_kind kind, uint32_t value)
{
    return (uint32_t)(value * scale(side, kind) + 0.5);
}

static uint32_t weighed(scenario_side side, lp_edge_kind kind, uint32_t cycles)
{
    return scaled(side, kind, cycles) + added(side, kind);
}

/* The `faster` edit shortens the latencies of execution and of memory, and no other wait. */
static bool gets_faster(lp_edge_kind kind)
{
    return (kind >= LP_EDGE_INT_ALU && kind <= LP_EDGE_DRAM) || kind == LP_EDGE_SERIALIZE ||
           (kind >= LP_EDGE_BLOCK_READ && kind <= LP_EDGE_BLOCK_NULL);
}

static void set_kinds(lp_weights *weights, scenario_side side)
{
    const lp_machine *machine = &side.scenario->machine;
    uint32_t faster = (uint32_t)((1 - machine->faster_by) * LP_KEEP_ALL + 0.5);
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        bool shrinks = edited(side, LP_EDIT_FASTER) && gets_faster(kind);
        weights->keep[kind] = scaled(side, kind, shrinks ? faster : LP_KEEP_ALL);
        weights->added[kind] = added(side, kind);
        weights->has[kind] = as_switch(scale(side, kind) > 0);
    }
    weights->has[LP_EDGE_IN_ORDER] &= as_switch(machine->core_kind == LP_CORE_INORDER);
    weights->has[LP_EDGE_THROTTLE] &= edited(side, LP_EDIT_WP_THROTTLE);
}

#define AS_SIZE(machine, name, key, ...) (machine)->key,

static void set_sizes(lp_weights *weights, const lp_machine *machine, const lp_source_facts *facts)
{
    const uint32_t sizes[] = {LP_RESOURCES(AS_SIZE, machine)};
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++) {
        uint64_t takers = lp_resources[id].takers;
        uint32_t reserved = takers == LP_BY_INT_RESULT  ? facts->int_registers
                            : takers == LP_BY_FP_RESULT ? facts->fp_registers
                                                        : 0;
        uint32_t most = LP_WIDTH_BITS >> id & 1 ? LP_UNLIMITED : LP_MAX_WINDOW;
        uint32_t size = sizes[id] > reserved ? sizes[id] - reserved : 1;
        weights->size[id] = weights->has[lp_resources[id].kind] ? LP_MIN(size, most) : most;
    }
    if (machine->core_micro_ops == LP_WHOLE_INSTRUCTIONS)
        weights->size[LP_RESOURCE_INT_REGS] =
            LP_MAX(weights->size[LP_RESOURCE_INT_REGS], (uint32_t)LP_SLOT_OPS * LP_MAX_OP_DESTS);
    weights->size[LP_RESOURCE_GATES] = machine->wp_throttle_limit + 1;
    weights->issue_width = weights->has[LP_EDGE_PORT] ? machine->core_issue_width : MAX_ISSUE_WIDTH;
}

static void scale_dividers(lp_weights *weights, scenario_side side)
{
    const lp_edge_kind kinds[] = {LP_EDGE_INT_DIV, LP_EDGE_FP_DIV};
    for (lp_divider unit = 0; unit < LP_COUNT_OF(kinds); unit++)
        weights->interval_keep[unit] = scaled(side, LP_EDGE_DIVIDER, weights->keep[kinds[unit]]);
}

/* An EDGE core's limits count blocks, bytes and writes, in place of those that count slots. */
static void set_block_limits(lp_weights *weights, const lp_machine *machine)
{
    weights->block_format = machine->edge_format;
    weights->block_fetch_bytes =
        weights->has[LP_EDGE_FETCH_WIDTH] ? machine->edge_fetch_bytes : LP_UNLIMITED;
    weights->block_writes = weights->size[LP_RESOURCE_COMMIT_WIDTH];
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++)
        if (lp_resources[id].takers || id == LP_RESOURCE_SCHEDULER)
            weights->size[id] = LP_WIDTH_BITS >> id & 1 ? LP_UNLIMITED : LP_MAX_WINDOW;
    weights->has[LP_EDGE_THROTTLE] = 0;
}

static void set_schedulers(lp_weights *weights, const lp_machine *machine)
{
    const double shares[] = {1, machine->core_iq_int, machine->core_iq_fp, machine->core_iq_memory};
    uint32_t whole = weights->size[LP_RESOURCE_SCHEDULER];
    bool is_unlimited = !weights->has[LP_EDGE_IQ] || machine->core_kind == LP_CORE_EDGE;
    for (lp_scheduler_id id = 0; id < LP_SCHEDULER_COUNT; id++) {
        uint32_t size = is_unlimited
                            ? whole
                            : LP_MAX((uint32_t)(whole * shares[id] + 0.5), (uint32_t)LP_SLOT_OPS);
        weights->scheduler_sizes[id % 2] |= size << id / 2 * 16;
        weights->scheduler_entry[id] = 1 | 1U << 8 * (shares[id] > 0 ? id : LP_INT_SCHEDULER);
    }
}

/* An EDGE core has none of these limits. */
static uint32_t width_of(scenario_side side, lp_edge_kind kind, uint32_t key)
{
    return key < LP_ANY_WIDTH && scale(side, kind) > 0 &&
                   side.scenario->machine.core_kind != LP_CORE_EDGE
               ? key
               : LP_UNLIMITED;
}

static bool has_fetch_buffer(const lp_machine *machine)
{
    return machine->core_fetch_buffer && machine->core_kind != LP_CORE_EDGE;
}

static void set_front_end(lp_weights *weights, scenario_side side)
{
    const lp_machine *machine = &side.scenario->machine;
    const uint32_t bubbles[] = {0, machine->branch_btb_l1_bubble, machine->branch_btb_bubble,
                                machine->branch_indirect_bubble};
    for (unsigned i = 0; i < LP_BUBBLE_COUNT; i++) {
        uint32_t cycles = bubbles[i % LP_TARGET_SOURCE_COUNT];
        if (i >= LP_TARGET_SOURCE_COUNT) cycles = LP_MAX(cycles, machine->branch_call_bubble);
        weights->bubble[i] = cycles ? weighed(side, LP_EDGE_BUBBLE, cycles) : 0;
    }
    weights->entry_slots = machine->core_uop_cache_entry;
    if (has_fetch_buffer(machine))
        weights->line_latency = scaled(side, LP_EDGE_ICACHE, machine->l1i_latency);
    weights->fetch_across_lines = as_switch(machine->core_fetch_across_lines);
    weights->fetch_blocks = width_of(side, LP_EDGE_FETCH_BLOCK, machine->core_fetch_blocks);
    weights->fetch_gap = machine->core_kind == LP_CORE_EDGE
                             ? 0
                             : machine->core_fetch_gap & weights->has[LP_EDGE_FETCH_BLOCK];
    weights->decode_width = width_of(side, LP_EDGE_DECODERS, machine->core_decode_width);
    weights->decode_switch = machine->core_decode_switch & weights->has[LP_EDGE_DECODERS];
}

static void set_loads_and_stores(lp_weights *weights, scenario_side side)
{
    const lp_machine *machine = &side.scenario->machine;
    uint32_t real = ~weights->ideal_memory;
    uint32_t gap =
        machine->core_store_drain != LP_DRAIN_UNLIMITED && weights->has[LP_EDGE_STORE_RATE];
    weights->posted_stores = as_switch(machine->core_posted_stores);
    weights->has[LP_EDGE_STORE_DRAIN] &= ~weights->posted_stores;
    weights->memory_wait = machine->core_memory_wait;
    weights->forward_fail_blocks = as_switch(machine->core_forward_fail_blocks);
    weights->split_penalty = weighed(side, LP_EDGE_SPLIT, machine->core_split_penalty) & real;
    weights->page_split_penalty =
        scaled(side, LP_EDGE_SPLIT, machine->core_page_split_penalty) & real;
    weights->alias_penalty = weighed(side, LP_EDGE_ALIAS, machine->core_alias_penalty) & real;
    if (machine->core_conflict_penalty && machine->l1d_model == LP_MODEL_TAGS)
        weights->conflict_penalty =
            weighed(side, LP_EDGE_ALIAS, machine->core_conflict_penalty) & real;
    weights->conflict_lines =
        (uint32_t)LP_MAX(machine->l1d_size >> LP_SMALL_PAGE_BITS, (uint64_t)machine->l1d_ways);
    weights->drain_gap[false] = gap;
    weights->drain_gap[true] = gap && machine->core_store_drain == LP_DRAIN_SINGLE;
    weights->split_drain = weighed(side, LP_EDGE_SPLIT, gap) & real;
}

static lp_weights weights_of(scenario_side side, const lp_source_facts *facts)
{
    const lp_machine *machine = &side.scenario->machine;
    uint32_t penalty = scaled(side, LP_EDGE_MISPREDICT, machine->branch_penalty);
    lp_weights weights = {
        .decode_depth = weighed(side, LP_EDGE_DECODE,
                                machine->core_decode_depth +
                                    (has_fetch_buffer(machine) ? 0 : machine->l1i_latency)),
        .branch_penalty = penalty + added(side, LP_EDGE_MISPREDICT),
        .btb_penalty = weighed(side, LP_EDGE_BTB, machine->branch_btb_miss_penalty),
        .value_penalty = weighed(side, LP_EDGE_VALUE_SQUASH, machine->branch_penalty),
        .replay_penalty = weighed(side, LP_EDGE_MEMORY_ORDER, penalty),
        .squash_width = machine->core_squash_width,
        .retire_cycles = 1 + machine->core_commit_delay,
        .renamed_ahead = machine->core_hold_squashed ? machine->core_dispatch_width : 0,
        .recovery_delay = machine->core_recovery_delay,
        .forward_latency = weighed(side, LP_EDGE_STORE_FORWARD, machine->core_forward_latency),
        .forward_fail_penalty =
            scaled(side, LP_EDGE_STORE_FORWARD, machine->core_forward_fail_penalty),
        .ideal_fetch =
            edited(side, LP_EDIT_IDEAL_FETCH) | as_switch(scale(side, LP_EDGE_ICACHE) == 0),
        .ideal_branch = edited(side, LP_EDIT_IDEAL_BRANCH),
        .ideal_memory = edited(side, LP_EDIT_IDEAL_MEMORY),
        .wrong_path = ~edited(side, LP_EDIT_NO_WRONG_PATH),
        .ras_fix = edited(side, LP_EDIT_RAS_FIX),
        .predicts_values = edited(side, LP_EDIT_VALUE_PREDICT)};
    if (machine->core_serial_recovery)
        weights.recovery_delay += LP_MAX(weights.branch_penalty + weights.decode_depth, 1U) - 1;
    set_kinds(&weights, side);
    set_sizes(&weights, machine, facts);
    lp_set_timing_rows(machine, &weights);
    scale_dividers(&weights, side);
    if (machine->core_kind == LP_CORE_EDGE) set_block_limits(&weights, machine);
    set_schedulers(&weights, machine);
    set_front_end(&weights, side);
    set_loads_and_stores(&weights, side);
    weights.writeback_width = width_of(side, LP_EDGE_WRITEBACK, machine->core_writeback_width);
    return weights;
}

#define AS_LEVEL(id, section, level, kind) \
    {LP_LEVEL_##level, \
     LP_EDGE_##kind, \
     machine->section##_size, \
     machine->section##_ways, \
     machine->section##_latency, \
     machine->section##_mshrs, \
     machine->section##_prefetch_queue, \
     0, \
     strcmp(machine->section##_prefetcher.name, "none") != 0, \
     machine->section##_model == LP_MODEL_TAGS},

static void list_caches(const lp_machine *machine, lp_cache_level *caches)
{
    const lp_cache_level levels[] = {LP_CACHES(AS_LEVEL)};
    const uint32_t bandwidths[LP_CACHE_COUNT] = {
        [LP_L2] = machine->l2_bandwidth, [LP_LLC] = machine->llc_bandwidth};
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
        caches[id] = levels[id];
        if (!caches[id].size_bytes) caches[id].mshrs = 0;
        if (caches[id].size_bytes && bandwidths[id])
            caches[id].line_cycles = lp_in_whole_ticks((double)LP_LINE_BYTES / bandwidths[id]);
        /* A load passes through L1D's pipeline even without the cache. L1I's is part of decode. */
        if (id == LP_L1I || (id != LP_L1D && !caches[id].size_bytes)) caches[id].latency = 0;
    }
}

uint32_t lp_load_to_use(const lp_machine *machine, lp_level level)
{
    lp_cache_level caches[LP_CACHE_COUNT];
    list_caches(machine, caches);
    uint32_t cycles =
        level == LP_LEVEL_DRAM ? lp_machine_cycles(machine, machine->dram_latency) : 0;
    for (lp_cache_id id = LP_L1D; id < LP_CACHE_COUNT && caches[id].level <= level; id++)
        cycles += caches[id].latency;
    return cycles;
}

void lp_model_compile(const lp_scenario *scenario, const lp_source_facts *facts, lp_model *out)
{
    const lp_machine *machine = &scenario->machine;
    out->scenario = scenario;
    out->weights[false] = weights_of((scenario_side){scenario, !scenario->where, false}, facts);
    out->weights[true] = weights_of((scenario_side){scenario, true, false}, facts);
    out->sourced = weights_of((scenario_side){scenario, true, true}, facts);
    out->edits_edges = scenario->from ? scenario->scaled_edges || scenario->delayed_edges
                                      : scenario->added_cycles[LP_EDGE_DATA];
    out->gates_fetch =
        out->weights[true].has[LP_EDGE_THROTTLE] && machine->wp_throttle_stage == LP_GATE_AT_FETCH;
    out->decoding = lp_decoding_of(machine, facts);
    list_caches(machine, out->caches);
    out->crowded_scheduler = machine->wp_throttle_occupancy * machine->core_iq;
    out->dram = lp_dram_of(machine);
    out->paging = lp_paging_of(machine, facts);
    out->walkers = machine->tlb_walkers;
    out->stlb_latency = machine->tlb_stlb_latency;
    out->walk_latency = machine->tlb_walk_latency;
    out->first_walk = machine->tlb_first_walk;
    out->store_set_bytes = machine->core_store_sets;
    out->store_set_period = machine->core_store_set_period;
    out->holds_squashed = machine->core_hold_squashed;
    out->binds_ports = machine->core_port_binding;
    out->caches[LP_L2].prefetches |= machine->l2_adjacent_line;
    out->dividers[LP_ACCELERATOR] = 1;
    /* A plug-in may send its lines to the levels below its own. */
    out->caches[LP_L2].prefetches |= lp_plugin_path(machine->l1i_prefetcher.name) ||
                                     lp_plugin_path(machine->l1d_prefetcher.name);
    out->caches[LP_LLC].prefetches |= lp_plugin_path(machine->l1i_prefetcher.name) ||
                                      lp_plugin_path(machine->l1d_prefetcher.name) ||
                                      lp_plugin_path(machine->l2_prefetcher.name);
    out->dividers[LP_INT_DIVIDER] = (uint32_t)__builtin_popcount(machine->ports[LP_OP_INT_DIV]);
    out->dividers[LP_FP_DIVIDER] = (uint32_t)__builtin_popcount(machine->ports[LP_OP_FP_DIV]);
}

lp_model *lp_models_compile(const lp_scenario *scenarios, size_t count,
                            const lp_source_facts *facts)
{
    lp_model *models = LP_NEW_ARRAY(lp_model, count);
    for (size_t i = 0; i < count; i++) lp_model_compile(&scenarios[i], facts, &models[i]);
    return models;
}
