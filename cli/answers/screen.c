/* The answers for a person: what limits the program, where, and what would help most. */
#include "base/number.h"
#include "cli/answers/answers.h"
#include "scenarios/function_name.h"
#include <math.h>

enum { CAUSE_ROWS = 5, PLACE_ROWS = 3, REASON_ROWS = 4, CURVE_COLUMNS = 16 };

static void add_place(lp_table *table, const lp_breakdown *places, size_t row, uint64_t cycles,
                      bool is_function)
{
    if (row >= places->count) {
        lp_cell_text(table, "");
        lp_cell_text(table, "");
        return;
    }
    const lp_hot_place *place = &places->items[row];
    char *plain = is_function && place->known ? lp_function_plain_name(place->name) : NULL;
    lp_cell_text(table, plain ? plain : place->name);
    free(plain);
    lp_cell_real(table, lp_share_of(place->cycles, cycles));
}

/* Functions and lines side by side. Without lines, addresses. */
static void show_places(lp_report *report, const lp_answers *answers)
{
    if (!(answers->source->facts.holds & LP_HOLDS_PCS)) return;
    lp_breakdown wide = lp_breakdown_of(answers, answers->items, LP_BY_FUNCTION);
    lp_breakdown narrow = lp_breakdown_of(answers, answers->items, LP_BY_LINE);
    bool has_lines = narrow.count && narrow.items[0].known;
    if (!has_lines) {
        lp_breakdown_free(&narrow);
        narrow = lp_breakdown_of(answers, answers->items, LP_BY_PC);
    }
    const lp_table_column columns[] = {{NULL, "Function", LP_SHOW_TEXT, 0},
                                       {NULL, "share", LP_SHOW_PERCENT, 1},
                                       {NULL, " ", LP_SHOW_TEXT, 0},
                                       {NULL, has_lines ? "Line" : "Address", LP_SHOW_TEXT, 0},
                                       {NULL, "share", LP_SHOW_PERCENT, 1},
                                       {NULL, has_lines ? "in" : "instruction", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t row = 0; row < PLACE_ROWS && row < narrow.count; row++) {
        const lp_hot_place *place = &narrow.items[row];
        add_place(table, &wide, row, answers->items->figures.cycles, true);
        lp_cell_text(table, "");
        add_place(table, &narrow, row, answers->items->figures.cycles, false);
        char *function = place->function ? lp_function_plain_name(place->function) : NULL;
        lp_cell_text(table, has_lines ? function : place->instruction->text);
        lp_cell_style(table, LP_DIM);
        free(function);
    }
    lp_show_section(report, table);
    lp_breakdown_free(&wide);
    lp_breakdown_free(&narrow);
}

static void add_scenario(lp_table *table, const lp_answer *answer, const lp_answer *baseline)
{
    const lp_verdict *verdict = &answer->verified;
    lp_cell_text(table, answer->scenario->name);
    lp_cell_gain(table, answer->speedup);
    lp_cell_real(table, answer->ipc);
    if (verdict->done && baseline->verified.done) {
        lp_cell_gain(table,
                     answer->speedup * (1 + verdict->error) / (1 + baseline->verified.error));
        lp_cell_real(table, verdict->error);
    } else {
        lp_cell_null(table);
        lp_cell_null(table);
    }
    lp_cell_limit(table, &answer->figures);
}

/* Returns how many answered scenarios it left out. */
static size_t show_ranking(lp_report *report, const lp_answers *answers, size_t rows)
{
    const lp_answer *baseline = &answers->items[0];
    bool verified = baseline->verified.done;
    const lp_table_column columns[] = {{NULL, "What if", LP_SHOW_TEXT, 0},
                                       {NULL, "gain", LP_SHOW_CHANGE, 1},
                                       {NULL, "IPC", LP_SHOW_NUMBER, 2},
                                       {NULL, verified ? "simulated" : NULL, LP_SHOW_CHANGE, 1},
                                       {NULL, verified ? "error" : NULL, LP_SHOW_CHANGE, 1},
                                       {NULL, "then limited by", LP_SHOW_TEXT, 0}};
    size_t *order = LP_NEW_ARRAY(size_t, answers->count);
    size_t count = lp_answers_rank(answers, order);
    if (count <= rows + 1) rows = count; /* The last takes no more room than a summary. */
    if (count || verified) {
        lp_table *table = LP_TABLE_OF(columns);
        if (verified) add_scenario(table, baseline, baseline);
        for (size_t i = 0; i < rows; i++) add_scenario(table, &answers->items[order[i]], baseline);
        lp_show_section(report, table);
    }
    if (rows < count)
        lp_report_line(report, LP_DIM, "%zu more, from %+.1f%% to %+.1f%%; --all lists them",
                       count - rows, 100 * (answers->items[order[rows]].speedup - 1),
                       100 * (answers->items[order[count - 1]].speedup - 1));
    free(order);
    return count - rows;
}

/* For each value of the axis, the best speedup over the other axes; NaN when none is answered. */
static double *best_by_value(const lp_answers *answers, const lp_set_sweep *placed, size_t axis)
{
    size_t count = placed->sweep.axes.items[axis].values.count;
    double *best = LP_NEW_ARRAY(double, count);
    for (size_t v = 0; v < count; v++) best[v] = NAN;
    for (size_t i = 0; i < placed->count; i++) {
        const lp_answer *answer = &answers->items[placed->first + i];
        size_t value = lp_sweep_point(&placed->sweep, i).at[axis];
        if (!answer->unanswerable) best[value] = fmax(best[value], answer->speedup);
    }
    return best;
}

static void add_axis(lp_table *table, const lp_axis *axis, const double *speedups, bool unicode)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[] = {"_", ".", ",", "-", "~", "=", "*", "#"};
    const double least_span = 0.01; /* So that noise draws a flat line. */
    size_t count = axis->values.count, drawn = LP_MIN(count, CURVE_COLUMNS);
    double low = NAN, high = NAN;
    for (size_t v = 0; v < count; v++) {
        low = fmin(low, speedups[v]);
        high = fmax(high, speedups[v]);
    }
    if (isnan(low)) return;
    lp_text curve = {0};
    for (size_t column = 0; column < drawn; column++) {
        double speedup = fmax(speedups[column * (count - 1) / (drawn - 1)], low);
        long level =
            lround((speedup - low) / fmax(high - low, least_span) * (LP_COUNT_OF(blocks) - 1));
        lp_text_add(&curve, (unicode ? blocks : marks)[level]);
    }
    lp_cell_text(table, axis->label);
    lp_cell_printf(table, "%s to %s", axis->values.items[0], axis->values.items[count - 1]);
    lp_cell_gain(table, speedups[0]);
    lp_cell_text(table, lp_text_string(&curve));
    lp_cell_style(table, LP_ACCENT);
    lp_cell_gain(table, speedups[count - 1]);
    lp_text_free(&curve);
}

static void show_sweeps(lp_report *report, const lp_answers *answers)
{
    static const lp_table_column columns[] = {{NULL, "Sweep axis", LP_SHOW_TEXT, 0},
                                              {NULL, "values", LP_SHOW_TEXT, 0},
                                              {NULL, "first", LP_SHOW_CHANGE, 1},
                                              {NULL, "best gain", LP_SHOW_TEXT, 0},
                                              {NULL, "last", LP_SHOW_CHANGE, 1}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t s = 0; s < answers->set->sweeps.count; s++) {
        const lp_set_sweep *placed = &answers->set->sweeps.items[s];
        for (size_t a = 0; a < placed->sweep.axes.count; a++) {
            if (placed->sweep.axes.items[a].values.count == 1) continue;
            double *speedups = best_by_value(answers, placed, a);
            add_axis(table, &placed->sweep.axes.items[a], speedups, report->terminal.unicode);
            free(speedups);
        }
    }
    if (lp_table_rows(table))
        lp_show_section(report, table);
    else
        lp_table_free(table);
}

/* One line for each reason why scenarios have no answer, or no check. */
static void show_reasons(lp_report *report, const lp_answers *answers)
{
    lp_names reasons = {0};
    size_t unlisted = 0;
    for (size_t i = 0; i < answers->count; i++) {
        const lp_answer *answer = &answers->items[i];
        const char *reason = answer->unanswerable ? answer->unanswerable : answer->verified.refusal;
        size_t known = reasons.texts.count;
        if (!reason) continue;
        if (lp_names_number(&reasons, reason) < known || known >= REASON_ROWS) {
            unlisted++;
            continue;
        }
        lp_report_line(report, LP_CAUTION, "%s is %s: %s", answer->scenario->name,
                       answer->unanswerable ? "unanswerable" : "not verified", reason);
    }
    if (unlisted)
        lp_report_line(report, LP_CAUTION, "%zu more like these; --format json gives each reason",
                       unlisted);
    lp_names_free(&reasons);
}

void lp_answers_show(lp_question *question, const lp_answers *answers, size_t scenario_rows)
{
    lp_report *report = &question->report;
    lp_question_introduce(question, answers);
    lp_show_section(report, lp_causes_table(&answers->items->figures, CAUSE_ROWS));
    lp_show_window(report, answers->items, answers->instructions);
    show_places(report, answers);
    if (show_ranking(report, answers, scenario_rows)) show_sweeps(report, answers);
    show_reasons(report, answers);
}
