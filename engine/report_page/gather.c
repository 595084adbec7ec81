/* The passes of a report. A program runs once, and each further pass replays its system calls. */
#include "engine/answerable.h"
#include "engine/call/model.h"
#include "engine/call/simulation.h"
#include "engine/report_page/report_page.h"
#include "engine/temporary_recording.h"
#include "mfir/timed/columns.h"

#define USUAL_SWEEPS "overview"
enum { TIME_INTERVALS = 80 };

typedef lp_status report_step(lp_call *call, lp_report_contents *contents, lp_error *err);

static void note_gap(lp_report_contents *contents, const char *part, const char *reason)
{
    json_object_set_new(contents->gaps, part, lp_json_text(reason));
}

/* What the input cannot give, or a cancel cuts short, leaves a gap in the report and is no failure.
 */
static lp_status attempt(lp_call *call, lp_report_contents *contents, const char *part,
                         report_step *step, lp_error *err)
{
    lp_status status = step(call, contents, err);
    contents->interrupted |= status == LP_INTERRUPTED || lp_call_is_cancelled(call);
    if (status == LP_OK || (status != LP_UNSUPPORTED && !contents->interrupted)) return status;
    note_gap(contents, part, status == LP_UNSUPPORTED ? err->message : "the work was interrupted");
    return LP_OK;
}

static lp_status begin_pass(lp_call *call, lp_report_contents *contents, const char *phase,
                            lp_error *err)
{
    lp_call_begin_modelling(call, phase);
    contents->interrupted |= lp_call_is_cancelled(call);
    return contents->interrupted ? lp_fail(err, LP_INTERRUPTED, "interrupted") : LP_OK;
}

static lp_status open_recording(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    lp_status status = lp_call_open_timed(call, &contents->recording, err);
    if (status == LP_UNSUPPORTED) {
        note_gap(contents, "timed",
                 "this input holds flows, and no times. Simulate it with `longpole record -o "
                 "timed.mfir INPUT`, and report on timed.mfir");
        return LP_OK;
    }
    if (status != LP_OK) return status;
    if (lp_call_has_region(call))
        lp_call_warn(call, "findings and top-down slots cover the whole recording, not the region");
    if (call->settings.count || !call->baseline.is_of_input)
        lp_call_warn(call,
                     "gains are projected on %s%s, but findings and top-down slots come from the "
                     "machine that made the recording",
                     call->baseline.scenario.machine.name,
                     call->settings.count ? " with --set" : "");
    return LP_OK;
}

static lp_status record_program(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    lp_temporary_recording recording = {0};
    lp_status status = begin_pass(call, contents, "recording", err);
    if (status == LP_OK) status = lp_temporary_recording_begin(&recording, err);
    lp_simulation simulation = {.scenario = call->set->scenarios.items,
                                .recording = recording.writer};
    if (status == LP_OK) status = lp_call_simulate(call, &simulation, err);
    contents->interrupted |= simulation.facts.interrupted;
    if (simulation.facts.interrupted)
        lp_call_warn(call,
                     "interrupted: findings and top-down slots cover only the start of the region");
    lp_source_facts_free(&simulation.facts);
    return lp_temporary_recording_end(&recording, status, "the recording", &contents->recording,
                                      err);
}

static lp_status find_longest_stall(lp_report_contents *contents, lp_error *err)
{
    for (size_t i = 0; i < contents->why->findings.count; i++)
        if (contents->why->findings.items[i].chain.segments.count) return LP_OK;
    const lp_chain_seed seed = {LP_ABSENT, LP_ABSENT, LP_ABSENT, LP_SEEN_COMMIT_STALL};
    lp_error no_stall;
    lp_chain_trace(contents->timed, seed, &contents->longest_stall, &no_stall);
    return lp_timed_status(contents->timed, err);
}

static lp_status study_times(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    const lp_tma_options options = {
        .intervals = TIME_INTERVALS, .progress = lp_call_progress_of, .progress_context = call};
    lp_mfir_set_watch(contents->recording, lp_call_watch_input(call));
    lp_call_warn_of_recording(call, contents->recording);
    lp_status status = lp_timed_open(contents->recording, &contents->timed, err);
    if (status != LP_OK) return status;
    if (lp_timed_facts_of(contents->timed)->dropped_events)
        lp_call_warn(call, "the recording lacks events, so causes may be wrong");
    lp_call_begin_phase(call, "counting", "flows", 0);
    status = lp_tma_run(contents->timed, &options, &contents->tma, err);
    return status == LP_OK ? lp_why_find(contents->timed, &contents->why, err) : status;
}

static lp_status answer_scenarios(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    lp_answers **answers = &contents->scenarios.answers;
    if (contents->recording && !lp_mfir_facts(contents->recording)) {
        note_gap(contents, "scenarios", "this recording holds times, and no flows to model");
        return LP_OK;
    }
    lp_graph_options graph = lp_call_graph_options(call);
    graph.stack_lanes = 1;
    lp_status status = lp_answer_workload(&call->workload, call->set, &graph, answers, err);
    if (status != LP_OK) return status;
    lp_call_take_answers(call, *answers);
    contents->interrupted = (*answers)->interrupted;
    return lp_has_stacks(*answers, (*answers)->items)
               ? lp_call_baseline_tree(call, *answers, &contents->stacks, err)
               : LP_OK;
}

static lp_status check_answers(lp_call *call, lp_report_contents *contents, const char *which,
                               lp_answers *answers, lp_error *err)
{
    lp_status status = contents->interrupted ? LP_OK : lp_call_verify(call, which, answers, err);
    contents->interrupted |= call->verification_interrupted;
    if (contents->interrupted && which)
        note_gap(contents, "verification", "the work was interrupted");
    return status;
}

/* Findings are few, and the first remedy of each is checked. */
static void verify_only_remedies(const lp_why *why, lp_answers *answers)
{
    for (size_t i = 1; i < answers->count; i++) answers->items[i].verified.is_unwanted = true;
    for (size_t i = 0; i < why->findings.count; i++)
        answers->items[why->findings.items[i].remedies.items->lane].verified.is_unwanted = false;
}

static lp_status answer_fixes(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    lp_report_pass *pass = &contents->fixes;
    lp_workload *workload = &call->workload;
    lp_graph_options graph = lp_call_graph_options(call);
    graph.quick = true;
    const lp_region region = workload->region;
    if (!call->program) workload->region = (lp_region){0}; /* The findings have none. */
    pass->set = lp_scenario_set_new(&call->baseline.scenario);
    lp_bottlenecks_ask(&contents->bottlenecks, pass->set, lp_mfir_facts(contents->recording)->holds,
                       lp_tma_suspects(contents->tma));
    lp_why_add_remedies(contents->why, pass->set);
    lp_status status = begin_pass(call, contents, "projecting", err);
    if (status == LP_OK) status = lp_answer_whole(workload, pass->set, &graph, &pass->answers, err);
    if (status == LP_OK) {
        lp_bottlenecks_take(&contents->bottlenecks, pass->answers, contents->tma->cycles);
        lp_tma_reattribute(contents->tma, &contents->bottlenecks);
        lp_why_weigh(contents->why, &contents->bottlenecks, pass->answers);
        verify_only_remedies(contents->why, pass->answers);
        status = check_answers(call, contents, call->verify ? "all" : NULL, pass->answers, err);
    }
    workload->region = region;
    /* A recovered recording may have times for code that its flows do not reach. */
    bool is_damaged = lp_mfir_facts(contents->recording)->warnings.texts.count > 0;
    return status == LP_BAD_INPUT && is_damaged ? LP_UNSUPPORTED : status;
}

static lp_status answer_sweeps(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    lp_report_pass *pass = &contents->sweeps;
    const lp_graph_options graph = lp_call_graph_options(call);
    lp_status status = begin_pass(call, contents, "sweeping", err);
    if (status != LP_OK) return status;
    /* Their multiples may leave the range of a key, on a machine that is near its end. */
    if (lp_scenario_set_load(USUAL_SWEEPS, call->set->scenarios.items, &pass->set, err) != LP_OK)
        return LP_UNSUPPORTED;
    return lp_answer_whole(&call->workload, pass->set, &graph, &pass->answers, err);
}

static lp_status characterize(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    const lp_scenario *baseline = contents->scenarios.answers->items->scenario;
    const lp_graph_options graph = lp_call_graph_options(call);
    lp_source **source = &contents->characterized.source;
    lp_status status = begin_pass(call, contents, "characterizing", err);
    if (status == LP_OK)
        status = lp_workload_open(&call->workload, &baseline->machine,
                                  lp_scenario_reads_values(baseline), source, err);
    if (status != LP_OK) return status;
    return lp_characterize(*source, &call->workload, LP_WHOLE, baseline, &graph,
                           &contents->characterized.characterization, err);
}

/* The passes are in the order of their worth, since a cancel leaves out those still to come. */
lp_status lp_report_contents_gather(lp_call *call, lp_report_contents *contents, lp_error *err)
{
    *contents = (lp_report_contents){.gaps = json_object()};
    lp_status status = lp_call_begin_passes(call, call->scenarios, LP_SEVERAL_PASSES, err);
    if (status == LP_OK && call->input) status = open_recording(call, contents, err);
    if (status == LP_OK) status = answer_scenarios(call, contents, err);
    if (status == LP_OK && call->program)
        status = attempt(call, contents, "timed", record_program, err);
    if (status == LP_OK && contents->recording)
        status = attempt(call, contents, "timed", study_times, err);
    if (status == LP_OK && contents->why && contents->scenarios.answers)
        status = attempt(call, contents, "fixes", answer_fixes, err);
    if (status == LP_OK && contents->why) status = find_longest_stall(contents, err);
    if (status != LP_OK || !contents->scenarios.answers) return status;
    status = attempt(call, contents, "character", characterize, err);
    if (status == LP_OK && !call->scenarios)
        status = attempt(call, contents, "sweeps", answer_sweeps, err);
    return status == LP_OK
               ? check_answers(call, contents, call->verify, contents->scenarios.answers, err)
               : status;
}

static void release_pass(lp_report_pass *pass)
{
    lp_answers_free(pass->answers);
    lp_scenario_set_free(pass->set);
}

void lp_report_contents_release(lp_report_contents *contents)
{
    lp_call_tree_free(&contents->stacks);
    release_pass(&contents->scenarios);
    release_pass(&contents->sweeps);
    release_pass(&contents->fixes);
    free(contents->characterized.characterization);
    lp_source_close(contents->characterized.source);
    lp_chain_release(&contents->longest_stall);
    lp_bottlenecks_release(&contents->bottlenecks);
    lp_why_free(contents->why);
    lp_tma_free(contents->tma);
    lp_timed_close(contents->timed);
    lp_mfir_close(contents->recording);
    json_decref(contents->gaps);
}
