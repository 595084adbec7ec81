#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/explain.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    TOLD_FINDINGS = 3,
    NAMED_PLACES = 3,
    SHOWN_PATTERNS = 5,
    SHOWN_SEGMENTS = 16,
    COLD_PERCENT = 10
};

#define GROUPED(count) lp_grouped_text((uint64_t)(count)).text

static void spot_cell(lp_table *table, const lp_code *code, int64_t instruction)
{
    lp_spot spot = lp_spot_of(code, instruction);
    char *text = spot.text ? lp_spot_text(&spot) : NULL;
    lp_cell_text(table, text ? text : "");
    free(text);
}

static double share_of(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static void show_remedy(lp_report *report, const lp_remedy *remedy)
{
    lp_report_line(report, LP_PLAIN, "   %s %s.", lp_fixer_terms[remedy->by].words, remedy->action);
    if (isfinite(remedy->speedup))
        lp_report_line(report, LP_GOOD, "   Projected speedup %.2fx, with:", remedy->speedup);
    else
        lp_report_line(report, LP_PLAIN, "   To try:");
    /* It is to be pasted into a file, so it is never wrapped. */
    size_t columns = report->terminal.columns;
    report->terminal.columns = 0;
    for (const char *line = remedy->scenario; *line; line += strcspn(line, "\n") + 1)
        lp_report_line(report, LP_ACCENT, "     %.*s", (int)strcspn(line, "\n"), line);
    report->terminal.columns = columns;
    if (remedy->no_speedup)
        lp_report_line(report, LP_DIM, "   No projection: %s", remedy->no_speedup);
}

static void show_further_places(lp_report *report, const lp_why *why, const lp_finding *finding)
{
    const size_t named = LP_MIN(finding->places.count, NAMED_PLACES);
    lp_text text = {0};
    for (size_t i = 1; i < named; i++) {
        const lp_spot spot = lp_spot_of(why->code, finding->places.items[i]);
        char *place = lp_spot_text(&spot);
        lp_text_printf(&text, "%s%s", i > 1 ? ", " : "", place);
        free(place);
    }
    if (finding->place_count > named)
        lp_text_printf(&text, " and %s more", GROUPED(finding->place_count - named));
    if (text.length) lp_report_line(report, LP_PLAIN, "   Also in %s", text.bytes);
    lp_text_free(&text);
}

static void show_finding(lp_report *report, const lp_why *why, size_t index)
{
    const lp_finding *finding = &why->findings.items[index];
    char *place = lp_spot_text(&finding->spot);
    lp_report_heading(report, "%zu. %s", index + 1, lp_finding_terms[finding->kind].words);
    lp_report_line(report, LP_PLAIN, "   %.1f%% of the cycles, in %s: %s",
                   100 * share_of(finding->cycles, why->cycles), place,
                   finding->spot.text ? finding->spot.text : "");
    free(place);
    show_further_places(report, why, finding);
    lp_report_line(report, LP_PLAIN, "   %s", finding->explanation);
    const lp_chain *chain = &finding->chain;
    if (chain->flow)
        lp_report_line(report, LP_DIM, "   Worst: %s cycles; see --flow %" PRId64 " --symptom %s",
                       GROUPED(chain->end - chain->begin), chain->flow,
                       lp_seen_terms[chain->symptom].name);
    for (size_t i = 0; i < finding->remedies.count; i++)
        show_remedy(report, &finding->remedies.items[i]);
}

static void show_further_findings(lp_report *report, const lp_why *why, size_t first)
{
    static const lp_table_column columns[] = {{NULL, "cycles", LP_SHOW_PERCENT, 1},
                                              {NULL, "speedup", LP_SHOW_RATIO, 2},
                                              {NULL, "finding", LP_SHOW_TEXT, 0},
                                              {NULL, "where", LP_SHOW_NAME, 0},
                                              {NULL, "places", LP_SHOW_NUMBER, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = first; i < why->findings.count; i++) {
        const lp_finding *finding = &why->findings.items[i];
        const char *title = lp_finding_terms[finding->kind].words;
        lp_cell_real(table, share_of(finding->cycles, why->cycles));
        lp_cell_real(table, finding->remedies.items->speedup);
        lp_cell_printf(table, "%.*s", (int)strcspn(title, ":"), title);
        spot_cell(table, why->code, finding->places.items[0]);
        lp_cell_count(table, finding->place_count);
    }
    lp_report_heading(report, "Further findings (--all tells them in full)");
    lp_report_table(report, table);
}

static void show_patterns(lp_report *report, const lp_why *why, size_t count)
{
    static const lp_table_column columns[] = {{NULL, "cycles", LP_SHOW_PERCENT, 1},
                                              {NULL, "times", LP_SHOW_NUMBER, 0},
                                              {NULL, "in", LP_SHOW_TEXT, 0},
                                              {NULL, "where", LP_SHOW_NAME, 0},
                                              {NULL, "instruction", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < why->patterns.count && lp_table_rows(table) < count; i++) {
        const lp_pattern *pattern = &why->patterns.items[i];
        if ((pattern->cycles - pattern->start_up_cycles) * 1000 < why->cycles) continue;
        lp_cell_real(table, share_of(pattern->cycles, why->cycles));
        lp_cell_integer(table, pattern->instances);
        lp_cell_text(table, lp_time_terms[pattern->topic].words);
        spot_cell(table, why->code, pattern->instruction);
        lp_cell_text(table, lp_spot_of(why->code, pattern->instruction).text);
    }
    lp_report_section(report, "The largest patterns of the critical path, after start-up", table);
}

/* The largest of `count` totals, while each is a hundredth of the whole or more. */
static void add_ranked(lp_text *text, const int64_t *totals, const lp_term *terms, size_t count,
                       int64_t whole, bool by_name)
{
    for (uint64_t told = 0;;) {
        size_t top = count;
        for (size_t i = 0; i < count; i++)
            if (!(told >> i & 1) && (top == count || totals[i] > totals[top])) top = i;
        if (top == count || !totals[top] || share_of(totals[top], whole) < 0.01) return;
        lp_text_printf(text, "%s%s %.0f%%", told ? ", " : "",
                       by_name ? terms[top].name : terms[top].words,
                       100 * share_of(totals[top], whole));
        told |= UINT64_C(1) << top;
    }
}

/* Without `all`, only the largest findings are told in full. */
static void show_run(lp_report *report, const char *name, const lp_why *why,
                     const lp_bottlenecks *found, bool all)
{
    lp_report_heading(report, "%s: %s instructions in %s cycles, IPC %.2f", name,
                      lp_rounded_text((uint64_t)why->studies.instructions).text,
                      lp_rounded_text((uint64_t)why->cycles).text,
                      share_of(why->studies.instructions, why->cycles));
    lp_show_bottlenecks(report, found);
    lp_text topics = {0};
    add_ranked(&topics, why->by_topic, lp_time_terms, LP_TIME_COUNT, why->cycles, false);
    if (all || !found->is_known)
        lp_report_line(report, LP_PLAIN, "On the critical path: %s.", lp_text_string(&topics));
    lp_text_free(&topics);
    if (why->cold_cycles * 100 >= why->cycles * COLD_PERCENT)
        lp_report_line(
            report, LP_CAUTION,
            "%.0f%% are start-up (the loader, and code that runs for the first time), and count "
            "for no finding. Record with --start-at or --warmup to leave them out.",
            100 * share_of(why->cold_cycles, why->cycles));
    size_t told = all ? why->findings.count : LP_MIN(why->findings.count, TOLD_FINDINGS);
    while (!all && told > 1 && why->findings.items[told - 1].cycles * 100 < why->cycles) told--;
    for (size_t i = 0; i < told; i++) show_finding(report, why, i);
    if (told < why->findings.count) show_further_findings(report, why, told);
    if (!told) lp_report_heading(report, "No findings: nothing takes a share worth fixing");
    if (all || !told) show_patterns(report, why, all ? SHOWN_PATTERNS * 4 : SHOWN_PATTERNS);
}

static void tell_flow(lp_report *report, const lp_code *code, const char *lead, int64_t flow,
                      int64_t instruction)
{
    lp_spot spot = lp_spot_of(code, instruction);
    char *place = lp_spot_text(&spot);
    if (spot.text)
        lp_report_line(report, LP_PLAIN, "%s flow %" PRId64 ", in %s: %s", lead, flow, place,
                       spot.text);
    else
        lp_report_line(report, LP_PLAIN, "%s flow %" PRId64, lead, flow);
    free(place);
}

static void show_segments(lp_report *report, const lp_chain *chain, const lp_code *code,
                          size_t count)
{
    static const lp_table_column columns[] = {{NULL, "from", LP_SHOW_PLAIN, 0},
                                              {NULL, "cycles", LP_SHOW_NUMBER, 0},
                                              {NULL, "flow", LP_SHOW_PLAIN, 0},
                                              {NULL, "where", LP_SHOW_NAME, 0},
                                              {NULL, "it", LP_SHOW_PROSE, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < count; i++) {
        const lp_segment *segment = &chain->segments.items[i];
        const char *words = lp_cause_terms[segment->cause].words;
        lp_cell_integer(table, segment->begin);
        lp_cell_integer(table, segment->end - segment->begin);
        lp_cell_integer(table, segment->flow);
        spot_cell(table, code, segment->instruction);
        if (lp_present(segment->blocker))
            lp_cell_printf(table, "%s, which flow %" PRId64 " frees", words, segment->blocker);
        else
            lp_cell_text(table, words);
    }
    lp_report_heading(report, "What arrived last, going back in time");
    lp_report_table(report, table);
}

static void show_chain(lp_report *report, const lp_chain *chain, const lp_code *code, bool all)
{
    int64_t cycles = chain->end - chain->begin, by_cause[LP_CAUSE_COUNT] = {0};
    lp_report_heading(report, "For %s cycles, from %" PRId64 " to %" PRId64 ", %s", GROUPED(cycles),
                      chain->begin, chain->end, lp_seen_terms[chain->symptom].words);
    tell_flow(report, code, "Seen at", chain->flow, chain->instruction);
    if (lp_present(chain->head)) {
        char *lead =
            lp_format("For %s of them the head of the ROB is", GROUPED(chain->head_cycles));
        tell_flow(report, code, lead, chain->head, chain->head_instruction);
        free(lead);
    }
    size_t count = chain->segments.count, shown = all ? count : LP_MIN(count, SHOWN_SEGMENTS);
    if (!count) return;
    for (size_t i = 0; i < count; i++)
        by_cause[chain->segments.items[i].cause] +=
            chain->segments.items[i].end - chain->segments.items[i].begin;
    lp_text causes = {0};
    add_ranked(&causes, by_cause, lp_cause_terms, LP_CAUSE_COUNT, cycles, true);
    lp_report_line(report, LP_PLAIN, "By cause: %s.", lp_text_string(&causes));
    lp_text_free(&causes);
    show_segments(report, chain, code, shown);
    if (shown < count)
        lp_report_line(report, LP_DIM,
                       "%zu earlier segments hold the other %s cycles; --all lists them.",
                       count - shown, GROUPED(chain->segments.items[shown].end - chain->begin));
}

void lp_show_why(lp_report *report, const lp_call *call)
{
    const lp_why_work *own = call->own;
    if (own->why)
        show_run(report, call->input, own->why, &own->bottlenecks, own->all);
    else
        show_chain(report, &own->chain, lp_timed_facts_of(own->timed)->code, own->all);
}
