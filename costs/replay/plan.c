#include "costs/replay/plan.h"

static const lp_replay_edit no_edit = {0};

static lp_replay_edit edit_if(const lp_model *lane, bool edited)
{
    return edited ? (lp_replay_edit){true, lane->scenario->where} : no_edit;
}

static bool is_everywhere(lp_replay_edit edit)
{
    return edit.edited && !edit.where;
}

static bool same_edit(lp_replay_edit a, lp_replay_edit b)
{
    if (a.edited != b.edited) return false;
    if (!a.where || !b.where) return a.where == b.where;
    return strcmp(lp_where_text(a.where), lp_where_text(b.where)) == 0;
}

static void begin_key(lp_replay_key *key, lp_replay_kind kind, lp_replay_stage *input,
                      lp_replay_stage *other_input)
{
    memset(key, 0, sizeof *key);
    key->kind = kind;
    key->inputs[0] = input;
    key->inputs[1] = other_input;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

static lp_replay_stage *share_stage(lp_replay_plan *plan, const lp_replay_key *key,
                                    lp_replay_edit edit)
{
    for (size_t i = 0; i < plan->stages.count; i++) {
        lp_replay_stage *stage = plan->stages.items[i];
        if (same_bytes(&stage->key, key, sizeof *key) && same_edit(stage->edit, edit)) return stage;
    }
    lp_replay_stage *stage = LP_NEW(lp_replay_stage);
    memcpy(&stage->key, key, sizeof *key);
    stage->edit = edit;
    stage->number = plan->stages.count;
    LP_PUSH(plan->stages, stage);
    return stage;
}

static void plan_branches(lp_replay_plan *plan, const lp_model *lane, bool has_wrong_paths,
                          lp_replay_stage **stages)
{
    lp_replay_key key;
    begin_key(&key, LP_REPLAY_PREDICTOR, NULL, NULL);
    lp_branch_config_of(&lane->scenario->machine, &key.branch);
    stages[LP_REPLAY_PREDICTOR] = share_stage(plan, &key, no_edit);
    stages[LP_REPLAY_PREDICTOR]->speculates |=
        lane->weights[true].has[LP_EDGE_THROTTLE] &&
        lane->scenario->machine.wp_throttle_gate == LP_GATE_CONFIDENCE;

    lp_replay_edit ideal = edit_if(lane, lane->weights[true].ideal_branch);
    begin_key(&key, LP_REPLAY_BRANCHES, stages[LP_REPLAY_PREDICTOR], NULL);
    stages[LP_REPLAY_BRANCHES] = share_stage(plan, &key, ideal);

    /* Lanes that enter no wrong path share their caches, whatever their predictors. */
    lp_replay_edit skipped = edit_if(lane, !lane->weights[true].wrong_path);
    bool enters = has_wrong_paths && !is_everywhere(ideal) && !is_everywhere(skipped);
    begin_key(&key, LP_REPLAY_PATHS, enters ? stages[LP_REPLAY_BRANCHES] : NULL, NULL);
    key.fill_depth = enters ? lane->scenario->machine.wrong_path_fill_depth : 0;
    stages[LP_REPLAY_PATHS] = share_stage(plan, &key, enters ? skipped : no_edit);
}

static void begin_cache_key(lp_replay_key *key, const lp_machine *machine,
                            const lp_source_facts *facts, lp_cache_id id, lp_replay_stage *input)
{
    begin_key(key, (lp_replay_kind)(LP_REPLAY_L1I + id), input, NULL);
    lp_cache_config_of(machine, facts, id, &key->cache);
}

static void plan_memory(lp_replay_plan *plan, const lp_machine *machine,
                        const lp_source_facts *facts, lp_replay_stage **stages)
{
    lp_replay_key key, prefetches;
    begin_key(&key, LP_REPLAY_TLBS, NULL, NULL);
    key.tlb = lp_tlb_config_of(machine, facts);
    stages[LP_REPLAY_TLBS] = share_stage(plan, &key, no_edit);
    begin_cache_key(&key, machine, facts, LP_L1I, stages[LP_REPLAY_PATHS]);
    stages[LP_REPLAY_L1I] = share_stage(plan, &key, no_edit);

    begin_cache_key(&key, machine, facts, LP_L1D, stages[LP_REPLAY_PATHS]);
    begin_key(&prefetches, LP_REPLAY_PREFETCHES, NULL, NULL);
    if (lp_cache_config_split(&key.cache, &prefetches.cache))
        key.inputs[1] = stages[LP_REPLAY_PREFETCHES] = share_stage(plan, &prefetches, no_edit);
    stages[LP_REPLAY_L1D] = share_stage(plan, &key, no_edit);

    begin_cache_key(&key, machine, facts, LP_L2, stages[LP_REPLAY_L1I]);
    key.inputs[1] = stages[LP_REPLAY_L1D];
    key.inputs[2] = machine->tlb_walkers ? stages[LP_REPLAY_TLBS] : NULL;
    stages[LP_REPLAY_L2] = share_stage(plan, &key, no_edit);
    begin_cache_key(&key, machine, facts, LP_LLC, stages[LP_REPLAY_L2]);
    stages[LP_REPLAY_LLC] = share_stage(plan, &key, no_edit);
    begin_key(&key, LP_REPLAY_MEMORY, stages[LP_REPLAY_LLC], stages[LP_REPLAY_TLBS]);
    stages[LP_REPLAY_MEMORY] = share_stage(plan, &key, no_edit);
}

static lp_replay_stage *plan_uop_cache(lp_replay_plan *plan, const lp_machine *machine)
{
    lp_replay_key key;
    begin_key(&key, LP_REPLAY_UOP_CACHE, NULL, NULL);
    key.uop_cache_entries = lp_uop_cache_entries(machine);
    return key.uop_cache_entries ? share_stage(plan, &key, no_edit) : NULL;
}

static lp_replay_stage *plan_values(lp_replay_plan *plan, const lp_model *lane)
{
    if (!lane->weights[true].predicts_values) return NULL;
    lp_replay_key key;
    begin_key(&key, LP_REPLAY_VALUES, NULL, NULL);
    key.values.predictor = lane->scenario->machine.value_predict_predictor;
    key.values.entries = lane->scenario->machine.value_predict_entries;
    key.values.seed = lane->scenario->machine.model_seed;
    key.values.share = lane->scenario->machine.value_predict_share;
    return share_stage(plan, &key, edit_if(lane, true));
}

static lp_status start_model(lp_replay_stage *stage, const lp_machine *machine, lp_error *err)
{
    switch (stage->key.kind) {
    case LP_REPLAY_PREDICTOR:
        return lp_branch_unit_from_config(&stage->key.branch, &stage->branch_unit, err);
    case LP_REPLAY_PREFETCHES:
    case LP_REPLAY_L1I:
    case LP_REPLAY_L1D:
    case LP_REPLAY_L2:
    case LP_REPLAY_LLC: return lp_cache_new(&stage->key.cache, &stage->cache, err);
    case LP_REPLAY_TLBS: stage->tlb = lp_tlb_new(&stage->key.tlb); break;
    case LP_REPLAY_UOP_CACHE:
        stage->uop_cache = lp_uop_cache_new(stage->key.uop_cache_entries);
        break;
    case LP_REPLAY_VALUES: stage->value_predictor = lp_value_predictor_new(machine); break;
    default: break;
    }
    return LP_OK;
}

static void number_model_sets(lp_replay_lane *lanes, size_t lane_count)
{
    uint32_t set_count = 0;
    for (size_t i = 0; i < lane_count; i++) {
        size_t twin = 0;
        while (!same_bytes(lanes[twin].stages, lanes[i].stages, sizeof lanes[i].stages)) twin++;
        lanes[i].model_set = twin == i ? set_count++ : lanes[twin].model_set;
    }
}

lp_status lp_replay_plan_build(lp_replay_plan *plan, const lp_model *lanes, size_t lane_count,
                               const lp_source_facts *facts, lp_error *err)
{
    plan->lanes = LP_NEW_ARRAY(lp_replay_lane, lane_count);
    for (size_t i = 0; i < lane_count; i++) {
        size_t first_new = plan->stages.count;
        lp_replay_stage **stages = plan->lanes[i].stages;
        plan_branches(plan, &lanes[i], facts->holds & LP_HOLDS_WRONG_PATH, stages);
        plan_memory(plan, &lanes[i].scenario->machine, facts, stages);
        stages[LP_REPLAY_UOP_CACHE] = plan_uop_cache(plan, &lanes[i].scenario->machine);
        stages[LP_REPLAY_VALUES] = plan_values(plan, &lanes[i]);
        for (size_t added = first_new; added < plan->stages.count; added++) {
            lp_status status =
                start_model(plan->stages.items[added], &lanes[i].scenario->machine, err);
            if (status != LP_OK) return status;
        }
    }
    number_model_sets(plan->lanes, lane_count);
    return LP_OK;
}

void lp_replay_plan_free(lp_replay_plan *plan)
{
    for (size_t i = 0; i < plan->stages.count; i++) {
        lp_replay_stage *stage = plan->stages.items[i];
        lp_branch_unit_free(stage->branch_unit);
        lp_cache_free(stage->cache);
        lp_tlb_free(stage->tlb);
        lp_uop_cache_free(stage->uop_cache);
        free(stage->misses.items);
        lp_value_predictor_free(stage->value_predictor);
        free(stage->selected.items);
        free(stage->by_flow.items);
        free(stage->by_access.items);
        free(stage->proposals.items);
        free(stage->merged.items);
        free(stage->below.items);
        free(stage);
    }
    free(plan->stages.items);
    free(plan->lanes);
}
