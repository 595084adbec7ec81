#include "cli/view/pairing.h"

enum { CHECKPOINT_INSTRUCTIONS = 4096 };

void lp_pairing_start(lp_pairing *pairing, lp_view_trace *first, lp_view_trace *second,
                      int64_t debounce_cycles)
{
    lp_pairing_release(pairing);
    *pairing = (lp_pairing){.traces = {first, second}, .debounce_cycles = debounce_cycles};
    LP_PUSH(pairing->checkpoints, (lp_pair){.commits = {LP_ABSENT, LP_ABSENT}});
    for (int side = 0; side < 2; side++) {
        pairing->traces[side]->pairing = pairing;
        pairing->traces[side]->side = side;
    }
}

void lp_pairing_release(lp_pairing *pairing)
{
    free(pairing->checkpoints.items);
    *pairing = (lp_pairing){0};
}

static bool next_instruction(lp_columns *flows, int64_t *flow, int64_t *commit)
{
    int64_t found = 0;
    for (int64_t id = *flow + 1; id <= (int64_t)flows->row_count; id++) {
        int64_t cycle = LP_FLOW_AT(flows, id, COMMIT);
        if (!lp_present(cycle)) continue;
        if (LP_FLOW(flows, id, kind) == LP_KIND_INSTRUCTION) {
            if (found) break;
            found = id;
        }
        if (found) *commit = LP_MAX(*commit, cycle);
    }
    *flow = found;
    return found != 0;
}

/* False, leaving *pair as it was, when either trace ends. */
static bool step(const lp_pairing *pairing, lp_pair *pair)
{
    lp_pair next = *pair;
    for (int side = 0; side < 2; side++)
        if (!next_instruction(pairing->traces[side]->flows, &next.flows[side], &next.commits[side]))
            return false;
    if (next.number++)
        next.excess = (next.commits[0] - pair->commits[0]) - (next.commits[1] - pair->commits[1]);
    next.lag += next.excess;
    next.centre = LP_MAX(next.centre, next.lag - pairing->debounce_cycles);
    next.centre = LP_MIN(next.centre, next.lag + pairing->debounce_cycles);
    next.debounced = next.centre - pair->centre;
    *pair = next;
    return true;
}

static uint64_t pc_of(const lp_pairing *pairing, const lp_pair *pair, int side)
{
    lp_view_trace *trace = pairing->traces[side];
    int64_t id = LP_FLOW(trace->flows, pair->flows[side], instruction);
    return lp_present(id) ? lp_code_at(trace->facts->code, (uint32_t)id)->pc : 0;
}

void lp_pairing_advance(lp_pairing *pairing)
{
    lp_pair pair = pairing->checkpoints.items[pairing->checkpoints.count - 1];
    for (int i = 0; i < CHECKPOINT_INSTRUCTIONS; i++) {
        if ((pairing->complete = !step(pairing, &pair))) break;
        if (pair.excess > pairing->worst[0].excess) pairing->worst[0] = pair;
        if (pair.excess < pairing->worst[1].excess) pairing->worst[1] = pair;
        if (!pairing->parted_at && pc_of(pairing, &pair, 0) != pc_of(pairing, &pair, 1))
            pairing->parted_at = pair.number;
    }
    LP_PUSH(pairing->checkpoints, pair);
}

bool lp_pairing_covers(const lp_pairing *pairing, int side, int64_t cycle)
{
    return pairing->complete ||
           pairing->checkpoints.items[pairing->checkpoints.count - 1].commits[side] > cycle;
}

static int64_t key_of(const lp_pair *pair, int side, bool by_flow)
{
    return by_flow ? pair->flows[side] : pair->commits[side];
}

static lp_pair seek(lp_pairing *pairing, int side, bool by_flow, int64_t least)
{
    while (!pairing->complete && key_of(&pairing->checkpoints.items[pairing->checkpoints.count - 1],
                                        side, by_flow) < least)
        lp_pairing_advance(pairing);
    const lp_pair *before = &pairing->checkpoints.items[pairing->checkpoints.count - 1];
    while (before->number && key_of(before, side, by_flow) >= least) before--;
    lp_pair pair = *before;
    while (step(pairing, &pair) && key_of(&pair, side, by_flow) < least) {
    }
    return pair;
}

lp_pair lp_pair_at_cycle(lp_pairing *pairing, int side, int64_t cycle)
{
    return seek(pairing, side, false, cycle);
}

lp_pair lp_pair_at_flow(lp_pairing *pairing, int side, int64_t flow)
{
    return seek(pairing, side, true, flow);
}

lp_view_event lp_pushout_event(const lp_view_trace *trace, const lp_pair *pair, lp_row_kind kind)
{
    int64_t cycles = kind == LP_ROW_EXCESS ? pair->excess : pair->debounced;
    cycles = LP_MAX(trace->side ? -cycles : cycles, 0);
    return (lp_view_event){.cycle = pair->commits[trace->side] - cycles + 1,
                           .cycles = cycles,
                           .flow = pair->flows[trace->side],
                           .stored = LP_ABSENT,
                           .row = trace->excess_row + (kind == LP_ROW_DEBOUNCED)};
}

void lp_pushout_visit(lp_view_trace *trace, lp_range cycles, const bool *rows, lp_event_visitor to)
{
    if (rows && !rows[trace->excess_row] && !rows[trace->excess_row + 1]) return;
    lp_pair pair = lp_pair_at_cycle(trace->pairing, trace->side, cycles.min);
    if (!pair.number || pair.commits[trace->side] < cycles.min) return;
    do {
        for (lp_row_kind kind = LP_ROW_EXCESS; kind <= LP_ROW_DEBOUNCED; kind++) {
            lp_view_event event = lp_pushout_event(trace, &pair, kind);
            if (event.cycles && event.cycle <= cycles.max && (!rows || rows[event.row]))
                to.receive(to.context, &event);
        }
    } while (pair.commits[trace->side] < cycles.max && step(trace->pairing, &pair));
}
