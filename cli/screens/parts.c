/* What several screens share. */
#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/data/answers.h"
#include "engine/recorded_costs.h"
#include "engine/recorded_cycles.h"
#include <math.h>
#include <string.h>

static void add_duration(lp_text *text, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < LP_COUNT_OF(units); unit++) seconds *= 1000;
    lp_text_printf(text, "%.*f %s", seconds < 10 ? 2 : seconds < 100, seconds, units[unit]);
}

/* Of what the input does not hold, 0.0 would be a false answer. */
static void add_misses(lp_text *text, const lp_answers *answers)
{
    const lp_lane_result *figures = &answers->items->figures;
    const struct {
        const char *name;
        uint64_t misses;
        unsigned needs;
    } rows[] = {
        {"branch", figures->counts.mispredictions, LP_HOLDS_BRANCHES | LP_HOLDS_PREDICTIONS},
        {"L1D", lp_misses_of(figures, LP_L1D), LP_HOLDS_ADDRESSES},
        {"LLC", lp_misses_of(figures, LP_LLC), LP_HOLDS_ADDRESSES}};
    const char *lead = "; MPKI:";
    for (size_t i = 0; i < LP_COUNT_OF(rows); i++) {
        if (!rows[i].misses && !(answers->source->facts.holds & rows[i].needs)) continue;
        lp_text_printf(text, "%s %s %.1f", lead, rows[i].name,
                       lp_per_thousand(rows[i].misses, answers->instructions));
        lead = ",";
    }
}

/* Each reads "what is lacking: what stands in for it". Of several, the first halves must do. */
static void show_assumptions(lp_report *report, const lp_names *assumptions)
{
    enum { MOST_IN_FULL = 2 };
    size_t count = assumptions->texts.count;
    if (count <= MOST_IN_FULL) {
        lp_report_assumptions(report, assumptions);
        return;
    }
    lp_text line = {0};
    for (size_t i = 0; i < count; i++) {
        const char *assumption = assumptions->texts.items[i];
        lp_text_printf(&line, "%s%.*s", i ? ", " : "", (int)strcspn(assumption, ":"), assumption);
    }
    lp_report_line(report, LP_DIM, "Input: %s; `longpole info` says what is assumed",
                   lp_text_string(&line));
    lp_text_free(&line);
}

static void describe_sample(lp_report *report, const lp_answers *answers)
{
    const lp_graph_result *graph = answers->graph;
    lp_text line = {0};
    lp_text_printf(&line, "Sampled %s of them", lp_rounded_text(graph->modelled_instructions).text);
    double widest = 0;
    for (size_t i = 0; i < answers->count; i++)
        widest = LP_MAX(widest, answers->items[i].speedup * answers->items[i].speedup_margin);
    if (answers->has_margins)
        lp_text_printf(&line, "; with 95%% confidence, cycles are within %.1f%%",
                       100 * answers->items->cycles_margin);
    if (widest > 0) lp_text_printf(&line, ", and gains %.1f points", 100 * widest);
    lp_report_line(report, LP_DIM, "%s.", line.bytes);
    lp_text_free(&line);
}

void lp_introduce(lp_report *report, const lp_call *call, const lp_answers *answers)
{
    const lp_answer *baseline = &answers->items[0];
    const lp_source_facts *facts = &answers->source->facts;
    lp_report_title(report, call->title, baseline->scenario->machine.name, baseline->ipc);

    lp_text line = {0};
    lp_text_printf(&line, "%s instructions, %s cycles, ",
                   lp_rounded_text(answers->instructions).text,
                   lp_rounded_text(baseline->figures.cycles).text);
    add_duration(&line, baseline->seconds);
    add_misses(&line, answers);
    lp_report_line(report, LP_PLAIN, "%s", lp_text_string(&line));
    lp_text_free(&line);
    if (lp_answers_are_sampled(answers)) describe_sample(report, answers);
    const uint64_t cycles = lp_recorded_cycles(answers);
    if (cycles)
        lp_report_line(report, LP_PLAIN,
                       "The recording took %s cycles, and the baseline %s (%+.1f%%).",
                       lp_grouped_text(cycles).text, lp_grouped_text(baseline->figures.cycles).text,
                       100 * (lp_share_of(baseline->figures.cycles, cycles) - 1));
    char *recorded = lp_recorded_costs_text(&baseline->scenario->machine, facts->holds);
    if (recorded) lp_report_line(report, LP_DIM, "Taken as recorded: %s", recorded);
    free(recorded);
    show_assumptions(report, &facts->assumptions);
}

/* A full window takes no cycles of its own: it puts one wait on the path after another. */
void lp_show_window(lp_report *report, const lp_answer *answer, uint64_t instructions)
{
    const double notable_per_thousand = 0.5;
    lp_edge_kind fullest = lp_fullest_structure(&answer->figures);
    uint64_t crossings = answer->figures.crossings[fullest];
    if (fullest != LP_EDGE_ORDER &&
        lp_per_thousand(crossings, instructions) >= notable_per_thousand)
        lp_report_line(report, LP_DIM, "The window keeps waits from overlapping: %s, %s times.",
                       lp_edge_kind_words(fullest), lp_rounded_text(crossings).text);
}

void lp_cell_curve(lp_table *table, const lp_terminal *terminal, const double *speedups,
                   size_t count)
{
    enum { MOST_COLUMNS = 16 };
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[] = {"_", ".", ",", "-", "~", "=", "*", "#"};
    const double least_span = 0.02; /* So that noise draws a flat line. */
    double low = NAN, high = NAN;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, speedups[i]);
        high = fmax(high, speedups[i]);
    }
    const size_t top_level = LP_COUNT_OF(blocks) - 1;
    double step = fmax(high - low, least_span) / (double)top_level;
    size_t drawn = LP_MIN(count, MOST_COLUMNS);
    lp_text curve = {0};
    for (size_t column = 0; column < drawn; column++) {
        double speedup = speedups[drawn == count ? column : column * (count - 1) / (drawn - 1)];
        lp_text_add(&curve,
                    isnan(speedup)
                        ? " "
                        : (terminal->unicode ? blocks : marks)[lround((speedup - low) / step)]);
    }
    lp_cell_text(table, lp_text_string(&curve));
    lp_cell_style(table, LP_ACCENT);
    lp_text_free(&curve);
}
