/* The counts: every slot goes to one node, one instruction and one interval. */
#include "engine/tma/walk.h"

static void count_in(lp_tma_slots *slots, lp_tma_node node, lp_tma_move move, uint64_t count)
{
    slots->counted[node] += count;
    slots->shadows[node][lp_shadow_of(move)] += count;
}

static void count_proximity(lp_tma_walk *walk, int64_t from, int64_t to)
{
    const lp_dispatch_walk *dispatch = &walk->dispatch;
    int64_t width = walk->facts->width;
    int64_t near =
        LP_MIN(to, dispatch->near_until * width) - LP_MAX(from, dispatch->near_from * width);
    if (near > 0) walk->tma->proximity.slots += (uint64_t)near;
}

void lp_charge_slots(lp_tma_walk *walk, int64_t end_position, lp_tma_node node, lp_tma_move move,
                     int64_t instruction)
{
    lp_tma *tma = walk->tma;
    int64_t position = walk->dispatch.position;
    if (end_position <= position) return;
    walk->dispatch.position = end_position;
    count_in(&lp_account_of(walk, instruction)->slots, node, move,
             (uint64_t)(end_position - position));
    tma->held[node][move] += (uint64_t)(end_position - position);
    if (node > LP_TMA_CORE) count_proximity(walk, position, end_position);
    for (;; walk->interval++) {
        lp_tma_interval *interval = &tma->intervals.items[walk->interval];
        int64_t end = interval->end_cycle * walk->facts->width;
        bool fits = end_position <= end || walk->interval + 1 == tma->intervals.count;
        count_in(&interval->slots, node, move, (uint64_t)((fits ? end_position : end) - position));
        if (fits) return;
        position = end;
    }
}

void lp_note_misprediction(lp_tma_walk *walk, int64_t squash_cycle)
{
    lp_dispatch_walk *dispatch = &walk->dispatch;
    int64_t until =
        LP_MIN(squash_cycle + (int64_t)walk->tma->proximity.window_cycles, walk->facts->end_cycle);
    if (until <= LP_MAX(squash_cycle, dispatch->near_until)) return;
    dispatch->near_cycles += (uint64_t)(until - LP_MAX(squash_cycle, dispatch->near_until));
    if (squash_cycle > dispatch->near_until) dispatch->near_from = squash_cycle;
    dispatch->near_until = until;
}

void lp_note_symptom(lp_tma_walk *walk, lp_tma_symptom symptom, const lp_visit *flow, int64_t cycle,
                     int64_t cycles)
{
    if (cycles <= 0) return;
    lp_symptom_tally *tally = &lp_account_of(walk, flow->instruction)->symptoms[symptom];
    tally->cycles += (uint64_t)cycles;
    tally->instances++;
    if ((uint64_t)cycles <= tally->worst_cycles) return;
    tally->worst_cycles = (uint64_t)cycles;
    tally->worst_flow = flow->id;
    tally->worst_cycle = cycle;
}

void lp_add_slots(lp_tma_slots *sum, const lp_tma_slots *added)
{
    sum->total += added->total;
    sum->instructions += added->instructions;
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        sum->counted[node] += added->counted[node];
        sum->reattributed[node] += added->reattributed[node];
        for (lp_shadow shadow = 0; shadow < LP_SHADOW_COUNT; shadow++)
            sum->shadows[node][shadow] += added->shadows[node][shadow];
    }
}

void lp_add_stacks(lp_cycle_stacks *sum, const lp_cycle_stacks *added)
{
    for (size_t i = 0; i < LP_COMMIT_PART_COUNT; i++) sum->at_commit[i] += added->at_commit[i];
    for (size_t i = 0; i < LP_DISPATCH_PART_COUNT; i++)
        sum->at_dispatch[i] += added->at_dispatch[i];
}

void lp_sum_upwards(uint64_t tree[LP_TMA_NODE_COUNT])
{
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        for (unsigned level = 1; lp_tma_level(node) == LP_TMA_LEVELS && level < LP_TMA_LEVELS;
             level++)
            tree[lp_tma_ancestor(node, level)] += tree[node];
}

static void sum_upwards(lp_tma_slots *slots)
{
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        slots->total += slots->counted[node];
    lp_sum_upwards(slots->counted);
}

static void sum_held_upwards(lp_tma *tma)
{
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        for (lp_tma_move move = 0; lp_tma_level(node) == LP_TMA_LEVELS && move < LP_MOVE_COUNT;
             move++) {
            if (move != LP_STAYS) tma->wrong_path_held += tma->held[node][move];
            for (unsigned level = 1; level < LP_TMA_LEVELS; level++)
                tma->held[lp_tma_ancestor(node, level)][move] += tma->held[node][move];
        }
}

void lp_close_ledger(lp_tma_walk *walk)
{
    lp_tma *tma = walk->tma;
    for (size_t i = 0; i < tma->intervals.count; i++) sum_upwards(&tma->intervals.items[i].slots);
    for (size_t i = 0; i < tma->accounts.count; i++) {
        lp_tma_account *account = tma->accounts.items[i];
        if (!account) continue;
        sum_upwards(&account->slots);
        for (size_t part = 0; part < LP_DISPATCH_PART_COUNT; part++)
            account->stacks.at_dispatch[part] /= (double)tma->width; /* They were kept in slots. */
        lp_add_slots(&tma->slots, &account->slots);
        lp_add_stacks(&tma->stacks, &account->stacks);
    }
    sum_held_upwards(tma);
    lp_squash_proximity *proximity = &tma->proximity;
    proximity->share = lp_share_of(proximity->slots, tma->slots.counted[LP_TMA_CORE]);
    proximity->chance = lp_share_of(walk->dispatch.near_cycles, tma->cycles);
    proximity->bad_speculation = tma->slots.counted[LP_TMA_BAD_SPECULATION] + proximity->slots;
}
