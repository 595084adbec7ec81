#include "cli/question.h"
#include "base/number.h"
#include "cli/destination.h"
#include "cli/interrupt.h"
#include "cli/workload.h"
#include "engine/recorded_costs.h"
#include <string.h>

static lp_status take_sample(const lp_call *call, const char *folder, lp_question *question,
                             lp_error *err)
{
    const lp_region *region = &call->region;
    if (region->skip || region->start_at || region->count || region->thread || region->only ||
        region->markers)
        return lp_fail(err, LP_BAD_USAGE,
                       "with --sample, only --warmup can change; give the rest of the region to "
                       "`longpole sample`");
    lp_status status = lp_estimate_begin(&question->estimate, folder,
                                         lp_call_has(call, "warmup") ? &region->warmup : NULL,
                                         &question->workload, &question->graph, err);
    question->progress.total = question->estimate.instructions_read;
    return status;
}

lp_status lp_question_open(const lp_call *call, lp_question_options options, lp_question *question,
                           lp_error *err)
{
    *question = (lp_question){.workload = {.program = lp_call_program(call),
                                           .input = lp_call_input(call),
                                           .region = call->region},
                              .graph = lp_call_graph_options(call, &question->progress),
                              .progress = {.verb = "modelling", .unit = "instructions"}};
    question->graph.quick = options.quick;
    if (call->region.count) question->progress.total = call->region.warmup + call->region.count;
    question->workload_name = lp_workload_name(&question->workload);

    lp_scenario baseline;
    question->verifies = options.verify != NULL;
    lp_status status =
        options.verify ? lp_verify_parse(options.verify, &question->verify, err) : LP_OK;
    if (status == LP_OK) status = lp_call_baseline(call, &baseline, err);
    if (status != LP_OK) return status;
    status = lp_scenario_set_load(options.scenarios, &baseline, &question->set, err);
    lp_scenario_release(&baseline);
    if (status == LP_OK)
        status = lp_call_will_model(call, question->set->scenarios.items,
                                    question->set->scenarios.count, err);
    if (status == LP_OK && options.sample)
        status = take_sample(call, options.sample, question, err);
    if (status == LP_OK) status = lp_report_open(call, &question->report, err);
    question->report.ending = &question->workload.ending;
    const char *log = options.replay_log ? options.replay_log : options.record_log;
    if (status == LP_OK && log && call->program && !options.sample)
        status = lp_workload_use_log(&question->workload, log, options.replay_log != NULL, err);
    if (status == LP_OK && (options.several_passes || options.verify))
        status = lp_workload_keep(&question->workload, err);
    lp_catch_interrupt();
    return status;
}

lp_status lp_question_close(lp_question *question, lp_status status, lp_error *err)
{
    lp_progress_end(&question->progress);
    lp_workload_release(&question->workload);
    lp_estimate_release(&question->estimate);
    lp_scenario_set_free(question->set);
    free(question->workload_name);
    return lp_report_close(&question->report, status, err);
}

void lp_question_answered(lp_question *question, const lp_answers *answers)
{
    lp_progress_end(&question->progress);
    if (answers) lp_warn_all(&answers->warnings);
}

lp_status lp_question_verify(lp_question *question, lp_answers *answers, lp_error *err)
{
    if (!question->verifies) return LP_OK;
    lp_progress progress = {.verb = "verifying", .unit = "scenarios"};
    lp_verify_options options = {question->verify.top, question->graph.threads, lp_progress_of_jobs,
                                 &progress};
    lp_status status = answers->interrupted
                           ? LP_INTERRUPTED
                           : lp_verify(&question->workload, answers, &options, err);
    lp_progress_end(&progress);
    if (status != LP_INTERRUPTED) return status;
    lp_warn("%s",
            lp_names_intern(&answers->warnings, "interrupted: not every scenario was verified"));
    return LP_OK;
}

static void add_duration(lp_text *text, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < LP_COUNT_OF(units); unit++) seconds *= 1000;
    lp_text_printf(text, "%.*f %s", seconds < 10 ? 2 : seconds < 100, seconds, units[unit]);
}

/* Of what the input does not hold, 0.0 would be a false answer. */
static void add_misses(lp_text *text, const lp_answers *answers)
{
    const lp_cost_counts *counts = &answers->items->figures.counts;
    const struct {
        const char *name;
        uint64_t misses;
        unsigned needs;
    } rows[] = {{"branch", counts->mispredictions, LP_HOLDS_BRANCHES | LP_HOLDS_PREDICTIONS},
                {"L1D", counts->caches[LP_L1D].misses, LP_HOLDS_ADDRESSES},
                {"LLC", counts->caches[LP_LLC].misses, LP_HOLDS_ADDRESSES}};
    const char *lead = "; MPKI:";
    for (size_t i = 0; i < LP_COUNT_OF(rows); i++) {
        if (!rows[i].misses && !(answers->source->facts.holds & rows[i].needs)) continue;
        lp_text_printf(text, "%s %s %.1f", lead, rows[i].name,
                       lp_per_thousand(rows[i].misses, answers->instructions));
        lead = ",";
    }
}

/* Each reads "what is lacking: what stands in for it". Of several, the first halves must do. */
static void show_assumptions(lp_report *report, const lp_names *assumptions)
{
    enum { MOST_IN_FULL = 2 };
    size_t count = assumptions->texts.count;
    if (count <= MOST_IN_FULL) {
        lp_report_assumptions(report, assumptions);
        return;
    }
    lp_text line = {0};
    for (size_t i = 0; i < count; i++) {
        const char *assumption = assumptions->texts.items[i];
        lp_text_printf(&line, "%s%.*s", i ? ", " : "", (int)strcspn(assumption, ":"), assumption);
    }
    lp_report_line(report, LP_DIM, "Input: %s; `longpole info` says what is assumed",
                   lp_text_string(&line));
    lp_text_free(&line);
}

static void describe_sample(lp_report *report, const lp_answers *answers)
{
    const lp_graph_result *graph = answers->graph;
    lp_report_line(report, LP_DIM,
                   "Estimated from %zu regions: %s instructions, %.1f%% of the run.",
                   graph->part_count, lp_rounded_text(graph->modelled_instructions).text,
                   100 * lp_share_of(graph->modelled_instructions, graph->instructions));
    double widest = 0;
    for (size_t i = 0; i < answers->count; i++)
        widest = LP_MAX(widest, answers->items[i].speedup * answers->items[i].speedup_margin);
    if (answers->has_margins)
        lp_report_line(
            report, LP_DIM,
            "With 95%% confidence, cycles are within %.1f%% and each gain within %.1f points.",
            100 * answers->items->cycles_margin, 100 * widest);
}

void lp_question_introduce(lp_question *question, const lp_answers *answers)
{
    const lp_answer *baseline = &answers->items[0];
    const lp_source_facts *facts = &answers->source->facts;
    lp_report_title(&question->report, question->workload_name, baseline->scenario->machine.name,
                    baseline->ipc);

    lp_text line = {0};
    lp_text_printf(&line, "%s instructions, %s cycles, ",
                   lp_rounded_text(answers->instructions).text,
                   lp_rounded_text(baseline->figures.cycles).text);
    add_duration(&line, baseline->seconds);
    add_misses(&line, answers);
    lp_report_line(&question->report, LP_PLAIN, "%s", lp_text_string(&line));
    lp_text_free(&line);
    if (answers->graph->part_count) describe_sample(&question->report, answers);
    char *recorded = lp_recorded_costs_text(&baseline->scenario->machine, facts->holds);
    if (recorded) lp_report_line(&question->report, LP_DIM, "Taken as recorded: %s", recorded);
    free(recorded);
    show_assumptions(&question->report, &facts->assumptions);
}
