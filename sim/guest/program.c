#include "sim/guest/program.h"
#include "sim/guest/batch_message.h"
#include "sim/guest/flows.h"
#include "sim/guest/mirror.h"

typedef struct {
    lp_source source;
    lp_process *process;
    bool ended;
    lp_mirror *mirror;
    lp_batch batch; /* Points into the last message. */
} program_source;

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    program_source *self = (program_source *)source;
    *batch = NULL;
    while (!self->ended && !*batch) {
        lp_message message;
        lp_status status = lp_process_receive(self->process, &message, err);
        if (status != LP_OK) return status;
        if (message.kind == LP_MESSAGE_FLOWS) {
            self->batch = lp_flows_of_message(&message);
            *batch = &self->batch;
        } else if (!lp_mirror_take(self->mirror, &message)) {
            source->facts.interrupted |= lp_process_interrupted(self->process);
            lp_process_finish(self->process);
            self->ended = true;
        }
    }
    return LP_OK;
}

static void close_program(lp_source *source)
{
    program_source *self = (program_source *)source;
    lp_process_free(self->process);
    lp_mirror_free(self->mirror);
    lp_code_free(source->code);
    free(self);
}

lp_speculation lp_speculation_of(const lp_machine *machine)
{
    lp_speculation speculation = {.predicts = machine};
    if (!machine) return speculation;
    lp_branch_config_of(machine, &speculation.predictor);
    speculation.ras_repair = machine->branch_ras_repair;
    speculation.scout = lp_scout_config_of(machine);
    return speculation;
}

lp_status lp_program_open(const lp_program *program, const lp_machine *machine,
                          const lp_region *region, const lp_program_options *options,
                          lp_source **out, lp_error *err)
{
    program_source *self = LP_NEW(program_source);
    self->source = (lp_source){.next = next_batch, .close = close_program, .code = lp_code_new()};
    self->mirror = lp_mirror_new(self->source.code, &self->source.facts);

    lp_speculation job = lp_speculation_of(options->wrong_paths ? machine : NULL);
    self->source.facts.holds = lp_speculation_holds(&job);
    lp_message facts;
    lp_parcel details = {0};
    LP_PARCEL_VALUE(&details, job);
    lp_status status =
        lp_process_start(LP_JOB_FLOWS, (lp_execution){program, region, options->guest}, &details,
                         &self->process, err);
    if (status == LP_OK) status = lp_process_receive(self->process, &facts, err);
    if (status != LP_OK) {
        lp_source_close(&self->source);
        return status;
    }
    lp_mirror_take(self->mirror, &facts);
    *out = &self->source;
    return LP_OK;
}
