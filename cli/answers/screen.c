/* The answers for a person: what limits the program, where, and what would help most. */
#include "base/number.h"
#include "cli/answers/answers.h"
#include "engine/study/curves.h"
#include <math.h>
#include <string.h>

enum { CAUSE_ROWS = 5, PLACE_ROWS = 3, REASON_ROWS = 4 };

static void add_place(lp_table *table, const lp_breakdown *places, lp_grouping by, size_t row,
                      uint64_t cycles)
{
    if (row >= places->count) {
        lp_cell_text(table, "");
        lp_cell_text(table, "");
        return;
    }
    lp_cell_place(table, &places->items[row], by);
    lp_cell_real(table, lp_share_of(places->items[row].cycles, cycles));
}

/* Returns the cycles of those that are left. */
static uint64_t drop_unknown(lp_breakdown *places)
{
    uint64_t cycles = 0;
    size_t kept = 0;
    for (size_t i = 0; i < places->count; i++) {
        if (places->items[i].known) {
            cycles += places->items[i].cycles;
            places->items[kept++] = places->items[i];
        } else {
            free(places->items[i].name);
        }
    }
    places->count = kept;
    return cycles;
}

/* Functions and lines side by side. Where most of the path has no lines, addresses. */
static void show_places(lp_report *report, const lp_answers *answers)
{
    unsigned holds = answers->source->facts.holds;
    if (!(holds & LP_HOLDS_PCS)) return;
    uint64_t cycles = answers->items->figures.cycles;
    lp_breakdown wide = lp_breakdown_of(answers, answers->items, LP_BY_FUNCTION);
    lp_breakdown narrow = lp_breakdown_of(answers, answers->items, LP_BY_LINE);
    bool has_lines = drop_unknown(&narrow) > cycles / 2, has_symbols = holds & LP_HOLDS_SYMBOLS;
    if (!has_lines) {
        lp_breakdown_free(&narrow);
        narrow = lp_breakdown_of(answers, answers->items, LP_BY_PC);
    }
    const lp_table_column columns[] = {{NULL, has_symbols ? "Function" : NULL, LP_SHOW_TEXT, 0},
                                       {NULL, has_symbols ? "share" : NULL, LP_SHOW_PERCENT, 1},
                                       {NULL, has_symbols ? " " : NULL, LP_SHOW_TEXT, 0},
                                       {NULL, has_lines ? "Line" : "Address", LP_SHOW_TEXT, 0},
                                       {NULL, "share", LP_SHOW_PERCENT, 1},
                                       {NULL, "hottest instruction", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t row = 0; row < PLACE_ROWS && (row < narrow.count || row < wide.count); row++) {
        add_place(table, &wide, LP_BY_FUNCTION, row, cycles);
        lp_cell_text(table, "");
        add_place(table, &narrow, has_lines ? LP_BY_LINE : LP_BY_PC, row, cycles);
        lp_cell_text(table, row < narrow.count ? narrow.items[row].instruction->text : "");
        lp_cell_style(table, LP_DIM);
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
    lp_cell_gain(table, lp_simulated_speedup(answer, baseline));
    lp_cell_change(table, verdict->done ? verdict->error : NAN);
    lp_cell_limit(table, &answer->figures);
}

static void show_ranking(lp_report *report, const lp_answers *answers, size_t rows)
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
        lp_report_line(report, LP_DIM, "%zu more, down to %+.1f%% (%s); --all lists them",
                       count - rows, 100 * (answers->items[order[count - 1]].speedup - 1),
                       answers->items[order[count - 1]].scenario->name);
    free(order);
}

static void add_axis(lp_table *table, const lp_terminal *terminal, const lp_sweep *sweep,
                     const lp_curve *curve)
{
    const double *speedups = curve->speedups[LP_DRAM_AS_IS];
    size_t last = curve->axis->values.count - 1;
    lp_cell_text(table, sweep->name);
    lp_cell_text(table, curve->axis->brief);
    lp_cell_printf(table, "%s to %s", lp_curve_value(curve, 0), lp_curve_value(curve, last));
    lp_cell_gain(table, speedups[0]);
    lp_cell_curve(table, terminal, speedups, last + 1);
    lp_cell_gain(table, speedups[last]);
    lp_cell_text(table, lp_curve_value(curve, curve->knees[LP_DRAM_AS_IS]));
}

static void show_sweeps(lp_report *report, const lp_answers *answers)
{
    static const lp_table_column columns[] = {
        {NULL, "Sweep", LP_SHOW_TEXT, 0},  {NULL, "axis", LP_SHOW_TEXT, 0},
        {NULL, "values", LP_SHOW_TEXT, 0}, {NULL, "first", LP_SHOW_CHANGE, 1},
        {NULL, "curve", LP_SHOW_TEXT, 0},  {NULL, "last", LP_SHOW_CHANGE, 1},
        {NULL, "knee", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t s = 0; s < answers->set->sweeps.count; s++) {
        const lp_set_sweep *placed = &answers->set->sweeps.items[s];
        for (size_t a = 0; a < placed->sweep.axes.count; a++) {
            if (placed->sweep.axes.items[a].values.count == 1) continue;
            lp_curve curve = lp_curve_of_answers(answers, placed, a);
            if (!isnan(curve.swing)) add_axis(table, &report->terminal, &placed->sweep, &curve);
            lp_curve_release(&curve);
        }
    }
    lp_show_section(report, table);
}

static bool sets_prefetcher(const lp_scenario *scenario)
{
    for (size_t s = 0; s < scenario->setting_count; s++)
        if (strstr(scenario->settings[s].key, ".prefetch") ||
            strstr(scenario->settings[s].key, ".plugin."))
            return true;
    return false;
}

static void add_prefetchers(lp_table *table, const lp_answer *answer)
{
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++) {
        if (!answer->figures.counts.caches[cache].prefetches) continue;
        lp_prefetch_quality quality = lp_prefetch_quality_of(&answer->figures, cache);
        lp_cell_text(table, answer->scenario->name);
        lp_cell_text(table, lp_cache_names[cache]);
        lp_cell_real(table, quality.accuracy);
        lp_cell_real(table, quality.coverage);
        lp_cell_real(table, quality.lateness);
    }
}

/* Only for those who asked about one. */
static void show_prefetchers(lp_report *report, const lp_answers *answers, size_t rows)
{
    static const lp_table_column columns[] = {{NULL, "Prefetching in", LP_SHOW_TEXT, 0},
                                              {NULL, "cache", LP_SHOW_TEXT, 0},
                                              {NULL, "accuracy", LP_SHOW_PERCENT, 1},
                                              {NULL, "coverage", LP_SHOW_PERCENT, 1},
                                              {NULL, "late", LP_SHOW_PERCENT, 1}};
    size_t *order = LP_NEW_ARRAY(size_t, answers->count);
    size_t count = lp_answers_rank(answers, order);
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < count && i < rows; i++)
        if (sets_prefetcher(answers->items[order[i]].scenario))
            add_prefetchers(table, &answers->items[order[i]]);
    lp_show_section(report, table);
    free(order);
}

/* Wrong paths are recorded for the baseline's predictor, and another may err elsewhere. */
static void show_missing_paths(lp_report *report, const lp_answers *answers)
{
    const double notable_share = 0.25;
    if (!(answers->source->facts.holds & LP_HOLDS_WRONG_PATH)) return;
    const lp_answer *worst = NULL;
    double highest = notable_share;
    for (const lp_answer *answer = answers->items; answer < answers->items + answers->count;
         answer++) {
        double share = lp_share_of(answer->figures.mispredictions_without_path,
                                   answer->figures.counts.mispredictions);
        if (share <= highest || lp_scenario_has(answer->scenario, LP_EDIT_NO_WRONG_PATH)) continue;
        highest = share;
        worst = answer;
    }
    if (worst)
        lp_report_line(report, LP_DIM,
                       "In \"%s\", %.0f%% of mispredictions have no recorded wrong "
                       "path: " LP_PATHLESS_ASSUMPTION ".",
                       worst->scenario->name, 100 * highest);
}

static void show_agreement(lp_report *report, const lp_answers *answers)
{
    const lp_answer *worst = NULL;
    double total = 0;
    size_t count = 0;
    for (const lp_answer *answer = answers->items; answer < answers->items + answers->count;
         answer++) {
        if (!answer->verified.done) continue;
        if (!worst || fabs(answer->verified.error) > fabs(worst->verified.error)) worst = answer;
        total += fabs(answer->verified.error);
        count++;
    }
    if (count > 1)
        lp_report_line(report, LP_PLAIN,
                       "Simulated %zu: mean error in cycles %.1f%%, worst %.1f%% (%s).", count,
                       100 * total / (double)count, 100 * fabs(worst->verified.error),
                       worst->scenario->name);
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
        lp_report_line(report, LP_CAUTION, "%s \"%s\": %s",
                       answer->unanswerable ? "No answer for" : "No check of",
                       answer->scenario->name, reason);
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
    show_ranking(report, answers, scenario_rows);
    show_sweeps(report, answers);
    show_prefetchers(report, answers, scenario_rows);
    show_agreement(report, answers);
    show_missing_paths(report, answers);
    show_reasons(report, answers);
}
