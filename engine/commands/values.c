/* longpole values: the gain of value prediction against the share of loads predicted. */
#include "engine/call/model.h"
#include "engine/commands/ask.h"
#include <math.h>

/* Each pass chooses the loads of the next from its critical path. */
static lp_status run(lp_call *call, lp_error *err)
{
    lp_value_curve *curve = call->own;
    const lp_graph_options graph = lp_call_tracing_options(call);
    lp_status status = lp_call_begin_passes(call, LP_NO_SCENARIOS, LP_SEVERAL_PASSES, err);
    if (status == LP_OK)
        status =
            lp_trace_value_curve(&call->workload, call->set->scenarios.items, &graph, curve, err);
    if (curve->answers) lp_call_warn_all(call, &curve->answers->warnings);
    return status;
}

static double top_gain(const lp_value_points *points)
{
    double top = 0;
    for (size_t i = 0; i < points->count; i++) top = fmax(top, points->items[i].speedup - 1);
    return top;
}

/* `choice` is NULL for points that go by their own names. */
static void add_points(lp_table *table, const char *choice, const lp_value_points *points,
                       double full_bar)
{
    for (size_t i = 0; i < points->count; i++) {
        const lp_value_point *point = &points->items[i];
        lp_cell_text(table, choice ? choice : point->name);
        if (point->static_loads)
            lp_cell_count(table, point->static_loads);
        else
            lp_cell_null(table);
        lp_cell_real(table, point->share);
        lp_cell_real(table, point->wrong);
        lp_cell_real(table, point->speedup);
        lp_cell_gain(table, point->speedup);
        lp_cell_real(table, fmax(point->speedup - 1, 0) / full_bar);
        lp_cell_text(table, point->where);
    }
}

static lp_table *as_table(const lp_call *call)
{
    const lp_value_curve *curve = call->own;
    static const lp_table_column columns[] = {{"choice", "Loads chosen", LP_SHOW_TEXT, 0},
                                              {"static_loads", "static", LP_SHOW_NUMBER, 0},
                                              {"share", "right", LP_SHOW_PERCENT, 1},
                                              {"wrong", "wrong", LP_SHOW_PERCENT, 2},
                                              {"speedup", NULL, LP_SHOW_NUMBER, 0},
                                              {NULL, "gain", LP_SHOW_CHANGE, 1},
                                              {NULL, "", LP_SHOW_BAR, 0},
                                              {"where", NULL, LP_SHOW_TEXT, 0}};
    const double least_full_bar = 0.01;
    double full_bar =
        fmax(fmax(top_gain(&curve->blind), top_gain(&curve->critical)), least_full_bar);
    lp_table *table = LP_TABLE_OF(columns);
    add_points(table, "blind", &curve->blind, full_bar);
    add_points(table, "critical", &curve->critical, full_bar);
    add_points(table, NULL, &curve->real, full_bar);
    return table;
}

static json_t *as_json(const lp_call *call)
{
    json_t *root = lp_pass_json(((lp_value_curve *)call->own)->answers);
    json_object_set_new(root, "points", lp_rows_json(as_table(call)));
    return root;
}

static void release(void *curve)
{
    lp_value_curve_release(curve);
}

const lp_command lp_values_command = {
    .name = "values",
    .topic = LP_TOPIC_ASK,
    .summary = "the gain of value prediction against the share of loads predicted",
    .description = "An oracle predicts loads that are picked blindly, or from the critical path. "
                   "Real last-value and stride predictors follow, with the cost of their mistakes.",
    .examples = "longpole values --count 20M -- ./interpreter\n"
                "longpole values --format csv gzip.mfir",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_QUICK | LP_TAKES_MACHINE | LP_TAKES_THREADS |
             LP_TAKES_REGION | LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .size = sizeof(lp_value_curve),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
