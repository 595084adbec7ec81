/* The studies in plain words, and the findings that come of them. */
#include "base/number.h"
#include "engine/why/findings.h"
#include <inttypes.h>
#include <math.h>

enum { NAMED_BRANCHES = 8, LEAST_MISPREDICTIONS = 32 };
/* A study becomes a finding from this share of what it measures. */
enum { BURST_PERCENT = 20, WRONG_PATH_PERCENT = 15, BRANCH_CYCLES_PERCENT = 5 };

#define GROUPED(count) lp_grouped_text((uint64_t)(count)).text

void lp_explain_mshr_tenancy(const lp_why *why, lp_text *text)
{
    const lp_mshr_study *study = &why->studies.mshrs;
    const int64_t *waits = study->wait_cycles;
    int64_t all = 0;
    for (size_t i = 0; i < LP_HELD_BY_COUNT; i++) all += waits[i];
    if (study->resource && lp_present(study->capacity))
        lp_text_printf(text, " On average %.1f of the %" PRId64 " entries of %s are in use.",
                       (double)study->entry_cycles / (double)why->cycles, study->capacity,
                       study->resource);
    if (!all) return;
    lp_text_printf(text, " Of all waiting for an entry, %.0f%% is behind a wrong path",
                   lp_percent(waits[LP_HELD_BY_WRONG_PATH], all));
    if (waits[LP_HELD_BY_OTHER_ITERATION])
        lp_text_printf(text, " and %.0f%% behind the same loop, %.0f iterations away",
                       lp_percent(waits[LP_HELD_BY_OTHER_ITERATION], all), study->iterations_apart);
    lp_text_add(text, ".");
}

void lp_explain_cascades(const lp_why *why, lp_text *text)
{
    const lp_squash_study *study = &why->studies.squashes;
    const lp_branch_record *spoiler = NULL;
    for (size_t i = 0; i < study->branches.count; i++)
        if (study->branches.items[i].returns_spoilt > (spoiler ? spoiler->returns_spoilt : 0))
            spoiler = &study->branches.items[i];
    if (spoiler) {
        lp_text_printf(text, " %.0f%% of them follow a wrong path of the branch in ",
                       lp_percent(spoiler->returns_spoilt, study->spoilt_returns));
        lp_text_add_spot(text, why->code, spoiler->instruction);
        lp_text_add(text, ", whose calls and returns moved the stack.");
    }
    if (study->cascades)
        lp_text_printf(text, " The damage cascades %s times, through up to %" PRId64 " returns.",
                       GROUPED(study->cascades), study->longest_cascade);
}

static const lp_pattern *pattern_at(const lp_why *why, lp_time_topic topic, int64_t instruction)
{
    for (size_t i = 0; i < why->patterns.count; i++)
        if (why->patterns.items[i].topic == topic &&
            why->patterns.items[i].instruction == instruction)
            return &why->patterns.items[i];
    return NULL;
}

/* The caller frees the keys. */
static char *predict_these(const lp_why *why, const lp_branch_record *branches, size_t count)
{
    lp_text keys = {0};
    lp_text_add(&keys, "edit = ideal_branch\nwhere = ");
    for (size_t i = 0; i < count; i++)
        lp_text_printf(&keys, "%spc:0x%" PRIx64, i ? ", " : "",
                       lp_spot_of(why->code, branches[i].instruction).pc);
    return lp_text_take(&keys);
}

static int by_bursts(const void *a, const void *b)
{
    const lp_branch_record *first = a, *second = b;
    if (first->in_burst != second->in_burst) return first->in_burst > second->in_burst ? -1 : 1;
    return first->instruction < second->instruction ? -1 : 1;
}

/* The refills that follow another closely, at the lines that have no finding of their own. */
static int64_t burst_cycles(const lp_why *why, const lp_line_groups *lines)
{
    const lp_squash_study *study = &why->studies.squashes;
    lp_map records = {0};
    for (size_t i = 0; i < study->branches.count; i++)
        *lp_map_at(&records, (uint64_t)study->branches.items[i].instruction) = i;
    double cycles = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const lp_line_group *line = &lines->items[i];
        const uint64_t *number = lp_map_find(&records, (uint64_t)line->top->instruction);
        if (line->has_finding || !number) continue;
        const lp_branch_record *branch = &study->branches.items[*number];
        cycles +=
            (double)line->sum.cycles * (double)branch->in_burst / (double)branch->mispredictions;
    }
    lp_map_free(&records);
    return (int64_t)cycles;
}

static bool branches_matter(const lp_why *why)
{
    int64_t cycles = 0;
    for (size_t i = 0; i < why->patterns.count; i++) {
        const lp_pattern *pattern = &why->patterns.items[i];
        if (pattern->topic >= LP_TIME_BRANCH && pattern->topic <= LP_TIME_RECOVERY)
            cycles += pattern->cycles - pattern->start_up_cycles;
    }
    return why->studies.squashes.mispredictions >= LEAST_MISPREDICTIONS &&
           lp_percent(cycles, why->cycles) >= BRANCH_CYCLES_PERCENT;
}

int64_t lp_add_burst_finding(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines)
{
    const lp_squash_study *study = &why->studies.squashes;
    double percent = lp_percent(study->in_bursts, study->mispredictions);
    if (!branches_matter(why) || percent < BURST_PERCENT) return 0;
    lp_branch_record *ranked =
        lp_duplicate(study->branches.items, study->branches.count * sizeof *ranked);
    qsort(ranked, study->branches.count, sizeof *ranked, by_bursts);
    size_t count = 0;
    while (count < LP_MIN(study->branches.count, NAMED_BRANCHES) && ranked[count].in_burst) count++;

    lp_text text = {0};
    lp_text_printf(&text,
                   "%.0f%% of the %s mispredictions come in bursts of up to %" PRId64
                   ", each fetched within %d cycles of the squash before. %.0f%% of those are in "
                   "bursts that cross functions.",
                   percent, GROUPED(study->mispredictions), study->longest_burst,
                   LP_BURST_GAP_CYCLES,
                   lp_percent(study->in_bursts_across_functions, study->in_bursts));
    int64_t cycles = burst_cycles(why, lines);
    char *keys = predict_these(why, ranked, count);
    lp_add_finding(why, walk, LP_FOUND_BURSTS, cycles, ranked->instruction,
                   pattern_at(why, LP_TIME_BRANCH, ranked->instruction), &text, keys);
    free(keys);
    free(ranked);
    return cycles;
}

static void add_work_finding(lp_why *why, lp_causal_walk *walk)
{
    const lp_squash_study *study = &why->studies.squashes;
    const lp_branch_record *top = study->branches.items;
    size_t count = 0;
    int64_t squashed = 0;
    while (count < LP_MIN(study->branches.count, NAMED_BRANCHES) &&
           top[count].squashed * 100 >= study->squashed)
        squashed += top[count++].squashed;
    if (lp_percent(study->squashed, why->studies.instructions) < WRONG_PATH_PERCENT ||
        squashed * 2 < study->squashed)
        return;
    lp_text text = {0};
    lp_text_printf(&text,
                   "%s micro-ops are fetched and squashed, beside %s instructions that commit. "
                   "This branch spawns %.0f%% of them, %.0f for each misprediction",
                   GROUPED(study->squashed), GROUPED(why->studies.instructions),
                   lp_percent(top->squashed, study->squashed),
                   (double)top->squashed / (double)top->mispredictions);
    if (count > 1)
        lp_text_printf(&text, "; the top %zu spawn %.0f%%", count,
                       lp_percent(squashed, study->squashed));
    lp_text_add(&text, ". The cycles are those in which undoing that work outlasts the refill.");
    char *keys = predict_these(why, top, count);
    lp_add_finding(why, walk, LP_FOUND_WRONG_PATH_WORK, why->by_topic[LP_TIME_RECOVERY],
                   top->instruction, pattern_at(why, LP_TIME_RECOVERY, top->instruction), &text,
                   keys);
    free(keys);
}

static void add_queue_finding(lp_why *why, lp_causal_walk *walk, int64_t branch)
{
    const lp_queue_study *study = &why->studies.issue_queue;
    double percent = lp_percent(study->wrong_path_entry_cycles, study->entry_cycles);
    if (percent < WRONG_PATH_PERCENT) return;
    lp_text text = {0};
    lp_text_printf(&text, "It has %.0f%% of the queue's use, %.1f entries on average.", percent,
                   (double)study->wrong_path_entry_cycles / (double)why->cycles);
    if (isfinite(study->ipc_correlation))
        lp_text_printf(&text,
                       " Over %zu windows, IPC changes by %+.3f for each such entry (r = %.2f), "
                       "which need not make it the cause.",
                       study->windows.count, study->ipc_slope, study->ipc_correlation);
    lp_text_printf(&text, " It keeps the correct path out of a full queue for %s cycles.",
                   GROUPED(study->stolen_cycles));
    lp_add_finding(why, walk, LP_FOUND_WRONG_PATH_IQ,
                   LP_MIN(study->stolen_cycles, why->by_topic[LP_TIME_OTHER]), branch, NULL, &text,
                   "edit = wp_throttle\nwp_throttle.limit = 16");
}

static void add_mshr_finding(lp_why *why, lp_causal_walk *walk, int64_t branch, int64_t cycles)
{
    const lp_mshr_study *study = &why->studies.mshrs;
    double percent = lp_percent(study->wrong_path_entry_cycles, study->entry_cycles);
    int64_t waits = study->wait_cycles[LP_HELD_BY_WRONG_PATH];
    if (percent < WRONG_PATH_PERCENT || waits * 100 < why->cycles) return;
    lp_text text = {0};
    lp_text_printf(&text,
                   "They have %.0f%% of the use of %s, and keep their entries past the "
                   "squash.",
                   percent, study->resource);
    lp_explain_mshr_tenancy(why, &text);
    lp_text_add(&text, " They also fetch lines early, so stopping them may lose.");
    lp_add_finding(why, walk, LP_FOUND_WRONG_PATH_MSHR, cycles, branch, NULL, &text,
                   "edit = no_wrong_path");
}

void lp_add_wrong_path_findings(lp_why *why, lp_causal_walk *walk, int64_t mshr_cycles)
{
    const lp_squash_study *study = &why->studies.squashes;
    if (study->mispredictions < LEAST_MISPREDICTIONS) return;
    int64_t branch = study->branches.items[0].instruction;
    add_mshr_finding(why, walk, branch, mshr_cycles);
    if (!branches_matter(why)) return;
    add_work_finding(why, walk);
    add_queue_finding(why, walk, branch);
}
