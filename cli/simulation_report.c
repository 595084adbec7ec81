/* A simulation's counters as JSON, as CSV and as one screen. */
#include "base/number.h"
#include "cli/answers/answers.h"
#include "cli/simulation.h"

typedef struct {
    const char *key, *label;
    uint64_t count;
} counter;

typedef LP_ARRAY(counter) counter_list;

static counter_list list_counters(const lp_sim_counters *all)
{
    const lp_cost_counts *costs = &all->costs;
    const counter rows[] = {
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
    return (counter_list){lp_duplicate(rows, sizeof rows), LP_COUNT_OF(rows), LP_COUNT_OF(rows)};
}

enum { CATEGORIES = 4 };

static void list_top_down(const lp_sim_counters *all, counter rows[CATEGORIES])
{
    lp_sim_top_down top = lp_sim_top_down_of(all);
    const lp_tma_node nodes[] = {LP_TMA_RETIRING, LP_TMA_BAD_SPECULATION, LP_TMA_FRONTEND,
                                 LP_TMA_BACKEND};
    const uint64_t slots[] = {top.retiring, top.bad_speculation, top.frontend_bound,
                              top.backend_bound};
    for (size_t i = 0; i < CATEGORIES; i++)
        rows[i] = (counter){lp_tma_node_terms[nodes[i]].name, lp_tma_node_terms[nodes[i]].words,
                            slots[i]};
}

static void set_counts(json_t *object, const counter *rows, size_t count)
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
    counter top[CATEGORIES];
    list_top_down(all, top);
    json_t *level1 = json_object(), *empty = json_object();
    set_counts(level1, top, CATEGORIES);
    for (lp_stall stall = 0; stall < LP_STALL_BACKEND; stall++)
        lp_json_set_count(empty, lp_stall_words[stall], all->empty_slots[stall]);
    return json_pack("{sI so so}", "slots", (json_int_t)lp_sim_top_down_of(all).slots, "level1",
                     level1, "empty_slots", empty);
}

static json_t *as_json(const lp_simulation *simulation, const counter_list *counters)
{
    const lp_sim_counters *all = &simulation->counters;
    const lp_source_facts *facts = &simulation->facts;
    json_t *root = json_pack("{sI sI so so so ss so so sI}", "instructions",
                             (json_int_t)all->instructions, "cycles", (json_int_t)all->cycles,
                             "ipc", lp_json_real(lp_share_of(all->instructions, all->cycles)),
                             "seconds", lp_json_real(seconds_of(simulation)), "machine",
                             lp_json_text(simulation->scenario->machine.name), "mode",
                             simulation->mode, "scenario", lp_json_text(simulation->scenario->name),
                             "settings", lp_settings_json(simulation->scenario),
                             "warmup_instructions", (json_int_t)all->warmup_instructions);
    set_counts(root, counters->items, counters->count);
    json_object_update_new(root, slots_json(all));
    json_object_set_new(root, "assumptions", lp_json_names(&facts->assumptions));
    json_object_set_new(root, "warnings", lp_json_names(&facts->warnings));
    return root;
}

/* One row, so that the reports of several runs can be joined. */
static lp_table *as_csv(const lp_sim_counters *all, const counter_list *counters)
{
    const lp_table_column first[] = {{"instructions", NULL, LP_SHOW_NUMBER, 0},
                                     {"cycles", NULL, LP_SHOW_NUMBER, 0},
                                     {"ipc", NULL, LP_SHOW_NUMBER, 0}};
    lp_table *table = LP_TABLE_OF(first);
    for (size_t i = 0; i < counters->count; i++)
        lp_table_add_column(table,
                            (lp_table_column){counters->items[i].key, NULL, LP_SHOW_NUMBER, 0});
    lp_cell_count(table, all->instructions);
    lp_cell_count(table, all->cycles);
    lp_cell_real(table, lp_share_of(all->instructions, all->cycles));
    for (size_t i = 0; i < counters->count; i++) lp_cell_count(table, counters->items[i].count);
    return table;
}

static lp_table *top_down_table(const lp_sim_counters *all)
{
    const lp_table_column columns[] = {
        {NULL, "", LP_SHOW_TEXT, 0}, {NULL, "", LP_SHOW_PERCENT, 1}, {NULL, "", LP_SHOW_BAR, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    counter top[CATEGORIES];
    list_top_down(all, top);
    for (size_t i = 0; i < CATEGORIES; i++) {
        double share = lp_share_of(top[i].count, lp_sim_top_down_of(all).slots);
        lp_cell_text(table, top[i].label);
        lp_cell_real(table, share);
        lp_cell_real(table, share);
    }
    return table;
}

static lp_table *events_table(const counter_list *counters, uint64_t instructions)
{
    const lp_table_column columns[] = {{NULL, "event", LP_SHOW_TEXT, 0},
                                       {NULL, "count", LP_SHOW_NUMBER, 0},
                                       {NULL, "per 1,000 instructions", LP_SHOW_NUMBER, 2}};
    lp_table *table = LP_TABLE_OF(columns);
    for (const counter *row = counters->items; row < counters->items + counters->count; row++) {
        if (!row->label || !row->count) continue;
        lp_cell_text(table, row->label);
        lp_cell_count(table, row->count);
        lp_cell_real(table, lp_per_thousand(row->count, instructions));
    }
    return table;
}

static void show(lp_report *report, const lp_simulation *simulation, const counter_list *counters)
{
    const lp_sim_counters *all = &simulation->counters;
    const lp_source_facts *facts = &simulation->facts;
    lp_report_title(report, simulation->workload_name, simulation->scenario->machine.name,
                    lp_share_of(all->instructions, all->cycles));
    lp_report_line(report, LP_PLAIN, "%s instructions in %s cycles",
                   lp_grouped_text(all->instructions).text, lp_grouped_text(all->cycles).text);
    for (size_t i = 0; i < simulation->scenario->setting_count; i++)
        lp_report_line(report, LP_DIM, "With %s = %s", simulation->scenario->settings[i].key,
                       simulation->scenario->settings[i].value);
    lp_report_assumptions(report, &facts->assumptions);
    lp_report_heading(report, "Dispatch slots");
    lp_report_table(report, top_down_table(all));
    lp_report_block(report, events_table(counters, all->instructions));
}

void lp_report_simulation(lp_report *report, const lp_simulation *simulation)
{
    counter_list counters = list_counters(&simulation->counters);
    switch (report->format) {
    case LP_FORMAT_JSON: lp_report_json(report, as_json(simulation, &counters)); break;
    case LP_FORMAT_CSV: lp_report_table(report, as_csv(&simulation->counters, &counters)); break;
    case LP_FORMAT_TABLE: show(report, simulation, &counters); break;
    }
    free(counters.items);
}
