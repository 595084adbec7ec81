/* The start and the end of a trace, and the flows that go with it. */
#include "mfir/compiler/compiler.h"
#include "sim/core/trace_state.h"

enum { BATCH_FLOWS = 1 << 15 };

static lp_status open_tracer(const lp_model *model, const mtrace_sink *sink, mtrace **out,
                             lp_error *err)
{
    const lp_machine *machine = &model->scenario->machine;
    const mtrace_setting settings[] = {
        {"width", lp_top_down_width(model)},
        {"rob", lp_model_capacity(model, LP_RESOURCE_ROB)},
        {"iq", lp_model_capacity(model, LP_RESOURCE_SCHEDULER)},
        {"lq", lp_model_capacity(model, LP_RESOURCE_LQ)},
        {"sq", lp_model_capacity(model, LP_RESOURCE_SQ)},
        {"divider", model->dividers[LP_INT_DIVIDER] + model->dividers[LP_FP_DIVIDER]},
        {"l1i_mshr", machine->l1i_mshrs},
        {"l1d_mshr", machine->l1d_mshrs},
        {"l2_mshr", machine->l2_mshrs},
        {"llc_mshr", machine->llc_mshrs}};
    mtrace_options options = {.domain_text = lp_shipped_domain("longpole"),
                              .sink = sink,
                              .settings = settings,
                              .setting_count = LP_COUNT_OF(settings)};
    return mtrace_open(&options, out, err);
}

static void announce_code(lp_core *core)
{
    lp_trace *trace = core->trace;
    uint32_t count = core->supply.feed->code->count + lp_code_stack_count(core->supply.feed->code);
    if (count == trace->known_code || !trace->recorder->add_code || core->supply.status != LP_OK)
        return;
    trace->known_code = count;
    core->supply.status =
        trace->recorder->add_code(trace->recorder->events.context, core->supply.err);
}

static void send_flows_before(lp_core *core, uint64_t number)
{
    lp_trace *trace = core->trace;
    announce_code(core);
    while (core->supply.status == LP_OK && trace->flows.first < number) {
        const lp_batch *batch = lp_log_take_before(&trace->flows, number);
        if (batch->count)
            core->supply.status = trace->recorder->add_flows(trace->recorder->events.context, batch,
                                                             core->supply.err);
    }
    if (core->supply.status == LP_OK)
        core->supply.status = mtrace_status(trace->tracer, core->supply.err);
}

static void trace_stretch(void *context)
{
    lp_core *core = context;
    const lp_supply *supply = &core->supply;
    lp_flow_log *log = &core->trace->flows;
    announce_code(core);
    if (supply->depth || !supply->stretch.run.count) return;
    if (supply->stretch.run.warmup) lp_hierarchy_log_evictions(core->memory.tags, NULL);
    /* A later warm-up waits behind the flows that are still in the core. */
    if (!core->supplied_flows && !supply->measuring && log->waiting.count >= BATCH_FLOWS)
        send_flows_before(core, supply->correct_flows);
    lp_log_stretch(log, &supply->stretch, supply->feed->code);
}

static void trace_measure(void *context)
{
    lp_core *core = context;
    if (!core->supplied_flows) core->trace->committed_flows = core->supply.correct_flows;
    lp_hierarchy_log_evictions(core->memory.tags, &core->trace->memory.evictions);
}

lp_status lp_trace_open(lp_core *core, const lp_recorder *recorder, lp_error *err)
{
    mtrace *tracer;
    lp_status status = open_tracer(&core->model, &recorder->events, &tracer, err);
    if (status != LP_OK) return status;
    lp_trace *trace = core->trace = LP_NEW(lp_trace);
    trace->tracer = tracer;
    trace->recorder = recorder;
    trace->divider_waits = LP_NEW_ARRAY(uint64_t, core->uop_mask + 1);
    lp_scout_config scouting = lp_scout_config_of(core->machine);
    trace->flows.scout = lp_scout_new(&scouting);
    trace->flows.waiting.columns =
        LP_COLUMN_ACCESS_CYCLES | LP_COLUMN_FETCH_CYCLES |
        (core->supply.feed->facts->holds & (LP_COLUMN_VALUES | LP_COLUMN_STACKS));
    static const lp_supply_observer observer = {trace_stretch, trace_measure, lp_trace_prediction};
    core->supply.observer = &observer;
    core->supply.context = core;
    lp_traced_memory_init(core);
    EVENT("begin", 0);
    lp_trace_stall(core, core->stall);
    return LP_OK;
}

void lp_trace_cycle(lp_core *core)
{
    lp_trace *trace = core->trace;
    lp_trace_arrivals(trace, core->now);
    if (lp_log_count_before(&trace->flows, trace->committed_flows) >= BATCH_FLOWS)
        send_flows_before(core, trace->committed_flows);
}

lp_status lp_trace_close(lp_core *core, lp_status status, lp_error *err)
{
    lp_trace *trace = core->trace;
    if (status == LP_OK) {
        lp_trace_arrivals(trace, LP_NEVER);
        EVENT("end", core->now);
        send_flows_before(core, trace->committed_flows);
        status = core->supply.status;
    }
    if (status == LP_OK)
        status = mtrace_close(trace->tracer, err);
    else
        mtrace_abandon(trace->tracer);
    lp_traced_memory_free(&trace->memory);
    lp_flow_log_free(&trace->flows);
    free(trace->divider_waits);
    free(trace);
    core->trace = NULL;
    return status;
}
