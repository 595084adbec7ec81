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

/* The finding about this branch; or else the first about any. NULL if there is none. */
static lp_finding *finding_of_branch(lp_why *why, int64_t branch)
{
    lp_finding *first = NULL;
    for (size_t i = 0; i < why->findings.count; i++) {
        lp_finding *finding = &why->findings.items[i];
        if (finding->kind != LP_FOUND_BRANCH && finding->kind != LP_FOUND_MANY_BRANCHES) continue;
        if (!first) first = finding;
        for (size_t j = 0; j < finding->places.count; j++)
            if (lp_on_same_line(why, finding->places.items[j], branch)) return finding;
    }
    return first;
}

/* What a study finds of mispredictions has the same fix as they have, so it joins their finding.
 * Frees the text. */
static void merge_into_branch(lp_why *why, int64_t branch, lp_finding_kind kind, lp_text *text)
{
    lp_finding *finding = finding_of_branch(why, branch);
    if (finding) {
        char *both = lp_format("%s %s", finding->explanation, text->bytes);
        free(finding->explanation);
        finding->explanation = both;
        finding->merged |= 1U << kind;
    }
    lp_text_free(text);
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

static void tell_of_bursts(lp_why *why)
{
    const lp_squash_study *study = &why->studies.squashes;
    double percent = lp_percent(study->in_bursts, study->mispredictions);
    if (percent < BURST_PERCENT) return;
    const lp_branch_record *top = study->branches.items;
    for (size_t i = 1; i < study->branches.count; i++)
        if (study->branches.items[i].in_burst > top->in_burst) top = &study->branches.items[i];
    lp_text text = {0};
    lp_text_printf(&text,
                   "%.0f%% of the run's mispredictions come in bursts of up to %" PRId64
                   ", each fetched within %d cycles of the squash before.",
                   percent, study->longest_burst, LP_BURST_GAP_CYCLES);
    if (study->in_bursts_across_functions)
        lp_text_printf(&text, " %.0f%% of those are in bursts that cross functions.",
                       lp_percent(study->in_bursts_across_functions, study->in_bursts));
    merge_into_branch(why, top->instruction, LP_FOUND_BURSTS, &text);
}

static void tell_of_squashed_work(lp_why *why)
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
                   "The branch in ",
                   GROUPED(study->squashed), GROUPED(why->studies.instructions));
    lp_text_add_spot(&text, why->code, top->instruction);
    lp_text_printf(&text, " spawns %.0f%% of them, %.0f for each misprediction",
                   lp_percent(top->squashed, study->squashed),
                   (double)top->squashed / (double)top->mispredictions);
    if (count > 1)
        lp_text_printf(&text, "; the top %zu spawn %.0f%%", count,
                       lp_percent(squashed, study->squashed));
    lp_text_add(&text, ".");
    merge_into_branch(why, top->instruction, LP_FOUND_WRONG_PATH_WORK, &text);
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
    const int64_t cycles = LP_MIN(study->stolen_cycles, why->by_topic[LP_TIME_OTHER]);
    lp_add_remedy(lp_add_finding(why, walk, LP_FOUND_WRONG_PATH_IQ, cycles, branch, NULL, &text),
                  LP_BY_ARCHITECT, "throttle the wrong path",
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
    lp_add_remedy(lp_add_finding(why, walk, LP_FOUND_WRONG_PATH_MSHR, cycles, branch, NULL, &text),
                  LP_BY_ARCHITECT, "at best fetch no wrong path", "edit = no_wrong_path");
}

void lp_add_wrong_path_findings(lp_why *why, lp_causal_walk *walk, int64_t mshr_cycles)
{
    const lp_squash_study *study = &why->studies.squashes;
    if (study->mispredictions < LEAST_MISPREDICTIONS) return;
    int64_t branch = study->branches.items[0].instruction;
    add_mshr_finding(why, walk, branch, mshr_cycles);
    if (!branches_matter(why)) return;
    tell_of_bursts(why);
    tell_of_squashed_work(why);
    add_queue_finding(why, walk, branch);
}
