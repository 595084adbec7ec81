#include "sim/guest/flows.h"
#include "sim/guest/batch_message.h"
#include "sim/guest/mirror.h"

/* A few batches fit the channel, so that neither process waits for the other. */
enum { BATCH_FLOWS = 1 << 14 };

static lp_status send_batch(const lp_speculator *self, lp_channel *parent, lp_error *err)
{
    if (!self->batch->count) return LP_OK;
    lp_status status = lp_mirror_send_code(self->guest, parent, err);
    if (status == LP_OK) status = lp_send_batch(parent, self->batch, err);
    lp_batch_clear(self->batch);
    return status;
}

static lp_status send_runs(const lp_speculator *self, lp_channel *parent, lp_error *err)
{
    lp_batch *batch = self->batch;
    uint32_t span = 0;
    lp_run run;
    lp_status status;
    while ((status = lp_guest_step(self->guest, &run, err)) == LP_OK && run.count) {
        if (batch->count >= BATCH_FLOWS || run.warmup != batch->warmup || run.span != span) {
            if ((status = send_batch(self, parent, err)) != LP_OK) break;
            batch->warmup = run.warmup;
            span = run.span;
        }
        lp_speculator_add(self, &run);
    }
    return status == LP_OK ? send_batch(self, parent, err) : status;
}

lp_status lp_send_flows(const lp_execution *execution, lp_parcel *details, lp_channel *parent,
                        lp_error *err)
{
    lp_speculation job;
    LP_PARCEL_VALUE(details, job);
    lp_batch batch = {.columns = lp_guest_columns(&execution->guest)};
    lp_speculator self = {.ras_repair = job.ras_repair, .batch = &batch};
    lp_batch_reserve(&batch, BATCH_FLOWS, BATCH_FLOWS, BATCH_FLOWS);
    lp_status status = LP_OK;
    if (job.scout.least_depth) self.scout = lp_scout_new(&job.scout);
    if (job.predicts) status = lp_branch_unit_from_config(&job.predictor, &self.predictor, err);
    if (status == LP_OK)
        status = lp_guest_open(execution->program, execution->region, &execution->guest,
                               &self.guest, err);
    if (status == LP_OK) {
        self.code = lp_guest_code(self.guest);
        status = lp_mirror_send_facts(self.guest, parent, err);
    }
    if (status == LP_OK) status = send_runs(&self, parent, err);
    if (status == LP_OK) status = lp_mirror_send_facts(self.guest, parent, err);
    lp_guest_close(self.guest);
    lp_branch_unit_free(self.predictor);
    lp_scout_free(self.scout);
    lp_batch_free(&batch);
    return status;
}
