/* The passes of a report. A program runs once, and each further pass replays its system calls. */
#include "cli/destination.h"
#include "cli/dossier/dossier.h"
#include "cli/interrupt.h"
#include "cli/subject.h"
#include "cli/temporary_recording.h"
#include "engine/answerable.h"
#include "mfir/timed/columns.h"
#include "mfir/writer.h"
#include "sim/core/execution.h"

#define USUAL_SWEEPS "overview"
enum { TIME_INTERVALS = 80 };

static const lp_scenario *baseline_of(const lp_dossier *dossier)
{
    return dossier->question.set->scenarios.items;
}

static void note_gap(lp_dossier *dossier, const char *part, const char *reason)
{
    json_object_set_new(dossier->gaps, part, lp_json_text(reason));
}

/* What the input cannot give, or Ctrl-C cut short, leaves a gap in the report and is no failure. */
static lp_status excuse(lp_dossier *dossier, const char *part, lp_status status, lp_error *err)
{
    lp_progress_end(&dossier->question.progress);
    dossier->interrupted |= status == LP_INTERRUPTED || lp_interrupted();
    if (status == LP_OK || (status != LP_UNSUPPORTED && !dossier->interrupted)) return status;
    note_gap(dossier, part, status == LP_UNSUPPORTED ? err->message : "the work was interrupted");
    return LP_OK;
}

static lp_status begin_pass(lp_dossier *dossier, const char *verb, lp_error *err)
{
    dossier->question.progress.verb = verb;
    dossier->interrupted |= lp_interrupted();
    return dossier->interrupted ? lp_fail(err, LP_INTERRUPTED, "interrupted") : LP_OK;
}

/* So that the scenarios and the recorded times speak of one machine. */
static lp_status adopt_recorded_machine(const lp_call *call, lp_dossier *dossier, lp_error *err)
{
    lp_scenario baseline;
    lp_status status = lp_call_recorded_baseline(call, dossier->recording, &baseline, err);
    if (status != LP_OK) return status;
    lp_scenario_set_free(dossier->question.set);
    dossier->question.set = lp_scenario_set_new(&baseline);
    lp_scenario_release(&baseline);
    return LP_OK;
}

static void warn_of_mismatches(const lp_call *call, lp_dossier *dossier)
{
    if (lp_call_has_region(call))
        lp_names_intern(&dossier->warnings,
                        "findings and top-down slots cover the whole recording, not the region");
    if (lp_call_has(call, "core") || call->settings.count ||
        !lp_mfir_property(dossier->recording, LP_PROPERTY_MACHINE))
        lp_names_printf(&dossier->warnings,
                        "gains are projected on %s%s, but findings and top-down slots "
                        "come from the machine that made the recording",
                        baseline_of(dossier)->machine.name,
                        call->settings.count ? " with --set" : "");
}

static lp_status open_recording(const lp_call *call, lp_dossier *dossier, lp_error *err)
{
    const lp_input input = lp_subject_input(&dossier->question.subject);
    lp_status status = lp_input_open_timed(&input, &dossier->recording, err);
    if (status == LP_UNSUPPORTED) {
        note_gap(dossier, "timed",
                 "this input holds flows, and no times. Simulate it with `longpole record -o "
                 "timed.mfir INPUT`, and report on timed.mfir");
        return LP_OK;
    }
    if (status == LP_OK) status = adopt_recorded_machine(call, dossier, err);
    if (status == LP_OK) warn_of_mismatches(call, dossier);
    return status;
}

static lp_status simulate_into(lp_dossier *dossier, lp_mfir_writer *writer, lp_error *err)
{
    const lp_question *question = &dossier->question;
    const lp_subject *subject = &question->subject;
    lp_execution execution = {&subject->program, &subject->region, {.replay_log = subject->kept}};
    lp_sim_options options = {.progress = question->graph.progress,
                              .progress_context = question->graph.progress_context,
                              .recording = writer};
    lp_sim_counters counters;
    lp_source_facts facts = {0};
    lp_status status =
        lp_simulate_program(&execution, baseline_of(dossier), &options, &counters, &facts, err);
    dossier->interrupted |= facts.interrupted;
    if (facts.interrupted)
        lp_names_intern(
            &dossier->warnings,
            "interrupted: findings and top-down slots cover only the start of the region");
    lp_source_facts_free(&facts);
    return status;
}

static lp_status record_program(lp_dossier *dossier, lp_error *err)
{
    lp_temporary_recording recording = {0};
    lp_status status = begin_pass(dossier, "recording", err);
    if (status == LP_OK) status = lp_temporary_recording_begin(&recording, err);
    if (status == LP_OK) status = simulate_into(dossier, recording.writer, err);
    return lp_temporary_recording_end(&recording, status, "the recording", &dossier->recording,
                                      err);
}

static lp_status find_longest_stall(lp_dossier *dossier, lp_error *err)
{
    for (size_t i = 0; i < dossier->why->findings.count; i++)
        if (dossier->why->findings.items[i].chain.segments.count) return LP_OK;
    const lp_chain_seed seed = {LP_ABSENT, LP_ABSENT, LP_ABSENT, LP_SEEN_COMMIT_STALL};
    lp_error no_stall;
    lp_chain_trace(dossier->timed, seed, &dossier->longest_stall, &no_stall);
    return lp_timed_status(dossier->timed, err);
}

static lp_status study_times(lp_dossier *dossier, lp_error *err)
{
    const lp_tma_options options = {.intervals = TIME_INTERVALS};
    const lp_source_facts *facts = lp_mfir_facts(dossier->recording);
    if (facts) lp_names_add_all(&dossier->warnings, &facts->warnings);
    lp_status status = lp_timed_open(dossier->recording, &dossier->timed, err);
    if (status != LP_OK) return status;
    if (lp_timed_facts_of(dossier->timed)->dropped_events)
        lp_names_intern(&dossier->warnings, "the recording lacks events, so causes may be wrong");
    status = lp_tma_run(dossier->timed, &options, &dossier->tma, err);
    if (status == LP_OK) status = lp_why_find(dossier->timed, &dossier->why, err);
    return status == LP_OK ? find_longest_stall(dossier, err) : status;
}

static lp_status answer_scenarios(const lp_call *call, lp_dossier *dossier, lp_error *err)
{
    lp_question *question = &dossier->question;
    lp_dossier_pass *pass = &dossier->scenarios;
    if (dossier->recording && !lp_mfir_facts(dossier->recording)) {
        note_gap(dossier, "scenarios", "this recording holds times, and no flows to model");
        return LP_OK;
    }
    lp_status status = lp_scenario_set_load(call->scenarios, baseline_of(dossier), &pass->set, err);
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK)
        status =
            lp_answer_subject(&question->subject, pass->set, &question->graph, &pass->answers, err);
    lp_progress_end(&question->progress);
    if (status != LP_OK) return status;
    lp_names_add_all(&dossier->warnings, &pass->answers->warnings);
    dossier->interrupted = pass->answers->interrupted;
    return LP_OK;
}

static lp_status check_answers(lp_dossier *dossier, lp_answers *answers, lp_error *err)
{
    const size_t known_warnings = answers->warnings.texts.count;
    lp_status status =
        dossier->interrupted ? LP_OK : lp_question_verify(&dossier->question, answers, err);
    /* Its only warning is that it was interrupted. */
    dossier->interrupted |= answers->warnings.texts.count > known_warnings;
    if (dossier->interrupted && dossier->question.verifies)
        note_gap(dossier, "verification", "the work was interrupted");
    return status;
}

static lp_status answer_fixes(lp_dossier *dossier, lp_error *err)
{
    lp_question *question = &dossier->question;
    lp_dossier_pass *pass = &dossier->fixes;
    lp_subject *subject = &question->subject;
    const lp_region asked = subject->region;
    const size_t top = question->verify.top;
    question->verify.top = 0; /* Findings are few, and each is checked. */
    if (!subject->program.argv) subject->region = (lp_region){0}; /* The findings have none. */
    pass->set = lp_why_fixes(dossier->why, baseline_of(dossier));
    lp_status status = begin_pass(dossier, "projecting", err);
    if (status == LP_OK)
        status = lp_answer_whole(subject, pass->set, &question->graph, &pass->answers, err);
    lp_progress_end(&question->progress);
    if (status == LP_OK) {
        lp_why_take_answers(dossier->why, pass->answers);
        status = check_answers(dossier, pass->answers, err);
    }
    subject->region = asked;
    question->verify.top = top;
    /* A recovered recording may have times for code that its flows do not reach. */
    bool is_damaged = lp_mfir_facts(dossier->recording)->warnings.texts.count > 0;
    return status == LP_BAD_INPUT && is_damaged ? LP_UNSUPPORTED : status;
}

static lp_status answer_sweeps(lp_dossier *dossier, lp_error *err)
{
    lp_question *question = &dossier->question;
    lp_dossier_pass *pass = &dossier->sweeps;
    lp_status status = begin_pass(dossier, "sweeping", err);
    if (status != LP_OK) return status;
    /* Their multiples may leave the range of a key, on a machine that is near its end. */
    if (lp_scenario_set_load(USUAL_SWEEPS, baseline_of(dossier), &pass->set, err) != LP_OK)
        return LP_UNSUPPORTED;
    return lp_answer_whole(&question->subject, pass->set, &question->graph, &pass->answers, err);
}

static lp_status characterize(lp_dossier *dossier, lp_error *err)
{
    lp_question *question = &dossier->question;
    const lp_scenario *baseline = dossier->scenarios.answers->items->scenario;
    lp_character *character = NULL;
    lp_status status = begin_pass(dossier, "characterizing", err);
    if (status == LP_OK)
        status =
            lp_subject_open(&question->subject, &baseline->machine,
                            lp_scenario_reads_values(baseline), &dossier->character_source, err);
    if (status == LP_OK)
        status =
            lp_characterize(dossier->character_source, baseline, &question->graph, &character, err);
    if (status == LP_OK && (lp_interrupted() || dossier->character_source->facts.interrupted))
        status = LP_INTERRUPTED;
    if (status == LP_OK)
        dossier->character = character;
    else
        free(character);
    return status;
}

/* In the order of their worth, since Ctrl-C leaves out those that are still to come. */
static lp_status make_further_passes(const lp_call *call, lp_dossier *dossier, lp_error *err)
{
    lp_status status = LP_OK;
    if (dossier->why && dossier->why->findings.count)
        status = excuse(dossier, "fixes", answer_fixes(dossier, err), err);
    if (status == LP_OK) status = excuse(dossier, "character", characterize(dossier, err), err);
    if (status == LP_OK && !call->scenarios)
        status = excuse(dossier, "sweeps", answer_sweeps(dossier, err), err);
    if (status == LP_OK) status = check_answers(dossier, dossier->scenarios.answers, err);
    return status;
}

lp_status lp_dossier_gather(const lp_call *call, const char *verify, lp_dossier *dossier,
                            lp_error *err)
{
    *dossier = (lp_dossier){.gaps = json_object()};
    const lp_question_options options = {
        .scenarios = LP_NO_SCENARIOS, .verify = verify, .several_passes = true};
    lp_status status = lp_question_open(call, options, &dossier->question, err);
    if (status == LP_OK && call->input) status = open_recording(call, dossier, err);
    if (status == LP_OK) status = answer_scenarios(call, dossier, err);
    if (status == LP_OK && call->program)
        status = excuse(dossier, "timed", record_program(dossier, err), err);
    if (status == LP_OK && dossier->recording)
        status = excuse(dossier, "timed", study_times(dossier, err), err);
    if (status == LP_OK && dossier->scenarios.answers)
        status = make_further_passes(call, dossier, err);
    return status;
}

static void release_pass(lp_dossier_pass *pass)
{
    lp_answers_free(pass->answers);
    lp_scenario_set_free(pass->set);
}

lp_status lp_dossier_close(lp_dossier *dossier, lp_status status, lp_error *err)
{
    release_pass(&dossier->scenarios);
    release_pass(&dossier->sweeps);
    release_pass(&dossier->fixes);
    free(dossier->character);
    lp_source_close(dossier->character_source);
    lp_chain_release(&dossier->longest_stall);
    lp_why_free(dossier->why);
    lp_tma_free(dossier->tma);
    lp_timed_close(dossier->timed);
    lp_mfir_close(dossier->recording);
    json_decref(dossier->gaps);
    lp_names_free(&dossier->warnings);
    return lp_question_close(&dossier->question, status, err);
}
