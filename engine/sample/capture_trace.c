/* Reading a trace costs more than predicting its branches, so the predictor sees them all. */
#include "base/file.h"
#include "costs/branch_unit.h"
#include "engine/sample/assembly.h"
#include "engine/sample/capture.h"
#include "engine/sample/predictions.h"
#include "mfir/flows/facts.h"
#include "sim/sample/collector.h"
#include <string.h>

typedef struct {
    lp_source *trace;
    lp_collector *collector;
    lp_strand *strand;
    lp_touches *touches;
    lp_branch_unit *predictor; /* NULL leaves the trace's own verdicts. */
    LP_ARRAY(uint8_t) flags;
    size_t known_ranges; /* Of huge pages. */
} trace_capture;

static void count_flow(trace_capture *self, const lp_batch *batch, size_t index)
{
    const uint32_t id = batch->instructions[index];
    const lp_instruction *flow = lp_code_at(self->trace->code, id);
    if (lp_is_kernel_class(flow->uops->op_class))
        lp_strand_count_work(
            self->strand, id,
            batch->columns & LP_COLUMN_STACKS ? batch->stacks[index] : LP_UNKNOWN_CALLERS, 1);
    else
        self->strand->flows++;
    self->strand->instructions += !(flow->flags & LP_INSTRUCTION_CONTINUATION);
}

/* To the end of the leg or of the batch, whose flags are ours to change. */
static lp_cursor follow_leg(trace_capture *self, lp_batch *batch, lp_cursor at)
{
    for (bool may_fuse = false; at.flow < batch->count;) {
        const lp_instruction *flow = lp_code_at(self->trace->code, batch->instructions[at.flow]);
        uint8_t *flags = &batch->flags[at.flow];
        if (!(*flags & LP_FLOW_WRONG_PATH)) {
            if (self->strand->flows >= self->strand->end && !may_fuse) break;
            may_fuse = flow->flags & LP_INSTRUCTION_FUSES_WITH_NEXT;
            if (!batch->warmup) count_flow(self, batch, at.flow);
            if (flow->branch && self->predictor) {
                lp_branch_site site = lp_branch_site_of(flow);
                lp_prediction prediction = lp_branch_unit_resolve(self->predictor, &site, *flags,
                                                                  batch->targets[at.branch]);
                *flags = (*flags & LP_FLOW_TAKEN) | lp_prediction_details(prediction) |
                         (prediction.mispredicted ? LP_FLOW_MISPREDICTED : 0);
            }
        }
        lp_cursor_step(&at, flow);
    }
    return at;
}

static lp_status next_leg(trace_capture *self, lp_error *err)
{
    const bool had_flows = self->strand->leg >= LP_LEG_LEAD_IN;
    lp_status status = lp_collector_next_leg(self->collector, self->strand, err);
    if (status != LP_OK || had_flows || self->strand->leg < LP_LEG_LEAD_IN) return status;
    return lp_collector_add_touches(self->collector, self->strand, lp_touches_list(self->touches),
                                    err);
}

static lp_status take_batch(trace_capture *self, lp_batch batch, lp_error *err)
{
    lp_strand *strand = self->strand;
    LP_RESERVE(self->flags, batch.count);
    batch.flags = memcpy(self->flags.items, batch.flags, batch.count);
    lp_status status = LP_OK;
    const lp_address_ranges *huge = &self->trace->facts.huge_pages;
    while (status == LP_OK && self->known_ranges < huge->count)
        status = lp_collector_write(self->collector, LP_SEGMENT_HUGE_PAGES,
                                    &huge->items[self->known_ranges++], sizeof *huge->items, err);
    if (status == LP_OK && (batch.warmup || strand->batch.warmup))
        status = lp_collector_flush(self->collector, strand, err);
    for (lp_cursor at = {0}; status == LP_OK && at.flow < batch.count;) {
        if (strand->flows >= strand->end && (status = next_leg(self, err)) != LP_OK) break;
        const lp_cursor begin = at;
        at = follow_leg(self, &batch, at);
        if (strand->leg >= LP_LEG_LEAD_IN)
            lp_batch_append(&strand->batch, &batch, begin, at);
        else
            lp_touches_add_flows(self->touches, self->trace->code, &batch, begin, at);
    }
    return status;
}

static lp_status read_trace(trace_capture *self, const lp_workload *workload, bool *interrupted,
                            lp_error *err)
{
    const bool is_heedless = *interrupted;
    const lp_batch *batch;
    lp_status status;
    while ((status = lp_source_next(self->trace, &batch, err)) == LP_OK && batch &&
           (status = take_batch(self, *batch, err)) == LP_OK) {
        if (lp_capture_goes_on(workload, self->strand->instructions) || is_heedless) continue;
        *interrupted = true;
        break;
    }
    return status == LP_OK ? lp_collector_settle(self->collector, self->strand, err) : status;
}

lp_status lp_capture_trace(const lp_workload *workload, lp_source *trace,
                           const lp_capture_request *request, lp_windows **out, lp_error *err)
{
    lp_ledger ledger = {
        .plan = lp_plan_for(workload->sample_size), .threshold = LP_EVERY_SLOT, .processes = 1};
    trace_capture self = {trace, .touches = lp_touches_new(request->warm_lines)};
    const lp_machine *machine = trace->facts.holds & LP_HOLDS_BRANCHES ? request->machine : NULL;
    bool interrupted = request->is_interrupted;
    lp_windows *windows = NULL;
    char *folder = NULL;
    lp_status status = lp_windows_new(trace, &windows, err);
    if (status == LP_OK) status = lp_temporary_folder(&folder, err);
    if (status == LP_OK && machine) status = lp_branch_unit_new(machine, &self.predictor, err);
    if (status == LP_OK)
        status = lp_collector_open(folder, 0, &ledger, trace->code, false, &self.collector, err);
    if (status == LP_OK) {
        self.strand = lp_collector_strand(self.collector, 0);
        status = read_trace(&self, workload, &interrupted, err);
    }
    if (status == LP_OK) {
        lp_source_facts *facts = &windows->facts;
        lp_facts_update(facts, &trace->facts);
        facts->huge_pages.count = 0; /* Its batches bring them. */
        facts->interrupted = interrupted;
        facts->warm_lines = request->warm_lines;
        facts->predictor = machine ? lp_predictor_digest(machine) : 0;
        facts->holds |= machine ? LP_HOLDS_PREDICTIONS : 0;
        windows->can_be_repeated = true;
        status = lp_assemble_windows(folder, &ledger, windows, err);
    }
    lp_collector_free(self.collector);
    lp_branch_unit_free(self.predictor);
    lp_touches_free(self.touches);
    free(self.flags.items);
    lp_remove_tree(folder);
    free(folder);
    if (status == LP_OK)
        *out = windows;
    else
        lp_windows_release(windows);
    return status;
}
