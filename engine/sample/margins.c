#include "engine/sample/margins.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

/* Windows are spread evenly, so a slow drift of the program adds no error, and only the differences
 * between neighbours count. Those share a term, and so have two thirds of the usual degrees of
 * freedom. */
double lp_margin_of(const double *residuals, size_t count, double share)
{
    const double upper_quantile = 0.975, n = (double)count;
    double squares = 0;
    for (size_t i = 1; i < count; i++) squares += pow(residuals[i] - residuals[i - 1], 2);
    double variance = fmax(1 - share, 0) * n / (2 * (n - 1)) * squares;
    return gsl_cdf_tdist_Pinv(upper_quantile, fmax(2 * (n - 1) / 3, 1)) * sqrt(variance);
}

/* By cluster, as shares of the lane's cycles. Returns how many. */
static size_t find_residuals(const lp_answers *answers, const lp_answer *answer, double *residuals)
{
    const lp_graph_result *graph = answers->graph;
    const lp_window *windows = answers->source->facts.windows.items;
    const uint64_t *cycles = &graph->part_cycles[answer->lane * graph->part_count];
    double all_cycles = 0, all_flows = 0;
    for (size_t i = 0; i < graph->part_count; i++) {
        if (!windows[i].cluster) continue;
        all_cycles += windows[i].weight * (double)cycles[i];
        all_flows += windows[i].weight * (double)windows[i].flows;
    }
    size_t count = 0;
    for (size_t i = 0, last = 0; i < graph->part_count; i++) {
        if (!windows[i].cluster) continue;
        if (windows[i].cluster != last) residuals[count++] = 0;
        last = windows[i].cluster;
        double expected = all_cycles / all_flows * (double)windows[i].flows;
        residuals[count - 1] +=
            windows[i].weight * ((double)cycles[i] - expected) / (double)answer->figures.cycles;
    }
    return count;
}

/* What none of n windows has met may still fill 3/n of the run, with 95% confidence. It is taken to
 * cost as much again as the rest. Without this, a scenario that changed no window would have an
 * interval of no width. */
static double margin_for_unseen(size_t windows, double share)
{
    return 3 * fmax(1 - share, 0) / (double)windows;
}

void lp_add_margins(lp_answers *answers)
{
    const lp_graph_result *graph = answers->graph;
    const double share = lp_share_of(graph->modelled_instructions, answers->instructions);
    double *baseline = LP_NEW_ARRAY(double, graph->part_count);
    double *own = LP_NEW_ARRAY(double, graph->part_count);
    const size_t count = find_residuals(answers, answers->items, baseline);
    const double unseen = margin_for_unseen(graph->part_count, share);
    answers->has_margins = count > 1;
    for (size_t a = 0; answers->has_margins && a < answers->count; a++) {
        lp_answer *answer = &answers->items[a];
        if (answer->unanswerable) continue;
        find_residuals(answers, answer, own);
        answer->cycles_margin = hypot(lp_margin_of(own, count, share), unseen);
        for (size_t i = 0; i < count; i++) own[i] -= baseline[i];
        answer->speedup_margin = a ? hypot(lp_margin_of(own, count, share), unseen) : 0;
    }
    free(baseline);
    free(own);
}
