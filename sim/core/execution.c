#include "sim/core/execution.h"
#include "sim/core/core.h"
#include "sim/guest/mirror.h"
#include <string.h>

enum { MESSAGE_PROGRESS = LP_MESSAGE_USER, MESSAGE_COUNTERS };

typedef struct {
    const lp_execution *execution;
    const lp_scenario *scenario;
    const lp_sim_options *options;
} simulation;

static bool send_progress(void *context, uint64_t instructions)
{
    lp_error ignored;
    return lp_channel_send(context, MESSAGE_PROGRESS, &instructions, sizeof instructions,
                           &ignored) == LP_OK;
}

static bool needs_values(const lp_scenario *scenario)
{
    return lp_scenario_has(scenario, LP_EDIT_VALUE_PREDICT) &&
           scenario->machine.value_predict_predictor != LP_VALUE_ORACLE;
}

static lp_status run_child(void *context, lp_channel *parent, lp_error *err)
{
    const simulation *work = context;
    lp_guest_options guest_options = work->execution->guest;
    guest_options.values |= needs_values(work->scenario);
    lp_guest *guest = NULL;
    lp_status status = lp_guest_open(work->execution->program, work->execution->region,
                                     &guest_options, &guest, err);
    if (status != LP_OK) return status;

    lp_sim_options options = {work->options->stuck_cycles, send_progress, parent};
    lp_sim_counters counters;
    lp_feed *feed = lp_feed_of_guest(guest);
    status = lp_simulate_feed(feed, work->scenario, &options, &counters, err);
    if (status == LP_OK) status = lp_mirror_send_facts(guest, parent, err);
    if (status == LP_OK)
        status = lp_channel_send(parent, MESSAGE_COUNTERS, &counters, sizeof counters, err);
    free(feed);
    lp_guest_close(guest);
    return status;
}

static lp_status listen_to_child(lp_process *child, lp_mirror *mirror,
                                 const lp_sim_options *options, lp_sim_counters *out, lp_error *err)
{
    for (;;) {
        lp_message message;
        lp_status status = lp_process_receive(child, &message, err);
        if (status != LP_OK || message.kind == LP_MESSAGE_END) return status;
        if (lp_mirror_take(mirror, &message)) continue;
        if (message.kind == MESSAGE_COUNTERS)
            memcpy(out, message.bytes, sizeof *out);
        else if (options->progress &&
                 !options->progress(options->progress_context, *(const uint64_t *)message.bytes))
            return lp_fail(err, LP_INTERRUPTED, "the simulation was interrupted");
    }
}

lp_status lp_simulate_program(const lp_execution *execution, const lp_scenario *scenario,
                              const lp_sim_options *options, lp_sim_counters *out,
                              lp_source_facts *facts, lp_error *err)
{
    simulation work = {execution, scenario, options};
    lp_process *child = NULL;
    lp_status status = lp_sim_supports(scenario, err);
    if (status == LP_OK) status = lp_process_start(run_child, &work, &child, err);
    if (status != LP_OK) return status;

    lp_code *code = lp_code_new();
    lp_source_facts found = {0};
    lp_mirror *mirror = lp_mirror_new(code, &found);
    status = listen_to_child(child, mirror, options, out, err);
    lp_process_free(child);
    lp_mirror_free(mirror);
    lp_code_free(code);
    if (status == LP_OK && facts) {
        *facts = found;
    } else {
        lp_names_free(&found.assumptions);
        lp_names_free(&found.warnings);
    }
    return status;
}
