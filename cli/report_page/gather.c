/* The passes of a report. A program runs once, and each further pass replays its system calls. */
#include "cli/destination.h"
#include "cli/interrupt.h"
#include "cli/report_page/report_page.h"
#include "cli/temporary_recording.h"
#include "cli/workload.h"
#include "engine/answerable.h"
#include "mfir/timed/columns.h"
#include "mfir/writer.h"
#include "sim/core/execution.h"

#define USUAL_SWEEPS "overview"
enum { TIME_INTERVALS = 80 };

static const lp_scenario *baseline_of(const lp_report_contents *contents)
{
    return contents->question.set->scenarios.items;
}

static void note_gap(lp_report_contents *contents, const char *part, const char *reason)
{
    json_object_set_new(contents->gaps, part, lp_json_text(reason));
}

/* What the input cannot give, or Ctrl-C cut short, leaves a gap in the report and is no failure. */
static lp_status excuse(lp_report_contents *contents, const char *part, lp_status status,
                        lp_error *err)
{
    lp_progress_end(&contents->question.progress);
    contents->interrupted |= status == LP_INTERRUPTED || lp_interrupted();
    if (status == LP_OK || (status != LP_UNSUPPORTED && !contents->interrupted)) return status;
    note_gap(contents, part, status == LP_UNSUPPORTED ? err->message : "the work was interrupted");
    return LP_OK;
}

static lp_status begin_pass(lp_report_contents *contents, const char *verb, lp_error *err)
{
    contents->question.progress.verb = verb;
    contents->interrupted |= lp_interrupted();
    return contents->interrupted ? lp_fail(err, LP_INTERRUPTED, "interrupted") : LP_OK;
}

/* So that the scenarios and the recorded times speak of one machine. */
static lp_status adopt_recorded_machine(const lp_call *call, lp_report_contents *contents,
                                        lp_error *err)
{
    lp_scenario baseline;
    lp_status status = lp_call_recorded_baseline(call, contents->recording, &baseline, err);
    if (status != LP_OK) return status;
    lp_scenario_set_free(contents->question.set);
    contents->question.set = lp_scenario_set_new(&baseline);
    lp_scenario_release(&baseline);
    return LP_OK;
}

static void warn_of_mismatches(const lp_call *call, lp_report_contents *contents)
{
    if (lp_call_has_region(call))
        lp_names_intern(&contents->warnings,
                        "findings and top-down slots cover the whole recording, not the region");
    if (lp_call_has(call, "core") || call->settings.count ||
        !lp_mfir_property(contents->recording, LP_PROPERTY_MACHINE))
        lp_names_printf(&contents->warnings,
                        "gains are projected on %s%s, but findings and top-down slots "
                        "come from the machine that made the recording",
                        baseline_of(contents)->machine.name,
                        call->settings.count ? " with --set" : "");
}

static lp_status open_recording(const lp_call *call, lp_report_contents *contents, lp_error *err)
{
    const lp_input input = lp_workload_input(&contents->question.workload);
    lp_status status = lp_input_open_timed(&input, &contents->recording, err);
    if (status == LP_UNSUPPORTED) {
        note_gap(contents, "timed",
                 "this input holds flows, and no times. Simulate it with `longpole record -o "
                 "timed.mfir INPUT`, and report on timed.mfir");
        return LP_OK;
    }
    if (status == LP_OK) status = adopt_recorded_machine(call, contents, err);
    if (status == LP_OK) warn_of_mismatches(call, contents);
    return status;
}

static lp_status simulate_into(lp_report_contents *contents, lp_mfir_writer *writer, lp_error *err)
{
    const lp_question *question = &contents->question;
    const lp_workload *workload = &question->workload;
    lp_execution execution = {
        &workload->program, &workload->region, {.replay_log = workload->kept}};
    lp_sim_options options = {.progress = question->graph.progress,
                              .progress_context = question->graph.progress_context,
                              .recording = writer};
    lp_sim_counters counters;
    lp_source_facts facts = {0};
    lp_status status =
        lp_simulate_program(&execution, baseline_of(contents), &options, &counters, &facts, err);
    contents->interrupted |= facts.interrupted;
    if (facts.interrupted)
        lp_names_intern(
            &contents->warnings,
            "interrupted: findings and top-down slots cover only the start of the region");
    lp_source_facts_free(&facts);
    return status;
}

static lp_status record_program(lp_report_contents *contents, lp_error *err)
{
    lp_temporary_recording recording = {0};
    lp_status status = begin_pass(contents, "recording", err);
    if (status == LP_OK) status = lp_temporary_recording_begin(&recording, err);
    if (status == LP_OK) status = simulate_into(contents, recording.writer, err);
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

static lp_status study_times(lp_report_contents *contents, lp_error *err)
{
    const lp_tma_options options = {.intervals = TIME_INTERVALS};
    const lp_source_facts *facts = lp_mfir_facts(contents->recording);
    if (facts) lp_names_add_all(&contents->warnings, &facts->warnings);
    lp_status status = lp_timed_open(contents->recording, &contents->timed, err);
    if (status != LP_OK) return status;
    if (lp_timed_facts_of(contents->timed)->dropped_events)
        lp_names_intern(&contents->warnings, "the recording lacks events, so causes may be wrong");
    status = lp_tma_run(contents->timed, &options, &contents->tma, err);
    if (status == LP_OK) status = lp_why_find(contents->timed, &contents->why, err);
    return status == LP_OK ? find_longest_stall(contents, err) : status;
}

static lp_status answer_scenarios(const lp_call *call, lp_report_contents *contents, lp_error *err)
{
    lp_question *question = &contents->question;
    lp_report_contents_pass *pass = &contents->scenarios;
    if (contents->recording && !lp_mfir_facts(contents->recording)) {
        note_gap(contents, "scenarios", "this recording holds times, and no flows to model");
        return LP_OK;
    }
    lp_status status =
        lp_scenario_set_load(call->scenarios, baseline_of(contents), &pass->set, err);
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK)
        status = lp_answer_workload(&question->workload, pass->set, &question->graph,
                                    &pass->answers, err);
    lp_progress_end(&question->progress);
    if (status != LP_OK) return status;
    lp_names_add_all(&contents->warnings, &pass->answers->warnings);
    contents->interrupted = pass->answers->interrupted;
    return LP_OK;
}

static lp_status check_answers(lp_report_contents *contents, lp_answers *answers, lp_error *err)
{
    const size_t known_warnings = answers->warnings.texts.count;
    lp_status status =
        contents->interrupted ? LP_OK : lp_question_verify(&contents->question, answers, err);
    /* Its only warning is that it was interrupted. */
    contents->interrupted |= answers->warnings.texts.count > known_warnings;
    if (contents->interrupted && contents->question.verifies)
        note_gap(contents, "verification", "the work was interrupted");
    return status;
}

static lp_status answer_fixes(lp_report_contents *contents, lp_error *err)
{
    lp_question *question = &contents->question;
    lp_report_contents_pass *pass = &contents->fixes;
    lp_workload *workload = &question->workload;
    const lp_region asked = workload->region;
    const size_t top = question->verify.top;
    question->verify.top = 0; /* Findings are few, and each is checked. */
    if (!workload->program.argv) workload->region = (lp_region){0}; /* The findings have none. */
    pass->set = lp_why_fixes(contents->why, baseline_of(contents));
    lp_status status = begin_pass(contents, "projecting", err);
    if (status == LP_OK)
        status = lp_answer_whole(workload, pass->set, &question->graph, &pass->answers, err);
    lp_progress_end(&question->progress);
    if (status == LP_OK) {
        lp_why_take_answers(contents->why, pass->answers);
        status = check_answers(contents, pass->answers, err);
    }
    workload->region = asked;
    question->verify.top = top;
    /* A recovered recording may have times for code that its flows do not reach. */
    bool is_damaged = lp_mfir_facts(contents->recording)->warnings.texts.count > 0;
    return status == LP_BAD_INPUT && is_damaged ? LP_UNSUPPORTED : status;
}

static lp_status answer_sweeps(lp_report_contents *contents, lp_error *err)
{
    lp_question *question = &contents->question;
    lp_report_contents_pass *pass = &contents->sweeps;
    lp_status status = begin_pass(contents, "sweeping", err);
    if (status != LP_OK) return status;
    /* Their multiples may leave the range of a key, on a machine that is near its end. */
    if (lp_scenario_set_load(USUAL_SWEEPS, baseline_of(contents), &pass->set, err) != LP_OK)
        return LP_UNSUPPORTED;
    return lp_answer_whole(&question->workload, pass->set, &question->graph, &pass->answers, err);
}

static lp_status characterize(lp_report_contents *contents, lp_error *err)
{
    lp_question *question = &contents->question;
    const lp_scenario *baseline = contents->scenarios.answers->items->scenario;
    lp_characterization *characterization = NULL;
    lp_status status = begin_pass(contents, "characterizing", err);
    if (status == LP_OK)
        status = lp_workload_open(&question->workload, &baseline->machine,
                                  lp_scenario_reads_values(baseline),
                                  &contents->characterization_source, err);
    if (status == LP_OK)
        status = lp_characterize(contents->characterization_source, baseline, &question->graph,
                                 &characterization, err);
    if (status == LP_OK &&
        (lp_interrupted() || contents->characterization_source->facts.interrupted))
        status = LP_INTERRUPTED;
    if (status == LP_OK)
        contents->characterization = characterization;
    else
        free(characterization);
    return status;
}

/* In the order of their worth, since Ctrl-C leaves out those that are still to come. */
static lp_status make_further_passes(const lp_call *call, lp_report_contents *contents,
                                     lp_error *err)
{
    lp_status status = LP_OK;
    if (contents->why && contents->why->findings.count)
        status = excuse(contents, "fixes", answer_fixes(contents, err), err);
    if (status == LP_OK) status = excuse(contents, "character", characterize(contents, err), err);
    if (status == LP_OK && !call->scenarios)
        status = excuse(contents, "sweeps", answer_sweeps(contents, err), err);
    if (status == LP_OK) status = check_answers(contents, contents->scenarios.answers, err);
    return status;
}

lp_status lp_report_contents_gather(const lp_call *call, const char *verify,
                                    lp_report_contents *contents, lp_error *err)
{
    *contents = (lp_report_contents){.gaps = json_object()};
    const lp_question_options options = {
        .scenarios = LP_NO_SCENARIOS, .verify = verify, .several_passes = true};
    lp_status status = lp_question_open(call, options, &contents->question, err);
    if (status == LP_OK && call->input) status = open_recording(call, contents, err);
    if (status == LP_OK) status = answer_scenarios(call, contents, err);
    if (status == LP_OK && call->program)
        status = excuse(contents, "timed", record_program(contents, err), err);
    if (status == LP_OK && contents->recording)
        status = excuse(contents, "timed", study_times(contents, err), err);
    if (status == LP_OK && contents->scenarios.answers)
        status = make_further_passes(call, contents, err);
    return status;
}

static void release_pass(lp_report_contents_pass *pass)
{
    lp_answers_free(pass->answers);
    lp_scenario_set_free(pass->set);
}

lp_status lp_report_contents_close(lp_report_contents *contents, lp_status status, lp_error *err)
{
    release_pass(&contents->scenarios);
    release_pass(&contents->sweeps);
    release_pass(&contents->fixes);
    free(contents->characterization);
    lp_source_close(contents->characterization_source);
    lp_chain_release(&contents->longest_stall);
    lp_why_free(contents->why);
    lp_tma_free(contents->tma);
    lp_timed_close(contents->timed);
    lp_mfir_close(contents->recording);
    json_decref(contents->gaps);
    lp_names_free(&contents->warnings);
    return lp_question_close(&contents->question, status, err);
}
