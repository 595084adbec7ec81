#include "cli/simulation.h"
#include "cli/product.h"
#include "cli/workload.h"
#include "engine/answerable.h"
#include "engine/workload.h"
#include "sim/core/execution.h"

static bool show_progress(void *context, uint64_t instructions)
{
    lp_progress_update(context, instructions);
    return true;
}

static lp_status simulate_program(const lp_call *call, lp_simulation *simulation,
                                  lp_sim_options options, lp_error *err)
{
    lp_progress progress = {
        .verb = "simulating", .unit = "instructions", .total = call->region.count};
    options.progress = show_progress;
    options.progress_context = &progress;
    lp_program program = lp_call_program(call);
    lp_execution execution = {&program, &call->region, {.values = simulation->values}};
    lp_status status = lp_simulate_program(&execution, simulation->scenario, &options,
                                           &simulation->counters, &simulation->facts, err);
    lp_progress_end(&progress);
    return status;
}

static lp_status simulate_input(const lp_call *call, lp_simulation *simulation,
                                lp_sim_options options, lp_error *err)
{
    lp_source *source = NULL;
    lp_status status = lp_call_open(call, NULL, NULL, &source, err);
    if (status != LP_OK) return status;
    if (simulation->recording_file) lp_product_protect(simulation->recording_file, &source->facts);
    char *lack = lp_why_unanswerable(simulation->scenario, source->facts.holds);
    if (lack) lp_warn("%s", lack);
    free(lack);
    status = lp_simulate_source(source, simulation->scenario, &options, &simulation->counters, err);
    simulation->facts = source->facts;
    source->facts = (lp_source_facts){0};
    lp_source_close(source);
    return status;
}

lp_status lp_call_simulate(const lp_call *call, lp_simulation *simulation, lp_error *err)
{
    lp_sim_options options = {.stuck_cycles = simulation->stuck_cycles,
                              .recording = simulation->recording};
    simulation->workload_name = lp_workload_name(
        &(lp_workload){.program = lp_call_program(call), .input = lp_call_input(call)});
    simulation->mode = call->program ? "execution" : "trace";
    lp_status status = call->program ? simulate_program(call, simulation, options, err)
                                     : simulate_input(call, simulation, options, err);
    lp_warn_all(&simulation->facts.warnings);
    return status;
}

void lp_simulation_release(lp_simulation *simulation)
{
    lp_source_facts_free(&simulation->facts);
    free(simulation->workload_name);
}
