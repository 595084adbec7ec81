#include "cli/help.h"
#include "cli/manual/manual.h"
#include "engine/call/options.h"
#include "scenarios/keys.h"

/* Text of one line, with nothing in it that roff would act on. */
static void write_plain(FILE *file, const char *text, size_t length)
{
    fputs("\\&", file);
    for (size_t i = 0; i < length; i++) {
        switch (text[i]) {
        case '\\': fputs("\\e", file); break;
        case '-': fputs("\\-", file); break;
        case '\'': fputs("\\(aq", file); break;
        case '`': fputs("\\(ga", file); break;
        default: fputc(text[i], file);
        }
    }
    fputc('\n', file);
}

/* Each line that is not empty, after the roff `requests`. */
static void write_lines(FILE *file, const char *requests, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        if (!length) continue;
        fputs(requests, file);
        write_plain(file, text, length);
    }
}

static void write_entry(FILE *file, const char *term, const char *meaning)
{
    write_lines(file, ".TP\n.B\n", term);
    write_lines(file, "", meaning);
}

static void write_option(FILE *file, const lp_option *option)
{
    lp_text spelling = {0}, meaning = {0};
    lp_help_add_spelling(&spelling, option);
    lp_help_add_meaning(&meaning, option);
    write_entry(file, lp_text_string(&spelling), lp_text_string(&meaning));
    lp_text_free(&spelling);
    lp_text_free(&meaning);
}

static void write_command_options(FILE *file, const lp_command *command)
{
    lp_option_list options = lp_command_options(command);
    lp_text shared = {0};
    for (size_t i = 0; i < options.count; i++) {
        const lp_option *option = options.items[i].option;
        if (options.items[i].shared)
            lp_text_printf(&shared, "%s--%s",
                           shared.length ? ", " : "Shared options: ", option->name);
        else
            write_option(file, option);
    }
    write_lines(file, ".PP\n", lp_text_string(&shared));
    lp_text_free(&shared);
    free(options.items);
}

static void write_command(FILE *file, const lp_command *command)
{
    lp_text usage = {0};
    lp_help_add_usage(&usage, command);
    fprintf(file, ".SS \"%s: %s\"\n", command->name, command->summary);
    write_lines(file, ".B\n", lp_text_string(&usage));
    lp_text_free(&usage);
    if (command->description) write_lines(file, ".PP\n", command->description);
    write_command_options(file, command);
    if (!command->examples) return;
    fputs(".IP\n.EX\n", file);
    write_lines(file, "", command->examples);
    fputs(".EE\n", file);
}

static void write_shared_options(FILE *file)
{
    const lp_command taker_of_all = {.takes = ~(unsigned)(LP_NEEDS_OUTPUT | LP_MAKES_FOLDER)};
    lp_option_list options = lp_command_options(&taker_of_all);
    fputs(".SH SHARED OPTIONS\n", file);
    for (size_t i = 0; i < options.count; i++) {
        const lp_listed_option *listed = &options.items[i];
        if (i == 0 || listed->heading != listed[-1].heading)
            fprintf(file, ".SS \"%s\"\n", listed->heading);
        write_option(file, listed->option);
    }
    free(options.items);
}

static void write_keys(FILE *file)
{
    fputs(".SH KEYS\nA machine file, a scenario and \\fB\\-\\-set\\fR take these.\n", file);
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        char *meaning = lp_format("%s (%s)", key->help, lp_key_range_text(key).text);
        write_entry(file, key->name, meaning);
        free(meaning);
    }
}

void lp_write_man_page(FILE *file)
{
    fputs(lp_embedded_text(lp_manual_files, "opening.man"), file);
    fputs(".SH COMMANDS\n", file);
    for (lp_topic topic = 0; topic < LP_TOPIC_COUNT; topic++)
        for (const lp_command *const *command = lp_commands; *command; command++)
            if ((*command)->topic == topic) write_command(file, *command);
    write_shared_options(file);
    write_keys(file);
    fputs(lp_embedded_text(lp_manual_files, "closing.man"), file);
}
