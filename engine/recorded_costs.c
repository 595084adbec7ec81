#include "engine/recorded_costs.h"
#include "base/text.h"
#include "mfir/schema/source.h"
#include "scenarios/keys.h"
#include <fnmatch.h>
#include <string.h>

#define RECORDED "recorded"

static const struct {
    const char *key, *words;
    unsigned recorded, modelled_from; /* lp_holds */
} costs[] = {
    {"l1d.model", "load latencies", LP_COLUMN_ACCESS_CYCLES, LP_HOLDS_ADDRESSES},
    {"l1i.model", "fetch delays", LP_COLUMN_FETCH_CYCLES, LP_HOLDS_PCS},
    {"branch.predictor", "predictions", LP_HOLDS_PREDICTIONS, LP_HOLDS_BRANCHES},
};

static bool is_set_to(const lp_machine *machine, const char *key, const char *value)
{
    return strcmp(lp_key_text(lp_key_find(key), machine).text, value) == 0;
}

bool lp_take_recorded_costs(lp_scenario *scenario, unsigned holds, unsigned preferred)
{
    bool taken = false;
    for (size_t i = 0; i < LP_COUNT_OF(costs); i++) {
        const char *key = costs[i].key;
        if (!(holds & costs[i].recorded) ||
            (holds & costs[i].modelled_from && !(preferred & costs[i].recorded)))
            continue;
        /* These two need nothing of the input, so whoever chose them meant it. */
        if (lp_scenario_setting(scenario, key) ||
            is_set_to(&scenario->machine, key, "statistical") ||
            is_set_to(&scenario->machine, key, "perfect"))
            continue;
        lp_error unused;
        taken |= lp_machine_set(&scenario->machine, key, RECORDED, &unused) == LP_OK;
    }
    return taken;
}

static bool sets(const lp_scenario *scenario, const char *pattern)
{
    for (size_t i = 0; i < scenario->setting_count; i++)
        if (fnmatch(pattern, scenario->settings[i].key, FNM_EXTMATCH) == 0) return true;
    return false;
}

unsigned lp_better_as_recorded(const lp_scenario *scenarios, size_t count, unsigned holds)
{
    unsigned better =
        holds & LP_HOLDS_FOREIGN_TIMES ? LP_HOLDS_PREDICTIONS | LP_COLUMN_FETCH_CYCLES : 0;
    for (const lp_scenario *scenario = scenarios; scenario < scenarios + count; scenario++) {
        if (sets(scenario, "@(core.base|branch.!(penalty))") ||
            lp_scenario_has(scenario, LP_EDIT_RAS_FIX))
            better &= ~(unsigned)LP_HOLDS_PREDICTIONS;
        if (sets(scenario, "@(core.base|l1i.!(latency)|tlb.itlb)"))
            better &= ~(unsigned)LP_COLUMN_FETCH_CYCLES;
    }
    return better;
}

char *lp_recorded_costs_text(const lp_machine *machine, unsigned holds)
{
    const char *used[LP_COUNT_OF(costs)];
    size_t count = 0;
    for (size_t i = 0; i < LP_COUNT_OF(costs); i++)
        if (holds & costs[i].recorded && is_set_to(machine, costs[i].key, RECORDED))
            used[count++] = costs[i].words;
    lp_text text = {0};
    for (size_t i = 0; i < count; i++)
        lp_text_printf(&text, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", used[i]);
    return text.bytes;
}
