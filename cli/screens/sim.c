#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/ask.h"

static lp_table *top_down_table(const lp_sim_counters *all)
{
    const lp_table_column columns[] = {
        {NULL, "", LP_SHOW_TEXT, 0}, {NULL, "", LP_SHOW_PERCENT, 1}, {NULL, "", LP_SHOW_BAR, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    lp_sim_counter top[LP_TOP_DOWN_CATEGORIES];
    lp_list_top_down(all, top);
    for (size_t i = 0; i < LP_TOP_DOWN_CATEGORIES; i++) {
        double share = lp_share_of(top[i].count, lp_sim_top_down_of(all).slots);
        lp_cell_text(table, top[i].label);
        lp_cell_real(table, share);
        lp_cell_real(table, share);
    }
    return table;
}

static lp_table *events_table(const lp_sim_counter_list *counters, uint64_t instructions)
{
    const lp_table_column columns[] = {{NULL, "event", LP_SHOW_TEXT, 0},
                                       {NULL, "count", LP_SHOW_NUMBER, 0},
                                       {NULL, "per 1,000 instructions", LP_SHOW_NUMBER, 2}};
    lp_table *table = LP_TABLE_OF(columns);
    for (const lp_sim_counter *row = counters->items; row < counters->items + counters->count;
         row++) {
        if (!row->label || !row->count) continue;
        lp_cell_text(table, row->label);
        lp_cell_count(table, row->count);
        lp_cell_real(table, lp_per_thousand(row->count, instructions));
    }
    return table;
}

void lp_show_sim(lp_report *report, const lp_call *call)
{
    const lp_simulation *simulation = &((lp_sim_work *)call->own)->simulation;
    const lp_sim_counters *all = &simulation->counters;
    const lp_source_facts *facts = &simulation->facts;
    lp_report_title(report, call->title, simulation->scenario->machine.name,
                    lp_share_of(all->instructions, all->cycles));
    lp_report_line(report, LP_PLAIN, "%s instructions in %s cycles",
                   lp_grouped_text(all->instructions).text, lp_grouped_text(all->cycles).text);
    if (facts->whole_instructions)
        lp_report_line(report, LP_DIM, "Estimated from a sample of %s instructions.",
                       lp_rounded_text(lp_sampled_instructions(facts)).text);
    for (size_t i = 0; i < simulation->scenario->setting_count; i++)
        lp_report_line(report, LP_DIM, "With %s = %s", simulation->scenario->settings[i].key,
                       simulation->scenario->settings[i].value);
    lp_report_assumptions(report, &facts->assumptions);
    lp_report_heading(report, "Dispatch slots");
    lp_report_table(report, top_down_table(all));
    lp_sim_counter_list counters = lp_list_counters(all);
    lp_report_block(report, events_table(&counters, all->instructions));
    free(counters.items);
}
