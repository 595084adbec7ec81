#include "base/suggest.h"
#include "engine/call/destination.h"
#include "engine/call/options.h"
#include <locale.h>
#include <signal.h>
#include <string.h>

static const lp_command *const commands[] = {
#define COMMAND(name) &lp_##name##_command,
#include "engine/commands/commands.def"
#undef COMMAND
};

lp_status lp_call_new(const char *command, lp_call **out, lp_error *err)
{
    lp_suggestion nearest = {.wanted = command};
    for (size_t i = 0; i < LP_COUNT_OF(commands); i++) {
        lp_suggest(&nearest, commands[i]->name);
        if (strcmp(commands[i]->name, command) != 0) continue;
        *out = lp_call_of(commands[i]);
        return LP_OK;
    }
    return lp_fail(err, LP_BAD_USAGE, "the library has no command '%s'; the nearest is '%s'",
                   command, nearest.name);
}

static lp_status set(lp_call *call, const lp_listed_option *listed, const char *value,
                     lp_error *err)
{
    const lp_option *option = listed->option;
    if (!value) value = option->implied;
    if (option->type == LP_OPTION_FLAG && value)
        return lp_fail(err, LP_BAD_USAGE, "--%s takes no value", option->name);
    if (option->type != LP_OPTION_FLAG && !(value && *value))
        return lp_fail(err, LP_BAD_USAGE, "--%s needs a value: %s", option->name, option->value);
    lp_status status = lp_option_store(call, listed, lp_names_intern(&call->texts, value), err);
    if (status == LP_OK) LP_PUSH(call->given, option->name);
    return status;
}

lp_status lp_call_set(lp_call *call, const char *option, const char *value, lp_error *err)
{
    lp_option_list options = lp_all_command_options(call->command);
    lp_suggestion nearest = {.wanted = option};
    size_t i = 0;
    for (; i < options.count && strcmp(options.items[i].option->name, option) != 0; i++)
        if (!options.items[i].option->is_hidden)
            lp_suggest(&nearest, options.items[i].option->name);
    lp_status status =
        i < options.count ? set(call, &options.items[i], value, err)
                          : lp_fail(err, LP_BAD_USAGE, "%s has no option '%s'; the nearest is '%s'",
                                    call->command->name, option, nearest.name);
    free(options.items);
    return status;
}

void lp_call_add_operand(lp_call *call, const char *operand)
{
    LP_PUSH(call->operands, lp_names_intern(&call->texts, operand));
}

void lp_call_set_program(lp_call *call, char *const *argv)
{
    LP_ARRAY(char *) words = {0};
    for (; argv && *argv; argv++) LP_PUSH(words, (char *)lp_names_intern(&call->texts, *argv));
    LP_PUSH(words, NULL);
    free(call->program);
    call->program = words.items;
}

void lp_call_observe(lp_call *call, lp_progress_handler *progress, lp_message_handler *message,
                     void *context)
{
    call->on_progress = progress;
    call->on_message = message;
    call->context = context;
}

void lp_call_cancel(lp_call *call)
{
    lp_cancel_request(call->cancel, SIGINT);
}

/* Before the work, so that a bad -o fails at once. */
static lp_status open_answer(lp_call *call, lp_error *err)
{
    const char *path = lp_output_is_report(call->command) ? call->output : NULL;
    if (call->format == LP_FORMAT_NONE) return LP_OK;
    if (!path && !call->client) {
        if (!(call->file = open_memstream(&call->text, &call->text_size))) lp_out_of_memory(0);
        return LP_OK;
    }
    lp_status status = path ? lp_call_open_output(call, path, LP_OUTPUT_UNNAMED, &call->answer, err)
                            : lp_call_open_stream(call, &call->answer, err);
    if (status == LP_OK) call->file = lp_output_file(call->answer);
    return status;
}

/* If one file cannot take its name, the other is still worth having. */
static lp_status close_answer(lp_call *call, lp_status status, lp_error *err)
{
    const lp_status side =
        call->side_output ? lp_output_finish(call->side_output, status, err) : status;
    if (call->answer)
        status = lp_output_finish(call->answer, status, err);
    else if (call->file && fclose(call->file) != 0)
        lp_out_of_memory(0);
    return status == LP_OK ? side : status;
}

static void release_work(lp_call *call)
{
    if (call->command->release) call->command->release(call->own);
    lp_scenario_set_free(call->set);
    lp_baseline_release(&call->baseline);
    lp_names_free(&call->bases);
    lp_stream_close(call->peeked);
    lp_workload_release(&call->workload);
    lp_estimate_release(&call->estimate);
    lp_call_release_outputs(call);
    free(call->title);
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_status status = lp_call_complete(call, err);
    if (status == LP_OK && call->cancel->requests)
        status = lp_fail(err, LP_INTERRUPTED, "interrupted");
    if (status == LP_OK) status = lp_call_claim_outputs(call, err);
    if (status == LP_OK) status = open_answer(call, err);
    if (status == LP_OK) status = call->command->run(call, err);
    lp_call_end_phases(call);
    if (call->workload.has_failed_lanes) call->result.exit_status = EXIT_FAILURE;
    if (status == LP_OK) lp_call_write_answer(call);
    if (status == LP_OK) lp_call_heed_ending(call);
    status = close_answer(call, status, err);
    if (status == LP_OK && call->client) status = call->client->finish(call, err);
    release_work(call);
    return status;
}

lp_status lp_call_run(lp_call *call, const lp_result **out, lp_error *err)
{
    if (call->has_run) return lp_fail(err, LP_BAD_USAGE, "a call runs once; make another");
    call->has_run = true;
    /* The caller's locale may write numbers with a decimal comma. */
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", duplocale(uselocale((locale_t)0)));
    if (!plain) lp_out_of_memory(0);
    locale_t callers = uselocale(plain);
    lp_status status = run(call, err);
    uselocale(callers);
    freelocale(plain);
    if (status != LP_OK) return status;
    call->result.text = call->text;
    call->result.warnings = (const char *const *)call->warnings.texts.items;
    call->result.warning_count = call->warnings.texts.count;
    *out = &call->result;
    return LP_OK;
}

void lp_call_free(lp_call *call)
{
    if (!call) return;
    lp_option_list options = lp_all_command_options(call->command);
    for (size_t i = 0; i < options.count; i++)
        if (options.items[i].option->type == LP_OPTION_LIST)
            free(((lp_words *)lp_option_field(call, &options.items[i]))->items);
    free(options.items);
    free(call->own);
    free(call->program);
    free(call->operands.items);
    free(call->given.items);
    lp_names_free(&call->texts);
    lp_names_free(&call->warnings);
    free(call->text);
    free(call);
}
