#include "engine/call/model.h"
#include "base/file.h"
#include "base/number.h"
#include "engine/call/destination.h"
#include "sim/guest/reads.h"
#include <string.h>

static lp_status split_setting(const char *setting, lp_names *keys, lp_assignment *out,
                               lp_error *err)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return lp_fail(err, LP_BAD_USAGE, "--set %s has no value; write it as in core.rob=768",
                       setting);
    const char *start = setting + strspn(setting, " "), *end = equals;
    while (end > start && end[-1] == ' ') end--;
    char *key = lp_format("%.*s", (int)(end - start), start);
    *out = (lp_assignment){.key = lp_names_intern(keys, key),
                           .value = equals + 1 + strspn(equals + 1, " "),
                           .origin = "--set",
                           .by_caller = true};
    free(key);
    return LP_OK;
}

static bool report_timings(void *call, uint64_t timings)
{
    if (!timings) lp_call_begin_phase(call, "timing this computer", "probes", 0);
    return lp_call_progress(call, timings);
}

lp_status lp_call_baseline_for(lp_call *call, const lp_input *input, lp_baseline *out,
                               lp_error *err)
{
    lp_machine_choice choice = {.machine = call->machine,
                                .allow_plugins = call->allow_plugins,
                                .progress = report_timings,
                                .progress_context = call};
    lp_status status = LP_OK;
    *out = (lp_baseline){0};
    for (size_t i = 0; status == LP_OK && i < call->settings.count; i++) {
        LP_PUSH(choice.settings, (lp_assignment){0});
        status =
            split_setting(call->settings.items[i], &call->texts, &choice.settings.items[i], err);
    }
    if (status == LP_OK) status = lp_baseline_load(&choice, input, out, err);
    free(choice.settings.items);
    if (status != LP_OK) return status;
    lp_call_warn_all(call, &out->warnings);
    for (size_t i = 0; i < out->notes.texts.count; i++)
        lp_call_note(call, "%s", out->notes.texts.items[i]);
    return lp_call_will_model(call, &out->scenario, 1, err);
}

/* A replay opens none of the files that its program read. */
static lp_status review_log(lp_call *call, lp_names *warnings, lp_error *err)
{
    lp_reads reads;
    lp_status status = lp_reads_load(call->workload.kept, &reads, err);
    for (size_t i = 0; status == LP_OK && i < reads.paths.texts.count; i++) {
        const char *here = reads.paths.texts.items[i];
        char *there = lp_path_in(reads.folder ? reads.folder : ".", here);
        status = lp_call_will_read(call, here, err);
        if (status == LP_OK) status = lp_call_will_read(call, there, err);
        free(there);
    }
    if (status == LP_OK) lp_reads_compare(&reads, warnings);
    lp_reads_free(&reads);
    lp_call_doubt_outputs(call, ".", call->program);
    return status;
}

lp_status lp_call_load_baseline(lp_call *call, lp_error *err)
{
    const lp_input input = lp_workload_input(&call->workload);
    lp_status status = lp_call_baseline_for(call, &input, &call->baseline, err);
    if (status == LP_OK && call->sample)
        status = lp_estimate_begin(&call->estimate, call->sample,
                                   lp_call_has(call, "warmup") ? &call->region.warmup : NULL,
                                   &call->workload, err);
    if (status == LP_OK && call->sample && call->program && call->estimate.sample.of_program)
        status = review_log(call, &call->estimate.warnings, err);
    lp_call_warn_all(call, &call->estimate.warnings);
    lp_workload_set_baseline(&call->workload, &call->baseline.scenario.machine);
    lp_workload_warm_for(&call->workload, &call->baseline.scenario.machine);
    return status == LP_OK ? lp_call_check_outputs(call, err) : status;
}

lp_status lp_call_accept_set(lp_call *call, const lp_scenario_set *set, lp_error *err)
{
    lp_names warnings = {0};
    lp_warn_of_bases(set, &call->bases, &warnings);
    lp_call_warn_all(call, &warnings);
    lp_call_warn_all(call, &set->warnings);
    lp_names_free(&warnings);
    lp_status status = lp_call_will_model(call, set->scenarios.items, set->scenarios.count, err);
    return status == LP_OK ? lp_call_check_outputs(call, err) : status;
}

lp_status lp_call_load_scenarios(lp_call *call, const char *scenarios, lp_error *err)
{
    lp_status status = lp_call_load_baseline(call, err);
    if (status == LP_OK)
        status = lp_scenario_set_load(scenarios, &call->baseline.scenario, &call->set, err);
    return status == LP_OK ? lp_call_accept_set(call, call->set, err) : status;
}

static uint64_t expected_instructions(const lp_call *call)
{
    return call->region.count ? call->region.warmup + call->region.count
                              : call->estimate.instructions_read;
}

void lp_call_begin_modelling(lp_call *call, const char *phase)
{
    lp_call_begin_phase(call, phase, "instructions", expected_instructions(call));
    call->phase.repeats = call->input || call->program;
}

lp_status lp_call_begin_passes(lp_call *call, const char *scenarios, lp_pass_count passes,
                               lp_error *err)
{
    /* A pipe is copied before a recording's machine is looked for in it. */
    lp_status status = passes == LP_SEVERAL_PASSES || call->verify
                           ? lp_workload_keep(&call->workload, err)
                           : LP_OK;
    if (status == LP_OK) status = lp_call_load_scenarios(call, scenarios, err);
    call->ending = &call->workload.ending;
    lp_call_watch_input(call);
    lp_call_begin_modelling(call, "modelling");
    lp_call_interrupt(call);
    return status;
}

lp_graph_options lp_call_tracing_options(lp_call *call)
{
    return (lp_graph_options){.threads = (unsigned)call->threads,
                              .simd = getenv("LONGPOLE_SIMD"),
                              .progress = lp_call_progress,
                              .progress_context = call};
}

lp_graph_options lp_call_graph_options(lp_call *call)
{
    lp_graph_options options = lp_call_tracing_options(call);
    options.quick = call->quick;
    return options;
}

lp_status lp_call_baseline_tree(lp_call *call, const lp_answers *answers, lp_call_tree *out,
                                lp_error *err)
{
    if (!lp_has_stacks(answers, answers->items))
        return lp_fail(err, LP_UNSUPPORTED,
                       "call stacks need instruction addresses and branches, which %s lacks",
                       call->title);
    *out = lp_call_tree_of(answers, answers->items, LP_NODE_PER_FUNCTION);
    lp_names warnings = {0};
    lp_warn_of_missing_frames(out, &warnings);
    lp_call_warn_all(call, &warnings);
    lp_names_free(&warnings);
    return LP_OK;
}

lp_status lp_call_verify(lp_call *call, const char *which, lp_answers *answers, lp_error *err)
{
    if (!which) return LP_OK;
    lp_verify_options options = {0, (unsigned)call->threads, lp_call_progress_of, call};
    lp_call_begin_phase(call, "verifying", "scenarios", 0);
    lp_status status = lp_verify_parse(which, &options, err);
    if (status == LP_OK)
        status = answers->interrupted ? LP_INTERRUPTED
                                      : lp_verify(&call->workload, answers, &options, err);
    if (status != LP_INTERRUPTED) return status;
    call->verification_interrupted = true;
    lp_call_warn(
        call, "%s",
        lp_names_intern(&answers->warnings, "interrupted: not every scenario was verified"));
    return LP_OK;
}

lp_status lp_call_open_flows(lp_call *call, const lp_machine *machine, bool values, lp_source **out,
                             lp_error *err)
{
    lp_workload *workload = &call->workload;
    lp_source *source = NULL;
    lp_call_watch_input(call);
    lp_call_interrupt(call);
    bool may_replay = call->program && workload->exact && lp_workload_may_have_windows(workload);
    lp_status status = may_replay ? lp_workload_keep(workload, err) : LP_OK;
    if (status == LP_OK) status = lp_workload_open(workload, machine, values, &source, err);
    if (status == LP_OK) *out = lp_call_watch(call, source, expected_instructions(call));
    return status;
}

void lp_call_tell_of_sample(const lp_call *call, const lp_source_facts *facts)
{
    if (facts->whole_instructions)
        lp_call_note(call,
                     "these counts are of a sample, %s of the run's %s instructions; shares hold "
                     "for the whole run",
                     lp_rounded_text(lp_sampled_instructions(facts)).text,
                     lp_rounded_text(facts->whole_instructions).text);
}

void lp_call_warn_of_recording(lp_call *call, const lp_mfir_file *file)
{
    if (!lp_mfir_facts(file)) return;
    lp_call_warn_all(call, &lp_mfir_facts(file)->warnings);
    lp_call_tell_of_sample(call, lp_mfir_facts(file));
}

lp_status lp_call_open_timed(lp_call *call, lp_mfir_file **out, lp_error *err)
{
    const lp_input input = lp_workload_input(&call->workload);
    lp_status status = lp_input_open_timed(&input, out, err);
    if (status == LP_OK) lp_call_warn_of_recording(call, *out);
    return status;
}
