#include "engine/call/destination.h"
#include "base/file.h"
#include "base/text.h"
#include "engine/call/extension.h"
#include "engine/call/likely_input.h"
#include "engine/call/options.h"
#include "scenarios/keys.h"
#include <string.h>
#include <unistd.h>

struct lp_claims {
    LP_ARRAY(lp_claim *) all;
};

static lp_status refuse(const lp_claim *claim, const char *what, lp_error *err)
{
    return lp_fail(err, LP_BAD_USAGE, "writing %s would overwrite %s; choose another name",
                   claim->path, what);
}

/* Whether the word is the claimed file's name or holds it, as --in=FILE and 'cat FILE' do. A name
 * with neither dot nor slash may be no file's, as in `-o test -- make test`. */
static bool surely_names(const char *word, lp_claim *claim)
{
    char *pieces = lp_strdup(word), *rest = pieces;
    bool is_sure = false;
    for (const char *name = word; name; name = strsep(&rest, " \t\n=,:;@|&<>()'\"`")) {
        if (!lp_same_file(name, claim->path)) continue;
        claim->is_named = true;
        is_sure |= strpbrk(name, "./") != NULL;
    }
    free(pieces);
    return is_sure;
}

static lp_words values_of(const lp_call *call, const lp_listed_option *listed)
{
    const char **field = lp_option_field(call, listed);
    if (listed->option->type == LP_OPTION_LIST) return *(lp_words *)field;
    return (lp_words){.items = field, .count = listed->option->type == LP_OPTION_TEXT && *field};
}

static bool is_output(const lp_listed_option *listed)
{
    return listed->option->writes || (listed->shared && listed->option->letter == 'o');
}

static bool is_in_options(const lp_call *call, lp_claim *claim)
{
    lp_option_list options = lp_command_options(call->command);
    bool found = false;
    for (const lp_listed_option *listed = options.items; listed < options.items + options.count;
         listed++) {
        const lp_words values = is_output(listed) ? (lp_words){0} : values_of(call, listed);
        for (size_t i = 0; i < values.count; i++)
            found |= surely_names(values.items[i], claim) ||
                     (lp_starts_with(listed->option->value, "FILE") &&
                      lp_same_file(values.items[i], claim->path));
    }
    free(options.items);
    return found;
}

static bool is_an_input(const lp_call *call, lp_claim *claim)
{
    bool found = call->input && lp_same_file(call->input, claim->path);
    for (size_t i = 0; i < call->operands.count; i++)
        found |= i < call->command->min_operands
                     ? lp_same_file(call->operands.items[i], claim->path)
                     : surely_names(call->operands.items[i], claim);
    return found || is_in_options(call, claim);
}

static lp_status spare_program(char *const *argv, lp_claim *claim, lp_error *err)
{
    char *file = lp_program_in(".", argv[0]);
    const bool is_program = file && lp_same_file(file, claim->path);
    free(file);
    if (is_program) return refuse(claim, "the program", err);
    while (*++argv)
        if (surely_names(*argv, claim))
            return refuse(claim, "a file that the program's arguments name", err);
    return LP_OK;
}

static lp_status spare_what_is_named(const lp_call *call, lp_claim *claim, lp_error *err)
{
    if (!claim->existed) return LP_OK;
    if (is_an_input(call, claim)) return refuse(claim, "the input", err);
    if (lp_same_file("/proc/self/exe", claim->path)) return refuse(claim, "Longpole itself", err);
    const int inherited = lp_inherited_descriptor(claim->path);
    if (inherited == STDIN_FILENO) return refuse(claim, "the file of standard input", err);
    if (!call->program) return LP_OK;
    if (inherited >= 0)
        return refuse(claim, "a file that the shell has opened for the program", err);
    return spare_program(call->program, claim, err);
}

static bool is_same_destination(const char *path, const char *other)
{
    char *first = lp_output_destination(path), *second = lp_output_destination(other);
    const bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

/* *out is NULL for a path that replaces no file. */
static lp_status add_claim(const lp_call *call, const char *path, lp_claim **out, lp_error *err)
{
    *out = NULL;
    char *destination = lp_output_destination(path);
    if (!destination) return LP_OK;
    free(destination);
    for (size_t i = 0; i < call->claims->all.count; i++)
        if (is_same_destination(path, call->claims->all.items[i]->path))
            return refuse(call->claims->all.items[i], "another output of this command", err);
    *out = LP_NEW(lp_claim);
    LP_PUSH(call->claims->all, *out);
    lp_status status = lp_claim_open(path, *out, err);
    return status == LP_OK ? spare_what_is_named(call, *out, err) : status;
}

static lp_status claim_output(const lp_call *call, const char *path, const char *format,
                              lp_error *err)
{
    lp_claim *claim;
    lp_status status = add_claim(call, path, &claim, err);
    if (status != LP_OK || !claim) return status;
    claim->is_source = strcmp(format, "ini") == 0;
    return lp_check_extension(path, format, err);
}

lp_status lp_call_claim_outputs(lp_call *call, lp_error *err)
{
    call->claims = LP_NEW(lp_claims);
    lp_option_list options = lp_command_options(call->command);
    const char *format = call->output ? lp_call_output_format(call) : NULL;
    lp_status status = format ? claim_output(call, call->output, format, err) : LP_OK;
    for (size_t i = 0; status == LP_OK && i < options.count; i++) {
        const lp_words values = values_of(call, &options.items[i]);
        if (options.items[i].option->writes && values.count)
            status = claim_output(call, *values.items, options.items[i].option->writes, err);
    }
    free(options.items);
    return status;
}

void lp_call_release_outputs(lp_call *call)
{
    if (!call->claims) return;
    for (size_t i = 0; i < call->claims->all.count; i++) {
        lp_claim *claim = call->claims->all.items[i];
        if (claim->backup)
            lp_call_note(call, "the earlier %s may still be needed, and is kept as %s", claim->path,
                         claim->backup);
        lp_claim_release(claim);
        free(claim);
    }
    free(call->claims->all.items);
    free(call->claims);
    call->claims = NULL;
}

lp_status lp_call_will_replace(const lp_call *call, const char *path, lp_error *err)
{
    return spare_what_is_named(call, &(lp_claim){.path = (char *)path, .existed = true}, err);
}

void lp_call_doubt_outputs(const lp_call *call, const char *folder, char *const *argv)
{
    for (size_t i = 0; i < call->claims->all.count; i++) {
        lp_claim *claim = call->claims->all.items[i];
        if (!claim->existed || claim->doubt == LP_CLAIM_SUSPECTED) continue;
        claim->doubt = claim->is_named || lp_is_likely_input(claim->path, folder, argv)
                           ? LP_CLAIM_SUSPECTED
                           : LP_CLAIM_UNSEEN;
    }
}

void lp_call_has_read(const lp_call *call, const char *input)
{
    for (size_t i = 0; i < call->claims->all.count; i++) {
        lp_claim *claim = call->claims->all.items[i];
        claim->was_read |= lp_same_file(input, claim->path);
    }
}

void lp_call_heed_ending(const lp_call *call)
{
    if (call->program && call->ending && call->ending->kind == LP_STOPPED)
        lp_call_doubt_outputs(call, ".", call->program);
}

lp_status lp_call_check_outputs(const lp_call *call, lp_error *err)
{
    for (size_t i = 0; i < call->claims->all.count; i++)
        if (lp_claim_check(call->claims->all.items[i]) == LP_CLAIM_LOST)
            return refuse(call->claims->all.items[i], "a file that this command reads", err);
    return LP_OK;
}

lp_status lp_call_will_read(const lp_call *call, const char *input, lp_error *err)
{
    for (size_t i = 0; i < call->claims->all.count; i++)
        if (lp_same_file(input, call->claims->all.items[i]->path))
            return refuse(call->claims->all.items[i], "a file that this command reads", err);
    return LP_OK;
}

lp_status lp_call_will_model(const lp_call *call, const lp_scenario *scenarios, size_t count,
                             lp_error *err)
{
    lp_status status = LP_OK;
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        for (size_t i = 0; status == LP_OK && key->type == LP_KEY_MODULE && i < count; i++) {
            const lp_value_text value = lp_key_text(key, &scenarios[i].machine);
            const char *plugin = lp_plugin_path(value.text);
            if (plugin) status = lp_call_will_read(call, plugin, err);
        }
    return status;
}

lp_status lp_call_open_output(const lp_call *call, const char *path, lp_output_mode mode,
                              lp_output **out, lp_error *err)
{
    lp_claim *claim = NULL;
    for (size_t i = 0; path && i < call->claims->all.count; i++)
        if (strcmp(call->claims->all.items[i]->path, path) == 0) claim = call->claims->all.items[i];
    lp_status status = claim ? LP_OK : add_claim(call, path, &claim, err);
    if (status == LP_OK && claim && lp_claim_check(claim) == LP_CLAIM_LOST)
        status = refuse(claim, "a file that this command reads", err);
    if (status == LP_OK)
        status = lp_output_open(path, mode | (call->is_private ? LP_OUTPUT_PRIVATE : 0), out, err);
    if (status == LP_OK) lp_output_guard(*out, claim);
    return status;
}
