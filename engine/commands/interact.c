/* longpole interact: which fixes overlap, and which pay only together. */
#include "engine/call/model.h"
#include "engine/commands/ask.h"

static lp_status run(lp_call *call, lp_error *err)
{
    lp_interact_work *own = call->own;
    const lp_graph_options graph = lp_call_graph_options(call);
    lp_status status = lp_call_begin_passes(
        call, call->scenarios ? call->scenarios : LP_DEFAULT_CAUSES, LP_ONE_PASS, err);
    if (status == LP_OK) status = lp_combine_causes(call->set, &own->combined, err);
    if (status == LP_OK)
        status = lp_answer_workload(&call->workload, own->combined, &graph, &own->answers, err);
    if (status != LP_OK) return status;
    lp_call_take_answers(call, own->answers);
    return lp_interactions_of(own->answers, &own->found, err);
}

static lp_table *causes_table(const lp_interactions *found, bool with_pairs)
{
    static const lp_table_column columns[] = {
        {.key = "name"}, {.key = "cost"}, {.key = "shapley"}, {.key = "shapley_share"}};
    size_t pair_count = with_pairs ? found->count : 0;
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t other = 0; other < pair_count; other++)
        lp_table_add_column(table, (lp_table_column){.key = found->names[other]});
    for (size_t cause = 0; cause < found->count; cause++) {
        lp_cell_text(table, found->names[cause]);
        lp_cell_real(table, found->pairs[cause][cause]);
        lp_cell_real(table, found->shapley[cause]);
        lp_cell_real(table, found->shapley[cause] / found->total);
        for (size_t other = 0; other < pair_count; other++)
            lp_cell_real(table, found->pairs[cause][other]);
    }
    return table;
}

static json_t *as_json(const lp_call *call)
{
    const lp_answers *answers = ((lp_interact_work *)call->own)->answers;
    const lp_interactions *found = &((lp_interact_work *)call->own)->found;
    json_t *root = lp_pass_json(answers), *matrix = json_array();
    for (size_t cause = 0; cause < found->count; cause++)
        json_array_append_new(matrix, lp_json_reals(found->pairs[cause], found->count));
    json_object_update_new(
        root, json_pack("{sI sf so so}", "cycles", (json_int_t)answers->items->figures.cycles,
                        "total", found->total, "causes", lp_rows_json(causes_table(found, false)),
                        "matrix", matrix));
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    return causes_table(&((lp_interact_work *)call->own)->found, true);
}

static void release(void *work)
{
    lp_interact_work *own = work;
    lp_answers_free(own->answers);
    lp_scenario_set_free(own->combined);
}

const lp_command lp_interact_command = {
    .name = "interact",
    .topic = LP_TOPIC_ASK,
    .summary = "interaction costs and Shapley shares: which fixes pay only together",
    .description = "Each scenario of -s fixes one cause; the default set is `causes`. One pass "
                   "answers every combination of up to 10 of them.",
    .examples = "longpole interact -- gzip -c data.tar\n"
                "longpole interact -s my-fixes.ini gzip.mfir",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_QUICK | LP_TAKES_MODEL | LP_TAKES_REGION |
             LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .size = sizeof(lp_interact_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
