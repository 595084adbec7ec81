/* longpole rank: what fixing one branch, one load or one function would gain. */
#include "cli/answers/answers.h"
#include "engine/ranking.h"

typedef struct {
    uint64_t top;
    const char *verify;
    bool quick;
} rank_options;

static const lp_option options[] = {
    {LP_OPTION("top", COUNT, rank_options, top, "N", "try this many places of each kind"),
     .fallback = "5", .min = 1, .max = 1000},
    LP_VERIFY_OPTION(rank_options),
    LP_QUICK_OPTION(rank_options),
    {0}};

static lp_table *new_table(bool verified)
{
    const lp_table_column columns[] = {
        {"kind", "Fixing only", LP_SHOW_TEXT, 0},
        {"name", "at", LP_SHOW_FUNCTION, 0},
        {"speedup", NULL, LP_SHOW_NUMBER, 0},
        {NULL, "gain", LP_SHOW_CHANGE, 1},
        {verified ? "verified_speedup" : NULL, NULL, LP_SHOW_NUMBER, 0},
        {NULL, verified ? "simulated" : NULL, LP_SHOW_CHANGE, 1},
        {"path_share", "on path", LP_SHOW_PERCENT, 1},
        {NULL, "source", LP_SHOW_TEXT, 0},
        {"text", NULL, LP_SHOW_TEXT, 0},
        {"function", NULL, LP_SHOW_TEXT, 0},
        {"file", NULL, LP_SHOW_TEXT, 0},
        {"line", NULL, LP_SHOW_PLAIN, 0},
        {"edit", NULL, LP_SHOW_TEXT, 0},
        {"where", NULL, LP_SHOW_TEXT, 0}};
    return LP_TABLE_OF(columns);
}

static lp_table *fixes_table(const lp_ranking *ranking)
{
    const lp_answer *baseline = ranking->answers->items;
    lp_table *table = new_table(baseline->verified.done);
    for (size_t i = 0; i < ranking->fixes.count; i++) {
        const lp_fix *fix = &ranking->fixes.items[i];
        const lp_answer *answer = &ranking->answers->items[fix->scenario];
        double simulated = lp_simulated_speedup(answer, baseline);
        lp_cell_text(table, lp_fix_kind_name(fix->kind));
        lp_cell_text(table, fix->place.name);
        lp_cell_real(table, answer->speedup);
        lp_cell_gain(table, answer->speedup);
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
    }
    return table;
}

static void write_ranking(lp_question *question, const lp_ranking *ranking)
{
    lp_report *report = &question->report;
    if (report->format == LP_FORMAT_JSON) {
        json_t *root = lp_pass_json(ranking->answers);
        json_object_set_new(root, "places", lp_rows_json(fixes_table(ranking)));
        lp_report_json(report, root);
        return;
    }
    lp_question_introduce(question, ranking->answers);
    lp_report_block(report, fixes_table(ranking));
    lp_report_line(report, LP_DIM,
                   "A fixed branch is always predicted, and a fixed load always hits. A fixed "
                   "function has both, and no fetch misses.");
}

static lp_status run(lp_call *call, lp_error *err)
{
    const rank_options *own = call->options;
    lp_question question;
    lp_answers *first = NULL;
    lp_ranking ranking = {0};
    lp_question_options asked = {.scenarios = LP_NO_SCENARIOS,
                                 .quick = own->quick,
                                 .verify = own->verify,
                                 .several_passes = true};
    lp_status status = lp_question_open(call, asked, &question, err);
    if (status == LP_OK)
        status = lp_answer_whole(&question.workload, question.set, &question.graph, &first, err);
    if (status == LP_OK)
        status =
            lp_rank_places(&question.workload, first, own->top, &question.graph, &ranking, err);
    if (status == LP_OK) status = lp_question_verify(&question, ranking.answers, err);
    lp_question_answered(&question, ranking.answers);
    if (status == LP_OK) write_ranking(&question, &ranking);
    lp_ranking_release(&ranking);
    lp_answers_free(first);
    return lp_question_close(&question, status, err);
}

const lp_command lp_rank_command = {
    .name = "rank",
    .topic = LP_TOPIC_ASK,
    .summary = "rank branches, loads and functions by the gain of fixing only that one",
    .description = "A place's share of the critical path does not give its gain, since another "
                   "path may lie just behind it. A first pass picks the places, and a second gives "
                   "each a scenario of its own.",
    .examples = "longpole rank -- ./sort input.txt\n"
                "longpole rank --top 20 --verify=top:3 gzip.mfir",
    .takes =
        LP_TAKES_MACHINE | LP_TAKES_THREADS | LP_TAKES_REGION | LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(rank_options),
    .run = run,
};
