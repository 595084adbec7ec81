#include "costs/replay.h"
#include "base/parallel.h"
#include "costs/replay/stages.h"
#include "mfir/schema/new_core.h"

struct lp_replay {
    const lp_code *code;
    lp_replay_plan plan;
    lp_streams streams;
    /* A kind is fed only by earlier ones. */
    LP_ARRAY(lp_replay_stage *) by_kind[LP_REPLAY_KIND_COUNT];
    unsigned threads;
    uint64_t loads;
    bool has_measured;                      /* Since the stages' counts were cleared. */
    LP_ARRAY(lp_cost_counts) before_warmup; /* By lane. */
};

struct lp_replay_result {
    const lp_replay *replay;
    size_t output_count;
    lp_stage_output *outputs;
};

lp_status lp_replay_new(const lp_model *lanes, size_t lane_count, const lp_source *source,
                        lp_replay **out, lp_error *err)
{
    lp_replay *replay = LP_NEW(lp_replay);
    replay->code = source->code;
    while (replay->before_warmup.count < lane_count)
        LP_PUSH(replay->before_warmup, (lp_cost_counts){0});
    lp_status status = lp_replay_plan_build(&replay->plan, lanes, lane_count, &source->facts, err);
    for (size_t i = 0; i < replay->plan.stages.count; i++) {
        lp_replay_stage *stage = replay->plan.stages.items[i];
        LP_PUSH(replay->by_kind[stage->key.kind], stage);
    }
    if (status == LP_OK)
        *out = replay;
    else
        lp_replay_free(replay);
    return status;
}

void lp_replay_free(lp_replay *replay)
{
    if (!replay) return;
    lp_replay_plan_free(&replay->plan);
    lp_streams_free(&replay->streams);
    free(replay->before_warmup.items);
    for (lp_replay_kind kind = 0; kind < LP_REPLAY_KIND_COUNT; kind++)
        free(replay->by_kind[kind].items);
    free(replay);
}

lp_replay_result *lp_replay_result_new(const lp_replay *replay)
{
    lp_replay_result *result = LP_NEW(lp_replay_result);
    result->replay = replay;
    result->output_count = replay->plan.stages.count;
    result->outputs = LP_NEW_ARRAY(lp_stage_output, result->output_count);
    return result;
}

void lp_replay_result_free(lp_replay_result *result)
{
    if (!result) return;
    for (size_t i = 0; i < result->output_count; i++) {
        free(result->outputs[i].by_flow.items);
        free(result->outputs[i].by_access.items);
        free(result->outputs[i].fetch_traffic.items);
        free(result->outputs[i].data_traffic.items);
    }
    free(result->outputs);
    free(result);
}

static void clear_stages(lp_replay *replay)
{
    replay->has_measured = false;
    replay->loads = 0;
    for (size_t i = 0; i < replay->plan.stages.count; i++) {
        lp_replay_stage *stage = replay->plan.stages.items[i];
        stage->counts = (lp_cost_counts){0};
        if (stage->cache) lp_cache_reset_counts(stage->cache);
        if (stage->tlb) lp_tlb_reset_counts(stage->tlb);
    }
}

void lp_replay_reset_counts(lp_replay *replay)
{
    clear_stages(replay);
    for (size_t lane = 0; lane < replay->before_warmup.count; lane++)
        replay->before_warmup.items[lane] = (lp_cost_counts){0};
}

void lp_replay_use_threads(lp_replay *replay, unsigned threads)
{
    replay->threads = threads;
}

typedef struct {
    lp_replay_stage *const *stages;
    const lp_replay_pass *pass;
} wave;

static lp_status run_stage(void *context, size_t index, lp_error *err)
{
    (void)err;
    const wave *work = context;
    lp_replay_stage_run(work->stages[index], work->pass);
    return LP_OK;
}

static void run_kind(lp_replay *replay, lp_replay_kind kind, const lp_replay_pass *pass)
{
    /* Roughly how many stages of a kind take long enough to be worth starting a thread. */
    size_t for_a_thread = kind == LP_REPLAY_PREDICTOR                       ? 2
                          : kind == LP_REPLAY_L1D || kind == LP_REPLAY_TLBS ? 8
                                                                            : 32;
    size_t count = replay->by_kind[kind].count;
    unsigned threads = (unsigned)LP_MIN(replay->threads, count / for_a_thread);
    wave work = {replay->by_kind[kind].items, pass};
    lp_error unused;
    lp_parallel_for(count, LP_MAX(threads, 1), run_stage, &work, &unused);
}

static void set_counts_aside(lp_replay *replay)
{
    for (size_t lane = 0; replay->has_measured && lane < replay->before_warmup.count; lane++)
        replay->before_warmup.items[lane] = lp_replay_counts(replay, lane);
    replay->has_measured = false;
}

lp_status lp_replay_choose_core(lp_replay *replay, const lp_batch *batch, lp_error *err)
{
    if (!batch->warmup || !batch->count ||
        !lp_starts_new_core(lp_code_at(replay->code, *batch->instructions)))
        return LP_OK;
    set_counts_aside(replay);
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < replay->plan.stages.count; i++)
        status = lp_replay_stage_empty(replay->plan.stages.items[i], err);
    return status;
}

void lp_replay_run(lp_replay *replay, const lp_batch *batch, lp_replay_result *result)
{
    if (batch->warmup) set_counts_aside(replay);
    replay->has_measured = true;
    lp_streams_read(&replay->streams, batch, replay->code);
    replay->loads += replay->streams.load_count;
    lp_replay_pass pass = {batch, replay->code, &replay->streams, result->outputs};
    for (lp_replay_kind kind = 0; kind < LP_REPLAY_KIND_COUNT; kind++)
        run_kind(replay, kind, &pass);
    if (batch->warmup) clear_stages(replay);
}

lp_lane_costs lp_replay_costs(const lp_replay_result *result, size_t lane)
{
    lp_replay_stage *const *stages = result->replay->plan.lanes[lane].stages;
    const lp_replay_stage *values = stages[LP_REPLAY_VALUES];
    const lp_replay_stage *uop_cache = stages[LP_REPLAY_UOP_CACHE];
    const lp_stage_output *memory = &result->outputs[stages[LP_REPLAY_MEMORY]->number];
    return (lp_lane_costs){
        .branches = result->outputs[stages[LP_REPLAY_BRANCHES]->number].by_flow.items,
        .fetches = memory->by_flow.items,
        .decoded = uop_cache ? result->outputs[uop_cache->number].by_flow.items : NULL,
        .accesses = memory->by_access.items,
        .values = values ? result->outputs[values->number].by_access.items : NULL,
        .fetch_traffic = memory->fetch_traffic.items,
        .data_traffic = memory->data_traffic.items,
        .fetch_traffic_count = memory->fetch_traffic.count,
        .data_traffic_count = memory->data_traffic.count};
}

lp_cost_counts lp_replay_counts(const lp_replay *replay, size_t lane)
{
    lp_replay_stage *const *stages = replay->plan.lanes[lane].stages;
    lp_cost_counts counts = stages[LP_REPLAY_BRANCHES]->counts;
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        lp_cache_counts(stages[LP_REPLAY_L1I + id]->cache, id, &counts);
    lp_tlb_counts(stages[LP_REPLAY_TLBS]->tlb, &counts);
    counts.loads = replay->loads;
    if (stages[LP_REPLAY_VALUES]) {
        counts.values_right = stages[LP_REPLAY_VALUES]->counts.values_right;
        counts.values_wrong = stages[LP_REPLAY_VALUES]->counts.values_wrong;
    }
    lp_add_cost_counts(&counts, &replay->before_warmup.items[lane]);
    return counts;
}

uint32_t lp_replay_model_set(const lp_replay *replay, size_t lane)
{
    return replay->plan.lanes[lane].model_set;
}

void lp_add_cost_counts(lp_cost_counts *sum, const lp_cost_counts *more)
{
    uint64_t sums[sizeof *sum / sizeof(uint64_t)], mores[LP_COUNT_OF(sums)];
    memcpy(sums, sum, sizeof sums);
    memcpy(mores, more, sizeof mores);
    for (size_t i = 0; i < LP_COUNT_OF(sums); i++) sums[i] += mores[i];
    memcpy(sum, sums, sizeof sums);
}
