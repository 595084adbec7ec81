/* The lines under a report, which say how far its answers can be trusted. */
#include "cli/screens/screens.h"
#include "engine/data/answers.h"
#include <math.h>
#include <string.h>

enum { REASON_ROWS = 3 };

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

static const char *reason_of(const lp_answer *answer)
{
    return answer->unanswerable ? answer->unanswerable : answer->verified.refusal;
}

/* A reason starts with the key at fault, and what follows is the same for many keys. */
static bool share_reason(const lp_answer *first, const lp_answer *second)
{
    const char *reason = reason_of(first), *other = reason_of(second);
    return other && strcmp(strchrnul(reason, ' '), strchrnul(other, ' ')) == 0;
}

/* One line for each reason why scenarios have no answer, or no check. */
static void show_reasons(lp_report *report, const lp_answers *answers)
{
    bool *covered = LP_NEW_ARRAY(bool, answers->count);
    size_t lines = 0, unlisted = 0;
    for (size_t i = 0; i < answers->count; i++) {
        const lp_answer *answer = &answers->items[i];
        if (covered[i] || !reason_of(answer)) continue;
        if (lines++ >= REASON_ROWS) {
            unlisted++;
            continue;
        }
        size_t alike = 0;
        for (size_t j = i + 1; j < answers->count; j++) {
            if (!share_reason(answer, &answers->items[j])) continue;
            covered[j] = true;
            alike++;
        }
        char *others = alike ? lp_format(" and %zu more", alike) : lp_strdup("");
        lp_report_line(report, LP_CAUTION, "No %s \"%s\"%s: %s",
                       answer->unanswerable ? "answer for" : "check of", answer->scenario->name,
                       others, reason_of(answer));
        free(others);
    }
    if (unlisted)
        lp_report_line(report, LP_CAUTION, "%zu more like these; --format json gives each reason",
                       unlisted);
    free(covered);
}

void lp_show_footnotes(lp_report *report, const lp_answers *answers)
{
    show_agreement(report, answers);
    show_missing_paths(report, answers);
    show_reasons(report, answers);
}
