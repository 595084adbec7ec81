#include "engine/graph_export.h"
#include "base/number.h"
#include "engine/answers.h"

static const size_t usual_uops[] = {[LP_GRAPHML] = 2000, [LP_DOT] = 100};

lp_status lp_write_graph(lp_workload *workload, const lp_scenario *scenario, lp_graph_format format,
                         lp_graph_options options, FILE *file, lp_names *warnings, lp_error *err)
{
    uint64_t asked = workload->region.count;
    if (asked > LP_MAX_EXPLICIT_UOPS)
        return lp_fail(err, LP_BAD_USAGE, "a graph holds at most %s micro-ops; lower --count",
                       lp_grouped_text(LP_MAX_EXPLICIT_UOPS).text);
    size_t uops = asked ? LP_MAX_EXPLICIT_UOPS : usual_uops[format];
    workload->exact = true;
    /* Fusion at most halves the count, so this many instructions fill the window. */
    if (!asked) workload->region.count = 2 * uops + 1;

    lp_explicit *graph = lp_explicit_new(0, uops);
    lp_graph_sink sink = lp_explicit_sink(graph);
    lp_scenario_set *set = lp_scenario_set_new(scenario);
    lp_answers *answers = NULL;
    options.threads = 1;
    options.sink = &sink;
    lp_status status = lp_answer_whole(workload, set, &options, &answers, err);
    workload->region.count = asked;
    if (status == LP_OK)
        status = lp_explicit_write(graph, answers->source->code, format, file, err);
    if (status == LP_OK && lp_explicit_full(graph))
        lp_names_printf(warnings,
                        "the graph holds the first %s micro-ops; --skip and --count choose others",
                        lp_grouped_text(uops).text);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    lp_explicit_free(graph);
    return status;
}
