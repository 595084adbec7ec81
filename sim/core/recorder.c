#include "sim/core/recorder.h"
#include "base/alloc.h"
#include "mfir/compiler/compiler.h"

static lp_status add_flows(void *compiler, const lp_batch *batch, lp_error *err)
{
    return lp_compiler_add_flows(compiler, batch, err);
}

lp_recorder *lp_recorder_new(lp_mfir_writer *writer, lp_source *source)
{
    source->facts.holds |= LP_RECORDED_HOLDS;
    source->facts.holds &= ~(unsigned)LP_HOLDS_FOREIGN_TIMES;
    lp_recorder *recorder = LP_NEW(lp_recorder);
    recorder->events =
        lp_compiler_sink(lp_compiler_new(writer, &(lp_compiler_options){.source = source}));
    recorder->add_flows = add_flows;
    return recorder;
}

void lp_recorder_free(lp_recorder *recorder)
{
    if (recorder) lp_compiler_free(recorder->events.context);
    free(recorder);
}
