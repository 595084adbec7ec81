/* Moves the counted slots until each leaf has what its cause costs. The graph says how many slots
 * that is, and the recording which they are: a table of flows from leaf to leaf is filled, the
 * likeliest moves first, and then handed out to the instructions and to the intervals. */
#include "engine/tma/walk.h"
#include <math.h>
#include <string.h>

#define NODES LP_TMA_NODE_COUNT

typedef struct {
    uint64_t left[NODES][LP_SHADOW_COUNT]; /* Counted, and not yet given to any leaf. */
    uint64_t wanted[NODES];
    uint64_t flows[NODES][LP_SHADOW_COUNT][NODES];
} transport;

/* Whole numbers that sum to `total`, in proportion to the weights, of which one must be positive.
 * None is larger than its weight, unless `total` is larger than their sum. */
static void apportion(uint64_t total, const uint64_t *weights, size_t count, uint64_t *parts)
{
    __extension__ typedef unsigned __int128 wide;
    wide sum = 0, so_far = 0;
    uint64_t given = 0;
    for (size_t i = 0; i < count; i++) sum += weights[i];
    for (size_t i = 0; i < count; i++) {
        so_far += weights[i];
        const uint64_t due = sum ? (uint64_t)((so_far * total + sum / 2) / sum) : 0;
        parts[i] = due - given;
        given = due;
    }
}

static bool is_leaf(lp_tma_node node)
{
    return lp_tma_level(node) == LP_TMA_LEVELS;
}

/* Divides a level-2 node's slots among its leaves. `otherwise` has them if no leaf has a weight. */
static void want_under(uint64_t *wanted, lp_tma_node parent, const uint64_t *weights,
                       lp_tma_node otherwise)
{
    size_t count = 0;
    uint64_t sum = 0;
    while (is_leaf(parent + 1 + count)) sum += weights[parent + 1 + count++];
    apportion(wanted[parent], weights + parent + 1, count, wanted + parent + 1);
    if (!sum) wanted[otherwise] = wanted[parent];
    wanted[parent] = 0;
}

static void want_by_cause(const lp_tma_slots *slots, const lp_bottlenecks *found, uint64_t *wanted)
{
    const uint64_t *counted = slots->counted, lost = slots->total - counted[LP_TMA_RETIRING];
    uint64_t costs[NODES] = {0}, memory[NODES] = {0}, explained = 0, explained_memory = 0;
    for (lp_tma_node node = LP_TMA_BAD_SPECULATION; node < NODES; node++) {
        const uint64_t cost = (uint64_t)llround(found->share[node] * (double)slots->total);
        if (lp_bottleneck_words(node))
            explained += costs[node] = cost;
        else
            explained_memory += memory[node] = cost;
    }
    costs[LP_TMA_OTHER_CORE] = lost - LP_MIN(explained, lost);
    apportion(lost, costs, NODES, wanted);

    /* The slots that wrong paths took stay with their kind of branch, as far as they go. */
    const uint64_t side_effects = wanted[LP_TMA_MISPREDICTS] -
                                  LP_MIN(wanted[LP_TMA_MISPREDICTS], counted[LP_TMA_MISPREDICTS]);
    wanted[LP_TMA_MISPREDICTS] -= side_effects;
    want_under(wanted, LP_TMA_MISPREDICTS, counted, LP_TMA_SIDE_EFFECTS);
    wanted[LP_TMA_SIDE_EFFECTS] = side_effects;
    want_under(wanted, LP_TMA_CLEARS, counted, LP_TMA_OTHER_CLEARS);
    want_under(wanted, LP_TMA_MEMORY, explained_memory ? memory : counted, LP_TMA_OTHER_LOADS);
    for (lp_tma_node node = 0; node < LP_TMA_BAD_SPECULATION; node++)
        if (is_leaf(node)) wanted[node] = counted[node];
}

/* Without the graph, only those slots move that a misprediction plainly cost. */
static void want_by_recording(const lp_tma_slots *slots, uint64_t *wanted)
{
    for (lp_tma_node node = 0; node < NODES; node++) {
        if (!is_leaf(node)) continue;
        wanted[node] += slots->counted[node] - slots->shadows[node][LP_SHADOW_CAUSED];
        wanted[LP_TMA_SIDE_EFFECTS] += slots->shadows[node][LP_SHADOW_CAUSED];
    }
}

/* Gives a leaf as much as it still wants of one shadow's slots, from the leaves that have the same
 * ancestor at `level`; at level 0, from all. */
static void fill(transport *table, lp_tma_node to, lp_shadow shadow, unsigned level)
{
    uint64_t offered[NODES], taken[NODES], sum = 0;
    for (lp_tma_node from = 0; from < NODES; from++) {
        const bool is_kin = !level || lp_tma_ancestor(from, level) == lp_tma_ancestor(to, level);
        sum += offered[from] = is_kin ? table->left[from][shadow] : 0;
    }
    apportion(LP_MIN(table->wanted[to], sum), offered, NODES, taken);
    for (lp_tma_node from = 0; from < NODES; from++) {
        table->flows[from][shadow][to] += taken[from];
        table->left[from][shadow] -= taken[from];
        table->wanted[to] -= taken[from];
    }
}

static void fill_all(transport *table, unsigned level)
{
    for (lp_shadow shadow = 0; shadow < LP_SHADOW_COUNT; shadow++)
        for (lp_tma_node to = 0; to < NODES; to++)
            if (table->wanted[to]) fill(table, to, shadow, level);
}

static void find_flows(transport *table)
{
    fill(table, LP_TMA_SIDE_EFFECTS, LP_SHADOW_CAUSED, 0);
    fill_all(table, LP_TMA_LEVELS);
    fill(table, LP_TMA_SIDE_EFFECTS, LP_SHADOW_HELD, 0);
    for (unsigned level = LP_TMA_LEVELS; level--;) fill_all(table, level);
}

/* Takes one account's or one interval's part out of what is left of the flows. */
static void hand_out(transport *rest, lp_tma_slots *slots)
{
    memset(slots->reattributed, 0, sizeof slots->reattributed);
    for (lp_tma_node from = 0; from < NODES; from++)
        for (lp_shadow shadow = 0; shadow < LP_SHADOW_COUNT; shadow++) {
            if (!slots->shadows[from][shadow]) continue;
            uint64_t parts[NODES], *flows = rest->flows[from][shadow];
            apportion(slots->shadows[from][shadow], flows, NODES, parts);
            for (lp_tma_node to = 0; to < NODES; to++) {
                flows[to] -= parts[to];
                slots->reattributed[to] += parts[to];
            }
        }
    lp_sum_upwards(slots->reattributed);
}

static void note_moves(lp_tma *tma, const transport *table, lp_tma_node from, lp_shadow shadow)
{
    const uint64_t *flows = table->flows[from][shadow];
    const lp_tma_node top = lp_tma_ancestor(from, 1);
    for (lp_tma_node to = 0; to < NODES; to++)
        tma->matrix[top][lp_tma_ancestor(to, 1)] += flows[to];
    uint64_t held[LP_MOVE_COUNT], moved[LP_MOVE_COUNT];
    for (lp_tma_move move = 0; move < LP_MOVE_COUNT; move++)
        held[move] = lp_shadow_of(move) == shadow ? tma->held[from][move] : 0;
    apportion(flows[LP_TMA_SIDE_EFFECTS], held, LP_MOVE_COUNT, moved);
    for (lp_tma_move move = 0; move < LP_MOVE_COUNT; move++)
        for (unsigned level = 1; level <= LP_TMA_LEVELS; level++)
            tma->moves[lp_tma_ancestor(from, level)][move] += moved[move];
}

void lp_tma_reattribute(lp_tma *tma, const lp_bottlenecks *found)
{
    transport *table = LP_NEW(transport), *rest = LP_NEW(transport);
    memcpy(table->left, tma->slots.shadows, sizeof table->left);
    if (found && found->is_known)
        want_by_cause(&tma->slots, found, table->wanted);
    else
        want_by_recording(&tma->slots, table->wanted);
    find_flows(table);

    *rest = *table;
    hand_out(rest, &tma->slots);
    *rest = *table;
    for (size_t i = 0; i < tma->intervals.count; i++)
        hand_out(rest, &tma->intervals.items[i].slots);
    *rest = *table;
    for (size_t i = 0; i < tma->accounts.count; i++)
        if (tma->accounts.items[i]) hand_out(rest, &tma->accounts.items[i]->slots);

    memset(tma->matrix, 0, sizeof tma->matrix);
    memset(tma->moves, 0, sizeof tma->moves);
    for (lp_tma_node from = 0; from < NODES; from++)
        for (lp_shadow shadow = 0; is_leaf(from) && shadow < LP_SHADOW_COUNT; shadow++)
            note_moves(tma, table, from, shadow);
    free(table);
    free(rest);
}

lp_node_set lp_tma_suspects(const lp_tma *tma)
{
    const double least_share = 0.02;
    double seen[NODES] = {0};
    for (lp_commit_part part = 0; part < LP_COMMIT_PART_COUNT; part++)
        seen[lp_node_of_part(part)] += tma->stacks.at_commit[part] / (double)tma->cycles;
    lp_node_set suspects = 0;
    for (lp_tma_node node = 0; node < NODES; node++)
        if (fmax(seen[node], lp_share_of(tma->slots.counted[node], tma->slots.total)) >=
            least_share)
            suspects |= UINT64_C(1) << node;
    /* An atomic is counted as any long execution, and a store that aliases or is split as any that
     * is slow to leave the queue. */
    if (suspects >> LP_TMA_EXECUTION & 1) suspects |= UINT64_C(1) << LP_TMA_SERIALIZING;
    if (suspects >> LP_TMA_STORES & 1 || suspects >> LP_TMA_LOAD_LATENCY & 1)
        suspects |= UINT64_C(1) << LP_TMA_L1;
    return suspects;
}
