#include "engine/ordered_program.h"
#include "engine/answerable.h"
#include "sim/core/feed_guest.h"
#include "sim/guest/process.h"
#include <string.h>

enum { PROGRESS = LP_MESSAGE_USER, FIGURES, PART_CYCLES, CHARGE };

typedef struct {
    const lp_workload *workload;
    const lp_scenario *scenario;
    const lp_graph_options *options;
} job;

static bool send_progress(void *context, uint64_t instructions)
{
    lp_error ignored;
    return lp_channel_send(context, PROGRESS, &instructions, sizeof instructions, &ignored) ==
           LP_OK;
}

static lp_status send_timing(lp_channel *parent, const lp_lane_timing *timing, lp_error *err)
{
    lp_status status = lp_channel_send(parent, FIGURES, timing, sizeof *timing, err);
    if (status == LP_OK)
        status = lp_channel_send(parent, PART_CYCLES, timing->part_cycles,
                                 timing->part_count * sizeof(uint64_t), err);
    for (size_t i = 0; status == LP_OK && i < timing->charges.count; i++)
        status = lp_channel_send(parent, CHARGE, &timing->charges.items[i], sizeof(lp_charge), err);
    return status;
}

static lp_status run_child(void *context, lp_channel *parent, lp_error *err)
{
    const job *work = context;
    lp_guest_options replay = work->workload->guest;
    replay.replay_log = work->workload->kept;
    replay.values |= lp_scenario_reads_values(work->scenario);
    lp_guest *guest = NULL;
    lp_status status =
        lp_guest_open(&work->workload->program, &work->workload->region, &replay, &guest, err);
    if (status != LP_OK) return status;
    lp_graph_options options = *work->options;
    options.progress = send_progress;
    options.progress_context = parent;
    lp_feed *feed = lp_feed_of_guest(guest);
    lp_lane_timing timing;
    status = lp_graph_run_in_order(feed, work->scenario, &options, &timing, err);
    if (status == LP_OK) {
        status = send_timing(parent, &timing, err);
        lp_lane_timing_free(&timing);
    }
    free(feed);
    lp_guest_close(guest);
    return status;
}

static void take_timing(const lp_message *message, lp_lane_timing *out)
{
    const lp_lane_timing *sent = message->bytes;
    if (message->kind == FIGURES)
        *out =
            (lp_lane_timing){.instructions = sent->instructions, sent->figures, sent->part_count};
    if (message->kind == PART_CYCLES)
        out->part_cycles = lp_duplicate(message->bytes, message->size);
    if (message->kind == CHARGE) LP_PUSH(out->charges, *(const lp_charge *)message->bytes);
}

lp_status lp_time_program_in_order(const lp_workload *workload, const lp_scenario *scenario,
                                   const lp_graph_options *options, lp_lane_timing *out,
                                   lp_error *err)
{
    *out = (lp_lane_timing){0};
    lp_process *child = NULL;
    lp_status status =
        lp_process_start(run_child, &(job){workload, scenario, options}, &child, err);
    for (lp_message message; status == LP_OK;) {
        status = lp_process_receive(child, &message, err);
        if (lp_process_interrupted(child) || (status == LP_OK && message.kind == PROGRESS &&
                                              !options->progress(options->progress_context, 0)))
            status = lp_fail(err, LP_INTERRUPTED, "interrupted");
        if (status != LP_OK || message.kind == LP_MESSAGE_END) break;
        take_timing(&message, out);
    }
    lp_process_free(child);
    if (status != LP_OK) lp_lane_timing_free(out);
    return status;
}
