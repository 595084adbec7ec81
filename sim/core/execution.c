#include "sim/core/execution.h"
#include "sim/core/core.h"
#include "sim/core/feed_guest.h"
#include "sim/core/relay.h"
#include "sim/guest/mirror.h"
#include <string.h>

typedef struct {
    const lp_execution *execution;
    const lp_scenario *scenario;
    const lp_sim_options *options;
    lp_relay *relay;
} simulation;

static bool send_progress(void *context, uint64_t instructions)
{
    lp_error ignored;
    return lp_relay_send(context, LP_MESSAGE_PROGRESS, &instructions, sizeof instructions,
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

    lp_sim_options options = {work->options->stuck_cycles, send_progress, work->relay, NULL};
    lp_recorder recorder = lp_relay_connect(work->relay, guest, parent);
    lp_sim_counters counters;
    lp_feed *feed = lp_feed_of_guest(guest);
    status = lp_mirror_send_facts(guest, parent, err);
    if (status == LP_OK)
        status = lp_simulate_feed(feed, work->scenario, &options,
                                  work->options->recording ? &recorder : NULL, &counters, err);
    if (status == LP_OK) status = lp_mirror_send_facts(guest, parent, err);
    if (status == LP_OK)
        status = lp_channel_send(parent, LP_MESSAGE_COUNTERS, &counters, sizeof counters, err);
    free(feed);
    lp_guest_close(guest);
    return status;
}

static lp_status take_message(const simulation *work, const lp_message *message,
                              lp_sim_counters *out, lp_error *err)
{
    const lp_sim_options *options = work->options;
    switch (message->kind) {
    case LP_MESSAGE_COUNTERS: memcpy(out, message->bytes, sizeof *out); return LP_OK;
    case LP_MESSAGE_PROGRESS:
        if (!options->progress ||
            options->progress(options->progress_context, *(const uint64_t *)message->bytes))
            return LP_OK;
        return lp_fail(err, LP_INTERRUPTED, "the simulation was interrupted");
    default: return lp_relay_take(work->relay, message, err);
    }
}

static lp_status listen_to_child(const simulation *work, lp_process *child, lp_source *program,
                                 lp_sim_counters *out, lp_error *err)
{
    lp_mirror *mirror = lp_mirror_new(program->code, &program->facts);
    lp_message message;
    lp_status status;
    do {
        status = lp_process_receive(child, &message, err);
        if (status != LP_OK || message.kind == LP_MESSAGE_END) break;
        if (!lp_mirror_take(mirror, &message)) status = take_message(work, &message, out, err);
    } while (status == LP_OK);
    program->facts.interrupted |= lp_process_interrupted(child);
    if (status == LP_OK) status = lp_relay_finish(work->relay, err);
    lp_mirror_free(mirror);
    return status;
}

lp_status lp_simulate_program(const lp_execution *execution, const lp_scenario *scenario,
                              const lp_sim_options *options, lp_sim_counters *out,
                              lp_source_facts *facts, lp_error *err)
{
    lp_source program = {.code = lp_code_new()}; /* The mirror of its code and facts. */
    simulation work = {execution, scenario, options, lp_relay_new(options->recording, &program)};
    lp_process *child = NULL;
    lp_status status = lp_sim_supports(scenario, err);
    if (status == LP_OK) status = lp_process_start(run_child, &work, &child, err);
    if (status == LP_OK) status = listen_to_child(&work, child, &program, out, err);
    lp_process_free(child);
    lp_relay_free(work.relay);
    lp_code_free(program.code);
    if (status == LP_OK && facts)
        *facts = program.facts;
    else
        lp_source_facts_free(&program.facts);
    return status;
}
