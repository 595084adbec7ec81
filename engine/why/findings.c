/* From patterns to findings. Ordinary execution and the widths of the pipeline raise none: they
 * are the work itself. */
#include "engine/why/findings.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/number.h"
#include "engine/breakdown.h"
#include "engine/why/chain_walk.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Percentages of the cycles that are not start-up. A topic must cost the first to be reported at
 * all. Then a line that costs the second has a finding of its own, and the other lines have one if
 * they cost the third.
 */
enum { TOPIC_PERCENT = 5, LINE_PERCENT = 3, REST_PERCENT = 8 };
enum { LEAST_INSTANCES = 8, LINES_A_TOPIC = 3 };

void lp_text_add_spot(lp_text *text, const lp_code *code, int64_t instruction)
{
    lp_spot spot = lp_spot_of(code, instruction);
    char *words = lp_spot_text(&spot);
    lp_text_add(text, words);
    free(words);
}

void lp_add_finding(lp_why *why, lp_causal_walk *walk, lp_finding_kind kind, int64_t cycles,
                    int64_t instruction, const lp_pattern *example, lp_text *explanation,
                    const char *scenario_keys)
{
    lp_spot spot = lp_spot_of(why->code, instruction);
    LP_PUSH(why->findings,
            (lp_finding){.kind = kind,
                         .explanation = lp_text_take(explanation),
                         .cycles = cycles,
                         .instruction = instruction,
                         .spot = spot,
                         .chain = example ? lp_pattern_worst_chain(example, walk) : (lp_chain){0},
                         .scenario = lp_format("[scenario %s 0x%" PRIx64 "]\n%s\n",
                                               lp_finding_terms[kind].name, spot.pc, scenario_keys),
                         .speedup = NAN});
}

static int64_t warm_cycles(const lp_pattern *pattern)
{
    return pattern->cycles - pattern->start_up_cycles;
}

static void add_to(lp_pattern *sum, const lp_pattern *pattern)
{
    sum->cycles += warm_cycles(pattern);
    sum->instances += pattern->instances - (pattern->start_up_cycles > 0);
    sum->chained_cycles += pattern->chained_cycles;
    sum->wrong_path_mshr_cycles += LP_MIN(pattern->wrong_path_mshr_cycles, warm_cycles(pattern));
    for (size_t i = 0; i < LP_CAUSE_COUNT; i++) sum->by_cause[i] += pattern->by_cause[i];
}

static int groups_by_cycles(const void *a, const void *b)
{
    const lp_line_group *first = a, *second = b;
    if (first->sum.cycles != second->sum.cycles)
        return first->sum.cycles > second->sum.cycles ? -1 : 1;
    return first->top < second->top ? -1 : 1;
}

/* The most cycles first. The caller frees the items. */
static lp_line_groups group_by_line(const lp_why *why, lp_time_topic topic)
{
    lp_line_groups groups = {0};
    lp_map numbers = {0};
    for (size_t i = 0; i < why->patterns.count; i++) {
        const lp_pattern *pattern = &why->patterns.items[i];
        if (pattern->topic != topic || !warm_cycles(pattern)) continue;
        lp_spot spot = lp_spot_of(why->code, pattern->instruction);
        uint64_t *number = lp_map_at(
            &numbers, spot.file && spot.line ? lp_mix((uintptr_t)spot.file) + spot.line : spot.pc);
        if (!*number) {
            LP_PUSH(groups, (lp_line_group){.top = pattern});
            *number = groups.count;
        }
        add_to(&groups.items[*number - 1].sum, pattern);
    }
    lp_map_free(&numbers);
    if (groups.count) qsort(groups.items, groups.count, sizeof *groups.items, groups_by_cycles);
    return groups;
}

/* The lines that have no finding, as one. Its top is that of the first of them. */
static lp_line_group rest_of(const lp_line_groups *lines, size_t *count)
{
    lp_line_group rest = {0};
    *count = 0;
    for (const lp_line_group *line = lines->items; line && line < lines->items + lines->count;
         line++) {
        if (line->has_finding) continue;
        if (!(*count)++) rest.top = line->top;
        add_to(&rest.sum, &line->sum);
    }
    return rest;
}

static bool costs(const lp_why *why, const lp_pattern *sum, int percent)
{
    int64_t warm = LP_MAX(why->cycles - why->cold_cycles, why->cycles / 4);
    return sum->instances >= LEAST_INSTANCES && sum->cycles * 100 >= warm * percent;
}

/* The keys of a scenario that edits one line. The caller frees them. */
static char *edit_at(const lp_why *why, const char *edit, int64_t instruction)
{
    lp_spot spot = lp_spot_of(why->code, instruction);
    if (!spot.text) return lp_strdup(edit);
    bool has_line = spot.file && spot.line && !strpbrk(lp_path_name(spot.file), "\"\r\n*?[\\");
    lp_hot_place place = {.name = has_line
                                      ? lp_format("%s:%" PRIu32, lp_path_name(spot.file), spot.line)
                                      : lp_format("0x%" PRIx64, spot.pc)};
    char *where = lp_hot_place_where(&place, has_line ? LP_BY_LINE : LP_BY_PC);
    char *keys = lp_format("%s\nwhere = %s", edit, where);
    free(where);
    free(place.name);
    return keys;
}

static void count_instances(lp_text *text, const lp_pattern *sum, const char *what)
{
    lp_text_printf(text, "%s %s hold up the run, for %.0f cycles each.",
                   lp_grouped_text((uint64_t)sum->instances).text, what,
                   (double)sum->cycles / (double)sum->instances);
}

static double cause_percent(const lp_pattern *sum, lp_cause first, lp_cause last)
{
    int64_t part = 0, whole = 0;
    for (lp_cause cause = 0; cause < LP_CAUSE_COUNT; cause++) {
        whole += sum->by_cause[cause];
        if (cause >= first && cause <= last) part += sum->by_cause[cause];
    }
    return lp_percent(part, whole);
}

static void explain_levels(lp_text *text, const lp_pattern *sum)
{
    static const struct {
        lp_cause first, last;
        const char *words;
    } parts[] = {{LP_CAUSE_MSHR, LP_CAUSE_MSHR, "waiting for an MSHR"},
                 {LP_CAUSE_TLB, LP_CAUSE_TLB, "translation"},
                 {LP_CAUSE_L2, LP_CAUSE_L2, "lines from L2"},
                 {LP_CAUSE_LLC, LP_CAUSE_LLC, "lines from the last-level cache"},
                 {LP_CAUSE_DRAM, LP_CAUSE_DRAM_RETURN, "lines from DRAM"}};
    const char *lead = " Of that time, ";
    for (size_t i = 0; i < LP_COUNT_OF(parts); i++) {
        double percent = cause_percent(sum, parts[i].first, parts[i].last);
        if (percent < 5) continue;
        lp_text_printf(text, "%s%.0f%% is %s", lead, percent, parts[i].words);
        lead = ", ";
    }
    if (*lead == ',') lp_text_add(text, ".");
}

/* What the recording says that dispatch saw while the worst instance lasted. */
static void explain_symptom(lp_text *text, lp_causal_walk *walk, const lp_pattern *pattern)
{
    lp_columns *stalls = lp_timed_columns(walk->timed, LP_STORED_STALLS);
    uint64_t after = lp_columns_search(stalls, LP_FIELD(lp_timed_stall, cycle), pattern->worst.end);
    int64_t reason = after ? lp_cell_at(stalls, after - 1, LP_FIELD(lp_timed_stall, reason)) : 0;
    if (reason >= LP_STALL_ROB)
        lp_text_printf(text, " Meanwhile %s, which is only the symptom.",
                       lp_seen_terms[lp_dispatch_symptom(reason)].words);
}

static lp_finding_kind explain_misses(const lp_why *why, const lp_pattern *sum, lp_text *text,
                                      const char **keys)
{
    count_instances(text, sum, "misses");
    explain_levels(text, sum);
    if (sum->chained_cycles * 2 >= sum->cycles) {
        lp_text_add(text, " Each takes its address from an earlier miss, so they cannot overlap.");
        return LP_FOUND_POINTER_CHASE;
    }
    if (cause_percent(sum, LP_CAUSE_MSHR, LP_CAUSE_MSHR) >= 25) {
        lp_explain_mshr_tenancy(why, text);
        *keys = "l1d.mshrs = 4x\nl2.mshrs = 4x\nllc.mshrs = 4x";
        return LP_FOUND_MSHR;
    }
    if (cause_percent(sum, LP_CAUSE_DRAM_QUEUE, LP_CAUSE_DRAM_QUEUE) >= 50) {
        *keys = "dram.channels = 2x\ndram.bandwidth = 2x";
        return LP_FOUND_BANDWIDTH;
    }
    if (cause_percent(sum, LP_CAUSE_TLB, LP_CAUSE_TLB) >= 50) {
        *keys = "tlb.page = 2MiB";
        return LP_FOUND_TLB;
    }
    return LP_FOUND_CACHE_MISS;
}

static void add_line_finding(lp_why *why, lp_causal_walk *walk, const lp_line_group *line)
{
    lp_text text = {0};
    lp_finding_kind kind;
    const char *edit, *keys = NULL;
    int64_t cycles = line->sum.cycles;
    if (line->top->topic == LP_TIME_MEMORY) {
        kind = explain_misses(why, &line->sum, &text, &keys);
        edit = "edit = ideal_memory";
    } else if (line->top->topic == LP_TIME_BRANCH) {
        kind = LP_FOUND_BRANCH;
        edit = "edit = ideal_branch";
        count_instances(&text, &line->sum, "mispredictions");
        lp_text_add(&text, " That is the refill alone; the wait for the branch to resolve is "
                           "charged to its operands.");
    } else if (line->top->topic == LP_TIME_KERNEL) {
        kind = LP_FOUND_KERNEL;
        edit = "scale.kernel = 0";
        count_instances(&text, &line->sum, "calls, copies and page faults");
        lp_text_add(&text, " Make fewer and larger calls, or use memory again rather than ask for "
                           "more.");
    } else {
        kind = LP_FOUND_DIVIDE;
        edit = "edit = faster\nfaster.by = 75%";
        count_instances(&text, &line->sum, "divides and waits for a divider");
        lp_text_add(&text, cause_percent(&line->sum, LP_CAUSE_DIVIDE, LP_CAUSE_DIVIDE) >= 50
                               ? " What follows needs their results."
                               : " Most of that is waiting: too many divides share the divider.");
    }
    if (kind != LP_FOUND_BRANCH) explain_symptom(&text, walk, line->top);
    char *edit_keys = edit_at(why, edit, line->top->instruction);
    lp_add_finding(why, walk, kind, cycles, line->top->instruction, line->top, &text,
                   keys ? keys : edit_keys);
    free(edit_keys);
}

static void add_line_findings(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines)
{
    size_t count;
    lp_line_group all = rest_of(lines, &count);
    if (!costs(why, &all.sum, TOPIC_PERCENT)) return;
    for (size_t i = 0; i < LP_MIN(count, LINES_A_TOPIC); i++) {
        lp_line_group *line = &lines->items[i];
        if ((line->has_finding = costs(why, &line->sum, LINE_PERCENT)))
            add_line_finding(why, walk, line);
    }
}

static void add_rest_finding(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines,
                             int64_t taken_cycles)
{
    size_t count;
    lp_line_group rest = rest_of(lines, &count);
    lp_pattern left = {.cycles = rest.sum.cycles - taken_cycles, .instances = rest.sum.instances};
    if (!costs(why, &left, REST_PERCENT)) return;
    bool misses = rest.top->topic == LP_TIME_MEMORY;
    lp_text text = {0};
    lp_text_printf(&text, "At %s places, of which this is the worst, ",
                   lp_grouped_text(count).text);
    count_instances(&text, &rest.sum, misses ? "misses" : "mispredictions");
    if (misses) explain_levels(&text, &rest.sum);
    lp_text_printf(&text, " The scenario removes every %s of the run.",
                   misses ? "miss" : "misprediction");
    lp_add_finding(why, walk, misses ? LP_FOUND_MANY_MISSES : LP_FOUND_MANY_BRANCHES, left.cycles,
                   rest.top->instruction, rest.top, &text,
                   misses ? "edit = ideal_memory" : "edit = ideal_branch");
}

/* Of the function with the most cycles, the first line. */
static const lp_pattern *top_of_worst_function(const lp_why *why, const lp_line_groups *lines)
{
    lp_map cycles = {0};
    const lp_pattern *top = NULL;
    uint64_t most = 0;
    for (int pass = 0; pass < 2; pass++)
        for (const lp_line_group *line = lines->items; line < lines->items + lines->count; line++) {
            uint64_t *sum = lp_map_at(
                &cycles, (uintptr_t)lp_spot_of(why->code, line->top->instruction).function);
            if (pass == 0) *sum += (uint64_t)line->sum.cycles;
            if (pass == 0 || *sum <= most) continue;
            most = *sum;
            top = line->top;
        }
    lp_map_free(&cycles);
    return top;
}

/* Topics in which no one line is at fault: all of them share one structure. */
static void add_whole_findings(lp_why *why, lp_causal_walk *walk)
{
    static const struct {
        lp_time_topic topic;
        lp_finding_kind kind;
        const char *what, *keys;
    } wholes[] = {
        {LP_TIME_ICACHE, LP_FOUND_ICACHE, "misses of code that had run before",
         "edit = ideal_fetch"},
        {LP_TIME_BTB, LP_FOUND_BTB, "misses of branches that had run before", "branch.btb = 4x"},
        {LP_TIME_RETURN_STACK, LP_FOUND_RETURN_STACK, "mispredicted returns", "edit = ras_fix"},
        {LP_TIME_REPLAY, LP_FOUND_REPLAY, "replays", "branch.penalty = 1"}};
    for (size_t i = 0; i < LP_COUNT_OF(wholes); i++) {
        size_t count;
        lp_line_groups lines = group_by_line(why, wholes[i].topic);
        lp_line_group all = rest_of(&lines, &count);
        if (costs(why, &all.sum, TOPIC_PERCENT)) {
            const lp_pattern *top = top_of_worst_function(why, &lines);
            lp_text text = {0};
            if (count > 1) lp_text_printf(&text, "At %s places, ", lp_grouped_text(count).text);
            count_instances(&text, &all.sum, wholes[i].what);
            if (wholes[i].kind == LP_FOUND_RETURN_STACK) lp_explain_cascades(why, &text);
            lp_add_finding(why, walk, wholes[i].kind, all.sum.cycles, top->instruction, top, &text,
                           wholes[i].keys);
        }
        free(lines.items);
    }
}

/* Of all ordinary execution, this alone is a stall. */
static void add_forwarding_finding(lp_why *why, lp_causal_walk *walk)
{
    const lp_pattern *top = NULL;
    lp_pattern sum = {0};
    size_t loads = 0;
    for (size_t i = 0; i < why->patterns.count; i++) {
        const lp_pattern *pattern = &why->patterns.items[i];
        int64_t cycles = LP_MIN(pattern->by_cause[LP_CAUSE_SLOW_FORWARD], warm_cycles(pattern));
        if (!cycles) continue;
        if (!loads++ || cycles > top->by_cause[LP_CAUSE_SLOW_FORWARD]) top = pattern;
        sum.cycles += cycles;
        sum.instances += pattern->instances;
    }
    if (!top || !costs(why, &sum, TOPIC_PERCENT)) return;
    lp_text text = {0};
    if (loads > 1) lp_text_printf(&text, "This is the worst of %zu such loads. ", loads);
    lp_text_add(&text, "A store just before it covers only part of its bytes, and so cannot hand "
                       "them over. Write them in one piece, or read them as they were written.");
    lp_add_finding(why, walk, LP_FOUND_FORWARDING, sum.cycles, top->instruction, top, &text,
                   "core.forward_fail_penalty = 0");
}

/* Waits behind a wrong path, at lines that have no finding of their own. */
static int64_t wrong_path_mshr_cycles(const lp_line_groups *lines)
{
    size_t count;
    return rest_of(lines, &count).sum.wrong_path_mshr_cycles;
}

static int by_cycles(const void *a, const void *b)
{
    const lp_finding *first = a, *second = b;
    if (first->cycles != second->cycles) return first->cycles > second->cycles ? -1 : 1;
    if (first->kind != second->kind) return first->kind < second->kind ? -1 : 1;
    return first->instruction < second->instruction ? -1 : 1;
}

void lp_why_add_findings(lp_why *why, lp_causal_walk *walk)
{
    lp_line_groups misses = group_by_line(why, LP_TIME_MEMORY);
    lp_line_groups branches = group_by_line(why, LP_TIME_BRANCH);
    lp_line_groups divides = group_by_line(why, LP_TIME_DIVIDE);
    add_line_findings(why, walk, &misses);
    add_line_findings(why, walk, &branches);
    add_line_findings(why, walk, &divides);
    lp_line_groups kernel = group_by_line(why, LP_TIME_KERNEL);
    add_line_findings(why, walk, &kernel);
    free(kernel.items);
    add_whole_findings(why, walk);
    add_forwarding_finding(why, walk);
    add_rest_finding(why, walk, &branches, lp_add_burst_finding(why, walk, &branches));
    add_rest_finding(why, walk, &misses, wrong_path_mshr_cycles(&misses));
    /* The wrong path is told of only beside something that costs time. */
    if (why->findings.count) lp_add_wrong_path_findings(why, walk, wrong_path_mshr_cycles(&misses));
    if (why->findings.count)
        qsort(why->findings.items, why->findings.count, sizeof(lp_finding), by_cycles);
    free(misses.items);
    free(branches.items);
    free(divides.items);
}
