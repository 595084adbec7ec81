/* The findings about stalls: misses, mispredictions, divides, replays and the kernel. */
#include "base/number.h"
#include "engine/why/chain_walk.h"
#include "engine/why/findings.h"

/* Percentages of the cycles that are not start-up. A topic must cost the first to be reported at
 * all. Then a line that costs the second has a finding of its own, and the other lines have one if
 * they cost the third. */
enum { TOPIC_PERCENT = 5, LINE_PERCENT = 3, REST_PERCENT = 8 };
enum { LINES_A_TOPIC = 3 };

static void count_instances(lp_text *text, const lp_pattern *sum, const char *what)
{
    lp_text_printf(text, "%s %s hold up the run, for %.0f cycles each.",
                   lp_grouped_text((uint64_t)sum->instances).text, what,
                   (double)sum->cycles / (double)sum->instances);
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
        double percent = lp_cause_percent(sum, parts[i].first, parts[i].last);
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

static lp_finding_kind kind_of_misses(const lp_pattern *sum)
{
    if (sum->chained_cycles * 2 >= sum->cycles) return LP_FOUND_POINTER_CHASE;
    if (lp_cause_percent(sum, LP_CAUSE_MSHR, LP_CAUSE_MSHR) >= 25) return LP_FOUND_MSHR;
    if (lp_cause_percent(sum, LP_CAUSE_DRAM_QUEUE, LP_CAUSE_DRAM_QUEUE) >= 50)
        return LP_FOUND_BANDWIDTH;
    if (lp_cause_percent(sum, LP_CAUSE_TLB, LP_CAUSE_TLB) >= 50) return LP_FOUND_TLB;
    return LP_FOUND_CACHE_MISS;
}

/* What cures misses of a kind at every line at once. */
static const struct {
    const char *action, *keys;
} cures[LP_FOUND_CACHE_MISS + 1] = {
    [LP_FOUND_MSHR] = {"give each cache four times the MSHRs",
                       "l1d.mshrs = 4x\nl2.mshrs = 4x\nllc.mshrs = 4x"},
    [LP_FOUND_BANDWIDTH] = {"double the DRAM channels", "dram.channels = 2x\ndram.bandwidth = 2x"},
    [LP_FOUND_TLB] = {"put the data in huge pages", "tlb.page = 2MiB"}};

static void add_miss_remedies(const lp_why *why, lp_finding *finding)
{
    const lp_finding_kind kind = finding->kind;
    if (cures[kind].keys)
        lp_add_remedy(finding, kind == LP_FOUND_TLB ? LP_BY_PROGRAMMER : LP_BY_ARCHITECT,
                      cures[kind].action, cures[kind].keys);
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        kind == LP_FOUND_POINTER_CHASE
                            ? "lay this data out in the order of its use, so that it hits"
                            : "reorder, block or shrink this data, so that it hits",
                        "edit = ideal_memory");
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        kind == LP_FOUND_POINTER_CHASE
                            ? "prefetch this load through a pointer that runs 16 executions ahead"
                            : "prefetch this load 16 executions ahead",
                        "edit = prefetch\nprefetch.distance = 16");
    lp_add_last_resort(finding, "remove the other misses too, which hide these",
                       "edit = ideal_memory");
}

/* The lines after the first that have the same cure join its finding. */
static void add_miss_finding(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines, size_t first)
{
    const lp_pattern *top = lines->items[first].top;
    const lp_finding_kind kind = kind_of_misses(&lines->items[first].sum);
    const size_t end = cures[kind].keys ? lines->count : first + 1;
    lp_pattern sum = {0};
    LP_ARRAY(int64_t) places = {0};
    for (lp_line_group *line = lines->items + first; line < lines->items + end; line++) {
        if (line->has_finding || kind_of_misses(&line->sum) != kind ||
            !lp_costs(why, &line->sum, LINE_PERCENT))
            continue;
        line->has_finding = true;
        lp_add_to_sum(&sum, &line->sum);
        LP_PUSH(places, line->top->instruction);
    }
    lp_text text = {0};
    count_instances(&text, &sum, "misses");
    explain_levels(&text, &sum);
    if (kind == LP_FOUND_POINTER_CHASE)
        lp_text_add(&text, " Each takes its address from an earlier miss, so they cannot overlap.");
    if (kind == LP_FOUND_MSHR) lp_explain_mshr_tenancy(why, &text);
    explain_symptom(&text, walk, top);
    lp_finding *finding = lp_add_finding(why, walk, kind, sum.cycles, top->instruction, top, &text);
    for (size_t i = 1; i < places.count; i++) lp_add_place(finding, places.items[i]);
    add_miss_remedies(why, finding);
    free(places.items);
}

static void add_branch_finding(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines, size_t at)
{
    const lp_line_group *line = &lines->items[at];
    lp_text text = {0};
    count_instances(&text, &line->sum, "mispredictions");
    lp_text_add(&text, " That is the refill alone, without the wait for the branch to resolve.");
    lp_finding *finding = lp_add_finding(why, walk, LP_FOUND_BRANCH, line->sum.cycles,
                                         line->top->instruction, line->top, &text);
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        "make this branch predictable, or do without it", "edit = ideal_branch");
}

static void add_divide_finding(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines, size_t at)
{
    const lp_line_group *line = &lines->items[at];
    lp_text text = {0};
    count_instances(&text, &line->sum, "divides and waits for a divider");
    lp_text_add(&text, lp_cause_percent(&line->sum, LP_CAUSE_DIVIDE, LP_CAUSE_DIVIDE) >= 50
                           ? " What follows needs their results."
                           : " Most of that is waiting: too many divides share the divider.");
    explain_symptom(&text, walk, line->top);
    lp_finding *finding = lp_add_finding(why, walk, LP_FOUND_DIVIDE, line->sum.cycles,
                                         line->top->instruction, line->top, &text);
    lp_add_remedy_there(why, finding, LP_BY_ARCHITECT, "divide in a quarter of the time",
                        "edit = faster\nfaster.by = 75%");
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        "replace this divide by a comparison, a shift or a multiply",
                        "remove = int_div, fp_div, divider");
}

static void add_kernel_finding(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines, size_t at)
{
    const lp_line_group *line = &lines->items[at];
    lp_text text = {0};
    count_instances(&text, &line->sum, "calls, copies and page faults");
    explain_symptom(&text, walk, line->top);
    lp_finding *finding = lp_add_finding(why, walk, LP_FOUND_KERNEL, line->sum.cycles,
                                         line->top->instruction, line->top, &text);
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        "make fewer and larger calls, or use memory again rather than ask for more",
                        "scale.kernel = 0");
}

typedef void line_finder(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines, size_t at);

static void add_line_findings(lp_why *why, lp_causal_walk *walk, lp_line_groups *lines,
                              line_finder *add)
{
    size_t count;
    lp_line_group all = lp_rest_of(lines, &count);
    if (!lp_costs(why, &all.sum, TOPIC_PERCENT)) return;
    for (size_t i = 0; i < LP_MIN(count, LINES_A_TOPIC); i++) {
        if (lines->items[i].has_finding || !lp_costs(why, &lines->items[i].sum, LINE_PERCENT))
            continue;
        add(why, walk, lines, i);
        lines->items[i].has_finding = true;
    }
}

static void add_rest_finding(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines,
                             int64_t taken_cycles)
{
    size_t count;
    lp_line_group rest = lp_rest_of(lines, &count);
    lp_pattern left = {.cycles = rest.sum.cycles - taken_cycles, .instances = rest.sum.instances};
    if (!lp_costs(why, &left, REST_PERCENT)) return;
    bool misses = rest.top->topic == LP_TIME_MEMORY;
    lp_text text = {0};
    count_instances(&text, &rest.sum, misses ? "misses" : "mispredictions");
    if (misses) explain_levels(&text, &rest.sum);
    lp_finding *finding =
        lp_add_finding(why, walk, misses ? LP_FOUND_MANY_MISSES : LP_FOUND_MANY_BRANCHES,
                       left.cycles, rest.top->instruction, rest.top, &text);
    for (const lp_line_group *line = lines->items; line < lines->items + lines->count; line++)
        if (!line->has_finding && line->top != rest.top)
            lp_add_place(finding, line->top->instruction);
    const char *edit = misses ? "edit = ideal_memory" : "edit = ideal_branch";
    lp_add_remedy_there(
        why, finding, LP_BY_PROGRAMMER,
        misses ? "make the worst of them hit" : "make the worst of them predictable", edit);
    lp_add_remedy(finding, LP_BY_ARCHITECT,
                  misses ? "at best remove every miss of the run"
                         : "at best remove every misprediction of the run",
                  edit);
}

/* Topics in which no one line is at fault: all of them share one structure. */
static void add_whole_findings(lp_why *why, lp_causal_walk *walk)
{
    static const struct {
        lp_time_topic topic;
        lp_finding_kind kind;
        const char *what, *action, *keys;
    } wholes[] = {{LP_TIME_ICACHE, LP_FOUND_ICACHE, "misses of code that had run before",
                   "at best make every fetch hit", "edit = ideal_fetch"},
                  {LP_TIME_BTB, LP_FOUND_BTB, "misses of branches that had run before",
                   "make the BTB four times as large", "branch.btb = 4x"},
                  {LP_TIME_RETURN_STACK, LP_FOUND_RETURN_STACK, "mispredicted returns",
                   "repair the return stack after each squash", "edit = ras_fix"},
                  {LP_TIME_REPLAY, LP_FOUND_REPLAY, "replays", "redirect fetch sooner",
                   "branch.penalty = 1"}};
    for (size_t i = 0; i < LP_COUNT_OF(wholes); i++) {
        size_t count;
        lp_line_groups lines = lp_group_by_line(why, 1U << wholes[i].topic);
        lp_line_groups worst = lp_lines_of_worst_function(why, &lines);
        lp_line_group all = lp_rest_of(&lines, &count);
        if (lp_costs(why, &all.sum, TOPIC_PERCENT)) {
            const lp_pattern *top = worst.items->top;
            lp_text text = {0};
            count_instances(&text, &all.sum, wholes[i].what);
            if (wholes[i].kind == LP_FOUND_RETURN_STACK) lp_explain_cascades(why, &text);
            lp_finding *finding = lp_add_finding(why, walk, wholes[i].kind, all.sum.cycles,
                                                 top->instruction, top, &text);
            for (size_t j = 0; j < count; j++)
                if (lines.items[j].top != top)
                    lp_add_place(finding, lines.items[j].top->instruction);
            lp_add_remedy(finding, LP_BY_ARCHITECT, wholes[i].action, wholes[i].keys);
        }
        free(lines.items);
        free(worst.items);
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
        int64_t cycles = LP_MIN(pattern->by_cause[LP_CAUSE_SLOW_FORWARD],
                                pattern->cycles - pattern->start_up_cycles);
        if (!cycles) continue;
        if (!loads++ || cycles > top->by_cause[LP_CAUSE_SLOW_FORWARD]) top = pattern;
        sum.cycles += cycles;
        sum.instances += pattern->instances;
    }
    if (!top || !lp_costs(why, &sum, TOPIC_PERCENT)) return;
    lp_text text = {0};
    if (loads > 1) lp_text_printf(&text, "This is the worst of %zu such loads. ", loads);
    lp_text_add(&text, "A store just before it covers only part of its bytes, and so cannot hand "
                       "them over.");
    lp_add_remedy(
        lp_add_finding(why, walk, LP_FOUND_FORWARDING, sum.cycles, top->instruction, top, &text),
        LP_BY_PROGRAMMER, "write the bytes in one piece, or read them as they were written",
        "core.forward_fail_penalty = 0");
}

void lp_add_stall_findings(lp_why *why, lp_causal_walk *walk)
{
    lp_line_groups misses = lp_group_by_line(why, 1U << LP_TIME_MEMORY);
    lp_line_groups branches = lp_group_by_line(why, 1U << LP_TIME_BRANCH);
    lp_line_groups divides = lp_group_by_line(why, 1U << LP_TIME_DIVIDE);
    lp_line_groups kernel = lp_group_by_line(why, 1U << LP_TIME_KERNEL);
    add_line_findings(why, walk, &misses, add_miss_finding);
    add_line_findings(why, walk, &branches, add_branch_finding);
    add_line_findings(why, walk, &divides, add_divide_finding);
    add_line_findings(why, walk, &kernel, add_kernel_finding);
    add_whole_findings(why, walk);
    add_forwarding_finding(why, walk);
    /* Waits behind a wrong path, at lines that have no finding of their own. */
    size_t count;
    const int64_t mshr_cycles = lp_rest_of(&misses, &count).sum.wrong_path_mshr_cycles;
    add_rest_finding(why, walk, &branches, 0);
    add_rest_finding(why, walk, &misses, mshr_cycles);
    /* The wrong path is told of only beside something that costs time. */
    if (why->findings.count) lp_add_wrong_path_findings(why, walk, mshr_cycles);
    free(misses.items);
    free(branches.items);
    free(divides.items);
    free(kernel.items);
}
