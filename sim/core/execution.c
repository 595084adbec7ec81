#include "sim/core/execution.h"
#include "scenarios/where.h"
#include "sim/core/core.h"
#include "sim/core/feed_guest.h"
#include "sim/core/relay.h"
#include "sim/guest/mirror.h"
#include <string.h>

typedef struct {
    const lp_scenario *scenario;
    uint64_t stuck_cycles;
    bool records;
} simulation_job;

typedef struct {
    const lp_sim_options *options;
    lp_relay *relay;
} simulation;

static void parcel_job(lp_parcel *parcel, simulation_job *job)
{
    LP_PARCEL_VALUE(parcel, *job);
    job->scenario = lp_parcel_scenario(parcel, job->scenario);
}

static bool send_progress(void *parent, uint64_t instructions)
{
    lp_error ignored;
    return lp_channel_send(parent, LP_MESSAGE_PROGRESS, &instructions, sizeof instructions,
                           &ignored) == LP_OK;
}

static bool needs_values(const lp_scenario *scenario)
{
    return lp_scenario_has(scenario, LP_EDIT_VALUE_PREDICT) &&
           scenario->machine.value_predict_predictor != LP_VALUE_ORACLE;
}

static lp_status simulate(lp_guest *guest, const simulation_job *job, lp_channel *parent,
                          lp_error *err)
{
    lp_sim_options options = {job->stuck_cycles, send_progress, parent, NULL};
    lp_relay_sender sender = {guest, parent};
    lp_recorder recorder = lp_relay_recorder(&sender);
    lp_sim_counters counters;
    lp_feed *feed = lp_feed_of_guest(guest);
    lp_status status = lp_mirror_send_facts(guest, parent, err);
    if (status == LP_OK)
        status = lp_simulate_feed(feed, job->scenario, &options, job->records ? &recorder : NULL,
                                  &counters, err);
    if (status == LP_OK) status = lp_mirror_send_facts(guest, parent, err);
    if (status == LP_OK)
        status = lp_channel_send(parent, LP_MESSAGE_COUNTERS, &counters, sizeof counters, err);
    free(feed);
    return status;
}

lp_status lp_simulate_guest(const lp_execution *execution, lp_parcel *details, lp_channel *parent,
                            lp_error *err)
{
    simulation_job job;
    parcel_job(details, &job);
    lp_guest_options options = execution->guest;
    options.values |= needs_values(job.scenario);
    lp_guest *guest = NULL;
    lp_status status = lp_guest_open(execution->program, execution->region, &options, &guest, err);
    if (status == LP_OK) status = simulate(guest, &job, parent, err);
    lp_guest_close(guest);
    lp_where_free(job.scenario->where);
    lp_where_free(job.scenario->from);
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
    lp_code_add_warnings(program->code, &program->facts.warnings);
    lp_mirror_free(mirror);
    return status;
}

static lp_status start_child(const lp_execution *execution, simulation_job job, lp_process **out,
                             lp_error *err)
{
    lp_parcel details = {0};
    parcel_job(&details, &job);
    return lp_process_start(LP_JOB_SIMULATION, *execution, &details, out, err);
}

lp_status lp_simulate_program(const lp_execution *execution, const lp_scenario *scenario,
                              const lp_sim_options *options, lp_sim_counters *out,
                              lp_source_facts *facts, lp_error *err)
{
    lp_source program = {.code = lp_code_new()}; /* The mirror of its code and facts. */
    simulation work = {options, lp_relay_new(options->recording, &program)};
    simulation_job job = {scenario, options->stuck_cycles, options->recording != NULL};
    lp_process *child = NULL;
    lp_status status = lp_sim_supports(scenario, err);
    if (status == LP_OK) status = start_child(execution, job, &child, err);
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
