#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/studies.h"
#include "engine/data/answers.h"
#include <math.h>

static lp_table *workloads_table(const lp_campaign_result *result, bool has_programs)
{
    const bool is_sampled = result->suite->score.sampled_instructions;
    const lp_table_column columns[] = {{NULL, "Workload", LP_SHOW_TEXT, 0},
                                       {NULL, "instructions", LP_SHOW_NUMBER, 0},
                                       {NULL, is_sampled ? "sampled" : NULL, LP_SHOW_NUMBER, 0},
                                       {NULL, "IPC", LP_SHOW_NUMBER, 2},
                                       {NULL, "gains most from", LP_SHOW_TEXT, 0},
                                       {NULL, "gain", LP_SHOW_CHANGE, 1},
                                       {NULL, is_sampled ? "+/-" : NULL, LP_SHOW_PERCENT, 1},
                                       {NULL, has_programs ? "program" : NULL, LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t w = 0; w < result->workloads.count; w++) {
        const lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure) continue;
        size_t best = 0;
        for (size_t s = 1; s < result->set->scenarios.count; s++)
            if (lp_speedup_on(result, w, s) > lp_speedup_on(result, w, best)) best = s;
        lp_cell_text(table, workload->name);
        lp_cell_text(table, lp_rounded_text(workload->instructions).text);
        lp_cell_text(table, workload->is_sampled
                                ? lp_rounded_text(workload->modelled_instructions).text
                                : "all");
        lp_cell_real(table, 1 / workload->outcomes->cpi);
        lp_cell_text(table, best ? result->set->scenarios.items[best].name : NULL);
        lp_cell_gain(table, best ? lp_speedup_on(result, w, best) : NAN);
        lp_cell_real(table, best ? lp_speedup_margin_of(&workload->outcomes[best].score) : NAN);
        lp_cell_text(table, lp_ending_name(&workload->ending));
    }
    return table;
}

static int by_mean(const void *a, const void *b, void *context)
{
    const lp_suite_outcome *suite = context;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    double difference = suite[first].score.speedup - suite[second].score.speedup;
    if (difference != 0) return difference > 0 ? -1 : 1;
    return first < second ? -1 : 1;
}

static void add_scenario(lp_table *table, const lp_campaign_result *result, size_t s)
{
    const lp_suite_outcome *suite = &result->suite[s];
    const char *name = result->set->scenarios.items[s].name;
    if (suite->answered + result->failures == result->workloads.count)
        lp_cell_text(table, name);
    else
        lp_cell_printf(table, "%s (%zu of %zu)", name, suite->answered,
                       result->workloads.count - result->failures);
    lp_cell_gain(table, suite->score.speedup);
    lp_cell_real(table, lp_speedup_margin_of(&suite->score));
    lp_cell_gain(table, suite->score.simulated);
    lp_cell_gain(table, lp_speedup_on(result, suite->worst, s));
    lp_cell_text(table, result->workloads.items[suite->worst].name);
    lp_cell_gain(table, lp_speedup_on(result, suite->best, s));
    lp_cell_text(table, result->workloads.items[suite->best].name);
}

static void show_scenarios(lp_report *report, const lp_campaign_result *result, size_t rows)
{
    const bool is_sampled = result->suite->score.sampled_instructions;
    bool verified = !isnan(result->suite->score.simulated);
    const lp_table_column columns[] = {{NULL, "What if", LP_SHOW_TEXT, 0},
                                       {NULL, "geomean", LP_SHOW_CHANGE, 1},
                                       {NULL, is_sampled ? "+/-" : NULL, LP_SHOW_PERCENT, 1},
                                       {NULL, verified ? "simulated" : NULL, LP_SHOW_CHANGE, 1},
                                       {NULL, "worst", LP_SHOW_CHANGE, 1},
                                       {NULL, "on", LP_SHOW_TEXT, 0},
                                       {NULL, "best", LP_SHOW_CHANGE, 1},
                                       {NULL, "on", LP_SHOW_TEXT, 0}};
    LP_ARRAY(size_t) order = {0};
    for (size_t s = 1; s < result->set->scenarios.count; s++)
        if (result->suite[s].answered) LP_PUSH(order, s);
    size_t unanswered = result->set->scenarios.count - 1 - order.count;
    if (order.count) {
        qsort_r(order.items, order.count, sizeof *order.items, by_mean, result->suite);
        lp_table *table = LP_TABLE_OF(columns);
        for (size_t i = 0; i < rows && i < order.count; i++)
            add_scenario(table, result, order.items[i]);
        lp_report_block(report, table);
    }
    if (order.count > rows)
        lp_report_line(report, LP_DIM, "%zu more; --all lists them", order.count - rows);
    if (unanswered)
        lp_report_line(report, LP_CAUTION,
                       "No workload can answer %zu more; --format json says why", unanswered);
    free(order.items);
}

void lp_show_campaign(lp_report *report, const lp_call *call)
{
    const lp_campaign_work *own = call->own;
    const lp_campaign_result *result = &own->result;
    enum { SCENARIO_ROWS = 20 };
    size_t count = result->workloads.count;
    lp_report_heading(report, "%s on %s: %zu of %zu workloads", call->title,
                      result->set->scenarios.items->machine.name, count - result->failures, count);
    if (result->failures == count) return;
    lp_report_block(report, workloads_table(result, call->ending->is_live));
    show_scenarios(report, result, own->all ? SIZE_MAX : SCENARIO_ROWS);
}

lp_status lp_finish_campaign(lp_call *call, lp_error *err)
{
    (void)err;
    const lp_campaign_result *result = &((lp_campaign_work *)call->own)->result;
    for (size_t w = 0; w < result->workloads.count; w++) {
        const lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure) lp_complain("%s failed: %s", workload->name, workload->failure);
    }
    return LP_OK;
}
