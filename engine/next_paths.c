#include "engine/next_paths.h"

static bool choose_cause(const lp_next_paths *paths, lp_edge_kind *cause)
{
    const lp_lane_result *figures = &paths->items[paths->count - 1].figures;
    lp_edge_kind order[LP_EDGE_KIND_COUNT];
    lp_rank_kinds(figures, order);
    for (size_t i = 0; i < LP_EDGE_KIND_COUNT && figures->by_kind[order[i]]; i++) {
        bool available = lp_edge_kind_freedom(order[i]) != LP_EDGE_FIXED;
        for (size_t p = 1; p < paths->count; p++) available &= paths->items[p].removed != order[i];
        *cause = order[i];
        if (available) return true;
    }
    return false;
}

static void remove_cause(lp_scenario *scenario, lp_edge_kind cause)
{
    /* Without its penalty, a mispredicted branch would still hold fetch until it resolved. */
    if (cause == LP_EDGE_MISPREDICT) {
        scenario->edits |= 1u << LP_EDIT_IDEAL_BRANCH;
        return;
    }
    scenario->scaled_edges |= UINT64_C(1) << cause;
    scenario->edge_scale[cause] = 0;
}

lp_status lp_find_next_paths(lp_workload *workload, const lp_answers *first, size_t count,
                             const lp_graph_options *options, lp_next_paths *paths, lp_error *err)
{
    const lp_answer *baseline = &first->items[0];
    LP_PUSH(*paths, (lp_next_path){.figures = baseline->figures, .speedup = 1});
    if (count > 1 && (baseline->scenario->where || baseline->scenario->from))
        return lp_fail(
            err, LP_BAD_USAGE,
            "further paths remove a cause everywhere, so the baseline may have no where or from");
    lp_scenario_set *set = lp_scenario_set_new(baseline->scenario);
    lp_status status = LP_OK;
    for (lp_edge_kind cause;
         status == LP_OK && paths->count < count && choose_cause(paths, &cause);) {
        remove_cause(set->scenarios.items, cause);
        lp_answers *answers = NULL;
        status = lp_answer_whole(workload, set, options, &answers, err);
        if (status == LP_OK)
            LP_PUSH(*paths, (lp_next_path){cause, answers->items->figures,
                                           baseline->seconds / answers->items->seconds});
        lp_answers_free(answers);
    }
    lp_scenario_set_free(set);
    return status;
}
