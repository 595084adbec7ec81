#include "engine/bottlenecks.h"
#include "base/number.h"
#include "engine/answerable.h"
#include "engine/recorded_costs.h"
#include "engine/recorded_cycles.h"
#include <math.h>
#include <string.h>

enum { BRANCH = 1 << LP_EDIT_IDEAL_BRANCH, MEMORY = 1 << LP_EDIT_IDEAL_MEMORY };

#define KIND(name) (UINT64_C(1) << LP_EDGE_##name)

/* What shares the cycles that are left with perfect prediction and a perfect cache. */
static const lp_tma_node others[] = {
    LP_TMA_CLEARS, LP_TMA_ICACHE,    LP_TMA_TAKEN_BRANCHES, LP_TMA_FETCH_WIDTH, LP_TMA_DIVIDER,
    LP_TMA_PORTS,  LP_TMA_EXECUTION, LP_TMA_LOAD_LATENCY,   LP_TMA_SERIALIZING, LP_TMA_KERNEL};

const char *lp_bottleneck_words(lp_tma_node node)
{
    static const char *const words[LP_TMA_NODE_COUNT] = {
        [LP_TMA_RETIRING] = "the work itself",
        [LP_TMA_MISPREDICTS] = "mispredictions",
        [LP_TMA_CLEARS] = "replays",
        [LP_TMA_ICACHE] = "instruction-cache misses",
        [LP_TMA_BTB] = "BTB misses",
        [LP_TMA_TAKEN_BRANCHES] = "taken branches",
        [LP_TMA_FETCH_WIDTH] = "fetch width",
        [LP_TMA_MEMORY] = "data-cache misses",
        [LP_TMA_DIVIDER] = "divides",
        [LP_TMA_PORTS] = "waits for a port",
        [LP_TMA_EXECUTION] = "execution latency",
        [LP_TMA_LOAD_LATENCY] = "latency of L1 hits",
        [LP_TMA_SERIALIZING] = "serializing instructions or denormals",
        [LP_TMA_KERNEL] = "system calls and page faults"};
    return words[node];
}

static bool is_memory_leaf(lp_tma_node node)
{
    return node != LP_TMA_MEMORY && lp_tma_ancestor(node, 2) == LP_TMA_MEMORY;
}

/* The fix of a node: the kinds that hang on it or below it. */
static uint64_t kinds_of(const lp_bottlenecks *found, lp_tma_node node)
{
    uint64_t kinds = 0;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (lp_tma_ancestor(lp_node_of_kind(kind), lp_tma_level(node)) == node)
            kinds |= UINT64_C(1) << kind;
    return kinds & found->removable;
}

static uint64_t kinds_of_others(const lp_bottlenecks *found)
{
    uint64_t kinds = 0;
    for (size_t i = 0; i < LP_COUNT_OF(others); i++) kinds |= kinds_of(found, others[i]);
    return kinds;
}

static bool informs(const lp_scenario *baseline, unsigned holds, uint32_t edits, uint64_t kinds)
{
    lp_scenario trial = {.machine = baseline->machine, .edits = edits, .scaled_edges = kinds};
    lp_take_recorded_costs(&trial, holds, 0);
    char *lack = lp_why_unanswerable(&trial, holds);
    const bool informed = !lack;
    free(lack);
    return informed;
}

static void survey_input(lp_bottlenecks *found, const lp_scenario *baseline, unsigned holds)
{
    /* A dependence and a full queue take no time: they pass on that of some other cause. */
    const uint64_t carriers = KIND(DATA) | KIND(SQ);
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        const uint64_t bit = UINT64_C(1) << kind;
        if (lp_edge_kind_freedom(kind) != LP_EDGE_FIXED && informs(baseline, holds, 0, bit))
            found->removable |= bit & ~carriers;
    }
    found->edits = (informs(baseline, holds, BRANCH, 0) ? BRANCH : 0) |
                   (informs(baseline, holds, MEMORY, 0) ? MEMORY : 0);
}

static const lp_bottleneck_lane *find_lane(const lp_bottlenecks *found, uint32_t edits,
                                           uint64_t kinds)
{
    for (size_t i = 0; i < found->lanes.count; i++)
        if (found->lanes.items[i].edits == (edits & found->edits) &&
            found->lanes.items[i].kinds == (kinds & found->removable))
            return &found->lanes.items[i];
    return NULL;
}

static void add_lane(lp_bottlenecks *found, lp_scenario_set *set, uint32_t edits, uint64_t kinds)
{
    if (found->refusal || find_lane(found, edits, kinds)) return;
    const lp_bottleneck_lane lane = {edits & found->edits, kinds & found->removable,
                                     set->scenarios.count, NAN};
    LP_ARRAY(lp_assignment) keys = {0};
    for (lp_edit edit = 0; edit < LP_EDIT_COUNT; edit++)
        if (lane.edits >> edit & 1)
            LP_PUSH(keys, (lp_assignment){.key = "edit", .value = lp_edit_name(edit)});
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (lane.kinds >> kind & 1)
            LP_PUSH(keys, (lp_assignment){.key = "remove", .value = lp_edge_kind_name(kind)});
    /* A perfect cache ends failed forwarding too, which has no kind of its own to remove. */
    if (lane.kinds && lane.kinds == kinds_of(found, LP_TMA_L1))
        LP_PUSH(keys, (lp_assignment){.key = "core.forward_fail_penalty", .value = "0"});
    char *name = lp_format("cause %zu", found->lanes.count);
    lp_error err;
    if (lp_scenario_set_add(set, name, keys.items, keys.count, &err) == LP_OK)
        LP_PUSH(found->lanes, lane);
    else
        lp_bottlenecks_refuse(found, err.message);
    free(name);
    free(keys.items);
}

void lp_bottlenecks_ask(lp_bottlenecks *found, lp_scenario_set *set, unsigned holds,
                        lp_node_set wanted)
{
    if (set->scenarios.items->where)
        lp_bottlenecks_refuse(found, "the baseline's `where` would limit the fixes too");
    survey_input(found, set->scenarios.items, holds);
    LP_PUSH(found->lanes, (lp_bottleneck_lane){.cycles = NAN});
    add_lane(found, set, BRANCH, 0);
    add_lane(found, set, MEMORY, 0);
    add_lane(found, set, BRANCH | MEMORY, 0);
    add_lane(found, set, MEMORY, KIND(BTB));
    const uint64_t all = kinds_of_others(found);
    add_lane(found, set, BRANCH | MEMORY, all);
    for (size_t i = 0; i < LP_COUNT_OF(others); i++) {
        add_lane(found, set, BRANCH | MEMORY, kinds_of(found, others[i]));
        add_lane(found, set, BRANCH | MEMORY, all & ~kinds_of(found, others[i]));
    }
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        const bool has_edit = node == LP_TMA_MISPREDICTS || node == LP_TMA_MEMORY;
        if (wanted >> node & 1 && node != LP_TMA_RETIRING && !has_edit &&
            (lp_bottleneck_words(node) || is_memory_leaf(node)))
            add_lane(found, set, 0, kinds_of(found, node));
    }
}

/* As a part of the baseline's. NaN if there is no such lane. */
static double time_with(const lp_bottlenecks *found, uint32_t edits, uint64_t kinds)
{
    const lp_bottleneck_lane *lane = find_lane(found, edits, kinds);
    return lane ? lane->cycles / found->lanes.items->cycles : NAN;
}

/* A fix may lose, as when a wrong path had prefetched, but no cause has a negative share. */
static double saving(double before, double after)
{
    return fmax(before - after, 0);
}

/* Divides `whole` among the nodes in proportion to their weights. Returns what it could not. */
static double divide(lp_bottlenecks *found, double whole, const double weights[LP_TMA_NODE_COUNT])
{
    double sum = 0;
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) sum += weights[node];
    if (!(sum > 0)) return whole;
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        found->share[node] += whole * weights[node] / sum;
    return 0;
}

static void share_branches_and_memory(lp_bottlenecks *found)
{
    const double predicted = time_with(found, BRANCH, 0), cached = time_with(found, MEMORY, 0),
                 both = time_with(found, BRANCH | MEMORY, 0);
    double weights[LP_TMA_NODE_COUNT] = {[LP_TMA_MISPREDICTS] =
                                             fmax(1 - predicted + cached - both, 0),
                                         [LP_TMA_MEMORY] = fmax(1 - cached + predicted - both, 0)};
    divide(found, saving(1, both), weights);

    /* ideal_branch also ends BTB misses, which are no mispredictions. */
    double *share = found->share;
    share[LP_TMA_BTB] =
        fmin(saving(cached, time_with(found, MEMORY, KIND(BTB))), share[LP_TMA_MISPREDICTS]);
    share[LP_TMA_MISPREDICTS] -= share[LP_TMA_BTB];
}

/* The same, but no node takes more than its room, which shrinks by what it takes. */
static double divide_within(lp_bottlenecks *found, double whole,
                            const double weights[LP_TMA_NODE_COUNT], double room[LP_TMA_NODE_COUNT])
{
    for (size_t round = 0; round < LP_COUNT_OF(others); round++) {
        double sum = 0, given = 0;
        for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
            sum += room[node] > 0 ? weights[node] : 0;
        for (lp_tma_node node = 0; sum > 0 && node < LP_TMA_NODE_COUNT; node++) {
            const double part = fmin(whole * weights[node] / sum, room[node]);
            found->share[node] += part;
            room[node] -= part;
            given += part;
        }
        whole = saving(whole, given);
    }
    return whole;
}

/* In proportion to what each saves when fixed first, so that a limit which lies behind a tighter
 * one is not blamed for it; but none gets more than it saves when fixed first or last. Of two that
 * are equally tight neither saves anything first, and what they save last decides. */
static void share_others(lp_bottlenecks *found)
{
    const uint64_t all = kinds_of_others(found);
    const double before = fmin(time_with(found, BRANCH | MEMORY, 0), 1),
                 after = fmin(time_with(found, BRANCH | MEMORY, all), before);
    double first[LP_TMA_NODE_COUNT] = {0}, last[LP_TMA_NODE_COUNT] = {0},
           room[LP_TMA_NODE_COUNT] = {0};
    for (const lp_tma_node *node = others; node < others + LP_COUNT_OF(others); node++) {
        const uint64_t own = kinds_of(found, *node);
        first[*node] = saving(before, time_with(found, BRANCH | MEMORY, own));
        last[*node] = saving(time_with(found, BRANCH | MEMORY, all & ~own), after);
        room[*node] = fmax(first[*node], last[*node]);
    }
    const double left = divide_within(found, before - after, first, room);
    found->share[LP_TMA_RETIRING] = after + divide_within(found, left, last, room);
}

static void take_speedups(lp_bottlenecks *found)
{
    double savings[LP_TMA_NODE_COUNT] = {0};
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        const uint32_t edit = node == LP_TMA_MISPREDICTS ? BRANCH
                              : node == LP_TMA_MEMORY    ? MEMORY
                                                         : 0;
        if (!lp_bottleneck_words(node) && !is_memory_leaf(node)) continue;
        const lp_bottleneck_lane *lane = find_lane(found, edit, edit ? 0 : kinds_of(found, node));
        if (!lane || lane == found->lanes.items) continue;
        found->speedup[node] = found->lanes.items->cycles / lane->cycles;
        if (is_memory_leaf(node)) savings[node] = saving(1, 1 / found->speedup[node]);
    }
    divide(found, found->share[LP_TMA_MEMORY], savings);
}

void lp_bottlenecks_take(lp_bottlenecks *found, const lp_answers *answers, uint64_t recorded_cycles)
{
    if (answers->interrupted) lp_bottlenecks_refuse(found, "the work was interrupted");
    /* A sample's recording has the cycles of its windows, and its answers those of the whole run.
     */
    if (answers->source->facts.whole_instructions)
        recorded_cycles =
            (uint64_t)((double)recorded_cycles /
                       lp_share_of(answers->graph->modelled_instructions, answers->instructions));
    if (!found->refusal) found->refusal = lp_why_baseline_is_far(answers->items, recorded_cycles);
    for (size_t i = 0; i < found->lanes.count; i++) {
        const lp_answer *answer = &answers->items[found->lanes.items[i].scenario];
        if (answer->unanswerable) lp_bottlenecks_refuse(found, answer->unanswerable);
        found->lanes.items[i].cycles = (double)answer->figures.cycles;
    }
    if (found->refusal) return;
    share_branches_and_memory(found);
    share_others(found);
    take_speedups(found);
    found->is_known = true;
}

void lp_bottlenecks_refuse(lp_bottlenecks *found, const char *reason)
{
    if (!found->refusal) found->refusal = lp_strdup(reason);
}

void lp_bottlenecks_release(lp_bottlenecks *found)
{
    free(found->refusal);
    free(found->lanes.items);
    *found = (lp_bottlenecks){0};
}

size_t lp_bottlenecks_rank(const lp_bottlenecks *found, lp_tma_node order[LP_TMA_NODE_COUNT])
{
    size_t count = 0;
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        if (!lp_bottleneck_words(node) || !(found->share[node] > 0)) continue;
        size_t at = count++;
        for (; at && found->share[order[at - 1]] < found->share[node]; at--)
            order[at] = order[at - 1];
        order[at] = node;
    }
    return count;
}
