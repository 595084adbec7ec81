#include "engine/characterize/survey.h"
#include "mfir/flows/facts.h"

/* Reuse distances are exact up to 64 MiB of data. */
enum { MOST_FOLLOWED_LINES = 1 << 20 };

static void survey_accesses(lp_survey *survey, const lp_instruction *instruction,
                            const uint64_t *addresses, const uint8_t *costs,
                            lp_interval_totals *totals)
{
    for (unsigned i = 0, access = 0; access < instruction->access_count; i++) {
        const lp_uop *uop = &instruction->uops[i];
        if (!lp_uop_accesses_memory(uop)) continue;
        lp_level level = costs[access] & LP_COST_LEVEL;
        if (addresses[access]) lp_reuse_touch(survey->reuse, addresses[access] / LP_LINE_BYTES);
        access++;
        totals->l1d_misses += level != LP_LEVEL_L1;
        totals->llc_misses += level == LP_LEVEL_DRAM;
        survey->dram_lines += level == LP_LEVEL_DRAM;
        if (uop->op_class != LP_OP_LOAD) continue;
        if (uop->flags & LP_UOP_PREFETCH) level = LP_LEVEL_L1; /* Nothing waits for its line. */
        survey->loads_at[level]++;
    }
}

static void survey_flow(lp_survey *survey, const lp_batch *batch, const lp_lane_costs *costs,
                        lp_cursor at, const lp_instruction *instruction)
{
    lp_interval *interval = lp_timeline_at(&survey->timeline, survey->flows);
    lp_interval_add_code(interval, batch->instructions[at.flow], instruction->pc);
    interval->totals.instructions += !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
    survey->taken_branches += (batch->flags[at.flow] & LP_FLOW_TAKEN) != 0;
    if ((costs->fetches[at.flow] & LP_COST_LEVEL) == LP_LEVEL_DRAM) {
        interval->totals.llc_misses++;
        survey->dram_lines++;
    }
    const uint64_t *addresses = instruction->access_count ? &batch->addresses[at.access] : NULL;
    survey_accesses(survey, instruction, addresses, &costs->accesses[at.access], &interval->totals);
    lp_dataflow_add(survey->dataflow, instruction, addresses);
    survey->flows++;
}

static uint64_t dram_transfers(const lp_traffic *traffic, size_t count)
{
    uint64_t transfers = 0;
    for (size_t i = 0; i < count; i++)
        transfers += traffic[i].write_back || traffic[i].from == LP_LEVEL_DRAM;
    return transfers;
}

static void survey_batch(lp_survey *survey, const lp_batch *batch)
{
    lp_replay_run(survey->replay, batch, survey->costs);
    for (size_t i = 0; batch->warmup && survey->inner->facts.warm_lines && i < batch->access_count;
         i++)
        if (batch->addresses[i]) lp_reuse_warm(survey->reuse, batch->addresses[i] / LP_LINE_BYTES);
    if (batch->warmup) return;
    lp_lane_costs costs = lp_replay_costs(survey->costs, 0);
    survey->dram_lines += dram_transfers(costs.fetch_traffic, costs.fetch_traffic_count) +
                          dram_transfers(costs.data_traffic, costs.data_traffic_count);
    for (lp_cursor at = {0}; at.flow < batch->count;) {
        const lp_instruction *instruction =
            lp_code_at(survey->source.code, batch->instructions[at.flow]);
        if (!(batch->flags[at.flow] & LP_FLOW_WRONG_PATH))
            survey_flow(survey, batch, &costs, at, instruction);
        lp_cursor_step(&at, instruction);
    }
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    lp_survey *survey = (lp_survey *)source;
    lp_status status = lp_source_next(survey->inner, batch, err);
    lp_facts_update(&source->facts, &survey->inner->facts);
    if (status == LP_OK && *batch) survey_batch(survey, *batch);
    return status;
}

static void leave_open(lp_source *source)
{
    (void)source;
}

lp_status lp_survey_new(lp_source *inner, const lp_scenario *scenario, lp_survey **out,
                        lp_error *err)
{
    lp_replay *replay;
    lp_model model;
    lp_model_compile(scenario, &inner->facts, &model);
    lp_status status = lp_replay_new(&model, 1, inner, &replay, err);
    if (status != LP_OK) return status;
    lp_survey *survey = LP_NEW(lp_survey);
    survey->source = (lp_source){.next = next_batch, .close = leave_open, .code = inner->code};
    lp_facts_update(&survey->source.facts, &inner->facts);
    survey->inner = inner;
    survey->replay = replay;
    survey->costs = lp_replay_result_new(replay);
    survey->reuse = lp_reuse_new(MOST_FOLLOWED_LINES);
    survey->dataflow = lp_dataflow_new();
    survey->timing = lp_timing_new(&scenario->machine);
    *out = survey;
    return LP_OK;
}

void lp_survey_free(lp_survey *survey)
{
    if (!survey) return;
    lp_replay_result_free(survey->costs);
    lp_replay_free(survey->replay);
    lp_reuse_free(survey->reuse);
    free(survey->dataflow);
    lp_timing_free(survey->timing);
    free(survey);
}
