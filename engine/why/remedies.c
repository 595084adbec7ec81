/* What the graph adds to the findings: each remedy's gain, and each cause's true share. A remedy
 * that gains nothing is withdrawn, and so is a finding that has none left. */
#include "engine/why/findings.h"
#include <math.h>
#include <string.h>

#define LEAST_SPEEDUP 1.01

#define AS_TOPIC(enumerator, name, title, topic) LP_TIME_##topic,
static const lp_time_topic topics[] = {LP_FINDING_KINDS(AS_TOPIC)};

/* The node that has a topic's cycles; the count of nodes if there is none. */
static lp_tma_node node_of(lp_time_topic topic)
{
    switch (topic) {
    case LP_TIME_WIDTH: return LP_TMA_RETIRING;
    case LP_TIME_FRONT_END: return LP_TMA_FETCH_WIDTH;
    case LP_TIME_TAKEN: return LP_TMA_TAKEN_BRANCHES;
    case LP_TIME_ICACHE: return LP_TMA_ICACHE;
    case LP_TIME_BTB: return LP_TMA_BTB;
    case LP_TIME_BRANCH:
    case LP_TIME_RETURN_STACK:
    case LP_TIME_RECOVERY: return LP_TMA_MISPREDICTS;
    case LP_TIME_REPLAY: return LP_TMA_CLEARS;
    case LP_TIME_PORT: return LP_TMA_PORTS;
    case LP_TIME_EXECUTE: return LP_TMA_EXECUTION;
    case LP_TIME_DIVIDE: return LP_TMA_DIVIDER;
    case LP_TIME_MEMORY: return LP_TMA_MEMORY;
    case LP_TIME_KERNEL: return LP_TMA_KERNEL;
    default: return LP_TMA_NODE_COUNT;
    }
}

static lp_tma_node node_of_finding(const lp_finding *finding)
{
    return finding->kind == LP_FOUND_DENORMAL || finding->kind == LP_FOUND_SERIALIZING
               ? LP_TMA_SERIALIZING
               : node_of(topics[finding->kind]);
}

/* The walk cannot tell these from other slow accesses, so only a fix that gains shows them. */
static bool is_only_suspected(const lp_finding *finding)
{
    return finding->kind == LP_FOUND_ALIAS || finding->kind == LP_FOUND_SPLIT;
}

static int64_t cycles_walked(const lp_why *why, lp_tma_node node)
{
    int64_t serial = 0, walked = 0;
    for (size_t i = 0; i < why->patterns.count; i++)
        serial +=
            why->patterns.items[i].denormal_cycles + why->patterns.items[i].serializing_cycles;
    if (node == LP_TMA_SERIALIZING) return serial;
    for (lp_time_topic topic = 0; topic < LP_TIME_COUNT; topic++)
        if (node_of(topic) == node) walked += why->by_topic[topic];
    return node == LP_TMA_EXECUTION ? walked - serial : walked;
}

/* The most that one of its remedies saves, or all if a gain is not known. */
static int64_t cycles_saved(const lp_why *why, const lp_finding *finding)
{
    double saved = 0;
    for (size_t i = 0; i < finding->remedies.count; i++) {
        const double speedup = finding->remedies.items[i].speedup;
        saved = fmax(saved, isnan(speedup) ? 1 : 1 - 1 / speedup);
    }
    return (int64_t)(saved * (double)why->cycles);
}

/* The findings of a cause divide its cycles as the walk does. Those about misses divide only
 * `miss_cycles`. */
static int64_t cycles_by_cause(const lp_why *why, const lp_bottlenecks *found,
                               const lp_finding *finding, int64_t miss_cycles)
{
    const lp_tma_node node = node_of_finding(finding);
    if (node == LP_TMA_NODE_COUNT) return 0;
    const double share =
        found->share[node] + (node == LP_TMA_EXECUTION ? found->share[LP_TMA_LOAD_LATENCY] : 0);
    const int64_t cycles =
        node == LP_TMA_MEMORY ? miss_cycles : (int64_t)(share * (double)why->cycles);
    /* All work retires, but width is to blame only for what more of it would save. */
    if (node == LP_TMA_RETIRING)
        return LP_MIN(LP_MIN(cycles, finding->path_cycles), cycles_saved(why, finding));
    return (int64_t)((double)cycles * lp_share_of((uint64_t)finding->path_cycles,
                                                  (uint64_t)cycles_walked(why, node)));
}

/* Every run has chains and taken branches on its path, often only on the way to a misprediction. So
 * they must take more to be told than a stall must, and more still on the walk's word alone. */
static bool is_worth_telling(const lp_why *why, const lp_finding *finding, bool is_weighed)
{
    const double percent = lp_percent(finding->cycles, why->cycles);
    if (is_only_suspected(finding)) return is_weighed && percent >= 5;
    if (finding->kind == LP_FOUND_WIDTH) return percent >= (is_weighed ? 15 : 50);
    return finding->kind < LP_FOUND_CHAIN || percent >= (is_weighed ? 5 : 20);
}

static int by_cycles(const void *a, const void *b)
{
    const lp_finding *first = a, *second = b;
    if (first->cycles != second->cycles) return first->cycles > second->cycles ? -1 : 1;
    if (first->kind != second->kind) return first->kind < second->kind ? -1 : 1;
    return first->places.items[0] < second->places.items[0] ? -1 : 1;
}

void lp_settle_findings(lp_why *why, bool are_weighed)
{
    size_t kept = 0;
    for (size_t i = 0; i < why->findings.count; i++) {
        const lp_finding *finding = &why->findings.items[i];
        if (finding->remedies.count && is_worth_telling(why, finding, are_weighed))
            why->findings.items[kept++] = *finding;
        else
            LP_PUSH(why->set_aside, *finding);
    }
    why->findings.count = kept;
    if (kept) qsort(why->findings.items, kept, sizeof(lp_finding), by_cycles);
}

static const char *keys_of(const lp_remedy *remedy)
{
    return strchr(remedy->scenario, '\n');
}

/* The lane is made from the very text that the user is given. */
static void add_lane(lp_scenario_set *set, lp_names *tried, size_t first_lane, lp_remedy *remedy)
{
    for (size_t i = 0; i < tried->texts.count; i++)
        if (strcmp(tried->texts.items[i], keys_of(remedy)) == 0) remedy->lane = first_lane + i;
    if (remedy->lane) return;
    lp_error refusal;
    lp_ini *ini = NULL;
    lp_status status =
        lp_ini_parse("its scenario", remedy->scenario, strlen(remedy->scenario), &ini, &refusal);
    if (status == LP_OK) status = lp_scenario_set_add_file(set, ini, &refusal);
    lp_ini_free(ini);
    if (status == LP_OK)
        remedy->lane = first_lane + lp_names_number(tried, keys_of(remedy));
    else
        remedy->no_speedup = lp_strdup(refusal.message);
}

void lp_why_add_remedies(lp_why *why, lp_scenario_set *set)
{
    const size_t first_lane = set->scenarios.count;
    lp_names tried = {0};
    for (size_t i = 0; i < why->findings.count + why->set_aside.count; i++) {
        lp_finding *finding = i < why->findings.count
                                  ? &why->findings.items[i]
                                  : &why->set_aside.items[i - why->findings.count];
        for (size_t j = 0; j < finding->remedies.count; j++)
            add_lane(set, &tried, first_lane, &finding->remedies.items[j]);
        if (finding->last_resort.scenario) add_lane(set, &tried, first_lane, &finding->last_resort);
    }
    lp_names_free(&tried);
}

/* Returns whether it gains. */
static bool take_answer(lp_remedy *remedy, const lp_answers *answers)
{
    const lp_answer *answer = &answers->items[remedy->lane];
    if (remedy->lane && answer->unanswerable)
        remedy->no_speedup = lp_strdup(answer->unanswerable);
    else if (remedy->lane)
        remedy->speedup = answer->speedup;
    return remedy->speedup >= LEAST_SPEEDUP;
}

/* One whose gain is not known is kept only for want of a better. */
static void keep_those_that_gain(lp_finding *finding, const lp_answers *answers)
{
    bool any_gains = false;
    for (size_t i = 0; i < finding->remedies.count; i++)
        any_gains |= take_answer(&finding->remedies.items[i], answers);
    if (!any_gains && take_answer(&finding->last_resort, answers)) {
        LP_PUSH(finding->remedies, finding->last_resort);
        finding->last_resort = (lp_remedy){0};
        any_gains = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < finding->remedies.count; i++) {
        lp_remedy *remedy = &finding->remedies.items[i];
        if (any_gains ? remedy->speedup >= LEAST_SPEEDUP : isnan(remedy->speedup)) {
            finding->remedies.items[kept++] = *remedy;
            continue;
        }
        free(remedy->scenario);
        free(remedy->no_speedup);
    }
    finding->remedies.count = kept;
}

/* Into the larger, since they are sorted. */
static void merge_those_with_one_fix(lp_why *why, bool are_weighed)
{
    for (lp_finding *later = why->findings.items + why->findings.count;
         later-- > why->findings.items;) {
        lp_finding *first = why->findings.items;
        while (strcmp(keys_of(first->remedies.items), keys_of(later->remedies.items)) != 0) first++;
        if (first == later) continue;
        first->cycles += later->cycles;
        first->path_cycles += later->path_cycles;
        first->merged |= (later->merged | 1U << later->kind) & ~(1U << first->kind);
        for (size_t i = 0; i < later->places.count; i++) {
            bool is_new = true;
            for (size_t j = 0; j < first->places.count; j++)
                is_new &= !lp_on_same_line(why, first->places.items[j], later->places.items[i]);
            if (is_new) lp_add_place(first, later->places.items[i]);
        }
        lp_finding_release(later);
        *later = why->findings.items[--why->findings.count];
    }
    lp_settle_findings(why, are_weighed);
}

/* A perfect cache also ends aliasing, splits and failed forwarding. Each of those takes what its
 * fix saves out of memory's cycles, and leaves the rest to misses. */
static void give_cycles_by_cause(lp_why *why, const lp_bottlenecks *found)
{
    int64_t left = (int64_t)(found->share[LP_TMA_MEMORY] * (double)why->cycles);
    for (size_t i = 0; i < why->findings.count; i++) {
        lp_finding *finding = &why->findings.items[i];
        if (!is_only_suspected(finding) && finding->kind != LP_FOUND_FORWARDING) continue;
        const bool gains = finding->remedies.count && !isnan(finding->remedies.items->speedup);
        finding->cycles = gains ? LP_MIN(cycles_saved(why, finding), left) : 0;
        if (is_worth_telling(why, finding, true)) left -= finding->cycles;
    }
    for (size_t i = 0; i < why->findings.count; i++) {
        lp_finding *finding = &why->findings.items[i];
        if (finding->kind == LP_FOUND_FORWARDING)
            finding->cycles += cycles_by_cause(why, found, finding, left);
        else if (!is_only_suspected(finding))
            finding->cycles = cycles_by_cause(why, found, finding, left);
    }
}

void lp_why_weigh(lp_why *why, const lp_bottlenecks *found, const lp_answers *answers)
{
    if (answers->interrupted) return;
    for (size_t i = 0; i < why->set_aside.count; i++)
        LP_PUSH(why->findings, why->set_aside.items[i]);
    why->set_aside.count = 0;
    for (size_t i = 0; i < why->findings.count; i++)
        keep_those_that_gain(&why->findings.items[i], answers);
    if (found->is_known) give_cycles_by_cause(why, found);
    lp_settle_findings(why, found->is_known);
    if (why->findings.count) merge_those_with_one_fix(why, found->is_known);
}
