/* longpole path: the critical path in detail, the paths behind it, and slack. */
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/commands/ask.h"
#include "engine/data/stacks.h"

static const char *const grouping_names[] = {"kind", "function", "pc",   "line",
                                             "loop", "caller",   "stack"};

static const lp_option options[] = {
    {LP_OPTION("by", CHOICE, lp_path_work, by, "kind|function|pc|line|loop|caller|stack",
               "what to break the path down by"),
     .fallback = "kind"},
    {LP_OPTION("paths", COUNT, lp_path_work, path_count, "K",
               "find K paths, each without the top cause of the one before; implies --slack"),
     .min = 1, .max = LP_EDGE_KIND_COUNT},
    {LP_OPTION("slack", FLAG, lp_path_work, wants_slack, NULL,
               "measure how much later each instruction could finish")},
    {LP_OPTION("top", COUNT, lp_path_work, rows, "N",
               "list N places (default: 15 in a table, or 30 stacks; all in JSON and CSV, or "
               "10,000 stacks)"),
     .min = 1},
    {LP_OPTION("folded", TEXT, lp_path_work, folded, "FILE",
               "also write the baseline's path as folded stacks"),
     .writes = "folded"},
    {0}};

static lp_status check(lp_call *call, lp_error *err)
{
    (void)err;
    enum { TABLE_ROWS = 15, OUTLINE_ROWS = 30, MOST_STACKS = 10000 };
    lp_path_work *own = call->own;
    const bool by_stack = own->by == LP_PATH_BY_STACK;
    if (!own->rows)
        own->rows = call->format == LP_FORMAT_TABLE ? (by_stack ? OUTLINE_ROWS : TABLE_ROWS)
                                                    : (by_stack ? MOST_STACKS : SIZE_MAX);
    if (call->client && own->folded && lp_is_standard_output(own->folded) &&
        lp_is_standard_output(call->output))
        call->format = LP_FORMAT_NONE; /* Standard output has room for only one of the two. */
    return LP_OK;
}

static lp_status take_stacks(lp_call *call, lp_error *err)
{
    const lp_path_work *own = call->own;
    lp_call_tree tree = {0};
    lp_status status = lp_call_baseline_tree(call, own->answers, &tree, err);
    if (status == LP_OK && own->folded) lp_write_folded(&tree, lp_output_file(call->side_output));
    lp_call_tree_free(&tree);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_path_work *own = call->own;
    lp_workload *workload = &call->workload;
    const lp_graph_options graph = lp_call_tracing_options(call);
    lp_graph_options first = graph;
    first.stack_lanes = own->by >= LP_PATH_BY_CALLER ? SIZE_MAX : own->folded != NULL;
    const bool has_slack = own->path_count || own->wants_slack;
    workload->program.output_to_stderr |= own->folded && lp_is_standard_output(own->folded);
    lp_status status = own->folded ? lp_call_open_output(call, own->folded, LP_OUTPUT_UNNAMED,
                                                         &call->side_output, err)
                                   : LP_OK;
    if (status == LP_OK)
        status = lp_call_begin_passes(call, call->scenarios ? call->scenarios : LP_NO_SCENARIOS,
                                      has_slack ? LP_SEVERAL_PASSES : LP_ONE_PASS, err);
    if (status == LP_OK)
        status = lp_answer_workload(workload, call->set, &first, &own->answers, err);
    if (status == LP_OK) lp_call_take_answers(call, own->answers);
    if (status == LP_OK && first.stack_lanes) status = take_stacks(call, err);
    if (status != LP_OK || own->answers->interrupted) return status;
    if (own->by != LP_PATH_BY_KIND && !(own->answers->source->facts.holds & LP_HOLDS_PCS))
        return lp_fail(err, LP_UNSUPPORTED, "--by %s needs instruction addresses, which %s lacks",
                       grouping_names[own->by], call->title);
    if (own->path_count)
        status =
            lp_find_next_paths(workload, own->answers, own->path_count, &graph, &own->paths, err);
    if (status == LP_OK && has_slack)
        status = lp_measure_slack(workload, own->answers, &graph, &own->slack, err);
    return status;
}

lp_table *lp_path_table(const lp_path_work *found, const lp_answer *answer, size_t *unlisted)
{
    *unlisted = 0;
    if (found->by == LP_PATH_BY_KIND)
        return lp_causes_table(found->answers, answer, LP_EDGE_KIND_COUNT, true);
    lp_grouping by = found->by - 1;
    lp_breakdown places = lp_breakdown_of(found->answers, answer, by);
    lp_table *table = lp_places_table(&places, by, answer->figures.cycles, found->rows);
    *unlisted = places.count - lp_table_rows(table);
    lp_breakdown_free(&places);
    return table;
}

lp_table *lp_next_paths_table(const lp_next_paths *paths)
{
    static const lp_table_column columns[] = {
        {"path", "Path", LP_SHOW_PLAIN, 0},      {"removed", NULL, LP_SHOW_TEXT, 0},
        {NULL, "also without", LP_SHOW_TEXT, 0}, {"cycles", "cycles", LP_SHOW_NUMBER, 0},
        {"speedup", NULL, LP_SHOW_NUMBER, 0},    {NULL, "gain cap", LP_SHOW_CHANGE, 1},
        {"top_kind", NULL, LP_SHOW_TEXT, 0},     {NULL, "limited by", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < paths->count; i++) {
        const lp_next_path *path = &paths->items[i];
        lp_cell_count(table, i + 1);
        lp_cell_text(table, i ? lp_edge_kind_name(path->removed) : NULL);
        lp_cell_text(table, i ? lp_edge_kind_words(path->removed) : NULL);
        lp_cell_count(table, path->figures.cycles);
        lp_cell_real(table, path->speedup);
        lp_cell_gain(table, path->speedup);
        lp_cell_text(table, lp_edge_kind_name(lp_top_kind(&path->figures)));
        lp_cell_limit(table, &path->figures);
    }
    return table;
}

lp_table *lp_slack_table(const lp_path_work *found)
{
    static const lp_table_column columns[] = {{"pc", "Address", LP_SHOW_HEX, 0},
                                              {"text", "instruction", LP_SHOW_TEXT, 0},
                                              {"function", NULL, LP_SHOW_TEXT, 0},
                                              {"executions", "runs", LP_SHOW_NUMBER, 0},
                                              {"critical", "critical", LP_SHOW_PERCENT, 0},
                                              {"min_slack", "least", LP_SHOW_NUMBER, 0},
                                              {"median_slack", "median", LP_SHOW_NUMBER, 0},
                                              {"max_slack", "most", LP_SHOW_NUMBER, 0}};
    const lp_code *code = found->answers->source->code;
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < found->rows && i < found->slack.instructions.count; i++) {
        const lp_instruction_slack *row = &found->slack.instructions.items[i];
        lp_cell_count(table, lp_code_at(code, row->id)->pc);
        lp_cell_text(table, lp_code_at(code, row->id)->text);
        lp_cell_text(table, lp_place_function(lp_code_place(code, row->id)));
        lp_cell_count(table, row->executions);
        lp_cell_real(table, lp_share_of(row->critical, row->executions));
        lp_cell_count(table, row->least);
        lp_cell_count(table, row->median);
        lp_cell_count(table, row->most);
    }
    return table;
}

/* For JSON and CSV. */
static lp_table *breakdown_table(const lp_path_work *found, const lp_answer *answer)
{
    size_t unlisted;
    if (found->by < LP_PATH_BY_CALLER) return lp_path_table(found, answer, &unlisted);
    const bool by_stack = found->by == LP_PATH_BY_STACK;
    lp_call_tree tree =
        lp_call_tree_of(found->answers, answer, by_stack ? LP_NODE_PER_FUNCTION : LP_NODE_PER_LINE);
    lp_table *table =
        by_stack ? lp_stacks_table(&tree, found->rows) : lp_callers_table(&tree, found->rows, NULL);
    lp_call_tree_free(&tree);
    return table;
}

static json_t *breakdown_json(const lp_path_work *found, const lp_answer *answer)
{
    if (found->by != LP_PATH_BY_CALLER)
        return json_pack("{so}", "breakdown", lp_rows_json(breakdown_table(found, answer)));
    lp_call_tree tree = lp_call_tree_of(found->answers, answer, LP_NODE_PER_LINE);
    json_t *both = json_pack("{so so}", "breakdown", lp_callers_json(&tree, found->rows),
                             "own_lines", lp_rows_json(lp_own_lines_table(&tree, found->rows, 0)));
    lp_call_tree_free(&tree);
    return both;
}

static json_t *path_json(const lp_path_work *found, const lp_answer *answer)
{
    if (answer->unanswerable)
        return json_pack("{sn sn sn sn so}", "cycles", "ipc", "critical_path", "breakdown",
                         "unanswerable", lp_json_text(answer->unanswerable));
    json_t *path = json_pack("{sI so so}", "cycles", (json_int_t)answer->figures.cycles, "ipc",
                             lp_json_real(answer->ipc), "critical_path",
                             lp_critical_path_json(&answer->figures));
    json_object_update_new(path, breakdown_json(found, answer));
    return path;
}

static json_t *as_json(const lp_call *call)
{
    const lp_path_work *found = call->own;
    const lp_answers *answers = found->answers;
    json_t *root = lp_pass_json(answers), *scenarios = json_array();
    json_object_set_new(root, "by", json_string(grouping_names[found->by]));
    for (size_t i = 0; i < answers->count; i++) {
        json_t *row = json_pack("{so}", "name", lp_json_text(answers->items[i].scenario->name));
        json_t *path = path_json(found, &answers->items[i]);
        lp_json_set_confidence(path, answers, &answers->items[i]);
        if (!i) json_object_update(root, path);
        json_object_update_new(row, path);
        json_array_append_new(scenarios, row);
    }
    json_t *paths = lp_rows_json(lp_next_paths_table(&found->paths));
    for (size_t i = 0; i < found->paths.count; i++)
        json_object_set_new(json_array_get(paths, i), "critical_path",
                            lp_critical_path_json(&found->paths.items[i].figures));
    json_object_set_new(root, "paths", paths);
    json_object_set_new(root, "slack", lp_rows_json(lp_slack_table(found)));
    json_object_set_new(root, "scenarios", scenarios);
    return root;
}

/* CSV has room for one table, so it gets the most particular one that was asked for. */
static lp_table *as_table(const lp_call *call)
{
    const lp_path_work *own = call->own;
    if (own->wants_slack) return lp_slack_table(own);
    if (own->path_count) return lp_next_paths_table(&own->paths);
    return breakdown_table(own, own->answers->items);
}

static void release(void *work)
{
    lp_path_work *own = work;
    free(own->paths.items);
    free(own->slack.instructions.items);
    lp_answers_free(own->answers);
}

const lp_command lp_path_command = {
    .name = "path",
    .topic = LP_TOPIC_ASK,
    .summary = "break the critical path down by cause, place or caller",
    .description = "Every breakdown sums to the cycles. With -s, each scenario's path follows the "
                   "baseline's.\n"
                   "--by caller gives each function's share with all that it calls, who calls it, "
                   "and which of your own lines lead into libraries. --by stack gives the tree of "
                   "calls. Both count an inlined function as a call.\n"
                   "--paths says what is critical once the top cause is gone, and so how far that "
                   "caps the gain of fixing it. Each further path takes a pass.",
    .examples = "longpole path --by line gzip.mfir\n"
                "longpole path --by caller --folded run.folded -- ./solver\n"
                "longpole path --paths 3 --count 10M -- xz -9 -c data.tar",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_QUICK | LP_TAKES_MODEL | LP_TAKES_REGION |
             LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .options = options,
    .size = sizeof(lp_path_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
