#include "tracer/host/watchdog.h"
#include "base/function_name.h"

enum { WINDOW_PARTS = 8 };
/* An episode ends only well below the threshold, so that hovering around it is not many. */
#define RELEASE_FACTOR 0.5

typedef struct {
    const char *pattern; /* NULL for busy-waiting. */
    lp_map verdicts;     /* A name's address to whether it matches. */
    uint64_t hits[WINDOW_PARTS];
    lp_alarm last_hit;
} watch_rule;

struct lp_watchdog {
    double threshold, part_seconds;
    LP_ARRAY(watch_rule) rules;
    uint64_t samples[WINDOW_PARTS];
    uint64_t part;              /* The one being filled, counted from the start. */
    const watch_rule *sounding; /* NULL between episodes. */
};

lp_watchdog *lp_watchdog_new(const lp_watch *watch)
{
    lp_watchdog *watchdog = LP_NEW(lp_watchdog);
    watchdog->threshold = watch->threshold;
    watchdog->part_seconds = watch->seconds / WINDOW_PARTS;
    for (size_t i = 0; i < watch->patterns.count; i++)
        LP_PUSH(watchdog->rules, (watch_rule){.pattern = watch->patterns.items[i]});
    if (watch->busy_waiting) LP_PUSH(watchdog->rules, (watch_rule){0});
    return watchdog;
}

void lp_watchdog_free(lp_watchdog *watchdog)
{
    if (!watchdog) return;
    for (size_t i = 0; i < watchdog->rules.count; i++)
        lp_map_free(&watchdog->rules.items[i].verdicts);
    free(watchdog->rules.items);
    free(watchdog);
}

static bool meets(watch_rule *rule, const lp_watched_sample *sample)
{
    enum { UNKNOWN, MATCHES, DIFFERS };
    if (!rule->pattern) return sample->busy_waiting;
    for (size_t i = 0; i < sample->depth; i++) {
        uint64_t *verdict = lp_map_at(&rule->verdicts, (uintptr_t)sample->stack[i]);
        if (*verdict == UNKNOWN)
            *verdict = lp_frame_matches(rule->pattern, sample->stack[i]) ? MATCHES : DIFFERS;
        if (*verdict == MATCHES) return true;
    }
    return false;
}

static double share_of(const lp_watchdog *watchdog, const watch_rule *rule)
{
    uint64_t hits = 0, samples = 0;
    for (size_t i = 0; i < WINDOW_PARTS; i++) {
        hits += rule->hits[i];
        samples += watchdog->samples[i];
    }
    return samples ? (double)hits / (double)samples : 0;
}

static bool holds(const lp_watchdog *watchdog, const watch_rule *rule)
{
    for (size_t i = 0; i < WINDOW_PARTS; i++)
        if (!rule->hits[i]) return false;
    double share = share_of(watchdog, rule);
    return share > watchdog->threshold || share == 1;
}

static bool judge_window(lp_watchdog *watchdog, lp_alarm *alarm)
{
    if (watchdog->sounding &&
        share_of(watchdog, watchdog->sounding) >= watchdog->threshold * RELEASE_FACTOR)
        return false;
    watchdog->sounding = NULL;
    for (size_t i = 0; i < watchdog->rules.count; i++) {
        const watch_rule *rule = &watchdog->rules.items[i];
        if (!holds(watchdog, rule)) continue;
        watchdog->sounding = rule;
        *alarm = rule->last_hit;
        alarm->share = share_of(watchdog, rule);
        return true;
    }
    return false;
}

static void slide_to(lp_watchdog *watchdog, uint64_t part)
{
    for (uint64_t step = 1; step <= LP_MIN(part - watchdog->part, WINDOW_PARTS); step++) {
        size_t slot = (watchdog->part + step) % WINDOW_PARTS;
        watchdog->samples[slot] = 0;
        for (size_t i = 0; i < watchdog->rules.count; i++) watchdog->rules.items[i].hits[slot] = 0;
    }
    watchdog->part = part;
}

bool lp_watchdog_observe(lp_watchdog *watchdog, const lp_watched_sample *sample, lp_alarm *alarm)
{
    if (!watchdog->rules.count || !sample->depth) return false;
    bool fired = false;
    uint64_t part = (uint64_t)(sample->at_seconds / watchdog->part_seconds);
    if (part > watchdog->part) {
        fired = judge_window(watchdog, alarm);
        slide_to(watchdog, part);
    }
    size_t slot = watchdog->part % WINDOW_PARTS;
    watchdog->samples[slot]++;
    for (size_t i = 0; i < watchdog->rules.count; i++) {
        watch_rule *rule = &watchdog->rules.items[i];
        if (!meets(rule, sample)) continue;
        rule->hits[slot]++;
        rule->last_hit = (lp_alarm){.what = rule->pattern ? rule->pattern : LP_BUSY_WAITING,
                                    .function = sample->stack[sample->depth - 1],
                                    .at_seconds = sample->at_seconds,
                                    .pid = sample->pid};
    }
    return fired;
}
