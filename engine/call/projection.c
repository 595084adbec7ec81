#include "engine/call/projection.h"
#include "engine/call/model.h"

lp_status lp_call_project(lp_call *call, const lp_projection *asked, lp_error *err)
{
    const lp_source_facts *facts = lp_mfir_facts(asked->file);
    if (!facts) {
        lp_bottlenecks_refuse(asked->bottlenecks,
                              "this recording holds times, and no flows to model");
        return LP_OK;
    }
    lp_scenario_set *set = lp_scenario_set_new(&call->baseline.scenario);
    lp_bottlenecks_ask(asked->bottlenecks, set, facts->holds, asked->wanted);
    if (asked->why) lp_why_add_remedies(asked->why, set);
    lp_graph_options graph = lp_call_graph_options(call);
    graph.quick = true;
    lp_call_begin_modelling(call, "projecting");
    lp_workload workload = {.recording = asked->file, .any_baseline = call->any_baseline};
    lp_answers *answers = NULL;
    lp_status status = lp_answer_whole(&workload, set, &graph, &answers, err);
    if (lp_call_is_cancelled(call)) status = lp_fail(err, LP_INTERRUPTED, "interrupted");
    if (status == LP_OK) lp_bottlenecks_take(asked->bottlenecks, answers, asked->recorded_cycles);
    if (status == LP_OK && asked->why) lp_why_weigh(asked->why, asked->bottlenecks, answers);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    /* A recovered recording may have times for code that its flows do not reach. */
    if (status != LP_INTERRUPTED && (status != LP_BAD_INPUT || !facts->warnings.texts.count))
        return status;
    lp_call_warn(call, "no gain is projected: %s", err->message);
    lp_bottlenecks_refuse(asked->bottlenecks, err->message);
    return LP_OK;
}
