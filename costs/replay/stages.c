#include "costs/replay/stages.h"
#include <assert.h>

static uint8_t *filled(lp_cost_column *column, size_t count, uint8_t value)
{
    LP_RESERVE(*column, count + 1); /* Never NULL, even for a batch without accesses. */
    return memset(column->items, value, count);
}

static uint8_t *joined(lp_cost_column *column, size_t count, const uint8_t *restrict first,
                       const uint8_t *restrict second)
{
    typedef uint8_t bytes __attribute__((vector_size(16), aligned(1), may_alias));
    LP_RESERVE(*column, count + 1);
    uint8_t *both = column->items;
    size_t i = 0;
    for (; i + sizeof(bytes) <= count; i += sizeof(bytes))
        *(bytes *)&both[i] = *(const bytes *)&first[i] | *(const bytes *)&second[i];
    for (; i < count; i++) both[i] = first[i] | second[i];
    return both;
}

static bool is_selected(lp_replay_stage *stage, const lp_replay_pass *pass, size_t flow)
{
    enum { NOT_ASKED, NO, YES };
    if (!stage->edit.where) return stage->edit.edited;
    uint32_t id = pass->batch->instructions[flow];
    LP_RESERVE(stage->selected, (size_t)id + 1);
    uint8_t *answer = &stage->selected.items[id];
    if (*answer == NOT_ASKED)
        *answer = lp_where_matches(stage->edit.where, pass->code, id) ? YES : NO;
    return *answer == YES;
}

static bool is_wrong_path(const lp_batch *batch, size_t flow)
{
    return batch->flags[flow] & LP_FLOW_WRONG_PATH;
}

static bool path_was_recorded(const lp_replay_stage *stage, const lp_replay_pass *pass, size_t flow,
                              const lp_prediction *prediction)
{
    const lp_batch *batch = pass->batch;
    if (flow + 1 == batch->count || !is_wrong_path(batch, flow + 1)) return false;
    /* The recording machine went wherever its recording goes. */
    if (strcmp(stage->key.branch.predictor.module.name, "recorded") == 0) return true;
    return lp_code_at(pass->code, batch->instructions[flow + 1])->pc == prediction->next_pc;
}

/* Finds the confidence of each branch of the wrong path, from the one numbered `branch` on. */
static void speculate(lp_branch_unit *unit, const lp_replay_pass *pass, size_t branch,
                      uint8_t *costs)
{
    const lp_batch *batch = pass->batch;
    lp_branch_unit_enter_wrong_path(unit);
    for (; branch < batch->branch_count; branch++) {
        uint32_t flow = pass->streams->branch_flows.items[branch];
        if (!is_wrong_path(batch, flow)) break;
        lp_branch_site site = lp_branch_site_of(lp_code_at(pass->code, batch->instructions[flow]));
        if (lp_branch_unit_speculate(unit, &site).low_confidence)
            costs[flow] = LP_COST_LOW_CONFIDENCE;
        lp_branch_unit_correct(unit, lp_branch_unit_speculated(unit),
                               batch->flags[flow] & LP_FLOW_TAKEN, batch->targets[branch],
                               LP_REPAIR_FULL);
    }
    lp_branch_unit_leave_wrong_path(unit, LP_REPAIR_FULL);
}

static uint8_t target_cost(lp_prediction prediction, const lp_branch_site *site)
{
    static_assert(LP_BUBBLE_COUNT << LP_COST_TARGET_SHIFT <= UINT8_MAX + 1,
                  "a branch's cost is one byte");
    assert(prediction.target_source < LP_TARGET_SOURCE_COUNT);
    return (uint8_t)(prediction.btb_miss * LP_COST_BTB_MISS | lp_bubble_of(prediction, site->kind)
                                                                  << LP_COST_TARGET_SHIFT);
}

/* Wrong paths leave no trace in a unit whose return stack is fully repaired. */
static void run_predictor(lp_replay_stage *stage, const lp_replay_pass *pass)
{
    const lp_batch *batch = pass->batch;
    uint8_t *costs = filled(&stage->by_flow, batch->count, 0);
    for (size_t branch = 0; branch < batch->branch_count; branch++) {
        uint32_t flow = pass->streams->branch_flows.items[branch];
        uint8_t flags = batch->flags[flow];
        if (flags & LP_FLOW_WRONG_PATH && flags != (LP_FLOW_WRONG_PATH | LP_FLOW_TAKEN)) continue;
        lp_branch_site site = lp_branch_site_of(lp_code_at(pass->code, batch->instructions[flow]));
        if (flags & LP_FLOW_WRONG_PATH) {
            costs[flow] |= target_cost(lp_branch_unit_look_up(stage->branch_unit, &site), &site);
            continue;
        }
        lp_prediction prediction = lp_branch_unit_resolve(
            stage->branch_unit, &site, batch->flags[flow], batch->targets[branch]);
        costs[flow] = target_cost(prediction, &site) |
                      (prediction.low_confidence ? LP_COST_LOW_CONFIDENCE : 0);
        if (!prediction.mispredicted) continue;
        costs[flow] |= LP_COST_MISPREDICTED;
        if (!path_was_recorded(stage, pass, flow, &prediction)) continue;
        costs[flow] |= LP_COST_PATH_RECORDED;
        if (stage->speculates) speculate(stage->branch_unit, pass, branch + 1, costs);
    }
}

static void run_branches(lp_replay_stage *stage, const lp_replay_pass *pass)
{
    const lp_batch *batch = pass->batch;
    const uint8_t *predicted = stage->key.inputs[0]->by_flow.items;
    uint8_t *costs = filled(&pass->outputs[stage->number].by_flow, batch->count, 0);
    uint64_t branches = 0, mispredictions = 0, btb_misses = 0;
    for (size_t branch = 0; branch < batch->branch_count; branch++) {
        uint32_t flow = pass->streams->branch_flows.items[branch];
        uint8_t cost = predicted[flow];
        /* A right answer comes no sooner for being right, so the bubble stays. */
        if (stage->edit.edited && cost && is_selected(stage, pass, flow))
            cost &= (uint8_t)(UINT8_MAX << LP_COST_TARGET_SHIFT);
        costs[flow] = cost;
        branches += !is_wrong_path(batch, flow);
        mispredictions += (cost & LP_COST_MISPREDICTED) != 0;
        btb_misses += cost & LP_COST_BTB_MISS && !is_wrong_path(batch, flow);
    }
    stage->counts.branches += branches;
    stage->counts.mispredictions += mispredictions;
    stage->counts.btb_misses += btb_misses;
}

static void run_paths(lp_replay_stage *stage, const lp_replay_pass *pass)
{
    uint8_t *kinds = filled(&stage->by_flow, pass->batch->count, LP_REQUEST_NONE);
    if (!stage->key.inputs[0]) return;
    const uint8_t *branches = pass->outputs[stage->key.inputs[0]->number].by_flow.items;
    for (size_t i = 0; i < pass->streams->wrong_paths.count; i++) {
        lp_wrong_path path = pass->streams->wrong_paths.items[i];
        uint32_t branch = path.begin - 1, length = path.end - path.begin;
        if (!(branches[branch] & LP_COST_PATH_RECORDED) || is_selected(stage, pass, branch))
            continue;
        memset(&kinds[path.begin], LP_REQUEST_PROBE, length);
        memset(&kinds[path.begin], LP_REQUEST_DISPLACE, LP_MIN(length, stage->key.fill_depth));
    }
}

static void run_l1(lp_replay_stage *stage, const lp_requests *requests, uint8_t *costs)
{
    stage->below.count = 0;
    if (requests->count == 0) return;
    const lp_replay_stage *prefetches = stage->key.inputs[1];
    lp_cache_serve_list(stage->cache, requests,
                        prefetches ? &prefetches->proposals : &(lp_proposals){0},
                        stage->key.inputs[0]->by_flow.items, costs, &stage->below);
}

static void run_lower_cache(lp_replay_stage *stage, const lp_requests *above)
{
    stage->below.count = 0;
    lp_cache_serve_misses(stage->cache, above, &stage->below);
}

static const lp_requests *merge(const lp_requests *first, const lp_requests *second,
                                lp_requests *into)
{
    lp_request_merge both = {.first = first, .second = second};
    into->count = 0;
    for (const lp_request *request; (request = lp_request_merge_next(&both));)
        LP_PUSH(*into, *request);
    return into;
}

static void run_l2(lp_replay_stage *stage)
{
    lp_replay_stage *const *inputs = stage->key.inputs;
    const lp_requests *misses = merge(&inputs[0]->below, &inputs[1]->below, &stage->misses);
    run_lower_cache(stage, inputs[2] ? merge(&inputs[2]->below, misses, &stage->merged) : misses);
}

static void run_uop_cache(lp_replay_stage *stage, const lp_replay_pass *pass)
{
    const lp_streams *streams = pass->streams;
    uint8_t *decoded = filled(&pass->outputs[stage->number].by_flow, pass->batch->count, 0);
    for (const lp_request *block = streams->fetches.items;
         block < streams->fetches.items + streams->fetches.count; block++)
        decoded[block->cause] =
            lp_uop_cache_misses(stage->uop_cache, block->pc, block->kind != LP_REQUEST_READ);
}

static void run_memory(const lp_replay_stage *stage, const lp_replay_pass *pass)
{
    const lp_replay_stage *llc = stage->key.inputs[0], *tlbs = stage->key.inputs[1];
    const lp_replay_stage *l2 = llc->key.inputs[0];
    const lp_replay_stage *l1i = l2->key.inputs[0], *l1d = l2->key.inputs[1];
    lp_stage_output *output = &pass->outputs[stage->number];
    uint8_t *fetches =
        joined(&output->by_flow, pass->batch->count, l1i->by_flow.items, tlbs->by_flow.items);
    uint8_t *accesses = joined(&output->by_access, pass->batch->access_count, l1d->by_access.items,
                               tlbs->by_access.items);
    output->fetch_traffic.count = output->data_traffic.count = 0;
    for (size_t i = 0; i < llc->below.count; i++) {
        const lp_request *request = &llc->below.items[i];
        assert(request->cause <
               (request->is_fetch ? pass->batch->count : pass->batch->access_count));
        uint8_t *cost = &(request->is_fetch ? fetches : accesses)[request->cause];
        *cost |= request->thrash_level << LP_COST_THRASH_SHIFT;
        if (!lp_request_is_traffic(request)) {
            /* A second level would merge with the first, and name one that held neither line. */
            assert(request->level <= LP_COST_LEVEL && !(*cost & LP_COST_LEVEL));
            *cost |= request->level;
        } else if (request->walks || !is_wrong_path(pass->batch, request->batch_flow)) {
            *cost |= LP_COST_TRAFFIC;
            if (request->is_fetch)
                LP_PUSH(output->fetch_traffic, lp_traffic_of(request));
            else
                LP_PUSH(output->data_traffic, lp_traffic_of(request));
        }
    }
}

static void run_values(lp_replay_stage *stage, const lp_replay_pass *pass)
{
    static const uint8_t cost_of[] = {
        [LP_VALUE_RIGHT] = LP_COST_VALUE_RIGHT, [LP_VALUE_WRONG] = LP_COST_VALUE_WRONG};
    const lp_batch *batch = pass->batch;
    const uint32_t *flows = pass->streams->access_flows.items;
    uint8_t *costs = filled(&pass->outputs[stage->number].by_access, batch->access_count, 0);
    bool has_values = batch->columns & LP_COLUMN_VALUES;
    if (!has_values && stage->key.values.predictor != LP_VALUE_ORACLE) return;
    unsigned position = 0;
    for (size_t access = 0; access < batch->access_count; access++) {
        uint32_t flow = flows[access];
        position = access && flows[access - 1] == flow ? position + 1 : 0;
        const lp_static_facts *facts = &pass->streams->statics.items[batch->instructions[flow]];
        if (is_wrong_path(batch, flow) || facts->stores >> position & 1) continue;
        lp_value_outcome outcome = lp_value_predictor_load(
            stage->value_predictor, facts->pc, position, has_values ? batch->values[access] : 0,
            is_selected(stage, pass, flow));
        costs[access] = cost_of[outcome];
        stage->counts.values_right += outcome == LP_VALUE_RIGHT;
        stage->counts.values_wrong += outcome == LP_VALUE_WRONG;
    }
}

void lp_replay_stage_run(lp_replay_stage *stage, const lp_replay_pass *pass)
{
    const lp_streams *streams = pass->streams;
    size_t flows = pass->batch->count, accesses = pass->batch->access_count;
    switch (stage->key.kind) {
    case LP_REPLAY_PREDICTOR: run_predictor(stage, pass); break;
    case LP_REPLAY_BRANCHES: run_branches(stage, pass); break;
    case LP_REPLAY_PATHS: run_paths(stage, pass); break;
    case LP_REPLAY_PREFETCHES:
        lp_cache_propose(stage->cache, &streams->accesses, &stage->proposals);
        break;
    case LP_REPLAY_L1I: run_l1(stage, &streams->fetches, filled(&stage->by_flow, flows, 0)); break;
    case LP_REPLAY_L1D:
        run_l1(stage, &streams->accesses, filled(&stage->by_access, accesses, 0));
        break;
    case LP_REPLAY_L2: run_l2(stage); break;
    case LP_REPLAY_LLC: run_lower_cache(stage, &stage->key.inputs[0]->below); break;
    case LP_REPLAY_TLBS:
        stage->below.count = 0;
        lp_tlb_translate_all(stage->tlb, &streams->fetches, &streams->accesses,
                             filled(&stage->by_flow, flows, 0),
                             filled(&stage->by_access, accesses, 0), &stage->below);
        break;
    case LP_REPLAY_UOP_CACHE: run_uop_cache(stage, pass); break;
    case LP_REPLAY_MEMORY: run_memory(stage, pass); break;
    case LP_REPLAY_VALUES: run_values(stage, pass); break;
    case LP_REPLAY_KIND_COUNT: break;
    }
}

lp_status lp_replay_stage_empty(lp_replay_stage *stage, lp_error *err)
{
    if (stage->cache) return lp_cache_empty(stage->cache, err);
    if (stage->tlb) {
        lp_tlb_free(stage->tlb);
        stage->tlb = lp_tlb_new(&stage->key.tlb);
    } else if (stage->uop_cache) {
        lp_uop_cache_free(stage->uop_cache);
        stage->uop_cache = lp_uop_cache_new(stage->key.uop_cache_entries);
    } else if (stage->branch_unit) {
        lp_branch_unit *unit;
        lp_status status = lp_branch_unit_from_config(&stage->key.branch, &unit, err);
        if (status != LP_OK) return status;
        lp_branch_unit_free(stage->branch_unit);
        stage->branch_unit = unit;
    }
    return LP_OK;
}
