/* The account of a core that has stopped committing. */
#include "sim/core/core.h"
#include <inttypes.h>
#include <stdio.h>

enum { SHOWN_SLOTS = 4, DUMP_BYTES = 600, SHOWN_TEXT = 48 };

static void describe_slot(const lp_core *core, uint64_t number, FILE *stream)
{
    const lp_slot *slot = lp_slot_at(core, number);
    const lp_flow *flow = lp_flow_at(core, slot->flow);
    fprintf(stream, "\n  0x%" PRIx64 " %.*s%s: ", flow->site->instruction->pc, SHOWN_TEXT,
            flow->site->instruction->text, flow->depth ? " (wrong path)" : "");
    if (slot->unissued)
        fprintf(stream, "%u of %u micro-ops not issued", slot->unissued, slot->op_count);
    else
        fprintf(stream, "completes in cycle %" PRIu64, slot->complete);
}

#define USE(name) held[LP_RESOURCE_##name], size[LP_RESOURCE_##name]

lp_status lp_core_fail_stuck(const lp_core *core, lp_error *err)
{
    const uint32_t *size = core->model.weights[true].size, *held = core->held;
    char oldest[DUMP_BYTES] = "";
    FILE *stream = fmemopen(oldest, sizeof oldest - 1, "w");
    for (uint64_t i = core->committed;
         stream && i < LP_MIN(core->dispatched, core->committed + SHOWN_SLOTS); i++)
        describe_slot(core, i, stream);
    if (stream) fclose(stream);
    return lp_fail(
        err, LP_BAD_INPUT,
        "the simulated core committed nothing from cycle %" PRIu64 " to %" PRIu64 ", after %" PRIu64
        " instructions; if the machine is just that slow, raise --stuck-cycles\n"
        "dispatch waits for: %s\nFTQ %" PRIu64
        "/%u, fetch queue %u/%u, ROB %u/%u, IQ %u/%u (%u ready), "
        "LQ %u/%u, SQ %u/%u\noldest in the ROB:%s",
        core->last_commit, core->now, core->counters.instructions, lp_stall_words[core->stall],
        core->front.end_block - core->front.first_block, size[LP_RESOURCE_FTQ], USE(FETCH_QUEUE),
        USE(ROB), core->scheduler.waiting[LP_WHOLE_QUEUE], size[LP_RESOURCE_SCHEDULER],
        core->scheduler.ready_count, USE(LQ), USE(SQ), *oldest ? oldest : " none");
}
