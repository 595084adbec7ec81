#include "engine/sample/margins.h"
#include "model/model.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

/* Each costs a look at all the code on the path. With fewer, the step from one phase to the next
 * would widen the intervals more. */
enum { MOST_STRETCHES = 128 };

/* Windows are spread evenly, so a slow drift of the program adds no error, and only the differences
 * between neighbours count. Those share a term, and so have two thirds of the usual degrees of
 * freedom. */
static double margin_of_unit_difference(size_t count, double share)
{
    const double upper_quantile = 0.975, n = (double)count;
    const double variance = fmax(1 - share, 0) * n / (2 * (n - 1));
    return gsl_cdf_tdist_Pinv(upper_quantile, fmax(2 * (n - 1) / 3, 1)) * sqrt(variance);
}

double lp_margin_of(const double *residuals, size_t count, double share)
{
    double squares = 0;
    for (size_t i = 1; i < count; i++) squares += pow(residuals[i] - residuals[i - 1], 2);
    return margin_of_unit_difference(count, share) * sqrt(squares);
}

static double modelled_share(const lp_answers *answers)
{
    return lp_share_of(answers->graph->modelled_instructions, answers->instructions);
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

/* A prefetch in a window's warm-up is not timed, so its line arrives free. That may save each
 * window one trip to DRAM, though no more than the scenario saves at all. It is a share of the
 * lane's cycles, and a bias, so it adds to a margin in full. */
static double margin_for_free_prefetches(const lp_answers *answers, const lp_answer *answer)
{
    if (!lp_scenario_has(answer->scenario, LP_EDIT_PREFETCH)) return 0;
    const double trip = lp_load_to_use(&answer->scenario->machine, LP_LEVEL_DRAM);
    const double cycles = (double)answer->figures.cycles;
    double bound = 0;
    for (size_t i = 0; i < answers->graph->part_count; i++)
        bound += answers->source->facts.windows.items[i].weight * trip;
    if (answer != answers->items)
        bound = fmin(bound, fmax((double)answers->items->figures.cycles - cycles, 0));
    return bound / cycles;
}

void lp_add_margins(lp_answers *answers)
{
    const lp_graph_result *graph = answers->graph;
    const double share = modelled_share(answers);
    double *baseline = LP_NEW_ARRAY(double, graph->part_count);
    double *own = LP_NEW_ARRAY(double, graph->part_count);
    const size_t count = find_residuals(answers, answers->items, baseline);
    const double unseen = margin_for_unseen(graph->part_count, share);
    answers->has_margins = count > 1;
    for (size_t a = 0; answers->has_margins && a < answers->count; a++) {
        lp_answer *answer = &answers->items[a];
        if (answer->unanswerable) continue;
        find_residuals(answers, answer, own);
        const double bias = margin_for_free_prefetches(answers, answer);
        answer->cycles_margin = hypot(lp_margin_of(own, count, share), unseen) + bias;
        for (size_t i = 0; i < count; i++) own[i] -= baseline[i];
        answer->speedup_margin = a ? hypot(lp_margin_of(own, count, share), unseen) + bias : 0;
    }
    free(baseline);
    free(own);
}

/* All have as many clusters, since a difference in length would pass for one in cost. */
void lp_cut_stretches(const lp_source_facts *facts, lp_graph_part *parts)
{
    const lp_window *windows = facts->windows.items;
    size_t clusters = 0;
    for (size_t i = 0, last = 0; i < facts->windows.count; i++) {
        if (!windows[i].cluster || windows[i].cluster == last) continue;
        last = windows[i].cluster;
        parts[i].opens_stretch = true;
        clusters++;
    }
    const size_t length = (clusters + MOST_STRETCHES - 1) / MOST_STRETCHES;
    for (size_t i = 0, cluster = 0; clusters && i < facts->windows.count; i++) {
        if (!parts[i].opens_stretch) continue;
        parts[i].opens_stretch = cluster && cluster % length == 0 && i + 1 < facts->windows.count;
        cluster++;
    }
}

bool lp_has_path_margins(const lp_answers *answers, const lp_answer *answer)
{
    return answers->has_margins && answers->parts && answer == answers->items &&
           answers->graph->stretches.all.count > 1;
}

/* Each stretch's share of the flows that were left to chance. */
static void find_lengths(const lp_answers *answers, double lengths[MOST_STRETCHES])
{
    const lp_window *windows = answers->source->facts.windows.items;
    double all = 0;
    for (size_t i = 0, stretch = 0; i < answers->graph->part_count; i++) {
        const double flows = windows[i].cluster ? windows[i].weight * (double)windows[i].flows : 0;
        stretch += answers->parts[i].opens_stretch;
        lengths[stretch] += flows;
        all += flows;
    }
    for (size_t i = 0; i < MOST_STRETCHES; i++) lengths[i] /= all;
}

/* A sample that was taken as the program ran has the kernel's work from a full count. */
static bool is_kernel_counted(const lp_answers *answers)
{
    return answers->source->facts.warm_lines;
}

/* That count is rounded to whole flows of the sample, each of which stands for these cycles. So a
 * class may be off by half a flow, and an instruction by one. */
static double cycles_of_kernel_flow(const lp_answers *answers, lp_op_class op_class)
{
    return answers->parts->weight * answers->items->scenario->machine.latency[op_class];
}

static double kernel_margin(const lp_answers *answers)
{
    double margin = 0;
    for (lp_op_class op_class = LP_OP_KERNEL_CALL; lp_is_kernel_class(op_class); op_class++)
        margin += cycles_of_kernel_flow(answers, op_class) / 2;
    return margin;
}

double lp_kind_margin(const lp_answers *answers, const lp_answer *answer, lp_edge_kind kind)
{
    if (!lp_has_path_margins(answers, answer)) return NAN;
    if (kind == LP_EDGE_KERNEL && is_kernel_counted(answers)) return kernel_margin(answers);
    const lp_path_stretch *stretches = answers->graph->stretches.all.items;
    const size_t count = answers->graph->stretches.all.count;
    double lengths[MOST_STRETCHES] = {0}, residuals[MOST_STRETCHES] = {0}, all = 0;
    find_lengths(answers, lengths);
    for (size_t i = 0; i < count; i++) all += stretches[i].by_kind[kind];
    for (size_t i = 0; i < count; i++) residuals[i] = stretches[i].by_kind[kind] - all * lengths[i];
    return lp_margin_of(residuals, count, modelled_share(answers));
}

/* Adds the charges of the stretches from `first` to just below `end`. */
static void add_charges(const lp_answers *answers, size_t first, size_t end, const uint32_t *sum_of,
                        double *sums)
{
    const lp_stretches *stretches = &answers->graph->stretches;
    for (size_t i = first ? stretches->all.items[first - 1].charge_end : 0;
         i < stretches->all.items[end - 1].charge_end; i++) {
        const lp_charge *charge = &stretches->charges.items[i];
        const lp_instruction *instruction = lp_code_at(answers->source->code, (uint32_t)charge->id);
        if (!is_kernel_counted(answers) || !lp_is_kernel_class(instruction->uops->op_class))
            sums[sum_of[charge->id]] += (double)charge->cycles;
    }
}

/* As lp_margin_of() does, for all the sums side by side, so that only two stretches are held. */
double *lp_place_margins(const lp_answers *answers, const uint32_t *sum_of, size_t count)
{
    const size_t stretches = answers->graph->stretches.all.count;
    double lengths[MOST_STRETCHES] = {0};
    double *all = LP_NEW_ARRAY(double, count), *margins = LP_NEW_ARRAY(double, count);
    double *residuals = LP_NEW_ARRAY(double, count), *before = LP_NEW_ARRAY(double, count);
    find_lengths(answers, lengths);
    add_charges(answers, 0, stretches, sum_of, all);
    for (size_t stretch = 0; stretch < stretches; stretch++) {
        for (size_t i = 0; i < count; i++) {
            before[i] = residuals[i];
            residuals[i] = -all[i] * lengths[stretch];
        }
        add_charges(answers, stretch, stretch + 1, sum_of, residuals);
        for (size_t i = 0; stretch && i < count; i++)
            margins[i] += pow(residuals[i] - before[i], 2);
    }
    const double unit = margin_of_unit_difference(stretches, modelled_share(answers));
    for (size_t i = 0; i < count; i++) margins[i] = unit * sqrt(margins[i]);
    for (uint32_t id = 0; is_kernel_counted(answers) && id < answers->graph->static_count; id++) {
        const lp_op_class op_class = lp_code_at(answers->source->code, id)->uops->op_class;
        if (lp_is_kernel_class(op_class) && lp_graph_cycles_at(answers->graph, 0, id))
            margins[sum_of[id]] =
                hypot(margins[sum_of[id]], cycles_of_kernel_flow(answers, op_class));
    }
    free(all);
    free(residuals);
    free(before);
    return margins;
}
