/* The dependence graph of a region, for Gephi, yEd, NetworkX and Graphviz. */
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/export/targets.h"
#include "engine/graph_export.h"

static lp_status export_graph(lp_call *call, lp_graph_format format, lp_error *err)
{
    if (call->scenarios)
        return lp_fail(err, LP_BAD_USAGE, "a graph is of one scenario: give it with --set, not -s");
    lp_status status = lp_call_load_baseline(call, err);
    if (status != LP_OK) return status;
    lp_output *output = NULL;
    lp_names warnings = {0};
    status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, false, &output, err);
    lp_call_begin_modelling(call, "modelling");
    if (status == LP_OK)
        status =
            lp_write_graph(&call->workload, &call->baseline.scenario, format,
                           lp_call_tracing_options(call), lp_output_file(output), &warnings, err);
    /* igraph does not say why a write failed. */
    if (output && ferror(lp_output_file(output))) status = lp_output_check(output, err);
    lp_call_warn_all(call, &warnings);
    lp_names_free(&warnings);
    return lp_output_finish(output, status, err);
}

lp_status lp_export_graphml(lp_call *call, lp_error *err)
{
    return export_graph(call, LP_GRAPHML, err);
}

lp_status lp_export_dot(lp_call *call, lp_error *err)
{
    return export_graph(call, LP_DOT, err);
}
