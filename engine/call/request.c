/* Completing a request, and checking it as a whole. */
#include "base/parallel.h"
#include "engine/call/extension.h"
#include "engine/call/options.h"
#include <string.h>
#include <sys/stat.h>

lp_call *lp_call_of(const lp_command *command)
{
    lp_call *call = LP_NEW(lp_call);
    call->command = command;
    call->progress_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    call->own = lp_alloc(1, command->size);
    call->cancel = &call->own_cancel;
    return call;
}

bool lp_call_has(const lp_call *call, const char *option)
{
    for (size_t i = 0; i < call->given.count; i++)
        if (strcmp(call->given.items[i], option) == 0) return true;
    return false;
}

bool lp_call_has_region(const lp_call *call)
{
    const lp_region *region = &call->region;
    return region->skip || region->start_at || region->warmup || region->count || region->thread ||
           region->only || region->markers;
}

static lp_status apply_fallback(lp_call *call, const lp_listed_option *listed, lp_error *err)
{
    const lp_option *option = listed->option;
    const char *name = call->command->name;
    /* The library gives a report to its caller. */
    const bool is_optional =
        !call->client && option->letter == 'o' && lp_output_is_report(call->command);
    if (lp_call_has(call, option->name) || is_optional) return LP_OK;
    if (option->required && option->letter)
        return lp_fail(err, LP_BAD_USAGE, "%s needs -%c %s", name, option->letter, option->value);
    if (option->required)
        return lp_fail(err, LP_BAD_USAGE, "%s needs --%s %s", name, option->name, option->value);
    return option->fallback ? lp_option_store(call, listed, option->fallback, err) : LP_OK;
}

static lp_status choose_format(lp_call *call, lp_error *err)
{
    const unsigned takes = call->command->takes;
    const char *path = lp_output_is_report(call->command) ? call->output : NULL;
    if (!(takes & LP_TAKES_FORMAT)) {
        call->format = LP_FORMAT_NONE;
    } else if (!lp_call_has(call, "format")) {
        /* A report written to x.json or x.csv is meant to be one. */
        if (!call->client || (path && lp_has_extension(path, ".json")))
            call->format = LP_FORMAT_JSON;
        if (path && lp_has_extension(path, ".csv")) call->format = LP_FORMAT_CSV;
    }
    if (call->format != LP_FORMAT_TABLE) return LP_OK;
    if (!call->client)
        return lp_fail(err, LP_BAD_USAGE, "the library draws no table; ask for json or csv");
    if (takes & LP_MAKES_PAGE && path && (takes & LP_NEEDS_OUTPUT || lp_is_page_name(path)))
        call->format = LP_FORMAT_PAGE;
    return LP_OK;
}

static lp_status check_operands(lp_call *call, lp_error *err)
{
    const lp_command *command = call->command;
    lp_words *operands = &call->operands;
    bool takes_input = command->takes & LP_TAKES_INPUT;
    bool takes_program = command->takes & LP_TAKES_PROGRAM;
    if (call->program && !(takes_program && *call->program))
        return lp_fail(err, LP_BAD_USAGE,
                       takes_program ? "%s needs the name of a program" : "%s runs no program",
                       command->name);
    if (takes_input && !call->program && operands->count) {
        call->input = operands->items[0];
        memmove(operands->items, operands->items + 1, --operands->count * sizeof *operands->items);
    }
    if (!call->input && !call->program && !(command->takes & LP_MAY_LACK_WORKLOAD)) {
        if (takes_input)
            return lp_fail(err, LP_BAD_USAGE, "%s needs an INPUT file%s", command->name,
                           takes_program ? ", or -- PROGRAM [ARG...]" : "");
        if (takes_program)
            return lp_fail(err, LP_BAD_USAGE, "%s needs -- PROGRAM [ARG...]", command->name);
    }
    if (operands->count < command->min_operands)
        return lp_fail(err, LP_BAD_USAGE, "%s needs %s", command->name, command->operands);
    if (operands->count > command->max_operands)
        return lp_fail(err, LP_BAD_USAGE, "%s does not expect '%s'%s", command->name,
                       operands->items[command->max_operands],
                       takes_input && takes_program ? "; give one INPUT, or -- PROGRAM" : "");
    if (call->input && (call->region.thread || call->region.only || call->region.markers))
        return lp_fail(err, LP_BAD_USAGE,
                       "--thread, --only and --markers choose part of a running program; give them "
                       "when recording it");
    return LP_OK;
}

static lp_status check_sample(const lp_call *call, lp_error *err)
{
    const lp_region *region = &call->region;
    if (call->exact && (call->sample || call->sample_size))
        return lp_fail(err, LP_BAD_USAGE, "--exact models every instruction, so leave out --%s",
                       call->sample ? "sample" : "sample-size");
    if (call->sample_size && (call->sample || region->count))
        return lp_fail(err, LP_BAD_USAGE, "--%s says what is modelled, so leave out --sample-size",
                       call->sample ? "sample" : "count");
    if (call->sample && (region->skip || region->start_at || region->count || region->thread ||
                         region->only || region->markers))
        return lp_fail(err, LP_BAD_USAGE,
                       "with --sample, only --warmup can change; give the rest of the region to "
                       "`longpole sample`");
    return LP_OK;
}

static lp_status check_sources(const lp_call *call, lp_error *err)
{
    struct stat folder;
    for (size_t i = 0; i < call->sources.count; i++)
        if (stat(call->sources.items[i], &folder) != 0 || !S_ISDIR(folder.st_mode))
            return lp_fail(err, LP_BAD_USAGE, "--source %s is not a folder",
                           call->sources.items[i]);
    return LP_OK;
}

static bool takes_standard_output(const lp_call *call)
{
    if (!call->client) return call->output && lp_is_standard_output(call->output);
    const bool is_data = call->format == LP_FORMAT_JSON || call->format == LP_FORMAT_CSV;
    if (lp_is_standard_output(call->output))
        return is_data || call->command->takes & LP_NEEDS_OUTPUT;
    return is_data && !lp_output_is_report(call->command);
}

static void tell_of_finishing(void *call, size_t lanes)
{
    lp_call_note(call,
                 "interrupted: %zu scenario%s a second pass over what has run; interrupt again to "
                 "do without the rest",
                 lanes, lanes == 1 ? " needs" : "s need");
}

static void describe_workload(lp_call *call)
{
    call->workload = (lp_workload){
        .program = {.argv = call->program,
                    .output_to_stderr = takes_standard_output(call),
                    .report_fd = call->output ? LP_MAX(lp_descriptor_named(call->output), 0) : 0,
                    .repeatable = call->repeatable || lp_repeatable_by_default(),
                    .variant = (uint32_t)call->variant,
                    .stop = call->stop,
                    .cancel = call->cancel,
                    .takes_signals = call->client != NULL,
                    .on_running_on = call->client ? call->client->on_running_on : NULL},
        .input = {.path = call->input, .format = call->from, .peeked = &call->peeked},
        .region = call->region,
        .on_finishing = tell_of_finishing,
        .any_baseline = call->any_baseline,
        .exact = call->exact,
        .sample_size = call->sample_size,
        .progress = lp_call_progress_of_capture,
        .context = call};
    if (call->region.warmup || !lp_call_has(call, "warmup"))
        call->workload.region.warm_lines = LP_WARM_LINES;
    if (call->program || call->input) call->title = lp_workload_name(&call->workload);
}

lp_status lp_call_complete(lp_call *call, lp_error *err)
{
    lp_option_list options = lp_all_command_options(call->command);
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < options.count; i++)
        status = apply_fallback(call, &options.items[i], err);
    free(options.items);
    if (!call->threads) call->threads = lp_processor_count();
    if (status == LP_OK) status = choose_format(call, err);
    if (status == LP_OK) status = check_operands(call, err);
    if (status == LP_OK) status = check_sample(call, err);
    if (status == LP_OK) status = check_sources(call, err);
    if (status == LP_OK && call->verify)
        status = lp_verify_parse(call->verify, &(lp_verify_options){0}, err);
    if (status == LP_OK && call->command->check) status = call->command->check(call, err);
    if (status == LP_OK) describe_workload(call);
    return status;
}
