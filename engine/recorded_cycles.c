#include "engine/recorded_cycles.h"
#include "base/number.h"
#include <math.h>

/* A baseline that is further from the recording than this share is some other machine, */
#define FARTHEST_SHARE 0.25
/* unless the few misses with which the model starts could be all the difference. */
#define COLD_START_CYCLES 1000

uint64_t lp_recorded_cycles(const lp_answers *answers)
{
    const lp_source_facts *facts = &answers->source->facts;
    const bool is_whole = !answers->interrupted && !facts->windows.count;
    return is_whole ? facts->recorded_cycles : 0;
}

char *lp_why_cycles_are_far(const char *machine, uint64_t cycles, uint64_t recorded_cycles)
{
    const double distance = fabs((double)cycles - (double)recorded_cycles);
    if (distance <= fmax(FARTHEST_SHARE * (double)recorded_cycles, COLD_START_CYCLES)) return NULL;
    return lp_format("on %s the model takes %s cycles, where the recording has %s; -c names the "
                     "machine that made it",
                     machine, lp_grouped_text(cycles).text, lp_grouped_text(recorded_cycles).text);
}

char *lp_why_baseline_is_far(const lp_answer *baseline, uint64_t recorded_cycles)
{
    return lp_why_cycles_are_far(baseline->scenario->machine.name, baseline->figures.cycles,
                                 recorded_cycles);
}

void lp_refuse_far_baseline(lp_answers *answers)
{
    const uint64_t recorded = lp_recorded_cycles(answers);
    char *reason = recorded && answers->source->facts.holds & LP_HOLDS_FOREIGN_TIMES
                       ? lp_why_baseline_is_far(answers->items, recorded)
                       : NULL;
    if (!reason) return;
    lp_names_printf(&answers->warnings, "%s, and --any-baseline answers all the same", reason);
    free(reason);
    for (size_t i = 1; i < answers->count; i++)
        if (!answers->items[i].unanswerable)
            answers->items[i].unanswerable =
                lp_strdup("the baseline is far from the recorded cycles; -c names the machine "
                          "that made the trace");
}
