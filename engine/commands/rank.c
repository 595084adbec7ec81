/* longpole rank: what fixing one branch, load, divide, chain or function would gain. */
#include "engine/call/model.h"
#include "engine/commands/ask.h"
#include <math.h>

static const lp_option options[] = {
    {LP_OPTION("top", COUNT, lp_rank_work, top, "N", "try this many places of each kind"),
     .fallback = "5", .min = 1, .max = 1000},
    {0}};

static lp_status run(lp_call *call, lp_error *err)
{
    lp_rank_work *own = call->own;
    const lp_graph_options tracing = lp_call_tracing_options(call),
                           graph = lp_call_graph_options(call);
    lp_status status = lp_call_begin_passes(call, LP_NO_SCENARIOS, LP_SEVERAL_PASSES, err);
    if (status == LP_OK && lp_scenario_has_edits(&call->baseline.scenario))
        return lp_fail(err, LP_BAD_INPUT,
                       "rank makes its own edit at each place, so its baseline can have none; set "
                       "only a machine's keys here, and try edits with `longpole whatif -s FILE`");
    if (status == LP_OK)
        status = lp_answer_whole(&call->workload, call->set, &tracing, &own->first, err);
    if (status == LP_OK)
        status = lp_rank_places(&call->workload, own->first, own->top, &graph, &own->ranking, err);
    if (status != LP_OK) return status;
    lp_call_take_answers(call, own->first);
    lp_call_warn_all(call, &own->ranking.answers->warnings);
    return lp_call_verify(call, call->verify, own->ranking.answers, err);
}

static lp_table *new_table(bool verified, bool has_margins)
{
    const lp_table_column columns[] = {
        {"kind", "Fixing only", LP_SHOW_TEXT, 0},
        {"name", "at", LP_SHOW_FUNCTION, 0},
        {"speedup", NULL, LP_SHOW_NUMBER, 0},
        {NULL, "gain", LP_SHOW_CHANGE, 1},
        {NULL, has_margins ? "+/-" : NULL, LP_SHOW_PERCENT, 1},
        {verified ? "verified_speedup" : NULL, NULL, LP_SHOW_NUMBER, 0},
        {NULL, verified ? "simulated" : NULL, LP_SHOW_CHANGE, 1},
        {"path_share", "on path", LP_SHOW_PERCENT, 1},
        {NULL, "source", LP_SHOW_TEXT, 0},
        {"text", NULL, LP_SHOW_TEXT, 0},
        {"function", NULL, LP_SHOW_TEXT, 0},
        {"file", NULL, LP_SHOW_TEXT, 0},
        {"line", NULL, LP_SHOW_PLAIN, 0},
        {"edit", NULL, LP_SHOW_TEXT, 0},
        {"where", NULL, LP_SHOW_TEXT, 0},
        {"remove", NULL, LP_SHOW_TEXT, 0},
        {"speedup_low", NULL, LP_SHOW_NUMBER, 0},
        {"speedup_high", NULL, LP_SHOW_NUMBER, 0}};
    return LP_TABLE_OF(columns);
}

static lp_table *as_table(const lp_call *call)
{
    const lp_ranking *ranking = &((lp_rank_work *)call->own)->ranking;
    const lp_answer *baseline = ranking->answers->items;
    const bool has_margins = ranking->answers->has_margins;
    lp_table *table = new_table(baseline->verified.done, has_margins);
    for (size_t i = 0; i < ranking->fixes.count; i++) {
        const lp_fix *fix = &ranking->fixes.items[i];
        const lp_answer *answer = &ranking->answers->items[fix->scenario];
        double simulated = lp_simulated_speedup(answer, baseline);
        const double margin =
            has_margins && !answer->unanswerable ? answer->speedup * answer->speedup_margin : NAN;
        lp_cell_text(table, lp_fix_kind_name(fix->kind));
        lp_cell_text(table, fix->place.name);
        lp_cell_real(table, answer->speedup);
        lp_cell_gain(table, answer->speedup);
        lp_cell_real(table, margin);
        lp_cell_real(table, simulated);
        lp_cell_gain(table, simulated);
        lp_cell_real(table, lp_share_of(fix->place.cycles, baseline->figures.cycles));
        lp_cell_source(table, &fix->place, fix->kind != LP_FIX_FUNCTION);
        lp_cell_text(table, fix->place.instruction->text);
        lp_cell_text(table, fix->place.function);
        lp_cell_text(table, fix->place.file);
        lp_cell_line_number(table, &fix->place);
        lp_cell_text(table, lp_scenario_setting(answer->scenario, "edit"));
        lp_cell_text(table, lp_where_text(answer->scenario->where));
        lp_cell_text(table, lp_scenario_setting(answer->scenario, "remove"));
        lp_cell_interval(table, answer->speedup, margin);
    }
    return table;
}

static json_t *as_json(const lp_call *call)
{
    const lp_ranking *ranking = &((lp_rank_work *)call->own)->ranking;
    json_t *root = lp_pass_json(ranking->answers), *places = lp_rows_json(as_table(call));
    for (size_t i = 0; i < ranking->fixes.count; i++)
        lp_json_set_confidence(json_array_get(places, i), ranking->answers,
                               &ranking->answers->items[ranking->fixes.items[i].scenario]);
    json_object_set_new(root, "places", places);
    return root;
}

static void release(void *work)
{
    lp_rank_work *own = work;
    lp_ranking_release(&own->ranking);
    lp_answers_free(own->first);
}

const lp_command lp_rank_command = {
    .name = "rank",
    .topic = LP_TOPIC_ASK,
    .summary = "rank branches, loads, chains and functions by the gain of each fix",
    .description = "A place's share of the critical path does not give its gain, since another "
                   "path may lie just behind it. A first pass picks the places, and a second gives "
                   "each a scenario of its own.",
    .examples = "longpole rank -- ./sort input.txt\n"
                "longpole rank --top 20 --verify=top:3 gzip.mfir",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_VERIFY | LP_TAKES_QUICK | LP_TAKES_MACHINE |
             LP_TAKES_THREADS | LP_TAKES_REGION | LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .options = options,
    .size = sizeof(lp_rank_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
