#include "engine/ranking.h"

#define DIVIDES "int_div, fp_div, divider"

/* `edits` or `removed` may be NULL. */
static const struct {
    const char *name;
    lp_grouping by;
    const char *edits, *removed;
} fix_kinds[] = {[LP_FIX_BRANCH] = {"branch", LP_BY_PC, "ideal_branch", NULL},
                 [LP_FIX_LOAD] = {"load", LP_BY_PC, "ideal_memory", NULL},
                 [LP_FIX_DIVIDE] = {"divide", LP_BY_PC, NULL, DIVIDES},
                 [LP_FIX_CHAIN] = {"chain", LP_BY_LINE, NULL, "data"},
                 [LP_FIX_FUNCTION] = {"function", LP_BY_FUNCTION,
                                      "ideal_fetch, ideal_branch, ideal_memory", DIVIDES}};

const char *lp_fix_kind_name(lp_fix_kind kind)
{
    return fix_kinds[kind].name;
}

static bool divides(const lp_instruction *instruction)
{
    for (size_t i = 0; i < instruction->uop_count; i++)
        if (instruction->uops[i].op_class == LP_OP_INT_DIV ||
            instruction->uops[i].op_class == LP_OP_FP_DIV)
            return true;
    return false;
}

static bool suits(lp_fix_kind kind, const lp_hot_place *place)
{
    const lp_instruction *instruction = place->instruction;
    switch (kind) {
    case LP_FIX_BRANCH: return instruction->branch != LP_NOT_A_BRANCH;
    case LP_FIX_LOAD: return lp_instruction_loads(instruction);
    case LP_FIX_DIVIDE: return divides(instruction);
    case LP_FIX_CHAIN: return place->known && instruction->branch == LP_NOT_A_BRANCH;
    default: return place->known;
    }
}

static lp_status add_fix(lp_ranking *ranking, lp_fix_kind kind, lp_grouping by, unsigned holds,
                         const lp_hot_place *place, lp_error *err)
{
    char *where = lp_hot_place_where(place, by);
    char *name = lp_format("%s %s", fix_kinds[kind].name, place->name);
    lp_assignment keys[3] = {{.key = "where", .value = where}};
    size_t count = 1;
    if (fix_kinds[kind].edits)
        keys[count++] = (lp_assignment){.key = "edit", .value = fix_kinds[kind].edits};
    /* An input without classes shows no divides, and its functions can still be ranked. */
    if (fix_kinds[kind].removed && (kind != LP_FIX_FUNCTION || holds & LP_HOLDS_CLASSES))
        keys[count++] = (lp_assignment){.key = "remove", .value = fix_kinds[kind].removed};
    lp_fix fix = {kind, *place, ranking->set->scenarios.count};
    fix.place.name = lp_strdup(place->name);
    LP_PUSH(ranking->fixes, fix);
    lp_status status = lp_scenario_set_add(ranking->set, name, keys, count, err);
    free(where);
    free(name);
    return status;
}

static lp_status add_fixes(lp_ranking *ranking, const lp_answers *first, lp_fix_kind kind,
                           size_t count, lp_error *err)
{
    lp_grouping by = fix_kinds[kind].by;
    lp_breakdown places = lp_breakdown_of(first, first->items, by);
    if (by == LP_BY_LINE && places.count && !places.items->known) {
        lp_breakdown_free(&places);
        places = lp_breakdown_of(first, first->items, by = LP_BY_PC);
    }
    lp_status status = LP_OK;
    for (size_t i = 0, added = 0; status == LP_OK && i < places.count && added < count; i++) {
        /* Any line has operands, so only one that holds some of the path counts as a chain. */
        if (kind == LP_FIX_CHAIN && places.items[i].cycles * 100 < first->items->figures.cycles)
            break;
        if (!suits(kind, &places.items[i])) continue;
        status = add_fix(ranking, kind, by, first->source->facts.holds, &places.items[i], err);
        added++;
    }
    lp_breakdown_free(&places);
    return status;
}

static int by_gain(const void *a, const void *b, void *context)
{
    const lp_answer *answers = context;
    const lp_fix *first = a, *second = b;
    double difference = answers[first->scenario].speedup - answers[second->scenario].speedup;
    if (difference != 0) return difference > 0 ? -1 : 1;
    return first->scenario < second->scenario ? -1 : 1;
}

lp_status lp_rank_places(lp_workload *workload, const lp_answers *first, size_t count,
                         const lp_graph_options *options, lp_ranking *ranking, lp_error *err)
{
    *ranking = (lp_ranking){.set = lp_scenario_set_new(first->items->scenario)};
    lp_status status = LP_OK;
    for (lp_fix_kind kind = 0; status == LP_OK && kind < LP_FIX_KIND_COUNT; kind++)
        status = add_fixes(ranking, first, kind, count, err);
    if (status == LP_OK)
        status = lp_answer_whole(workload, ranking->set, options, &ranking->answers, err);
    if (status != LP_OK || !ranking->fixes.count) return status;

    /* An unanswerable fix has a speedup of 0, and so comes last. */
    lp_fix *fixes = ranking->fixes.items;
    qsort_r(fixes, ranking->fixes.count, sizeof *fixes, by_gain, ranking->answers->items);
    while (ranking->fixes.count &&
           ranking->answers->items[fixes[ranking->fixes.count - 1].scenario].unanswerable)
        free(fixes[--ranking->fixes.count].place.name);
    return ranking->fixes.count ? LP_OK : lp_answers_require_all(ranking->answers, err);
}

void lp_ranking_release(lp_ranking *ranking)
{
    for (size_t i = 0; i < ranking->fixes.count; i++) free(ranking->fixes.items[i].place.name);
    free(ranking->fixes.items);
    lp_answers_free(ranking->answers);
    lp_scenario_set_free(ranking->set);
    *ranking = (lp_ranking){0};
}
