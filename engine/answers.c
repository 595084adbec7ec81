#include "engine/answers.h"
#include "base/number.h"
#include "engine/answerable.h"
#include "engine/cautions.h"
#include "engine/cut_source.h"
#include "engine/recorded_costs.h"
#include "engine/recorded_cycles.h"
#include "engine/retime.h"
#include "engine/sample/margins.h"
#include "engine/sample/predictions.h"
#include "scenarios/where.h"
#include <math.h>

/* Passes progress on, and ends the pass when told to, at a place that a second one can find. */
typedef struct {
    const lp_graph_options *options;
    bool *interrupted;
    lp_first_pass *pass;
    lp_source *cut; /* NULL for a program, which ends itself so that its log is complete. */
    uint64_t instructions;
} watcher;

static bool watch_progress(void *context, uint64_t instructions)
{
    watcher *watch = context;
    watch->instructions = instructions;
    if (watch->options->progress(watch->options->progress_context, instructions)) return true;
    *watch->interrupted = true;
    if (watch->cut) watch->pass->flows = lp_cut_here(watch->cut);
    const bool ends_by_itself = watch->cut || watch->pass->workload->program.cancel;
    return ends_by_itself && watch->pass->extent == LP_SO_FAR;
}

static lp_status fit_to_input(lp_answers *answers, bool recorded_costs, lp_error *err)
{
    unsigned holds = answers->source->facts.holds;
    bool taken = false;
    answers->fitted =
        lp_duplicate(answers->set->scenarios.items, answers->count * sizeof(lp_scenario));
    const unsigned preferred =
        recorded_costs ? holds : lp_better_as_recorded(answers->fitted, answers->count, holds);
    for (size_t i = 0; i < answers->count; i++) {
        taken |= lp_take_recorded_costs(&answers->fitted[i], holds, preferred);
        answers->items[i].scenario = &answers->fitted[i];
        if (i) answers->items[i].unanswerable = lp_why_unanswerable(&answers->fitted[i], holds);
    }
    if (!recorded_costs || holds & LP_COLUMN_ACCESS_CYCLES) return LP_OK;
    const char *lack = "this input has no recorded load latencies; `longpole record` gives them, "
                       "unless it is --functional";
    if (!taken) return lp_fail(err, LP_UNSUPPORTED, "%s", lack);
    lp_names_intern(&answers->warnings, lack);
    return LP_OK;
}

/* A lane with another predictor than the baseline's needs windows of its own. */
static void check_predictors(lp_answers *answers, const lp_workload *workload)
{
    const lp_source_facts *facts = &answers->source->facts;
    const lp_machine baseline = lp_predicting_machine(answers->items->scenario);
    if (lp_lacks_predictions(answers->items->scenario, facts))
        lp_names_intern(&answers->warnings, LP_OTHER_PREDICTIONS);
    for (lp_answer *answer = answers->items + 1; answer < answers->items + answers->count;
         answer++) {
        const lp_machine own = lp_predicting_machine(answer->scenario);
        if (!answer->unanswerable && lp_lacks_predictions(answer->scenario, facts) &&
            lp_predictor_digest(&own) != lp_predictor_digest(&baseline) &&
            !lp_workload_can_capture_again(workload))
            answer->unanswerable = lp_strdup(
                "another branch predictor must learn from the whole run, and this sample cannot be "
                "taken again; make it the baseline's with --set, or use --exact");
    }
}

lp_graph_part *lp_parts_of(const lp_source_facts *facts)
{
    lp_graph_part *parts = LP_NEW_ARRAY(lp_graph_part, facts->windows.count);
    for (size_t i = 0; i < facts->windows.count; i++)
        parts[i] = (lp_graph_part){.instructions = facts->windows.items[i].instructions,
                                   .weight = facts->windows.items[i].weight};
    lp_cut_stretches(facts, parts);
    return parts;
}

static lp_status run_lanes(lp_answers *answers, lp_first_pass *pass,
                           const lp_graph_options *options, lp_error *err)
{
    lp_scenario *lanes = LP_NEW_ARRAY(lp_scenario, answers->count);
    size_t lane_count = 0;
    for (size_t i = 0; i < answers->count; i++) {
        lp_answer *answer = &answers->items[i];
        if (answer->unanswerable) continue;
        answer->lane = lane_count;
        lp_scenario *lane = &lanes[lane_count++];
        *lane = lp_with_predictions(answer->scenario, &answers->source->facts);
        /* This pass only keeps its place. */
        if (lp_scenario_rewrites(lane))
            *lane = (lp_scenario){.name = lane->name, .machine = lane->machine};
    }
    watcher watch = {options, &answers->interrupted, pass, NULL, 0};
    if (!pass->workload->is_running) {
        answers->source = watch.cut = lp_cut_source(answers->source, LP_ALL_FLOWS);
        if (!pass->workload->program.argv && !lp_workload_can_reopen(pass->workload))
            pass->spool = lp_spool_source(&answers->source);
    }
    lp_graph_options watched = *options;
    watched.progress = options->progress ? watch_progress : NULL;
    watched.progress_context = &watch;
    lp_status status =
        lp_graph_run(answers->source, lanes, lane_count, &watched, &answers->graph, err);
    /* A signal that a program took cancels the work only now. */
    if (status == LP_OK && options->progress) watch_progress(&watch, watch.instructions);
    free(lanes);
    return status;
}

static lp_status check_wheres(lp_answers *answers, lp_error *err)
{
    lp_names checked = {0};
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < 2 * answers->count; i++) {
        const lp_answer *answer = &answers->items[i / 2];
        const lp_where *where = i % 2 ? answer->scenario->from : answer->scenario->where;
        size_t known = checked.texts.count;
        if (!where || answer->unanswerable || lp_scenario_rewrites(answer->scenario)) continue;
        if (lp_names_number(&checked, lp_where_text(where)) < known) continue;
        status = lp_where_check(where, answers->source->code, answers->graph->executions,
                                answers->graph->static_count, &answers->warnings, err);
        /* The place may have been yet to come, and what was measured is worth having. */
        if (status != LP_OK && answers->interrupted) {
            lp_names_intern(&answers->warnings, err->message);
            status = LP_OK;
        }
    }
    if (checked.texts.count && lp_code_has_late_names(answers->source->code))
        lp_names_intern(&answers->warnings,
                        "the program's perf map named some code only after that had run, so a "
                        "`where` by function has missed it; select it with pc:");
    lp_names_free(&checked);
    return status;
}

/* The instructions of a sample's run have been counted, and need no estimate. */
static lp_status count_instructions(lp_answers *answers, const lp_workload *workload, lp_error *err)
{
    const lp_source_facts *facts = &answers->source->facts;
    uint64_t left = answers->graph->modelled_instructions;
    size_t met = 0;
    for (; met < facts->windows.count && facts->windows.items[met].instructions <= left; met++)
        left -= facts->windows.items[met].instructions;
    answers->has_all_windows = met == facts->windows.count;
    answers->instructions = answers->has_all_windows && facts->whole_instructions
                                ? facts->whole_instructions
                                : answers->graph->instructions;
    if (answers->has_all_windows || !workload->sample || answers->interrupted || facts->interrupted)
        return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "the run ended before the sample's region at instruction %s, so it is not the "
                   "one that was sampled",
                   lp_grouped_text(workload->guest.spans[met].start).text);
}

static lp_status check_extent(lp_answers *answers, lp_error *err)
{
    answers->interrupted |= answers->source->facts.interrupted;
    answers->ending = lp_ending_of(&answers->source->facts);
    answers->ending.interrupted = answers->interrupted;
    if (!answers->instructions && answers->interrupted)
        return lp_fail(err, LP_INTERRUPTED, "interrupted before any instruction was measured");
    if (!answers->instructions)
        return lp_fail(err, LP_BAD_INPUT,
                       "no instruction was measured: the execution is empty, or ended before the "
                       "region began");
    return check_wheres(answers, err);
}

static void tell_of_idle_edits(lp_answers *answers)
{
    for (const lp_answer *item = answers->items; item < answers->items + answers->count; item++) {
        const lp_scenario *scenario = item->scenario;
        if (item->unanswerable || !scenario->from || item->figures.edges_from_sources ||
            !(scenario->scaled_edges | scenario->delayed_edges))
            continue;
        lp_names_printf(&answers->warnings, "%sfrom = %.80s and where = %.80s share no edge, so %s",
                        lp_where_place(scenario->from), lp_where_text(scenario->from),
                        scenario->where ? lp_where_text(scenario->where) : "everywhere",
                        scenario->edits ? "add, scale and remove change nothing"
                                        : "nothing changes");
    }
}

/* Only the pass shows which instructions ran. */
static lp_status check_instruction_sets(lp_answers *answers, lp_error *err)
{
    for (size_t i = 0; i < answers->count; i++) {
        lp_answer *answer = &answers->items[i];
        if (answer->unanswerable) continue;
        answer->unanswerable =
            lp_why_cannot_execute(&answer->scenario->machine, answers->source,
                                  answers->graph->executions, answers->graph->static_count);
        if (!i && answer->unanswerable)
            return lp_fail(err, LP_UNSUPPORTED, "%s", answer->unanswerable);
    }
    return LP_OK;
}

static void tell_of_lost_lanes(lp_answers *answers, lp_workload *workload)
{
    size_t interrupted = 0;
    for (const lp_answer *item = answers->items; item < answers->items + answers->count; item++) {
        interrupted += item->failure == LP_INTERRUPTED;
        if (item->failure == LP_OK || item->failure == LP_INTERRUPTED) continue;
        workload->has_failed_lanes = true;
        lp_names_intern(&answers->warnings, item->unanswerable);
    }
    if (!interrupted) return;
    answers->interrupted = true;
    lp_names_printf(&answers->warnings,
                    "interrupted: there are no figures for %zu of the scenarios, which needed a "
                    "second pass",
                    interrupted);
}

lp_status lp_answer_opened(lp_source *source, lp_workload *workload, lp_extent extent,
                           const lp_scenario_set *set, const lp_graph_options *options,
                           lp_answers **out, lp_error *err)
{
    lp_answers *answers = LP_NEW(lp_answers);
    answers->set = set;
    answers->source = source;
    answers->count = set->scenarios.count;
    answers->items = LP_NEW_ARRAY(lp_answer, answers->count);
    lp_status status = fit_to_input(answers, workload->recorded_costs, err);
    if (status == LP_OK && options->sink) status = lp_refuse_rewriting(set->scenarios.items, err);
    lp_first_pass pass = {workload, extent, NULL, LP_ALL_FLOWS};
    check_predictors(answers, workload);
    lp_graph_options with_parts = *options;
    if (!options->parts) with_parts.parts = answers->parts = lp_parts_of(&source->facts);
    with_parts.part_count = source->facts.windows.count;
    options = &with_parts;
    /* The request that ended a capture asked for the figures of what it holds. */
    lp_cancel *cancel =
        source->facts.interrupted && extent == LP_SO_FAR ? workload->program.cancel : NULL;
    const int request = cancel ? lp_cancel_set_aside(cancel) : 0;
    if (status == LP_OK) status = run_lanes(answers, &pass, options, err);
    if (answers->source->facts.log_error) workload->log_error = answers->source->facts.log_error;
    if (status == LP_OK) status = count_instructions(answers, workload, err);
    if (status == LP_OK) status = check_extent(answers, err);
    if (status == LP_OK) status = check_instruction_sets(answers, err);
    if (status == LP_OK && extent == LP_WHOLE && answers->interrupted)
        status = lp_fail(err, LP_INTERRUPTED, "interrupted; --count N makes each pass shorter");
    if (status == LP_OK) status = lp_retime(&pass, answers, options, err);
    if (cancel) lp_cancel_restore(cancel, request);
    if (status != LP_OK) {
        lp_answers_free(answers);
        return status;
    }
    for (size_t i = 0; i < answers->count; i++)
        if (!answers->items[i].unanswerable)
            answers->items[i].figures = answers->graph->lanes[answers->items[i].lane];
    if (!workload->any_baseline) lp_refuse_far_baseline(answers);
    lp_answers_derive(answers);
    if (lp_answers_are_sampled(answers) && answers->has_all_windows) lp_add_margins(answers);
    lp_add_cautions(answers, workload->region.skip || workload->region.start_at);
    tell_of_idle_edits(answers);
    tell_of_lost_lanes(answers, workload);
    *out = answers;
    return LP_OK;
}

lp_status lp_answer_source(lp_source *source, const lp_scenario_set *set,
                           const lp_graph_options *options, lp_answers **out, lp_error *err)
{
    return lp_answer_opened(source, &(lp_workload){0}, LP_WHOLE, set, options, out, err);
}

static lp_status open_and_answer(lp_workload *workload, lp_extent extent,
                                 const lp_scenario_set *set, const lp_graph_options *options,
                                 lp_answers **out, lp_error *err)
{
    bool values = false, stacks = options->stack_lanes > 0;
    for (size_t i = 0; i < set->scenarios.count; i++) {
        values |= lp_scenario_reads_values(&set->scenarios.items[i]);
        stacks |= lp_scenario_needs(&set->scenarios.items[i]) & LP_NEEDS_STACKS;
        lp_workload_warm_for(workload, &set->scenarios.items[i].machine);
    }
    lp_source *source;
    lp_workload_give_stacks(workload, stacks);
    lp_workload_try_to_keep(workload);
    const lp_machine machine = lp_predicting_machine(set->scenarios.items);
    lp_status status = lp_workload_open(workload, &machine, values, &source, err);
    if (status == LP_OK)
        status = lp_answer_opened(source, workload, extent, set, options, out, err);
    lp_workload_give_stacks(workload, false);
    if (status != LP_OK) return status;
    if (!workload->has_ending) workload->ending = (*out)->ending;
    workload->has_ending = true;
    (*out)->ending = workload->ending;
    return LP_OK;
}

lp_status lp_answer_workload(lp_workload *workload, const lp_scenario_set *set,
                             const lp_graph_options *options, lp_answers **out, lp_error *err)
{
    return open_and_answer(workload, LP_SO_FAR, set, options, out, err);
}

lp_status lp_answer_whole(lp_workload *workload, const lp_scenario_set *set,
                          const lp_graph_options *options, lp_answers **out, lp_error *err)
{
    return open_and_answer(workload, LP_WHOLE, set, options, out, err);
}

void lp_answers_free(lp_answers *answers)
{
    if (!answers) return;
    for (size_t i = 0; i < answers->count; i++) {
        free(answers->items[i].unanswerable);
        free(answers->items[i].verified.refusal);
    }
    free(answers->items);
    free(answers->fitted);
    free(answers->parts);
    lp_map_free(&answers->criticality.ahead);
    lp_names_free(&answers->warnings);
    lp_graph_result_free(answers->graph);
    lp_source_close(answers->source);
    free(answers);
}

lp_status lp_answers_require_all(const lp_answers *answers, lp_error *err)
{
    for (size_t i = 0; i < answers->count; i++)
        if (answers->items[i].unanswerable)
            return lp_fail(err, LP_UNSUPPORTED, "%s", answers->items[i].unanswerable);
    return LP_OK;
}

uint64_t lp_thread_cycles(const lp_answers *answers, const lp_answer *answer, size_t thread)
{
    const lp_graph_result *graph = answers->graph;
    const lp_source_facts *facts = &answers->source->facts;
    if (!graph->part_count || !facts->warm_lines) { /* It has one thread. */
        size_t first = 0;
        while (first < thread && !facts->threads.items[first].measured) first++;
        return first == thread && facts->threads.items[thread].measured ? answer->figures.cycles
                                                                        : 0;
    }
    enum { LEAST_WINDOWS = 8 };
    double weighted = 0, cycles = 0, flows = 0;
    size_t sampled = 0;
    for (size_t i = 0; i < graph->part_count; i++) {
        const lp_window *window = &facts->windows.items[i];
        if (window->thread != thread) continue;
        const double own = (double)graph->part_cycles[answer->lane * graph->part_count + i];
        weighted += window->weight * own;
        if (!window->cluster) continue;
        cycles += own;
        flows += (double)window->flows;
        sampled++;
    }
    if (facts->whole_instructions && sampled < LEAST_WINDOWS) return 0;
    const lp_thread_facts *row = &facts->threads.items[thread];
    if (!row->flows || flows == 0) return (uint64_t)round(weighted);
    /* Chance gives a thread a few windows too many or too few, but its work has been counted. */
    uint64_t sum = (uint64_t)round(cycles / flows * (double)row->flows);
    for (size_t i = 0; i < LP_KERNEL_CLASSES; i++)
        sum += row->kernel_flows[i] * answer->scenario->machine.latency[LP_OP_KERNEL_CALL + i];
    return sum;
}

void lp_answers_derive(lp_answers *answers)
{
    const double hertz_per_gigahertz = 1e9;
    for (size_t i = 0; i < answers->count; i++) {
        lp_answer *item = &answers->items[i];
        if (item->unanswerable) continue;
        double cycles = (double)item->figures.cycles;
        item->ipc = (double)answers->instructions / cycles;
        item->seconds = cycles / (item->scenario->machine.core_frequency * hertz_per_gigahertz);
        item->speedup = answers->items[0].seconds / item->seconds;
        if (answers->cycles_on_recorded_paths && item->in_order_of_time &&
            lp_scenario_rewrites(item->scenario))
            item->speedup *=
                lp_share_of(answers->cycles_on_recorded_paths, answers->items[0].figures.cycles);
    }
}

static int by_time(const void *a, const void *b, void *context)
{
    const lp_answer *items = context;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    if (items[first].seconds != items[second].seconds)
        return items[first].seconds < items[second].seconds ? -1 : 1;
    return first < second ? -1 : 1;
}

size_t lp_answers_rank(const lp_answers *answers, size_t *order)
{
    size_t count = 0;
    for (size_t i = 1; i < answers->count; i++)
        if (!answers->items[i].unanswerable) order[count++] = i;
    qsort_r(order, count, sizeof *order, by_time, answers->items);
    return count;
}

double lp_simulated_speedup(const lp_answer *answer, const lp_answer *baseline)
{
    if (!answer->verified.done || !baseline->verified.done) return NAN;
    return answer->speedup * (1 + answer->verified.error) / (1 + baseline->verified.error);
}

void lp_rank_kinds(const lp_lane_result *figures, lp_edge_kind order[LP_EDGE_KIND_COUNT])
{
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        size_t at = kind;
        for (; at && figures->by_kind[order[at - 1]] < figures->by_kind[kind]; at--)
            order[at] = order[at - 1];
        order[at] = kind;
    }
}

lp_edge_kind lp_top_kind(const lp_lane_result *figures)
{
    lp_edge_kind order[LP_EDGE_KIND_COUNT];
    lp_rank_kinds(figures, order);
    return order[0];
}

lp_edge_kind lp_fullest_structure(const lp_lane_result *figures)
{
    lp_edge_kind fullest = LP_EDGE_ROB;
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++) {
        const lp_edge_kind kind = lp_resources[id].kind;
        const bool is_window = lp_resources[id].taken_at == LP_STAGE_DISPATCH &&
                               !(LP_WIDTH_BITS >> id & 1) && kind != LP_EDGE_ORDER;
        if (is_window && figures->crossings[kind] > figures->crossings[fullest]) fullest = kind;
    }
    return figures->crossings[fullest] ? fullest : LP_EDGE_ORDER;
}

static double ratio(uint64_t part, uint64_t whole)
{
    /* A line prefetched during the warm-up may be used after it. */
    return whole ? fmin(1, (double)part / (double)whole) : NAN;
}

lp_prefetch_quality lp_prefetch_quality_of(const lp_lane_result *figures, lp_cache_id cache)
{
    uint64_t useful = figures->counts.caches[cache].useful_prefetches;
    return (lp_prefetch_quality){
        .accuracy = ratio(useful, figures->counts.caches[cache].prefetches),
        .coverage = ratio(useful, useful + figures->counts.caches[cache].misses),
        .lateness = ratio(figures->late_prefetches[cache], useful)};
}
