#include "engine/ranking.h"

static const struct {
    const char *name, *edits;
} fix_kinds[] = {[LP_FIX_BRANCH] = {"branch", "ideal_branch"},
                 [LP_FIX_LOAD] = {"load", "ideal_memory"},
                 [LP_FIX_FUNCTION] = {"function", "ideal_fetch, ideal_branch, ideal_memory"}};

const char *lp_fix_kind_name(lp_fix_kind kind)
{
    return fix_kinds[kind].name;
}

static bool suits(lp_fix_kind kind, const lp_hot_place *place)
{
    if (kind == LP_FIX_BRANCH) return place->instruction->branch != LP_NOT_A_BRANCH;
    return kind == LP_FIX_LOAD ? lp_instruction_loads(place->instruction) : place->known;
}

static lp_status add_fix(lp_ranking *ranking, lp_fix_kind kind, const lp_hot_place *place,
                         lp_error *err)
{
    char *where = lp_hot_place_where(place, kind == LP_FIX_FUNCTION ? LP_BY_FUNCTION : LP_BY_PC);
    char *name = lp_format("%s %s", fix_kinds[kind].name, place->name);
    const lp_assignment keys[] = {{.key = "edit", .value = fix_kinds[kind].edits},
                                  {.key = "where", .value = where}};
    lp_fix fix = {kind, *place, ranking->set->scenarios.count};
    fix.place.name = lp_strdup(place->name);
    LP_PUSH(ranking->fixes, fix);
    lp_status status = lp_scenario_set_add(ranking->set, name, keys, LP_COUNT_OF(keys), err);
    free(where);
    free(name);
    return status;
}

static lp_status add_fixes(lp_ranking *ranking, const lp_answers *first, lp_fix_kind kind,
                           size_t count, lp_error *err)
{
    lp_breakdown places =
        lp_breakdown_of(first, first->items, kind == LP_FIX_FUNCTION ? LP_BY_FUNCTION : LP_BY_PC);
    lp_status status = LP_OK;
    for (size_t i = 0, added = 0; status == LP_OK && i < places.count && added < count; i++) {
        if (!suits(kind, &places.items[i])) continue;
        status = add_fix(ranking, kind, &places.items[i], err);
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
