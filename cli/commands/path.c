/* longpole path: the critical path in detail, the paths behind it, and slack. */
#include "base/number.h"
#include "cli/answers/answers.h"
#include "engine/next_paths.h"
#include "engine/slack.h"

/* After "kind", in the order of lp_grouping. */
enum { BY_KIND };
static const char *const grouping_names[] = {"kind", "function", "pc", "line", "loop"};

typedef struct {
    unsigned by;
    uint64_t paths, top;
    bool slack, quick;
} path_options;

static const lp_option options[] = {
    {LP_OPTION("by", CHOICE, path_options, by, "kind|function|pc|line|loop",
               "what to break the path down by"),
     .fallback = "kind"},
    {LP_OPTION("paths", COUNT, path_options, paths, "K",
               "find K paths, each without the top cause of the one before; implies --slack"),
     .min = 1, .max = LP_EDGE_KIND_COUNT},
    {LP_OPTION("slack", FLAG, path_options, slack, NULL,
               "measure how much later each instruction could finish")},
    {LP_OPTION("top", COUNT, path_options, top, "N",
               "list N places (default: 15 in a table, and all in JSON and CSV)"),
     .min = 1},
    LP_QUICK_OPTION(path_options),
    {0}};

typedef struct {
    unsigned by;
    size_t rows;
    lp_answers *answers;
    lp_next_paths paths;
    lp_slack slack;
} findings;

static lp_table *breakdown_table(const findings *found, const lp_answer *answer, size_t *unlisted)
{
    *unlisted = 0;
    if (found->by == BY_KIND) return lp_causes_table(&answer->figures, LP_EDGE_KIND_COUNT);
    lp_grouping by = found->by - 1;
    lp_breakdown places = lp_breakdown_of(found->answers, answer, by);
    lp_table *table = lp_places_table(&places, by, answer->figures.cycles, found->rows);
    *unlisted = places.count - lp_table_rows(table);
    lp_breakdown_free(&places);
    return table;
}

static lp_table *paths_table(const lp_next_paths *paths)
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

static lp_table *slack_table(const findings *found)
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

static json_t *path_json(const findings *found, const lp_answer *answer)
{
    if (answer->unanswerable)
        return json_pack("{sn sn sn sn so}", "cycles", "ipc", "critical_path", "breakdown",
                         "unanswerable", lp_json_text(answer->unanswerable));
    size_t unlisted;
    return json_pack("{sI so so so}", "cycles", (json_int_t)answer->figures.cycles, "ipc",
                     lp_json_real(answer->ipc), "critical_path",
                     lp_critical_path_json(&answer->figures), "breakdown",
                     lp_rows_json(breakdown_table(found, answer, &unlisted)));
}

static json_t *findings_json(const findings *found)
{
    const lp_answers *answers = found->answers;
    json_t *root = lp_pass_json(answers), *scenarios = json_array();
    json_object_set_new(root, "by", json_string(grouping_names[found->by]));
    json_object_update_new(root, path_json(found, answers->items));
    for (size_t i = 0; i < answers->count; i++) {
        json_t *row = json_pack("{so}", "name", lp_json_text(answers->items[i].scenario->name));
        json_object_update_new(row, path_json(found, &answers->items[i]));
        json_array_append_new(scenarios, row);
    }
    json_t *paths = lp_rows_json(paths_table(&found->paths));
    for (size_t i = 0; i < found->paths.count; i++)
        json_object_set_new(json_array_get(paths, i), "critical_path",
                            lp_critical_path_json(&found->paths.items[i].figures));
    json_object_set_new(root, "paths", paths);
    json_object_set_new(root, "slack", lp_rows_json(slack_table(found)));
    json_object_set_new(root, "scenarios", scenarios);
    return root;
}

static void show_path(lp_report *report, const findings *found, const lp_answer *answer)
{
    size_t unlisted;
    lp_report_block(report, breakdown_table(found, answer, &unlisted));
    if (unlisted) lp_report_line(report, LP_DIM, "%zu more; --top N lists them", unlisted);
    if (found->by == BY_KIND) lp_show_window(report, answer, found->answers->instructions);
}

static void show_findings(lp_question *question, const findings *found)
{
    lp_report *report = &question->report;
    const lp_answers *answers = found->answers;
    lp_question_introduce(question, answers);
    show_path(report, found, answers->items);
    if (found->paths.count) lp_report_block(report, paths_table(&found->paths));
    if (found->slack.executions) {
        lp_report_heading(report, "Slack in cycles, over a sample of %s instructions",
                          lp_rounded_text(found->slack.executions).text);
        lp_report_table(report, slack_table(found));
    }
    for (const lp_answer *answer = answers->items + 1; answer < answers->items + answers->count;
         answer++) {
        if (answer->unanswerable) {
            lp_report_heading(report, "%s: %s", answer->scenario->name, answer->unanswerable);
            continue;
        }
        lp_report_heading(report, "%s: IPC %.2f, %+.1f%%", answer->scenario->name, answer->ipc,
                          100 * (answer->speedup - 1));
        show_path(report, found, answer);
    }
}

/* CSV has room for one table, so it gets the most particular one that was asked for. */
static lp_table *csv_table(const path_options *own, const findings *found)
{
    size_t unlisted;
    if (own->slack) return slack_table(found);
    if (own->paths) return paths_table(&found->paths);
    return breakdown_table(found, found->answers->items, &unlisted);
}

static lp_status investigate(lp_question *question, const path_options *own, findings *found,
                             lp_error *err)
{
    lp_workload *workload = &question->workload;
    lp_status status =
        lp_answer_workload(workload, question->set, &question->graph, &found->answers, err);
    if (status != LP_OK || found->answers->interrupted) return status;
    if (own->by != BY_KIND && !(found->answers->source->facts.holds & LP_HOLDS_PCS))
        return lp_fail(err, LP_UNSUPPORTED, "--by %s needs instruction addresses, which %s lacks",
                       grouping_names[own->by], question->workload_name);
    if (own->paths)
        status = lp_find_next_paths(workload, found->answers, own->paths, &question->graph,
                                    &found->paths, err);
    if (status == LP_OK && (own->paths || own->slack))
        status = lp_measure_slack(workload, found->answers, &question->graph, &found->slack, err);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    enum { TABLE_ROWS = 15 };
    const path_options *own = call->options;
    size_t usual_rows = call->format == LP_FORMAT_TABLE ? TABLE_ROWS : SIZE_MAX;
    findings found = {.by = own->by, .rows = own->top ? own->top : usual_rows};
    lp_question question;
    lp_question_options asked = {.scenarios = call->scenarios ? call->scenarios : LP_NO_SCENARIOS,
                                 .quick = own->quick,
                                 .several_passes = own->paths || own->slack};
    lp_status status = lp_question_open(call, asked, &question, err);
    if (status == LP_OK) status = investigate(&question, own, &found, err);
    lp_question_answered(&question, found.answers);
    if (status == LP_OK) switch (call->format) {
        case LP_FORMAT_JSON: lp_report_json(&question.report, findings_json(&found)); break;
        case LP_FORMAT_CSV: lp_report_table(&question.report, csv_table(own, &found)); break;
        case LP_FORMAT_TABLE: show_findings(&question, &found); break;
        }
    free(found.paths.items);
    free(found.slack.instructions.items);
    lp_answers_free(found.answers);
    return lp_question_close(&question, status, err);
}

const lp_command lp_path_command = {
    .name = "path",
    .topic = LP_TOPIC_ASK,
    .summary = "break the critical path down by cause or by place",
    .description = "Every breakdown sums to the cycles. With -s, each scenario's path follows the "
                   "baseline's.\n"
                   "--paths says what is critical once the top cause is gone, and so how far that "
                   "caps the gain of fixing it. Each further path takes a pass.",
    .examples = "longpole path --by line gzip.mfir\n"
                "longpole path --paths 3 --count 10M -- xz -9 -c data.tar",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(path_options),
    .run = run,
};
