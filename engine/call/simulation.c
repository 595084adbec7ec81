#include "engine/call/simulation.h"
#include "engine/answerable.h"
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "sim/core/execution.h"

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
    lp_execution execution = {&workload->program,
                              &workload->region,
                              {.values = simulation->values,
                               .stacks = workload->guest.stacks,
                               .replay_log = workload->kept}};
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

static lp_status simulate_input(lp_call *call, lp_simulation *simulation, lp_sim_options options,
                                lp_error *err)
{
    lp_source *source = NULL;
    lp_status status = lp_call_open_flows(call, NULL, &source, err);
    if (status != LP_OK) return status;
    if (simulation->recording_file) lp_product_protect(simulation->recording_file, &source->facts);
    char *lack = lp_why_unanswerable(simulation->scenario, source->facts.holds);
    if (lack) lp_call_warn(call, "%s", lack);
    free(lack);
    status = lp_simulate_source(source, simulation->scenario, &options, &simulation->counters, err);
    simulation->facts = source->facts;
    source->facts = (lp_source_facts){0};
    lp_source_close(source);
    return status;
}

lp_status lp_call_simulate(lp_call *call, lp_simulation *simulation, lp_error *err)
{
    const lp_sim_options options = {.stuck_cycles = simulation->stuck_cycles,
                                    .recording = simulation->recording};
    return (call->program ? simulate_program : simulate_input)(call, simulation, options, err);
}
