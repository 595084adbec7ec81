/* longpole sim: one machine, cycle by cycle, and its counters. */
#include "base/text.h"
#include "engine/call/model.h"
#include "engine/commands/ask.h"
#include <strings.h>

static const lp_option options[] = {
    {LP_OPTION("scenario", TEXT, lp_sim_work, scenario, "NAME",
               "which scenario of -s to simulate, if it holds several")},
    LP_STUCK_OPTION(lp_sim_work),
    {0}};

static lp_status fail_to_choose(const lp_call *call, const lp_scenario_set *set, lp_error *err)
{
    const char *wanted = ((const lp_sim_work *)call->own)->scenario;
    lp_text names = {0};
    for (size_t i = 1; i < set->scenarios.count; i++)
        lp_text_printf(&names, "%s'%s'", i > 1 ? ", " : "", set->scenarios.items[i].name);
    if (wanted)
        lp_fail(err, LP_BAD_USAGE, "there is no scenario '%s'; --scenario takes one of %s", wanted,
                lp_text_string(&names));
    else
        lp_fail(err, LP_BAD_USAGE,
                "%s holds %zu scenarios, and sim runs one; use `longpole run --verify` for all, "
                "or --scenario with one of %s",
                call->scenarios, set->scenarios.count - 1, lp_text_string(&names));
    lp_text_free(&names);
    return LP_BAD_USAGE;
}

static const lp_scenario *find_scenario(const lp_scenario_set *set, const char *name)
{
    if (!name)
        return set->scenarios.count <= 2 ? &set->scenarios.items[set->scenarios.count - 1] : NULL;
    for (size_t i = 0; i < set->scenarios.count; i++)
        if (strcasecmp(set->scenarios.items[i].name, name) == 0) return &set->scenarios.items[i];
    return NULL;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_sim_work *own = call->own;
    lp_status status = lp_call_load_scenarios(
        call, call->scenarios || own->scenario ? call->scenarios : LP_NO_SCENARIOS, err);
    if (status != LP_OK) return status;
    own->simulation.scenario = find_scenario(call->set, own->scenario);
    if (!own->simulation.scenario) return fail_to_choose(call, call->set, err);
    status = lp_call_simulate(call, &own->simulation, err);
    if (status == LP_OK) lp_scale_to_whole_run(&own->simulation);
    lp_call_take_facts(call, &own->simulation.facts);
    return status;
}

lp_sim_counter_list lp_list_counters(const lp_sim_counters *all)
{
    const lp_cost_counts *costs = &all->costs;
    const lp_sim_counter rows[] = {
        {"branches", NULL, costs->branches},
        {"mispredictions", "mispredictions", costs->mispredictions},
        {"return_stack_mispredictions", "  of returns, after a wrong path's damage",
         all->return_stack_mispredictions},
        {"mispredictions_without_path", "  with no wrong path to fetch",
         all->mispredictions_without_path},
        {"nested_mispredictions", NULL, all->nested_mispredictions},
        {"btb_misses", "BTB misses", costs->btb_misses},
        {"wrong_path_instructions", "wrong-path instructions fetched",
         all->wrong_path_instructions},
        {"wrong_path_loads", NULL, all->wrong_path_loads},
        {"wrong_path_l1d_misses", "wrong-path L1D misses", all->wrong_path_misses},
        {"memory_order_squashes", "memory-order squashes", all->memory_order_squashes},
        {"value_squashes", "value squashes", all->value_squashes},
        {"values_predicted", "load values predicted right", costs->values_right},
        {"loads", NULL, costs->loads},
        {"forwarded_loads", "loads forwarded from a store", all->forwarded_loads},
        {"l1i_misses", "L1I misses", costs->caches[LP_L1I].misses},
        {"l1d_misses", "L1D misses", costs->caches[LP_L1D].misses},
        {"l2_misses", "L2 misses", costs->caches[LP_L2].misses},
        {"llc_misses", "LLC misses", costs->caches[LP_LLC].misses},
        {"merged_misses", NULL, all->merged_misses},
        {"itlb_misses", NULL, costs->itlb_misses},
        {"dtlb_misses", "data TLB misses", costs->dtlb_misses},
        {"page_walks", NULL, costs->page_walks},
        {"dram_reads", "DRAM reads", all->dram_reads},
        {"dram_writes", "DRAM writes", all->dram_writes},
        {"dram_row_hits", NULL, all->dram_row_hits}};
    return (lp_sim_counter_list){lp_duplicate(rows, sizeof rows), LP_COUNT_OF(rows),
                                 LP_COUNT_OF(rows)};
}

void lp_list_top_down(const lp_sim_counters *all, lp_sim_counter rows[LP_TOP_DOWN_CATEGORIES])
{
    lp_sim_top_down top = lp_sim_top_down_of(all);
    const lp_tma_node nodes[] = {LP_TMA_RETIRING, LP_TMA_BAD_SPECULATION, LP_TMA_FRONTEND,
                                 LP_TMA_BACKEND};
    const uint64_t slots[] = {top.retiring, top.bad_speculation, top.frontend_bound,
                              top.backend_bound};
    for (size_t i = 0; i < LP_TOP_DOWN_CATEGORIES; i++)
        rows[i] = (lp_sim_counter){lp_tma_node_terms[nodes[i]].name,
                                   lp_tma_node_terms[nodes[i]].words, slots[i]};
}

static void set_counts(json_t *object, const lp_sim_counter *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) lp_json_set_count(object, rows[i].key, rows[i].count);
}

static double seconds_of(const lp_simulation *simulation)
{
    return (double)simulation->counters.cycles /
           (simulation->scenario->machine.core_frequency * 1e9);
}

static json_t *slots_json(const lp_sim_counters *all)
{
    lp_sim_counter top[LP_TOP_DOWN_CATEGORIES];
    lp_list_top_down(all, top);
    json_t *level1 = json_object(), *empty = json_object();
    set_counts(level1, top, LP_TOP_DOWN_CATEGORIES);
    for (lp_stall stall = 0; stall < LP_STALL_BACKEND; stall++)
        lp_json_set_count(empty, lp_stall_words[stall], all->empty_slots[stall]);
    return json_pack("{sI so so}", "slots", (json_int_t)lp_sim_top_down_of(all).slots, "level1",
                     level1, "empty_slots", empty);
}

static json_t *as_json(const lp_call *call)
{
    const lp_simulation *simulation = &((lp_sim_work *)call->own)->simulation;
    const lp_sim_counters *all = &simulation->counters;
    const lp_source_facts *facts = &simulation->facts;
    json_t *root = json_pack("{sI sI so so so ss so so sI}", "instructions",
                             (json_int_t)all->instructions, "cycles", (json_int_t)all->cycles,
                             "ipc", lp_json_real(lp_share_of(all->instructions, all->cycles)),
                             "seconds", lp_json_real(seconds_of(simulation)), "machine",
                             lp_json_text(simulation->scenario->machine.name), "mode",
                             simulation->executes ? "execution" : "trace", "scenario",
                             lp_json_text(simulation->scenario->name), "settings",
                             lp_settings_json(simulation->scenario), "warmup_instructions",
                             (json_int_t)all->warmup_instructions);
    lp_sim_counter_list counters = lp_list_counters(all);
    set_counts(root, counters.items, counters.count);
    free(counters.items);
    if (facts->whole_instructions)
        lp_json_set_count(root, "sampled_instructions", lp_sampled_instructions(facts));
    json_object_update_new(root, slots_json(all));
    json_object_set_new(root, "assumptions", lp_json_names(&facts->assumptions));
    json_object_set_new(root, "warnings", lp_json_names(&facts->warnings));
    return root;
}

/* One row, so that the reports of several runs can be joined. */
static lp_table *as_table(const lp_call *call)
{
    const lp_sim_counters *all = &((lp_sim_work *)call->own)->simulation.counters;
    lp_sim_counter_list counters = lp_list_counters(all);
    const lp_table_column first[] = {{"instructions", NULL, LP_SHOW_NUMBER, 0},
                                     {"cycles", NULL, LP_SHOW_NUMBER, 0},
                                     {"ipc", NULL, LP_SHOW_NUMBER, 0}};
    lp_table *table = LP_TABLE_OF(first);
    for (size_t i = 0; i < counters.count; i++)
        lp_table_add_column(table,
                            (lp_table_column){counters.items[i].key, NULL, LP_SHOW_NUMBER, 0});
    lp_cell_count(table, all->instructions);
    lp_cell_count(table, all->cycles);
    lp_cell_real(table, lp_share_of(all->instructions, all->cycles));
    for (size_t i = 0; i < counters.count; i++) lp_cell_count(table, counters.items[i].count);
    free(counters.items);
    return table;
}

static void release(void *work)
{
    lp_source_facts_free(&((lp_sim_work *)work)->simulation.facts);
}

const lp_command lp_sim_command = {
    .name = "sim",
    .topic = LP_TOPIC_ASK,
    .summary = "simulate one machine cycle by cycle, and print its counters",
    .description =
        "A program's wrong paths are really executed, and then undone. A trace's are "
        "fetched where it holds them. Nothing is recorded: use `longpole record` for that.",
    .examples = "longpole sim --count 10M -- gzip -c FILE\n"
                "longpole sim -c skylake --set edit=ideal_branch run.mfir\n"
                "longpole sim -s ideas.ini --scenario 'bigger window' -- ./program",
    .takes = LP_SAMPLES | LP_TAKES_MACHINE | LP_TAKES_SCENARIOS | LP_TAKES_REGION | LP_TAKES_INPUT |
             LP_TAKES_PROGRAM | LP_TAKES_REPORT,
    .options = options,
    .size = sizeof(lp_sim_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
