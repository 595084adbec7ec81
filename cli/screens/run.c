/* The answers for a person: what limits the program, where, and what would help most. */
#include "base/number.h"
#include "cli/screens/rows.h"
#include "cli/screens/screens.h"
#include "engine/commands/ask.h"
#include "engine/study/curves.h"
#include <math.h>
#include <string.h>

enum { CAUSE_ROWS = 5, PLACE_ROWS = 3, THREAD_ROWS = 6 };

static void add_place(lp_table *table, const lp_breakdown *places, size_t row, uint64_t cycles)
{
    if (row >= places->count) {
        lp_cell_text(table, "");
        lp_cell_text(table, "");
        return;
    }
    lp_cell_text(table, places->items[row].name);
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
    const bool has_moved = !has_lines && lp_has_moved_code(&narrow, PLACE_ROWS);
    const lp_table_column columns[] = {{NULL, has_symbols ? "Function" : NULL, LP_SHOW_FUNCTION, 0},
                                       {NULL, has_symbols ? "share" : NULL, LP_SHOW_PERCENT, 1},
                                       {NULL, has_symbols ? " " : NULL, LP_SHOW_TEXT, 0},
                                       {NULL, has_lines ? "Line" : "Address", LP_SHOW_NAME, 0},
                                       {NULL, "share", LP_SHOW_PERCENT, 1},
                                       {NULL, has_moved ? "objdump" : NULL, LP_SHOW_NAME, 0},
                                       {NULL, "hottest instruction", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t row = 0; row < PLACE_ROWS && (row < narrow.count || row < wide.count); row++) {
        add_place(table, &wide, row, cycles);
        lp_cell_text(table, "");
        add_place(table, &narrow, row, cycles);
        lp_cell_file_address(table, row < narrow.count ? &narrow.items[row] : NULL);
        lp_cell_text(table, row < narrow.count ? narrow.items[row].instruction->text : "");
        lp_cell_style(table, LP_DIM);
    }
    lp_report_block(report, table);
    lp_breakdown_free(&wide);
    lp_breakdown_free(&narrow);
}

typedef struct {
    size_t index;
    uint64_t cycles;
} thread_row;

static int by_cycles(const void *a, const void *b)
{
    const thread_row *first = a, *second = b;
    if (first->cycles != second->cycles) return first->cycles > second->cycles ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

static void show_threads(lp_report *report, const lp_answers *answers, bool all)
{
    static const lp_table_column columns[] = {
        {NULL, "Thread", LP_SHOW_TEXT, 0},   {NULL, "process", LP_SHOW_PLAIN, 0},
        {NULL, "number", LP_SHOW_PLAIN, 0},  {NULL, "instructions", LP_SHOW_NUMBER, 0},
        {NULL, "cycles", LP_SHOW_NUMBER, 0}, {NULL, "share", LP_SHOW_PERCENT, 1}};
    const lp_source_facts *facts = &answers->source->facts;
    LP_ARRAY(thread_row) rows = {0};
    for (size_t i = 0; facts->windows.count && i < facts->threads.count; i++)
        if (facts->threads.items[i].measured)
            LP_PUSH(rows, (thread_row){i, lp_thread_cycles(answers, answers->items, i)});
    size_t shown = rows.count < 2 ? 0 : all ? rows.count : LP_MIN(rows.count, THREAD_ROWS);
    if (shown) qsort(rows.items, rows.count, sizeof *rows.items, by_cycles);
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < shown; i++) {
        const lp_thread_facts *thread = &facts->threads.items[rows.items[i].index];
        lp_cell_text(table, thread->name);
        lp_cell_count(table, thread->process);
        lp_cell_count(table, thread->number);
        lp_cell_count(table, thread->instructions);
        lp_cell_real(table, rows.items[i].cycles ? (double)rows.items[i].cycles : NAN);
        lp_cell_real(table, rows.items[i].cycles
                                ? lp_share_of(rows.items[i].cycles, answers->items->figures.cycles)
                                : NAN);
    }
    lp_report_block(report, table);
    if (shown && !rows.items[shown - 1].cycles && lp_answers_are_sampled(answers))
        lp_report_line(report, LP_DIM,
                       "A thread without cycles had too few windows; it counts in the total");
    if (shown && shown < rows.count)
        lp_report_line(report, LP_DIM, "%zu more; --all lists them", rows.count - shown);
    free(rows.items);
}

/* A terminal would cut off the end of a long name, which is what tells a sweep's points apart. So
 * there it has only the values; the table of sweeps names their axes. */
static void add_name(lp_table *table, const lp_terminal *terminal, const lp_scenario_set *set,
                     size_t index)
{
    const char *name = set->scenarios.items[index].name;
    size_t s = lp_sweep_of(set, index);
    if (s == set->sweeps.count || !terminal->columns || strlen(name) <= terminal->columns / 3) {
        lp_cell_text(table, name);
        return;
    }
    const lp_sweep *sweep = &set->sweeps.items[s].sweep;
    lp_point point = lp_sweep_point(sweep, index - set->sweeps.items[s].first);
    lp_text values = {0};
    for (size_t a = 0; a < sweep->axes.count; a++)
        if (sweep->axes.items[a].values.count > 1)
            lp_text_printf(&values, " %s", sweep->axes.items[a].values.items[point.at[a]]);
    lp_cell_printf(table, "%s:%s", sweep->name, lp_text_string(&values));
    lp_text_free(&values);
}

static void add_scenario(lp_table *table, const lp_terminal *terminal, const lp_answers *answers,
                         size_t index)
{
    const lp_answer *answer = &answers->items[index], *baseline = answers->items;
    const lp_verdict *verdict = &answer->verified;
    add_name(table, terminal, answers->set, index);
    lp_cell_gain(table, answer->speedup);
    lp_cell_real(table, answer->speedup * answer->speedup_margin);
    lp_cell_real(table, answer->ipc);
    lp_cell_gain(table, lp_simulated_speedup(answer, baseline));
    lp_cell_change(table, verdict->done ? verdict->error : NAN);
    lp_cell_limit(table, &answer->figures);
}

static void show_ranking(lp_report *report, const lp_answers *answers,
                         const lp_scenario_rows *chosen)
{
    const lp_answer *baseline = &answers->items[0];
    bool verified = baseline->verified.done;
    const lp_table_column columns[] = {
        {NULL, "What if", LP_SHOW_TEXT, 0},
        {NULL, "gain", LP_SHOW_CHANGE, 1},
        {NULL, answers->has_margins ? "+/-" : NULL, LP_SHOW_PERCENT, 1},
        {NULL, "IPC", LP_SHOW_NUMBER, 2},
        {NULL, verified ? "simulated" : NULL, LP_SHOW_CHANGE, 1},
        {NULL, verified ? "error" : NULL, LP_SHOW_CHANGE, 1},
        {NULL, answers->graph->traced ? "then limited by" : NULL, LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    if (verified) add_scenario(table, &report->terminal, answers, 0);
    for (size_t i = 0; i < chosen->shown; i++)
        add_scenario(table, &report->terminal, answers, chosen->order[i]);
    lp_report_block(report, table);
    const lp_answer *slowest = &answers->items[chosen->slowest];
    if (chosen->shown < chosen->count)
        lp_report_line(report, LP_DIM, "%zu more, down to %+.1f%% (%s); --all lists them",
                       chosen->count - chosen->shown, 100 * (slowest->speedup - 1),
                       slowest->scenario->name);
}

static void add_axis(lp_table *table, const lp_terminal *terminal, const lp_sweep *sweep,
                     const lp_curve *curve)
{
    const double *speedups = curve->speedups[LP_DRAM_AS_IS];
    size_t last = curve->axis->values.count - 1;
    lp_cell_text(table, sweep->name);
    lp_cell_text(table, curve->axis->brief);
    if (last == 2)
        lp_cell_printf(table, "%s, %s, %s", lp_curve_value(curve, 0), lp_curve_value(curve, 1),
                       lp_curve_value(curve, 2));
    else
        lp_cell_printf(table, "%s%s%s", lp_curve_value(curve, 0), last == 1 ? ", " : " to ",
                       lp_curve_value(curve, last));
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
    lp_report_block(report, table);
}

static bool sets_prefetcher(const lp_scenario *scenario)
{
    for (size_t s = 0; s < scenario->setting_count; s++)
        if (strstr(scenario->settings[s].key, ".prefetch") ||
            strstr(scenario->settings[s].key, ".plugin."))
            return true;
    return false;
}

static void add_prefetchers(lp_table *table, const lp_terminal *terminal, const lp_answers *answers,
                            size_t index)
{
    const lp_answer *answer = &answers->items[index];
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++) {
        if (!answer->figures.counts.caches[cache].prefetches) continue;
        lp_prefetch_quality quality = lp_prefetch_quality_of(&answer->figures, cache);
        add_name(table, terminal, answers->set, index);
        lp_cell_text(table, lp_cache_names[cache]);
        lp_cell_real(table, quality.accuracy);
        lp_cell_real(table, quality.coverage);
        lp_cell_real(table, quality.lateness);
    }
}

/* Only for those who asked about one. */
static void show_prefetchers(lp_report *report, const lp_answers *answers,
                             const lp_scenario_rows *chosen)
{
    static const lp_table_column columns[] = {{NULL, "Prefetching in", LP_SHOW_TEXT, 0},
                                              {NULL, "cache", LP_SHOW_TEXT, 0},
                                              {NULL, "accuracy", LP_SHOW_PERCENT, 1},
                                              {NULL, "coverage", LP_SHOW_PERCENT, 1},
                                              {NULL, "late", LP_SHOW_PERCENT, 1}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < chosen->shown; i++) {
        const lp_answer *answer = &answers->items[chosen->order[i]];
        if (sets_prefetcher(answer->scenario))
            add_prefetchers(table, &report->terminal, answers, chosen->order[i]);
    }
    lp_report_block(report, table);
}

void lp_show_run(lp_report *report, const lp_call *call)
{
    /* Few enough for the whole report to fit 24 lines, and many enough for a file of one's own. */
    enum { USUAL_ROWS = 6, OWN_ROWS = 16 };
    const lp_run_work *own = call->own;
    const lp_answers *answers = own->answers;
    const size_t scenario_rows = own->all          ? answers->count
                                 : call->scenarios ? OWN_ROWS
                                                   : USUAL_ROWS;
    lp_introduce(report, call, answers);
    if (answers->graph->traced) {
        lp_report_block(report, lp_causes_table(answers, answers->items, CAUSE_ROWS, false));
        lp_show_window(report, answers->items, answers->instructions);
        show_places(report, answers);
    }
    show_threads(report, answers, own->all);
    lp_scenario_rows chosen = lp_choose_rows(answers, scenario_rows);
    show_ranking(report, answers, &chosen);
    show_sweeps(report, answers);
    show_prefetchers(report, answers, &chosen);
    free(chosen.order);
    lp_show_footnotes(report, answers);
}
