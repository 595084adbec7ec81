#include "engine/call/simulation.h"
#include "engine/answerable.h"
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/recorded_costs.h"
#include "engine/recorded_cycles.h"
#include "engine/sample/predictions.h"
#include "scenarios/where.h"
#include "sim/core/execution.h"
#include <math.h>
#include <string.h>

/* Ctrl-C goes to the program, whose end then ends the recording. Failing here would lose that. */
static bool go_on(void *call, uint64_t instructions)
{
    lp_call_progress(call, instructions);
    return true;
}

static lp_status simulate_program(lp_call *call, lp_simulation *simulation, lp_sim_options options,
                                  lp_error *err)
{
    const lp_workload *workload = &call->workload;
    lp_execution execution = {&workload->program, &workload->region, workload->guest};
    execution.guest.values = simulation->values;
    execution.guest.replay_log = workload->passes ? workload->kept : NULL;
    simulation->executes = true;
    options.progress = call->client && simulation->recording_file ? go_on : lp_call_progress;
    options.progress_context = call;
    const uint64_t seen = call->meter.longest_pass,
                   measured = seen - LP_MIN(seen, call->region.warmup);
    lp_call_begin_phase(call, "simulating", "instructions",
                        call->region.count ? call->region.count : measured);
    lp_call_interrupt(call);
    return lp_simulate_program(&execution, simulation->scenario, &options, &simulation->counters,
                               &simulation->facts, err);
}

static void warn_if_far(lp_call *call, const lp_simulation *simulation,
                        const lp_source_facts *facts)
{
    if (!(facts->holds & LP_HOLDS_FOREIGN_TIMES) || !facts->recorded_cycles || facts->windows.count)
        return;
    char *reason = lp_why_cycles_are_far(simulation->scenario->machine.name,
                                         simulation->counters.cycles, facts->recorded_cycles);
    if (reason) lp_call_warn(call, "%s", reason);
    free(reason);
}

/* Passes batches on, and counts the measured executions of each static instruction. */
typedef struct {
    lp_source source; /* Its facts are a shallow copy of the counted source's. */
    lp_source *counted;
    LP_ARRAY(uint64_t) executions;
} counting_source;

static lp_status next_counted(lp_source *source, const lp_batch **out, lp_error *err)
{
    counting_source *self = (counting_source *)source;
    self->counted->facts = source->facts; /* A recorder adds to them. */
    lp_status status = lp_source_next(self->counted, out, err);
    source->facts = self->counted->facts;
    const lp_batch *batch = status == LP_OK ? *out : NULL;
    for (size_t i = 0; batch && !batch->warmup && i < batch->count; i++) {
        const size_t id = batch->instructions[i];
        while (self->executions.count <= id) LP_PUSH(self->executions, 0);
        self->executions.items[id] += !(batch->flags[i] & LP_FLOW_WRONG_PATH);
    }
    return status;
}

/* Only the pass shows whether the machine has the instructions that ran. */
static lp_status simulate_and_check(lp_source *source, const lp_scenario *scenario,
                                    const lp_sim_options *options, lp_sim_counters *counters,
                                    lp_error *err)
{
    if (scenario->machine.x86_avx512 != LP_AVX512_ABSENT)
        return lp_simulate_source(source, scenario, options, counters, err);
    counting_source counting = {{next_counted, NULL, source->code, source->facts},
                                .counted = source};
    lp_status status = lp_simulate_source(&counting.source, scenario, options, counters, err);
    source->facts = counting.source.facts;
    char *lack = lp_why_cannot_execute(&scenario->machine, source, counting.executions.items,
                                       counting.executions.count);
    if (status == LP_OK && lack) status = lp_fail(err, LP_UNSUPPORTED, "%s", lack);
    free(lack);
    free(counting.executions.items);
    return status;
}

/* Takes the source. */
static lp_status simulate_source(lp_call *call, lp_simulation *simulation, lp_source *source,
                                 lp_sim_options options, lp_error *err)
{
    if (simulation->recording_file) lp_product_protect(simulation->recording_file, &source->facts);
    char *lack = lp_why_unanswerable(simulation->scenario, source->facts.holds);
    if (lack) lp_call_warn(call, "%s", lack);
    free(lack);
    lp_scenario fitted = lp_with_predictions(simulation->scenario, &source->facts);
    if (source->facts.holds & LP_HOLDS_FOREIGN_TIMES)
        lp_take_recorded_costs(&fitted, source->facts.holds, 0);
    if (lp_lacks_predictions(simulation->scenario, &source->facts))
        lp_call_warn(call, LP_OTHER_PREDICTIONS);
    const bool rewrites = lp_scenario_rewrites(&fitted);
    lp_status status = rewrites ? lp_rewrite(&source, &fitted, NULL, err) : LP_OK;
    if (status == LP_OK)
        status = simulate_and_check(source, &fitted, &options, &simulation->counters, err);
    if (status == LP_OK && rewrites)
        status = lp_rewrite_check(source, &source->facts.warnings, err);
    if (status == LP_OK && !lp_scenario_has_edits(&fitted))
        warn_if_far(call, simulation, &source->facts);
    simulation->facts = source->facts;
    source->facts = (lp_source_facts){0};
    lp_source_close(source);
    return status;
}

lp_status lp_call_simulate(lp_call *call, lp_simulation *simulation, lp_error *err)
{
    const lp_sim_options options = {.stuck_cycles = simulation->stuck_cycles,
                                    .recording = simulation->recording};
    lp_workload *workload = &call->workload;
    const bool rewrites = lp_scenario_rewrites(simulation->scenario);
    if (rewrites && simulation->recording) return lp_refuse_rewriting(simulation->scenario, err);
    if (lp_scenario_needs(simulation->scenario) & LP_NEEDS_STACKS)
        lp_workload_give_stacks(workload, true);
    if (call->program && !lp_workload_may_have_windows(workload) && !workload->sample && !rewrites)
        return simulate_program(call, simulation, options, err);
    const lp_machine machine = lp_predicting_machine(simulation->scenario);
    const bool values = simulation->values || lp_scenario_reads_values(simulation->scenario);
    lp_source *source = NULL;
    lp_workload_warm_for(workload, &machine);
    lp_status status = call->program ? lp_workload_keep(workload, err) : LP_OK;
    if (status == LP_OK &&
        (workload->sample || rewrites || !workload->passes || !lp_workload_replays(workload)))
        status = lp_call_open_flows(call, &machine, values, &source, err);
    if (status != LP_OK) return status;
    if (source && (!lp_workload_replays(workload) || workload->sample || rewrites ||
                   source->facts.interrupted))
        return simulate_source(call, simulation, source, options, err);
    lp_source_close(source);
    return simulate_program(call, simulation, options, err);
}

void lp_scale_to_whole_run(lp_simulation *simulation)
{
    const uint64_t whole = simulation->facts.whole_instructions;
    lp_sim_counters *all = &simulation->counters;
    if (!whole) return;
    const double weight = (double)whole / (double)lp_sampled_instructions(&simulation->facts);
    const uint64_t warmup = all->warmup_instructions;
    uint64_t counters[sizeof *all / sizeof(uint64_t)];
    memcpy(counters, all, sizeof counters);
    for (size_t i = 0; i < LP_COUNT_OF(counters); i++)
        counters[i] = (uint64_t)round((double)counters[i] * weight);
    memcpy(all, counters, sizeof counters);
    all->warmup_instructions = warmup;
}
