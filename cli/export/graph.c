/* The dependence graph of a region, for Gephi, yEd, NetworkX and Graphviz. */
#include "cli/export/targets.h"
#include "cli/product.h"
#include "cli/terminal.h"
#include "cli/workload.h"
#include "engine/graph_export.h"

static lp_status export_graph(const lp_call *call, lp_graph_format format, lp_error *err)
{
    if (call->scenarios)
        return lp_fail(err, LP_BAD_USAGE, "a graph is of one scenario: give it with --set, not -s");
    lp_scenario baseline;
    lp_status status = lp_call_baseline(call, &baseline, err);
    if (status != LP_OK) return status;
    lp_workload workload = {.input = lp_call_input(call), .region = call->region};
    lp_output *output = NULL;
    lp_names warnings = {0};
    status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, false, &output, err);
    if (status == LP_OK)
        status =
            lp_write_graph(&workload, &baseline, format, lp_output_file(output), &warnings, err);
    /* igraph does not say why a write failed. */
    if (output && ferror(lp_output_file(output))) status = lp_output_check(output, err);
    lp_warn_all(&warnings);
    lp_names_free(&warnings);
    lp_scenario_release(&baseline);
    return lp_output_finish(output, status, err);
}

lp_status lp_export_graphml(const lp_call *call, lp_error *err)
{
    return export_graph(call, LP_GRAPHML, err);
}

lp_status lp_export_dot(const lp_call *call, lp_error *err)
{
    return export_graph(call, LP_DOT, err);
}
