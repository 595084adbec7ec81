#include "engine/ordered_program.h"
#include "engine/answerable.h"
#include "engine/relayed_sink.h"
#include "scenarios/where.h"
#include "sim/core/feed_guest.h"
#include "sim/guest/process.h"
#include <assert.h>

enum { PROGRESS = LP_MESSAGE_USER, TIMING, MICRO_OPS };

typedef struct {
    const lp_scenario *scenario;
    bool quick;
    const lp_graph_part *parts;
    size_t part_count, stack_lanes;
    bool has_sink, ignores_edges;
} lane_job;

static void parcel_job(lp_parcel *parcel, lane_job *job)
{
    LP_PARCEL_VALUE(parcel, *job);
    job->scenario = lp_parcel_scenario(parcel, job->scenario);
    job->parts = lp_parcel_array(parcel, job->parts, job->part_count * sizeof *job->parts);
}

/* Unpacks into one that is zeroed. */
static void parcel_timing(lp_parcel *parcel, lp_lane_timing *timing)
{
    LP_PARCEL_VALUE(parcel, timing->instructions);
    LP_PARCEL_VALUE(parcel, timing->figures);
    LP_PARCEL_VALUE(parcel, timing->part_count);
    if (parcel->next) timing->part_cycles = LP_NEW_ARRAY(uint64_t, timing->part_count);
    lp_parcel_bytes(parcel, timing->part_cycles, timing->part_count * sizeof(uint64_t));
    LP_PARCEL_LIST(parcel, timing->charges);
    LP_PARCEL_LIST(parcel, timing->stacks);
    LP_PARCEL_LIST(parcel, timing->stretches.all);
    LP_PARCEL_LIST(parcel, timing->stretches.charges);
}

static bool send_progress(void *context, uint64_t instructions)
{
    lp_error ignored;
    return lp_channel_send(context, PROGRESS, &instructions, sizeof instructions, &ignored) ==
           LP_OK;
}

static lp_status time_guest(lp_guest *guest, const lane_job *job, lp_channel *parent, lp_error *err)
{
    lp_uop_sender sender = {parent, MICRO_OPS, lp_guest_code(guest), job->ignores_edges, {0}};
    const lp_graph_sink sink = lp_uop_sender_sink(&sender);
    lp_graph_options options = {.quick = job->quick,
                                .sink = job->has_sink ? &sink : NULL,
                                .stack_lanes = job->stack_lanes,
                                .progress = send_progress,
                                .progress_context = parent,
                                .parts = job->parts,
                                .part_count = job->part_count};
    lp_feed *feed = lp_feed_of_guest(guest);
    lp_lane_timing timing;
    lp_status status = lp_graph_run_in_order(feed, job->scenario, &options, &timing, err);
    free(feed);
    lp_uop_sender_finish(&sender);
    if (status != LP_OK) return status;
    lp_parcel parcel = {0};
    parcel_timing(&parcel, &timing);
    lp_lane_timing_free(&timing);
    return lp_channel_send_parcel(parent, TIMING, &parcel, err);
}

lp_status lp_time_guest_in_order(const lp_execution *execution, lp_parcel *details,
                                 lp_channel *parent, lp_error *err)
{
    lane_job job;
    parcel_job(details, &job);
    lp_guest *guest = NULL;
    lp_status status =
        lp_guest_open(execution->program, execution->region, &execution->guest, &guest, err);
    if (status == LP_OK) status = time_guest(guest, &job, parent, err);
    lp_guest_close(guest);
    lp_where_free(job.scenario->where);
    lp_where_free(job.scenario->from);
    return status;
}

static lp_status start_child(const lp_workload *workload, lane_job job, lp_process **out,
                             lp_error *err)
{
    lp_status status = lp_workload_check_log(workload, err);
    if (status != LP_OK) return status;
    assert(workload->kept);
    lp_execution replay = {&workload->program, &workload->region, workload->guest};
    replay.guest.replay_log = workload->kept;
    replay.guest.values |= lp_scenario_reads_values(job.scenario);
    lp_parcel details = {0};
    parcel_job(&details, &job);
    return lp_process_start(LP_JOB_ORDERED_LANE, replay, &details, out, err);
}

lp_status lp_time_program_in_order(const lp_workload *workload, const lp_answers *first,
                                   const lp_scenario *scenario, const lp_graph_options *options,
                                   lp_lane_timing *out, lp_error *err)
{
    *out = (lp_lane_timing){0};
    lp_process *child = NULL;
    lane_job job = {scenario,
                    options->quick,
                    options->parts,
                    options->part_count,
                    options->stack_lanes,
                    options->sink != NULL,
                    options->sink && options->sink->ignores_edges};
    lp_uop_receiver receiver = {options->sink, first->source->code, first->graph, {0}};
    lp_status status = start_child(workload, job, &child, err);
    for (lp_message message; status == LP_OK;) {
        status = lp_process_receive(child, &message, err);
        if (lp_process_interrupted(child) ||
            (status == LP_OK && message.kind == PROGRESS &&
             !options->progress(options->progress_context, *(const uint64_t *)message.bytes)))
            status = lp_fail(err, LP_INTERRUPTED, "interrupted");
        if (status != LP_OK || message.kind == LP_MESSAGE_END) break;
        lp_parcel parcel = lp_parcel_to_unpack(message.bytes);
        if (message.kind == TIMING) parcel_timing(&parcel, out);
        if (message.kind == MICRO_OPS) lp_uop_receiver_take(&receiver, &message);
    }
    lp_map_free(&receiver.ids_by_pc);
    lp_process_free(child);
    if (status != LP_OK) lp_lane_timing_free(out);
    return status;
}
