/* export --to folded */
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/export/targets.h"

lp_status lp_export_folded(lp_call *call, lp_error *err)
{
    if (call->scenarios)
        return lp_fail(err, LP_BAD_USAGE,
                       "folded stacks are of one scenario: give it with --set, not -s");
    lp_output *output = NULL;
    lp_answers *answers = NULL;
    lp_call_tree tree = {0};
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, false, &output, err);
    if (status == LP_OK) status = lp_call_begin_passes(call, LP_NO_SCENARIOS, LP_ONE_PASS, err);
    lp_graph_options graph = lp_call_tracing_options(call);
    graph.stack_lanes = 1;
    if (status == LP_OK)
        status = lp_answer_whole(&call->workload, call->set, &graph, &answers, err);
    if (status == LP_OK) lp_call_warn_all(call, &answers->warnings);
    if (status == LP_OK) status = lp_call_baseline_tree(call, answers, &tree, err);
    if (status == LP_OK) lp_write_folded(&tree, lp_output_file(output));
    lp_call_tree_free(&tree);
    lp_answers_free(answers);
    return lp_output_finish(output, status, err);
}
