#include "cli/command_line.h"
#include "base/suggest.h"
#include "engine/call/options.h"
#include <string.h>
#include <unistd.h>

const lp_command *const lp_commands[] = {
#define COMMAND(name, ...) &lp_##name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL};

lp_status lp_command_find(const char *name, const lp_command **out, lp_error *err)
{
    lp_suggestion suggestion = {.wanted = name};
    for (const lp_command *const *command = lp_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            *out = *command;
            return LP_OK;
        }
        lp_suggest(&suggestion, (*command)->name);
    }
    if (name[0] == '-' && strcmp(name, "--") != 0)
        return lp_fail(err, LP_BAD_USAGE, "name a command first, and put %s after it", name);
    if (!lp_suggestion_is_close(&suggestion))
        return lp_fail(
            err, LP_BAD_USAGE,
            "there is no command '%s'; to measure a program, use `longpole run -- PROGRAM`", name);
    return lp_fail(err, LP_BAD_USAGE, "there is no command '%s'; did you mean '%s'?", name,
                   suggestion.name);
}

typedef struct {
    lp_call *call;
    lp_option_list options;
    char **next; /* The words still to read. */
    bool has_dashes;
} call_parser;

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
    if (option->type != LP_OPTION_FLAG) {
        if (!value) value = value_follows(parser, option) ? *parser->next++ : option->implied;
        if (!value || !*value)
            return lp_fail(err, LP_BAD_USAGE, "%.*s needs a value: %s", (int)length, word,
                           option->value);
    }
    return lp_call_set(parser->call, option->name, value, err);
}

static lp_status read_words(call_parser *parser, lp_error *err)
{
    lp_call *call = parser->call;
    unsigned takes = call->command->takes;
    lp_status status = LP_OK;
    while (status == LP_OK && *parser->next && !call->program && !call->wants_help) {
        const char *word = *parser->next++;
        if (parser->has_dashes || word[0] != '-' || !word[1]) {
            /* Where nothing else can be meant, the -- before a program is optional. */
            if (takes & LP_TAKES_PROGRAM && !(takes & LP_TAKES_INPUT) &&
                !call->command->max_operands)
                lp_call_set_program(call, parser->next - 1);
            else
                lp_call_add_operand(call, word);
        } else if (strcmp(word, "--") != 0) {
            status = read_option(parser, word, err);
        } else if (takes & LP_TAKES_PROGRAM) {
            if (!*parser->next) return lp_fail(err, LP_BAD_USAGE, "name a program after --");
            lp_call_set_program(call, parser->next);
        } else {
            parser->has_dashes = true;
        }
    }
    return status;
}

lp_status lp_parse_words(lp_call *call, char **words, bool *has_dashes, lp_error *err)
{
    call_parser parser = {call, lp_all_command_options(call->command), words, false};
    lp_status status = read_words(&parser, err);
    *has_dashes = parser.has_dashes;
    free(parser.options.items);
    return status;
}
