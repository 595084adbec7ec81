/* longpole interact: which fixes overlap, and which pay only together. */
#include "base/number.h"
#include "cli/answers/answers.h"
#include "engine/interactions.h"
#include <math.h>

typedef struct {
    bool quick;
} interact_options;

static const lp_option options[] = {LP_QUICK_OPTION(interact_options), {0}};

/* An interaction below this share of the cycles is not worth a word or a colour. */
static const double notable_share = 0.005;

static void add_interaction(lp_table *table, double share)
{
    lp_cell_change(table, share);
    lp_cell_style(table, fabs(share) < notable_share ? LP_DIM : share > 0 ? LP_GOOD : LP_CAUTION);
}

/* The upper triangle would repeat the lower. */
static lp_table *matrix_table(const lp_interactions *found, double cycles)
{
    static const lp_table_column columns[] = {{NULL, "", LP_SHOW_PLAIN, 0},
                                              {NULL, "Cause", LP_SHOW_TEXT, 0},
                                              {NULL, "alone", LP_SHOW_PERCENT, 1},
                                              {NULL, "Shapley", LP_SHOW_PERCENT, 1}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t other = 1; other < found->count; other++)
        lp_table_add_column(
            table, (lp_table_column){NULL, lp_grouped_text(other).text, LP_SHOW_CHANGE, 1});
    for (size_t cause = 0; cause < found->count; cause++) {
        lp_cell_count(table, cause + 1);
        lp_cell_text(table, found->names[cause]);
        lp_cell_real(table, found->pairs[cause][cause] / cycles);
        lp_cell_real(table, found->shapley[cause] / cycles);
        for (size_t other = 0; other < cause; other++)
            add_interaction(table, found->pairs[cause][other] / cycles);
        for (size_t other = cause + 1; other < found->count; other++) lp_cell_text(table, "");
    }
    return table;
}

/* `sign` is +1 for the pair that gains most from being fixed together, and -1 for the least. */
static void show_extreme(lp_report *report, const lp_interactions *found, double cycles, int sign)
{
    size_t first = 0, second = 1;
    for (size_t b = 1; b < found->count; b++)
        for (size_t a = 0; a < b; a++)
            if (sign * found->pairs[a][b] > sign * found->pairs[first][second])
                first = a, second = b;
    if (sign * found->pairs[first][second] < notable_share * cycles) return;
    double apart = found->pairs[first][first] + found->pairs[second][second];
    lp_report_line(report, LP_PLAIN, "%s: %s and %s save %.1f%% together, and %.1f%% apart.",
                   sign > 0 ? "Better together" : "Overlapping", found->names[first],
                   found->names[second], 100 * (apart + found->pairs[first][second]) / cycles,
                   100 * apart / cycles);
}

static void show(lp_question *question, const lp_answers *answers, const lp_interactions *found)
{
    lp_report *report = &question->report;
    double cycles = (double)answers->items->figures.cycles;
    lp_question_introduce(question, answers);
    lp_report_heading(report, "Cycles saved by fixing each cause, and what each pair adds to that");
    lp_report_table(report, matrix_table(found, cycles));
    lp_report_line(report, LP_DIM, "A pair with + pays only together; a pair with - overlaps.");
    lp_report_line(report, LP_PLAIN, "%s", "");
    lp_report_line(report, LP_PLAIN, "Fixing all saves %.1f%%, which the Shapley shares divide.",
                   100 * found->total / cycles);
    show_extreme(report, found, cycles, +1);
    show_extreme(report, found, cycles, -1);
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

static json_t *interactions_json(const lp_answers *answers, const lp_interactions *found)
{
    json_t *root = lp_pass_json(answers), *matrix = json_array();
    for (size_t cause = 0; cause < found->count; cause++)
        json_array_append_new(matrix, lp_json_reals(found->pairs[cause], found->count));
    json_object_update_new(
        root, json_pack("{sI sf so so}", "cycles", (json_int_t)answers->items->figures.cycles,
                        "total", found->total, "causes", lp_rows_json(causes_table(found, false)),
                        "matrix", matrix));
    return root;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const interact_options *own = call->options;
    lp_question question;
    lp_scenario_set *combined = NULL;
    lp_answers *answers = NULL;
    lp_interactions found;
    lp_question_options asked = {.scenarios = call->scenarios ? call->scenarios : LP_DEFAULT_CAUSES,
                                 .quick = own->quick};
    lp_status status = lp_question_open(call, asked, &question, err);
    if (status == LP_OK) status = lp_combine_causes(question.set, &combined, err);
    if (status == LP_OK)
        status = lp_answer_workload(&question.workload, combined, &question.graph, &answers, err);
    if (status == LP_OK) status = lp_interactions_of(answers, &found, err);
    lp_question_answered(&question, answers);
    if (status == LP_OK && call->format == LP_FORMAT_JSON)
        lp_report_json(&question.report, interactions_json(answers, &found));
    else if (status == LP_OK && call->format == LP_FORMAT_CSV)
        lp_report_table(&question.report, causes_table(&found, true));
    else if (status == LP_OK)
        show(&question, answers, &found);
    lp_answers_free(answers);
    lp_scenario_set_free(combined);
    return lp_question_close(&question, status, err);
}

const lp_command lp_interact_command = {
    .name = "interact",
    .topic = LP_TOPIC_ASK,
    .summary = "interaction costs and Shapley shares: which fixes pay only together",
    .description = "Each scenario of -s fixes one cause; the default set is `causes`. One pass "
                   "answers every combination of up to 10 of them.",
    .examples = "longpole interact -- gzip -c data.tar\n"
                "longpole interact -s my-fixes.ini gzip.mfir",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_WORKLOAD | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(interact_options),
    .run = run,
};
