/* The instructions' accounts, gathered by place and ranked. */
#include "engine/tma/walk.h"
#include <string.h>

double lp_tma_size_of(const lp_tma_slots *slots, const lp_cycle_stacks *stacks, lp_tma_rank rank)
{
    if (rank == LP_RANK_BY_SLOTS) return (double)slots->total;
    const double *parts = rank == LP_RANK_AT_COMMIT ? stacks->at_commit : stacks->at_dispatch;
    size_t count = rank == LP_RANK_AT_COMMIT ? LP_COMMIT_PART_COUNT : LP_DISPATCH_PART_COUNT;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += parts[i];
    return sum;
}

static double size_of_account(const lp_tma *tma, uint32_t id, lp_tma_rank rank)
{
    const lp_tma_account *account = tma->accounts.items[id];
    return lp_tma_size_of(&account->slots, &account->stacks, rank);
}

static int by_size(const void *a, const void *b, void *context)
{
    const lp_tma_place *first = a, *second = b;
    lp_tma_rank rank = *(const lp_tma_rank *)context;
    double difference = lp_tma_size_of(&second->slots, &second->stacks, rank) -
                        lp_tma_size_of(&first->slots, &first->stacks, rank);
    if (difference != 0) return difference > 0 ? 1 : -1;
    return strcmp(first->place.name, second->place.name);
}

lp_tma_places lp_tma_places_of(const lp_tma *tma, lp_grouping by, lp_tma_rank rank)
{
    lp_tma_places places = {0};
    lp_breakdown rows = {0};
    lp_names identities = {0};
    for (uint32_t id = 0; id + 1 < tma->accounts.count; id++) {
        const lp_tma_account *account = tma->accounts.items[id];
        if (!account) continue;
        lp_hot_place *row = lp_breakdown_row(&rows, &identities, tma->code, id, by);
        if (!row->instruction ||
            size_of_account(tma, id, rank) > size_of_account(tma, row->id, rank))
            lp_hot_place_describe(row, tma->code, id, by);
        row->executions += account->slots.instructions;
        if (places.count < rows.count) LP_PUSH(places, (lp_tma_place){0});
        lp_tma_place *place = &places.items[row - rows.items];
        place->place = *row;
        lp_add_slots(&place->slots, &account->slots);
        lp_add_stacks(&place->stacks, &account->stacks);
    }
    const lp_tma_account *rest = tma->accounts.items[tma->accounts.count - 1];
    if (rest)
        LP_PUSH(places,
                (lp_tma_place){{.name = lp_strdup("[no instruction]")}, rest->slots, rest->stacks});
    if (places.count) qsort_r(places.items, places.count, sizeof *places.items, by_size, &rank);
    lp_names_free(&identities);
    free(rows.items);
    return places;
}

void lp_tma_places_free(lp_tma_places *places)
{
    for (size_t i = 0; i < places->count; i++) free(places->items[i].place.name);
    free(places->items);
    *places = (lp_tma_places){0};
}

static void add_tally(lp_symptom_tally *sum, const lp_symptom_tally *added)
{
    uint64_t cycles = sum->cycles + added->cycles, instances = sum->instances + added->instances;
    if (added->worst_cycles > sum->worst_cycles) *sum = *added;
    sum->cycles = cycles;
    sum->instances = instances;
}

size_t lp_tma_leaders(const lp_tma *tma, lp_tma_symptom symptom, lp_tma_leader *leaders,
                      size_t count, lp_symptom_tally *all)
{
    size_t found = 0;
    *all = (lp_symptom_tally){0};
    for (uint32_t id = 0; id < tma->accounts.count; id++) {
        if (!tma->accounts.items[id]) continue;
        const lp_symptom_tally *tally = &tma->accounts.items[id]->symptoms[symptom];
        add_tally(all, tally);
        if (!tally->cycles || id + 1 == tma->accounts.count) continue;
        size_t at = found;
        for (; at > 0 && leaders[at - 1].tally.cycles < tally->cycles; at--)
            if (at < count) leaders[at] = leaders[at - 1];
        if (at < count) leaders[at] = (lp_tma_leader){id, *tally};
        found = LP_MIN(found + 1, count);
    }
    return found;
}
