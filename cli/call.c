/* Parsing a command line into an lp_call. */
#include "base/parallel.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/destination.h"
#include "cli/extension.h"
#include "cli/options.h"
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    lp_call *call;
    lp_option_list options;
    char **next; /* The words still to read. */
} call_parser;

static void *owner_of(const call_parser *parser, const lp_listed_option *listed)
{
    return listed->shared ? parser->call : parser->call->options;
}

static const lp_listed_option *find_option(const call_parser *parser, const char *word,
                                           size_t length)
{
    for (size_t i = 0; i < parser->options.count; i++) {
        const lp_option *option = parser->options.items[i].option;
        bool named =
            strlen(option->name) == length - 2 && strncmp(option->name, word + 2, length - 2) == 0;
        if (word[1] == '-' ? named : option->letter == word[1]) return &parser->options.items[i];
    }
    return NULL;
}

/* The option of which `word` is a choice, as json is of --format; or NULL. */
static const lp_option *option_with_choice(const call_parser *parser, const char *word)
{
    for (size_t i = 0; i < parser->options.count; i++) {
        const lp_option *option = parser->options.items[i].option;
        if (option->type == LP_OPTION_CHOICE && lp_option_offers(option, word)) return option;
    }
    return NULL;
}

static lp_status refuse_option(const call_parser *parser, const char *word, lp_error *err)
{
    char *name = lp_format("%.*s", (int)strcspn(word, "="), word);
    lp_suggestion suggestion = {.wanted = name + strspn(name, "-")};
    for (size_t i = 0; i < parser->options.count; i++)
        if (!parser->options.items[i].option->is_hidden)
            lp_suggest(&suggestion, parser->options.items[i].option->name);

    const lp_command *command = parser->call->command;
    const lp_option *chooser = option_with_choice(parser, suggestion.wanted);
    lp_text hint = {0};
    if (chooser)
        lp_text_printf(&hint, "; did you mean --%s %s?", chooser->name, suggestion.wanted);
    else if (command->takes & LP_TAKES_PROGRAM && parser->call->operands.count &&
             suggestion.distance)
        lp_text_add(&hint, "; put -- before a program and its arguments");
    else if (lp_suggestion_is_close(&suggestion))
        lp_text_printf(&hint, "; did you mean --%s?", suggestion.name);
    lp_fail(err, LP_BAD_USAGE, "%s has no option %s%s", command->name, name, lp_text_string(&hint));
    lp_text_free(&hint);
    free(name);
    return LP_BAD_USAGE;
}

/* Whether the word is a long option that lacks a dash: -count is not -c with the value "ount". */
static bool lacks_dash(const call_parser *parser, const char *word)
{
    char *mended = lp_format("-%s", word);
    bool found = find_option(parser, mended, strcspn(mended, "=")) != NULL;
    free(mended);
    return found;
}

/* An optional value needs no = when it can be nothing else, as in --verify top:3. */
static bool value_follows(const call_parser *parser, const lp_option *option)
{
    const char *next = *parser->next;
    if (!next || strcmp(next, "--") == 0) return false;
    return !option->implied || (lp_option_offers(option, next) && access(next, F_OK) != 0);
}

/* Reads --name, --name=VALUE, --name VALUE, -x, -xVALUE or -x VALUE. */
static lp_status read_option(call_parser *parser, const char *word, lp_error *err)
{
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const lp_listed_option *listed = find_option(parser, word, length);
    if (!listed || (!is_long && lacks_dash(parser, word))) return refuse_option(parser, word, err);

    const lp_option *option = listed->option;
    const char *value = word[length] ? word + length + is_long : NULL;
    if (option->type == LP_OPTION_FLAG) {
        if (value) return lp_fail(err, LP_BAD_USAGE, "--%s takes no value", option->name);
    } else {
        if (!value) value = value_follows(parser, option) ? *parser->next++ : option->implied;
        if (!value || !*value)
            return lp_fail(err, LP_BAD_USAGE, "%.*s needs a value: %s", (int)length, word,
                           option->value);
    }
    LP_PUSH(parser->call->given, option->name);
    return lp_option_store(option, value, owner_of(parser, listed), err);
}

static lp_status read_words(call_parser *parser, lp_error *err)
{
    lp_call *call = parser->call;
    unsigned takes = call->command->takes;
    lp_status status = LP_OK;
    while (status == LP_OK && *parser->next && !call->program && !call->wants_help) {
        const char *word = *parser->next++;
        if (call->has_dashes || word[0] != '-' || !word[1]) {
            /* Where nothing else can be meant, the -- before a program is optional. */
            if (takes & LP_TAKES_PROGRAM && !(takes & LP_TAKES_INPUT) &&
                !call->command->max_operands)
                call->program = parser->next - 1;
            else
                LP_PUSH(call->operands, word);
        } else if (strcmp(word, "--") != 0) {
            status = read_option(parser, word, err);
        } else if (takes & LP_TAKES_PROGRAM) {
            if (!*parser->next) return lp_fail(err, LP_BAD_USAGE, "name a program after --");
            call->program = parser->next;
        } else {
            call->has_dashes = true;
        }
    }
    return status;
}

static lp_status apply_fallbacks(const call_parser *parser, lp_error *err)
{
    for (size_t i = 0; i < parser->options.count; i++) {
        const lp_listed_option *listed = &parser->options.items[i];
        const lp_option *option = listed->option;
        if (lp_call_has(parser->call, option->name)) continue;
        if (option->required && option->letter)
            return lp_fail(err, LP_BAD_USAGE, "%s needs -%c %s", parser->call->command->name,
                           option->letter, option->value);
        if (option->required)
            return lp_fail(err, LP_BAD_USAGE, "%s needs --%s %s", parser->call->command->name,
                           option->name, option->value);
        if (!option->fallback) continue;
        lp_status status = lp_option_store(option, option->fallback, owner_of(parser, listed), err);
        if (status != LP_OK) return status;
    }
    if (!parser->call->threads) parser->call->threads = lp_processor_count();
    /* A report written to x.json or x.csv is meant to be one. */
    const char *output = parser->call->output;
    if (output && lp_output_is_report(parser->call->command) &&
        !lp_call_has(parser->call, "format")) {
        if (lp_has_extension(output, ".json")) parser->call->format = LP_FORMAT_JSON;
        if (lp_has_extension(output, ".csv")) parser->call->format = LP_FORMAT_CSV;
    }
    return LP_OK;
}

static lp_status check_operands(lp_call *call, lp_error *err)
{
    const lp_command *command = call->command;
    lp_words *operands = &call->operands;
    bool takes_input = command->takes & LP_TAKES_INPUT;
    bool takes_program = command->takes & LP_TAKES_PROGRAM;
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

static lp_status check_sources(const lp_call *call, lp_error *err)
{
    struct stat folder;
    for (size_t i = 0; i < call->sources.count; i++)
        if (stat(call->sources.items[i], &folder) != 0 || !S_ISDIR(folder.st_mode))
            return lp_fail(err, LP_BAD_USAGE, "--source %s is not a folder",
                           call->sources.items[i]);
    return LP_OK;
}

lp_status lp_call_parse(const lp_command *command, char **words, lp_call *call, lp_error *err)
{
    *call = (lp_call){.command = command, .options = lp_alloc(1, command->options_size)};
    call_parser parser = {call, lp_all_command_options(command), words};
    lp_status status = read_words(&parser, err);
    if (status == LP_OK && !call->wants_help) status = apply_fallbacks(&parser, err);
    if (status == LP_OK && !call->wants_help) status = check_operands(call, err);
    if (status == LP_OK && !call->wants_help) status = check_sources(call, err);
    if (status == LP_OK && !call->wants_help) status = lp_call_claim_outputs(call, err);
    free(parser.options.items);
    return status;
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

void lp_call_free(lp_call *call)
{
    if (!call->command) return;
    for (const lp_option *option = call->command->options; option && option->name; option++)
        if (option->type == LP_OPTION_LIST)
            free(((lp_words *)((char *)call->options + option->offset))->items);
    lp_call_release_outputs(call);
    free(call->options);
    free(call->settings.items);
    free(call->sources.items);
    free(call->operands.items);
    free(call->given.items);
}
